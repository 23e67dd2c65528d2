//! From columns to an array or a table.

use std::collections::BTreeMap;

use semilink_algebra::Error as ArrayError;
use semilink_assoc::table::{Cell, Column, ColumnType, Data, Long, Table};
use semilink_kernel::Buffer;
use semilink_program::{AnyTensor, DType, Order, Strided, with_dtype};
use semilink_sparse::csr::{NONE, in_pieces};

use super::values::stray_text;
use super::{Field, Selection, Typing};
use crate::contents::Notes;
use crate::error::{Excerpt, Result, Unit};
use crate::number::convert;
use crate::{AnyArray, AnyCells, Duplicates, Error, Text, ValueType, tabular};

pub(crate) struct Assembly<'a> {
    pub selection: &'a Selection<'a>,
    pub unit: Unit,
    /// The line of a record, by its number.
    pub line_of: &'a dyn Fn(usize) -> usize,
    pub notes: &'a Notes,
}

fn record_numbers(len: usize) -> Result<Column> {
    Ok(Data::Integer(Buffer::from_fn(len, |record| record as i64)?.into()).into())
}

/// The cells of a column of integers that has no blanks, as places.
fn as_places(column: &Column) -> Vec<u32> {
    column.iter().map(|cell| if let Some(Cell::Integer(place)) = cell { place as u32 } else { NONE }).collect()
}

/// Columns of `len` numbers, none of them blank, as a matrix.
pub(super) fn grid(len: usize, columns: Vec<Column>, dtype: Option<DType>) -> Result<AnyTensor> {
    let widest = columns.iter().map(Column::column_type).max().unwrap_or(ColumnType::Float);
    let (width, widened) =
        (columns.len(), |column: Column| Ok(tabular::numbers(&column.widened(widest)?).expect("they are numbers")));
    let columns = columns.into_iter().map(widened).collect::<Result<Vec<_>>>()?;
    with_dtype!(dtype.or(ValueType::from(widest).number()).expect("they are numbers"), T => {
        let typed = columns.into_iter().map(|column| Ok(column.to_typed::<T>()?.into_parts().0));
        let columns = typed.collect::<Result<Vec<_>>>()?;
        let cells = in_pieces(len * width, 4, &|cells, out| {
            let (mut row, mut col) = (cells.start / width, cells.start % width);
            out.extend_with(cells.len(), |_| {
                let value = columns[col][row];
                (row, col) = if col + 1 == width { (row + 1, 0) } else { (row, col + 1) };
                value
            });
        })?;
        Ok(Strided::packed(cells, &[len, width], Order::RowMajor)?.into())
    })
}

impl Assembly<'_> {
    /// `fields` are the columns that the selection wants.
    pub fn finish(&self, mut fields: Vec<Field>) -> Result<AnyArray> {
        let (options, len) = (self.selection.options, fields.first().map_or(0, |field| field.column.len()));
        let totals = self.totals(&fields);
        let mut values = self.typed(fields.split_off(self.selection.key_count))?;
        let keys = fields.into_iter().map(|field| self.keys(field)).collect::<Result<Vec<_>>>()?;
        let mut warnings = Vec::from_iter(self.keyless(&keys).or(totals));
        let mut keys = keys.into_iter();
        let rows = options.row.as_ref().and_then(|_| keys.next());
        let array = if self.selection.is_table() {
            warnings.extend(self.strays(&values));
            self.table(len, rows, values.into_iter().map(|field| field.column).collect())?
        } else {
            let (rows, values) = (rows.map_or_else(|| record_numbers(len), Ok)?, values.pop());
            let narrow = values.as_ref().and_then(Field::narrow);
            let (entries, kept) =
                Long { rows, cols: keys.next(), values: values.map(|field| field.column) }.without_blanks()?;
            self.array(entries, narrow, &|entry| kept.as_ref().map_or(entry, |kept| kept[entry] as usize))?
        };
        warnings.into_iter().for_each(|warning| self.notes.warn(warning));
        Ok(array)
    }

    /// A warning about a last row that seems to add up the others.
    fn totals(&self, fields: &[Field]) -> Option<Error> {
        let (first, last) =
            fields.first().and_then(|field| Some((&field.column, field.column.len().checked_sub(1)?)))?;
        let Some(Cell::Text(text)) = first.get(last).filter(|_| self.unit != "record" && last > 1) else { return None };
        let is_label = matches!(&*text.trim().trim_end_matches(':').to_lowercase(), "total" | "totals" | "grand total");
        let is_alone = || first.iter().take(last).all(|cell| cell != Some(Cell::Text(text)));
        let warning =
            || Error::malformed(format!("the last record is labelled {text:?}, but was read as data like the others"));
        (is_label && is_alone()).then(|| warning().with_help("if it adds them up, select the others before summing"))
    }

    /// A warning about the records that lack a key, such as a row of totals.
    fn keyless(&self, keys: &[Column]) -> Option<Error> {
        let len = keys.iter().find(|column| column.count() < column.len())?.len();
        let mut records = (0..len).filter(|&record| keys.iter().any(|column| column.is_blank(record)));
        let (first, count) = (records.next()?, 1 + records.count());
        let warning = Error::malformed(match count {
            1 => "a record has a blank for a key, and is left out".to_owned(),
            _ => format!("{count} records have a blank for a key, and are left out"),
        });
        Some(match (self.line_of)(first) {
            0 => warning.with_help(format!("the first is record {}", first + 1)),
            line => warning.at(self.unit, line),
        })
    }

    /// A warning about each column that was likely meant as numbers.
    fn strays(&self, values: &[Field]) -> Vec<Error> {
        let fields = (self.selection.key_count..).zip(values);
        let guessed =
            fields.filter(|(wanted, field)| field.typing == Typing::Guessed && self.selection.dtype(*wanted).is_none());
        let warning = |(wanted, field): (usize, &Field)| {
            let (name, cell) =
                (self.selection.name(self.selection.wanted[wanted]), Excerpt(stray_text(&field.column)?));
            let help = "if that means no value, name it in missing=; if not, give the column \"text\" in dtype=";
            Some(
                Error::malformed(format!("the column {name:?} is text, because {cell} is among its numbers"))
                    .with_help(help),
            )
        };
        guessed.filter_map(warning).collect()
    }

    /// `record_of` gives the number of an entry's record. `narrow` is the values' own type.
    fn array(&self, mut entries: Long, narrow: Option<DType>, record_of: &dyn Fn(usize) -> usize) -> Result<AnyArray> {
        let (mut rule, dtype, is_counted) =
            (self.selection.options.duplicates, self.selection.options.dtype, entries.values.is_none());
        if let (Some(values), Some(ValueType::Set), None) = (&mut entries.values, dtype, rule) {
            (*values, rule) = (values.widened(ColumnType::Set)?, Some(Duplicates::Sum));
        }
        let array = tabular::build(entries, rule, dtype.map_or(narrow, ValueType::number))
            .map_err(|error| Error::from_build(error, self.unit, |entry| (self.line_of)(record_of(entry))))?;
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
        let selection @ Selection { names, wanted, key_count, .. } = self.selection;
        let last = values.iter().rposition(|column| column.count() > 0);
        let (mut named, mut owners) =
            (Vec::new(), BTreeMap::from_iter(wanted[..*key_count].iter().map(|&key| (selection.name(key), key))));
        for (i, (column, &position)) in values.into_iter().zip(&wanted[*key_count..]).enumerate() {
            let name = selection.name(position);
            let is_nameless = name.is_empty() || owners.contains_key(&name) || (names.is_none() && Some(i) > last);
            if is_nameless && column.count() == 0 {
                continue;
            }
            let name = if name.is_empty() && owners.contains_key("") { position.to_string().into() } else { name };
            if let Some(owner) = owners.insert(name.clone(), position) {
                let message = format!("columns {owner} and {position} are both named {name:?}");
                return Err(Error::malformed(message).with_help("rename one of them, or pass over a title with skip="));
            }
            named.push((name, column));
        }
        Ok(named)
    }

    /// A table. Cells of one type that was asked for or that may repeat, and numbers without a header, are an array.
    fn table(&self, len: usize, keys: Option<Column>, values: Vec<Column>) -> Result<AnyArray> {
        let (options, has_header) = (self.selection.options, self.selection.names.is_some());
        let named = self.named(values)?;
        let are_numbers = named.iter().all(|(_, column)| column.column_type() < ColumnType::Text);
        if !has_header && are_numbers && keys.is_none() && named.iter().all(|(_, column)| column.count() == len) {
            let columns = named.into_iter().map(|(_, column)| column).collect();
            return grid(len, columns, options.dtype.and_then(ValueType::number)).map(AnyArray::Dense);
        }
        let table = Table::numbered(len, named)?;
        if options.dtype.is_some() || options.duplicates.is_some() || (!has_header && are_numbers) {
            let mut entries = table.cells()?;
            let records = as_places(&entries.rows);
            entries.rows = keys.map_or(Ok(entries.rows), |keys| keys.take(&records))?;
            entries.cols = entries
                .cols
                .map(|names| if has_header { Ok(names) } else { names.parsed(Some(ColumnType::Integer)) })
                .transpose()?;
            let (entries, kept) = entries.without_blanks()?;
            return self.array(entries, None, &|entry| {
                records[kept.as_ref().map_or(entry, |kept| kept[entry] as usize)] as usize
            });
        }
        let Some(keys) = keys else { return Ok(AnyArray::Table(table)) };
        let (keyed, kept) = Long { rows: keys, cols: None, values: None }.without_blanks()?;
        let table = kept.as_ref().map_or(Ok(table.clone()), |kept| table.take(kept))?;
        let line = |row: usize| (self.line_of)(kept.as_ref().map_or(row, |kept| kept[row] as usize));
        let key_name = self.selection.name(self.selection.wanted[0]);
        table.with_keys(keyed.rows, Some(key_name)).map(AnyArray::Table).map_err(|error| match error {
            ArrayError::Duplicate { first, second, .. } => {
                let help = "a table has one row for each key: leave out row=, or merge the rows with duplicates=";
                Error::from(error).at(self.unit, line(second)).with_help(format!(
                    "it is also on {} {}; {help}",
                    self.unit,
                    line(first)
                ))
            }
            other => other.into(),
        })
    }
}
