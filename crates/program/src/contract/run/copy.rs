//! Running a copy, as rectangles that are wholly inside its windows or wholly outside.

use std::ops::Range;

use super::Walker;
use crate::contract::kernels::{Cells, Plane, Rectangle};
use crate::contract::tree::{Axis, OUT, Transfer};

struct Pass<'a> {
    leaf: &'a Transfer,
    counters: &'a [isize],
    cells: &'a dyn Cells,
    size: isize,
    zero: Plane,
}

impl Walker<'_> {
    /// Returns the most cells that it copies.
    pub(super) unsafe fn copy(&self, leaf: &Transfer) -> usize {
        let (target, size) = self.locate(&leaf.target);
        let start = |place: &Option<_>| place.as_ref().map_or(std::ptr::null_mut(), |place| self.locate(place).0);
        let zero = Plane { start: self.run.operands.samples[OUT].cast_mut(), strides: [0; 2] };
        let pass = Pass { leaf, counters: &self.counters, cells: self.cells(&leaf.target), size, zero };
        let starts = [target, start(&leaf.source), start(&leaf.bias), start(&leaf.residual)];
        // SAFETY: the places are the leaf's own.
        unsafe { pass.walk(&leaf.axes, starts, leaf.source.is_some()) };
        leaf.axes.iter().map(|axis| axis.extent.most).product()
    }
}

impl Pass<'_> {
    /// The length of an axis, and the steps of it that are inside the source.
    fn steps(&self, axis: Option<&Axis>) -> (usize, Range<usize>) {
        let Some(axis) = axis else { return (1, 0..1) };
        let len = axis.extent.at(self.counters);
        let Some(window) = &axis.window else { return (len, 0..len) };
        let start = window.start.at(self.counters);
        let step = |position: isize| (position - start).clamp(0, len as isize) as usize;
        (len, step(0)..step(window.len as isize))
    }

    unsafe fn walk(&self, axes: &[Axis], starts: [*mut u8; 4], inside: bool) {
        if let [axis, inner @ ..] = axes
            && inner.len() >= 2
        {
            let (len, window) = self.steps(Some(axis));
            for step in 0..len {
                let starts =
                    std::array::from_fn(|i| starts[i].wrapping_offset(step as isize * axis.strides[i] * self.size));
                // SAFETY: the step is inside the axis.
                unsafe { self.walk(inner, starts, inside && window.contains(&step)) };
            }
            return;
        }
        let (down, across) = (axes.len().checked_sub(2).map(|row| &axes[row]), axes.last());
        let part = |rows: Range<usize>, cols: Range<usize>, inside: bool| {
            if rows.is_empty() || cols.is_empty() {
                return;
            }
            let plane = |i: usize| {
                let strides = [down, across].map(|axis| axis.map_or(0, |axis| axis.strides[i]));
                let offset = rows.start as isize * strides[0] + cols.start as isize * strides[1];
                Plane { start: starts[i].wrapping_offset(offset * self.size), strides }
            };
            let job = Rectangle {
                rows: rows.len(),
                cols: cols.len(),
                target: plane(0),
                source: if inside { plane(1) } else { self.zero },
                bias: self.leaf.bias.as_ref().map(|_| plane(2)),
                residual: self.leaf.residual.as_ref().map(|_| plane(3)),
                relu: self.leaf.relu,
            };
            // SAFETY: the rectangle is inside the axes, and only an operand of the result's type is padded.
            unsafe { self.cells.copy(&job) };
        };
        let ((height, rows), (width, cols)) = (self.steps(down), self.steps(across));
        if !inside {
            return part(0..height, 0..width, false);
        }
        part(0..rows.start, 0..width, false);
        part(rows.clone(), 0..cols.start, false);
        part(rows.clone(), cols.clone(), true);
        part(rows.clone(), cols.end..width, false);
        part(rows.end..height, 0..width, false);
    }
}
