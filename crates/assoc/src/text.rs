//! Text keys: one allocation for all of them, and each stored once.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::Collector;

/// Strings side by side.
#[derive(Default)]
pub struct Arena {
    text: String,
    ends: Vec<usize>,
}

impl Arena {
    /// String number `i`.
    #[inline]
    pub fn get(&self, i: usize) -> &str {
        &self.text[i.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[i]]
    }

    /// Appends a string.
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.ends.len()).map(|i| self.get(i))
    }
}

/// Numbers strings as they are first met.
#[derive(Default)]
pub struct Interner {
    distinct: Arena,
    known: HashTable<u32>,
    hasher: RandomState,
    numbers: Vec<u32>,
}

impl Collector<str> for Interner {
    #[inline]
    fn push(&mut self, key: &str) {
        let Self { distinct, known, hasher, numbers } = self;
        let text = |&number: &u32| distinct.get(number as usize);
        let number = match known.entry(
            hasher.hash_one(key),
            |number| text(number) == key,
            |number| hasher.hash_one(text(number)),
        ) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                // If this wraps, `Keys::from_collector` refuses the lot.
                let number = *entry.insert(distinct.ends.len() as u32).get();
                distinct.push(key);
                number
            }
        };
        numbers.push(number);
    }

    fn into_parts(self) -> (Arena, usize, Option<Vec<u32>>) {
        let len = self.distinct.ends.len();
        (self.distinct, len, Some(self.numbers))
    }
}
