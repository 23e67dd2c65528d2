//! Aligned, shortened text for people to read.

use semilink_io::NumberText;
use unicode_width::UnicodeWidthStr;

use super::grid::{GAP, Grid, ITEMS, grids, shown};
use super::{printable, selector_error, shortened};
use crate::{Result, Value};

/// The value as lines of text, without a final line break.
pub fn table(value: &Value) -> Result<String> {
    table_within(value, None)
}

/// Like [`table`], with columns narrowed or left out until its rows fit a `width`.
pub fn table_within(value: &Value, width: Option<usize>) -> Result<String> {
    let value = &crate::device::to_host(value.clone())?;
    match value {
        // Only text that stands alone keeps its lines, which could not then pass for another item's.
        Value::Text(text) => Ok(text.split_terminator('\n').map(printable).collect::<Vec<_>>().join("\n")),
        _ => lines(value, width),
    }
}

fn lines(value: &Value, width: Option<usize>) -> Result<String> {
    let (lines, cells) = (|item: &Value| lines(item, width), |array: &Value| cells_within(array, width));
    match value {
        Value::Text(text) => Ok(printable(text).into_owned()),
        Value::Sparse(array) | Value::Ranked(array) => {
            let (nnz, summary) = (array.pattern().nnz(), value.clone().into_array()?);
            Ok(format!("{}({summary:?}, {nnz} {})", cells(value)?, if nnz == 1 { "entry" } else { "entries" }))
        }
        Value::Unbounded(array) => Ok(format!("{}\n(unbounded array)", lines(&array.parts()?)?)),
        Value::Stored(array) => Ok(format!("({})", printable(&format!("{array:?}")))),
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
        Value::Sparse(_)
        | Value::Ranked(_)
        | Value::Table(_)
        | Value::Unbounded(_)
        | Value::Stored(_)
        | Value::Dict(..) => true,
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
    cells_within(array, None)
}

fn cells_within(array: &Value, width: Option<usize>) -> Result<String> {
    if let Value::Unbounded(array) = array {
        return table(&array.parts()?);
    }
    let titled = |mut grid: Grid| {
        if matches!(array, Value::Table(_)) {
            grid.rows.insert(0, std::mem::take(&mut grid.names));
        }
        fit(&mut grid, width);
        grid.title.iter().map(|title| format!("{title}\n")).chain([aligned(&grid)]).collect::<String>()
    };
    Ok(grids(array)?.into_iter().map(titled).collect())
}

fn widths(rows: &[Vec<String>]) -> Vec<usize> {
    let width = |col: usize| rows.iter().map(|row| row[col].width()).max().unwrap_or(0);
    (0..rows.first().map_or(0, Vec::len)).map(width).collect()
}

/// Shortens long text, and then leaves out the middle columns of a row that is still too wide. Numbers are never cut.
fn fit(Grid { rows, text_columns, .. }: &mut Grid, width: Option<usize>) {
    const WIDEST_TEXT: [usize; 5] = [80, 48, 32, 24, 16];
    let fits = |rows: &[Vec<String>]| {
        width.is_none_or(|width| widths(rows).iter().map(|width| width + 2).sum::<usize>() <= width + 2)
    };
    for widest in WIDEST_TEXT {
        for row in rows.iter_mut() {
            text_columns.iter().for_each(|&col| row[col] = shortened(&row[col], widest).into_owned());
        }
        if fits(rows) {
            return;
        }
    }
    let (whole, were_text) = (rows.clone(), text_columns.clone());
    let count = whole.first().map_or(0, Vec::len);
    for kept in (2..count.saturating_sub(1)).rev().filter(|_| count > 3) {
        let cols =
            Vec::from_iter((0..kept.div_ceil(2)).map(Some).chain([None]).chain((count - kept / 2..count).map(Some)));
        *rows = whole
            .iter()
            .map(|row| cols.iter().map(|col| col.map_or(GAP, |col| &row[col]).to_owned()).collect())
            .collect();
        *text_columns = (0..cols.len()).filter(|&i| cols[i].is_some_and(|col| were_text.contains(&col))).collect();
        if fits(rows) {
            return;
        }
    }
}

/// Pads each column to its widest cell: text on the right, and numbers on the left.
fn aligned(Grid { rows, text_columns, .. }: &Grid) -> String {
    let widths = widths(rows);
    let line = |row: &Vec<String>| {
        let cell = |(col, cell): (usize, &String)| {
            let padding = " ".repeat(widths[col] - cell.width());
            if text_columns.contains(&col) { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        };
        format!("{}\n", row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
