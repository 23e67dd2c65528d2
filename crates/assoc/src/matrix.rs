//! The associative array.

use std::borrow::Borrow;
use std::ops;

use semilink_algebra::op::Last;
use semilink_algebra::{Element, Error, OrPanic, Reduction, Result, Selective, Semiring, Set};
use semilink_dense::{Columnwise, Rowwise, reduction_methods, twins};
use semilink_kernel::{Buffer, Context};
use semilink_sparse::csr::Grouping;
use semilink_sparse::{
    Cells, Chosen, Csr, Direction, Edited, Entries, Labelled, Pattern, Sparse, Unit, Wanted, entry_methods, factors,
    statistics_methods,
};

use crate::{AssocVector, Key, KeySelector, Keys, Listing};

/// A sparse matrix whose rows are keys of type `R` and whose columns are keys of type `C`.
///
/// Operands are lined up by key, so any two of the same key types can be added or multiplied. An
/// array has only the keys that have entries. All else follows the rules of [`Sparse`].
pub struct Assoc<R: Key + ?Sized, C: Key + ?Sized, T>(Edited<Keys<R>, Keys<C>, T>);

entry_methods!(Assoc[Keys<R>, Keys<C>], R: Key, C: Key);
factors!(Assoc, AssocVector, R K C: Key);

/// [`Rowwise`] or [`Columnwise`], with the keys that a reduction in that direction keeps.
pub trait KeyedDirection<R: Key + ?Sized, C: Key + ?Sized>: Direction {
    /// `R` or `C`.
    type Key: Key + ?Sized;
    /// The other one.
    type Reduced: Key + ?Sized;

    #[doc(hidden)]
    fn split<'a>(rows: &'a Keys<R>, cols: &'a Keys<C>) -> (&'a Keys<Self::Key>, &'a Keys<Self::Reduced>);
}

impl<R: Key + ?Sized, C: Key + ?Sized> KeyedDirection<R, C> for Rowwise {
    type Key = R;
    type Reduced = C;

    fn split<'a>(rows: &'a Keys<R>, cols: &'a Keys<C>) -> (&'a Keys<R>, &'a Keys<C>) {
        (rows, cols)
    }
}

impl<R: Key + ?Sized, C: Key + ?Sized> KeyedDirection<R, C> for Columnwise {
    type Key = C;
    type Reduced = R;

    fn split<'a>(rows: &'a Keys<R>, cols: &'a Keys<C>) -> (&'a Keys<C>, &'a Keys<R>) {
        (cols, rows)
    }
}

macro_rules! vector_of {
    ($value:ty) => { AssocVector<D::Key, $value> };
}

type Axis<K> = (Keys<K>, Buffer<u32>);

/// The keys of some entries, numbered, and their values.
pub(crate) fn listed<R: Key + ?Sized, C: Key + ?Sized, V>(
    triples: impl IntoIterator<Item = (impl Borrow<R>, impl Borrow<C>, V)>,
) -> Result<(Axis<R>, Axis<C>, Vec<V>)> {
    let (mut rows, mut cols, mut values) = (Listing::default(), Listing::default(), Vec::new());
    for (row, col, value) in triples {
        rows.push(row.borrow());
        cols.push(col.borrow());
        values.push(value);
    }
    Ok((rows.numbered()?, cols.numbered()?, values))
}

/// The array with no entries.
impl<R: Key + ?Sized, C: Key + ?Sized, T: Element> Default for Assoc<R, C, T> {
    fn default() -> Self {
        let cells = Csr::new(Pattern::full(0, 0), Buffer::from(Vec::new()));
        Self::from_labelled(
            Context::run_unlimited(|| Labelled::new(Keys::default(), Keys::default(), cells)).or_panic(),
        )
    }
}

/// Making one.
impl<R: Key + ?Sized, C: Key + ?Sized, T: Element> Assoc<R, C, T> {
    /// The array with no entries.
    pub fn new() -> Self {
        Self::default()
    }

    /// The array with the given (row key, column key, value) entries, in any order.
    ///
    /// Fails on an entry given twice.
    pub fn from_triples(triples: impl IntoIterator<Item = (impl Borrow<R>, impl Borrow<C>, T)>) -> Result<Self> {
        Self::build(triples, false, Grouping::first)
    }

    /// Like [`from_triples`](Self::from_triples), merging the values of an entry that is given
    /// more than once by `rule`, in the order given.
    pub fn from_triples_with<V: Element>(
        triples: impl IntoIterator<Item = (impl Borrow<R>, impl Borrow<C>, V)>,
        rule: impl Reduction<V, Output = T>,
    ) -> Result<Self> {
        Self::build(triples, true, |grouping, values| grouping.merge(|i| values[i].clone(), &rule))
    }

    fn build<V>(
        triples: impl IntoIterator<Item = (impl Borrow<R>, impl Borrow<C>, V)>,
        may_repeat: bool,
        cells: impl FnOnce(&Grouping, &[V]) -> Result<Csr<T>>,
    ) -> Result<Self> {
        let (rows, cols, values) = listed(triples)?;
        Labelled::build(rows, cols, may_repeat, |grouping| cells(grouping, &values)).map(Self::from_labelled)
    }

    /// `one`, the semiring's, at each (row key, column key). A product with it renames keys.
    ///
    /// Fails if a row key or a column key is given twice.
    pub fn permutation(pairs: impl IntoIterator<Item = (impl Borrow<R>, impl Borrow<C>)>, one: T) -> Result<Self> {
        let (rows, cols, _) = listed(pairs.into_iter().map(|(row, col)| (row, col, ())))?;
        let pattern = crate::link::permutation(rows, cols)?;
        pattern.with_cells(Csr::uniform(pattern.pattern().clone(), one)).map(Self::from_labelled)
    }
}

impl<K: Key + ?Sized, T: Element> Assoc<K, K, T> {
    /// `one`, the semiring's, at `(key, key)` for each key. A product with it selects those keys.
    ///
    /// Fails past the memory limit.
    pub fn identity(keys: impl IntoIterator<Item = impl Borrow<K>>, one: T) -> Result<Self> {
        let (keys, _) = Keys::numbering(keys)?;
        let cells = Csr::uniform(Pattern::diagonal(keys.len())?, one);
        Labelled::new(keys.clone(), keys, cells).map(Self::from_labelled)
    }

    twins! {
        /// The entries whose row key is their column key.
        try try_diagonal, "Fails past the memory limit, or if cancelled.";
        fn diagonal(&self) -> AssocVector<K, T> {
            crate::link::diagonal(&self.0, Unit).map(AssocVector::from_labelled)
        }
    }
}

/// Its entries.
impl<R: Key + ?Sized, C: Key + ?Sized, T: Element> Assoc<R, C, T> {
    /// The keys of the rows that have entries.
    pub fn rows(&self) -> &Keys<R> {
        self.0.rows()
    }

    /// The keys of the columns that have entries.
    pub fn cols(&self) -> &Keys<C> {
        self.0.cols()
    }

    /// The number of row keys and of column keys.
    pub fn shape(&self) -> [u64; 2] {
        [self.rows().len() as u64, self.cols().len() as u64]
    }

    /// The value of an entry, if there is one.
    pub fn get(&self, row: &R, col: &C) -> Option<&T> {
        match self.0.unedited() {
            Some(array) => array.value_at(array.rows().position(row), array.cols().position(col)),
            None => self.0.get(&(row.to_value(), col.to_value())),
        }
    }

    /// The fallible form of `array[(row, col)]`. For an unknown key, the error suggests near ones.
    pub fn try_get(&self, row: &R, col: &C) -> Result<&T> {
        self.get(row, col).ok_or_else(|| {
            let hint = self.rows().explain_unknown(row).or_else(|| self.cols().explain_unknown(col));
            Error::absent_with(format!("[{row:?}, {col:?}]"), hint)
        })
    }

    /// The row key, column key and value of each entry, in the order of the keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&R, &C, &T)> + Clone {
        let array = self.as_labelled();
        array.entries().map(|(row, col, value)| (&array.rows()[row], &array.cols()[col], value))
    }

    /// Removes a cell's entry, if it has one, and returns its value. A key goes with its last entry.
    /// It costs what [`set`](Self::set) does.
    pub fn remove(&mut self, row: &R, col: &C) -> Option<T> {
        self.0.change((row.to_value(), col.to_value()), None).expect("a removal takes no memory")
    }

    /// The same entries at the positions of their keys, without a copy.
    pub fn to_sparse(&self) -> Sparse<T> {
        Sparse::from_labelled(self.0.to_matrix())
    }

    twins! {
        /// Gives a cell an entry, whether or not its keys are new, and returns the value that it had.
        /// Changes wait as they do for [`Sparse::set`].
        try try_set, "Fails past the memory limit.";
        fn set(&mut self, row: &R, col: &C, value: T) -> Option<T> {
            self.0.change((row.to_value(), col.to_value()), Some(value))
        }

        /// `f` of each entry's row key, column key and value.
        try try_map_indexed, "Fails past the memory limit, or if cancelled.";
        fn map_indexed[U: Element](&self, f: impl Fn(&R, &C, T) -> U + Sync) -> Assoc<R, C, U> {
            let (rows, cols) = (self.rows(), self.cols());
            let cells = self.0.cells().map_cells(|row, col, value| f(&rows[row], &cols[col], value.clone()))?;
            self.0.with_cells(cells).map(Assoc::from_labelled)
        }

        /// The entries whose row key, column key and value satisfy `keep`.
        try try_select_indexed, "Fails past the memory limit, or if cancelled.";
        #[must_use]
        fn select_indexed(&self, keep: impl Fn(&R, &C, &T) -> bool + Sync) -> Self {
            let (rows, cols, values) = (self.rows(), self.cols(), self.0.cells().values());
            let cells = self.0.cells().filter_cells(|entry, row, col| keep(&rows[row], &cols[col], &values[entry]))?;
            self.0.with_cells(cells).map(Self::from_labelled)
        }
    }
}

/// Its parts and rearrangements.
impl<R: Key + ?Sized, C: Key + ?Sized, T: Element> Assoc<R, C, T> {
    fn chosen(&self, rows: &KeySelector<'_, R>, cols: &KeySelector<'_, C>) -> Result<(Chosen, Chosen)> {
        Ok((rows.among(self.rows(), 0)?, cols.among(self.cols(), 1)?))
    }

    twins! {
        /// Rows and columns exchanged.
        try try_transpose, "Fails past the memory limit, or if cancelled.";
        fn transpose(&self) -> Assoc<C, R, T> {
            self.0.transpose().map(Assoc::from_labelled)
        }

        /// [`transpose`](Self::transpose), made once and then kept, as for [`Sparse::t`].
        try try_t, "Fails past the memory limit, or if cancelled.";
        fn t(&self) -> Assoc<C, R, T> {
            self.0.cached_transpose().map(Assoc::from_labelled)
        }

        /// The entries in the selected rows and columns.
        ///
        /// It costs what the entries of those rows do. A few columns cost what theirs do once the transpose
        /// is kept, which it is after [`t`](Self::t) or the fifth such selection.
        try try_slice, "Fails on a listed position past the keys, past the memory limit, or if cancelled.";
        #[must_use]
        fn slice['a](&self, rows: impl Into<KeySelector<'a, R>>, cols: impl Into<KeySelector<'a, C>>) -> Self {
            let (rows, cols) = self.chosen(&rows.into(), &cols.into())?;
            self.0.part(&rows, &cols).map(Self::from_labelled)
        }

        /// The entries that [`slice`](Self::slice) leaves out.
        try try_without, "Fails as [`try_slice`](Self::try_slice) does.";
        #[must_use]
        fn without['a](&self, rows: impl Into<KeySelector<'a, R>>, cols: impl Into<KeySelector<'a, C>>) -> Self {
            let (rows, cols) = self.chosen(&rows.into(), &cols.into())?;
            self.0.without_part(&rows, &cols).map(Self::from_labelled)
        }

        /// Removes the entries in the selected rows and columns, and sets those of `part`, which keep their keys.
        try try_assign,
            "Fails if `part` has a key outside the selection, or as [`try_slice`](Self::try_slice) does, and has \
            then changed nothing.";
        fn assign['a](&mut self, rows: impl Into<KeySelector<'a, R>>, cols: impl Into<KeySelector<'a, C>>, part: &Self) -> () {
            let (rows, cols) = (rows.into(), cols.into());
            rows.check_covers(part.rows(), self.rows(), 0).and(cols.check_covers(part.cols(), self.cols(), 1))?;
            let rest = self.try_without(rows, cols)?.try_union(part, Last)?;
            *self = Self::from_labelled(rest.as_labelled().clone().replacing(&self.0)?);
            Ok(())
        }

        /// One row, which is empty if its key is unknown.
        try try_row, "Fails past the memory limit, or if cancelled.";
        fn row(&self, row: &R) -> AssocVector<C, T> {
            AssocVector::from_line(self.try_slice(row, ..)?.as_labelled())
        }

        /// One column, which is empty if its key is unknown.
        try try_col, "Fails past the memory limit, or if cancelled.";
        fn col(&self, col: &C) -> AssocVector<R, T> {
            AssocVector::from_line(&self.try_slice(.., col)?.0.transpose()?)
        }

        /// For each entry of the product, the key `k` whose term wins: the smallest, of a tie.
        try try_via, "Fails as [`try_matmul`](Self::try_matmul) does.";
        fn via[D: Key + ?Sized, U: Element](
            &self, other: &Assoc<C, D, U>, semiring: impl Semiring<T, U, Output: PartialEq> + Selective
        ) -> Assoc<R, D, C::Value> {
            let keys: Vec<_> = self.cols().iter().map(C::to_value).collect();
            let key = |&winner: &u32| keys[winner as usize].clone();
            self.0
                .contract(&other.0, Wanted::ALL, |a, b, meeting| a.via(b, meeting, &semiring)?.map(key))
                .map(Assoc::from_labelled)
        }

        /// For each entry of the product under any semiring, the set of every key `k` that gives it a term.
        try try_via_all, "Fails as [`try_matmul`](Self::try_matmul) does.";
        fn via_all[D: Key + ?Sized, U: Element](&self, other: &Assoc<C, D, U>) -> Assoc<R, D, Set<C::Value>> {
            let keys: Vec<_> = self.cols().iter().map(C::to_value).collect();
            self.0.contributors(&other.0, &|k| keys[k].clone()).map(Assoc::from_labelled)
        }
    }
}

/// Reductions along an axis.
impl<R: Key + ?Sized, C: Key + ?Sized, T: Element> Assoc<R, C, T> {
    reduction_methods!(axis [D: KeyedDirection<R, C>] D => vector_of);
    statistics_methods!(axis [D: KeyedDirection<R, C>] D => vector_of);

    fn per_line<D: KeyedDirection<R, C>, U: Element>(
        &self,
        _: D,
        line: impl FnOnce(&Csr<T>, bool) -> Result<Csr<U>>,
    ) -> Result<AssocVector<D::Key, U>> {
        let kept = D::split(self.rows(), self.cols()).0.clone();
        Labelled::new(Unit, kept, line(self.0.cells(), D::ROWWISE)?).map(AssocVector::from_labelled)
    }

    fn reduce_axis_with<D: KeyedDirection<R, C>, F: Reduction<T>>(
        &self,
        axis: D,
        rule: F,
    ) -> Result<AssocVector<D::Key, F::Output>> {
        self.per_line(axis, |cells, rowwise| cells.reduce_axis(rowwise, &rule))
    }
}

/// For each key that a direction keeps, a key of the other axis.
type Winners<D, R, C> =
    AssocVector<<D as KeyedDirection<R, C>>::Key, <<D as KeyedDirection<R, C>>::Reduced as Key>::Value>;

/// The keys of extremes.
impl<R: Key + ?Sized, C: Key + ?Sized, T: Element + PartialOrd> Assoc<R, C, T> {
    fn extreme(&self, greatest: bool) -> Result<(&R, &C)> {
        self.0.cells().extreme_cell(greatest).map(|(row, col)| (&self.rows()[row], &self.cols()[col]))
    }

    fn extremes<D: KeyedDirection<R, C>>(&self, axis: D, greatest: bool) -> Result<Winners<D, R, C>> {
        let (_, other) = D::split(self.rows(), self.cols());
        let key = |&i: &u32| other[i as usize].to_value();
        self.per_line(axis, |cells, rowwise| cells.extreme_places(rowwise, greatest)?.map(key))
    }

    twins! {
        /// The keys of the least entry. The first NaN wins, and otherwise the smallest keys of a tie.
        try try_argmin, "Fails if there are no entries.";
        fn argmin(&self) -> (&R, &C) { self.extreme(false) }

        /// The keys of the greatest entry, as for [`argmin`](Self::argmin).
        try try_argmax, "Fails if there are no entries.";
        fn argmax(&self) -> (&R, &C) { self.extreme(true) }

        /// The column key of each row's least entry, or the row key of each column's.
        try try_argmin_axis, "Fails past the memory limit, or if cancelled.";
        fn argmin_axis[D: KeyedDirection<R, C>](&self, axis: D) -> Winners<D, R, C> { self.extremes(axis, false) }

        /// The column key of each row's greatest entry, or the row key of each column's.
        try try_argmax_axis, "Fails past the memory limit, or if cancelled.";
        fn argmax_axis[D: KeyedDirection<R, C>](&self, axis: D) -> Winners<D, R, C> { self.extremes(axis, true) }
    }
}

impl<R: Key + ?Sized, C: Key + ?Sized, T: Element> ops::Index<(&R, &C)> for Assoc<R, C, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, (row, col): (&R, &C)) -> &T {
        self.try_get(row, col).or_panic()
    }
}
