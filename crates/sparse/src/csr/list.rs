//! Working space for loops that write first and decide afterwards whether to keep what they wrote.

use std::ops::{Deref, DerefMut};

/// A vector whose room past the end can be written.
#[derive(Default)]
pub(super) struct List<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Copy + Default> List<T> {
    /// The next `count` slots, which hold anything. [`advance`](Self::advance) keeps some.
    #[inline(always)]
    pub fn spare(&mut self, count: usize) -> &mut [T] {
        if self.items.len() < self.len + count {
            self.grow(count);
        }
        &mut self.items[self.len..self.len + count]
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.items.resize((self.len + count).max(self.items.len() * 3 / 2).max(64), T::default());
    }

    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    /// Appends `count` slots, which hold anything.
    #[inline(always)]
    pub fn extended(&mut self, count: usize) -> &mut [T] {
        self.spare(count);
        self.len += count;
        &mut self.items[self.len - count..self.len]
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.extended(1)[0] = item;
    }

    /// Appends `f(0)`, …, `f(count - 1)`. It works in eights, so that short lists take no
    /// unpredictable branch, and so calls `f` up to seven more times.
    #[inline(always)]
    pub fn extend_in_eights(&mut self, count: usize, f: impl Fn(usize) -> T) {
        for (block, slots) in self.spare(count.next_multiple_of(8)).as_chunks_mut::<8>().0.iter_mut().enumerate() {
            *slots = semilink_kernel::lanes::from_fn(|lane| f(8 * block + lane));
            semilink_kernel::lanes::keep_loop();
        }
        self.len += count;
    }

    /// Appends the first `count` of `source`, in eights where there is more to read.
    #[inline(always)]
    pub fn extend_from_start(&mut self, source: &[T], count: usize) {
        match source.get(..count.next_multiple_of(8)).filter(|_| count <= 64) {
            Some(padded) => {
                for (slots, block) in
                    self.spare(padded.len()).as_chunks_mut::<8>().0.iter_mut().zip(padded.as_chunks().0)
                {
                    *slots = *block;
                    semilink_kernel::lanes::keep_order();
                }
            }
            None => self.spare(count).copy_from_slice(&source[..count]),
        }
        self.len += count;
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = len.min(self.len);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl List<u32> {
    /// Appends `base` plus the place of each 1 in `word`.
    #[inline(always)]
    pub fn push_ones(&mut self, mut word: u64, base: u32) {
        let count = word.count_ones() as usize;
        for slots in self.spare(64).as_chunks_mut::<8>().0 {
            for slot in slots {
                *slot = base.wrapping_add(word.trailing_zeros());
                word &= word.wrapping_sub(1);
                semilink_kernel::lanes::keep_loop();
            }
            if word == 0 {
                break;
            }
        }
        self.len += count;
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T> DerefMut for List<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}
