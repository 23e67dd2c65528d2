//! Evaluating an expression into memory.

use std::mem::needs_drop;
use std::sync::Arc;

use semilink_algebra::Result;
use semilink_kernel::parallel::{self, Shared};
use semilink_kernel::{Buffer, Isa};

use super::walk::nesting;
use super::{BLOCK, Cursor, Node, Walk};
use crate::{Order, Strided};

const TASK: usize = 8 * BLOCK;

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
        // function owns, can see it. Its reader is direct and so makes no slice of it.
        unsafe { fill(&node, &walk, buffer.start())? };
        return Ok(Strided::new(buffer, layout));
    }
    let mut buffer = Buffer::with_capacity(walk.cells())?;
    // SAFETY: the buffer is new and large enough, and `fill` succeeds only if it wrote it all.
    unsafe {
        fill(&node, &walk, buffer.start())?;
        buffer.set_len(walk.cells());
    }
    Ok(Strided::new(Arc::new(buffer), layout))
}

/// Makes `out` the values of `node`, in its own buffer if that is unshared and of the same shape.
pub fn evaluate_into<N: Node>(node: N, out: &mut Strided<N::Item>) -> Result<()> {
    let mut walk = Walk::of(&node, None)?;
    if !needs_drop::<N::Item>() && walk.shape() == out.layout().shape() {
        walk.axes = nesting(out.layout());
        if let Some(buffer) = out.spare_buffer::<N::Item>(&walk.layout()) {
            // SAFETY: the buffer has the walk's cells in its order, and only `out` can see it.
            return unsafe { fill(&node, &walk, buffer.start()) };
        }
    }
    *out = evaluate(node, None)?;
    Ok(())
}

/// # Safety
/// `out` has room for the walk's cells, and overlaps an operand only cell for cell.
unsafe fn fill<N: Node>(node: &N, walk: &Walk, out: *mut N::Item) -> Result<()> {
    let (cells, isa, out) = (walk.cells(), Isa::current(), Shared(out));
    let threads = parallel::threads_for(cells.saturating_mul(walk.operands + 1));
    Ok(parallel::run(threads, cells.div_ceil(TASK), &|tasks| {
        let mut cursor = node.cursor(walk);
        for task in tasks {
            for run in parallel::chunks(task * TASK..cells.min((task + 1) * TASK), BLOCK) {
                // SAFETY: the run is inside the walk, and no other task has any of its cells.
                unsafe { cursor.write(isa, run.start, run.len(), out.get().add(run.start)) };
            }
        }
    })?)
}
