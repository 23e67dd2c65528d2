//! The cells of an array that are shown to a person, as text or as HTML.

use semilink_assoc::table::{Column, ColumnType, Table};
use semilink_io::{AnySparse, Item, Label, NumberText};
use semilink_program::{AnyTensor, Index};

use super::printable;
use crate::ops::rank::greatest_first;
use crate::{Result, Value};

/// The most rows, columns and slices shown. Of more, the first and last few are.
const ROWS: usize = 40;
const COLUMNS: usize = 10;
const TABLE_COLUMNS: usize = 20;
const SLICES: usize = 4;
/// A ranking or a list was asked for item by item, so it is shortened only if it is very long.
pub(super) const ITEMS: usize = 1000;

pub(super) const GAP: &str = "...";

/// `0..len`, or its ends with `None` between them.
pub(super) fn shown(len: usize, most: usize) -> Vec<Option<usize>> {
    if len <= most {
        return (0..len).map(Some).collect();
    }
    let end = (most / 2).min(10);
    (0..end).map(Some).chain([None]).chain((len - end..len).map(Some)).collect()
}

/// Rows of printable cells.
#[derive(Default)]
pub(super) struct Grid {
    /// Which slice of a tensor it is.
    pub title: Option<String>,
    /// The name of each column, for a table or a list of entries.
    pub names: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The columns that hold text rather than numbers.
    pub text_columns: Vec<usize>,
}

/// A grid for each matrix in a tensor, or one of the entries of any other array.
pub(super) fn grids(value: &Value) -> Result<Vec<Grid>> {
    match value {
        Value::Sparse(array) => Ok(vec![entries(array, shown(array.pattern().nnz(), ROWS))]),
        Value::Ranked(array) => {
            let order = greatest_first(array)?;
            let ranks = shown(order.len(), ITEMS).into_iter();
            Ok(vec![entries(array, ranks.map(|rank| rank.map(|rank| order[rank])).collect())])
        }
        Value::Table(table) => Ok(vec![records(table)]),
        _ => dense(&value.clone().into_tensor()?, &[]),
    }
}

fn dense(tensor: &AnyTensor, leading: &[usize]) -> Result<Vec<Grid>> {
    let cell = |index: &[Option<usize>]| match index.iter().copied().collect::<Option<Vec<_>>>() {
        Some(index) => {
            Result::Ok(NumberText(tensor.at(tensor.layout().locate(index.into_iter().map(|i| i as i128))?)).to_string())
        }
        None => Ok(GAP.to_owned()),
    };
    let rows = match *tensor.shape() {
        _ if tensor.layout().cells() == 0 => Vec::new(),
        [] => vec![vec![cell(&[])?]],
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
            let gap = || Ok(vec![Grid { title: Some(GAP.to_owned()), ..Grid::default() }]);
            let grids = slices.into_iter().map(|i| i.map_or_else(gap, slice)).collect::<Result<Vec<_>>>()?;
            return Ok(grids.into_iter().flatten().collect());
        }
    };
    let title: String = leading.iter().map(|i| format!("{i}, ")).collect();
    Ok(vec![Grid { title: (!leading.is_empty()).then(|| format!("[{title}:, :]")), rows, ..Grid::default() }])
}

fn entries(array: &AnySparse, shown: Vec<Option<usize>>) -> Grid {
    let axes: Vec<_> = [array.rows(), array.cols()].into_iter().skip(2 - array.shape().len()).collect();
    let line = |entry: usize| {
        let (row, col) = array.pattern().cell(entry);
        let labels = array.rows().get(row).into_iter().chain(array.cols().get(col)).map(|label| match label {
            Label::Text(text) => printable(text).into_owned(),
            other => printable(&other.to_string()).into_owned(),
        });
        labels.chain([item_text(array.cells().item(entry))]).collect()
    };
    let rows: Vec<_> =
        shown.into_iter().map(|entry| entry.map_or(vec![GAP.to_owned(); axes.len() + 1], line)).collect();
    let is_text = |&col: &usize| {
        axes.get(col).map_or(array.cells().value_type().number().is_none(), |labels| labels.kind() == "text keys")
    };
    let names: &[_] = match axes[..] {
        [labels] => {
            if labels.has_keys() {
                &["key", "value"]
            } else {
                &["index", "value"]
            }
        }
        _ => &["row", "col", "value"],
    };
    let names = names.iter().map(ToString::to_string).collect();
    Grid { title: None, names, rows, text_columns: (0..=axes.len()).filter(is_text).collect() }
}

fn item_text(item: Item) -> String {
    match item {
        Item::Number(number) => NumberText(number).to_string(),
        Item::Text(text) => printable(&text).into_owned(),
        Item::Set(set) => format!("{set:?}"),
    }
}

/// The keys, and then the columns.
fn records(table: &Table) -> Grid {
    let all: Vec<_> =
        [(table.key_name().unwrap_or_default(), table.keys())].into_iter().chain(table.columns()).collect();
    let columns: Vec<_> = shown(all.len(), TABLE_COLUMNS + 1).into_iter().map(|i| i.map(|i| all[i])).collect();
    let cell = |row: Option<usize>, column: Option<(&str, &Column)>| match row.zip(column) {
        Some((row, (_, column))) => column.get(row).map_or(String::new(), |cell| item_text(cell.into())),
        None => GAP.to_owned(),
    };
    let is_text = |&i: &usize| columns[i].is_some_and(|(_, column)| column.column_type() >= ColumnType::Text);
    Grid {
        title: None,
        names: columns.iter().map(|column| printable(column.map_or(GAP, |(name, _)| name)).into_owned()).collect(),
        rows: shown(table.len(), ROWS)
            .into_iter()
            .map(|row| columns.iter().map(|&column| cell(row, column)).collect())
            .collect(),
        text_columns: (0..columns.len()).filter(is_text).collect(),
    }
}
