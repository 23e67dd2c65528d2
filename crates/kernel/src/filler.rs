//! Filling one buffer from several threads, safely and without zeroing it first.

use std::mem::MaybeUninit;
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Buffer, ResourceError};

/// A buffer whose parts are still to be written. If it is dropped unfinished, values already
/// written are leaked, not dropped.
pub struct Unfilled<T> {
    buffer: Buffer<T>,
    written: AtomicUsize,
}

impl<T> Unfilled<T> {
    /// Room for exactly `len` values.
    pub fn new(len: usize) -> Result<Self, ResourceError> {
        Ok(Self { buffer: Buffer::with_capacity(len)?, written: AtomicUsize::new(0) })
    }

    /// Consecutive parts of the given lengths.
    ///
    /// # Panics
    /// If they add up to more than the buffer's length.
    pub fn split(&mut self, lens: impl IntoIterator<Item = usize>) -> impl Iterator<Item = Filler<'_, T>> {
        *self.written.get_mut() = 0;
        let (start, capacity) = (self.buffer.start().cast::<MaybeUninit<T>>(), self.buffer.capacity());
        // SAFETY: the allocation has `capacity` slots, and `self` stays exclusively borrowed.
        let mut rest = unsafe { slice::from_raw_parts_mut(start, capacity) };
        let written = &self.written;
        lens.into_iter().map(move |len| {
            let slots = rest.split_off_mut(..len).expect("the parts fit the buffer");
            Filler { slots, len: 0, written }
        })
    }

    /// The finished buffer.
    ///
    /// # Panics
    /// If a slot has not been written.
    pub fn finish(mut self) -> Buffer<T> {
        let len = self.buffer.capacity();
        assert_eq!(*self.written.get_mut(), len, "a part of the buffer was left unwritten");
        // SAFETY: the parts of the last split are disjoint, and between them wrote `len` slots.
        unsafe { self.buffer.set_len(len) };
        self.buffer
    }
}

/// One part of an [`Unfilled`] buffer, written from its start to its end.
pub struct Filler<'a, T> {
    slots: &'a mut [MaybeUninit<T>],
    len: usize,
    written: &'a AtomicUsize,
}

impl<T> Filler<'_, T> {
    /// Appends a value.
    ///
    /// # Panics
    /// If the part is full.
    #[inline(always)]
    pub fn push(&mut self, value: T) {
        self.slots[self.len].write(value);
        self.len += 1;
    }

    /// Appends `f(0)`, …, `f(count - 1)`, in a loop that the compiler can vectorise.
    ///
    /// # Panics
    /// If there is no room for them.
    #[inline(always)]
    pub fn extend_with(&mut self, count: usize, mut f: impl FnMut(usize) -> T) {
        for (i, slot) in self.slots[self.len..][..count].iter_mut().enumerate() {
            slot.write(f(i));
        }
        self.len += count;
    }
}

impl<T> Drop for Filler<'_, T> {
    fn drop(&mut self) {
        // Relaxed is enough: `finish` needs the borrow back, which orders it after this.
        self.written.fetch_add(self.len, Ordering::Relaxed);
    }
}
