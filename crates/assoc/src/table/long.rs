//! Between tables and lists of entries, from which arrays of any type are built.

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, check_memory};
use semilink_sparse::Pattern;
use semilink_sparse::csr::NONE;

use super::select::those;
use super::{Aggregate, Column, ColumnKeys, Data, Summary, Table, check_len};
use crate::{Keys, Text};

/// Entries, as columns without blanks. A vector's have no `cols`, and without `values` they are counted.
pub struct Long {
    /// The row keys.
    pub rows: Column,
    /// The column keys.
    pub cols: Option<Column>,
    /// The values.
    pub values: Option<Column>,
}

impl Long {
    /// One entry for each cell, with the mean of its values.
    pub fn averaged(self) -> Result<Self> {
        let columns = [("row", Some(self.rows)), ("col", self.cols), ("value", self.values)];
        let table = Table::new(columns.into_iter().filter_map(|(name, column)| Some((name, column?))))?;
        let col = table.column("col").ok().map(|_| "col");
        let means =
            table.group(&Vec::from_iter(["row"].into_iter().chain(col)), &[Summary::of("value", Aggregate::Mean)])?;
        means.records(Some("row"), col, Some("value"))
    }

    /// The entries of the records that have no blank, and the places of those unless they are all.
    pub fn without_blanks(self) -> Result<(Self, Option<Vec<u32>>)> {
        let all = [Some(&self.rows), self.cols.as_ref(), self.values.as_ref()];
        let with_blanks: Vec<_> = all.into_iter().flatten().filter(|column| column.count() < column.len()).collect();
        if with_blanks.is_empty() {
            return Ok((self, None));
        }
        let kept = those(self.rows.len(), |row| with_blanks.iter().all(|column| !column.is_blank(row)))?;
        let take = |column: Option<Column>| column.map(|column| column.take(&kept)).transpose();
        Ok((Self { rows: self.rows.take(&kept)?, cols: take(self.cols)?, values: take(self.values)? }, Some(kept)))
    }
}

/// A name for keys that come from an array: `row`, with as many `_` as make it differ from `names`.
pub(super) fn unused_name<'a>(names: impl Iterator<Item = &'a Text> + Clone) -> Text {
    let mut name = "row".to_owned();
    while names.clone().any(|other| **other == name) {
        name.push('_');
    }
    name.into()
}

/// The places of the cells that are not blank.
pub(super) fn filled_rows(column: &Column) -> Result<Vec<u32>> {
    those(column.len(), |row| !column.is_blank(row))
}

#[doc(hidden)]
impl Table {
    /// An entry for each record. Without `row` it has the record's key.
    pub fn records(&self, row: Option<&str>, col: Option<&str>, value: Option<&str>) -> Result<Long> {
        let [rows, cols, values] =
            [row, col, value].map(|name| name.map(|name| self.column(name).cloned()).transpose());
        let records = Long { rows: rows?.unwrap_or_else(|| self.keys.clone()), cols: cols?, values: values? };
        Ok(records.without_blanks()?.0)
    }

    /// An entry for each cell that is not blank. Fails unless one type holds them all.
    pub fn cells(&self) -> Result<Long> {
        let (names, positions) = Keys::<str>::numbering(self.columns().map(|(name, _)| name))?;
        let (mut rows, mut cols, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for ((_, column), &position) in self.columns.iter().zip(positions.iter()) {
            let filled = filled_rows(column)?;
            values.push(column.take(&filled)?);
            rows.extend(filled);
            cols.resize(rows.len(), position);
        }
        let values = Column::concat(&Vec::from_iter(&values)).map_err(|error| match error {
            Error::Type { types, .. } => Error::undefined("an array of one type", format_args!("a table of {types}")),
            other => other,
        })?;
        let cols = Data::Text(names, Buffer::from(cols).into()).into();
        Ok(Long { rows: self.keys.take(&rows)?, cols: Some(cols), values: Some(values) })
    }

    /// The table with `values` at the entries of `pattern`, whose rows have `keys` and whose columns `names`.
    pub fn from_entries(keys: &ColumnKeys, names: Vec<Text>, pattern: &Pattern, values: &Column) -> Result<Self> {
        check_len(pattern.nnz() as u128)?;
        check_memory(pattern.rows() as u128 * pattern.cols() as u128, 12)?;
        let mut entries = vec![vec![NONE; pattern.rows()]; names.len()];
        pattern.cells().zip(0..).for_each(|((row, col), entry)| entries[col][row] = entry);
        let rows = Self::with_array_keys(keys, &names)?;
        let columns = names.into_iter().zip(entries).map(|(name, entries)| Ok((name, values.take(&entries)?)));
        rows.with_columns(columns.collect::<Result<_>>()?)
    }

    /// A row for each key, and no columns yet. They will have `names`.
    pub fn with_array_keys(keys: &ColumnKeys, names: &[Text]) -> Result<Self> {
        Self::numbered(keys.count(), Vec::new())?.with_keys(keys.to_column()?, Some(unused_name(names.iter())))
    }
}
