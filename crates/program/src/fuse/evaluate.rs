//! Evaluating an expression into memory.

use std::mem::needs_drop;
use std::sync::Arc;

use semilink_algebra::{BinaryOp, Element, Result, UnaryOp};
use semilink_kernel::Buffer;
use semilink_kernel::parallel::Shared;

use super::fill::{fill, replace};
use super::leaf::Replaced;
use super::{Binary, Erased, Node, Unary, Walk};
use crate::{BorrowedMut, Order, Strided};

/// The values of `node`, laid out in `order`, or else as its operands are.
///
/// They are written over an operand of the same type and layout that nobody else sees.
pub fn evaluate<N: Node>(mut node: N, order: Option<Order>) -> Result<Strided<N::Item>> {
    let walk = Walk::of(&node, order)?;
    let layout = walk.layout();
    if !needs_drop::<N::Item>()
        && let Some(buffer) = node.spare_buffer::<N::Item>(&layout)
    {
        // SAFETY: the buffer has the walk's cells in its order, and only `node`, which this
        // function owns, can see it.
        unsafe { fill(Erased::new(&node), &walk, buffer.start(), true)? };
        return Ok(Strided::new(buffer, layout));
    }
    let mut buffer = Buffer::with_capacity(walk.cells())?;
    // SAFETY: the buffer is new and large enough, and `fill` succeeds only if it wrote it all.
    unsafe {
        fill(Erased::new(&node), &walk, buffer.start(), buffer.is_fresh())?;
        buffer.set_len(walk.cells());
    }
    Ok(Strided::new(Arc::new(buffer), layout))
}

/// Makes `out` the values of `node`, in its own buffer if that is unshared and of the same shape.
pub fn evaluate_into<N: Node>(node: N, shape: &[usize], out: &mut Strided<N::Item>) -> Result<()> {
    if out.layout().shape() == shape && out.is_exclusive() {
        return store(&node, &mut out.borrow_mut()?);
    }
    *out = evaluate(node, None)?;
    Ok(())
}

/// Writes the values of `node`, broadcast, over the cells of `target`.
pub fn store<N: Node>(node: &N, target: &mut BorrowedMut<'_, N::Item>) -> Result<()> {
    let (values, layout) = target.parts();
    // SAFETY: the target's cells are distinct and borrowed exclusively, so `node` reads none.
    unsafe { replace(Erased::new(node), values.as_mut_ptr(), layout, false) }
}

/// Replaces each cell `x` of `target` by `op(x)`.
pub fn map_in_place<T: Element>(target: &mut BorrowedMut<'_, T>, op: impl UnaryOp<T, Output = T>) -> Result<()> {
    let (values, layout) = target.parts();
    let base = values.as_mut_ptr();
    // SAFETY: the target's cells are distinct and borrowed exclusively, and are read cell for cell.
    unsafe { replace(Erased::new(&Unary(op, Replaced { base: Shared(base), layout })), base, layout, true) }
}

/// Replaces each cell `x` of `target` by `op(x, y)`, where `y` is from `other`, broadcast.
pub fn zip_in_place<T: Element, N: Node>(
    target: &mut BorrowedMut<'_, T>,
    other: N,
    op: impl BinaryOp<T, N::Item, Output = T>,
) -> Result<()> {
    let (values, layout) = target.parts();
    let base = values.as_mut_ptr();
    // SAFETY: the target's cells are distinct and borrowed exclusively, and are read cell for cell.
    unsafe { replace(Erased::new(&Binary(op, Replaced { base: Shared(base), layout }, other)), base, layout, true) }
}
