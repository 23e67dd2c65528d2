//! The tensor type: construction, and access to single cells.

use std::{fmt, ops};

use semilink_algebra::{During, Element, Number, OrPanic, Result};
use semilink_kernel::Buffer;
use semilink_program::{Layout, Order, Position, Strided};

/// A dense array of any rank.
///
/// A clone or a view shares its values with the original, and a write copies them only while they
/// are shared, so no tensor ever sees a write made through another.
pub struct Tensor<T>(pub(crate) Strided<T>);

impl<T> Clone for Tensor<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Element> Tensor<T> {
    /// `values` arranged in `shape`, row-major, without a copy.
    ///
    /// # Panics
    /// Where [`try_from_vec`](Self::try_from_vec) fails.
    #[track_caller]
    pub fn from_vec(shape: impl AsRef<[usize]>, values: Vec<T>) -> Self {
        Self::try_from_vec(shape, values).or_panic()
    }

    /// Like [`from_vec`](Self::from_vec). Fails unless the values fill the shape exactly.
    pub fn try_from_vec(shape: impl AsRef<[usize]>, values: Vec<T>) -> Result<Self> {
        Self::try_from_vec_in(shape, values, Order::RowMajor)
    }

    /// `values` arranged in `shape` in the given order, without a copy.
    ///
    /// # Panics
    /// Where [`try_from_vec_in`](Self::try_from_vec_in) fails.
    #[track_caller]
    pub fn from_vec_in(shape: impl AsRef<[usize]>, values: Vec<T>, order: Order) -> Self {
        Self::try_from_vec_in(shape, values, order).or_panic()
    }

    /// Like [`from_vec_in`](Self::from_vec_in). Fails unless the values fill the shape exactly.
    pub fn try_from_vec_in(shape: impl AsRef<[usize]>, values: Vec<T>, order: Order) -> Result<Self> {
        Strided::packed(values.into(), shape.as_ref(), order).map(Self).during("from_vec")
    }

    /// The tensor whose cell at each index is `value(index)`, called in row-major order.
    ///
    /// # Panics
    /// Where [`try_from_fn`](Self::try_from_fn) fails.
    #[track_caller]
    pub fn from_fn(shape: impl AsRef<[usize]>, value: impl FnMut(&[usize]) -> T) -> Self {
        Self::try_from_fn(shape, value).or_panic()
    }

    /// Like [`from_fn`](Self::from_fn). Fails past the memory limit.
    pub fn try_from_fn(shape: impl AsRef<[usize]>, mut value: impl FnMut(&[usize]) -> T) -> Result<Self> {
        let shape = shape.as_ref();
        let mut index = vec![0; shape.len()];
        let values = Buffer::from_fn(Layout::packed(shape, Order::RowMajor)?.cells(), |_| {
            let cell = value(&index);
            for (i, &side) in index.iter_mut().zip(shape).rev() {
                *i = if *i + 1 == side { 0 } else { *i + 1 };
                if *i != 0 {
                    break;
                }
            }
            cell
        })?;
        Strided::packed(values, shape, Order::RowMajor).map(Self)
    }

    /// The tensor with `value` in every cell.
    ///
    /// # Panics
    /// Where [`try_full`](Self::try_full) fails.
    #[track_caller]
    pub fn full(shape: impl AsRef<[usize]>, value: T) -> Self {
        Self::try_full(shape, value).or_panic()
    }

    /// Like [`full`](Self::full). Fails past the memory limit.
    pub fn try_full(shape: impl AsRef<[usize]>, value: T) -> Result<Self> {
        Self::try_full_in(shape, value, Order::RowMajor)
    }

    /// The cell at `index`, for writing. If the values are shared, the visible ones are copied first.
    pub fn try_get_mut<P: Position>(&mut self, index: impl AsRef<[P]>) -> Result<&mut T> {
        let index = || index.as_ref().iter().map(|position| position.signed());
        self.0.layout().locate(index()).during("[]")?;
        let (values, layout) = self.0.make_mut()?;
        Ok(&mut values[layout.locate(index())?])
    }

    /// A copy of the cells, in row-major order.
    pub fn to_vec(&self) -> Vec<T> {
        self.as_slice().map_or_else(|| self.iter().cloned().collect(), <[T]>::to_vec)
    }
}

impl<T: Number> Tensor<T> {
    /// The tensor of zeros. It panics where [`try_full`](Self::try_full) fails.
    #[track_caller]
    pub fn zeros(shape: impl AsRef<[usize]>) -> Self {
        Self::full(shape, T::ZERO)
    }

    /// The tensor of ones. It panics where [`try_full`](Self::try_full) fails.
    #[track_caller]
    pub fn ones(shape: impl AsRef<[usize]>) -> Self {
        Self::full(shape, T::ONE)
    }
}

impl<T> Tensor<T> {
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

    /// The cell at `index`, which has one position per axis. Negative ones count from the end.
    ///
    /// `tensor[[i, j]]` does the same, and panics where this fails.
    #[inline]
    pub fn try_get<P: Position>(&self, index: impl AsRef<[P]>) -> Result<&T> {
        let place = self.0.layout().locate(index.as_ref().iter().map(|position| position.signed())).during("[]")?;
        Ok(&self.0.buffer()[place])
    }

    /// The cells in row-major order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
        self.0.iter()
    }

    /// The cells, if they lie side by side in row-major order.
    pub fn as_slice(&self) -> Option<&[T]> {
        self.0.as_slice(Order::RowMajor)
    }

    #[doc(hidden)]
    pub fn from_strided(storage: Strided<T>) -> Self {
        Self(storage)
    }

    #[doc(hidden)]
    pub fn as_strided(&self) -> &Strided<T> {
        &self.0
    }
}

/// A vector of the values, without a copy.
impl<T> From<Vec<T>> for Tensor<T> {
    fn from(values: Vec<T>) -> Self {
        Self(Strided::vector(std::sync::Arc::new(values.into())))
    }
}

impl<T, P: Position, const RANK: usize> ops::Index<[P; RANK]> for Tensor<T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, index: [P; RANK]) -> &T {
        self.try_get(index).or_panic()
    }
}

impl<T: Element, P: Position, const RANK: usize> ops::IndexMut<[P; RANK]> for Tensor<T> {
    #[track_caller]
    fn index_mut(&mut self, index: [P; RANK]) -> &mut T {
        self.try_get_mut(index).or_panic()
    }
}

/// Equal shapes and equal cells, however they lie in memory.
impl<T: PartialEq> PartialEq for Tensor<T> {
    fn eq(&self, other: &Self) -> bool {
        self.shape() == other.shape() && self.iter().eq(other.iter())
    }
}

/// Lists the first hundred items.
pub fn debug_first(f: &mut fmt::Formatter<'_>, items: impl ExactSizeIterator<Item: fmt::Debug>) -> fmt::Result {
    const SHOWN: usize = 100;
    let (mut list, all_shown) = (f.debug_list(), items.len() <= SHOWN);
    list.entries(items.take(SHOWN));
    if all_shown { list.finish() } else { list.finish_non_exhaustive() }
}
