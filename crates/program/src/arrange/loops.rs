//! Visiting layouts of one shape together, in row-major order.

use std::array;
use std::ops::Range;

use crate::{Dims, Layout};

/// The fewest loops that visit the cells of `N` layouts.
#[derive(Clone)]
pub(crate) struct Loops<const N: usize> {
    /// A length and a stride in each layout, innermost first. There is at least one.
    loops: Dims<(usize, [isize; N])>,
    offsets: [usize; N],
}

#[inline(always)]
fn advanced<const N: usize>(places: [usize; N], strides: [isize; N], steps: usize) -> [usize; N] {
    array::from_fn(|i| places[i].wrapping_add_signed(strides[i].wrapping_mul(steps as isize)))
}

impl<const N: usize> Loops<N> {
    pub fn of(layouts: [&Layout; N]) -> Self {
        let mut loops = Dims::<(usize, [isize; N])>::new();
        for (axis, &side) in layouts[0].shape().iter().enumerate().rev().filter(|&(_, &side)| side != 1) {
            let strides = layouts.map(|layout| layout.strides()[axis]);
            match loops.last_mut() {
                Some((len, inner)) if inner.map(|stride| stride.wrapping_mul(*len as isize)) == strides => *len *= side,
                _ => loops.push((side, strides)),
            }
        }
        if loops.is_empty() {
            loops.push((1, [1; N]));
        }
        Self { loops, offsets: layouts.map(Layout::offset) }
    }

    /// The distance between the cells of a run, in each layout.
    #[inline(always)]
    pub fn strides(&self) -> [isize; N] {
        self.loops[0].1
    }

    /// Where cell number `cell` lies in each layout.
    #[inline(always)]
    pub fn places(&self, mut cell: usize) -> [usize; N] {
        let (&(_, outermost), inner) = self.loops.split_last().expect("there is a loop");
        let mut places = self.offsets;
        for &(len, strides) in inner {
            places = advanced(places, strides, cell % len);
            cell /= len;
        }
        advanced(places, outermost, cell)
    }

    /// Calls `visit` with the first places and the length of each evenly spaced run of `cells`.
    #[inline(always)]
    pub fn for_each_run(&self, cells: Range<usize>, mut visit: impl FnMut([usize; N], usize)) {
        let ((len, strides), (rows, row_strides)) = (self.loops[0], self.loops.get(1).copied().unwrap_or((1, [0; N])));
        let mut cell = cells.start;
        while cell < cells.end {
            let mut column = cell % len;
            let mut row = self.places(cell - column);
            for _ in cell / len % rows..rows {
                let count = (len - column).min(cells.end - cell);
                visit(advanced(row, strides, column), count);
                (cell, column, row) = (cell + count, 0, advanced(row, row_strides, 1));
                if cell == cells.end {
                    return;
                }
            }
        }
    }
}

/// The place `steps` strides on from `first`.
#[inline(always)]
pub(super) fn step(first: usize, stride: isize, steps: usize) -> usize {
    advanced([first], [stride], steps)[0]
}

/// The parts of `cells` that lie in each row of `width`: the row's number, and the columns.
#[inline(always)]
pub(super) fn by_rows(cells: Range<usize>, width: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    (cells.start / width..cells.end.div_ceil(width))
        .map(move |row| (row, cells.start.saturating_sub(row * width)..width.min(cells.end - row * width)))
}
