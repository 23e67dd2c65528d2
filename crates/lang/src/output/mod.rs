//! Showing a value: to a person as a table in text or HTML, or to a program as JSON or CSV.

mod grid;
mod html;
mod table;

use std::borrow::Cow;
use std::io::Write;

pub use html::html;
use semilink_io::{AnyArray, AnyCells, AnyLabels, Format, Item, JsonText, WriteOptions};
use semilink_kernel::Buffer;
use semilink_sparse::{Csr, Labelled, Pattern, Positions};
pub(crate) use table::inline;
pub use table::{cells, table};

use crate::{Error, Result, Value};

/// `text` with its control characters escaped, so that none reaches a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    // The marks that reorder text can disguise what is shown.
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// The value as an array for a file. Text, alone or in a list, becomes a sparse vector.
pub fn to_array(value: Value) -> Result<AnyArray> {
    let is_text = |value: &Value| matches!(value, Value::Text(_));
    let texts = match &value {
        Value::List(items) | Value::Tuple(items) if items.iter().any(is_text) => {
            items.iter().map(Value::to_text).collect::<Result<_>>()?
        }
        Value::Text(text) => vec![text.clone()],
        Value::Set(set) => set.members().unwrap_or_default().to_vec(),
        Value::Dict(..) => {
            return Err(value.expected("an array").with_help("only JSON and tables can hold several results"));
        }
        Value::Table(table) => return Ok(table.into()),
        _ => return value.into_array(),
    };
    let (len, labels) = (texts.len(), AnyLabels::Positions(Positions::whole(texts.len())));
    let cells = Csr::new(Pattern::full(1, len), Buffer::from(texts));
    Ok(AnyArray::Sparse(Labelled::new(AnyLabels::Absent, labels, AnyCells::Text(cells))?))
}

/// The value as one line of JSON.
pub fn json(value: &Value) -> Result<String> {
    let joined = |parts: Result<Vec<String>>| parts.map(|parts| parts.join(", "));
    Ok(match value {
        Value::None => "null".to_owned(),
        Value::Text(text) => JsonText(&**text).to_string(),
        Value::Set(set) => JsonText(&Item::Set(set.clone())).to_string(),
        Value::Literal(number) => JsonText(*number).to_string(),
        Value::Far(integer) => integer.to_string(),
        Value::List(items) | Value::Tuple(items) => format!("[{}]", joined(items.iter().map(json).collect())?),
        Value::Dict(names, items) => {
            let pair = |(name, item): (&semilink_io::Text, _)| Ok(format!("{}: {}", JsonText(&**name), json(item)?));
            format!("{{{}}}", joined(names.iter().zip(items.iter()).map(pair).collect())?)
        }
        Value::Unbounded(array) => json(&array.parts()?)?,
        Value::Dense(_) | Value::Sparse(_) | Value::Ranked(_) | Value::Table(_) => {
            let mut bytes = Vec::new();
            write(&mut bytes, value.clone(), Format::Json)?;
            String::from_utf8_lossy(bytes.trim_ascii_end()).into_owned()
        }
        _ => return Err(selector_error()),
    })
}

fn selector_error() -> Error {
    Error::wrong_type("a selector cannot be shown").with_help("use it inside square brackets")
}

/// Writes the value in a file format.
pub fn write(out: &mut dyn Write, value: Value, format: Format) -> Result<()> {
    if format == Format::Json
        && !matches!(value, Value::Dense(_) | Value::Sparse(_) | Value::Ranked(_) | Value::Table(_))
    {
        return Ok(writeln!(out, "{}", json(&value)?)?);
    }
    Ok(semilink_io::write_stream(out, &to_array(value)?, &WriteOptions::new().format(format))?)
}
