//! What the top of a file says about the rest, and which of its columns are wanted.

use super::columns::Columns;
use super::dialect::Top;
use super::records::Dialect;
use crate::error::Result;
use crate::{Comments, Error, Format, ReadOptions, ValueType};

pub(super) struct Layout<'a> {
    pub options: &'a ReadOptions,
    pub dialect: Dialect,
    pub columns: Columns,
    /// The position of each wanted column. Those of the keys come first.
    pub wanted: Vec<usize>,
    pub key_count: usize,
    /// The types that single columns were given, by their positions.
    own_dtypes: Vec<(usize, ValueType)>,
}

impl<'a> Layout<'a> {
    pub fn of(text: &str, format: Format, options: &'a ReadOptions) -> Result<Self> {
        let comment = if let Comments::Anywhere(mark) = options.comments { Some(mark) } else { None };
        if [options.delimiter, comment].into_iter().flatten().any(|mark| !mark.is_ascii() || b"\"\r\n".contains(&mark))
        {
            return Err(Error::unsupported(
                "a delimiter or comment mark must be an ASCII character other than a quote or a line break",
            ));
        }
        let top = Top::of(text, options);
        let dialect = top.dialect(text, format, options);
        let columns = Columns::find(text, &top, dialect, options)?;
        let asked = [&options.row, &options.col, &options.value].into_iter().flatten();
        let wanted = asked.map(|column| columns.position(column)).collect::<Result<Vec<_>>>()?;
        let key_count = wanted.len() - usize::from(options.value.is_some());
        let own_dtypes = options.column_dtypes.iter().map(|(column, dtype)| Ok((columns.position(column)?, *dtype)));
        let own_dtypes = own_dtypes.collect::<Result<_>>()?;
        let mut layout = Self { options, dialect, columns, wanted, key_count, own_dtypes };
        if layout.is_table() {
            let key = layout.wanted.first().copied();
            layout.wanted.extend((0..layout.columns.width).filter(|&position| Some(position) != key));
        }
        Ok(layout)
    }

    pub fn is_table(&self) -> bool {
        self.options.col.is_none() && self.options.value.is_none()
    }

    /// The type that was asked for column number `wanted`, unless that holds keys.
    pub fn dtype(&self, wanted: usize) -> Option<ValueType> {
        let own = self.own_dtypes.iter().rfind(|(position, _)| *position == self.wanted[wanted]);
        own.map(|&(_, dtype)| dtype).or(self.options.dtype).filter(|_| wanted >= self.key_count)
    }

    /// Whether a value counts as blank.
    pub fn is_absent(&self, cell: &str) -> bool {
        cell.trim().is_empty() || self.options.missing.iter().any(|marker| marker == cell.trim())
    }

    /// Semicolons come from spreadsheets that write a thousand as `1.000`.
    pub fn suspects_points(&self) -> bool {
        self.dialect.delimiter == b';'
    }
}
