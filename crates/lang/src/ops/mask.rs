//! A mask over all the axes of a sparse or keyed array, as in `A[A < 0]`.

use semilink_io::{AnySparse, ValueType};
use semilink_program::DType;

use super::combine::{Coverage, Operator};
use super::convert::{pattern_of, require_alike};
use super::update::{AnyMask, to_mask};
use crate::{Result, Value};

/// The places where a mask is true.
pub(super) struct Mask(AnyMask);

impl Mask {
    /// The mask, if `indices` are just one array of truth values with the rank of `array`. A dense
    /// vector is not one: it selects along an axis.
    pub fn of(array: &AnySparse, indices: &[Value]) -> Result<Option<Self>> {
        let rank = array.shape().len();
        let is_mask = match indices {
            [Value::Sparse(mask) | Value::Ranked(mask)] => {
                mask.cells().value_type() == ValueType::Bool && mask.shape().len() == rank
            }
            [Value::Dense(mask)] => mask.dtype() == DType::Bool && (mask.shape().len(), rank) == (2, 2),
            _ => false,
        };
        let Some(mask) = is_mask.then(|| to_mask(indices[0].clone(), false)).transpose()? else { return Ok(None) };
        require_alike(array, mask.places())?;
        Ok(Some(Self(mask)))
    }

    /// The entries of `array` at these places.
    pub fn inside(&self, array: &AnySparse) -> Result<AnySparse> {
        Ok(self.0.restrict(array)?)
    }

    /// The entries of `array` elsewhere.
    pub fn outside(&self, array: &AnySparse) -> Result<AnySparse> {
        Ok(self.0.inverted().restrict(array)?)
    }

    /// A single value at each of these places, or what an array has there.
    pub fn filled_from(&self, value: Value) -> Result<AnySparse> {
        let places = self.0.places().with_cells(pattern_of(self.0.places().pattern()))?;
        match super::combine(Operator::Last, Coverage::Intersection, Value::Sparse(places), value)? {
            Value::Sparse(patch) => Ok(patch),
            _ => unreachable!("an intersection with a sparse array is sparse"),
        }
    }
}
