//! What can be a key.

use std::fmt::Debug;
use std::sync::Arc;

use semilink_algebra::Element;

use crate::{Arena, Interner};

/// A type of keys: `str`, or any type that is ordered and can be cloned, such as an integer or a
/// tuple. `str` keys are stored side by side and are much faster than `String` ones.
pub trait Key: Ord + Debug + Send + Sync + 'static + sealed::Sealed {
    /// A key as the value of an array, as `via` gives it: `Arc<str>` for `str`, otherwise `Self`.
    type Value: Element;

    #[doc(hidden)]
    type Store: Default + Send + Sync;
    #[doc(hidden)]
    type Collector: Collector<Self>;

    #[doc(hidden)]
    fn to_value(&self) -> Self::Value;
    #[doc(hidden)]
    fn stored(store: &Self::Store, i: usize) -> &Self;
    #[doc(hidden)]
    fn store(&self, store: &mut Self::Store);
}

mod sealed {
    pub trait Sealed {}
    impl<K: Ord + Clone> Sealed for K {}
    impl Sealed for str {}
}

/// Gathers the keys of a list of entries.
pub trait Collector<K: Key + ?Sized>: Default {
    /// Notes the key of the next entry.
    fn push(&mut self, key: &K);

    /// The keys met, unsorted and perhaps with repeats; how many those are; and for each entry
    /// the number of its key among them, or `None` if that is the number of the entry.
    fn into_parts(self) -> (K::Store, usize, Option<Vec<u32>>);
}

impl<K: Ord + Debug + Element> Key for K {
    type Value = K;
    type Store = Vec<K>;
    type Collector = Vec<K>;

    fn to_value(&self) -> K {
        self.clone()
    }

    #[inline]
    fn stored(store: &Vec<K>, i: usize) -> &K {
        &store[i]
    }

    fn store(&self, store: &mut Vec<K>) {
        store.push(self.clone());
    }
}

impl<K: Ord + Debug + Element> Collector<K> for Vec<K> {
    fn push(&mut self, key: &K) {
        Vec::push(self, key.clone());
    }

    fn into_parts(self) -> (Self, usize, Option<Vec<u32>>) {
        let len = self.len();
        (self, len, None)
    }
}

impl Key for str {
    type Value = Arc<str>;
    type Store = Arena;
    type Collector = Interner;

    fn to_value(&self) -> Arc<str> {
        self.into()
    }

    #[inline]
    fn stored(store: &Arena, i: usize) -> &str {
        store.get(i)
    }

    fn store(&self, store: &mut Arena) {
        store.push(self);
    }
}
