//! Between values and what files hold.

use std::collections::BTreeSet;
use std::path::Path;

use semilink_io::{Format, Part, ReadOptions, Stored, WriteOptions};

use crate::output::{json, to_array};
use crate::{Error, Result, Value};

fn to_value(part: &Part) -> Result<Value> {
    part.array().map_or_else(
        || Value::list(part.arrays().iter().map(|array| Ok(array.clone().into()))),
        |array| Ok(array.clone().into()),
    )
}

/// The array in a file, or a dict if it has several or `all` are asked for.
pub fn read(path: &Path, options: &ReadOptions, all: bool, warnings: &mut Vec<Error>) -> Result<Value> {
    let mut contents = if all { semilink_io::read_all(path, options) } else { semilink_io::read_usual(path, options) }?;
    warnings.extend(contents.take_warnings().into_iter().map(Error::from));
    if let ([only], false) = (contents.parts(), all) {
        return to_value(only);
    }
    let names = Vec::from_iter(contents.parts().iter().map(|part| part.name().unwrap_or("data")));
    let mut seen = BTreeSet::new();
    if let Some(name) = names.iter().find(|name| !seen.insert(**name)) {
        let warning = Error::bad_value(format!("several arrays are named {name:?}, and that name gives the last"));
        warnings.push(warning.with_help("read the others by their positions, as in name=0"));
    }
    Value::dict(names.into_iter().zip(contents.parts().iter().map(to_value).collect::<Result<Vec<_>>>()?))
}

/// Every entry of a stored array.
pub fn fetch(array: &Stored, warnings: &mut Vec<Error>) -> Result<Value> {
    let entries = array.read()?;
    warnings.extend(array.warnings()?.into_iter().map(Error::from));
    Ok(entries.into())
}

/// Writes an array, or a dict of them. Without a `format`, the path gives one.
pub fn write(path: &Path, value: Value, format: Option<Format>, options: WriteOptions) -> Result<()> {
    let options = format.map_or(options.clone(), |format| options.format(format));
    let format = format.or(Format::of_path(path));
    let is_tensor = |item: &Value| matches!(item, Value::Dense(tensor) if !tensor.shape().is_empty());
    let part = |name: &str, value: &Value| match value {
        Value::List(items) if format == Some(Format::Sdf) && items.iter().all(is_tensor) => {
            Ok(Part::list(name, items.iter().cloned().map(to_array).collect::<Result<Vec<_>>>()?))
        }
        _ => Ok(Part::new(name, to_array(value.clone())?)),
    };
    match &value {
        Value::Dense(_) | Value::Sparse(_) | Value::Ranked(_) | Value::Table(_) | Value::Stored(_) => {}
        _ if format == Some(Format::Json) => {
            return semilink_io::with_sink(path, true, |out| Ok(writeln!(out, "{}", json(&value)?)?));
        }
        Value::Dict(names, items) if format.is_some_and(Format::has_parts) => {
            let parts =
                names.iter().zip(items.iter()).map(|(name, item)| part(name, item)).collect::<Result<Vec<_>>>()?;
            return Ok(semilink_io::write_all(path, &parts, &options)?);
        }
        Value::List(_) if format == Some(Format::Sdf) => {
            return Ok(semilink_io::write_all(path, &[part("data", &value)?], &options)?);
        }
        _ => {}
    }
    Ok(semilink_io::write(path, to_array(value)?, &options)?)
}
