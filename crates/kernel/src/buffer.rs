//! Aligned, fallibly allocated storage.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, RefUnwindSafe, UnwindSafe};
use std::ptr::{self, NonNull};
use std::{fmt, slice};

use crate::recycle::{self, Block};
use crate::{ResourceError, check_memory, memory};

const CACHE_LINE: usize = 64;

/// Below this many bytes, alignment is not worth its padding.
const ALIGNED_FROM: usize = 512;

/// A vector of fixed capacity that starts on a cache line, is never zeroed first, and reports a
/// failed allocation instead of aborting.
pub struct Buffer<T> {
    start: NonNull<T>,
    len: usize,
    capacity: usize,
    allocation: Layout,
    /// Bytes of the allocation that lie before `start`.
    skipped: usize,
    origin: Origin,
    /// Keeps borrowed memory alive. Such a buffer has no allocation, and is never written.
    lender: Option<Box<dyn Send + Sync + UnwindSafe + RefUnwindSafe>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// Small, or made by somebody else.
    Ordinary,
    /// On huge pages, which the first write maps.
    Fresh,
    /// On huge pages that an earlier buffer has used.
    Recycled,
}

// SAFETY: a buffer owns its values, as a `Vec` does.
unsafe impl<T: Send> Send for Buffer<T> {}
// SAFETY: a shared buffer gives out only shared references; writing through `as_ptr` is unsafe.
unsafe impl<T: Sync> Sync for Buffer<T> {}

impl<T> Buffer<T> {
    /// An empty buffer with room for `capacity` values, within the memory limit.
    pub fn with_capacity(capacity: usize) -> Result<Self, ResourceError> {
        Self::checked(capacity, recycle::take)
    }

    /// Like [`with_capacity`](Self::with_capacity), when that is only a bound.
    pub(crate) fn with_room(bound: usize) -> Result<Self, ResourceError> {
        Self::checked(bound, recycle::take_extended)
    }

    fn checked(capacity: usize, reuse: fn(Layout) -> Option<Block>) -> Result<Self, ResourceError> {
        check_memory(capacity as u128, size_of::<T>())?;
        Self::allocate(capacity, reuse)
    }

    /// An empty buffer for a kernel's cache-sized working space, which the limit does not cover.
    #[inline]
    pub fn scratch(capacity: usize) -> Self {
        if capacity == 0 {
            return Self::ordinary(NonNull::dangling(), 0, 0, Layout::new::<()>());
        }
        let refused = |_| alloc::handle_alloc_error(Layout::array::<T>(capacity).expect("the size was checked"));
        Self::allocate(capacity, recycle::take).unwrap_or_else(refused)
    }

    fn allocate(capacity: usize, reuse: fn(Layout) -> Option<Block>) -> Result<Self, ResourceError> {
        let plain = Layout::array::<T>(capacity).expect("the size was checked");
        // Aligned by hand: glibc's aligned allocations are slow, and map fresh pages each time.
        let slack = match plain.size() {
            0 => return Ok(Self::ordinary(NonNull::dangling(), 0, capacity, plain)),
            ALIGNED_FROM.. => CACHE_LINE - 1,
            _ => 0,
        };
        let wanted = Layout::from_size_align(plain.size() + slack, plain.align()).expect("the size was checked");
        let is_large = wanted.size() >= recycle::LEAST_BYTES;
        let (base, allocation, origin) = match is_large.then(|| reuse(wanted)).flatten().map(ManuallyDrop::new) {
            Some(block) => (block.base, block.layout, Origin::Recycled),
            None => {
                // SAFETY: the size is not zero.
                let base = NonNull::new(unsafe { alloc::alloc(wanted) });
                let base = base.ok_or(ResourceError::OutOfMemory { needed: wanted.size() })?;
                if is_large {
                    memory::advise_huge_pages(base.as_ptr(), wanted.size());
                }
                (base, wanted, if is_large { Origin::Fresh } else { Origin::Ordinary })
            }
        };
        let skipped = base.addr().get().wrapping_neg() & slack;
        // SAFETY: `skipped <= slack`. It is a multiple of the alignment of `T`, as `base` is.
        let start = unsafe { base.add(skipped) }.cast();
        Ok(Self { start, len: 0, capacity, allocation, skipped, origin, lender: None })
    }

    fn ordinary(start: NonNull<T>, len: usize, capacity: usize, allocation: Layout) -> Self {
        Self { start, len, capacity, allocation, skipped: 0, origin: Origin::Ordinary, lender: None }
    }

    /// Whether the system has yet to map and zero its pages, which leaves them in the cache.
    pub fn is_fresh(&self) -> bool {
        self.origin == Origin::Fresh && self.len == 0
    }

    /// `len` values that belong to `lender`.
    ///
    /// # Safety
    /// They are aligned and valid for as long as `lender` lives, nobody changes them while an
    /// operation reads them, and the buffer is not written through.
    pub unsafe fn borrowed(start: NonNull<T>, len: usize, lender: impl Send + Sync + 'static) -> Self
    where
        T: Copy,
    {
        let mut buffer = Self::ordinary(start, len, len, Layout::new::<()>());
        buffer.lender = Some(Box::new(AssertUnwindSafe(lender)));
        buffer
    }

    /// Whether the values belong to somebody else, who may change them between operations.
    #[inline]
    pub fn is_borrowed(&self) -> bool {
        self.lender.is_some()
    }

    /// The values `f(0)`, …, `f(len - 1)`.
    #[inline]
    pub fn from_fn(len: usize, f: impl FnMut(usize) -> T) -> Result<Self, ResourceError> {
        let mut buffer = Self::with_capacity(len)?;
        buffer.extend_with(len, f);
        Ok(buffer)
    }

    /// `len` clones of `value`.
    pub fn filled(len: usize, value: T) -> Result<Self, ResourceError>
    where
        T: Clone,
    {
        Self::from_fn(len, |_| value.clone())
    }

    /// How many values there is room for.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The start of the allocation. It may be written through while no slice of it is alive.
    #[inline(always)]
    pub fn start(&self) -> *mut T {
        self.start.as_ptr()
    }

    /// Appends a value.
    ///
    /// # Panics
    /// If the buffer is full.
    #[inline(always)]
    pub fn push(&mut self, value: T) {
        // SAFETY: the closure writes the one slot that it is given.
        unsafe { self.extend_raw(1, |slot| slot.write(value)) }
    }

    /// Appends `f(0)`, …, `f(count - 1)`, in a loop that the compiler can vectorise.
    ///
    /// # Panics
    /// If there is no room for them.
    #[inline(always)]
    pub fn extend_with(&mut self, count: usize, mut f: impl FnMut(usize) -> T) {
        // SAFETY: the closure writes exactly `count` slots.
        unsafe {
            self.extend_raw(
                count,
                #[inline(always)]
                |slots| {
                    for i in 0..count {
                        slots.add(i).write(f(i));
                    }
                },
            );
        }
    }

    /// Appends `count` values that `write` stores from the address it is given.
    ///
    /// # Safety
    /// `write` initialises all `count` slots, or panics.
    #[inline(always)]
    pub unsafe fn extend_raw(&mut self, count: usize, write: impl FnOnce(*mut T)) {
        assert!(count <= self.capacity - self.len, "the buffer is full");
        // SAFETY: `len <= capacity`, so the address is inside the allocation or at its end.
        write(unsafe { self.start().add(self.len) });
        self.len += count;
    }

    /// Declares the first `len` slots initialised.
    ///
    /// # Safety
    /// They are, and `len` is within the capacity.
    pub unsafe fn set_len(&mut self, len: usize) {
        debug_assert!(len <= self.capacity);
        self.len = len;
    }

    /// Gives back the room after the values, if it is over an eighth of the whole.
    pub(crate) fn shrink(&mut self) {
        let size = (self.skipped + self.len * size_of::<T>()).max(1);
        if size >= self.allocation.size() - self.allocation.size() / 8 {
            return;
        }
        // SAFETY: the allocation starts this far before `start` and has this layout, and `size` is
        // neither 0 nor larger.
        let base = unsafe { alloc::realloc(self.start().cast::<u8>().sub(self.skipped), self.allocation, size) };
        let Some(base) = NonNull::new(base) else { return };
        // SAFETY: `skipped <= size`, and the values have kept their place in the allocation.
        self.start = unsafe { base.add(self.skipped) }.cast();
        self.allocation = Layout::from_size_align(size, self.allocation.align()).expect("it is smaller than before");
        self.capacity = self.len;
        if size < recycle::LEAST_BYTES {
            self.origin = Origin::Ordinary;
        }
    }

    /// Drops the values and keeps the allocation.
    #[inline(always)]
    pub fn clear(&mut self) {
        let values = ptr::slice_from_raw_parts_mut(self.start(), std::mem::take(&mut self.len));
        // SAFETY: these values are initialised, and `len` no longer covers them.
        unsafe { ptr::drop_in_place(values) }
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    /// Takes over the vector's allocation, without a copy.
    fn from(values: Vec<T>) -> Self {
        let mut values = ManuallyDrop::new(values);
        let (len, capacity) = (values.len(), values.capacity());
        let start = NonNull::new(values.as_mut_ptr()).expect("a vector's pointer is not null");
        let allocation = Layout::array::<T>(capacity).expect("the vector has this layout");
        Self::ordinary(start, len, capacity, allocation)
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` slots are initialised.
        unsafe { slice::from_raw_parts(self.start(), self.len) }
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        debug_assert!(!self.is_borrowed());
        // SAFETY: the first `len` slots are initialised, and `self` is borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        self.clear();
        if self.allocation.size() != 0 {
            // SAFETY: `start` lies this far into the allocation.
            let block = Block { base: unsafe { self.start.cast::<u8>().sub(self.skipped) }, layout: self.allocation };
            if self.origin != Origin::Ordinary {
                recycle::give(block);
            }
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}
