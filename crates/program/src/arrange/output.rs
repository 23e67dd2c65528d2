//! Buffers that several threads fill.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

use semilink_algebra::{Element, Result};
use semilink_kernel::{Buffer, Filler, Unfilled, parallel};

/// The cells in a task.
pub(crate) const TASK: usize = 16 * 1024;

/// A buffer whose cells `fill` appends, one range of [`TASK`] at a time and on any thread.
pub(crate) fn in_parts<T: Element>(
    cells: usize,
    fill: &(dyn Fn(Range<usize>, &mut Filler<'_, T>) + Sync),
) -> Result<Buffer<T>> {
    let (mut buffer, ranges) = (Unfilled::new(cells)?, parallel::chunks(0..cells, TASK));
    let parts = ranges.clone().zip(buffer.split(ranges.map(|range| range.len())));
    parallel::run_parts(parallel::threads_for(cells), parts, |parts| -> Result<()> {
        parts.for_each(|(range, mut part)| fill(range, &mut part));
        Ok(())
    })?;
    Ok(buffer.finish())
}

/// A buffer whose cells are written in any order. If it is dropped unfinished, they are leaked.
pub(super) struct Output<T>(Buffer<T>);

impl<T: Element> Output<T> {
    pub fn new(cells: usize) -> Result<Self> {
        Ok(Self(Buffer::with_capacity(cells)?))
    }

    /// # Safety
    /// No other slice of any of these cells is alive.
    #[inline(always)]
    #[allow(clippy::mut_from_ref, reason = "the caller keeps the parts apart")]
    pub unsafe fn part(&self, cells: Range<usize>) -> &mut [MaybeUninit<T>] {
        assert!(cells.start <= cells.end && cells.end <= self.0.capacity());
        // SAFETY: the cells are inside the allocation, and the caller vouches that they are unshared.
        unsafe { slice::from_raw_parts_mut(self.0.start().add(cells.start).cast(), cells.len()) }
    }

    /// # Safety
    /// Every cell has been written.
    pub unsafe fn finish(mut self) -> Buffer<T> {
        // SAFETY: the caller vouches for the cells.
        unsafe { self.0.set_len(self.0.capacity()) };
        self.0
    }
}
