//! Finding the header, and the columns that were asked for.

use semilink_assoc::suggest_name;

use super::dialect::Top;
use super::records::{Dialect, Records};
use super::values::looks_numeric;
use crate::error::{ErrorKind, Result};
use crate::{Column, Error, ReadOptions};

/// How many records a title above the header may take.
const LONGEST_TITLE: usize = 20;

pub(super) struct Columns {
    /// The header's fields, if there is one.
    pub names: Option<Vec<String>>,
    /// The number of fields in the first record, and that without the empty ones at its end.
    pub width: usize,
    pub least_width: usize,
    /// The byte at which the data starts.
    pub data_start: usize,
}

fn is_loosely(field: &str, name: &str) -> bool {
    field.trim().to_lowercase() == name.trim().to_lowercase()
}

impl Columns {
    pub fn find(text: &str, top: &Top<'_>, dialect: Dialect, options: &ReadOptions) -> Result<Self> {
        let asked = || [&options.row, &options.col, &options.value].into_iter().flatten();
        let names: Vec<_> =
            asked().filter_map(|column| if let Column::Name(name) = column { Some(name) } else { None }).collect();
        let has_names =
            |records: &Records<'_>| names.iter().all(|name| records.fields().any(|field| is_loosely(field, name)));

        let mut records = Records::new(text, top.end, dialect);
        let is_empty = !records.advance()?;
        let has_header = options.header.unwrap_or_else(|| match asked().next() {
            Some(_) => !names.is_empty(),
            None => !records.fields().all(|field| field.trim().is_empty() || looks_numeric(field)),
        });
        let first = if has_header {
            Self::header(&records, records.end())
        } else {
            Self { names: None, ..Self::header(&records, top.end) }
        };
        if has_header && !has_names(&records) {
            let mut comment = Records::new(top.last_comment.unwrap_or_default(), 0, dialect);
            if comment.advance().unwrap_or(false) && has_names(&comment) {
                return Ok(Self::header(&comment, top.end));
            }
            for _ in 0..LONGEST_TITLE {
                if records.advance()? && has_names(&records) {
                    return Ok(Self::header(&records, records.end()));
                }
            }
        }
        if is_empty && (has_header || asked().next().is_none()) {
            Err(Error::malformed("the file has no rows"))
        } else {
            Ok(first)
        }
    }

    fn header(records: &Records<'_>, data_start: usize) -> Self {
        let names: Vec<_> = records.fields().map(str::to_owned).collect();
        let least_width = names.iter().rposition(|name| !name.trim().is_empty()).map_or(0, |last| last + 1);
        Self { width: names.len(), least_width, names: Some(names), data_start }
    }

    /// The position of a column.
    pub fn position(&self, column: &Column) -> Result<usize> {
        let unknown = |column: String, help: String| Error::from(ErrorKind::UnknownColumn { column }).with_help(help);
        match (column, &self.names) {
            (&Column::Position(position), _) if position < self.width || self.width == 0 => Ok(position),
            (Column::Position(position), _) => Err(unknown(
                position.to_string(),
                format!("the first row has {} (counted from 0); if that is wrong, set delimiter= or skip=", self.width),
            )),
            (Column::Name(name), None) => {
                Err(unknown(format!("{name:?}"), "with header=False, give columns by position".to_owned()))
            }
            (Column::Name(name), Some(names)) => {
                let matching =
                    |test: &dyn Fn(&str) -> bool| (0..names.len()).filter(|&i| test(&names[i])).collect::<Vec<_>>();
                let exact = matching(&|field| field == name);
                match (if exact.is_empty() { matching(&|field| is_loosely(field, name)) } else { exact })[..] {
                    [position] => Ok(position),
                    [a, b, ..] => Err(Error::malformed(format!("columns {a} and {b} are both named {name:?}"))
                        .with_help("give the column by position, with header=True")),
                    [] => Err(unknown(format!("{name:?}"), suggest_name(name, names.iter().map(String::as_str)))),
                }
            }
        }
    }

    /// Fails if the current record is short, or has more than empty fields past the last column.
    pub fn check_width(&self, records: &Records<'_>) -> Result<()> {
        if records.len() >= self.least_width && (self.width..records.len()).all(|i| records.field(i).trim().is_empty())
        {
            return Ok(());
        }
        let help = if records.field(0).starts_with('#') {
            r##"if this line is a comment, pass comments="#""##
        } else if self.least_width == 1 {
            "if the first row is a title, pass over it with skip=1"
        } else if records.len() > self.width {
            "a field that contains the delimiter must be in double quotes"
        } else {
            "give every row all its fields; one that is left empty is absent"
        };
        Err(Error::from(ErrorKind::RaggedRow { expected: self.width, found: records.len() })
            .at_line(records.line())
            .with_help(help))
    }
}
