//! Writing JSON.

use std::fmt::{self, Write as _};
use std::io::Write;

use semilink_assoc::table::Table;
use semilink_program::{AnyTensor, Scalar};

use crate::error::Result;
use crate::{AnyArray, AnySparse, Item, Label, NumberText};

/// Prints an [`Item`], a number or text as JSON.
pub struct JsonText<T>(pub T);

impl fmt::Display for JsonText<&str> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                '\n' => f.write_str("\\n")?,
                // More than JSON requires, so that no escape sequence reaches a terminal.
                c if crate::terminal::is_active(c) => write!(f, "\\u{:04x}", u32::from(c))?,
                c => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}

impl fmt::Display for JsonText<Scalar> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0, self.0.cast::<f64>()) {
            (Scalar::Bool(truth), _) => truth.fmt(f),
            (Scalar::C128(value), _) => write!(f, "[{}, {}]", Self(value.re.into()), Self(value.im.into())),
            (_, f64::INFINITY) => f.write_str(r#""Infinity""#),
            (_, f64::NEG_INFINITY) => f.write_str(r#""-Infinity""#),
            (_, float) if float.is_nan() => f.write_str(r#""NaN""#),
            (number, _) => NumberText(number).fmt(f),
        }
    }
}

impl fmt::Display for JsonText<&Item> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Item::Number(number) => JsonText(*number).fmt(f),
            Item::Text(text) => JsonText(&**text).fmt(f),
            Item::Set(set) => match set.members() {
                Some(members) => write!(
                    f,
                    "[{}]",
                    members.iter().map(|text| JsonText(&**text).to_string()).collect::<Vec<_>>().join(", ")
                ),
                None => f.write_str(r#""universe""#),
            },
        }
    }
}

impl fmt::Display for JsonText<Label<'_>> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Label::Integer(integer) => integer.fmt(f),
            Label::Float(float) => JsonText(Scalar::F64(float.get())).fmt(f),
            Label::Text(text) => JsonText(text).fmt(f),
            Label::Tuple(tuple) => {
                write!(f, "[{}]", Vec::from_iter(tuple.0.iter().map(|part| Self(part.label()).to_string())).join(", "))
            }
        }
    }
}

pub(crate) fn write(out: &mut dyn Write, array: &AnyArray) -> Result<()> {
    match array {
        AnyArray::Dense(tensor) => write_dense(out, tensor)?,
        AnyArray::Sparse(array) => write_sparse(out, array)?,
        AnyArray::Table(table) => write_table(out, table)?,
    }
    Ok(writeln!(out)?)
}

fn write_dense(out: &mut dyn Write, tensor: &AnyTensor) -> Result<()> {
    fn nested(out: &mut dyn Write, shape: &[usize], cells: &mut impl Iterator<Item = Scalar>) -> Result<()> {
        let Some((&len, inner)) = shape.split_first() else {
            return Ok(write!(out, "{}", JsonText(cells.next().expect("there is a cell for each index")))?);
        };
        out.write_all(b"[")?;
        for i in 0..len {
            out.write_all(if i == 0 { b"" } else { b", " })?;
            nested(out, inner, cells)?;
        }
        Ok(out.write_all(b"]")?)
    }
    nested(out, tensor.shape(), &mut tensor.iter())
}

fn write_sparse(out: &mut dyn Write, array: &AnySparse) -> Result<()> {
    write!(out, r#"{{"shape": {:?}, "entries": ["#, array.shape())?;
    for (entry, (row, col)) in array.pattern().cells().enumerate() {
        out.write_all(if entry == 0 { b"[" } else { b", [" })?;
        for label in array.rows().get(row).into_iter().chain(array.cols().get(col)) {
            write!(out, "{}, ", JsonText(label))?;
        }
        write!(out, "{}]", JsonText(&array.cells().item(entry)))?;
    }
    Ok(out.write_all(b"]}")?)
}

/// As a keyed matrix, but with the rows in the table's order.
fn write_table(out: &mut dyn Write, table: &Table) -> Result<()> {
    write!(out, r#"{{"shape": {:?}, "entries": ["#, table.shape())?;
    let (mut columns, mut separator) = (Vec::from_iter(table.columns()), "");
    columns.sort_by_key(|(name, _)| *name);
    for (row, key) in table.keys().iter().flatten().map(Item::from).enumerate() {
        for (name, value) in columns.iter().filter_map(|(name, column)| Some((*name, Item::from(column.get(row)?)))) {
            write!(out, "{separator}[{}, {}, {}]", JsonText(&key), JsonText(name), JsonText(&value))?;
            separator = ", ";
        }
    }
    Ok(out.write_all(b"]}")?)
}
