//! `T[rows, columns]`.

use semilink_algebra::Error as ArrayError;
use semilink_assoc::Keys;
use semilink_assoc::table::{Column, ColumnType, Table};
use semilink_io::{AnyLabels, Text, tabular};
use semilink_sparse::Chosen;

use super::{cell_value, key_labels};
use crate::ops::selector::{Selection, explain_unknown};
use crate::{Error, Result, Value};

/// The places of some rows or columns, and whether the index was a single one, which drops its axis.
pub(crate) struct Places {
    pub list: Option<Vec<u32>>,
    pub is_single: bool,
}

impl Places {
    fn of(selection: Selection, places: impl FnOnce(Chosen) -> Result<Chosen>) -> Result<Self> {
        let is_single = matches!(selection, Selection::One(..));
        Ok(Self { list: places(selection.chosen())?.numbers().map(Vec::from), is_single })
    }

    pub(super) fn among(&self, count: usize) -> Vec<u32> {
        self.list.clone().unwrap_or_else(|| (0..count as u32).collect())
    }
}

/// Rows stay in the table's order, and positions count in that.
pub(crate) fn selected_rows(table: &Table, index: &Value) -> Result<Places> {
    if matches!(index, Value::None) {
        return Err(Error::bad_value("a table has two axes"));
    }
    if crate::ops::selector::selects_all(index) {
        return Ok(Places { list: None, is_single: false });
    }
    let is_by_position = matches!(index, Value::Positions(_));
    let places = |chosen: Chosen| if is_by_position { Ok(chosen) } else { Ok(table.rows_with_keys(&chosen)?) };
    Places::of(Selection::of(index, &key_labels(table)?, 0)?, places)
}

/// The columns of a file without a header are named by their numbers, and are selected by those too.
pub(super) fn as_name(table: &Table, index: &Value) -> Result<Value> {
    let name = index.as_integer()?.map(|number| number.to_string()).filter(|name| table.column(name).is_ok());
    Ok(name.map_or_else(|| index.clone(), |name| Value::Text(name.into())))
}

/// A list gives the columns in its order, and any other selector in the table's.
pub(super) fn selected_columns(table: &Table, index: &Value) -> Result<Places> {
    let (names, positions) = Keys::<str>::numbering(table.columns().map(|(name, _)| name))?;
    let (labels, is_by_position) = (AnyLabels::Text(names), matches!(index, Value::Positions(_)));
    let select = |index: &Value| {
        Places::of(Selection::of(&as_name(table, index)?, &labels, 1)?, |chosen| {
            let is_chosen =
                |&place: &u32| chosen.contains(if is_by_position { place } else { positions[place as usize] } as usize);
            Ok(Chosen::List((0..positions.len() as u32).filter(is_chosen).collect()))
        })
    };
    let Some(items) = index.as_sequence()? else { return select(index) };
    let mut list = Vec::new();
    for place in
        items.iter().map(select).collect::<Result<Vec<_>>>()?.into_iter().filter_map(|places| places.list).flatten()
    {
        list.extend((!list.contains(&place)).then_some(place));
    }
    Ok(Places { list: Some(list), is_single: false })
}

pub(super) fn columns_at(table: &Table, places: &[u32]) -> Vec<(Text, Column)> {
    let all: Vec<_> = table.columns().collect();
    places.iter().map(|&place| all[place as usize]).map(|(name, column)| (name.into(), column.clone())).collect()
}

/// An index for the rows and one for the columns. A lone one that names only columns is a slip from other libraries.
pub(in crate::ops) fn both_axes(table: &Table, indices: &[Value]) -> Result<Vec<Value>> {
    if let [lone] = indices {
        let is_name = |item: &Value| matches!(item, Value::Text(name) if table.column(name).is_ok());
        let are_names = match lone {
            Value::List(items) => !items.is_empty() && items.iter().all(is_name),
            other => is_name(other),
        };
        if are_names && !selected_rows(table, lone).is_ok_and(|rows| !rows.among(0).is_empty()) {
            let help = format!("for columns, write T[:, {}]", crate::output::inline(lone)?);
            return Err(Error::bad_value("a table's first index selects rows").with_help(help));
        }
    }
    crate::ops::index::one_per_axis(indices, &table.shape())
}

/// A table, a column as a keyed vector, a row as a dict, or a cell.
pub(crate) fn index(table: &Table, indices: &[Value], default: Option<Value>) -> Result<Value> {
    let [row_index, col_index] = indices else { return Err(Error::bad_value("a table has two axes")) };
    let (rows, cols) = (selected_rows(table, row_index)?, selected_columns(table, col_index)?);
    let mut columns = columns_at(table, &cols.among(table.columns().len()));
    if matches!(col_index, Value::Text(name) if Some(&**name) == table.key_name()) {
        columns.push(("".into(), table.keys().clone()));
    }
    if rows.is_single {
        let row = rows.list.iter().flatten().next().map(|&row| row as usize);
        let cells = columns.iter().filter_map(|(name, column)| Some((&**name, cell_value(Some(column.get(row?)?)))));
        if !cols.is_single {
            return Value::dict(cells);
        }
        return cells.map(|(_, value)| value).next().or(default).ok_or_else(|| {
            let show = |index: &Value| crate::output::inline(index).unwrap_or_else(|_| "...".to_owned());
            let unknown_name = || table.column(&col_index.to_text().ok()?).err().map(|error| error.to_string());
            let help =
                key_labels(table).ok().and_then(|labels| explain_unknown(row_index, &labels)).or_else(unknown_name);
            Error::from(ArrayError::absent(format!("[{}, {}]", show(row_index), show(col_index)))).with_any_help(help)
        });
    }
    let narrow = table.with_columns(columns)?;
    let part = rows.list.map_or_else(|| Ok(narrow.clone()), |rows| narrow.take(&rows))?;
    if !cols.is_single {
        return Ok(Value::Table(part));
    }
    let column = part
        .columns()
        .next()
        .map_or_else(|| Column::blanks(ColumnType::Text, part.len()), |(_, column)| Ok(column.clone()))?;
    Ok(Value::Sparse(tabular::vector(&part, &column)?))
}
