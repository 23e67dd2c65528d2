//! Cutting a reduction into pieces, by its shape alone.

use std::ops::Range;

use semilink_algebra::Result;
use semilink_kernel::parallel;

use crate::fuse::{BLOCK, LANES, Walk};
use crate::layout::distinct_axes;
use crate::{Dims, Layout};

/// The cells in a task, roughly.
pub(super) const TASK: usize = 16 * BLOCK;

/// The most columns accumulated at once, so that the accumulators stay in the L1 cache.
const STRIP: usize = 4 * BLOCK;

/// Fewer rows than this in a chunk would make the partial totals nearly array-sized.
const LEAST_ROWS: usize = 256;

/// Chunks grow rather than make more pieces than this. A broadcast may have more cells than memory.
const MOST_PIECES: usize = 1 << 14;

/// Any reduction, seen as one over the middle axis of an `outer × len × inner` array.
///
/// That axis is cut into `chunks` and the last into `strips`. Pieces are numbered by outer index,
/// then chunk, then strip, and each gives one total per column.
pub(super) struct Plan {
    pub walk: Walk,
    pub result: Layout,
    pub outer: usize,
    pub len: usize,
    pub inner: usize,
    pub chunks: usize,
    chunk_rows: usize,
    strips: usize,
    strip_width: usize,
    /// This many narrow rows are accumulated side by side, as if they were one wide row.
    pub fold: usize,
    pieces_per_task: usize,
}

/// `rows` rows of `width` cells, the first at `start` in the walk and each `inner` after the last.
pub(super) struct Piece {
    pub start: usize,
    pub rows: usize,
    pub width: usize,
}

impl Plan {
    pub fn new(mut walk: Walk, axes: Option<&[isize]>, keep_dims: bool) -> Result<Self> {
        let shape = &walk.shape;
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
        walk.axes = order;

        let strips = inner.div_ceil(STRIP).max(1);
        let strip_width = if strips == 1 { inner.max(1) } else { inner.div_ceil(strips).next_multiple_of(LANES) };
        let strips = inner.div_ceil(strip_width);
        let most_rows = if inner == 1 { TASK } else { (4 * TASK / strip_width).max(LEAST_ROWS) };
        let fold = if strips == 1 && inner > 1 { fold(len, inner) } else { 1 };
        let most_chunks = MOST_PIECES / (outer * strips).max(1);
        let chunk_rows = match len.div_ceil(most_rows).min(most_chunks) {
            0 | 1 => len.max(1),
            chunks => len.div_ceil(chunks).next_multiple_of(if inner == 1 { BLOCK } else { fold }),
        };
        let (chunks, pieces_per_task) = (len.div_ceil(chunk_rows), (TASK / (chunk_rows * strip_width)).max(1));
        Ok(Self { walk, result, outer, len, inner, chunks, chunk_rows, strips, strip_width, fold, pieces_per_task })
    }

    pub fn pieces(&self) -> usize {
        self.outer * self.chunks * self.strips
    }

    pub fn piece(&self, number: usize) -> Piece {
        let (chunk, column) = (number / self.strips, number % self.strips * self.strip_width);
        let (outer, row) = (chunk / self.chunks, chunk % self.chunks * self.chunk_rows);
        Piece {
            start: (outer * self.len + row) * self.inner + column,
            rows: self.chunk_rows.min(self.len - row),
            width: self.strip_width.min(self.inner - column),
        }
    }

    /// How many totals these pieces give.
    pub fn totals(&self, pieces: Range<usize>) -> usize {
        let before = |piece: usize| piece / self.strips * self.inner + piece % self.strips * self.strip_width;
        before(pieces.end) - before(pieces.start)
    }

    pub fn tasks(&self) -> impl Iterator<Item = Range<usize>> {
        parallel::chunks(0..self.pieces(), self.pieces_per_task)
    }

    pub fn most_totals_in_a_task(&self) -> usize {
        self.pieces_per_task.min(self.pieces()) * self.strip_width
    }

    /// The number of accumulators for one piece.
    pub fn accumulators(&self) -> usize {
        self.strip_width * self.fold
    }

    pub fn threads(&self) -> usize {
        parallel::threads_for(self.walk.cells().saturating_mul(self.walk.operands))
    }
}

/// Enough rows to fill whole vectors and a good part of a block, if there are rows to spare.
fn fold(len: usize, inner: usize) -> usize {
    let whole_vectors = LANES >> inner.trailing_zeros().min(LANES.ilog2());
    let most = (len / 8).min(2 * BLOCK / inner);
    let wanted = (BLOCK / inner).min(most);
    match wanted / whole_vectors {
        0 if whole_vectors <= most => whole_vectors,
        0 => wanted.max(1),
        times => times * whole_vectors,
    }
}
