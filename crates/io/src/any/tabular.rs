//! Between tables and arrays that are typed at run time.

use std::borrow::Cow;

use semilink_algebra::op::First;
use semilink_algebra::{Error, Result};
use semilink_assoc::table::{Cell, Column, ColumnKeys, ColumnType, Data, Long, Table};
use semilink_kernel::Buffer;
use semilink_program::{AnyTensor, DType, Order, Strided, Typed};
use semilink_sparse::csr::Grouping;
use semilink_sparse::{Csr, Labelled, Labels, Pattern};

use super::{AnyCells, AnyLabels, AnySparse, Item, Label, ValueType};
use crate::{Duplicates, Text};

#[doc(hidden)]
impl From<ColumnType> for ValueType {
    fn from(column_type: ColumnType) -> Self {
        match column_type {
            ColumnType::Bool => Self::Bool,
            ColumnType::Integer => Self::I64,
            ColumnType::Float => Self::F64,
            ColumnType::Complex => Self::C128,
            ColumnType::Set => Self::Set,
            _ => Self::Text,
        }
    }
}

impl From<ColumnKeys> for AnyLabels {
    fn from(keys: ColumnKeys) -> Self {
        match keys {
            ColumnKeys::Integers(keys) => Self::Integers(keys),
            ColumnKeys::Floats(keys) => Self::Floats(keys),
            ColumnKeys::Text(keys) => Self::Text(keys),
        }
    }
}

impl From<Cell<'_>> for Item {
    fn from(cell: Cell<'_>) -> Self {
        match cell {
            Cell::Bool(truth) => Self::Number(truth.into()),
            Cell::Integer(integer) => Self::Number(integer.into()),
            Cell::Float(float) => Self::Number(float.into()),
            Cell::Complex(z) => Self::Number(z.into()),
            Cell::Set(set) => Self::Set(set.clone()),
            text => Self::Text(text.to_string().into()),
        }
    }
}

/// Labels as the keys of a table's rows.
pub fn row_keys(labels: &AnyLabels) -> Result<ColumnKeys> {
    match labels {
        AnyLabels::Integers(keys) => Ok(ColumnKeys::Integers(keys.clone())),
        AnyLabels::Floats(keys) => Ok(ColumnKeys::Floats(keys.clone())),
        AnyLabels::Text(keys) => Ok(ColumnKeys::Text(keys.clone())),
        _ => Err(Error::undefined("a table", labels.kind())),
    }
}

/// A column's numbers, whatever its blanks hold, without a copy.
pub fn numbers(column: &Column) -> Option<AnyTensor> {
    match column.data() {
        Data::Bool(listed) => Some(Strided::vector(listed.values.clone()).into()),
        Data::Integer(listed) => Some(Strided::vector(listed.values.clone()).into()),
        Data::Float(listed) => Some(Strided::vector(listed.values.clone()).into()),
        Data::Complex(listed) => Some(Strided::vector(listed.values.clone()).into()),
        Data::Text(..) | Data::Set(_) => None,
    }
}

/// A vector's numbers, in 64 bits, as a column that borrows nothing.
pub fn column_of_numbers(vector: &AnyTensor) -> Result<Column> {
    fn listed<T: Typed>(vector: &AnyTensor) -> Result<semilink_assoc::table::Listed<T>> {
        let (values, _) = vector.to_typed::<T>()?.to_packed(Order::RowMajor)?.into_parts();
        Ok(semilink_assoc::table::Listed { values, present: None })
    }
    let vector = &if vector.is_borrowed() { vector.copied()? } else { vector.clone() };
    Ok(Column::from(match vector.dtype() {
        DType::Bool => Data::Bool(listed(vector)?),
        DType::I32 | DType::I64 => Data::Integer(listed(vector)?),
        DType::F32 | DType::F64 => Data::Float(listed(vector)?),
        DType::C128 => Data::Complex(listed(vector)?),
    }))
}

/// The values of some entries, in order.
pub fn column_of_cells(cells: &AnyCells) -> Result<Column> {
    match cells {
        AnyCells::Numbers(_, values) => column_of_numbers(values),
        AnyCells::Text(text) => Ok(text.values().iter().map(|text| &**text).collect()),
        AnyCells::Sets(sets) => Ok(sets.values().iter().cloned().collect()),
    }
}

/// The array with these entries. Its numbers are first cast to `dtype`, if there is one.
///
/// Without values they are counted, or are 1 under a rule other than the sum.
pub fn build(Long { rows, cols, values }: Long, rule: Option<Duplicates>, dtype: Option<DType>) -> Result<AnySparse> {
    let axis = |column: Column| column.axis().map(|(keys, numbers)| (AnyLabels::from(keys), numbers));
    let (rows, cols) = match cols {
        Some(cols) => (axis(rows)?, axis(cols)?),
        None => ((AnyLabels::Absent, Buffer::filled(rows.len(), 0)?), axis(rows)?),
    };
    Labelled::build(rows, cols, rule.is_some() || values.is_none(), |grouping| {
        values.map_or_else(|| counted(grouping, rule), |values| merged(grouping, &values, rule, dtype))
    })
}

/// One entry for each cell of `grouping`, where mentions have no values.
pub(crate) fn counted(grouping: &Grouping, rule: Option<Duplicates>) -> Result<AnyCells> {
    match rule {
        None | Some(Duplicates::Sum) => AnyCells::counts(grouping),
        _ => grouping.merge(|_| 1i64, &First).map(AnyCells::from),
    }
}

/// One entry for each cell of `grouping`, from a column with a value for each mention.
pub(crate) fn merged(
    grouping: &Grouping,
    values: &Column,
    rule: Option<Duplicates>,
    dtype: Option<DType>,
) -> Result<AnyCells> {
    match values.data() {
        Data::Text(keys, codes) => AnyCells::merge_text(grouping, &Column::texts(keys, codes)?, rule),
        Data::Set(sets) => AnyCells::merge_sets(grouping, &sets.values, rule),
        _ => {
            let numbers = numbers(values).expect("the other columns hold numbers");
            AnyCells::merge_numbers(grouping, &numbers.cast(dtype.unwrap_or(numbers.dtype()))?, rule)
        }
    }
}

/// The cells that are not blank, as a keyed matrix. Fails unless one type holds them all.
pub fn to_array(table: &Table) -> Result<AnySparse> {
    build(table.cells()?, None, None)
}

/// A keyed matrix with a column for each column key, or a keyed vector as the one column `value`.
pub fn from_array(array: &AnySparse) -> Result<Table> {
    let is_vector = matches!(array.rows(), AnyLabels::Absent);
    let array = &if is_vector { array.transpose()? } else { array.clone() };
    let name = |col: usize| match array.cols().get(col) {
        Some(Label::Text(text)) => Text::from(text),
        other => other.map_or("value".to_owned(), |label| label.to_string()).into(),
    };
    let names = (0..array.cols().count()).map(name).collect();
    Table::from_entries(&row_keys(array.rows())?, names, array.pattern(), &column_of_cells(array.cells())?)
}

/// A column's cells that are not blank, under the table's keys.
pub fn vector(table: &Table, column: &Column) -> Result<AnySparse> {
    let (keys, rows) = table.sorted_keys()?;
    let (mut keys, mut rows) = (AnyLabels::from(keys.clone()), Cow::from(rows));
    if column.count() < column.len() {
        let filled: Vec<_> =
            (0..rows.len() as u32).filter(|&key| !column.is_blank(rows[key as usize] as usize)).collect();
        (keys, rows) = (keys.take(&filled)?, filled.iter().map(|&key| rows[key as usize]).collect());
    }
    let values = if rows.len() == column.len() && rows.is_sorted() { column.clone() } else { column.take(&rows)? };
    let pattern = Pattern::full(1, rows.len());
    let cells = match (values.data(), numbers(&values)) {
        (Data::Text(keys, codes), _) => AnyCells::Text(Csr::new(pattern, Column::texts(keys, codes)?)),
        (Data::Set(sets), _) => AnyCells::Sets(Csr::new(pattern, sets.values.clone())),
        (_, numbers) => AnyCells::from_numbers(pattern, &numbers.expect("the other columns hold numbers"))?,
    };
    Labelled::new(AnyLabels::Absent, keys, cells)
}
