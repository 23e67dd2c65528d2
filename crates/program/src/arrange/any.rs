//! The same operations on tensors that are typed at run time.

use semilink_algebra::reduction::{Prod, Sum};
use semilink_algebra::{Error, Result};

use super::Triangle;
use super::concat::nothing_to_join;
use crate::{AnyTensor, DType, Strided, with_dtype, with_tensor};

impl AnyTensor {
    /// See [`Strided::concat`], or with `new_axis` [`Strided::stack`]. The types are promoted.
    pub fn join(parts: &[Self], axis: isize, new_axis: bool) -> Result<Self> {
        let dtype = parts.iter().map(Self::dtype).reduce(DType::promote).ok_or_else(nothing_to_join)?;
        with_dtype!(dtype, T => {
            let parts = parts.iter().map(Self::to_typed::<T>).collect::<Result<Vec<_>>>()?;
            if new_axis { Strided::stack(&parts, axis) } else { Strided::concat(&parts, axis) }.map(Self::from)
        })
    }

    /// See [`Strided::masked`].
    pub fn masked(&self, mask: &Strided<bool>) -> Result<Self> {
        with_tensor!(self, tensor => tensor.masked(mask).map(Self::from))
    }

    /// The running sums along `axis`.
    pub fn cumulative_sum(&self, axis: isize) -> Result<Self> {
        with_tensor!(self, tensor => tensor.scan(&Sum, axis).map(Self::from))
    }

    /// The running products along `axis`.
    pub fn cumulative_prod(&self, axis: isize) -> Result<Self> {
        with_tensor!(self, tensor => tensor.scan(&Prod, axis).map(Self::from))
    }

    /// See [`Strided::sort`]. Complex numbers have no order.
    pub fn sort(&self, axis: isize, descending: bool) -> Result<Self> {
        with_dtype!(self.dtype(), [Bool, I32, I64, F32, F64],
            T => self.to_typed::<T>()?.sort(axis, descending).map(Self::from),
            _ => Err(Error::undefined("`sort`", self.dtype())))
    }

    /// See [`Strided::argsort`]. The positions are `i64`.
    pub fn argsort(&self, axis: isize, descending: bool) -> Result<Self> {
        with_dtype!(self.dtype(), [Bool, I32, I64, F32, F64],
            T => self.to_typed::<T>()?.argsort::<i64>(axis, descending).map(Self::from),
            _ => Err(Error::undefined("`argsort`", self.dtype())))
    }

    /// See [`Strided::take_shaped`].
    pub fn take_shaped(&self, axis: isize, positions: &Strided<i64>) -> Result<Self> {
        with_tensor!(self, tensor => tensor.take_shaped(axis, positions).map(Self::from))
    }

    /// See [`Strided::triangle`].
    pub fn triangle(&self, kept: Triangle, offset: isize) -> Result<Self> {
        with_tensor!(self, tensor => tensor.triangle(kept, offset).map(Self::from))
    }
}
