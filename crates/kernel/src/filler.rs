//! Filling one buffer from several threads, safely and without zeroing it first.

use std::marker::PhantomData;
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

/// Like [`Unfilled`], when only a bound on the length is known. Room that is never used costs
/// address space alone, and is given back at the end.
pub struct Growing<T> {
    unfilled: Unfilled<T>,
    claimed: AtomicUsize,
    /// It is written through shared references, so `T` must not be coerced to a shorter lifetime.
    invariant: PhantomData<fn(T) -> T>,
}

impl<T: Send> Growing<T> {
    /// Room for up to `bound` values.
    pub fn new(bound: usize) -> Result<Self, ResourceError> {
        let unfilled = Unfilled { buffer: Buffer::with_room(bound)?, written: AtomicUsize::new(0) };
        Ok(Self { unfilled, claimed: AtomicUsize::new(0), invariant: PhantomData })
    }

    /// The part that follows all those claimed so far.
    ///
    /// # Panics
    /// If there is no room for it.
    pub fn claim(&self, len: usize) -> Filler<'_, T> {
        let Unfilled { buffer, written } = &self.unfilled;
        let advance = |start: usize| start.checked_add(len).filter(|&end| end <= buffer.capacity());
        let start = self.claimed.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance).expect("the part fits");
        // SAFETY: these slots are inside the allocation, and the counter gives each out only once.
        let slots = unsafe { slice::from_raw_parts_mut(buffer.start().add(start).cast(), len) };
        Filler { slots, len: 0, written }
    }

    /// The finished buffer.
    ///
    /// # Panics
    /// If a claimed slot has not been written.
    pub fn finish(self) -> Buffer<T> {
        let (Unfilled { mut buffer, written }, len) = (self.unfilled, self.claimed.into_inner());
        assert_eq!(written.into_inner(), len, "a part of the buffer was left unwritten");
        // SAFETY: the claims are disjoint, cover the first `len` slots, and between them wrote `len`.
        unsafe { buffer.set_len(len) };
        buffer.shrink();
        buffer
    }
}

/// One part of an [`Unfilled`] or [`Growing`] buffer, written from its start to its end.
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

    /// Moves all of `values` here.
    ///
    /// # Panics
    /// If there is no room for them.
    #[inline]
    pub fn append(&mut self, values: &mut Vec<T>) {
        let slots = &mut self.slots[self.len..][..values.len()];
        // SAFETY: the slots are as many as the values and apart from them, and the vector forgets them.
        unsafe {
            std::ptr::copy_nonoverlapping(values.as_ptr(), slots.as_mut_ptr().cast(), slots.len());
            values.set_len(0);
        }
        self.len += slots.len();
    }

    /// The values so far.
    #[inline]
    pub fn written(&mut self) -> &mut [T] {
        // SAFETY: the first `len` slots are initialised.
        unsafe { slice::from_raw_parts_mut(self.slots.as_mut_ptr().cast(), self.len) }
    }
}

#[cfg(unix)]
impl<T: bytemuck::AnyBitPattern> Filler<'_, T> {
    /// Fills the rest with a file's bytes from `offset`, which the system writes here with no copy between.
    pub fn read_from(&mut self, file: &std::fs::File, offset: u64) -> std::io::Result<()> {
        use std::io::{Error, ErrorKind};
        use std::os::fd::AsRawFd;

        let rest = &mut self.slots[self.len..];
        let (start, size, mut done) = (rest.as_mut_ptr().cast::<u8>(), size_of_val(rest), 0);
        while done < size {
            let at = (offset + done as u64).try_into().map_err(Error::other)?;
            // SAFETY: the system writes at most the `size - done` bytes that are left of `rest`, and reads none.
            match unsafe { libc::pread(file.as_raw_fd(), start.add(done).cast(), size - done, at) } {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                count @ 1.. => done += count.unsigned_abs(),
                _ if Error::last_os_error().kind() == ErrorKind::Interrupted => {}
                _ => return Err(Error::last_os_error()),
            }
        }
        // Every byte has been written, and any bytes make a `T`.
        self.len = self.slots.len();
        Ok(())
    }
}

impl<T> Drop for Filler<'_, T> {
    fn drop(&mut self) {
        // Relaxed is enough: `finish` needs the borrow back, which orders it after this.
        self.written.fetch_add(self.len, Ordering::Relaxed);
    }
}
