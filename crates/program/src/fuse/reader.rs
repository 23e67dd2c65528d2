//! Reading an array in the order of a walk.

use std::marker::PhantomData;

use semilink_kernel::Buffer;

use super::{BLOCK, Cursor, LANES, Values, Walk};
use crate::{Dims, Layout};

/// The fewest loops that visit an array's cells in the order of a walk, outermost first.
pub(super) struct Loops(pub Dims<(usize, isize)>);

/// `rows` rows of `len` cells, from `first` on.
pub(super) struct Patch {
    pub first: isize,
    pub rows: usize,
    pub row_stride: isize,
    pub len: usize,
    pub stride: isize,
}

impl Loops {
    pub fn new(mut loops: Dims<(usize, isize)>) -> Self {
        if loops.is_empty() {
            loops.push((1, 1));
        }
        Self(loops)
    }

    /// How far a cell lies from the first.
    fn place(&self, mut cell: usize) -> isize {
        self.0.iter().rev().fold(0, |place, &(side, stride)| {
            let index = cell % side;
            cell /= side;
            place + index as isize * stride
        })
    }

    /// The patches that make up `len` cells from `cell` on. After the last cell comes the first.
    pub fn patches(&self, mut cell: usize, len: usize) -> impl Iterator<Item = Patch> {
        let mut inner_first = self.0.iter().rev().copied();
        let ((side, stride), (all_rows, row_stride)) =
            (inner_first.next().unwrap_or((1, 1)), inner_first.next().unwrap_or((1, 0)));
        let end = cell + len;
        std::iter::from_fn(move || {
            let left = Some(end - cell).filter(|&left| left > 0)?;
            let (rows, len) = match cell % side {
                0 if left >= side => ((left / side).min(all_rows - cell / side % all_rows), side),
                column => (1, left.min(side - column)),
            };
            let first = self.place(cell);
            cell += rows * len;
            Some(Patch { first, rows, row_stride, len, stride })
        })
    }
}

impl Patch {
    /// Calls `visit` with the number of each cell in the patch and its place, in the quickest order.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, isize)) {
        let Self { first, rows, row_stride, len, stride } = *self;
        let mut along_rows = |stride: isize| {
            for row in 0..rows {
                let start = first + row as isize * row_stride;
                (0..len).for_each(|i| visit(row * len + i, start + i as isize * stride));
            }
        };
        match stride {
            0 if len >= LANES => along_rows(0),
            1 if len >= LANES => along_rows(1),
            _ if len >= rows.min(LANES) => along_rows(stride),
            _ => {
                for i in 0..len {
                    let start = first + i as isize * stride;
                    (0..rows).for_each(|row| visit(row * len + i, start + row as isize * row_stride));
                }
            }
        }
    }
}

/// Gives runs of one array, straight from its memory where they lie side by side.
pub struct Reader<'a, T> {
    /// The first cell. It is not a slice, since the output may be written over the array.
    first: *const T,
    is_direct: bool,
    /// The loops over one period, unless the walk is flat.
    loops: Loops,
    /// The values repeat after this many cells.
    period: usize,
    cells: usize,
    block: Buffer<T>,
    array: PhantomData<&'a T>,
}

impl<T: Clone> Reader<'_, T> {
    /// # Safety
    /// Each cell of `layout`, counted from `base`, stays readable, and `layout` broadcasts to the walk.
    #[inline]
    pub(super) unsafe fn new(base: *const T, layout: &Layout, walk: &Walk) -> Self {
        let (cells, first) = (walk.cells(), base.wrapping_add(layout.offset()));
        let (loops, block) = (Loops(Dims::new()), Buffer::scratch(0));
        let mut reader = Self { first, is_direct: true, loops, period: cells, cells, block, array: PhantomData };
        if !walk.is_flat {
            reader.plan(layout, walk);
        }
        reader
    }

    #[inline(never)]
    fn plan(&mut self, layout: &Layout, walk: &Walk) {
        self.loops = Loops::new(walk.loops(layout).into_iter().skip_while(|&(_, stride)| stride == 0).collect());
        self.period = self.loops.0.iter().map(|&(side, _)| side).product();
        self.is_direct = self.loops.0[..] == [(self.cells, 1)];
    }

    #[inline(never)]
    fn indirect(&mut self, start: usize, len: usize) -> *const T {
        let start = start % self.period;
        if self.period <= BLOCK && self.period < self.cells {
            // A short period is laid out once, for long enough to serve a run from any phase.
            if self.block.is_empty() {
                self.block = Buffer::scratch(self.cells.min(self.period + BLOCK));
                self.gather(0, self.period);
                while self.block.len() < self.block.capacity() {
                    let (done, more) =
                        (self.block.start(), self.block.len().min(self.block.capacity() - self.block.len()));
                    // SAFETY: `i < more`, and the block's first `more` values are initialised.
                    self.block.extend_with(more, |i| unsafe { (*done.add(i)).clone() });
                }
            }
            return self.block[start..][..len].as_ptr();
        }
        let (side, stride) = self.loops.0[self.loops.0.len() - 1];
        if stride == 1 && start % side + len <= side {
            return self.first.wrapping_offset(self.loops.place(start));
        }
        if self.block.capacity() == 0 {
            self.block = Buffer::scratch(self.cells.min(BLOCK));
        }
        self.block.clear();
        self.gather(start, len);
        self.block.as_ptr()
    }

    /// Appends `len` cells to the block.
    fn gather(&mut self, cell: usize, len: usize) {
        let first = self.first;
        for patch in self.loops.patches(cell, len) {
            // SAFETY: the patch numbers each of its cells once, and they are cells of the layout.
            unsafe {
                self.block.extend_raw(patch.rows * patch.len, |out| {
                    patch.for_each(|i, place| out.add(i).write((*first.offset(place)).clone()));
                });
            }
        }
    }
}

// SAFETY: a direct run is cells of the layout, and so is a part of a row. `indirect` otherwise
// returns a checked slice, or a block to which it has just appended `len` values.
unsafe impl<T: Clone> Cursor for Reader<'_, T> {
    type Item = T;
    type Run<'a>
        = Values<'a, T>
    where
        Self: 'a;
    const IS_STORED: bool = true;

    #[inline(always)]
    fn is_direct(&self) -> bool {
        self.is_direct
    }

    fn origin(&self) -> Option<*const T> {
        self.is_direct.then_some(self.first)
    }

    #[inline(always)]
    fn run(&mut self, start: usize, len: usize) -> Values<'_, T> {
        debug_assert!(start + len <= self.cells);
        Values::new(if self.is_direct { self.first.wrapping_add(start) } else { self.indirect(start, len) })
    }
}
