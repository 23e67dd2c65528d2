//! The sparse matrix.

use std::ops;

use semilink_algebra::op::Last;
use semilink_algebra::{BinaryOp, Element, Error, OrPanic, Reduction, Result, Selective, Semiring, Set};
use semilink_dense::{Columnwise, Rowwise, Tensor, reduction_methods, twins};
use semilink_program::{Position, Triangle, resolve_axis, resolve_position};

use crate::csr::{Grouping, NONE};
use crate::edits::Edited;
use crate::selector::Places;
use crate::{
    Cells, Csr, Entries, Labelled, Matrix, Pattern, Positions, Selector, SparseVector, Unit, Wanted, entry_methods,
    statistics_methods,
};

/// A matrix that stores only its entries. Its sides may be as long as `u64::MAX`.
///
/// An absent entry stands for the zero of whichever semiring is in use, and so always annihilates.
/// A stored 0 is an entry like any other. Maps and reductions see entries only, and along an axis
/// an empty row or column gives no entry. `+` and `-` on references take the union of the entries,
/// `*` and `/` their intersection. Clones share their entries, and a change to one shows in no other.
pub struct Sparse<T>(Edited<Positions, Positions, T>);

entry_methods!(Sparse[Positions, Positions]);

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

impl<T: Element> Matrix<Csr<T>> {
    pub(crate) fn from_triples<V>(
        shape: [u64; 2],
        triples: impl IntoIterator<Item = (u64, u64, V)>,
        may_repeat: bool,
        cells: impl FnOnce(&Grouping, &[V]) -> Result<Csr<T>>,
    ) -> Result<Self> {
        let (rows, cols, values): (Vec<_>, Vec<_>, Vec<_>) = triples.into_iter().collect();
        let (rows, cols) = (Positions::covering(0, shape[0], &rows)?, Positions::covering(1, shape[1], &cols)?);
        Labelled::build(rows, cols, may_repeat, |grouping| cells(grouping, &values))
    }

    pub(crate) fn full(shape: [u64; 2], value: T) -> Result<Self> {
        semilink_kernel::check_entries(u128::from(shape[0]) * u128::from(shape[1]), size_of::<T>().max(1))?;
        if shape.iter().any(|&side| side > NONE.into()) {
            return Err(Error::too_large(&shape));
        }
        let [rows, cols] = shape.map(|side| side as usize);
        Self::new(Positions::whole(rows), Positions::whole(cols), Csr::uniform(Pattern::full(rows, cols), value))
    }

    pub(crate) fn to_dense(&self, fill: T) -> Result<Tensor<T>> {
        let dense = self.cells().to_dense(&self.sides(), &|row| self.rows().at(row), &|col| self.cols().at(col), fill);
        dense.map(Tensor::from_strided)
    }

    /// This matrix with `part` in the place of those rows and columns.
    pub(crate) fn assigned(&self, rows: &Places, cols: &Places, part: &Self) -> Result<Self> {
        let placed = part.embed(self.sides(), rows, cols)?;
        self.without(rows, cols)?.combine(&placed, |rest, part| rest.union(part, &Last))
    }
}

/// Making one.
impl<T: Element> Sparse<T> {
    /// The matrix with no entries.
    pub fn new(shape: [u64; 2]) -> Self {
        semilink_kernel::Context::run_unlimited(|| Self::from_triples(shape, [])).or_panic()
    }

    /// The matrix with the given (row, column, value) entries, in any order.
    ///
    /// Fails on a position outside the shape, and on an entry given twice.
    pub fn from_triples(shape: [u64; 2], triples: impl IntoIterator<Item = (u64, u64, T)>) -> Result<Self> {
        Matrix::from_triples(shape, triples, false, Grouping::first).map(Self::from_labelled)
    }

    /// Like [`from_triples`](Self::from_triples), merging the values of an entry that is given
    /// more than once by `rule`, in the order given.
    pub fn from_triples_with<V: Element>(
        shape: [u64; 2],
        triples: impl IntoIterator<Item = (u64, u64, V)>,
        rule: impl Reduction<V, Output = T>,
    ) -> Result<Self> {
        Matrix::from_triples(shape, triples, true, |grouping, values| grouping.merge(|i| values[i].clone(), &rule))
            .map(Self::from_labelled)
    }

    /// The cells of a dense matrix that differ from `fill`. A `fill` of NaN drops the NaNs. To keep
    /// every cell, use `try_from`.
    ///
    /// Fails unless the tensor has rank 2.
    pub fn from_dense(tensor: &Tensor<T>, fill: T) -> Result<Self>
    where
        T: PartialEq,
    {
        let [rows, cols] = sides_of(tensor)?.map(Positions::whole);
        Labelled::new(rows, cols, Csr::from_dense(tensor.as_strided(), &fill)?).map(Self::from_labelled)
    }

    twins! {
        /// The matrix that has `value`, stored once, at every cell.
        try try_full, "Fails if that many values would be past the memory limit.";
        fn full(shape: [u64; 2], value: T) -> Self {
            Matrix::full(shape, value).map(Self::from_labelled)
        }

        /// The parts one below another if `axis` is 0, and side by side if it is 1.
        try try_concat, "Fails if there are none, if their other sides differ, or past the memory limit.";
        fn concat(parts: &[&Self], axis: isize) -> Self {
            let parts: Vec<_> = parts.iter().map(|part| part.0.to_matrix()).collect();
            Matrix::concat(&parts, resolve_axis(axis, 2)?, &|a, b| a.union(b, &Last)).map(Self::from_labelled)
        }
    }
}

fn sides_of<T: Element>(tensor: &Tensor<T>) -> Result<[usize; 2]> {
    tensor.shape().try_into().map_err(|_| Error::rank("a sparse matrix", "two axes", tensor.shape()))
}

/// Every cell of a dense matrix as an entry. Values that lie by rows are shared.
impl<T: Element> TryFrom<&Tensor<T>> for Sparse<T> {
    type Error = Error;

    fn try_from(tensor: &Tensor<T>) -> Result<Self> {
        sides_of(tensor)?;
        crate::factors::every_cell(tensor).map(Self::from_labelled)
    }
}

/// Its entries.
impl<T: Element> Sparse<T> {
    /// A dense matrix with `fill` where there is no entry. Fails past the memory limit.
    pub fn to_dense(&self, fill: T) -> Result<Tensor<T>> {
        self.0.to_dense(fill)
    }

    /// The number of rows and of columns.
    pub fn shape(&self) -> [u64; 2] {
        self.0.sides()
    }

    /// The value of an entry, if there is one. `matrix[[row, col]]` panics if there is not.
    pub fn get(&self, row: u64, col: u64) -> Option<&T> {
        self.0.get(&(row, col))
    }

    /// The row, column and value of each entry, in row-major order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u64, u64, &T)> + Clone {
        let array = self.as_labelled();
        array.entries().map(|(row, col, value)| (array.rows().at(row), array.cols().at(col), value))
    }

    twins! {
        /// Gives a cell an entry, and returns the value that it had.
        ///
        /// Changes wait in a sorted map, where [`get`](Self::get) sees them. They are merged in one
        /// pass by the next operation on the whole matrix, so make them in batches.
        try try_set, "Fails outside the shape, or past the memory limit.";
        fn set(&mut self, row: u64, col: u64, value: T) -> Option<T> {
            self.0.check([row, col]).and_then(|()| self.0.change((row, col), Some(value)))
        }

        /// Removes a cell's entry, if it has one, and returns its value. It costs what [`set`](Self::set) does.
        try try_remove, "Fails outside the shape.";
        fn remove(&mut self, row: u64, col: u64) -> Option<T> {
            self.0.check([row, col]).and_then(|()| self.0.change((row, col), None))
        }

        /// `f` of each entry's row, column and value.
        try try_map_indexed, "Fails past the memory limit, or if cancelled.";
        fn map_indexed[U: Element](&self, f: impl Fn(u64, u64, T) -> U + Sync) -> Sparse<U> {
            let (rows, cols) = (self.0.rows(), self.0.cols());
            let cells = self.0.cells().map_cells(|row, col, value| f(rows.at(row), cols.at(col), value.clone()))?;
            self.0.with_cells(cells).map(Sparse::from_labelled)
        }

        /// The entries whose row, column and value satisfy `keep`.
        try try_select_indexed, "Fails past the memory limit, or if cancelled.";
        #[must_use]
        fn select_indexed(&self, keep: impl Fn(u64, u64, &T) -> bool + Sync) -> Self {
            let (rows, cols, values) = (self.0.rows(), self.0.cols(), self.0.cells().values());
            let cells = self.0.cells().filter_cells(|entry, row, col| keep(rows.at(row), cols.at(col), &values[entry]))?;
            self.0.with_cells(cells).map(Self::from_labelled)
        }
    }
}

/// Its parts and rearrangements.
impl<T: Element> Sparse<T> {
    fn places(shape: [u64; 2], rows: Selector, cols: Selector) -> Result<(Places, Places)> {
        Ok((rows.on(0, shape[0])?, cols.on(1, shape[1])?))
    }

    twins! {
        /// Rows and columns exchanged.
        try try_transpose, "Fails past the memory limit, or if cancelled.";
        #[must_use]
        fn transpose(&self) -> Self {
            self.0.transpose().map(Self::from_labelled)
        }

        /// [`transpose`](Self::transpose), made once and then kept by this matrix and its clones.
        ///
        /// Products with a vector use it to choose between pushing and pulling. They make it
        /// themselves once they have lost about as much time for want of it as it takes.
        try try_t, "Fails past the memory limit, or if cancelled.";
        #[must_use]
        fn t(&self) -> Self {
            self.0.cached_transpose().map(Self::from_labelled)
        }

        /// The entries on and below the diagonal `[i, i + offset]`.
        try try_tril, "Fails past the memory limit, or if cancelled.";
        #[must_use]
        fn tril(&self, offset: i64) -> Self {
            self.0.triangle(Triangle::Lower, offset).map(Self::from_labelled)
        }

        /// The entries on and above the diagonal `[i, i + offset]`.
        try try_triu, "Fails past the memory limit, or if cancelled.";
        #[must_use]
        fn triu(&self, offset: i64) -> Self {
            self.0.triangle(Triangle::Upper, offset).map(Self::from_labelled)
        }

        /// The entries `[i, i + offset]`, as a vector.
        try try_diagonal, "Fails past the memory limit, or if cancelled.";
        fn diagonal(&self, offset: i64) -> SparseVector<T> {
            self.0.diagonal(offset).map(SparseVector::from_row)
        }

        /// The given rows and columns, in their order and with their repeats.
        try try_slice, "Fails on a listed position outside the shape, past the memory limit, or if cancelled.";
        #[must_use]
        fn slice(&self, rows: impl Into<Selector>, cols: impl Into<Selector>) -> Self {
            let (rows, cols) = Self::places(self.shape(), rows.into(), cols.into())?;
            self.0.extract(&rows, &cols).map(Self::from_labelled)
        }

        /// One row. A negative position counts from the end.
        try try_row, "Fails outside the shape.";
        fn row(&self, row: impl Position) -> SparseVector<T> {
            let [height, width] = self.shape();
            let row = Places::single(resolve_position(row.signed(), 0, height)?);
            self.0.extract(&row, &Places::from(0, width)).map(SparseVector::from_row)
        }

        /// One column. It takes a look at every row.
        try try_col, "Fails outside the shape.";
        fn col(&self, col: impl Position) -> SparseVector<T> {
            let [height, width] = self.shape();
            let col = Places::single(resolve_position(col.signed(), 1, width)?);
            self.0.extract(&Places::from(0, height), &col)?.transpose().map(SparseVector::from_row)
        }

        /// The inverse of [`slice`](Self::slice): a matrix of `shape` that has only these entries,
        /// in the given rows and columns. With [`lazy`](Self::lazy), it assigns under a mask or accumulator.
        try try_embed, "Fails unless the selection has this matrix's shape, and repeats no position.";
        #[must_use]
        fn embed(&self, shape: [u64; 2], rows: impl Into<Selector>, cols: impl Into<Selector>) -> Self {
            let (rows, cols) = Self::places(shape, rows.into(), cols.into())?;
            self.0.embed(shape, &rows, &cols).map(Self::from_labelled)
        }

        /// Makes the entries in the given rows and columns those of `part`.
        try try_assign, "Fails as [`try_embed`](Self::try_embed) does, and has then changed nothing.";
        fn assign(&mut self, rows: impl Into<Selector>, cols: impl Into<Selector>, part: &Self) -> () {
            let (rows, cols) = Self::places(self.shape(), rows.into(), cols.into())?;
            *self = Self::from_labelled(self.0.assigned(&rows, &cols, &part.0)?.replacing(&self.0)?);
            Ok(())
        }

        /// The Kronecker product: a copy of `other` for each entry here, with `op` of the two values.
        try try_kron, "Fails if a side would be longer than `u64::MAX`, past the memory limit, or if cancelled.";
        fn kron[U: Element, F: BinaryOp<T, U>](&self, other: &Sparse<U>, op: F) -> Sparse<F::Output> {
            self.0.kronecker(&other.0, |left, right, plan| left.paired(right, plan, &op)).map(Sparse::from_labelled)
        }

        /// For each entry of the product, the `k` whose term wins: the smallest, of a tie.
        try try_via, "Fails as [`try_matmul`](Self::try_matmul) does.";
        fn via[U: Element](
            &self, other: &Sparse<U>, semiring: impl Semiring<T, U, Output: PartialEq> + Selective
        ) -> Sparse<u64> {
            let inner = self.0.cols();
            self.0
                .contract(&other.0, Wanted::ALL, |a, b, meeting| a.via(b, meeting, &semiring)?.map(|&k| inner.at(k as usize)))
                .map(Sparse::from_labelled)
        }

        /// For each entry of the product under any semiring, the set of every `k` that gives it a term.
        try try_via_all, "Fails as [`try_matmul`](Self::try_matmul) does.";
        fn via_all[U: Element](&self, other: &Sparse<U>) -> Sparse<Set<u64>> {
            let inner = self.0.cols();
            self.0.contributors(&other.0, &|k| inner.at(k)).map(Sparse::from_labelled)
        }
    }
}

/// Reductions along an axis, and the places of extremes.
impl<T: Element> Sparse<T> {
    reduction_methods!(axis [D: Direction] D => vector_of);
    statistics_methods!(axis [D: Direction] D => vector_of);

    fn per_line<D: Direction, U: Element>(
        &self,
        _: D,
        line: impl FnOnce(&Csr<T>, bool) -> Result<Csr<U>>,
    ) -> Result<SparseVector<U>> {
        let kept = if D::ROWWISE { self.0.rows() } else { self.0.cols() };
        Labelled::new(Unit, kept.clone(), line(self.0.cells(), D::ROWWISE)?).map(SparseVector::from_labelled)
    }

    fn reduce_axis_with<D: Direction, F: Reduction<T>>(&self, axis: D, rule: F) -> Result<SparseVector<F::Output>> {
        self.per_line(axis, |cells, rowwise| cells.reduce_axis(rowwise, &rule))
    }
}

impl<T: Element + PartialOrd> Sparse<T> {
    fn extreme(&self, greatest: bool) -> Result<[u64; 2]> {
        self.0.cells().extreme_cell(greatest).map(|(row, col)| [self.0.rows().at(row), self.0.cols().at(col)])
    }

    fn extremes<D: Direction>(&self, axis: D, greatest: bool) -> Result<SparseVector<u64>> {
        let other = if D::ROWWISE { self.0.cols() } else { self.0.rows() };
        self.per_line(axis, |cells, rowwise| cells.extreme_places(rowwise, greatest)?.map(|&i| other.at(i as usize)))
    }

    twins! {
        /// Where the least entry is. The first NaN wins, and otherwise the first of a tie.
        try try_argmin, "Fails if there are no entries.";
        fn argmin(&self) -> [u64; 2] { self.extreme(false) }

        /// Where the greatest entry is, as for [`argmin`](Self::argmin).
        try try_argmax, "Fails if there are no entries.";
        fn argmax(&self) -> [u64; 2] { self.extreme(true) }

        /// The column of each row's least entry, or the row of each column's.
        try try_argmin_axis, "Fails past the memory limit, or if cancelled.";
        fn argmin_axis[D: Direction](&self, axis: D) -> SparseVector<u64> { self.extremes(axis, false) }

        /// The column of each row's greatest entry, or the row of each column's.
        try try_argmax_axis, "Fails past the memory limit, or if cancelled.";
        fn argmax_axis[D: Direction](&self, axis: D) -> SparseVector<u64> { self.extremes(axis, true) }
    }
}

impl<T: Element> ops::Index<[u64; 2]> for Sparse<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, [row, col]: [u64; 2]) -> &T {
        self.get(row, col).ok_or_else(|| Error::absent(format!("[{row}, {col}]"))).or_panic()
    }
}
