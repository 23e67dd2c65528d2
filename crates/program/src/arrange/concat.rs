//! Joining tensors along an axis.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;

use semilink_algebra::{Element, Error, Result};
use semilink_kernel::parallel;

use super::loops::step;
use super::output::Output;
use super::{Loops, TASK, around, nested, nesting};
use crate::{Index, Layout, Strided, resolve_axis};

/// Shorter runs are not worth a call of `memcpy`.
const LONG_RUN: usize = 16;

/// One of the tensors. The result is seen as rows, in each of which it has the same columns.
struct Piece<'a, T> {
    values: &'a [T],
    /// Over its places in the result and in `values`.
    loops: Loops<2>,
    columns: Range<usize>,
}

impl<T: Clone> Piece<'_, T> {
    /// Writes those of its cells that belong in `out`, which starts at cell `start` of the result.
    fn write(&self, out: &mut [MaybeUninit<T>], start: usize, width: usize) {
        let Range { start: left, end: right } = self.columns;
        let own_before = |cell: usize| cell / width * (right - left) + (cell % width).clamp(left, right) - left;
        let [to_stride, from_stride] = self.loops.strides();
        self.loops.for_each_run(own_before(start)..own_before(start + out.len()), |[to, from], len| {
            if [to_stride, from_stride] == [1, 1] && len >= LONG_RUN {
                for (slot, value) in out[to - start..][..len].iter_mut().zip(&self.values[from..][..len]) {
                    slot.write(value.clone());
                }
            } else {
                for i in 0..len {
                    out[step(to - start, to_stride, i)].write(self.values[step(from, from_stride, i)].clone());
                }
            }
        });
    }
}

pub(super) fn nothing_to_join() -> Error {
    Error::argument("there must be at least one array")
}

/// The number of `axis`, and the shape of the result.
fn joined_shape(parts: &[&Layout], axis: isize) -> Result<(usize, Vec<usize>)> {
    let first = parts.first().ok_or_else(nothing_to_join)?.shape();
    let axis = resolve_axis(axis, first.len())?;
    let mut shape = first.to_vec();
    for other in parts[1..].iter().map(|part| part.shape()) {
        if other.len() != first.len() || (0..first.len()).any(|i| i != axis && other[i] != first[i]) {
            return Err(Error::shape_mismatch(first, other));
        }
        shape[axis] = shape[axis].saturating_add(other[axis]);
    }
    Ok((axis, shape))
}

impl<T: Element> Strided<T> {
    /// The tensors one after another along `axis`. The axes nest in memory as the largest one's do.
    pub fn concat(parts: &[Self], axis: isize) -> Result<Self> {
        let (axis, shape) = joined_shape(&parts.iter().map(Self::layout).collect::<Vec<_>>(), axis)?;
        let largest = parts.iter().rev().max_by_key(|part| part.layout().cells()).ok_or_else(nothing_to_join)?;
        let nesting = nesting(largest)?;
        let result = nested(&shape, &nesting)?;
        let cells = result.cells();
        if cells == 0 {
            return Ok(Self::without_cells(result));
        }
        let inner: usize = around(&nesting, axis).1.iter().map(|&axis| shape[axis]).product();
        let (width, mut slices, mut end) = (shape[axis] * inner, vec![Index::from(..); axis + 1], 0);
        let mut pieces = Vec::new();
        for part in parts.iter().filter(|part| part.layout().cells() > 0) {
            let start = end;
            end += part.layout().shape()[axis];
            slices[axis] = (start..end).into();
            let [to, from] = [&result.sliced(&slices)?, part.layout()].map(|side| side.only(nesting.iter().copied()));
            let columns = start * inner..end * inner;
            pieces.push(Piece { values: &part.buffer()[..], loops: Loops::of([&to, &from]), columns });
        }
        let output = Output::new(cells)?;
        parallel::run(parallel::threads_for(2 * cells), cells.div_ceil(TASK), &|tasks| {
            for start in tasks.map(|task| task * TASK) {
                // SAFETY: each task has its own range, and is handed out once.
                let out = unsafe { output.part(start..cells.min(start + TASK)) };
                let columns = start % width..start % width + out.len();
                let columns = if columns.end > width { 0..width } else { columns };
                let first = pieces.partition_point(|piece| piece.columns.end <= columns.start);
                for piece in pieces[first..].iter().take_while(|piece| piece.columns.start < columns.end) {
                    piece.write(out, start, width);
                }
            }
        })?;
        // SAFETY: all tasks ran, and the pieces' columns cover a row, so each task wrote all its range.
        Ok(Self::new(unsafe { output.finish() }.into(), result))
    }

    /// Tensors of one shape, side by side along a new axis that is number `axis` of the result.
    pub fn stack(parts: &[Self], axis: isize) -> Result<Self> {
        let shape = parts.first().ok_or_else(nothing_to_join)?.layout().shape();
        let with_axis = |part: &Self| match part.layout() {
            layout if layout.shape() == shape => Ok(part.view(layout.expanded(&[axis])?)),
            layout => Err(Error::shape_mismatch(shape, layout.shape())),
        };
        Self::concat(&parts.iter().map(with_axis).collect::<Result<Vec<_>>>()?, axis)
    }
}
