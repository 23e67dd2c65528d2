//! An array as an operand.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use semilink_algebra::Element;
use semilink_kernel::{Buffer, lanes};

use super::{BLOCK, Cursor, LANES, Node, Run, Walk, sealed};
use crate::{Dims, Layout, Strided};

/// Values side by side in memory. It is not a slice, since the output may be written over it.
pub struct Values<'a, T>(pub(crate) *const T, PhantomData<&'a T>);

impl<T> Values<'_, T> {
    #[inline(always)]
    pub(crate) fn new(start: *const T) -> Self {
        Self(start, PhantomData)
    }
}

impl<T> Clone for Values<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Values<'_, T> {}

impl<T: Clone> Run for Values<'_, T> {
    type Item = T;

    #[inline(always)]
    unsafe fn at(self, i: usize) -> T {
        // SAFETY: the caller keeps `i` inside the run.
        unsafe { (*self.0.add(i)).clone() }
    }

    #[inline(always)]
    unsafe fn lanes(self, i: usize) -> [T; LANES] {
        // SAFETY: the caller keeps all the lanes inside the run.
        unsafe { lanes::load(self.0.add(i)) }
    }
}

impl<T> sealed::Sealed for Strided<T> {}

impl<T: Element> Node for Strided<T> {
    type Item = T;
    type Cursor<'a> = Reader<'a, T>;

    fn layouts<'a>(&'a self, visit: &mut dyn FnMut(&'a Layout)) {
        visit(self.layout());
    }

    fn cursor(&self, walk: &Walk) -> Reader<'_, T> {
        Reader::new(self.buffer(), self.layout(), walk)
    }

    fn spare_buffer<U: Element>(&mut self, layout: &Layout) -> Option<Arc<Buffer<U>>> {
        let spare =
            self.buffer().len() == layout.cells() && self.layout().coincides_with(layout) && self.is_exclusive();
        (self.buffer() as &dyn Any).downcast_ref().filter(|_| spare).cloned()
    }
}

/// Gives runs of one array, straight from its buffer where they lie side by side.
pub struct Reader<'a, T> {
    buffer: &'a Buffer<T>,
    offset: usize,
    /// How many cells from the start of the walk lie side by side: all, or none.
    direct: usize,
    /// The loops over one period, outermost first; never empty.
    loops: Dims<(usize, isize)>,
    /// The values repeat after this many cells.
    period: usize,
    cells: usize,
    block: Buffer<T>,
}

impl<'a, T: Clone> Reader<'a, T> {
    fn new(buffer: &'a Buffer<T>, layout: &Layout, walk: &Walk) -> Self {
        let cells = walk.cells();
        let mut loops = Dims::new();
        if walk.runs_straight_through(layout) {
            loops.push((cells, 1));
        } else {
            loops.extend(walk.loops(layout).into_iter().skip_while(|&(_, stride)| stride == 0));
        }
        if loops.is_empty() {
            loops.push((1, 1));
        }
        let period = loops.iter().map(|&(side, _)| side).product();
        let direct = if loops[..] == [(cells, 1)] { cells } else { 0 };
        assert!(direct == 0 || layout.offset() + direct <= buffer.len());
        Self { buffer, offset: layout.offset(), direct, loops, period, cells, block: Buffer::scratch(0) }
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
        let (side, stride) = self.loops[self.loops.len() - 1];
        if stride == 1 && start % side + len <= side {
            return self.buffer[self.place(start)..][..len].as_ptr();
        }
        if self.block.capacity() == 0 {
            self.block = Buffer::scratch(self.cells.min(BLOCK));
        }
        self.block.clear();
        self.gather(start, len);
        self.block.as_ptr()
    }

    fn place(&self, mut cell: usize) -> usize {
        self.loops.iter().rev().fold(self.offset, |place, &(side, stride)| {
            let index = cell % side;
            cell /= side;
            place.wrapping_add_signed(index as isize * stride)
        })
    }

    /// Appends `len` cells to the block, one innermost row at a time.
    fn gather(&mut self, mut cell: usize, len: usize) {
        let (values, end) = (&self.buffer[..], cell + len);
        let mut inner_first = self.loops.iter().rev().copied();
        let ((side, stride), (rows, row_stride)) =
            (inner_first.next().unwrap_or((1, 1)), inner_first.next().unwrap_or((1, 0)));
        while cell < end {
            let mut column = cell % side;
            let mut row_start = self.place(cell - column);
            for _ in cell / side % rows..rows {
                let count = (side - column).min(end - cell);
                let first = row_start.wrapping_add_signed(column as isize * stride);
                match stride {
                    0 => {
                        let value = &values[first];
                        self.block.extend_with(count, |_| value.clone());
                    }
                    1 => {
                        let row = &values[first..][..count];
                        self.block.extend_with(count, |i| row[i].clone());
                    }
                    _ => self
                        .block
                        .extend_with(count, |i| values[first.wrapping_add_signed(i as isize * stride)].clone()),
                }
                (cell, column, row_start) = (cell + count, 0, row_start.wrapping_add_signed(row_stride));
                if cell == end {
                    return;
                }
            }
        }
    }
}

// SAFETY: a direct run lies within the cells that `new` checked, and `indirect` returns a checked
// slice or a block to which it has just appended `len` values.
unsafe impl<T: Clone> Cursor for Reader<'_, T> {
    type Item = T;
    type Run<'a>
        = Values<'a, T>
    where
        Self: 'a;

    #[inline(always)]
    fn run(&mut self, start: usize, len: usize) -> Values<'_, T> {
        if start + len <= self.direct {
            Values::new(self.buffer.start().wrapping_add(self.offset + start))
        } else {
            Values::new(self.indirect(start, len))
        }
    }
}
