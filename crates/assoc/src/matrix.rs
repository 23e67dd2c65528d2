//! The associative array.

use std::borrow::Borrow;
use std::ops;

use semilink_algebra::{Element, Error, OrPanic, Reduction, Result, Selective, Semiring};
use semilink_dense::{Columnwise, Rowwise, reduction_methods};
use semilink_sparse::csr::Grouping;
use semilink_sparse::{
    Csr, Direction, Entries, Labelled, Sparse, Unit, Wanted, entry_methods, factors, statistics_methods,
};

use crate::{AssocVector, Collector, Key, Keys};

/// A sparse matrix whose rows are keys of type `R` and whose columns are keys of type `C`.
///
/// Operands are lined up by key, so any two of the same key types can be added or multiplied. An
/// array has only the keys that have entries. All else follows the rules of [`Sparse`].
pub struct Assoc<R: Key + ?Sized, C: Key + ?Sized, T>(Labelled<Keys<R>, Keys<C>, Csr<T>>);

entry_methods!(Assoc[Keys<R>, Keys<C>], R: Key, C: Key);
factors!(Assoc, AssocVector, R K C: Key);

/// [`Rowwise`] or [`Columnwise`], with the keys that a reduction in that direction keeps.
pub trait KeyedDirection<R: Key + ?Sized, C: Key + ?Sized>: Direction {
    /// `R` or `C`.
    type Key: Key + ?Sized;

    #[doc(hidden)]
    fn kept<'a>(rows: &'a Keys<R>, cols: &'a Keys<C>) -> &'a Keys<Self::Key>;
}

impl<R: Key + ?Sized, C: Key + ?Sized> KeyedDirection<R, C> for Rowwise {
    type Key = R;

    fn kept<'a>(rows: &'a Keys<R>, _: &'a Keys<C>) -> &'a Keys<R> {
        rows
    }
}

impl<R: Key + ?Sized, C: Key + ?Sized> KeyedDirection<R, C> for Columnwise {
    type Key = C;

    fn kept<'a>(_: &'a Keys<R>, cols: &'a Keys<C>) -> &'a Keys<C> {
        cols
    }
}

macro_rules! vector_of {
    ($value:ty) => { AssocVector<D::Key, $value> };
}

impl<R: Key + ?Sized, C: Key + ?Sized, T: Element> Assoc<R, C, T> {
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
        let (mut rows, mut cols, mut values) = (R::Collector::default(), C::Collector::default(), Vec::new());
        for (row, col, value) in triples {
            rows.push(row.borrow());
            cols.push(col.borrow());
            values.push(value);
        }
        let (rows, cols) = (Keys::from_collector(rows)?, Keys::from_collector(cols)?);
        Labelled::build(rows, cols, may_repeat, |grouping| cells(grouping, &values)).map(Self)
    }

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

    /// The value of an entry, if there is one. `array[(row, col)]` panics if there is not.
    pub fn get(&self, row: &R, col: &C) -> Option<&T> {
        self.0.value_at(self.rows().position(row), self.cols().position(col))
    }

    /// The row key, column key and value of each entry, in the order of the keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&R, &C, &T)> + Clone {
        self.0.entries().map(|(row, col, value)| (&self.rows()[row], &self.cols()[col], value))
    }

    /// The same entries at the positions of their keys, without a copy.
    pub fn to_sparse(&self) -> Sparse<T> {
        Sparse::from_labelled(self.0.to_matrix())
    }

    /// Rows and columns exchanged. It panics where [`try_transpose`](Self::try_transpose) fails.
    #[track_caller]
    pub fn transpose(&self) -> Assoc<C, R, T> {
        self.try_transpose().or_panic()
    }

    /// Like [`transpose`](Self::transpose). Fails past the memory limit, or if cancelled.
    pub fn try_transpose(&self) -> Result<Assoc<C, R, T>> {
        self.0.transpose().map(Assoc)
    }

    /// For each entry of the product, the key `k` whose term wins: the smallest, of a tie. It
    /// panics where [`try_via`](Self::try_via) fails.
    #[track_caller]
    pub fn via<D: Key + ?Sized, U: Element>(
        &self,
        other: &Assoc<C, D, U>,
        semiring: impl Semiring<T, U, Output: PartialEq> + Selective,
    ) -> Assoc<R, D, C::Value> {
        self.try_via(other, semiring).or_panic()
    }

    /// Like [`via`](Self::via). Fails as [`try_matmul`](Self::try_matmul) does.
    pub fn try_via<D: Key + ?Sized, U: Element>(
        &self,
        other: &Assoc<C, D, U>,
        semiring: impl Semiring<T, U, Output: PartialEq> + Selective,
    ) -> Result<Assoc<R, D, C::Value>> {
        let keys: Vec<_> = self.cols().iter().map(C::to_value).collect();
        let key = |&winner: &u32| keys[winner as usize].clone();
        self.0.contract(&other.0, Wanted::ALL, |a, b, meeting| a.via(b, meeting, &semiring)?.map(key)).map(Assoc)
    }

    reduction_methods!(axis [D: KeyedDirection<R, C>] D => vector_of);
    statistics_methods!(axis [D: KeyedDirection<R, C>] D => vector_of);

    fn per_line<D: KeyedDirection<R, C>, U: Element>(
        &self,
        _: D,
        line: impl FnOnce(&Csr<T>, bool) -> Result<Csr<U>>,
    ) -> Result<AssocVector<D::Key, U>> {
        let kept = D::kept(self.rows(), self.cols()).clone();
        Labelled::new(Unit, kept, line(self.0.cells(), D::ROWWISE)?).map(AssocVector)
    }

    fn reduce_axis_with<D: KeyedDirection<R, C>, F: Reduction<T>>(
        &self,
        axis: D,
        rule: F,
    ) -> Result<AssocVector<D::Key, F::Output>> {
        self.per_line(axis, |cells, rowwise| cells.reduce_axis(rowwise, &rule))
    }
}

impl<R: Key + ?Sized, C: Key + ?Sized, T: Element> ops::Index<(&R, &C)> for Assoc<R, C, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, (row, col): (&R, &C)) -> &T {
        self.get(row, col).ok_or_else(|| Error::absent(format!("[{row:?}, {col:?}]"))).or_panic()
    }
}
