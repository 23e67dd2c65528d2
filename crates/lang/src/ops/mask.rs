//! A mask over all the axes of a sparse or keyed array, as in `A[A < 0]`.

use semilink_io::{AnySparse, ValueType};
use semilink_kernel::{Buffer, parallel};
use semilink_program::DType;
use semilink_sparse::{Cells, Pattern};

use super::combine::{Coverage, Operator};
use super::convert::{require_alike, to_sparse};
use crate::{Result, Value};

/// The places where a mask is true.
pub(super) struct Mask(AnySparse);

impl Mask {
    /// The mask, if `indices` are just one array of truth values with the rank of `array`. A dense
    /// vector is not one: it selects along an axis.
    pub fn of(array: &AnySparse, indices: &[Value]) -> Result<Option<Self>> {
        let rank = array.shape().len();
        let mask = match indices {
            [Value::Sparse(mask) | Value::Ranked(mask)]
                if mask.cells().value_type() == ValueType::Bool && mask.shape().len() == rank =>
            {
                let truths = mask.cells().numbers::<bool>()?;
                mask.with_cells(mask.cells().filter(&|entry| truths.values()[entry])?)?
            }
            [Value::Dense(mask)] if mask.dtype() == DType::Bool && (mask.shape().len(), rank) == (2, 2) => {
                to_sparse(&mask.clone().evaluate()?, Some(false.into()))?
            }
            _ => return Ok(None),
        };
        require_alike(array, &mask)?;
        Ok(Some(Self(mask)))
    }

    /// The entries of `array` at these places.
    pub fn inside(&self, array: &AnySparse) -> Result<AnySparse> {
        self.split(array, true)
    }

    /// The entries of `array` elsewhere.
    pub fn outside(&self, array: &AnySparse) -> Result<AnySparse> {
        self.split(array, false)
    }

    fn split(&self, array: &AnySparse, inside: bool) -> Result<AnySparse> {
        array.combine(&self.0, |cells, mask| {
            let [is_inside, _] = shared_entries(cells.pattern(), mask.pattern())?;
            Ok(cells.filter(&|entry| is_inside[entry] == inside)?)
        })
    }

    /// A single value at each of these places, or what an array has there.
    pub fn filled_from(&self, value: Value) -> Result<AnySparse> {
        match super::combine(Operator::Last, Coverage::Intersection, Value::Sparse(self.0.clone()), value)? {
            Value::Sparse(patch) => Ok(patch),
            _ => unreachable!("an intersection with a sparse array is sparse"),
        }
    }
}

/// For each entry of two aligned patterns, whether the other has one in the same cell.
pub(super) fn shared_entries(left: &Pattern, right: &Pattern) -> Result<[Buffer<bool>; 2]> {
    let is_same = left.offsets() == right.offsets() && left.indices() == right.indices();
    let [mut on_left, mut on_right] = [Buffer::filled(left.nnz(), is_same)?, Buffer::filled(right.nnz(), is_same)?];
    for rows in parallel::chunks(0..if is_same { 0 } else { left.rows() }, 1024) {
        parallel::check_cancelled()?;
        for row in rows {
            let (a, b) = (left.row(row), right.row(row));
            let (a_shared, b_shared) = (&mut on_left[left.range(row)], &mut on_right[right.range(row)]);
            let (mut i, mut j) = (0, 0);
            while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
                (a_shared[i], b_shared[j]) = (x == y, x == y);
                (i, j) = (i + usize::from(x <= y), j + usize::from(y <= x));
            }
        }
    }
    Ok([on_left, on_right])
}
