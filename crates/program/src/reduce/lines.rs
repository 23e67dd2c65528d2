//! Any choice of axes, seen as the middle axis of three.

use std::sync::Arc;

use semilink_algebra::Result;
use semilink_kernel::Buffer;

use crate::fuse::{Node, Walk};
use crate::layout::distinct_axes;
use crate::{Dims, Layout, Strided};

/// The axes that a reduction removes.
#[derive(Clone, Copy)]
pub struct Along<'a> {
    /// `None` is all of them.
    pub axes: Option<&'a [isize]>,
    /// Whether they stay in the result, with length 1.
    pub keep_dims: bool,
}

impl Along<'_> {
    /// Every axis.
    pub const ALL: Self = Self { axes: None, keep_dims: false };

    /// The same axes, kept, so that the result broadcasts against the input.
    pub(super) fn kept(self) -> Self {
        Self { keep_dims: true, ..self }
    }
}

/// A walk of `outer × len × inner` cells, in which the reduced axes are the middle.
pub(super) struct Lines {
    pub walk: Walk,
    /// The layout of one result for each line, in the order of the walk.
    pub result: Layout,
    pub outer: usize,
    pub len: usize,
    pub inner: usize,
    /// Where the reduced axes are among the walk's.
    pub middle: std::ops::Range<usize>,
}

impl Lines {
    pub fn of(node: &impl Node, along: Along<'_>) -> Result<Self> {
        Self::new(Walk::of(node, None)?, along)
    }

    pub fn new(mut walk: Walk, Along { axes, keep_dims }: Along<'_>) -> Result<Self> {
        let shape = &walk.shape;
        if axes.is_none() && !keep_dims {
            let (result, len, middle) = (Layout::nested(&[], 0..0), walk.cells(), 0..shape.len());
            return Ok(Self { walk, result, outer: 1, len, inner: 1, middle });
        }
        let listed = axes.map(|axes| distinct_axes(axes, shape.len())).transpose()?;
        let reduced = |axis: &usize| listed.as_ref().is_none_or(|listed| listed.contains(axis));

        // Kept axes that lie inside every reduced one stay there; the others move outside.
        let last_reduced = walk.axes.iter().rposition(|axis| reduced(axis) && shape[*axis] != 1);
        let (outside, inside) = walk.axes.split_at(last_reduced.map_or(0, |last| last + 1));
        let (middle, outside): (Dims, Dims) = outside.iter().copied().partition(reduced);
        let cells = |axes: &[usize]| axes.iter().map(|&axis| shape[axis]).product::<usize>();
        let (outer, len, inner) = (cells(&outside), cells(&middle), cells(inside));
        let order: Dims = outside.iter().chain(&middle).chain(inside).copied().collect();

        let stays = |axis: &usize| keep_dims || !reduced(axis);
        let sides: Dims =
            (0..shape.len()).filter(stays).map(|axis| if reduced(&axis) { 1 } else { shape[axis] }).collect();
        let result =
            Layout::nested(&sides, order.iter().copied().filter(stays).map(|axis| (0..axis).filter(stays).count()));
        walk.reorder(order);
        Ok(Self { walk, result, outer, len, inner, middle: outside.len()..outside.len() + middle.len() })
    }

    /// The result, if there are no cells: `empty()` for each line, of which there may be none.
    pub fn without_cells<U: Clone>(&self, empty: impl FnOnce() -> Result<U>) -> Result<Option<Strided<U>>> {
        Ok(match (self.outer * self.inner, self.len) {
            (0, _) => Some(self.arrange(Buffer::scratch(0))),
            (lines, 0) => Some(self.arrange(Buffer::filled(lines, empty()?)?)),
            _ => None,
        })
    }

    /// One value for each line, as a tensor.
    pub fn arrange<U>(&self, values: Buffer<U>) -> Strided<U> {
        Strided::new(Arc::new(values), self.result.clone())
    }
}
