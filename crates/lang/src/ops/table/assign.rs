//! `T[rows, columns] = value` and `del T[rows, columns]`.

use semilink_assoc::table::{Column, Table};
use semilink_io::{AnySparse, Text, tabular};
use semilink_sparse::Labels;
use semilink_sparse::csr::NONE;

use super::index::{as_name, columns_at, selected_columns, selected_rows};
use super::{key_labels, repeated, to_column};
use crate::ops::convert::is_vector;
use crate::ops::element_wise::is_scalar;
use crate::{Error, Result, Value};

/// The table with a blank row at its end for each key that `index` names and it lacks, and the place of
/// each row that `index` selects.
fn with_rows(table: &Table, index: &Value) -> Result<(Table, Vec<u32>)> {
    let keys = match index.as_sequence()? {
        Some(keys) => keys,
        None if is_scalar(index) && !matches!(index, Value::Set(_)) => vec![index.clone()],
        None => return Ok((table.clone(), selected_rows(table, index)?.among(table.len()))),
    };
    let place = |table: &Table, key: &Value| Result::Ok(selected_rows(table, key)?.among(0).first().copied());
    let mut new = Vec::new();
    for key in &keys {
        if table.is_empty() || place(table, key)?.is_none() {
            new.push(Ok(key.clone()));
        }
    }
    let table = table.with_blank_rows(&to_column(&Value::list(new)?)?)?;
    let places = keys.iter().filter_map(|key| place(&table, key).transpose()).collect::<Result<_>>()?;
    Ok((table, places))
}

/// A vector's value for each of some rows, or a blank.
pub(super) fn aligned(table: &Table, rows: &[u32], vector: &AnySparse) -> Result<Column> {
    let (labels, mut entries) = (key_labels(table)?, vec![NONE; table.len()]);
    vector.cols().conforms(&labels)?;
    let (numbers, (_, row_of)) = (vector.cols().numbers_in(&labels)?, table.sorted_keys()?);
    for entry in 0..vector.cols().count() {
        if let Some(&row) = row_of.get(numbers.as_ref().map_or(entry, |numbers| numbers[entry] as usize)) {
            entries[row as usize] = entry as u32;
        }
    }
    let column = tabular::column_of_cells(vector.cells())?
        .take(&Vec::from_iter(rows.iter().map(|&row| entries[row as usize])))?;
    if column.count() < vector.cols().count() {
        return Err(Error::bad_value("some of the new entries have keys outside the selection")
            .with_help("select those that the table has first, as in v[rows(T)]"));
    }
    Ok(column)
}

/// Whole columns are replaced, whatever their types. In part of one, numbers may widen it.
pub(in crate::ops) fn assigned(table: &Table, indices: &[Value], value: Value) -> Result<Table> {
    let [row_index, col_index] = indices else { return Err(Error::bad_value("a table has two axes")) };
    let names: Vec<Text> = match as_name(table, col_index)? {
        Value::Text(name) => vec![name],
        Value::List(names) => names.iter().map(|name| as_name(table, name)?.to_text()).collect::<Result<_>>()?,
        other => {
            columns_at(table, &selected_columns(table, &other)?.among(0)).into_iter().map(|(name, _)| name).collect()
        }
    };
    let (mut table, rows) = with_rows(table, row_index)?;
    let cells = match &value {
        Value::Sparse(vector) | Value::Ranked(vector) if is_vector(vector) => aligned(&table, &rows, vector)?,
        single if is_scalar(single) || matches!(single, Value::None) => repeated(single, rows.len())?,
        list if names.len() == 1 => to_column(list)?,
        other => {
            return Err(other
                .expected("a single value for several columns")
                .with_help("assign to one column at a time"));
        }
    };
    if cells.len() != rows.len() {
        return Err(Error::bad_value(format!("there are {} values for {} rows", cells.len(), rows.len())));
    }
    let mut sources: Vec<_> = (rows.len() as u32..).take(table.len()).collect();
    rows.iter().zip(0..).for_each(|(&row, cell)| sources[row as usize] = cell);
    let is_whole = sources.iter().all(|&source| (source as usize) < rows.len());
    for name in names {
        if Some(&*name) == table.key_name() {
            return Err(Error::bad_value(format!("the column {name:?} holds the keys"))
                .with_help("table(T) makes it a column like the others"));
        }
        let old = table.column(&name).ok().filter(|_| !is_whole || cells.count() == 0).cloned();
        let old = old.map_or_else(|| Column::blanks(cells.column_type(), table.len()), Ok)?;
        let both = Column::concat(&[&cells, &old]).map_err(|error| {
            Error::from(error).with_help(format!("the column {name:?} holds {}", old.column_type()))
        })?;
        table = table.with_column(&name, both.take(&sources)?)?;
    }
    Ok(table)
}

/// Whole rows and whole columns go, and any other cells become blank.
pub(in crate::ops) fn without(table: &Table, indices: &[Value]) -> Result<Table> {
    let [row_index, col_index] = indices else { return Err(Error::bad_value("a table has two axes")) };
    let (rows, cols) = (selected_rows(table, row_index)?, selected_columns(table, col_index)?.among(0));
    let Some(rows) = rows.list else {
        let others = (0..table.columns().len() as u32).filter(|place| !cols.contains(place));
        return Ok(table.with_columns(columns_at(table, &Vec::from_iter(others)))?);
    };
    let mut sources: Vec<_> = (0..table.len() as u32).collect();
    rows.iter().for_each(|&row| sources[row as usize] = NONE);
    if crate::ops::selector::selects_all(col_index) {
        sources.retain(|&row| row != NONE);
        return Ok(table.take(&sources)?);
    }
    let blanked = |table: Table, (name, column): (Text, Column)| table.with_column(&name, column.take(&sources)?);
    Ok(columns_at(table, &cols).into_iter().try_fold(table.clone(), blanked)?)
}
