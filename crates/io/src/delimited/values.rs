//! Giving a column of text its type, from all of its cells.

use std::borrow::Cow;

use semilink_assoc::Arena;
use semilink_kernel::Buffer;
use semilink_program::{AnyTensor, C128, DType, Strided, with_dtype};

use crate::error::{Excerpt, Result};
use crate::number::{Parse, is_integer, not_a, truth};
use crate::{Error, ReadOptions};

/// `cell` as a plain number, if it is one written with the given decimal mark and perhaps with its
/// thousands set apart.
fn normalise(cell: &str, comma: bool) -> Option<Cow<'_, str>> {
    if !(comma && cell.contains('.')) && (cell.parse::<f64>().is_ok() || C128::parse(cell).is_some()) {
        return Some(cell.into());
    }
    let (mark, separator) = if comma { (',', '.') } else { ('.', ',') };
    let (sign, rest) =
        cell.strip_prefix(['-', '−']).map_or(("", cell.strip_prefix('+').unwrap_or(cell)), |rest| ("-", rest));
    let (whole, fraction) =
        rest.split_once(mark).map_or((rest, String::new()), |(whole, fraction)| (whole, format!(".{fraction}")));
    let groups: Vec<_> = whole.split([separator, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let plain = format!("{sign}{}{fraction}", groups.concat());
    ((groups.len() == 1 || grouped) && plain.parse::<f64>().is_ok()).then_some(plain.into())
}

/// Whether a cell is a number in some convention.
pub(super) fn looks_numeric(cell: &str) -> bool {
    [false, true].into_iter().any(|comma| normalise(cell.trim(), comma).is_some())
}

/// Whether cells are meant as numbers or truth values: at least half are, units aside.
pub(super) fn are_mostly_numbers<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let is_number = |cell: &str| {
        truth(cell.trim()).is_some()
            || looks_numeric(cell.trim_matches(['$', '€', '£', '¥', '%', '(', ')', ' ', '\u{a0}']))
    };
    cells.map(|cell| if is_number(cell) { 1 } else { -1 }).sum::<i64>() >= 0
}

/// Whether a number would lose how it is written, as the code `007` would.
pub(super) fn has_leading_zero(cell: &str) -> bool {
    cell.len() > 1 && cell.starts_with('0') && is_integer(cell)
}

/// Cells that are to be read as numbers.
pub(super) struct NumberCells<'a> {
    pub cells: &'a Arena,
    pub options: &'a ReadOptions,
    /// Semicolons come from spreadsheets that write a thousand as `1.000`.
    pub suspect_points: bool,
    /// The line of a cell, by its number.
    pub line_of: &'a dyn Fn(usize) -> usize,
}

impl NumberCells<'_> {
    pub fn read(&self, dtype: Option<DType>) -> Result<AnyTensor> {
        let trimmed = || self.cells.iter().map(str::trim);
        if dtype.is_none_or(|dtype| dtype == DType::Bool)
            && trimmed().len() > 0
            && trimmed().all(|cell| truth(cell).is_some())
        {
            return self.parse(trimmed(), DType::Bool);
        }
        let plain = self.options.decimal_comma != Some(true)
            && !self.suspect_points
            && trimmed().all(|cell| is_integer(cell) || cell.parse::<f64>().is_ok());
        if plain {
            return self.parse(trimmed(), dtype.map_or_else(|| self.infer(trimmed()), Ok)?);
        }
        let (comma, mut normalised) = (self.decimal_is_comma()?, Arena::default());
        for (i, cell) in trimmed().enumerate() {
            normalised.push(&normalise(cell, comma).ok_or_else(|| self.not_a_number(i))?);
        }
        self.parse(normalised.iter(), dtype.map_or_else(|| self.infer(normalised.iter()), Ok)?)
    }

    /// The convention of the first cell that can be read in only one.
    fn decimal_is_comma(&self) -> Result<bool> {
        if let Some(comma) = self.options.decimal_comma {
            return Ok(comma);
        }
        let mut ambiguous = None;
        for (i, cell) in self.cells.iter().enumerate().filter(|(_, cell)| cell.contains([',', '.'])) {
            match [false, true].map(|comma| normalise(cell.trim(), comma).is_some()) {
                [true, true] if self.suspect_points || cell.contains(',') => ambiguous = ambiguous.or(Some(i)),
                [point, comma] if point != comma => return Ok(comma),
                _ => {}
            }
        }
        let Some(i) = ambiguous else { return Ok(false) };
        let error = Error::malformed(format!(
            "{} could have a decimal mark or a thousands separator",
            Excerpt(self.cells.get(i))
        ));
        Err(error
            .at_line((self.line_of)(i))
            .with_help(r#"say which mark is the decimal one, with decimal="." or decimal=",""#))
    }

    fn not_a_number(&self, i: usize) -> Error {
        let cell = self.cells.get(i);
        let help = if looks_numeric(cell) {
            "the column mixes decimal points and commas; use one of them throughout".to_owned()
        } else if i == 0
            && self.options.header.is_none()
            && matches!(self.options.value, Some(crate::Column::Position(_)))
        {
            "if this row is the header, pass header=True".to_owned()
        } else {
            format!(
                r#"mend it, leave such cells out with missing={}, or read the values with dtype="text""#,
                Excerpt(cell.trim())
            )
        };
        Error::bad_value(cell, "a number").at_line((self.line_of)(i)).with_help(help)
    }

    /// The narrowest of `i64`, `f64` and complex that suits every cell.
    fn infer<'a>(&self, mut cells: impl Iterator<Item = &'a str> + Clone) -> Result<DType> {
        if cells.clone().all(is_integer) {
            return Ok(DType::I64);
        }
        let rounds = |cell: &str| {
            cell.len() > 15 && cell.parse::<i64>().is_ok_and(|integer| integer as f64 as i128 != integer.into())
        };
        if let Some(i) = cells.clone().position(rounds) {
            let error = Error::bad_value(self.cells.get(i), "exact as a float64, which other cells need")
                .at_line((self.line_of)(i));
            return Err(error.with_help(r#"accept rounding with dtype="float64""#));
        }
        Ok(if cells.any(|cell| cell.ends_with(['j', ')'])) { DType::C128 } else { DType::F64 })
    }

    fn parse<'a>(&self, cells: impl ExactSizeIterator<Item = &'a str>, dtype: DType) -> Result<AnyTensor> {
        with_dtype!(dtype, T => {
            let mut values = Buffer::with_capacity(cells.len())?;
            for (i, cell) in cells.enumerate() {
                values.push(T::parse(cell).ok_or_else(|| not_a(cell, dtype).at_line((self.line_of)(i)))?);
            }
            Ok(Strided::vector(values.into()).into())
        })
    }
}
