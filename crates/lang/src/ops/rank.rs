//! Finding values by their rank: `argmin`, `argmax` and `top`. NaN comes first, and of equal
//! values the earliest.

use std::cmp::Ordering;
use std::ops::Range;

use semilink_algebra::Error as ArrayError;
use semilink_io::{AnyCells, AnySparse};
use semilink_kernel::{Buffer, sort};
use semilink_program::formula::Formula;
use semilink_program::{AnyTensor, Order, Strided, unravel, with_dtype};
use semilink_sparse::{Cells, Csr, Pattern};

use super::convert::labels_as_values;
use super::reduce::Along;
use crate::value::Operand;
use crate::{Error, Result, Value};

/// Values, numbered, that can be put in order from the best down.
trait Ranking {
    fn compare(&self, a: usize, b: usize) -> Ordering;

    fn best(&self, range: Range<usize>) -> Option<usize> {
        range.min_by(|&a, &b| self.compare(a, b))
    }
}

struct Values<T> {
    values: Strided<T>,
    greatest: bool,
}

impl<T: PartialOrd> Ranking for Values<T> {
    fn compare(&self, a: usize, b: usize) -> Ordering {
        let (x, y) = (&self.values.buffer()[a], &self.values.buffer()[b]);
        let is_number = |value: &T| value.partial_cmp(value).is_some();
        let order = if self.greatest { y.partial_cmp(x) } else { x.partial_cmp(y) };
        order.unwrap_or_else(|| is_number(x).cmp(&is_number(y))).then(a.cmp(&b))
    }
}

/// The cells are numbered in row-major order.
fn rank_numbers(tensor: &AnyTensor, greatest: bool) -> Result<Box<dyn Ranking>> {
    with_dtype!(tensor.dtype(), [Bool, I32, I64, F32, F64],
        T => Ok(Box::new(Values { values: tensor.to_packed(Order::RowMajor)?.to_typed::<T>()?, greatest })),
        _ => Err(ArrayError::undefined("ranking", tensor.dtype()).into()))
}

fn rank_cells(cells: &AnyCells, greatest: bool) -> Result<Box<dyn Ranking>> {
    match cells {
        AnyCells::Text(text) => Ok(Box::new(Values { values: text.value_vector(), greatest })),
        _ => rank_numbers(cells.number_vector("ranking")?, greatest),
    }
}

/// The numbers of the `count` greatest entries, from the greatest down.
pub fn greatest_entries(array: &AnySparse, count: usize) -> Result<Vec<usize>> {
    let ranking = rank_cells(array.cells(), true)?;
    let mut entries: Vec<_> = (0..array.pattern().nnz()).collect();
    if count < entries.len() {
        entries.select_nth_unstable_by(count, |&a, &b| ranking.compare(a, b));
        entries.truncate(count);
    }
    sort::unstable_by(&mut entries, &|&a, &b| ranking.compare(a, b))?;
    Ok(entries)
}

pub fn top(array: &AnySparse, count: usize) -> Result<AnySparse> {
    let mut kept = vec![false; array.pattern().nnz()];
    greatest_entries(array, count)?.into_iter().for_each(|entry| kept[entry] = true);
    Ok(array.with_cells(array.cells().filter(&|entry| kept[entry])?)?)
}

/// One index alone, or several as a tuple.
fn full_index(mut parts: Vec<Result<Value>>) -> Result<Value> {
    if parts.len() == 1 { parts.remove(0) } else { Value::tuple(parts) }
}

pub fn arg_extreme(greatest: bool, value: Value, along: &Along) -> Result<Value> {
    let empty = || Error::from(ArrayError::empty(if greatest { "argmax" } else { "argmin" }));
    let array = match value.into_operand()? {
        Operand::Dense(formula) => return arg_extreme_dense(greatest, &formula, along),
        Operand::Sparse(array) => array,
    };
    let Some(rowwise) = along.is_rowwise(&array)? else {
        let (row, col) = array
            .pattern()
            .cell(rank_cells(array.cells(), greatest)?.best(0..array.pattern().nnz()).ok_or_else(empty)?);
        return full_index(array.rows().get(row).into_iter().chain(array.cols().get(col)).map(Value::label).collect());
    };
    let by_rows = if rowwise { array.clone() } else { array.transpose()? };
    let (ranking, pattern) = (rank_cells(by_rows.cells(), greatest)?, by_rows.pattern());
    let winners: Vec<_> = (0..pattern.rows())
        .filter_map(|row| ranking.best(pattern.range(row)))
        .map(|entry| pattern.indices()[entry])
        .collect();
    let winners = Csr::new(Pattern::single_row(pattern.rows(), pattern.used_rows()), Buffer::from(winners));
    along.label(&array, rowwise, labels_as_values(&winners, by_rows.cols())?)
}

fn arg_extreme_dense(greatest: bool, formula: &Formula, along: &Along) -> Result<Value> {
    let found = formula.position_of_extreme(greatest, along.dense())?;
    match found.as_scalar().filter(|_| along.axes.is_none()) {
        Some(cell) => {
            full_index(unravel(cell.cast(), formula.shape()).into_iter().map(|i| Value::integer(i as i128)).collect())
        }
        None => Ok(found.into()),
    }
}
