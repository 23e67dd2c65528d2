//! Aligned, shortened text for people to read.

use semilink_io::NumberText;
use unicode_width::UnicodeWidthStr;

use super::grid::{GAP, Grid, ITEMS, grids, shown};
use super::{printable, selector_error};
use crate::{Result, Value};

/// The value as lines of text, without a final line break.
pub fn table(value: &Value) -> Result<String> {
    match value {
        // Only text that stands alone keeps its lines, which could not then pass for another item's.
        Value::Text(text) => Ok(text.split_terminator('\n').map(printable).collect::<Vec<_>>().join("\n")),
        _ => lines(value),
    }
}

fn lines(value: &Value) -> Result<String> {
    match value {
        Value::Text(text) => Ok(printable(text).into_owned()),
        Value::Sparse(array) | Value::Ranked(array) => {
            let (nnz, summary) = (array.pattern().nnz(), value.clone().into_array()?);
            Ok(format!("{}({summary:?}, {nnz} {})", cells(value)?, if nnz == 1 { "entry" } else { "entries" }))
        }
        Value::Unbounded(array) => Ok(format!("{}\n(unbounded array)", lines(&array.parts()?)?)),
        Value::Table(rows) => Ok(format!("{}({:?})", cells(value)?, semilink_io::AnyArray::from(rows))),
        Value::Dense(_) if is_block(value) => Ok(format!("{}({:?})", cells(value)?, value.clone().into_array()?)),
        Value::Dict(names, items) => {
            let item = |(name, item): (&semilink_io::Text, &Value)| {
                let text = lines(item)?;
                Ok(format!(
                    "{}:{}",
                    printable(name),
                    if is_block(item) { format!("\n{text}").replace('\n', "\n  ") } else { format!(" {text}") }
                ))
            };
            Ok(names.iter().zip(items.iter()).map(item).collect::<Result<Vec<_>>>()?.join("\n"))
        }
        Value::List(items) | Value::Tuple(items) if is_block(value) => {
            Ok(items.iter().map(lines).collect::<Result<Vec<_>>>()?.join("\n\n"))
        }
        _ => inline(value),
    }
}

/// Whether the value takes lines of its own.
fn is_block(value: &Value) -> bool {
    match value {
        Value::Dense(formula) => !formula.shape().is_empty(),
        Value::Sparse(_) | Value::Ranked(_) | Value::Table(_) | Value::Unbounded(_) | Value::Dict(..) => true,
        Value::List(items) | Value::Tuple(items) => items.iter().any(is_block),
        _ => false,
    }
}

pub(crate) fn inline(value: &Value) -> Result<String> {
    let list = |items: &[Value]| {
        let item = |i: Option<usize>| i.map_or(Ok(GAP.to_owned()), |i| inline(&items[i]));
        shown(items.len(), ITEMS).into_iter().map(item).collect::<Result<Vec<_>>>().map(|items| items.join(", "))
    };
    Ok(match value {
        Value::None => "None".to_owned(),
        Value::Far(integer) => integer.to_string(),
        Value::Text(text) => format!("{text:?}"),
        Value::Set(set) => format!("{set:?}"),
        Value::List(items) => format!("[{}]", list(items)?),
        Value::Tuple(items) => format!("({}{})", list(items)?, if items.len() == 1 { "," } else { "" }),
        _ => NumberText(value.as_scalar()?.ok_or_else(selector_error)?).to_string(),
    })
}

/// The cells of an array, as whole lines.
pub fn cells(array: &Value) -> Result<String> {
    if let Value::Unbounded(array) = array {
        return table(&array.parts()?);
    }
    let titled = |mut grid: Grid| {
        if matches!(array, Value::Table(_)) {
            grid.rows.insert(0, std::mem::take(&mut grid.names));
        }
        grid.title.iter().map(|title| format!("{title}\n")).chain([aligned(&grid)]).collect::<String>()
    };
    Ok(grids(array)?.into_iter().map(titled).collect())
}

/// Pads each column to its widest cell: text on the right, and numbers on the left.
fn aligned(Grid { rows, text_columns, .. }: &Grid) -> String {
    let width = |col: usize| rows.iter().map(|row| row[col].width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cell = |(col, cell): (usize, &String)| {
            let padding = " ".repeat(widths[col] - cell.width());
            if text_columns.contains(&col) { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        };
        format!("{}\n", row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
