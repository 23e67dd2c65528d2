//! An expression whose type is forgotten, so that the loops around it are compiled once.

use std::sync::Arc;

use semilink_algebra::Element;
use semilink_kernel::{Buffer, Isa};

use super::{BLOCK, Cursor, Mode, Node, Run, Values, Walk, sealed};
use crate::Layout;

/// Any expression of `T`. Values that have to be computed pass through a block in the L1 cache.
pub struct Erased<'a, T>(&'a dyn AnyNode<T>);

impl<'a, T> Erased<'a, T> {
    /// `node`, without its type.
    pub fn new(node: &'a impl Node<Item = T>) -> Self {
        Self(node)
    }

    pub(crate) fn into_cursor(self, walk: &Walk) -> ErasedCursor<'a, T> {
        self.0.any_cursor(walk)
    }
}

impl<T> Clone for Erased<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Erased<'_, T> {}

trait AnyNode<T>: Sync {
    fn any_layouts<'a>(&'a self, visit: &mut dyn FnMut(&'a Layout));
    fn any_cursor(&self, walk: &Walk) -> ErasedCursor<'_, T>;
}

impl<N: Node> AnyNode<N::Item> for N {
    fn any_layouts<'a>(&'a self, visit: &mut dyn FnMut(&'a Layout)) {
        self.layouts(visit);
    }

    fn any_cursor(&self, walk: &Walk) -> ErasedCursor<'_, N::Item> {
        let cursor = self.cursor(walk);
        let (writes_any_length, origin) = (cursor.writes_any_length(), cursor.origin());
        let block = Buffer::scratch(if N::Cursor::IS_STORED { 0 } else { walk.cells().min(BLOCK) });
        ErasedCursor { cursor: Box::new(cursor), writes_any_length, origin, block, mode: Mode::cached(Isa::current()) }
    }
}

trait AnyCursor<T> {
    /// # Safety
    /// As for [`Cursor::write`].
    unsafe fn any_write(&mut self, mode: Mode, start: usize, len: usize, out: *mut T);

    /// Where a run lies, if the cursor keeps it in memory.
    fn any_address(&mut self, start: usize, len: usize) -> Option<*const T>;
}

impl<C: Cursor> AnyCursor<C::Item> for C {
    unsafe fn any_write(&mut self, mode: Mode, start: usize, len: usize, out: *mut C::Item) {
        // SAFETY: the contract is the same.
        unsafe { self.write(mode, start, len, out) }
    }

    fn any_address(&mut self, start: usize, len: usize) -> Option<*const C::Item> {
        if C::IS_STORED { self.run(start, len).address() } else { None }
    }
}

/// The cursor of an [`Erased`].
pub struct ErasedCursor<'a, T> {
    cursor: Box<dyn AnyCursor<T> + 'a>,
    writes_any_length: bool,
    origin: Option<*const T>,
    block: Buffer<T>,
    mode: Mode,
}

impl<T> ErasedCursor<'_, T> {
    /// Like [`Cursor::write`], for any number of cells.
    ///
    /// # Safety
    /// As for [`Cursor::write`].
    pub(crate) unsafe fn write_all(&mut self, is_uncached: bool, mut start: usize, len: usize, mut out: *mut T) {
        let end = start + len;
        while start < end {
            let len = if self.writes_any_length { end - start } else { BLOCK.min(end - start) };
            // SAFETY: this is a part of what the caller vouches for, and is not too long.
            unsafe { self.cursor.any_write(Mode { is_uncached, ..self.mode }, start, len, out) };
            (start, out) = (start + len, out.wrapping_add(len));
        }
    }

    /// A run as a slice.
    pub(crate) fn slice(&mut self, start: usize, len: usize) -> &[T]
    where
        T: Clone,
    {
        // SAFETY: the run has `len` values. Only `store` writes over an operand, and takes no slices.
        unsafe { std::slice::from_raw_parts(self.run(start, len).0, len) }
    }
}

// SAFETY: a run is the inner cursor's own, or a block to which it has just written `len` values.
unsafe impl<T: Clone> Cursor for ErasedCursor<'_, T> {
    type Item = T;
    type Run<'a>
        = Values<'a, T>
    where
        Self: 'a;
    const IS_STORED: bool = true;

    fn is_direct(&self) -> bool {
        self.origin.is_some()
    }

    fn origin(&self) -> Option<*const T> {
        self.origin
    }

    #[inline(always)]
    fn run(&mut self, start: usize, len: usize) -> Values<'_, T> {
        let stored = self.origin.map(|origin| origin.wrapping_add(start));
        Values::new(stored.or_else(|| self.cursor.any_address(start, len)).unwrap_or_else(|| {
            self.block.clear();
            // SAFETY: `any_write` initialises the `len` slots that the block has room for.
            unsafe { self.block.extend_raw(len, |out| self.cursor.any_write(self.mode, start, len, out)) };
            self.block.as_ptr()
        }))
    }

    unsafe fn write(&mut self, mode: Mode, start: usize, len: usize, out: *mut T) {
        // SAFETY: the contract is the same.
        unsafe { self.cursor.any_write(mode, start, len, out) }
    }
}

impl<T> sealed::Sealed for Erased<'_, T> {}

impl<T: Element> Node for Erased<'_, T> {
    type Item = T;
    type Cursor<'a>
        = ErasedCursor<'a, T>
    where
        Self: 'a;

    fn layouts<'a>(&'a self, visit: &mut dyn FnMut(&'a Layout)) {
        self.0.any_layouts(visit);
    }

    fn cursor(&self, walk: &Walk) -> ErasedCursor<'_, T> {
        self.0.any_cursor(walk)
    }

    fn spare_buffer<U: Element>(&mut self, _: &Layout) -> Option<Arc<Buffer<U>>> {
        None
    }
}
