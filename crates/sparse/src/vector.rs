//! The sparse vector.

use std::ops;

use semilink_algebra::op::Last;
use semilink_algebra::{Element, Error, OrPanic, Reduction, Result};
use semilink_dense::{Tensor, twins};
use semilink_kernel::Buffer;

use crate::csr::Grouping;
use crate::edits::Edited;
use crate::selector::Places;
use crate::{Cells, Csr, Entries, Labelled, Matrix, Positions, Selector, Sparse, Unit, entry_methods};

/// A vector that stores only its entries, by the rules of [`Sparse`].
pub struct SparseVector<T>(Edited<Unit, Positions, T>);

entry_methods!(SparseVector[Unit, Positions]);

fn len_of<T: Element>(tensor: &Tensor<T>) -> Result<usize> {
    if let [len] = *tensor.shape() { Ok(len) } else { Err(Error::rank("a sparse vector", "one axis", tensor.shape())) }
}

impl<T: Element> SparseVector<T> {
    /// The vector of length `len` with no entries.
    pub fn new(len: u64) -> Self {
        semilink_kernel::Context::run_unlimited(|| Self::from_pairs(len, [])).or_panic()
    }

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
        let (row, cols) = ((Unit, Buffer::filled(values.len(), 0)?), Positions::covering(0, len, &positions)?);
        Labelled::build(row, cols, may_repeat, |grouping| cells(grouping, &values)).map(Self::from_labelled)
    }

    /// The cells of a dense vector that differ from `fill`. A `fill` of NaN drops the NaNs. To keep
    /// every cell, use `try_from`.
    ///
    /// Fails unless the tensor has rank 1.
    pub fn from_dense(tensor: &Tensor<T>, fill: T) -> Result<Self>
    where
        T: PartialEq,
    {
        let cols = Positions::whole(len_of(tensor)?);
        Labelled::new(Unit, cols, Csr::from_dense(tensor.as_strided(), &fill)?).map(Self::from_labelled)
    }

    pub(crate) fn from_row(row: Matrix<Csr<T>>) -> Self {
        Self::from_labelled(Labelled::as_given(Unit, row.cols().clone(), row.cells().clone()))
    }

    /// A dense vector with `fill` where there is no entry. Fails past the memory limit.
    pub fn to_dense(&self, fill: T) -> Result<Tensor<T>> {
        self.0.cells().to_dense(&self.shape(), &|_| 0, &|i| self.0.cols().at(i), fill).map(Tensor::from_strided)
    }

    /// The matrix that has this for its only row, without a copy.
    pub fn to_row(&self) -> Sparse<T> {
        Sparse::from_labelled(Labelled::as_given(Positions::whole(1), self.0.cols().clone(), self.0.cells().clone()))
    }

    /// The length.
    pub fn shape(&self) -> [u64; 1] {
        [self.0.sides()[1]]
    }

    /// The value of an entry, if there is one. `vector[position]` panics if there is not.
    pub fn get(&self, position: u64) -> Option<&T> {
        self.0.get(&((), position))
    }

    /// The position and value of each entry, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u64, &T)> + Clone {
        let array = self.as_labelled();
        array.entries().map(|(_, i, value)| (array.cols().at(i), value))
    }

    fn extreme(&self, greatest: bool) -> Result<u64>
    where
        T: PartialOrd,
    {
        self.0.cells().extreme_cell(greatest).map(|(_, i)| self.0.cols().at(i))
    }

    twins! {
        /// The vector that has `value`, stored once, at every position.
        try try_full, "Fails if that many values would be past the memory limit.";
        fn full(len: u64, value: T) -> Self {
            Matrix::full([1, len], value).map(Self::from_row)
        }

        /// The parts one after another.
        try try_concat, "Fails if there are none, or past the memory limit.";
        fn concat(parts: &[&Self]) -> Self {
            let parts: Vec<_> = parts.iter().map(|part| part.0.to_matrix()).collect();
            Matrix::concat(&parts, 1, &|a, b| a.union(b, &Last)).map(Self::from_row)
        }

        /// Gives a position an entry, and returns the value that it had. See [`Sparse::set`].
        try try_set, "Fails from the length up, or past the memory limit.";
        fn set(&mut self, position: u64, value: T) -> Option<T> {
            self.0.check([0, position]).and_then(|()| self.0.change(((), position), Some(value)))
        }

        /// Removes a position's entry, if it has one, and returns its value.
        try try_remove, "Fails from the length up.";
        fn remove(&mut self, position: u64) -> Option<T> {
            self.0.check([0, position]).and_then(|()| self.0.change(((), position), None))
        }

        /// `f` of each entry's position and value.
        try try_map_indexed, "Fails past the memory limit, or if cancelled.";
        fn map_indexed[U: Element](&self, f: impl Fn(u64, T) -> U + Sync) -> SparseVector<U> {
            let positions = self.0.cols();
            let cells = self.0.cells().map_cells(|_, i, value| f(positions.at(i), value.clone()))?;
            self.0.with_cells(cells).map(SparseVector::from_labelled)
        }

        /// The entries whose position and value satisfy `keep`.
        try try_select_indexed, "Fails past the memory limit, or if cancelled.";
        #[must_use]
        fn select_indexed(&self, keep: impl Fn(u64, &T) -> bool + Sync) -> Self {
            let (positions, values) = (self.0.cols(), self.0.cells().values());
            let cells = self.0.cells().filter_cells(|entry, _, i| keep(positions.at(i), &values[entry]))?;
            self.0.with_cells(cells).map(Self::from_labelled)
        }

        /// The given positions, in their order and with their repeats.
        try try_slice, "Fails on a listed position outside the vector, past the memory limit, or if cancelled.";
        #[must_use]
        fn slice(&self, positions: impl Into<Selector>) -> Self {
            let places = positions.into().on(0, self.shape()[0])?;
            self.0.to_matrix().extract(&Places::single(0), &places).map(Self::from_row)
        }

        /// The inverse of [`slice`](Self::slice): a vector of length `len` with only these entries,
        /// at the given positions.
        try try_embed, "Fails unless the selection has this vector's length, and repeats no position.";
        #[must_use]
        fn embed(&self, len: u64, positions: impl Into<Selector>) -> Self {
            self.0.to_matrix().embed([1, len], &Places::single(0), &positions.into().on(0, len)?).map(Self::from_row)
        }

        /// Makes the entries at the given positions those of `part`.
        try try_assign, "Fails as [`try_embed`](Self::try_embed) does, and has then changed nothing.";
        fn assign(&mut self, positions: impl Into<Selector>, part: &Self) -> () {
            let places = positions.into().on(0, self.shape()[0])?;
            let row = self.0.to_matrix().assigned(&Places::single(0), &places, &part.0.to_matrix())?;
            *self = Self::from_labelled(self.0.like(&row).replacing(&self.0)?);
            Ok(())
        }

        /// The square matrix that has these entries at `[i, i + offset]`.
        try try_diag, "Fails if its side would be longer than `u64::MAX`, or past the memory limit.";
        fn diag(&self, offset: i64) -> Sparse<T> {
            self.0.to_matrix().diag(offset).map(Sparse::from_labelled)
        }

        /// Where the least entry is. The first NaN wins, and otherwise the first of a tie.
        try try_argmin, "Fails if there are no entries.";
        fn argmin(&self) -> u64 where [T: PartialOrd] { self.extreme(false) }

        /// Where the greatest entry is, as for [`argmin`](Self::argmin).
        try try_argmax, "Fails if there are no entries.";
        fn argmax(&self) -> u64 where [T: PartialOrd] { self.extreme(true) }
    }
}

/// Every cell of a dense vector as an entry. Values that lie side by side are shared.
impl<T: Element> TryFrom<&Tensor<T>> for SparseVector<T> {
    type Error = Error;

    fn try_from(tensor: &Tensor<T>) -> Result<Self> {
        len_of(tensor)?;
        crate::factors::every_cell(tensor).map(Self::from_row)
    }
}

impl<T: Element> ops::Index<u64> for SparseVector<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, position: u64) -> &T {
        self.get(position).ok_or_else(|| Error::absent(format!("[{position}]"))).or_panic()
    }
}
