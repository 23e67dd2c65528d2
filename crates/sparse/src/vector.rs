//! The sparse vector.

use std::ops;

use semilink_algebra::{Element, Error, OrPanic, Reduction, Result};
use semilink_dense::Tensor;

use crate::csr::Grouping;
use crate::{Csr, Labelled, Positions, Unit, entry_methods};

/// A vector that stores only its entries, by the rules of [`Sparse`](crate::Sparse).
pub struct SparseVector<T>(pub(crate) Labelled<Unit, Positions, Csr<T>>);

entry_methods!(SparseVector);

impl<T: Element> SparseVector<T> {
    /// The vector of length `len` with the given (position, value) entries, in any order.
    ///
    /// Fails on a position from `len` up, and on an entry given twice.
    pub fn from_pairs(len: u64, pairs: impl IntoIterator<Item = (u64, T)>) -> Result<Self> {
        Self::build(len, pairs, false, Grouping::first)
    }

    /// Like [`from_pairs`](Self::from_pairs), merging the values of an entry that is given more
    /// than once by `rule`, in the order given.
    pub fn from_pairs_with<V: Element>(
        len: u64,
        pairs: impl IntoIterator<Item = (u64, V)>,
        rule: impl Reduction<V, Output = T>,
    ) -> Result<Self> {
        Self::build(len, pairs, true, |grouping, values| grouping.merge(|i| values[i].clone(), &rule))
    }

    fn build<V>(
        len: u64,
        pairs: impl IntoIterator<Item = (u64, V)>,
        may_repeat: bool,
        cells: impl FnOnce(&Grouping, &[V]) -> Result<Csr<T>>,
    ) -> Result<Self> {
        let (positions, values): (Vec<_>, Vec<_>) = pairs.into_iter().collect();
        let (row, cols) = ((Unit, vec![0; values.len()]), Positions::covering(0, len, &positions)?);
        Labelled::build(row, cols, may_repeat, |grouping| cells(grouping, &values)).map(Self)
    }

    /// A dense vector with `fill` where there is no entry. Fails past the memory limit.
    pub fn to_dense(&self, fill: T) -> Result<Tensor<T>> {
        self.0.cells().to_dense(&self.shape(), &|_| 0, &|i| self.0.cols().at(i), fill).map(Tensor::from_strided)
    }

    /// The length.
    pub fn shape(&self) -> [u64; 1] {
        [self.0.cols().length()]
    }

    /// The value of an entry, if there is one. `vector[position]` panics if there is not.
    pub fn get(&self, position: u64) -> Option<&T> {
        self.0.value_at(Some(0), self.0.cols().find(position))
    }

    /// The position and value of each entry, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u64, &T)> + Clone {
        self.0.entries().map(|(_, i, value)| (self.0.cols().at(i), value))
    }

    #[doc(hidden)]
    pub fn from_labelled(array: Labelled<Unit, Positions, Csr<T>>) -> Self {
        Self(array)
    }

    #[doc(hidden)]
    pub fn as_labelled(&self) -> &Labelled<Unit, Positions, Csr<T>> {
        &self.0
    }
}

impl<T: Element> ops::Index<u64> for SparseVector<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, position: u64) -> &T {
        self.get(position).ok_or_else(|| Error::absent(format!("[{position}]"))).or_panic()
    }
}
