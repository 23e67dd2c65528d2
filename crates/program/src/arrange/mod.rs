//! Kernels that select, join, sort and accumulate the cells of tensors.

#[cfg(feature = "dynamic")]
mod any;
mod concat;
mod loops;
mod mask;
mod output;
mod radix;
mod scan;
mod sort;
mod sort_keys;
mod take;
mod triangle;

pub(crate) use loops::Loops;
pub(crate) use output::{TASK, in_parts};
pub use radix::Word;
pub use triangle::Triangle;

use semilink_algebra::{Element, Result};
use semilink_kernel::Buffer;

use crate::fuse::Walk;
use crate::{Dims, Layout, Order, Strided};

/// The axes of `tensor` as they nest in memory, outermost first.
fn nesting<T: Element>(tensor: &Strided<T>) -> Result<Dims> {
    Ok(Walk::of(tensor, None)?.axes)
}

/// The layout without gaps whose axes nest as listed. Fails if the shape is too large to address.
fn nested(shape: &[usize], nesting: &[usize]) -> Result<Layout> {
    Layout::packed(shape, Order::RowMajor)?;
    Ok(Layout::nested(shape, nesting.iter().copied()))
}

/// The axes outside `axis`, and those inside it.
fn around(nesting: &[usize], axis: usize) -> (&[usize], &[usize]) {
    let depth = nesting.iter().position(|&nested| nested == axis).expect("every axis is listed");
    (&nesting[..depth], &nesting[depth + 1..])
}

impl<T: Element> Strided<T> {
    fn without_cells(layout: Layout) -> Self {
        Self::new(Buffer::from(Vec::new()).into(), layout)
    }

    /// Calls `read` on the cells in row-major order, which are copied unless they lie that way.
    pub fn with_cells<R>(&self, read: impl FnOnce(&[T]) -> Result<R>) -> Result<R> {
        let copy;
        read(match self.as_slice(Order::RowMajor) {
            Some(cells) => cells,
            None => {
                copy = self.to_packed(Order::RowMajor)?;
                copy.buffer()
            }
        })
    }
}
