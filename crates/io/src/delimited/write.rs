//! Writing: a tensor as a grid of numbers, a table as its rows, and any other array as one entry a line.

use std::io::Write;

use semilink_assoc::table::{Cell, Table};
use semilink_program::AnyTensor;

use super::guard;
use crate::error::Result;
use crate::{AnyArray, AnySparse, Error, Format, Item, Label, NumberText};

pub(crate) fn write(out: &mut impl Write, array: &AnyArray, format: Format, verbatim: bool) -> Result<()> {
    let delimiter = if format == Format::Csv { "," } else { "\t" };
    match array {
        AnyArray::Dense(tensor) => write_grid(out, tensor, delimiter),
        AnyArray::Table(table) => write_table(out, table, delimiter, verbatim),
        AnyArray::Sparse(array) => {
            let names: &[&str] = match array.shape().len() {
                2 => &["row", "col", "value"],
                _ if array.cols().has_keys() => &["key", "value"],
                _ => &["index", "value"],
            };
            writeln!(out, "{}{}", if format == Format::Edges { "# " } else { "" }, names.join(delimiter))?;
            write_entries(out, array, delimiter, verbatim)
        }
    }
}

fn write_grid(out: &mut impl Write, tensor: &AnyTensor, delimiter: &str) -> Result<()> {
    let width = match *tensor.shape() {
        [] | [_] => 1,
        [_, cols] => cols,
        _ => {
            return Err(Error::unsupported("text in columns cannot hold more than two axes")
                .with_help("reshape the tensor, or use .npy or .json"));
        }
    };
    for (value, count) in tensor.iter().zip(1usize..) {
        write!(out, "{}{}", NumberText(value), if count.is_multiple_of(width) { "\n" } else { delimiter })?;
    }
    Ok(())
}

/// Keys are written if they came from a column.
fn write_table(out: &mut impl Write, table: &Table, delimiter: &str, verbatim: bool) -> Result<()> {
    let columns = table.all_columns();
    for line in 0..=table.len() {
        for (i, (name, column)) in columns.iter().enumerate() {
            match line.checked_sub(1).map_or(Some(Cell::Text(name)), |row| column.get(row)) {
                None => {}
                Some(Cell::Text(text)) => write_text(out, text, verbatim)?,
                Some(cell) => match Item::from(cell) {
                    Item::Number(number) => write!(out, "{}", NumberText(number))?,
                    _ => write_text(out, &cell.to_string(), verbatim)?,
                },
            }
            out.write_all(if i + 1 == columns.len() { b"\n" } else { delimiter.as_bytes() })?;
        }
    }
    Ok(())
}

/// A set takes one line for each member.
fn write_entries(out: &mut impl Write, array: &AnySparse, delimiter: &str, verbatim: bool) -> Result<()> {
    let mut keys = Vec::new();
    for (entry, (row, col)) in array.pattern().cells().enumerate() {
        keys.clear();
        for label in array.rows().get(row).into_iter().chain(array.cols().get(col)) {
            match label {
                Label::Integer(_) | Label::Float(_) => write!(keys, "{label}")?,
                Label::Tuple(_) => write_text(&mut keys, &label.to_string(), verbatim)?,
                Label::Text(text) => write_text(&mut keys, text, verbatim)?,
            }
            keys.extend(delimiter.bytes());
        }
        let item = array.cells().item(entry);
        let texts = match &item {
            Item::Number(number) => {
                out.write_all(&keys)?;
                writeln!(out, "{}", NumberText(*number))?;
                continue;
            }
            Item::Text(text) => std::slice::from_ref(text),
            Item::Set(set) => set.members().ok_or_else(|| Error::unsupported("the universe cannot be listed"))?,
        };
        if texts.is_empty() {
            out.write_all(&keys)?;
            writeln!(out)?;
        }
        for text in texts {
            out.write_all(&keys)?;
            write_text(out, text, verbatim)?;
            writeln!(out)?;
        }
    }
    Ok(())
}

/// Quotes whatever any reader could take for a delimiter, a comment or padding.
fn write_text(out: &mut impl Write, text: &str, verbatim: bool) -> Result<()> {
    let prefix = if verbatim { "" } else { guard::prefix(text) };
    if text.contains([',', ';', '|', '\t', '"', '\r', '\n']) || text.starts_with(['#', ' ']) || text.ends_with(' ') {
        write!(out, "\"{prefix}{}\"", text.replace('"', "\"\""))?;
    } else {
        write!(out, "{prefix}{text}")?;
    }
    Ok(())
}
