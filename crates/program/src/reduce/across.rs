//! The kernel for a reduced axis that lies outside a kept one: rows are merged into accumulators.

use std::any::Any;

use semilink_algebra::Reduction;
use semilink_algebra::reduction::InTotals;
use semilink_kernel::interleave::STREAMS;
use semilink_kernel::{Buffer, Isa, lanes, parallel};

use super::along::lifted;
use super::plan::{Piece, Plan, SHORT};
use super::{combine_rows, is_time_to_stop};
use crate::fuse::{BLOCK, Cursor, LANES, Run};

/// Rows merged in the narrow type before it is widened.
const GROUP: usize = 64;

/// One accumulator of each width per column.
pub(super) struct Columns<Lane, Total> {
    isa: Isa,
    is_short: bool,
    lanes: Buffer<Lane>,
    totals: Buffer<Total>,
}

impl<Lane: Clone + 'static, Total: Clone + 'static> Columns<Lane, Total> {
    pub fn new(plan: &Plan) -> Self {
        let (len, is_short) = (plan.accumulators(), plan.lines.len <= SHORT);
        Self { isa: Isa::current(), is_short, lanes: Buffer::scratch(len), totals: Buffer::scratch(len) }
    }

    /// The total of each column of `piece`.
    pub fn reduce<C: Cursor, R: Reduction<C::Item, Lane = Lane, Total = Total>>(
        &mut self,
        cursor: &mut C,
        reduction: &R,
        piece: Piece,
    ) -> &[Total] {
        let Self { isa, is_short, lanes, totals } = self;
        totals.clear();
        if const { R::LANE_ROUNDS } && *is_short {
            merge_piece(*isa, cursor, &InTotals(reduction), piece, totals, &mut |_| {});
        } else {
            let mut flush = |lanes: &mut Buffer<Lane>| {
                match (lanes as &mut dyn Any).downcast_mut::<Buffer<Total>>() {
                    // Of the same type, the first lanes are totals as they are.
                    Some(lanes) if totals.is_empty() => std::mem::swap(lanes, totals),
                    _ => widen(*isa, reduction, lanes, totals),
                }
                lanes.clear();
            };
            merge_piece(*isa, cursor, reduction, piece, lanes, &mut flush);
            flush(lanes);
        }
        combine_rows(totals, piece.width, &|totals, more| combine(*isa, reduction, totals, more))
    }
}

/// Merges the rows into `lanes`, from each quarter of the piece in turn, and calls `flush` on them
/// between groups.
fn merge_piece<C: Cursor, R: Reduction<C::Item>>(
    isa: Isa,
    cursor: &mut C,
    reduction: &R,
    Piece { start, rows, width, stride, fold }: Piece,
    lanes: &mut Buffer<R::Lane>,
    flush: &mut dyn FnMut(&mut Buffer<R::Lane>),
) {
    let (quarter, step) = (rows / fold / STREAMS, fold * stride);
    let merge_row = |cursor: &mut C, lanes: &mut Buffer<R::Lane>, start: usize, len: usize| {
        let is_first = lanes.is_empty();
        for columns in parallel::chunks(0..len, BLOCK) {
            let run = cursor.run(start + columns.start, columns.len());
            // SAFETY: the run has a cell for each column.
            unsafe { merge::<_, _, false>(isa, run, reduction, 0, columns, is_first, lanes) };
        }
    };
    for row in 0..quarter {
        if row > 0 && row % (GROUP / STREAMS) == 0 {
            flush(lanes);
        }
        let (start, spacing, len) = (start + row * step, quarter * step, fold * width);
        if cursor.is_direct() {
            let run = cursor.run(start, (STREAMS - 1) * spacing + len);
            // SAFETY: the run has a cell for each column in each of the rows.
            unsafe { merge::<_, _, true>(isa, run, reduction, spacing, 0..len, lanes.is_empty(), lanes) };
        } else {
            (0..STREAMS).for_each(|stream| merge_row(cursor, lanes, start + stream * spacing, len));
        }
        if is_time_to_stop(row) {
            return;
        }
    }
    for rows in parallel::chunks(STREAMS * quarter * fold..rows, fold) {
        merge_row(cursor, lanes, start + rows.start * stride, rows.len() * width);
    }
}

/// Merges one row, or `FOUR`, into the accumulators of `columns`, which the first row appends.
///
/// # Safety
/// The run has a cell for each column, and for four rows three times more, each `spacing` later.
#[inline(never)]
unsafe fn merge<V: Run, R: Reduction<V::Item>, const FOUR: bool>(
    isa: Isa,
    run: V,
    reduction: &R,
    spacing: usize,
    columns: std::ops::Range<usize>,
    is_first: bool,
    accumulators: &mut Buffer<R::Lane>,
) {
    let len = columns.len();
    let kernel = |out: *mut R::Lane| {
        isa.vectorize(
            #[inline(always)]
            move || {
                for i in (0..len / LANES).map(|i| i * LANES) {
                    // SAFETY: these lanes are among the columns, in each row and in the accumulators.
                    unsafe {
                        step::<_, _, FOUR, LANES>(
                            reduction,
                            out.add(i),
                            is_first,
                            #[inline(always)]
                            |row| lifted(run, reduction, row * spacing + i),
                        );
                    }
                }
                for i in len - len % LANES..len {
                    // SAFETY: this cell is among the columns, in each row and in the accumulators.
                    unsafe {
                        step::<_, _, FOUR, 1>(
                            reduction,
                            out.add(i),
                            is_first,
                            #[inline(always)]
                            |row| [reduction.lift(run.at(row * spacing + i))],
                        );
                    }
                }
            },
        );
    };
    if is_first {
        // SAFETY: the kernel writes `len` accumulators.
        unsafe { accumulators.extend_raw(len, kernel) }
    } else {
        kernel(accumulators[columns].as_mut_ptr());
    }
}

/// # Safety
/// `out` has room for `N` accumulators, which are there already unless `is_first`.
#[inline(always)]
unsafe fn step<T, R: Reduction<T>, const FOUR: bool, const N: usize>(
    reduction: &R,
    out: *mut R::Lane,
    is_first: bool,
    row: impl Fn(usize) -> [R::Lane; N],
) {
    lanes::keep_loop();
    let out = out.cast::<[R::Lane; N]>();
    // SAFETY: the accumulators are read, and dropped, only if they are there.
    unsafe {
        let start = match (is_first, FOUR) {
            (true, false) => row(0),
            (false, false) => reduction.merge_lanes(lanes::cloned(&*out), row(0)),
            (true, true) => reduction.merge_lanes(row(0), row(1)),
            (false, true) => reduction.merge_three(lanes::cloned(&*out), row(0), row(1)),
        };
        let merged = if FOUR { reduction.merge_three(start, row(2), row(3)) } else { start };
        if is_first { out.write(merged) } else { *out = merged }
    }
}

/// Combines each lane with its total, or starts the totals if there are none.
#[inline(never)]
fn widen<T, R: Reduction<T>>(isa: Isa, reduction: &R, lanes: &[R::Lane], totals: &mut Buffer<R::Total>) {
    isa.vectorize(
        #[inline(always)]
        move || {
            if totals.is_empty() {
                totals.extend_with(
                    lanes.len(),
                    #[inline(always)]
                    |i| reduction.widen(lanes[i].clone()),
                );
            } else {
                for (total, lane) in totals.iter_mut().zip(lanes) {
                    *total = reduction.combine(total.clone(), reduction.widen(lane.clone()));
                }
            }
        },
    );
}

/// Combines each total with another.
#[inline(never)]
pub(super) fn combine<T, R: Reduction<T>>(isa: Isa, reduction: &R, totals: &mut [R::Total], more: &[R::Total]) {
    isa.vectorize(
        #[inline(always)]
        move || {
            for (total, more) in totals.iter_mut().zip(more) {
                *total = reduction.combine(total.clone(), more.clone());
            }
        },
    );
}
