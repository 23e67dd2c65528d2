//! The dense product under any semiring.
//!
//! A [`Schedule`] cuts the product into blocks. One loop nest, which is not generic, walks them and
//! calls the typed stages (packing and the register tile) through pointers.

#![allow(unsafe_code)]

mod matrix;
mod nest;
mod pack;
mod schedule;
mod stages;
mod thin;
mod tile;

use std::sync::Arc;

use matrix::Matrix;
pub use schedule::Schedule;
use semilink_algebra::semiring::Kernels;
use semilink_algebra::{Element, Error, Result, Semiring};
use semilink_kernel::parallel::Shared;
use semilink_kernel::{Buffer, Isa};
use stages::TypedStages;
use tile::Tiles;

use crate::{Dims, Layout, Order, Strided};

/// `left ⊕.⊗ right`. A vector is a row on the left and a column on the right, and loses that axis.
///
/// Without a `schedule`, one is chosen from the shapes and the CPU.
pub fn matmul<L: Element, R: Element, S: Semiring<L, R>>(
    left: &Strided<L>,
    right: &Strided<R>,
    semiring: &S,
    schedule: Option<Schedule>,
) -> Result<Strided<S::Output>> {
    let layout = product_layout(left.layout().shape(), right.layout().shape())?;
    let (a, b) = (Matrix::of(left), Matrix::of(right));
    let b = if right.layout().rank() == 1 { b.transposed() } else { b };
    let values = if a.cols == 0 || layout.cells() == 0 {
        Buffer::filled(layout.cells(), semiring.zero())?
    } else if const { matches!(S::KERNELS, Kernels::Full) }
        && let Some(values) = thin::product(a, b, semiring)?
    {
        values
    } else {
        tiled(a, b, semiring, schedule)?
    };
    Ok(Strided::new(Arc::new(values), layout))
}

fn product_layout(left: &[usize], right: &[usize]) -> Result<Layout> {
    if let Some(shape) = [left, right].into_iter().find(|shape| !matches!(shape.len(), 1 | 2)) {
        return Err(Error::rank("a product", "vectors or matrices", shape));
    }
    if left.last() != right.first() {
        return Err(Error::inner_mismatch(left, right));
    }
    let shape: Dims = left[..left.len() - 1].iter().chain(&right[1..]).copied().collect();
    Layout::packed(&shape, Order::RowMajor)
}

fn tiled<L: Element, R: Element, S: Semiring<L, R>>(
    a: Matrix<'_, L>,
    b: Matrix<'_, R>,
    semiring: &S,
    schedule: Option<Schedule>,
) -> Result<Buffer<S::Output>> {
    let tiles = Tiles::new(Isa::current());
    let extent = nest::Extent { rows: a.rows, depth: a.cols, cols: b.cols, panel: tiles.panel_width() };
    let schedule = schedule.unwrap_or_else(|| Schedule::analytic(extent, size_of::<R>(), a.col_stride));
    let mut values = Buffer::with_capacity(a.rows * b.cols)?;
    let out = Shared(values.start());
    nest::run(extent, schedule, &|| Box::new(TypedStages::new(a, b, semiring, &tiles, &out, schedule.pack_left)))?;
    // SAFETY: the nest finished, so its first depth block wrote every cell.
    unsafe { values.set_len(a.rows * b.cols) };
    Ok(values)
}
