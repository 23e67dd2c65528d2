//! From scanned columns to an array or a table.

use std::collections::BTreeMap;
use std::sync::Arc;

use semilink_algebra::Error as ArrayError;
use semilink_assoc::table::{Cell, Column, ColumnType, Data, Long, Table};
use semilink_assoc::text::renumber;
use semilink_kernel::Buffer;
use semilink_program::{DType, Order};
use semilink_sparse::csr::{NONE, tabulate};

use super::layout::Layout;
use super::values::{Convention, Distinct};
use crate::error::Result;
use crate::number::convert;
use crate::{AnyArray, AnyCells, Duplicates, Error, Text, ValueType, tabular};

pub(super) struct Assembly<'a> {
    pub layout: &'a Layout<'a>,
    /// The line of a record, by its number.
    pub line_of: &'a dyn Fn(usize) -> usize,
}

/// A column of text with blanks for the cells that are absent.
fn blanked(column: Column, is_absent: impl Fn(&str) -> bool + Sync) -> Result<Column> {
    let (keys, codes) = match column.into_data() {
        Data::Text(keys, codes) => (keys, codes),
        numbers => return Ok(numbers.into()),
    };
    let table = tabulate(keys.len(), |code| if is_absent(&keys[code]) { NONE } else { code as u32 })?;
    let mut codes = Arc::into_inner(codes).expect("a scan's lists are not shared");
    if table.contains(&NONE) {
        renumber(&mut codes, &table)?;
    }
    Ok(Data::Text(keys, codes.into()).into())
}

fn record_numbers(len: usize) -> Result<Column> {
    Ok(Data::Integer(Buffer::from_fn(len, |record| record as i64)?.into()).into())
}

/// The cells of a column of integers that has no blanks, as places.
fn as_places(column: &Column) -> Vec<u32> {
    column.iter().map(|cell| if let Some(Cell::Integer(place)) = cell { place as u32 } else { NONE }).collect()
}

impl Assembly<'_> {
    pub fn finish(&self, mut keys: Vec<Column>) -> Result<AnyArray> {
        let (options, len) = (self.layout.options, keys.first().map_or(0, Column::len));
        let values = self.typed(keys.split_off(self.layout.key_count))?;
        let mut keys = keys.into_iter().map(|column| self.keys(column));
        let rows = options.row.as_ref().and_then(|_| keys.next()).transpose()?;
        if self.layout.is_table() {
            return self.table(len, rows, values);
        }
        let rows = rows.map_or_else(|| record_numbers(len), Ok)?;
        let (entries, kept) =
            Long { rows, cols: keys.next().transpose()?, values: values.into_iter().next() }.without_blanks()?;
        self.array(entries, &|entry| kept.as_ref().map_or(entry, |kept| kept[entry] as usize))
    }

    fn keys(&self, column: Column) -> Result<Column> {
        let column = blanked(column, str::is_empty)?;
        match Distinct::of(&column, self, self.layout.options.integer_keys)? {
            Some(cells) => cells.integer_keys(),
            None => Ok(column),
        }
    }

    /// Gives each column of values its type.
    fn typed(&self, columns: Vec<Column>) -> Result<Vec<Column>> {
        let (layout, dtypes) = (self.layout, (self.layout.key_count..).map(|wanted| self.layout.dtype(wanted)));
        let columns = columns.into_iter().map(|column| blanked(column, |cell| layout.is_absent(cell)));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        // Under a header, a column that is not all numbers may well be one of codes. Elsewhere it has a fault.
        let may_be_codes = |dtype: Option<_>| dtype.is_none() && layout.is_table() && layout.columns.names.is_some();
        let mut numeric = Vec::new();
        for (column, dtype) in columns.iter().zip(dtypes.clone()) {
            let cells = Distinct::of(column, self, dtype.is_none_or(|dtype| dtype.number().is_some()))?;
            numeric.push(cells.filter(|cells| dtype.is_some() || cells.are_numbers(may_be_codes(dtype))));
        }
        // A column that shows no decimal mark of its own follows the others. Those that were scanned as floats
        // no longer show theirs.
        let mut known = numeric.iter().flatten().filter_map(|cells| cells.convention().known());
        let has_floats = columns.iter().any(|column| column.column_type() == ColumnType::Float);
        let usual = known.next().filter(|&first| !has_floats && known.all(|other| other == first));
        let typed = |((column, cells), dtype): ((&Column, Option<Distinct<'_>>), Option<ValueType>)| {
            if dtype == Some(ValueType::Set) && layout.options.dtype.is_none() {
                return Ok(column.widened(ColumnType::Set)?);
            }
            let Some(cells) = cells else { return Ok(column.clone()) };
            let comma = match cells.convention() {
                Convention::Ambiguous(cell) => usual.ok_or_else(|| cells.ambiguity(cell))?,
                convention => convention.known().unwrap_or(false),
            };
            match cells.numbers(dtype.and_then(ValueType::number), comma) {
                Err(error) if may_be_codes(dtype) && error.line().is_some() => Ok(column.clone()),
                outcome => outcome,
            }
        };
        columns.iter().zip(numeric).zip(dtypes).map(typed).collect()
    }

    /// `record_of` gives the number of an entry's record.
    fn array(&self, mut entries: Long, record_of: &dyn Fn(usize) -> usize) -> Result<AnyArray> {
        let (mut rule, dtype, is_counted) =
            (self.layout.options.duplicates, self.layout.options.dtype, entries.values.is_none());
        if let (Some(values), Some(ValueType::Set), None) = (&mut entries.values, dtype, rule) {
            (*values, rule) = (values.widened(ColumnType::Set)?, Some(Duplicates::Sum));
        }
        let array = tabular::build(entries, rule, dtype.and_then(ValueType::number))
            .map_err(|error| Error::from_build(error, |entry| (self.line_of)(record_of(entry))))?;
        let cells = match dtype {
            Some(dtype) if is_counted => {
                let dtype = dtype.number().ok_or_else(|| {
                    Error::unsupported(format!("counts cannot be read as {dtype}"))
                        .with_help("name a column with value=")
                })?;
                let counts = array.cells().number_vector("counting")?;
                let counts =
                    if dtype == DType::Bool { counts.cast(dtype)? } else { convert(counts.clone(), Some(dtype))? };
                AnyCells::from_numbers(array.pattern().clone(), &counts)?
            }
            Some(ValueType::Set) => AnyCells::Sets(array.cells().sets()?),
            _ => return Ok(AnyArray::Sparse(array)),
        };
        Ok(AnyArray::Sparse(array.with_cells(cells)?))
    }

    /// The columns under their names, without the empty ones that have none of their own.
    fn named(&self, values: Vec<Column>) -> Result<Vec<(Text, Column)>> {
        let Layout { columns, wanted, key_count, .. } = self.layout;
        let last = values.iter().rposition(|column| column.count() > 0);
        let (mut named, mut owners) =
            (Vec::new(), BTreeMap::from_iter(wanted[..*key_count].iter().map(|&key| (self.name(key), key))));
        for (i, (column, &position)) in values.into_iter().zip(&wanted[*key_count..]).enumerate() {
            let name = self.name(position);
            let is_nameless =
                name.is_empty() || owners.contains_key(&name) || (columns.names.is_none() && Some(i) > last);
            if is_nameless && column.count() == 0 {
                continue;
            }
            if let Some(owner) = owners.insert(name.clone(), position) {
                let message = format!("columns {owner} and {position} are both named {name:?}");
                return Err(Error::malformed(message).with_help("rename one of them, or pass over a title with skip="));
            }
            named.push((name, column));
        }
        Ok(named)
    }

    fn name(&self, position: usize) -> Text {
        let names = self.layout.columns.names.as_ref();
        names.map_or_else(|| position.to_string().into(), |names| names[position].trim().into())
    }

    /// A table. Cells of one type that was asked for or that may repeat, and numbers without a header, are an array.
    fn table(&self, len: usize, keys: Option<Column>, values: Vec<Column>) -> Result<AnyArray> {
        let (options, has_header) = (self.layout.options, self.layout.columns.names.is_some());
        let table = Table::numbered(len, self.named(values)?)?;
        let are_numbers = table.columns().all(|(_, column)| column.column_type() < ColumnType::Text);
        if !has_header && are_numbers && keys.is_none() && table.nnz() == len * table.columns().len() {
            let cells = Column::concat(&Vec::from_iter(table.columns().map(|(_, column)| column)))?;
            let cells = tabular::numbers(&cells).expect("they are numbers");
            let cells = cells.cast(options.dtype.and_then(ValueType::number).unwrap_or(cells.dtype()))?;
            let grid = cells.reshape(&table.shape().map(i128::from), Order::ColumnMajor)?;
            return Ok(AnyArray::Dense(grid.to_packed(Order::RowMajor)?));
        }
        if options.dtype.is_some() || options.duplicates.is_some() || (!has_header && are_numbers) {
            let mut entries = table.cells()?;
            let records = as_places(&entries.rows);
            entries.rows = keys.map_or(Ok(entries.rows), |keys| keys.take(&records))?;
            entries.cols = entries
                .cols
                .map(|names| if has_header { Ok(names) } else { names.parsed(Some(ColumnType::Integer)) })
                .transpose()?;
            return self.array(entries, &|entry| records[entry] as usize);
        }
        let Some(keys) = keys else { return Ok(AnyArray::Table(table)) };
        let (keyed, kept) = Long { rows: keys, cols: None, values: None }.without_blanks()?;
        let table = kept.as_ref().map_or(Ok(table.clone()), |kept| table.take(kept))?;
        let line = |row: usize| (self.line_of)(kept.as_ref().map_or(row, |kept| kept[row] as usize));
        table.with_keys(keyed.rows, Some(self.name(self.layout.wanted[0]))).map(AnyArray::Table).map_err(|error| {
            match error {
                ArrayError::Duplicate { first, second, .. } => {
                    let help = "a table has one row for each key: leave out row=, or merge the rows with duplicates=";
                    Error::from(error)
                        .at_line(line(second))
                        .with_help(format!("it is also on line {}; {help}", line(first)))
                }
                other => other.into(),
            }
        })
    }
}
