//! `read` and `write`.

use semilink_io::{Column, Comments, Duplicates, Format, ReadOptions, WriteOptions};

use super::call::{choose, to_count, to_value_type};
use super::{Call, functions};
use crate::{Error, Result, Value};

functions! {
    /// Reads CSV, TSV, an edge list, Matrix Market or `.npy`. With `row` and `col` a text file is a
    /// keyed matrix, with `row` and `value` a keyed vector, and with neither `col` nor `value` a
    /// table, or a tensor if it is a headerless grid of numbers. [Files](files.md) gives every option.
    read(path, row = "None", col = "None", value = "None";
        header = "None", keys = "\"text\"", dtype = "None", duplicates = "None", comments = "None", delimiter = "None",
        decimal = "None", missing = "None", skip = "0", encoding = "None", format = "None", origin = "None", shape = "None")
    r#"read("examples/routes.csv", row="origin", col="destination", value="miles")["BOS", "JFK"]"# => "187",
    read;

    /// The weights of a sparse network, as a list, from the files whose names have 1, 2 and so on for the `{}` in
    /// `pattern`. Without a `count`, it stops at the first that is missing. A `.mtx` file is Matrix Market. Any other
    /// has a row, a column and a weight on each line, from 1, and such layers are all made square and of one size.
    read_layers(pattern, count = "None"; dtype = "None")
    r#"read_layers("examples/layer-{}.tsv")[1]"# => r#"{"shape": [3, 3], "entries": [[0, 1, 2.0], [2, 1, -0.5]]}"#,
    |call| {
        let (count, dtype) = (call.optional("count", to_count)?, call.optional("dtype", to_value_type)?);
        let layers = call.required("pattern", |pattern| Ok(semilink_io::read_layers(&pattern.to_text()?, count, dtype)?))?;
        Value::list(layers.into_iter().map(|layer| Ok(layer.into())))
    };

    /// Writes an array in the format that the extension or `format` names. The old file is replaced
    /// only once the new one is complete. Text that a spreadsheet would run as a formula gets an
    /// apostrophe in front, which `read` takes off again, unless `verbatim=True`.
    write(path, a; format = "None", verbatim = "False")
    r#"write("pair.npy", [1.5, 2]); read("pair.npy")"# => "[1.5, 2.0]",
    write;
}

fn to_format(value: &Value) -> Result<Format> {
    let name = value.to_text()?;
    Format::from_name(&name).ok_or_else(|| {
        Error::bad_value(format!("there is no format {name:?}"))
            .with_help("the formats are csv, tsv, edges, mtx, npy and json")
    })
}

fn to_column(value: &Value) -> Result<Column> {
    match value {
        Value::Text(name) => Ok(Column::from(&**name)),
        _ => to_count(value)
            .map(Column::from)
            .map_err(|error| error.with_help("give a column by its name in quotes, or by its position from 0")),
    }
}

fn to_character(value: &Value) -> Result<u8> {
    match *value.to_text()?.as_bytes() {
        [character] => Ok(character),
        _ => Err(Error::bad_value("expected a single ASCII character")),
    }
}

fn to_sides(shape: &Value) -> Result<[Option<u64>; 2]> {
    let side = |side: &Value| match side {
        Value::None => Ok(None),
        Value::Far(side) => Ok(Some(*side)),
        _ => Ok(Some(to_count(side)? as u64)),
    };
    match shape.one_or_many(side)?[..] {
        [len] => Ok([len, None]),
        [rows, cols] => Ok([rows, cols]),
        _ => Err(Error::bad_value("a sparse array has one side or two")),
    }
}

fn to_comments(value: &Value) -> Result<Comments> {
    match value.to_truth() {
        Ok(true) => Ok(Comments::Anywhere(b'#')),
        Ok(false) => Ok(Comments::Never),
        Err(_) => to_character(value).map(Comments::Anywhere),
    }
}

pub(crate) fn to_duplicates(value: &Value) -> Result<Duplicates> {
    use Duplicates::*;
    choose(value, &[("sum", Sum), ("min", Min), ("max", Max), ("first", First), ("last", Last)])
}

fn read(call: &mut Call<'_>) -> Result<Value> {
    let mut options = ReadOptions::new();
    macro_rules! set {
        ($($name:literal, $setter:ident, $convert:expr;)*) => {$(
            if let Some(setting) = call.optional($name, $convert)? {
                options = options.$setter(setting);
            }
        )*};
    }
    set! {
        "row", row, to_column;
        "col", col, to_column;
        "value", value, to_column;
        "header", header, Value::to_truth;
        "keys", integer_keys, |value| choose(value, &[("text", false), ("int", true)]);
        "origin", origin, |value| Ok(to_count(value)? as u64);
        "shape", shape, to_sides;
        "duplicates", duplicates, to_duplicates;
        "comments", comments, to_comments;
        "delimiter", delimiter, to_character;
        "decimal", decimal_comma, |value| choose(value, &[(".", false), (",", true)]);
        "missing", missing, |value| value.one_or_many(|marker| Ok(marker.to_text()?.to_string()));
        "skip", skip, to_count;
        "format", format, to_format;
    }
    if let Some(encoding) = call.optional("encoding", Value::to_text)? {
        options = options.encoding(&encoding);
    }
    let mut typed = Vec::new();
    match call.value("dtype") {
        Value::None => {}
        Value::Dict(names, dtypes) => {
            for (name, dtype) in names.iter().zip(dtypes.iter()) {
                options = options.column_dtype(&**name, to_value_type(dtype)?);
                typed.push(name.clone());
            }
        }
        dtype => options = options.dtype(to_value_type(&dtype).map_err(|error| error.in_parameter("dtype"))?),
    }
    let array = call.required("path", |path| Ok(semilink_io::read(&*path.to_text()?, &options)?.into()))?;
    if let Value::Table(table) = &array {
        let strays = table.columns().filter(|(name, _)| !typed.iter().any(|typed| **typed == **name));
        let strays = strays.filter_map(|(name, column)| Some((name, semilink_io::stray_text(column)?)));
        call.warnings.extend(strays.map(|(name, cell)| {
            Error::bad_value(format!("the column {name:?} is text, because {cell:?} is among its numbers"))
                .with_help("if that means no value, name it in missing=; if not, give the column \"text\" in dtype=")
        }));
    }
    Ok(array)
}

fn write(call: &mut Call<'_>) -> Result<Value> {
    let mut options = WriteOptions::new().verbatim(call.optional("verbatim", Value::to_truth)?.unwrap_or(false));
    if let Some(format) = call.optional("format", to_format)? {
        options = options.format(format);
    }
    // Libraries differ on which comes first, and text is never the array, so both orders work.
    let (path, array) = match (call.value("path"), call.value("a")) {
        (Value::Text(path), array) | (array, Value::Text(path)) => (path, array),
        (other, _) => return Err(other.expected("a path in quotes").in_parameter("path")),
    };
    semilink_io::write(&*path, crate::output::to_array(array)?, &options)?;
    Ok(Value::None)
}
