//! Writing: a tensor as a grid of numbers, a table as its rows, and any other array as one entry a line.

use std::io::Write;

use semilink_assoc::table::{Cell, Table};
use semilink_program::AnyTensor;

use super::guard;
use crate::error::Result;
use crate::number::spell;
use crate::records::looks_like_data;
use crate::{AnyArray, AnySparse, Error, Format, Item, Label, Sink, ordered};

#[derive(Clone, Copy)]
struct Style {
    delimiter: u8,
    verbatim: bool,
    /// Whether a reader would split a line at its spaces, for want of a delimiter in it.
    quotes_spaces: bool,
}

pub(crate) fn write(out: &mut Sink<'_>, array: &AnyArray, format: Format, verbatim: bool) -> Result<()> {
    let style = Style { delimiter: if format == Format::Csv { b',' } else { b'\t' }, verbatim, quotes_spaces: false };
    match array {
        AnyArray::Dense(tensor) => style.write_grid(out, tensor),
        AnyArray::Table(table) => Style { quotes_spaces: format == Format::Edges, ..style }.write_table(out, table),
        AnyArray::Sparse(array) => {
            let names: &[&str] = match array.shape().len() {
                2 => &["row", "col", "value"],
                _ if array.cols().has_keys() => &["key", "value"],
                _ => &["index", "value"],
            };
            let header = names.join(&char::from(style.delimiter).to_string());
            writeln!(out, "{}{header}", if format == Format::Edges { "# " } else { "" })?;
            style.write_entries(out, array)
        }
    }
}

impl Style {
    fn write_grid(self, out: &mut Sink<'_>, tensor: &AnyTensor) -> Result<()> {
        let width = match *tensor.shape() {
            [] | [_] => 1,
            [_, cols] => cols,
            _ => {
                return Err(Error::unsupported("text in columns cannot hold more than two axes")
                    .with_help("reshape the tensor, or use .npy or .json"));
            }
        };
        let (layout, strides) = (tensor.layout(), tensor.layout().strides());
        let [down, across] = [0, 1].map(|axis| strides.get(axis).copied().unwrap_or(0));
        ordered::write_text(out, layout.cells(), 1, &|cells, text| {
            for cell in cells {
                let step = (cell / width) as isize * down + (cell % width) as isize * across;
                spell(tensor.at(layout.offset().wrapping_add_signed(step)), text);
                text.push(if (cell + 1).is_multiple_of(width) { b'\n' } else { self.delimiter });
            }
            Ok(())
        })
    }

    /// Keys are written if they came from a column.
    fn write_table(self, out: &mut Sink<'_>, table: &Table) -> Result<()> {
        let columns = table.all_columns();
        let are_names_like_data = columns.iter().all(|(name, _)| name.trim().is_empty() || looks_like_data(name));
        ordered::write_text(out, table.len() + 1, columns.len(), &|lines, text| {
            for line in lines {
                for (i, (name, column)) in columns.iter().enumerate() {
                    match line.checked_sub(1).map_or(Some(Cell::Text(name)), |row| column.get(row)) {
                        None => {}
                        Some(Cell::Text(name)) if line == 0 && are_names_like_data => self.quote(name, text)?,
                        Some(Cell::Text(cell)) => self.spell_text(cell, text)?,
                        Some(cell) => match Item::from(cell) {
                            Item::Number(number) => spell(number, text),
                            _ => self.spell_text(&cell.to_string(), text)?,
                        },
                    }
                    text.push(if i + 1 == columns.len() { b'\n' } else { self.delimiter });
                }
            }
            Ok(())
        })
    }

    /// A set takes one line for each member.
    fn write_entries(self, out: &mut Sink<'_>, array: &AnySparse) -> Result<()> {
        let rows = array.pattern().compressed()?;
        ordered::write_text(out, rows.nnz(), 3, &|entries, text| {
            let (mut row, mut keys) = (rows.row_of(entries.start), Vec::new());
            for entry in entries {
                while rows.offsets()[row + 1] <= entry {
                    row += 1;
                }
                keys.clear();
                for label in array.rows().get(row).into_iter().chain(array.cols().get(rows.indices()[entry] as usize)) {
                    match label {
                        Label::Integer(integer) => {
                            keys.extend_from_slice(itoa::Buffer::new().format(integer).as_bytes())
                        }
                        Label::Float(_) => write!(keys, "{label}")?,
                        Label::Tuple(_) => self.spell_text(&label.to_string(), &mut keys)?,
                        Label::Text(key) => self.spell_text(key, &mut keys)?,
                    }
                    keys.push(self.delimiter);
                }
                let item = array.cells().item(entry);
                let members = match &item {
                    Item::Number(_) => &[],
                    Item::Text(text) => std::slice::from_ref(text),
                    Item::Set(set) => {
                        set.members().ok_or_else(|| Error::unsupported("the universe cannot be listed"))?
                    }
                };
                for line in 0..members.len().max(1) {
                    text.extend_from_slice(&keys);
                    match (&item, members.get(line)) {
                        (Item::Number(number), _) => spell(*number, text),
                        (_, member) => member.map_or(Ok(()), |member| self.spell_text(member, text))?,
                    }
                    text.push(b'\n');
                }
            }
            Ok(())
        })
    }

    /// Quotes whatever any reader could take for a delimiter, a comment or padding.
    fn spell_text(self, text: &str, out: &mut Vec<u8>) -> Result<()> {
        let is_special =
            |byte: u8| matches!(byte, b',' | b';' | b'|' | b'"' | 0..b' ') || (byte == b' ' && self.quotes_spaces);
        if !(text.bytes().any(is_special) || text.starts_with(['#', ' ', '\u{feff}']) || text.ends_with(' ')) {
            out.extend_from_slice(self.prefix(text).as_bytes());
            out.extend_from_slice(text.as_bytes());
            return Ok(());
        }
        self.quote(text, out)
    }

    fn prefix(self, text: &str) -> &'static str {
        if self.verbatim { "" } else { guard::prefix(text) }
    }

    fn quote(self, text: &str, out: &mut Vec<u8>) -> Result<()> {
        if text.contains('\0') {
            return Err(Error::unsupported("a text file cannot hold the character U+0000").with_help("use .parquet"));
        }
        Ok(write!(out, "\"{}{}\"", self.prefix(text), text.replace('"', "\"\""))?)
    }
}
