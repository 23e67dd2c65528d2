//! Splitting text into records and fields.

use csv::StringRecord;

use crate::Error;
use crate::decode::line_at;
use crate::error::Result;

/// The delimiter that stands for any run of spaces and tabs.
pub(super) const WHITESPACE: u8 = b' ';

/// How fields are written.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub delimiter: u8,
    /// Lines that start with this are skipped.
    pub comment: Option<u8>,
    /// Whether spaces around a field belong to the layout, and not to the field.
    pub padded: bool,
}

/// The records of a text, without the blank ones.
pub(super) struct Records<'a> {
    text: &'a str,
    dialect: Dialect,
    /// `None` for fields between whitespace, which cannot be quoted.
    reader: Option<csv::Reader<&'a [u8]>>,
    first: usize,
    /// Where the current record starts and ends.
    span: (usize, usize),
    fields: StringRecord,
}

impl<'a> Records<'a> {
    /// The records from byte `first` on.
    pub fn new(text: &'a str, first: usize, dialect: Dialect) -> Self {
        let reader = (dialect.delimiter != WHITESPACE).then(|| {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).delimiter(dialect.delimiter).comment(dialect.comment);
            builder.from_reader(&text.as_bytes()[first..])
        });
        Self { text, dialect, reader, first, span: (first, first), fields: StringRecord::new() }
    }

    /// Moves to the next record, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            let start = self.span.1;
            if let Some(reader) = &mut self.reader {
                let found =
                    reader.read_record(&mut self.fields).map_err(|error| Error::malformed(error.to_string()))?;
                self.span = (start, self.first + reader.position().byte() as usize);
                if !found {
                    return Ok(false);
                }
                if self.span.1 == self.text.len() && self.ends_inside_quotes() {
                    return Err(Error::malformed("a quote is opened here and never closed").at_line(self.line()));
                }
            } else {
                let Some(line) = self.text[start..].split_inclusive('\n').next() else { return Ok(false) };
                self.span = (start, start + line.len());
                self.fields.clear();
                if line.bytes().next() != self.dialect.comment {
                    self.fields.extend(line.split_ascii_whitespace());
                }
            }
            if !self.fields.as_slice().trim_start().is_empty() {
                return Ok(true);
            }
        }
    }

    /// The CSV reader takes the end of the file for a closing quote, and so would swallow rows.
    fn ends_inside_quotes(&self) -> bool {
        let (mut inside, mut may_open) = (false, true);
        for byte in self.text[self.start()..].bytes() {
            let toggles = byte == b'"' && (inside || may_open);
            inside ^= toggles;
            may_open = toggles || byte == self.dialect.delimiter;
        }
        inside
    }

    /// The number of fields in the current record.
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// A field of the current record. Past its end, fields are empty.
    #[inline]
    pub fn field(&self, i: usize) -> &str {
        let field = self.fields.get(i).unwrap_or_default();
        super::guard::strip(if self.dialect.padded { field.trim_matches(' ') } else { field })
    }

    pub fn to_vec(&self) -> Vec<String> {
        (0..self.len()).map(|i| self.field(i).to_owned()).collect()
    }

    /// The byte at which the current record starts.
    pub fn start(&self) -> usize {
        let mut rest = self.text[self.span.0..].trim_start_matches(['\r', '\n']);
        while self.dialect.comment.is_some() && rest.bytes().next() == self.dialect.comment {
            rest = rest.split_once('\n').map_or("", |(_, rest)| rest).trim_start_matches(['\r', '\n']);
        }
        self.text.len() - rest.len()
    }

    /// The byte after the current record.
    pub fn end(&self) -> usize {
        self.span.1
    }

    /// The line on which the current record starts. It takes a pass over the text.
    pub fn line(&self) -> usize {
        line_at(self.text, self.start())
    }
}
