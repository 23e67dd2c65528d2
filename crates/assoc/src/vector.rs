//! The keyed vector.

use std::borrow::Borrow;
use std::ops;

use semilink_algebra::{Element, Error, OrPanic, Reduction, Result};
use semilink_sparse::csr::Grouping;
use semilink_sparse::{Csr, Labelled, Unit, entry_methods};

use crate::{Collector, Key, Keys};

/// One value for each of some keys, by the rules of [`Assoc`](crate::Assoc).
pub struct AssocVector<K: Key + ?Sized, T>(pub(crate) Labelled<Unit, Keys<K>, Csr<T>>);

entry_methods!(AssocVector[Unit, Keys<K>], K: Key);

impl<K: Key + ?Sized, T: Element> AssocVector<K, T> {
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
        let (mut keys, mut values) = (K::Collector::default(), Vec::new());
        for (key, value) in pairs {
            keys.push(key.borrow());
            values.push(value);
        }
        Labelled::build((Unit, vec![0; values.len()].into()), Keys::from_collector(keys)?, may_repeat, |grouping| {
            cells(grouping, &values)
        })
        .map(Self)
    }

    /// The keys.
    pub fn keys(&self) -> &Keys<K> {
        self.0.cols()
    }

    /// The number of keys.
    pub fn shape(&self) -> [u64; 1] {
        [self.keys().len() as u64]
    }

    /// The value for `key`, if there is one. `vector[key]` panics if there is not.
    pub fn get(&self, key: &K) -> Option<&T> {
        self.0.value_at(Some(0), self.keys().position(key))
    }

    /// Each key and its value, in the order of the keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &T)> + Clone {
        self.keys().iter().zip(self.0.cells().values().iter())
    }
}

impl<K: Key + ?Sized, T: Element> ops::Index<&K> for AssocVector<K, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, key: &K) -> &T {
        self.get(key).ok_or_else(|| Error::absent(format!("[{key:?}]"))).or_panic()
    }
}
