//! Finding values by their rank: `argmin`, `argmax` and `top`. NaN comes first, and of equal
//! values the earliest.

use semilink_algebra::Error as ArrayError;
use semilink_io::{AnyCells, AnySparse};
use semilink_kernel::sort;
use semilink_program::formula::{Folding, Formula};
use semilink_program::{unravel, with_dtype};

use super::convert::labels_as_values;
use super::reduce::Along;
use crate::value::Operand;
use crate::{Result, Value};

/// Evaluates `$body` on entries whose values have an order. `$erase` makes such entries `AnyCells` again.
macro_rules! with_ordered {
    ($any:expr, |$cells:ident, $erase:pat_param| $body:expr) => {
        match $any {
            AnyCells::Text($cells) => {
                let $erase = AnyCells::Text;
                $body
            }
            other => {
                let dtype = other.number_vector("ranking")?.dtype();
                with_dtype!(dtype, [Bool, I32, I64, F32, F64],
                    T => {
                        let ($cells, $erase) = (&other.numbers::<T>()?, <AnyCells as From<semilink_sparse::Csr<T>>>::from);
                        $body
                    },
                    _ => return Err(ArrayError::undefined("ranking", dtype).into()))
            }
        }
    };
}

/// The numbers of the entries, from the greatest down.
pub fn greatest_first(array: &AnySparse) -> Result<Vec<usize>> {
    let mut entries: Vec<_> = (0..array.pattern().nnz()).collect();
    let mut sort = |order: &dyn Fn(&usize, &usize) -> std::cmp::Ordering| sort::unstable_by(&mut entries, &order);
    with_ordered!(array.cells(), |cells, _| sort(&|&a, &b| cells.values().rank(true, a, b))?);
    Ok(entries)
}

pub fn top(array: &AnySparse, count: usize, along: &Along) -> Result<Value> {
    let rowwise = along.is_rowwise(array)?;
    let kept = array.with_cells(with_ordered!(array.cells(), |cells, erase| erase(cells.top(count, rowwise)?)))?;
    Ok(if rowwise.is_some() { Value::Sparse(kept) } else { Value::Ranked(kept) })
}

/// One index alone, or several as a tuple.
fn full_index(mut parts: Vec<Result<Value>>) -> Result<Value> {
    if parts.len() == 1 { parts.remove(0) } else { Value::tuple(parts) }
}

pub fn arg_extreme(greatest: bool, value: Value, along: &Along) -> Result<Value> {
    let array = match value.into_operand()? {
        Operand::Dense(formula) => return arg_extreme_dense(greatest, &formula, along),
        Operand::Sparse(array) => array,
    };
    let Some(rowwise) = along.is_rowwise(&array)? else {
        let (row, col) = with_ordered!(array.cells(), |cells, _| cells.extreme_cell(greatest)?);
        return full_index(array.rows().get(row).into_iter().chain(array.cols().get(col)).map(Value::label).collect());
    };
    let winners = with_ordered!(array.cells(), |cells, _| cells.extreme_places(rowwise, greatest)?);
    along.label(&array, rowwise, labels_as_values(&winners, if rowwise { array.cols() } else { array.rows() })?)
}

fn arg_extreme_dense(greatest: bool, formula: &Formula, along: &Along) -> Result<Value> {
    let found = along.fold(formula, Folding::PositionOfExtreme { greatest })?;
    match found.as_scalar()?.filter(|_| along.axes.is_none()) {
        Some(cell) => {
            full_index(unravel(cell.cast(), formula.shape()).into_iter().map(|i| Value::integer(i as i128)).collect())
        }
        None => Ok(found),
    }
}
