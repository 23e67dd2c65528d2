//! The keyed vector.

use std::borrow::Borrow;
use std::ops;

use semilink_algebra::op::Last;
use semilink_algebra::{Element, Error, OrPanic, Reduction, Result};
use semilink_dense::twins;
use semilink_kernel::Context;
use semilink_sparse::csr::Grouping;
use semilink_sparse::{Cells, Chosen, Csr, Edited, Entries, Labelled, Labels, Pattern, Unit, entry_methods};

use crate::{Assoc, Key, KeySelector, Keys, Listing};

/// One value for each of some keys, by the rules of [`Assoc`].
pub struct AssocVector<K: Key + ?Sized, T>(Edited<Unit, Keys<K>, T>);

entry_methods!(AssocVector[Unit, Keys<K>], K: Key);

/// The vector with no entries.
impl<K: Key + ?Sized, T: Element> Default for AssocVector<K, T> {
    fn default() -> Self {
        Context::run_unlimited(|| Self::from_pairs(Vec::<(K::Value, T)>::new())).or_panic()
    }
}

impl<K: Key + ?Sized, T: Element> AssocVector<K, T> {
    /// The vector with no entries.
    pub fn new() -> Self {
        Self::default()
    }

    /// The vector with the given (key, value) entries, in any order. Fails on a key given twice.
    pub fn from_pairs(pairs: impl IntoIterator<Item = (impl Borrow<K>, T)>) -> Result<Self> {
        Self::build(pairs, false, Grouping::first)
    }

    /// Like [`from_pairs`](Self::from_pairs), merging the values of a key that is given more than
    /// once by `rule`, in the order given.
    pub fn from_pairs_with<V: Element>(
        pairs: impl IntoIterator<Item = (impl Borrow<K>, V)>,
        rule: impl Reduction<V, Output = T>,
    ) -> Result<Self> {
        Self::build(pairs, true, |grouping, values| grouping.merge(|i| values[i].clone(), &rule))
    }

    fn build<V>(
        pairs: impl IntoIterator<Item = (impl Borrow<K>, V)>,
        may_repeat: bool,
        cells: impl FnOnce(&Grouping, &[V]) -> Result<Csr<T>>,
    ) -> Result<Self> {
        let (mut keys, mut values) = (Listing::default(), Vec::new());
        for (key, value) in pairs {
            keys.push(key.borrow());
            values.push(value);
        }
        Labelled::build((Unit, vec![0; values.len()].into()), keys.numbered()?, may_repeat, |grouping| {
            cells(grouping, &values)
        })
        .map(Self::from_labelled)
    }

    /// The entries of an array that has at most one row.
    pub(crate) fn from_line(line: &Labelled<impl Labels, Keys<K>, Csr<T>>) -> Result<Self> {
        let cells = line.cells().with_pattern(Pattern::full(1, line.cols().len()));
        Labelled::new(Unit, line.cols().clone(), cells).map(Self::from_labelled)
    }

    /// The keys.
    pub fn keys(&self) -> &Keys<K> {
        self.0.cols()
    }

    /// The number of keys.
    pub fn shape(&self) -> [u64; 1] {
        [self.keys().len() as u64]
    }

    /// The value for `key`, if there is one.
    pub fn get(&self, key: &K) -> Option<&T> {
        match self.0.unedited() {
            Some(vector) => vector.value_at(Some(0), vector.cols().position(key)),
            None => self.0.get(&((), key.to_value())),
        }
    }

    /// The fallible form of `vector[key]`. The error suggests near keys.
    pub fn try_get(&self, key: &K) -> Result<&T> {
        self.get(key).ok_or_else(|| Error::absent_with(format!("[{key:?}]"), self.keys().suggest(key)))
    }

    /// Removes a key, and returns the value that it had.
    pub fn remove(&mut self, key: &K) -> Option<T> {
        self.0.change(((), key.to_value()), None).expect("a removal takes no memory")
    }

    /// Each key and its value, in the order of the keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &T)> + Clone {
        self.keys().iter().zip(self.0.cells().values().iter())
    }

    twins! {
        /// Gives a key a value, and returns the one that it had. See [`Assoc::set`].
        try try_set, "Fails past the memory limit.";
        fn set(&mut self, key: &K, value: T) -> Option<T> {
            self.0.change(((), key.to_value()), Some(value))
        }

        /// `f` of each key and its value.
        try try_map_indexed, "Fails past the memory limit, or if cancelled.";
        fn map_indexed[U: Element](&self, f: impl Fn(&K, T) -> U + Sync) -> AssocVector<K, U> {
            let keys = self.keys();
            let cells = self.0.cells().map_cells(|_, i, value| f(&keys[i], value.clone()))?;
            self.0.with_cells(cells).map(AssocVector::from_labelled)
        }

        /// The entries whose key and value satisfy `keep`.
        try try_select_indexed, "Fails past the memory limit, or if cancelled.";
        #[must_use]
        fn select_indexed(&self, keep: impl Fn(&K, &T) -> bool + Sync) -> Self {
            let (keys, values) = (self.keys(), self.0.cells().values());
            self.0.with_cells(self.0.cells().filter(|i| keep(&keys[i], &values[i]))?).map(Self::from_labelled)
        }

        /// The entries with the selected keys.
        try try_slice, "Fails on a listed position past the keys, past the memory limit, or if cancelled.";
        #[must_use]
        fn slice['a](&self, keys: impl Into<KeySelector<'a, K>>) -> Self {
            self.0.part(&Chosen::All, &keys.into().among(self.keys(), 0)?).map(Self::from_labelled)
        }

        /// The entries that [`slice`](Self::slice) leaves out.
        try try_without, "Fails as [`try_slice`](Self::try_slice) does.";
        #[must_use]
        fn without['a](&self, keys: impl Into<KeySelector<'a, K>>) -> Self {
            self.0.without_part(&Chosen::All, &keys.into().among(self.keys(), 0)?).map(Self::from_labelled)
        }

        /// Removes the selected keys, and sets those of `part`.
        try try_assign, "Fails as [`Assoc::try_assign`] does.";
        fn assign['a](&mut self, keys: impl Into<KeySelector<'a, K>>, part: &Self) -> () {
            let keys = keys.into();
            keys.check_covers(part.keys(), self.keys(), 0)?;
            *self = self.try_without(keys)?.try_union(part, Last)?;
            Ok(())
        }

        /// The array that has each value at `(key, key)`.
        try try_diag, "Fails past the memory limit.";
        fn diag(&self) -> Assoc<K, K, T> {
            crate::link::diag(&self.0).map(Assoc::from_labelled)
        }

        /// The key of the least value. The first NaN wins, and otherwise the smallest key of a tie.
        try try_argmin, "Fails if there are no entries.";
        fn argmin(&self) -> &K where [T: PartialOrd] {
            self.0.cells().extreme_cell(false).map(|(_, i)| &self.keys()[i])
        }

        /// The key of the greatest value, as for [`argmin`](Self::argmin).
        try try_argmax, "Fails if there are no entries.";
        fn argmax(&self) -> &K where [T: PartialOrd] {
            self.0.cells().extreme_cell(true).map(|(_, i)| &self.keys()[i])
        }
    }
}

impl<K: Key + ?Sized, T: Element> ops::Index<&K> for AssocVector<K, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, key: &K) -> &T {
        self.try_get(key).or_panic()
    }
}
