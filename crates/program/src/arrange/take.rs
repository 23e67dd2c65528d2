//! Selecting and assigning by a list of positions.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use semilink_algebra::{Element, Error, Result};
use semilink_kernel::{Buffer, Filler, check_memory};

use super::loops::{by_rows, step};
use super::{Loops, around, in_parts, nested, nesting};
use crate::{Order, Position, Region, Strided, resolve_axis, resolve_position};

/// Rows of up to this many cells are copied cell by cell, from a table of their places.
const NARROW: usize = 16;

/// The positions counted from the start of axis number `axis`, which has length `len`.
fn resolved<P: Position + Sync>(positions: &[P], axis: usize, len: usize) -> Result<Buffer<usize>> {
    let any_outside = AtomicBool::new(false);
    let resolved = in_parts(positions.len(), &|range, out| {
        let (positions, mut outside) = (&positions[range], false);
        out.extend_with(positions.len(), |i| {
            let position = positions[i].signed();
            let position = if position < 0 { position + len as i128 } else { position };
            outside |= position as u128 >= len as u128;
            position as usize
        });
        any_outside.fetch_or(outside, Relaxed);
    })?;
    if any_outside.into_inner() {
        positions.iter().try_for_each(|position| resolve_position(position.signed(), axis, len as u64).map(drop))?;
    }
    Ok(resolved)
}

#[inline(always)]
fn append<T: Clone>(out: &mut Filler<'_, T>, values: &[T], first: usize, stride: isize, count: usize) {
    if stride == 1 {
        let run = &values[first..][..count];
        out.extend_with(count, |i| run[i].clone());
    } else {
        out.extend_with(count, |i| values[step(first, stride, i)].clone());
    }
}

impl<T: Element> Strided<T> {
    /// A copy of the given positions along `axis`, in their order and with their repeats. Its
    /// axes nest in memory as this tensor's do.
    pub fn take<P: Position + Sync>(&self, axis: usize, positions: &[P]) -> Result<Self> {
        self.gather(axis, &resolved(positions, axis, self.layout().shape()[axis])?)
    }

    /// Like [`take`](Self::take), with the axes of `positions` in place of `axis`.
    pub fn take_shaped<P: Position + Element>(&self, axis: isize, positions: &Strided<P>) -> Result<Self> {
        let shape = self.layout().shape();
        let axis = resolve_axis(axis, shape.len())?;
        let taken = positions.with_cells(|positions| self.take(axis, positions))?;
        let shape = [&shape[..axis], positions.layout().shape(), &shape[axis + 1..]].concat();
        Ok(taken.view(taken.layout().reshaped(&shape, Order::RowMajor)?.expect("one axis can be split in place")))
    }

    /// Like [`take`](Self::take), for positions that are known to be inside the axis.
    pub(super) fn gather(&self, axis: usize, positions: &[usize]) -> Result<Self> {
        let (layout, nesting) = (self.layout(), nesting(self)?);
        let mut shape = layout.shape().to_vec();
        shape[axis] = positions.len();
        let result = nested(&shape, &nesting)?;
        if result.cells() == 0 {
            return Ok(Self::without_cells(result));
        }
        let (outer, inner) = around(&nesting, axis);
        let (slabs, row) = (layout.only(outer.iter().copied()), layout.only(inner.iter().copied()).with_offset(0));
        let (slabs, width, stride) = (Loops::of([&slabs]), row.cells(), layout.strides()[axis]);
        let (values, row) = (&self.buffer()[..], Loops::of([&row]));
        let narrow: Vec<_> = (0..width.min(NARROW)).map(|cell| row.places(cell)[0]).collect();
        let cells = in_parts(result.cells(), &|cells, out| {
            for (slab, cells) in by_rows(cells, positions.len() * width) {
                let [slab] = slabs.places(slab);
                if width == 1 {
                    let positions = &positions[cells];
                    out.extend_with(positions.len(), |i| values[step(slab, stride, positions[i])].clone());
                    continue;
                }
                for (i, columns) in by_rows(cells, width) {
                    let start = step(slab, stride, positions[i]);
                    if width <= NARROW {
                        let places = &narrow[columns];
                        out.extend_with(places.len(), |i| values[start.wrapping_add(places[i])].clone());
                    } else {
                        let [along] = row.strides();
                        row.for_each_run(columns, |[at], len| append(out, values, start.wrapping_add(at), along, len));
                    }
                }
            }
        })?;
        Ok(Self::new(cells.into(), result))
    }

    /// Writes `values`, broadcast, to a vector of positions along `axis`, as `scatter` does.
    pub fn put<P: Position>(&mut self, axis: isize, positions: &Strided<P>, values: &Self) -> Result<()> {
        let axis = resolve_axis(axis, self.layout().rank())?;
        let &[len] = positions.layout().shape() else {
            return Err(Error::rank("`put`", "a vector of positions", positions.layout().shape()));
        };
        // The list, and what it resolves to.
        check_memory(len as u128, size_of::<i128>() + size_of::<u64>())?;
        let list = positions.iter().map(|position| position.signed()).collect();
        self.scatter(&Region { slices: Vec::new(), lists: vec![(axis, list)] }, values)
    }
}
