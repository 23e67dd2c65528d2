//! Tables as values: making one, and selecting and changing its parts.

mod assign;
mod index;

pub(super) use assign::{assigned, without};
pub(super) use index::both_axes;
pub(crate) use index::{index, selected_rows};
use semilink_assoc::table::{Cell, Column, ColumnType, Data, Table};
use semilink_io::{AnyLabels, Item, Text, tabular};
use semilink_kernel::Buffer;
use semilink_sparse::Labels;
use semilink_sparse::csr::NONE;

use super::build::Values;
use super::convert::{has_keys, is_vector};
use crate::{Error, Result, Value};

/// A table, a keyed array as one, or the one whose columns a dict lists.
pub(crate) fn to_table(value: Value) -> Result<Table> {
    match value {
        Value::Table(table) => Ok(table),
        Value::Sparse(array) | Value::Ranked(array) if has_keys(&array) => Ok(tabular::from_array(&array)?),
        Value::Dict(names, vectors) if matches!(vectors.first(), Some(Value::Sparse(_) | Value::Ranked(_))) => {
            of_vectors(&names, &vectors)
        }
        Value::Dict(names, columns) => {
            let column = |(name, cells): (&Text, &Value)| Ok((name.clone(), to_column(cells)?));
            Ok(Table::new(names.iter().zip(columns.iter()).map(column).collect::<Result<Vec<_>>>()?)?)
        }
        other => Err(other.expected("a table")),
    }
}

/// A column for each keyed vector, and a row for each key of any.
fn of_vectors(names: &[Text], vectors: &[Value]) -> Result<Table> {
    let keyed = |vector: &Value| match vector {
        Value::Sparse(vector) | Value::Ranked(vector) if is_vector(vector) && has_keys(vector) => Ok(vector.clone()),
        other => Err(other.expected("a keyed vector for every column, or for none")),
    };
    let vectors = vectors.iter().map(keyed).collect::<Result<Vec<_>>>()?;
    let keys = vectors.iter().try_fold(vectors[0].cols().clone(), |keys, vector| {
        keys.conforms(vector.cols())?;
        keys.merge(vector.cols())?.map_or_else(|| Ok(keys.clone()), |merge| keys.merged(vector.cols(), &merge))
    })?;
    let rows = Table::with_array_keys(&tabular::row_keys(&keys)?, names)?;
    let every_row: Vec<_> = (0..rows.len() as u32).collect();
    let column = |(name, vector): (&Text, _)| Ok((name.clone(), assign::aligned(&rows, &every_row, vector)?));
    Ok(rows.with_columns(names.iter().zip(&vectors).map(column).collect::<Result<_>>()?)?)
}

/// The items of a list or a dense vector, where `None` is a blank.
pub fn to_column(cells: &Value) -> Result<Column> {
    let items = match cells {
        Value::List(items) | Value::Tuple(items) => items,
        Value::Dense(vector) if vector.shape().len() == 1 => {
            return Ok(tabular::column_of_numbers(&vector.clone().evaluate()?)?);
        }
        other => return Err(other.expected("a list of cells")),
    };
    let (mut filled, mut places) = (Vec::new(), Buffer::with_capacity(items.len())?);
    for item in items.iter() {
        let is_blank = matches!(item, Value::None);
        places.push(if is_blank { NONE } else { filled.len() as u32 });
        filled.extend((!is_blank).then(|| item.clone()));
    }
    check_unrounded(&filled)?;
    if let Some(other) =
        filled.iter().find(|item| matches!(item, Value::Text(_))).filter(|_| !matches!(filled[0], Value::Text(_)))
    {
        return Err(other.expected("a value like the first of its column"));
    }
    let column = match Values::of(Value::list(filled.into_iter().map(Ok))?, 0)? {
        Values::Numbers(numbers) => tabular::column_of_numbers(&numbers)?,
        Values::Text(texts) => texts.iter().map(|text| &**text).collect(),
        Values::Sets(sets) => sets.into_iter().collect(),
    };
    Ok(column.take(&places)?)
}

/// One value, or a blank for `None`, `len` times.
pub(crate) fn repeated(value: &Value, len: usize) -> Result<Column> {
    Ok(to_column(&Value::list([Ok(value.clone())])?)?.take(&Buffer::filled(len, 0)?)?)
}

/// A cell as a value, or `None` for a blank.
pub(crate) fn cell_value(cell: Option<Cell<'_>>) -> Value {
    cell.map_or(Value::None, |cell| Item::from(cell).into())
}

/// Of a table, one with the same blanks whose columns are of one type. Any other value stays as it is.
pub(crate) fn structure(value: Value) -> Result<Value> {
    let Value::Table(table) = value else { return Ok(value) };
    let marks = |(name, column): (&str, &Column)| {
        let present = Buffer::from_fn(column.len(), |row| !column.is_blank(row))?;
        Ok((
            name.into(),
            Data::Bool(semilink_assoc::table::Listed::new(Buffer::filled(column.len(), true)?, present)).into(),
        ))
    };
    Ok(Value::Table(table.with_columns(table.columns().map(marks).collect::<Result<_>>()?)?))
}

/// The type of each column, by its name.
pub fn types(table: &Table) -> Result<Value> {
    let name = |column_type: ColumnType| Value::Text(column_type.to_string().into());
    Value::dict(table.columns().map(|(column_name, column)| (column_name, name(column.column_type()))))
}

fn key_labels(table: &Table) -> Result<AnyLabels> {
    Ok(table.sorted_keys()?.0.clone().into())
}

/// Fails if there is a float, and an integer that no float equals.
pub(super) fn check_unrounded(items: &[Value]) -> Result<()> {
    let is_float = |item: &Value| matches!(item, Value::Literal(number) if !number.dtype().is_integral());
    let rounds = |item: &&Value| match **item {
        Value::Literal(semilink_program::Scalar::I64(n)) => Cell::Integer(n) != Cell::Float(n as f64),
        _ => false,
    };
    if let Some(Value::Literal(integer)) = items.iter().any(is_float).then(|| items.iter().find(rounds)).flatten() {
        return Err(Error::bad_value(format!("{} would be rounded in one list with floats", integer.cast::<i64>())));
    }
    Ok(())
}

pub(crate) fn row_keys(table: &Table) -> Result<Vec<Value>> {
    crate::Items::check_room(table.len())?;
    Ok(table.keys().iter().map(cell_value).collect())
}
