//! The loops that put an expression's values in their places.

use std::mem::needs_drop;
use std::ops::Range;

use semilink_algebra::{Element, Result};
use semilink_kernel::parallel::{self, Shared};
use semilink_kernel::uncached::{self, UncachedWriter};
use semilink_kernel::{Buffer, interleave};

use super::erased::ErasedCursor;
use super::reader::Loops;
use super::{BLOCK, Erased, Node, Walk};
use crate::Layout;

/// The rows and columns done together when an operand lies across the walk. The lines that one row
/// of a tile touches are still in the cache for the next.
const TILE: (usize, usize) = (64, 256);

/// Calls `work` on ranges of `task` cells, with a cursor and a block for each thread.
fn in_tasks<T: Element>(
    node: Erased<'_, T>,
    walk: &Walk,
    task: usize,
    block: usize,
    work: impl Fn(&mut ErasedCursor<'_, T>, *mut T, Range<usize>) + Sync,
) -> Result<()> {
    let cells = walk.cells();
    let threads = parallel::threads_for(cells.saturating_mul(walk.operands + 1));
    Ok(parallel::run(threads, cells.div_ceil(task), &|tasks| {
        let (mut cursor, block) = (node.cursor(walk), Buffer::<T>::scratch(block));
        tasks.for_each(|number| work(&mut cursor, block.start(), number * task..cells.min((number + 1) * task)));
    })?)
}

/// Writes the cells side by side, without dropping what is there. `is_cached` says that `out` is
/// about to be in the cache anyway, as an operand or as pages that the system zeroes.
///
/// # Safety
/// `out` has room for the walk's cells, and overlaps an operand only cell for cell.
pub(super) unsafe fn fill<T: Element>(node: Erased<'_, T>, walk: &Walk, out: *mut T, is_cached: bool) -> Result<()> {
    let (cells, out) = (walk.cells(), Shared(out));
    if let Some(row) = walk.crossed_row(&node).filter(|&row| row > TILE.1) {
        let rows = (cells / row / 16).clamp(TILE.0 / 4, TILE.0);
        return in_tasks(node, walk, rows * row, 0, |cursor, _, task| {
            for columns in parallel::chunks(0..row, TILE.1) {
                for start in task.clone().skip(columns.start).step_by(row) {
                    // SAFETY: the run is inside the walk, and no other task has any of its cells.
                    unsafe { cursor.write_all(start, columns.len(), out.get().add(start)) };
                }
            }
        });
    }
    let task = walk.task_cells();
    if is_cached || !uncached::pays_for(cells.saturating_mul(size_of::<T>())) {
        // SAFETY: the task is inside the walk, and no other has any of its cells.
        let write = |cursor: &mut ErasedCursor<'_, T>, _, task: Range<usize>| unsafe {
            cursor.write_all(task.start, task.len(), out.get().add(task.start));
        };
        return in_tasks(node, walk, task, 0, write);
    }
    let piece = (interleave::PIECE_BYTES / size_of::<T>()).next_multiple_of(64).min(BLOCK);
    in_tasks(node, walk, task, piece, |cursor, block, task| {
        let writer = UncachedWriter::default();
        for run in interleave::pieces(task, piece, walk.operands == 1) {
            // SAFETY: the block has room for the run, whose cells no other task has.
            unsafe {
                cursor.write_all(run.start, run.len(), block);
                writer.copy(block, out.get().add(run.start), run.len());
            }
        }
    })
}

/// Replaces the cells of `layout`, counted from `base`, by the values of `node`, broadcast.
///
/// # Safety
/// The cells are distinct, initialised and writable, and overlap an operand only cell for cell.
pub(super) unsafe fn replace<T: Element>(
    node: Erased<'_, T>,
    base: *mut T,
    layout: &Layout,
    is_operand: bool,
) -> Result<()> {
    let walk = Walk::filling(layout, &node)?;
    let (loops, first) = (Loops::new(walk.loops(layout)), Shared(base.wrapping_add(layout.offset())));
    if !needs_drop::<T>() && loops.0[..] == [(walk.cells(), 1)] {
        // SAFETY: the cells lie side by side in the order of the walk, and need no dropping.
        return unsafe { fill(node, &walk, first.get(), is_operand) };
    }
    in_tasks(node, &walk, walk.task_cells(), walk.cells().min(BLOCK), |cursor, block, task| {
        for run in parallel::chunks(task, BLOCK) {
            // SAFETY: the block has room for the run. Each value is then moved out of it once, to a
            // cell that no other task has.
            unsafe {
                cursor.write_all(run.start, run.len(), block);
                let mut values = block;
                for patch in loops.patches(run.start, run.len()) {
                    patch.for_each(|i, place| *first.get().offset(place) = values.add(i).read());
                    values = values.add(patch.rows * patch.len);
                }
            }
        }
    })
}
