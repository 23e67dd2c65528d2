//! Views: tensors that share another's values.

use std::sync::Arc;

use semilink_algebra::{During, Element, OrPanic, Result};
use semilink_program::{Dims, Indices, Order, Position};

use crate::Tensor;

impl<T> Tensor<T> {
    /// A view with the axes in reverse.
    #[must_use]
    pub fn transpose(&self) -> Self {
        Self(self.0.view(self.0.layout().transposed()))
    }

    /// A view whose axis `i` is this tensor's axis `axes[i]`. Negative axes count from the end.
    ///
    /// # Panics
    /// Where [`try_permute`](Self::try_permute) fails.
    #[must_use]
    #[track_caller]
    pub fn permute(&self, axes: impl AsRef<[isize]>) -> Self {
        self.try_permute(axes).or_panic()
    }

    /// Like [`permute`](Self::permute). Fails unless each axis is named once.
    pub fn try_permute(&self, axes: impl AsRef<[isize]>) -> Result<Self> {
        Ok(Self(self.0.view(self.0.layout().permuted(axes.as_ref()).during("permute")?)))
    }

    /// A view of part of the tensor, as NumPy slices it: `t.slice((1.., -1))` is `t[1:, -1]`.
    ///
    /// # Panics
    /// Where [`try_slice`](Self::try_slice) fails.
    #[must_use]
    #[track_caller]
    pub fn slice(&self, indices: impl Indices) -> Self {
        self.try_slice(indices).or_panic()
    }

    /// Like [`slice`](Self::slice). Ranges are clipped to their axis; a position outside it, a
    /// step of 0 or too many indices fail.
    pub fn try_slice(&self, indices: impl Indices) -> Result<Self> {
        Ok(Self(self.0.view(self.0.layout().sliced(&indices.into_indices()).during("slice")?)))
    }

    /// A view that repeats the cells to fill `shape`, by NumPy's rule.
    ///
    /// # Panics
    /// Where [`try_broadcast_to`](Self::try_broadcast_to) fails.
    #[must_use]
    #[track_caller]
    pub fn broadcast_to(&self, shape: impl AsRef<[usize]>) -> Self {
        self.try_broadcast_to(shape).or_panic()
    }

    /// Like [`broadcast_to`](Self::broadcast_to). Fails if the shapes do not match.
    pub fn try_broadcast_to(&self, shape: impl AsRef<[usize]>) -> Result<Self> {
        Ok(Self(self.0.view(self.0.layout().broadcast(shape.as_ref()).during("broadcast_to")?)))
    }

    /// Whether both tensors are views of the same values.
    pub fn shares_storage_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.0.buffer(), other.0.buffer())
    }
}

impl<T: Element> Tensor<T> {
    /// The same cells, in row-major order, in another shape. One side may be −1, to take what is
    /// left. The result is a view whenever the strides allow, and otherwise a copy.
    ///
    /// # Panics
    /// Where [`try_reshape`](Self::try_reshape) fails.
    #[must_use]
    #[track_caller]
    pub fn reshape<P: Position>(&self, shape: impl AsRef<[P]>) -> Self {
        self.try_reshape(shape).or_panic()
    }

    /// Like [`reshape`](Self::reshape). Fails if the number of cells differs.
    pub fn try_reshape<P: Position>(&self, shape: impl AsRef<[P]>) -> Result<Self> {
        self.try_reshape_in(shape, Order::RowMajor)
    }

    /// Like [`reshape`](Self::reshape), counting the cells of both shapes in `order`.
    ///
    /// # Panics
    /// Where [`try_reshape_in`](Self::try_reshape_in) fails.
    #[must_use]
    #[track_caller]
    pub fn reshape_in<P: Position>(&self, shape: impl AsRef<[P]>, order: Order) -> Self {
        self.try_reshape_in(shape, order).or_panic()
    }

    /// Like [`reshape_in`](Self::reshape_in). Fails if the number of cells differs.
    pub fn try_reshape_in<P: Position>(&self, shape: impl AsRef<[P]>, order: Order) -> Result<Self> {
        let sides: Dims<_> = shape.as_ref().iter().map(|side| side.signed()).collect();
        self.0.reshape(&sides, order).map(Self).during("reshape")
    }
}
