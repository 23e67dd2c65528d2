//! The order in which an expression's cells are visited.

use std::cmp::Reverse;

use semilink_algebra::{Error, Result};

use super::{BLOCK, LANES, Node};
use crate::layout::merge_axes;
use crate::{Dims, Layout, Order, broadcast_shapes};

/// A shape, and how the loops over its axes nest.
pub struct Walk {
    pub(crate) shape: Dims,
    /// Outermost first.
    pub(crate) axes: Dims,
    /// How many arrays are read.
    pub(crate) operands: usize,
}

impl Walk {
    /// Walks the broadcast shape of `node` in `order`, or else as most of its operands lie.
    pub fn of(node: &impl Node, order: Option<Order>) -> Result<Self> {
        let mut layouts = Dims::new();
        node.layouts(&mut |layout| layouts.push(layout));
        Self::over(&layouts, order)
    }

    /// Walks the cells of `target` as they lie. Fails unless `node` broadcasts to its shape.
    pub(super) fn filling(target: &Layout, node: &impl Node) -> Result<Self> {
        let own = Self::of(node, None)?;
        if own.shape() != target.shape() && broadcast_shapes(target.shape(), own.shape())?[..] != *target.shape() {
            return Err(Error::shape_mismatch(target.shape(), own.shape()));
        }
        Ok(Self { shape: Dims::from_slice(target.shape()), axes: nesting(target), ..own })
    }

    fn over(layouts: &[&Layout], order: Option<Order>) -> Result<Self> {
        if let [first, ..] = layouts
            && order != Some(Order::ColumnMajor)
            && layouts.iter().all(|layout| layout.is_row_major_in(first.shape()))
        {
            let (shape, axes) = (Dims::from_slice(first.shape()), (0..first.rank()).collect());
            return Ok(Self { shape, axes, operands: layouts.len() });
        }
        let shape = layouts.iter().try_fold(Dims::new(), |shape, layout| broadcast_shapes(&shape, layout.shape()))?;
        let row_major = || (0..shape.len()).collect();
        let axes = match order {
            Some(Order::ColumnMajor) => (0..shape.len()).rev().collect(),
            None if shape.len() > 1 => commonest_nesting(layouts, &shape).unwrap_or_else(row_major),
            _ => row_major(),
        };
        Ok(Self { shape, axes, operands: layouts.len() })
    }

    /// The shape of the result.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub(crate) fn cells(&self) -> usize {
        self.shape.iter().product()
    }

    /// The cells in a task: enough for long streams through a large array, and for a small one to
    /// be shared.
    pub(crate) fn task_cells(&self) -> usize {
        (self.cells() / 16).clamp(16 * BLOCK, 256 * BLOCK) / BLOCK * BLOCK
    }

    /// The length of the innermost axis, if an operand has the cells along it far apart.
    pub(super) fn crossed_row(&self, node: &impl Node) -> Option<usize> {
        let axis = *self.axes.iter().rfind(|&&axis| self.shape[axis] > 1)?;
        let mut is_crossed = false;
        node.layouts(&mut |layout| {
            is_crossed |= layout.broadcast_stride(axis, self.shape.len()).unsigned_abs() >= LANES;
        });
        Some(self.shape[axis]).filter(|&row| is_crossed && self.cells() >= LANES * row)
    }

    /// The layout that holds the cells in the order of the walk.
    pub(crate) fn layout(&self) -> Layout {
        Layout::nested(&self.shape, self.axes.iter().copied())
    }

    /// Whether an operand's cells lie side by side in the order of a row-major walk.
    #[inline]
    pub(crate) fn runs_straight_through(&self, layout: &Layout) -> bool {
        self.axes.is_sorted() && layout.is_row_major_in(&self.shape)
    }

    /// The fewest (length, stride) loops that visit an operand in this order, outermost first.
    pub(crate) fn loops(&self, layout: &Layout) -> Dims<(usize, isize)> {
        merge_axes(self.axes.iter().map(|&axis| (self.shape[axis], layout.broadcast_stride(axis, self.shape.len()))))
    }
}

/// The axes of `layout` from the longest stride to the shortest. Those of length 1 stay in place.
fn nesting(layout: &Layout) -> Dims {
    let moves = |axis: &usize| layout.shape()[*axis] != 1;
    let mut sorted: Dims = (0..layout.rank()).filter(moves).collect();
    sorted.sort_by_key(|&axis| Reverse(layout.strides()[axis].unsigned_abs()));
    let mut sorted = sorted.into_iter();
    (0..layout.rank()).filter_map(|axis| if moves(&axis) { sorted.next() } else { Some(axis) }).collect()
}

/// Operands that are broadcast have no vote. The first wins a tie.
fn commonest_nesting(layouts: &[&Layout], shape: &[usize]) -> Option<Dims> {
    let full = layouts.iter().filter(|layout| layout.shape() == shape && !layout.repeats_cells());
    let votes: Dims<Dims> = full.map(|layout| nesting(layout)).collect();
    votes.iter().rev().max_by_key(|&vote| votes.iter().filter(|&other| other == vote).count()).cloned()
}
