//! Softmax and its logarithmic sum, with one exponential for each cell.
//!
//! A piece that fits the cache is shifted by its own peaks, so nothing overflows. If a line has
//! several pieces, each is then scaled by how far its peak is below the line's.

use std::ops::Range;
use std::sync::Arc;

use semilink_algebra::reduction::{MaxOrZero, Sum};
use semilink_algebra::{Float, Number, Result};
use semilink_kernel::parallel::{self, Shared};
use semilink_kernel::{Buffer, Isa, Maths, extreme};

use super::Along;
use super::across::Columns;
use super::along::Rows;
use super::lines::Lines;
use super::plan::{Piece, Plan};
use super::spread::{Grid, Spread, Step};
use crate::Strided;
use crate::fuse::{BLOCK, Cursor, Erased, ErasedCursor, Values};

/// The cost of a cell, where that of reading one is 1.
const EFFORT: usize = 8;

/// `eˣ / Σ eˣ` along each line. A line with NaN, with +∞ or of only −∞ is all NaN.
pub fn softmax<T: Float>(node: Erased<'_, T>, along: Along<'_>) -> Result<Strided<T>> {
    let plan = plan::<T>(Lines::of(&node, along)?);
    let walk = &plan.lines.walk;
    let mut values = Buffer::with_capacity(walk.cells())?;
    if walk.cells() > 0 {
        let out = Shared(values.start());
        // SAFETY: the buffer has room for the walk's cells. Success means that all were written.
        unsafe {
            let (mut peaks, sums) = exponentials(node, &plan, Some(&out))?;
            values.set_len(walk.cells());
            if plan.chunks > 1 {
                merge_chunks(&plan, &mut peaks, &sums, |_, _| {});
                rescale(&plan, &peaks, &out)?;
            }
        }
    }
    Ok(Strided::new(Arc::new(values), walk.layout()))
}

/// `ln Σ eˣ` of each line: −∞ of no values.
pub fn log_sum_exp<T: Float>(node: Erased<'_, T>, along: Along<'_>) -> Result<Strided<T>> {
    let plan = plan::<T>(Lines::of(&node, along)?);
    if let Some(result) = plan.lines.without_cells(|| Ok(T::least()))? {
        return Ok(result);
    }
    // SAFETY: there is no output.
    let (mut peaks, sums) = unsafe { exponentials(node, &plan, None)? };
    let mut values = Buffer::with_capacity(plan.lines.outer * plan.lines.inner)?;
    let mut append = |peaks: &[T], sums: &[f64]| {
        Isa::current().vectorize(
            #[inline(always)]
            || {
                let sums = &sums[..peaks.len()];
                values.extend_with(
                    peaks.len(),
                    #[inline(always)]
                    |i| {
                        let peak = peaks[i].cast::<f64>();
                        (peak + if peak.is_finite() { f64::logarithm(sums[i]) } else { 0.0 }).cast()
                    },
                );
            },
        );
    };
    if plan.chunks > 1 {
        merge_chunks(&plan, &mut peaks, &sums, append)
    } else {
        append(&peaks, &sums)
    }
    Ok(plan.lines.arrange(values))
}

fn plan<T>(lines: Lines) -> Plan {
    const PIECE_BYTES: usize = 128 << 10;
    // With fewer rows, the peaks and sums would be nearly array-sized.
    const LEAST_ROWS: usize = 64;
    let widest = if lines.len <= LEAST_ROWS { BLOCK / 2 } else { 2 * BLOCK };
    Plan::cut(lines, widest, |width| (PIECE_BYTES / size_of::<T>() / width).max(LEAST_ROWS), usize::MAX)
}

/// What is subtracted from a line with this peak. One of only −∞ must give zeros, not NaN.
#[inline(always)]
fn shift<T: Float>(peak: T) -> T {
    if peak == T::least() { T::ZERO } else { peak }
}

/// Writes the shifted exponentials to `out`, divided by their sum if a piece is whole lines.
/// Otherwise, and if there is no `out`, returns the peaks and sums of the pieces.
///
/// # Safety
/// `out` has room for the walk's cells.
unsafe fn exponentials<T: Float>(
    node: Erased<'_, T>,
    plan: &Plan,
    out: Option<&Shared<T>>,
) -> Result<(Buffer<T>, Buffer<f64>)> {
    let finishes = out.is_some() && plan.chunks == 1;
    let kept = if finishes { 0 } else { plan.totals() };
    let (mut peaks, mut sums) = (Buffer::with_capacity(kept)?, Buffer::with_capacity(kept)?);
    let (all_peaks, all_sums) = (Shared::<T>(peaks.start()), Shared::<f64>(sums.start()));
    plan.run(EFFORT, &|tasks| {
        let (mut worker, lines) = (Worker::new(node, plan, out), &plan.lines);
        let finish = |worker: &mut Worker<'_, T>, cells: Grid<T>, place: usize| {
            if finishes {
                // SAFETY: the worker has just written these cells.
                return unsafe { worker.normalise(cells) };
            }
            // SAFETY: each piece has places of its own among the plan's totals.
            unsafe {
                all_peaks.get().add(place).copy_from(worker.peaks.as_ptr(), worker.peaks.len());
                all_sums.get().add(place).copy_from(worker.sums.as_ptr(), worker.sums.len());
            }
        };
        for task in tasks {
            if lines.inner == 1 && plan.chunks == 1 {
                for rows in parallel::chunks(task, worker.batch) {
                    let (place, cells) = (rows.start, worker.rows(rows, lines.len));
                    finish(&mut worker, cells, place);
                }
            } else {
                for (piece, place) in task.map(|piece| plan.piece(piece)) {
                    let cells = worker.columns(piece);
                    finish(&mut worker, cells, place);
                }
            }
        }
    })?;
    // SAFETY: every task was run, and between them their pieces cover every total.
    unsafe {
        peaks.set_len(kept);
        sums.set_len(kept);
    }
    Ok((peaks, sums))
}

/// One thread's cursor and working space.
struct Worker<'a, T: Float> {
    cursor: ErasedCursor<'a, T>,
    /// The output, with room for the walk's cells, or else `scratch`, with room for a piece.
    out: Option<*mut T>,
    scratch: Buffer<T>,
    /// How many rows are done together.
    batch: usize,
    rows: (Rows<T>, Rows<f64>),
    columns: (Columns<T, T>, Columns<T::Lane, f64>),
    spread: Spread<T>,
    peaks: Vec<T>,
    sums: Vec<f64>,
    factors: Vec<T>,
}

impl<'a, T: Float> Worker<'a, T> {
    fn new(node: Erased<'a, T>, plan: &Plan, out: Option<&Shared<T>>) -> Self {
        let batch = (2 * BLOCK / plan.lines.len).max(1);
        Self {
            cursor: node.into_cursor(&plan.lines.walk),
            out: out.map(Shared::get),
            scratch: Buffer::scratch(if out.is_some() { 0 } else { plan.piece_cells().max(2 * BLOCK) }),
            batch,
            rows: (Rows::new(false), Rows::new(false)),
            columns: (Columns::new(plan), Columns::new(plan)),
            spread: Spread::new(),
            peaks: Vec::new(),
            sums: Vec::new(),
            factors: Vec::new(),
        }
    }

    /// Where a piece's values can be read, and where its exponentials go. They may be the same.
    fn fetch(&mut self, piece: Piece, per_row: bool) -> (Grid<T>, Grid<T>) {
        let grid = |first, stride| Grid { first, piece: Piece { start: 0, stride, ..piece }, per_row };
        let target = match self.out {
            Some(out) => grid(out.wrapping_add(piece.start), piece.stride),
            None => grid(self.scratch.start(), piece.width),
        };
        if let Some(origin) = self.cursor.origin() {
            return (grid(origin.cast_mut().wrapping_add(piece.start), piece.stride), target);
        }
        let (rows, len) =
            if piece.width == piece.stride { (1, piece.rows * piece.width) } else { (piece.rows, piece.width) };
        for row in 0..rows {
            // SAFETY: the target has room for the piece, and no other task has any of its cells.
            unsafe {
                self.cursor.write_all(
                    false,
                    piece.start + row * piece.stride,
                    len,
                    target.first.add(row * target.piece.stride),
                );
            }
        }
        (target, target)
    }

    /// The exponentials of whole lines that are consecutive in the walk.
    fn rows(&mut self, rows: Range<usize>, len: usize) -> Grid<T> {
        let piece = Piece { start: rows.start * len, rows: rows.len(), width: len, stride: len, fold: 1 };
        let (source, target) = self.fetch(piece, true);
        fn into<U: Copy>(all: &mut [U]) -> impl FnMut(usize, &[U]) {
            |first, some| all[first..][..some.len()].copy_from_slice(some)
        }
        self.peaks.resize(piece.rows, T::ZERO);
        self.sums.resize(piece.rows, 0.0);
        let rows = 0..piece.rows;
        self.rows.0.reduce(&mut Values::new(source.first), &MaxOrZero, len, rows.clone(), &mut into(&mut self.peaks));
        self.shifted(source, target);
        self.rows.1.reduce(&mut Values::new(target.first), &Sum, len, rows, &mut into(&mut self.sums));
        target
    }

    /// The exponentials of a piece whose columns are parts of lines.
    fn columns(&mut self, piece: Piece) -> Grid<T> {
        let (source, target) = self.fetch(piece, false);
        self.columns.0.reduce(&mut Values::new(source.first), &MaxOrZero, source.piece).clone_into(&mut self.peaks);
        self.shifted(source, target);
        self.columns.1.reduce(&mut Values::new(target.first), &Sum, target.piece).clone_into(&mut self.sums);
        target
    }

    fn shifted(&mut self, source: Grid<T>, target: Grid<T>) {
        self.factors.clear();
        self.factors.extend(self.peaks.iter().map(|&peak| shift(peak)));
        // SAFETY: `fetch` gave the grids, and there is a peak for each of their lines.
        unsafe { self.spread.apply(Step::Decay, source, &self.factors, target) };
    }

    /// # Safety
    /// `cells` are the latest exponentials.
    unsafe fn normalise(&mut self, cells: Grid<T>) {
        self.factors.clear();
        self.factors.extend(self.sums.iter().map(|sum| T::ONE.over(sum.cast())));
        // SAFETY: there is a sum for each of their lines.
        unsafe { self.spread.apply(Step::Scale, cells, &self.factors, cells) };
    }
}

/// Passes on the peaks and sums of whole lines, a slab at a time, and turns the peak of each piece
/// into the factor that makes its exponentials add up to 1 with the others'.
fn merge_chunks<T: Float>(plan: &Plan, peaks: &mut [T], sums: &[f64], mut whole: impl FnMut(&[T], &[f64])) {
    let (inner, slab) = (plan.lines.inner, plan.chunks * plan.lines.inner);
    let (mut highest, mut totals) = (Vec::new(), Vec::new());
    for (peaks, sums) in peaks.chunks_mut(slab).zip(sums.chunks(slab)) {
        peaks[..inner].clone_into(&mut highest);
        totals.clear();
        totals.resize(inner, 0.0);
        weigh_chunks(peaks, sums, &mut highest, &mut totals);
        whole(&highest, &totals);
    }
}

#[inline(never)]
fn weigh_chunks<T: Float>(peaks: &mut [T], sums: &[f64], highest: &mut [T], totals: &mut [f64]) {
    Isa::current().vectorize(
        #[inline(always)]
        || {
            for peaks in peaks.chunks(highest.len()) {
                for (highest, &peak) in highest.iter_mut().zip(peaks) {
                    *highest = extreme::of_three::<true, T>(*highest, peak, peak);
                }
            }
            for (peaks, sums) in peaks.chunks_mut(highest.len()).zip(sums.chunks(highest.len())) {
                for (((peak, sum), &highest), total) in peaks.iter_mut().zip(sums).zip(&*highest).zip(&mut *totals) {
                    *peak = T::decay(peak.minus(shift(highest)));
                    *total += peak.cast::<f64>() * sum;
                }
            }
            for weights in peaks.chunks_mut(highest.len()) {
                for (weight, total) in weights.iter_mut().zip(&*totals) {
                    *weight = weight.over(total.cast());
                }
            }
        },
    );
}

/// # Safety
/// `out` holds the walk's cells.
unsafe fn rescale<T: Float>(plan: &Plan, factors: &[T], out: &Shared<T>) -> Result<()> {
    Ok(plan.run(2, &|tasks| {
        let mut spread = Spread::new();
        for (piece, place) in tasks.flatten().map(|piece| plan.piece(piece)) {
            let cells = Grid { first: out.get().wrapping_add(piece.start), piece, per_row: false };
            // SAFETY: no other task has any of the piece's cells, and it has a factor for each column.
            unsafe { spread.apply(Step::Scale, cells, &factors[place..][..piece.width], cells) };
        }
    })?)
}
