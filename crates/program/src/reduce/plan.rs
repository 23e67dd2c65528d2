//! Cutting a reduction into pieces, by its shape alone.

use std::ops::Range;

use semilink_kernel::parallel;

use super::lines::Lines;
use crate::fuse::{BLOCK, LANES};

/// Axes up to this length are added wholly in the wide type.
pub(super) const SHORT: usize = 64;

/// The most columns accumulated at once, so that the accumulators stay in the L1 cache.
const STRIP: usize = 4 * BLOCK;

/// Chunks grow rather than make more pieces than this. A broadcast may have more cells than memory.
const MOST_PIECES: usize = 1 << 14;

/// The reduced axis is cut into `chunks` and the one inside it into `strips`. Pieces are numbered by
/// outer index, then chunk, then strip, and each gives one total per column.
pub(super) struct Plan {
    pub lines: Lines,
    pub chunks: usize,
    chunk_rows: usize,
    strips: usize,
    strip_width: usize,
    fold: usize,
    pieces_per_task: usize,
}

/// `rows` rows of `width` cells, the first at `start` in the walk and each `stride` after the last.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub start: usize,
    pub rows: usize,
    pub width: usize,
    pub stride: usize,
    /// This many narrow rows, which have no gap between them, are taken as one wide row.
    pub fold: usize,
}

impl Plan {
    pub fn new(lines: Lines) -> Self {
        let (task, inner) = (lines.walk.task_cells(), lines.inner);
        // A short axis has a result for every few cells, and finishing many at once stalls the reading.
        let widest = if lines.len < LANES { BLOCK / 2 } else { STRIP };
        // Even of wide rows a chunk has many, or the partial totals would be nearly array-sized.
        Self::cut(lines, widest, |width| if inner == 1 { task } else { (task / width).max(task / BLOCK) }, MOST_PIECES)
    }

    /// Pieces of at most `widest` columns, and `most_rows(columns)` rows unless that makes too many.
    pub fn cut(lines: Lines, widest: usize, most_rows: impl Fn(usize) -> usize, most_pieces: usize) -> Self {
        let Lines { outer, len, inner, .. } = lines;
        let strips = inner.div_ceil(widest).max(1);
        let strip_width = if strips == 1 { inner.max(1) } else { inner.div_ceil(strips).next_multiple_of(LANES) };
        let strips = inner.div_ceil(strip_width);
        let fold = if strips == 1 { fold(len, inner) } else { 1 };
        let chunk_rows = match len.div_ceil(most_rows(strip_width)).min(most_pieces / (outer * strips).max(1)) {
            0 | 1 => len.max(1),
            chunks => len.div_ceil(chunks).next_multiple_of(if inner == 1 { BLOCK } else { fold }),
        };
        let pieces_per_task = (lines.walk.task_cells() / (chunk_rows * strip_width)).max(1);
        Self { lines, chunks: len.div_ceil(chunk_rows), chunk_rows, strips, strip_width, fold, pieces_per_task }
    }

    fn pieces(&self) -> usize {
        self.lines.outer * self.chunks * self.strips
    }

    /// A piece, and the place of its first total among all.
    #[inline]
    pub fn piece(&self, number: usize) -> (Piece, usize) {
        let Lines { len, inner, .. } = self.lines;
        let (chunk, column) = (number / self.strips, number % self.strips * self.strip_width);
        let (outer, row) = (chunk / self.chunks, chunk % self.chunks * self.chunk_rows);
        let (rows, width) = (self.chunk_rows.min(len - row), self.strip_width.min(inner - column));
        let start = (outer * len + row) * inner + column;
        (Piece { start, rows, width, stride: inner, fold: self.fold }, chunk * inner + column)
    }

    /// How many totals all the pieces give.
    pub fn totals(&self) -> usize {
        self.lines.outer * self.chunks * self.lines.inner
    }

    /// The most cells in a piece.
    pub fn piece_cells(&self) -> usize {
        self.chunk_rows * self.strip_width
    }

    /// The most cells in a row of a piece, once it is folded.
    pub fn accumulators(&self) -> usize {
        self.strip_width * self.fold
    }

    /// Calls `work` on each thread, with the pieces of each task that the thread gets. `effort` is
    /// the cost of a cell, where that of reading one is 1.
    pub fn run(
        &self,
        effort: usize,
        work: &(dyn Fn(&mut dyn Iterator<Item = Range<usize>>) + Sync),
    ) -> Result<(), semilink_kernel::ResourceError> {
        let (walk, pieces, each) = (&self.lines.walk, self.pieces(), self.pieces_per_task);
        let threads = parallel::threads_for(walk.cells().saturating_mul(walk.operands.max(effort)));
        parallel::run(threads, pieces.div_ceil(each), &|tasks| {
            work(&mut tasks.map(|task| task * each..pieces.min((task + 1) * each)));
        })
    }
}

/// Enough rows to fill whole vectors and half a block, if there are rows to spare. More would not
/// stay in the L1 cache from one step to the next.
fn fold(len: usize, inner: usize) -> usize {
    let whole_vectors = LANES >> inner.trailing_zeros().min(LANES.ilog2());
    let wanted = (BLOCK / 2 / inner).min(len / 8).max(1);
    if wanted < whole_vectors { wanted } else { wanted / whole_vectors * whole_vectors }
}
