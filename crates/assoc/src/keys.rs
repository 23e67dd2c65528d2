//! A sorted, shared set of keys.

use std::fmt;
use std::sync::Arc;

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, sort};
use semilink_sparse::csr::NONE;
use semilink_sparse::{Labels, Merge, Side};

use crate::{Collector, Key};

/// The keys of an array's rows or columns, distinct and in ascending order.
///
/// Clones share them, and arrays that share their keys need no alignment.
pub struct Keys<K: Key + ?Sized> {
    store: Arc<K::Store>,
    len: usize,
}

impl<K: Key + ?Sized> Clone for Keys<K> {
    fn clone(&self) -> Self {
        Self { store: Arc::clone(&self.store), len: self.len }
    }
}

impl<K: Key + ?Sized> Keys<K> {
    /// The number of keys.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The keys in ascending order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &K> + DoubleEndedIterator + Clone {
        (0..self.len).map(|i| &self[i])
    }

    /// How many keys come before `key`, if it is one of them.
    pub fn position(&self, key: &K) -> Option<usize> {
        let place = self.partition_point(|other| other < key);
        (place < self.len && self[place] == *key).then_some(place)
    }

    /// The number of keys for which `before` holds, given that those come first.
    #[doc(hidden)]
    pub fn partition_point(&self, before: impl Fn(&K) -> bool) -> usize {
        let (mut low, mut high) = (0, self.len);
        while low < high {
            let middle = low.midpoint(high);
            if before(&self[middle]) { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// The keys that were collected, and for each entry the position of its key.
    #[doc(hidden)]
    pub fn from_collector(collector: K::Collector) -> Result<(Self, Buffer<u32>)> {
        let (met, count, numbers) = collector.into_parts();
        if count > NONE as usize {
            return Err(Error::too_large(&[count]));
        }
        let mut order: Vec<_> = (0..count as u32).map(|number| (K::stored(&met, number as usize), number)).collect();
        sort::unstable_by(&mut order, &|a, b| a.0.cmp(b.0))?;
        let mut positions = vec![0; count];
        let keys = Self::from_sorted(order.chunk_by(|a, b| a.0 == b.0).zip(0..).map(|(same, position)| {
            same.iter().for_each(|&(_, number)| positions[number as usize] = position);
            same[0].0
        }));
        Ok(match numbers {
            Some(numbers) => (keys, Buffer::from_fn(numbers.len(), |entry| positions[numbers[entry] as usize])?),
            None => (keys, positions.into()),
        })
    }

    fn from_sorted<'a>(keys: impl Iterator<Item = &'a K>) -> Self {
        let mut store = K::Store::default();
        let len = keys.inspect(|key| K::store(key, &mut store)).count();
        Self { store: Arc::new(store), len }
    }
}

/// The key at a position. It panics from [`len`](Keys::len) up.
impl<K: Key + ?Sized> std::ops::Index<usize> for Keys<K> {
    type Output = K;

    #[inline]
    fn index(&self, position: usize) -> &K {
        K::stored(&self.store, position)
    }
}

impl<K: Key + ?Sized> fmt::Debug for Keys<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        semilink_dense::debug_first(f, self.iter())
    }
}

#[doc(hidden)]
impl<K: Key + ?Sized> Labels for Keys<K> {
    fn count(&self) -> usize {
        self.len
    }

    fn side(&self) -> Option<u64> {
        Some(self.len as u64)
    }

    fn describe(&self, i: usize) -> Option<String> {
        Some(format!("{:?}", &self[i]))
    }

    fn merge(&self, other: &Self) -> Result<Option<Merge>> {
        let shared = Arc::ptr_eq(&self.store, &other.store);
        (!shared).then(|| Merge::by([self.len, other.len], |i, j| self[i].cmp(&other[j]))).transpose()
    }

    fn merged(&self, other: &Self, merge: &Merge) -> Result<Self> {
        Ok(Self::from_sorted(merge.sources().map(|source| match source {
            Side::Left(i) => &self[i],
            Side::Right(j) => &other[j],
        })))
    }

    fn take(&self, kept: &[u32]) -> Result<Self> {
        Ok(Self::from_sorted(kept.iter().map(|&i| &self[i as usize])))
    }
}
