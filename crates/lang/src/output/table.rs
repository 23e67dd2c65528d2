//! Aligned, shortened text for people to read.

use semilink_io::{AnyArray, AnySparse, Item, Label, NumberText};
use semilink_program::{AnyTensor, Index};
use unicode_width::UnicodeWidthStr;

use super::{printable, selector_error};
use crate::ops::rank::greatest_entries;
use crate::{Result, Value};

/// The most rows, columns and slices shown. Of more, the first and last few are.
const ROWS: usize = 40;
const COLUMNS: usize = 10;
const SLICES: usize = 4;
/// A ranking or a list was asked for item by item, so it is shortened only if it is very long.
const ITEMS: usize = 1000;

const GAP: &str = "...";

/// `0..len`, or its ends with `None` between them.
fn shown(len: usize, most: usize) -> Vec<Option<usize>> {
    if len <= most {
        return (0..len).map(Some).collect();
    }
    let end = (most / 2).min(10);
    (0..end).map(Some).chain([None]).chain((len - end..len).map(Some)).collect()
}

/// The value as lines of text, without a final line break.
pub fn table(value: &Value) -> Result<String> {
    match value {
        Value::Text(text) => Ok(printable(text).into_owned()),
        Value::Dense(formula) if !formula.shape().is_empty() => {
            let tensor = formula.clone().evaluate()?;
            Ok(format!("{}({:?})", dense(&tensor, &[])?, AnyArray::Dense(tensor.clone())))
        }
        Value::Sparse(array) => Ok(entries(array, shown(array.pattern().nnz(), ROWS))),
        Value::Ranked(array) => {
            let order = greatest_entries(array, usize::MAX)?;
            Ok(entries(array, shown(order.len(), ITEMS).into_iter().map(|rank| rank.map(|rank| order[rank])).collect()))
        }
        Value::Dict(names, items) => {
            let item = |(name, item): (&semilink_io::Text, &Value)| {
                let text = table(item)?;
                Ok(format!(
                    "{}:{}",
                    printable(name),
                    if is_block(item) { format!("\n{text}").replace('\n', "\n  ") } else { format!(" {text}") }
                ))
            };
            Ok(names.iter().zip(items.iter()).map(item).collect::<Result<Vec<_>>>()?.join("\n"))
        }
        Value::List(items) | Value::Tuple(items) if is_block(value) => {
            Ok(items.iter().map(table).collect::<Result<Vec<_>>>()?.join("\n\n"))
        }
        _ => inline(value),
    }
}

/// Whether the value takes lines of its own.
fn is_block(value: &Value) -> bool {
    match value {
        Value::Dense(formula) => !formula.shape().is_empty(),
        Value::Sparse(_) | Value::Ranked(_) | Value::Dict(..) => true,
        Value::List(items) | Value::Tuple(items) => items.iter().any(is_block),
        _ => false,
    }
}

fn inline(value: &Value) -> Result<String> {
    let list = |items: &[Value]| {
        let item = |i: Option<usize>| i.map_or(Ok(GAP.to_owned()), |i| inline(&items[i]));
        shown(items.len(), ITEMS).into_iter().map(item).collect::<Result<Vec<_>>>().map(|items| items.join(", "))
    };
    Ok(match value {
        Value::None => "None".to_owned(),
        Value::Text(text) => format!("{text:?}"),
        Value::Set(set) => format!("{set:?}"),
        Value::List(items) => format!("[{}]", list(items)?),
        Value::Tuple(items) => format!("({}{})", list(items)?, if items.len() == 1 { "," } else { "" }),
        _ => NumberText(value.as_scalar()?.ok_or_else(selector_error)?).to_string(),
    })
}

/// Pads each column to its widest cell: on the right where `is_text`, otherwise on the left.
fn aligned(rows: &[Vec<String>], is_text: impl Fn(usize) -> bool) -> String {
    let width = |col: usize| rows.iter().map(|row| row[col].width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cell = |(col, cell): (usize, &String)| {
            let padding = " ".repeat(widths[col] - cell.width());
            if is_text(col) { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        };
        format!("{}\n", row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

/// A matrix as a grid, and a tensor of higher rank as one for each leading index.
fn dense(tensor: &AnyTensor, leading: &[usize]) -> Result<String> {
    let cell = |index: &[Option<usize>]| match index.iter().copied().collect::<Option<Vec<_>>>() {
        Some(index) => {
            Result::Ok(NumberText(tensor.at(tensor.layout().locate(index.into_iter().map(|i| i as i128))?)).to_string())
        }
        None => Ok(GAP.to_owned()),
    };
    let grid = match *tensor.shape() {
        _ if tensor.layout().cells() == 0 => Vec::new(),
        [len] => shown(len, ROWS).into_iter().map(|i| Ok(vec![cell(&[i])?])).collect::<Result<_>>()?,
        [rows, cols] => {
            let row = |row| shown(cols, COLUMNS).into_iter().map(|col| cell(&[row, col])).collect();
            shown(rows, ROWS).into_iter().map(row).collect::<Result<_>>()?
        }
        ref shape => {
            let slice =
                |i: usize| dense(&tensor.view(tensor.layout().sliced(&[Index::from(i)])?), &[leading, &[i]].concat());
            // Past the first few axes only one slice is shown, or the output would grow without bound.
            let slices =
                if leading.len() < 3 { shown(shape[0], SLICES) } else { [Some(0), None][..shape[0].min(2)].to_vec() };
            return slices.into_iter().map(|i| i.map_or(Ok(format!("{GAP}\n")), slice)).collect();
        }
    };
    let title: String = leading.iter().map(|i| format!("{i}, ")).collect();
    Ok(format!("{}{}", if leading.is_empty() { title } else { format!("[{title}:, :]\n") }, aligned(&grid, |_| false)))
}

fn entries(array: &AnySparse, shown: Vec<Option<usize>>) -> String {
    let axes: Vec<_> = [array.rows(), array.cols()].into_iter().skip(2 - array.shape().len()).collect();
    let line = |entry: usize| {
        let (row, col) = array.pattern().cell(entry);
        let labels = array.rows().get(row).into_iter().chain(array.cols().get(col)).map(|label| match label {
            Label::Text(text) => printable(text).into_owned(),
            integer => integer.to_string(),
        });
        let value = match array.cells().item(entry) {
            Item::Number(number) => NumberText(number).to_string(),
            Item::Text(text) => printable(&text).into_owned(),
            Item::Set(set) => format!("{set:?}"),
        };
        labels.chain([value]).collect()
    };
    let rows: Vec<_> =
        shown.into_iter().map(|entry| entry.map_or(vec![GAP.to_owned(); axes.len() + 1], line)).collect();
    let is_text = |col: usize| {
        axes.get(col).map_or(array.cells().value_type().number().is_none(), |labels| labels.kind() == "text keys")
    };
    let nnz = array.pattern().nnz();
    format!(
        "{}({:?}, {nnz} {})",
        aligned(&rows, is_text),
        AnyArray::Sparse(array.clone()),
        if nnz == 1 { "entry" } else { "entries" }
    )
}
