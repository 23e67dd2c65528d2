//! The sparse matrix.

use std::ops;

use semilink_algebra::{Element, Error, OrPanic, Reduction, Result, Selective, Semiring};
use semilink_dense::{Columnwise, Rowwise, Tensor, reduction_methods};

use crate::csr::Grouping;
use crate::{Csr, Labelled, Positions, SparseVector, Unit, entry_methods};

/// A matrix that stores only its entries. Its sides may be as long as `u64::MAX`.
///
/// An absent entry stands for the zero of whichever semiring is in use, and so always annihilates.
/// A stored 0 is an entry like any other. Maps and reductions see entries only, and along an axis
/// an empty row or column gives no entry. `+` and `-` on references take the union of the entries,
/// `*` and `/` their intersection.
pub struct Sparse<T>(Labelled<Positions, Positions, Csr<T>>);

entry_methods!(Sparse);

/// [`Rowwise`] or [`Columnwise`].
pub trait Direction: sealed::Sealed {
    #[doc(hidden)]
    const ROWWISE: bool;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Rowwise {}
    impl Sealed for super::Columnwise {}
}

impl Direction for Rowwise {
    const ROWWISE: bool = true;
}

impl Direction for Columnwise {
    const ROWWISE: bool = false;
}

macro_rules! vector_of {
    ($value:ty) => { SparseVector<$value> };
}

impl<T: Element> Sparse<T> {
    /// The matrix with the given (row, column, value) entries, in any order.
    ///
    /// Fails on a position outside the shape, and on an entry given twice.
    pub fn from_triples(shape: [u64; 2], triples: impl IntoIterator<Item = (u64, u64, T)>) -> Result<Self> {
        Self::build(shape, triples, false, Grouping::first)
    }

    /// Like [`from_triples`](Self::from_triples), merging the values of an entry that is given
    /// more than once by `rule`, in the order given.
    pub fn from_triples_with<V: Element>(
        shape: [u64; 2],
        triples: impl IntoIterator<Item = (u64, u64, V)>,
        rule: impl Reduction<V, Output = T>,
    ) -> Result<Self> {
        Self::build(shape, triples, true, |grouping, values| grouping.merge(|i| values[i].clone(), &rule))
    }

    fn build<V>(
        shape: [u64; 2],
        triples: impl IntoIterator<Item = (u64, u64, V)>,
        may_repeat: bool,
        cells: impl FnOnce(&Grouping, &[V]) -> Result<Csr<T>>,
    ) -> Result<Self> {
        let (rows, cols, values): (Vec<_>, Vec<_>, Vec<_>) = triples.into_iter().collect();
        let (rows, cols) = (Positions::covering(0, shape[0], &rows)?, Positions::covering(1, shape[1], &cols)?);
        Labelled::build(rows, cols, may_repeat, |grouping| cells(grouping, &values)).map(Self)
    }

    /// The cells of a dense matrix that differ from `fill`. A `fill` of NaN drops the NaNs.
    ///
    /// Fails unless the tensor has rank 2.
    pub fn from_dense(tensor: &Tensor<T>, fill: T) -> Result<Self>
    where
        T: PartialEq,
    {
        let &[rows, cols] = tensor.shape() else {
            return Err(Error::rank("a sparse matrix", "two axes", tensor.shape()));
        };
        let cells = Csr::from_dense(tensor.as_strided(), Some(&fill))?;
        Labelled::new(Positions::whole(rows), Positions::whole(cols), cells).map(Self)
    }

    /// A dense matrix with `fill` where there is no entry. Fails past the memory limit.
    pub fn to_dense(&self, fill: T) -> Result<Tensor<T>> {
        let dense =
            self.0.cells().to_dense(&self.shape(), &|row| self.0.rows().at(row), &|col| self.0.cols().at(col), fill);
        dense.map(Tensor::from_strided)
    }

    /// The number of rows and of columns.
    pub fn shape(&self) -> [u64; 2] {
        [self.0.rows().length(), self.0.cols().length()]
    }

    /// The value of an entry, if there is one. `matrix[[row, col]]` panics if there is not.
    pub fn get(&self, row: u64, col: u64) -> Option<&T> {
        self.0.value_at(self.0.rows().find(row), self.0.cols().find(col))
    }

    /// The row, column and value of each entry, in row-major order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u64, u64, &T)> + Clone {
        self.0.entries().map(|(row, col, value)| (self.0.rows().at(row), self.0.cols().at(col), value))
    }

    /// Rows and columns exchanged. It panics where [`try_transpose`](Self::try_transpose) fails.
    #[must_use]
    #[track_caller]
    pub fn transpose(&self) -> Self {
        self.try_transpose().or_panic()
    }

    /// Like [`transpose`](Self::transpose). Fails past the memory limit, or if cancelled.
    pub fn try_transpose(&self) -> Result<Self> {
        self.0.transpose().map(Self)
    }

    /// The product `C[i, j] = ⊕ₖ self[i, k] ⊗ other[k, j]`, over the `k` where both have entries.
    ///
    /// It takes time in proportion to the number of such pairs, and has the same bits on any
    /// number of threads. It panics where [`try_matmul`](Self::try_matmul) fails.
    #[track_caller]
    pub fn matmul<U: Element, S: Semiring<T, U>>(&self, other: &Sparse<U>, semiring: S) -> Sparse<S::Output> {
        self.try_matmul(other, semiring).or_panic()
    }

    /// Like [`matmul`](Self::matmul). Fails if the inner lengths differ, past the memory limit,
    /// or if cancelled.
    pub fn try_matmul<U: Element, S: Semiring<T, U>>(
        &self,
        other: &Sparse<U>,
        semiring: S,
    ) -> Result<Sparse<S::Output>> {
        self.0.contract(&other.0, |left, right, inner| left.product(right, inner, &semiring)).map(Sparse)
    }

    /// For each entry of the product, the `k` whose term wins: the smallest, of a tie. It panics
    /// where [`try_via`](Self::try_via) fails.
    #[track_caller]
    pub fn via<U: Element>(
        &self,
        other: &Sparse<U>,
        semiring: impl Semiring<T, U, Output: PartialEq> + Selective,
    ) -> Sparse<u64> {
        self.try_via(other, semiring).or_panic()
    }

    /// Like [`via`](Self::via). Fails as [`try_matmul`](Self::try_matmul) does.
    pub fn try_via<U: Element>(
        &self,
        other: &Sparse<U>,
        semiring: impl Semiring<T, U, Output: PartialEq> + Selective,
    ) -> Result<Sparse<u64>> {
        let position = |&winner: &u32| self.0.cols().at(winner as usize);
        self.0.contract(&other.0, |left, right, inner| left.via(right, inner, &semiring)?.map(position)).map(Sparse)
    }

    reduction_methods!(axis [D: Direction] D => vector_of);

    fn reduce_axis_with<D: Direction, F: Reduction<T>>(&self, _: D, reduction: F) -> Result<SparseVector<F::Output>> {
        let kept = if D::ROWWISE { self.0.rows() } else { self.0.cols() };
        Labelled::new(Unit, kept.clone(), self.0.cells().reduce_axis(D::ROWWISE, &reduction)?).map(SparseVector)
    }

    #[doc(hidden)]
    pub fn from_labelled(array: Labelled<Positions, Positions, Csr<T>>) -> Self {
        Self(array)
    }

    #[doc(hidden)]
    pub fn as_labelled(&self) -> &Labelled<Positions, Positions, Csr<T>> {
        &self.0
    }
}

impl<T: Element> ops::Index<[u64; 2]> for Sparse<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, [row, col]: [u64; 2]) -> &T {
        self.get(row, col).ok_or_else(|| Error::absent(format!("[{row}, {col}]"))).or_panic()
    }
}
