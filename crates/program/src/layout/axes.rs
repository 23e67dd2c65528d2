//! Views that add, drop, reverse or pair up axes.

use semilink_algebra::{Error, Result};

use super::{Dims, Layout, Order, distinct_axes};
use crate::arrange::Loops;
use crate::resolve_axis;

impl Layout {
    /// The same shape and strides, with the first cell at `offset`.
    #[must_use]
    pub fn with_offset(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    /// Where each cell lies, with the cells counted in `order`.
    pub fn places_in(&self, order: Order) -> impl ExactSizeIterator<Item = usize> + Clone + use<> {
        let loops = if order == Order::RowMajor { Loops::of([self]) } else { Loops::of([&self.transposed()]) };
        (0..self.cells()).map(move |cell| loops.places(cell)[0])
    }

    /// Where cell number `n` lies, counting in `order`, and from the end if `n` is negative.
    pub fn locate_nth(&self, n: i128, order: Order) -> Result<usize> {
        let cells = self.cells();
        let from_start = usize::try_from(if n < 0 { n + cells as i128 } else { n }).ok().filter(|&n| n < cells);
        let mut rest = from_start.ok_or_else(|| Error::index(n, 0, cells as u64))?;
        let step = |place: usize, (side, stride): (usize, isize)| {
            let index = rest % side;
            rest /= side;
            place.wrapping_add_signed(index as isize * stride)
        };
        Ok(match order {
            Order::RowMajor => self.axes().rev().fold(self.offset, step),
            Order::ColumnMajor => self.axes().fold(self.offset, step),
        })
    }

    /// The same cells without `axes`, which must have length 1, or else without all that do.
    pub fn squeezed(&self, axes: Option<&[isize]>) -> Result<Self> {
        let dropped = match axes {
            Some(axes) => distinct_axes(axes, self.rank())?,
            None => (0..self.rank()).filter(|&axis| self.shape[axis] == 1).collect(),
        };
        if let Some(&axis) = dropped.iter().find(|&&axis| self.shape[axis] != 1) {
            return Err(Error::argument(format!("axis {axis} has length {}, not 1", self.shape[axis])));
        }
        Ok(self.only((0..self.rank()).filter(|axis| !dropped.contains(axis))))
    }

    /// The same cells with axes of length 1, which are numbered as in the result.
    pub fn expanded(&self, axes: &[isize]) -> Result<Self> {
        let mut added = distinct_axes(axes, self.rank() + axes.len())?;
        added.sort_unstable();
        let mut view = self.clone();
        for axis in added {
            view.shape.insert(axis, 1);
            view.strides.insert(axis, 0);
        }
        Ok(view)
    }

    /// The same cells in reverse along `axes`, or else along all.
    pub fn flipped(&self, axes: Option<&[isize]>) -> Result<Self> {
        let axes = axes.map_or_else(|| Ok((0..self.rank()).collect()), |axes| distinct_axes(axes, self.rank()))?;
        let mut view = self.clone();
        for axis in axes.into_iter().filter(|&axis| self.shape[axis] > 1) {
            view.offset = view.offset.wrapping_add_signed((self.shape[axis] - 1) as isize * self.strides[axis]);
            view.strides[axis] = -self.strides[axis];
        }
        Ok(view)
    }

    /// The same cells with two axes exchanged.
    pub fn swapped(&self, first: isize, second: isize) -> Result<Self> {
        let mut axes: Dims = (0..self.rank()).collect();
        axes.swap(resolve_axis(first, self.rank())?, resolve_axis(second, self.rank())?);
        Ok(self.only(axes))
    }

    /// The cells `[..., i, i + offset]`, along a last axis that stands for the last two.
    pub fn diagonal(&self, offset: isize) -> Result<Self> {
        let (&[.., rows, cols], &[.., down, across]) = (self.shape(), self.strides()) else {
            return Err(Error::rank("`diagonal`", "two axes or more", self.shape()));
        };
        let (row, col) = if offset < 0 { (offset.unsigned_abs(), 0) } else { (0, offset.unsigned_abs()) };
        let len = rows.saturating_sub(row).min(cols.saturating_sub(col));
        let mut view = self.only(0..self.rank() - 2);
        view.shape.push(len);
        view.strides.push(if len > 1 { down + across } else { 1 });
        if len > 0 {
            view.offset = view.offset.wrapping_add_signed(row as isize * down + col as isize * across);
        }
        Ok(view)
    }

    /// The listed axes, in that order, at position 0 of the others. Those must not be empty.
    pub(crate) fn only(&self, axes: impl IntoIterator<Item = usize>) -> Self {
        let (shape, strides) = axes.into_iter().map(|axis| (self.shape[axis], self.strides[axis])).unzip();
        Self { shape, strides, offset: self.offset }
    }
}
