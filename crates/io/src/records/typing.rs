//! Giving each column the type that its source, its cells and the options call for.

use std::sync::Arc;

use semilink_assoc::table::{Cell, Column, ColumnType, Data, Listed};
use semilink_assoc::text::renumber;
use semilink_program::DType;
use semilink_sparse::csr::{NONE, tabulate};

use super::field::converted;
use super::values::{Convention, Distinct};
use super::{Assembly, Field, Typing};
use crate::error::Result;
use crate::{Error, ValueType, parse_number};

/// A column of text with blanks for the cells that are absent.
fn blanked(column: Column, is_absent: impl Fn(&str) -> bool + Sync) -> Result<Column> {
    let (keys, mut codes) = match column.into_data() {
        Data::Text(keys, codes) => (keys, codes),
        numbers => return Ok(numbers.into()),
    };
    let table = tabulate(keys.len(), |code| if is_absent(&keys[code]) { NONE } else { code as u32 })?;
    if table.contains(&NONE) {
        match Arc::get_mut(&mut codes).filter(|codes| !codes.contains(&NONE)) {
            Some(codes) => renumber(codes, &table)?,
            None => {
                codes = tabulate(codes.len(), |row| table.get(codes[row] as usize).copied().unwrap_or(NONE))?.into()
            }
        }
    }
    Ok(Data::Text(keys, codes).into())
}

impl Assembly<'_> {
    pub(super) fn keys(&self, field: Field) -> Result<Column> {
        let Field { column, typing } = field.signed();
        let column = if typing == Typing::Guessed { blanked(column, str::is_empty)? } else { column };
        // Decimals come as their digits.
        let is_whole = |key: &str| key.is_empty() || key.parse::<i64>().is_ok_and(|integer| integer.to_string() == key);
        let are_whole = typing == Typing::Guessed
            && self.unit == "record"
            && matches!(column.data(), Data::Text(keys, _) if keys.iter().all(is_whole));
        match (self.selection.options.integer_keys.or(are_whole.then_some(true)), column.column_type()) {
            (Some(true), ColumnType::Text) => Distinct::of(&column, self, true)?.expect("it is text").integer_keys(),
            (Some(true), ColumnType::Bool | ColumnType::Float) => converted(&column, DType::I64),
            (Some(false), _) => Ok(column.to_text()?),
            _ => Ok(column),
        }
    }

    /// Blanks the values that are absent, and gives declared numbers the type that was asked for.
    fn cleaned(&self, field: Field, dtype: Option<ValueType>) -> Result<Field> {
        let (selection, Field { column, typing }) = (self.selection, field.signed());
        let column = match column.column_type() {
            _ if typing == Typing::Guessed => blanked(column, |cell| selection.is_absent(cell))?,
            _ if selection.options.missing.is_empty() => column,
            ColumnType::Integer | ColumnType::Float => self.without_missing_numbers(&column)?,
            _ => blanked(column, |cell| selection.is_missing(cell))?,
        };
        let column = match (column.column_type(), dtype, dtype.and_then(ValueType::number)) {
            (known, Some(dtype), _) if typing == Typing::Guessed || dtype == known.into() => column,
            (ColumnType::Set, Some(dtype), Some(_)) => {
                return Err(Error::unsupported(format!("sets cannot be read as {dtype}")));
            }
            (ColumnType::Text, ..) | (_, None, _) => column,
            (_, _, Some(dtype)) => converted(&column, dtype)?,
            (_, _, None) => column.to_text()?,
        };
        Ok(Field { column, typing })
    }

    fn without_missing_numbers(&self, column: &Column) -> Result<Column> {
        let number = |marker: &String| match parse_number(marker, DType::I64) {
            Some(integer) => Some(Cell::Integer(integer.cast())),
            None => parse_number(marker, DType::F64).map(|float| Cell::Float(float.cast())),
        };
        let markers = Vec::from_iter(self.selection.options.missing.iter().filter_map(number));
        if markers.is_empty() {
            return Ok(column.clone());
        }
        let is_nan = |cell: &Cell<'_>| matches!(cell, Cell::Float(float) if float.is_nan());
        let is_marker =
            |cell: Cell<'_>| markers.iter().any(|marker| *marker == cell || (is_nan(marker) && is_nan(&cell)));
        let present = tabulate(column.len(), |row| column.get(row).is_some_and(|cell| !is_marker(cell)))?;
        Ok(match column.data() {
            Data::Integer(listed) => Data::Integer(Listed::new(listed.values.clone(), present)).into(),
            Data::Float(listed) => Data::Float(Listed::new(listed.values.clone(), present)).into(),
            _ => column.clone(),
        })
    }

    /// Gives each column of values its type.
    pub(super) fn typed(&self, fields: Vec<Field>) -> Result<Vec<Field>> {
        let selection = self.selection;
        let dtypes = (selection.key_count..).map(|wanted| selection.dtype(wanted));
        let fields = fields.into_iter().zip(dtypes.clone()).map(|(field, dtype)| self.cleaned(field, dtype));
        let fields = fields.collect::<Result<Vec<_>>>()?;
        // Under a header, a column that is not all numbers may well be one of codes. Elsewhere it has a fault.
        let may_be_codes = |dtype: Option<_>| dtype.is_none() && selection.is_table() && selection.names.is_some();
        let mut numeric = Vec::new();
        for (Field { column, typing }, dtype) in fields.iter().zip(dtypes.clone()) {
            let may_be_numbers = dtype.map_or(*typing == Typing::Guessed, |dtype| dtype.number().is_some());
            let cells = Distinct::of(column, self, may_be_numbers)?;
            numeric.push(cells.filter(|cells| dtype.is_some() || cells.are_numbers(may_be_codes(dtype))));
        }
        // A column that shows no decimal mark of its own follows the others. Those that were scanned as floats
        // no longer show theirs.
        let mut known = numeric.iter().flatten().filter_map(|cells| cells.convention().known());
        let has_floats = fields.iter().any(|field| field.column.column_type() == ColumnType::Float);
        let usual = known.next().filter(|&first| !has_floats && known.all(|other| other == first));
        let typed = |column: &Column, cells: Option<Distinct<'_>>, dtype: Option<ValueType>| {
            if dtype == Some(ValueType::Set) && selection.options.dtype.is_none() {
                return Ok(column.widened(ColumnType::Set)?);
            }
            let Some(cells) = cells else { return Ok(column.clone()) };
            let comma = match cells.convention() {
                Convention::Ambiguous(cell) => usual.ok_or_else(|| cells.ambiguity(cell))?,
                convention => convention.known().unwrap_or(false),
            };
            if comma {
                self.notes.guess("decimal mark", "comma");
            }
            match cells.numbers(dtype.and_then(ValueType::number), comma) {
                Err(error) if may_be_codes(dtype) && error.line().is_some() => Ok(column.clone()),
                outcome => outcome,
            }
        };
        let field = |((field, cells), dtype): ((&Field, _), _)| {
            // `-999` stands for none however it is spelled.
            Ok(Field {
                column: self.without_missing_numbers(&typed(&field.column, cells, dtype)?)?,
                typing: field.typing,
            })
        };
        fields.iter().zip(numeric).zip(dtypes).map(field).collect()
    }
}
