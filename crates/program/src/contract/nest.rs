//! The loop nest around the register tile. It is compiled once, for every type and semiring.

use std::ops::Range;

use semilink_algebra::Result;
use semilink_kernel::parallel::{self, chunks};

use super::Schedule;
use super::schedule::even_block;
use super::tile::TILE_ROWS;

/// The size of a product, and the columns in one of its tiles.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub rows: usize,
    pub depth: usize,
    pub cols: usize,
    pub panel: usize,
}

/// The typed steps of a product, with one thread's working space.
pub(super) trait Stages {
    /// Packs a block of the right operand, as panels of `Extent::panel` columns.
    fn load_right(&mut self, depth: Range<usize>, cols: Range<usize>);

    /// Readies these rows of the left operand, over the depth of the right block.
    fn load_left(&mut self, rows: Range<usize>);

    /// Adds the product of the loaded blocks to one tile of the result, by its numbers within
    /// them. The block at depth 0 stores it instead.
    ///
    /// # Safety
    /// No other thread touches these cells, and their block at depth 0 comes first.
    unsafe fn tile(&mut self, row_tile: usize, panel: usize);
}

/// Multiply-adds that take as long as streaming one element.
const STEPS_PER_ELEMENT: usize = 8;

/// Each thread owns whole rectangles of the result and packs for itself, so none waits for
/// another, and every cell adds its terms in order whatever the number of threads.
pub(super) fn run<'a>(
    extent: Extent,
    schedule: Schedule,
    stages: &(dyn Fn() -> Box<dyn Stages + 'a> + Sync),
) -> Result<()> {
    let Extent { rows, depth, cols, panel } = extent;
    let threads = parallel::threads_for((rows * cols).saturating_mul(depth) / STEPS_PER_ELEMENT);
    let (band, stripe) = rectangles(extent, schedule.col_block.get(), threads);
    let bands = rows.div_ceil(band);
    Ok(parallel::run(threads, bands * cols.div_ceil(stripe), &|tasks| {
        let mut stages = stages();
        for task in tasks {
            let (top, left) = (task % bands * band, task / bands * stripe);
            let block_cols = left..cols.min(left + stripe);
            for block_depth in chunks(0..depth, schedule.depth_block.get()) {
                stages.load_right(block_depth, block_cols.clone());
                for block_rows in chunks(top..rows.min(top + band), schedule.row_block.get()) {
                    if parallel::check_cancelled().is_err() {
                        return;
                    }
                    stages.load_left(block_rows.clone());
                    for row_tile in 0..block_rows.len().div_ceil(TILE_ROWS) {
                        for panel in 0..block_cols.len().div_ceil(panel) {
                            // SAFETY: the tile lies in this task's rectangle, and depth ascends from 0.
                            unsafe { stages.tile(row_tile, panel) };
                        }
                    }
                }
            }
        }
    })?)
}

/// The rows and columns of a task. Rows are split only as far as balance needs, since each band
/// packs the right operand again.
fn rectangles(extent: Extent, col_block: usize, threads: usize) -> (usize, usize) {
    const LEAST_BAND: usize = 16 * TILE_ROWS;
    let mut stripe = col_block.min(extent.cols);
    if extent.rows < threads * LEAST_BAND && extent.cols.div_ceil(stripe) < threads {
        stripe =
            even_block(extent.cols, extent.cols.div_ceil(threads).next_multiple_of(extent.panel), extent.panel).get();
    }
    let stripes = extent.cols.div_ceil(stripe);
    let most_bands = (extent.rows / LEAST_BAND).max(threads.div_ceil(stripes));
    let balanced = |bands: &usize| (bands * stripes).is_multiple_of(threads) || bands * stripes >= 8 * threads;
    let bands = (1..most_bands).find(balanced).unwrap_or(most_bands);
    (extent.rows.div_ceil(bands).next_multiple_of(TILE_ROWS), stripe)
}
