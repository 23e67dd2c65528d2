//! Views that borrow their values: from a tensor, or from a caller's slice.

use std::ops;

use semilink_algebra::{During, Element, OrPanic, Result};
use semilink_program::{Borrowed, BorrowedMut, Indices, Order, Position};

use crate::{Operand, Tensor};

/// Borrowed values as a tensor. It takes part in expressions and reductions without a copy.
///
/// ```
/// use semilink::{Rowwise, TensorView};
///
/// let samples = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
/// let view = TensorView::from_slice([2, 3], &samples);
/// assert_eq!((&view * 2.0).sum_axis(Rowwise).to_vec(), [12.0, 30.0]);
/// assert_eq!(view.slice((.., -1)).to_tensor().to_vec(), [3.0, 6.0]);
/// ```
pub struct TensorView<'a, T>(pub(crate) Borrowed<'a, T>);

/// Borrowed values as a tensor that can be written.
///
/// One of a [`Tensor`] has had the values made the tensor's own, and the borrow keeps them so: no
/// clone or slice of the tensor ever sees the writes.
///
/// ```
/// use semilink::{Tensor, TensorViewMut};
///
/// let mut t = Tensor::<f64>::zeros([2, 3]);
/// let before = t.clone();
/// t.slice_mut((.., 0)).fill(5.0);
/// let mut last_row = t.slice_mut(-1);
/// last_row += 1.0;
/// assert_eq!(t.to_vec(), [5.0, 0.0, 0.0, 6.0, 1.0, 1.0]);
/// assert_eq!(before.sum(), 0.0);
///
/// let mut mine = [0.0; 6];
/// TensorViewMut::from_slice([3, 2], &mut mine).assign(t.transpose() * 10.0);
/// assert_eq!(mine, [50.0, 60.0, 0.0, 10.0, 0.0, 10.0]);
/// ```
pub struct TensorViewMut<'a, T>(pub(crate) BorrowedMut<'a, T>);

impl<T> Clone for TensorView<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

macro_rules! shared_methods {
    ($view:ident, $storage:ident, $slice:ty) => {
        impl<'a, T> $view<'a, T> {
            /// `values` arranged in `shape`, row-major.
            ///
            /// # Panics
            /// Where [`try_from_slice_in`](Self::try_from_slice_in) fails.
            #[track_caller]
            pub fn from_slice(shape: impl AsRef<[usize]>, values: $slice) -> Self {
                Self::from_slice_in(shape, values, Order::RowMajor)
            }

            /// Like [`from_slice`](Self::from_slice). Fails unless the values fill the shape exactly.
            pub fn try_from_slice(shape: impl AsRef<[usize]>, values: $slice) -> Result<Self> {
                Self::try_from_slice_in(shape, values, Order::RowMajor)
            }

            /// `values` arranged in `shape` in the given order.
            ///
            /// # Panics
            /// Where [`try_from_slice_in`](Self::try_from_slice_in) fails.
            #[track_caller]
            pub fn from_slice_in(shape: impl AsRef<[usize]>, values: $slice, order: Order) -> Self {
                Self::try_from_slice_in(shape, values, order).or_panic()
            }

            /// Like [`from_slice_in`](Self::from_slice_in). Fails unless the values fill the shape exactly.
            pub fn try_from_slice_in(shape: impl AsRef<[usize]>, values: $slice, order: Order) -> Result<Self> {
                $storage::packed(values, shape.as_ref(), order).map(Self).during("from_slice")
            }

            /// The length of each axis.
            pub fn shape(&self) -> &[usize] {
                self.0.layout().shape()
            }

            /// The number of axes.
            pub fn rank(&self) -> usize {
                self.0.layout().rank()
            }

            /// The number of cells.
            pub fn len(&self) -> usize {
                self.0.layout().cells()
            }

            /// Whether an axis has length 0.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The cell at `index`. `view[[i, j]]` does the same, and panics where this fails.
            #[inline]
            pub fn try_get<P: Position>(&self, index: impl AsRef<[P]>) -> Result<&T> {
                Ok(&self.0.values()[self.locate(index.as_ref())?])
            }

            /// The cells in row-major order.
            pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
                self.0.layout().places().map(|place| &self.0.values()[place])
            }

            #[inline]
            fn locate<P: Position>(&self, index: &[P]) -> Result<usize> {
                self.0.layout().locate(index.iter().map(|position| position.signed())).during("[]")
            }
        }

        impl<T, P: Position, const RANK: usize> ops::Index<[P; RANK]> for $view<'_, T> {
            type Output = T;

            #[inline]
            #[track_caller]
            fn index(&self, index: [P; RANK]) -> &T {
                self.try_get(index).or_panic()
            }
        }
    };
}

shared_methods!(TensorView, Borrowed, &'a [T]);
shared_methods!(TensorViewMut, BorrowedMut, &'a mut [T]);

impl<'a, T> TensorView<'a, T> {
    /// The cells of `values` that lie the given number of places apart along each axis. The lowest
    /// is `values[0]`. Fails if they do not all lie inside it.
    pub fn try_from_strides(shape: impl AsRef<[usize]>, strides: impl AsRef<[isize]>, values: &'a [T]) -> Result<Self> {
        Borrowed::strided(values, shape.as_ref(), strides.as_ref()).map(Self).during("from_strides")
    }

    /// See [`Tensor::transpose`].
    #[must_use]
    pub fn transpose(&self) -> Self {
        Self(self.0.view(self.0.layout().transposed()))
    }

    /// See [`Tensor::permute`].
    #[must_use]
    #[track_caller]
    pub fn permute(&self, axes: impl AsRef<[isize]>) -> Self {
        self.try_permute(axes).or_panic()
    }

    /// See [`Tensor::try_permute`].
    pub fn try_permute(&self, axes: impl AsRef<[isize]>) -> Result<Self> {
        Ok(Self(self.0.view(self.0.layout().permuted(axes.as_ref()).during("permute")?)))
    }

    /// See [`Tensor::slice`].
    #[must_use]
    #[track_caller]
    pub fn slice(&self, indices: impl Indices) -> Self {
        self.try_slice(indices).or_panic()
    }

    /// See [`Tensor::try_slice`].
    pub fn try_slice(&self, indices: impl Indices) -> Result<Self> {
        Ok(Self(self.0.view(self.0.layout().sliced(&indices.into_indices()).during("slice")?)))
    }
}

impl<T: Element> TensorView<'_, T> {
    /// A copy of the cells.
    ///
    /// # Panics
    /// Where [`try_to_tensor`](Self::try_to_tensor) fails.
    #[track_caller]
    pub fn to_tensor(&self) -> Tensor<T> {
        self.try_to_tensor().or_panic()
    }

    /// Like [`to_tensor`](Self::to_tensor). Fails past the memory limit, or if cancelled.
    pub fn try_to_tensor(&self) -> Result<Tensor<T>> {
        self.into_expr().try_eval()
    }
}

impl<T> TensorViewMut<'_, T> {
    /// The same cells, for expressions and reductions.
    pub fn view(&self) -> TensorView<'_, T> {
        TensorView(self.0.borrow())
    }

    /// The same cells with the axes in reverse.
    #[must_use]
    pub fn into_transposed(self) -> Self {
        Self(self.0.transposed())
    }

    /// The cell at `index`, for writing. `view[[i, j]]` does the same, and panics where this fails.
    #[inline]
    pub fn try_get_mut<P: Position>(&mut self, index: impl AsRef<[P]>) -> Result<&mut T> {
        let place = self.locate(index.as_ref())?;
        Ok(&mut self.0.parts().0[place])
    }

    /// The cells, if they lie side by side in row-major order.
    pub fn as_mut_slice(&mut self) -> Option<&mut [T]> {
        let (values, layout) = self.0.parts();
        let start = if layout.cells() == 0 { 0 } else { layout.offset() };
        layout.is_packed(Order::RowMajor).then(|| &mut values[start..][..layout.cells()])
    }
}

impl<T, P: Position, const RANK: usize> ops::IndexMut<[P; RANK]> for TensorViewMut<'_, T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: [P; RANK]) -> &mut T {
        self.try_get_mut(index).or_panic()
    }
}

/// A vector of the values.
impl<'a, T> From<&'a [T]> for TensorView<'a, T> {
    fn from(values: &'a [T]) -> Self {
        Self::from_slice([values.len()], values)
    }
}

/// A vector of the values.
impl<'a, T> From<&'a mut [T]> for TensorViewMut<'a, T> {
    fn from(values: &'a mut [T]) -> Self {
        Self::from_slice([values.len()], values)
    }
}

impl<T> Tensor<T> {
    /// The cells, borrowed: for a function that also takes views of its caller's slices.
    pub fn view(&self) -> TensorView<'_, T> {
        TensorView(self.0.borrow())
    }
}

impl<T: Element> Tensor<T> {
    /// The cells, for writing. If they are shared, they are copied first.
    ///
    /// # Panics
    /// Where [`try_view_mut`](Self::try_view_mut) fails.
    #[track_caller]
    pub fn view_mut(&mut self) -> TensorViewMut<'_, T> {
        self.try_view_mut().or_panic()
    }

    /// Like [`view_mut`](Self::view_mut). Fails if the copy does: past the memory limit, or if cancelled.
    pub fn try_view_mut(&mut self) -> Result<TensorViewMut<'_, T>> {
        self.0.borrow_mut().map(TensorViewMut)
    }
}
