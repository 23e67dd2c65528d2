//! The kernel for a reduced axis that lies outside a kept one: rows are merged into accumulators.

use std::any::Any;

use semilink_algebra::Reduction;
use semilink_algebra::reduction::InTotals;
use semilink_kernel::{Buffer, Isa, lanes, parallel};

use super::accumulators::lifted;
use super::plan::{Piece, Plan, SHORT};
use super::{STREAMS, combine_rows, is_time_to_stop};
use crate::fuse::{BLOCK, Cursor, LANES, Run};

/// How often an accumulator of the narrow type is added to before it is widened.
const STEPS_TO_WIDEN: usize = 16;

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
            let (run, one) =
                (cursor.run(start + columns.start, columns.len()), Steps { count: 1, step: 0, spacing: 0 });
            // SAFETY: the run has a cell for each column.
            unsafe { merge::<_, _, false>(isa, run, reduction, one, columns, is_first, lanes) };
        }
    };
    let steps = if cursor.is_direct() { STEPS_TO_WIDEN } else { STEPS_TO_WIDEN / STREAMS };
    for (number, group) in parallel::chunks(0..quarter, steps).enumerate() {
        if reduction.zero_lane().is_some() && number > 0 {
            flush(lanes);
        }
        let (start, spacing, len, count) = (start + group.start * step, quarter * step, fold * width, group.len());
        if cursor.is_direct() {
            let run = cursor.run(start, (count - 1) * step + (STREAMS - 1) * spacing + len);
            // SAFETY: the run has a cell for each column in each of the rows.
            unsafe {
                merge::<_, _, true>(
                    isa,
                    run,
                    reduction,
                    Steps { count, step, spacing },
                    0..len,
                    lanes.is_empty(),
                    lanes,
                )
            };
        } else {
            for row in 0..count * STREAMS {
                merge_row(cursor, lanes, start + row / STREAMS * step + row % STREAMS * spacing, len);
            }
        }
        if is_time_to_stop(16 * number + 15) {
            return;
        }
    }
    for rows in parallel::chunks(STREAMS * quarter * fold..rows, fold) {
        merge_row(cursor, lanes, start + rows.start * stride, rows.len() * width);
    }
}

/// `count` steps of rows, each `step` after the last. The rows of one step are `spacing` apart.
#[derive(Clone, Copy)]
struct Steps {
    count: usize,
    step: usize,
    spacing: usize,
}

/// Merges one row at each step, or `FOUR`, into the accumulators of `columns`, which the first row
/// of all appends.
///
/// # Safety
/// The run has a cell for each column in each of the rows, and there is a step.
#[inline(never)]
unsafe fn merge<V: Run, R: Reduction<V::Item>, const FOUR: bool>(
    isa: Isa,
    run: V,
    reduction: &R,
    Steps { count, step: stride, spacing }: Steps,
    columns: std::ops::Range<usize>,
    is_first: bool,
    accumulators: &mut Buffer<R::Lane>,
) {
    let len = columns.len();
    let kernel = |out: *mut R::Lane| {
        isa.vectorize(
            #[inline(always)]
            move || {
                for number in 0..if FOUR { count } else { 1 } {
                    let (is_first, start, mut i) = (is_first && number == 0, number * stride, 0);
                    macro_rules! in_lanes {
                        ($lanes:expr, |$at:ident| $read:expr) => {
                            while len - i >= $lanes {
                                // SAFETY: these lanes are among the columns, in each row and in the accumulators.
                                unsafe {
                                    step::<_, _, FOUR, $lanes>(
                                        reduction,
                                        out.add(i),
                                        is_first,
                                        #[inline(always)]
                                        |row| {
                                            let $at = start + row * spacing + i;
                                            $read
                                        },
                                    );
                                }
                                i += $lanes;
                            }
                        };
                    }
                    in_lanes!(LANES, |at| lifted(run, reduction, at));
                    if FOUR {
                        in_lanes!(4, |at| lanes::from_fn(
                            #[inline(always)]
                            |lane| reduction.lift(run.at(at + lane))
                        ));
                    }
                    in_lanes!(1, |at| [reduction.lift(run.at(at))]);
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
        let merged = match (is_first, FOUR) {
            (true, false) => row(0),
            (false, false) => reduction.merge_lanes(lanes::cloned(&*out), row(0)),
            (_, true) => {
                let (three, fourth) = (reduction.merge_three(row(0), row(1), row(2)), row(3));
                match is_first {
                    true => reduction.merge_lanes(three, fourth),
                    false => reduction.merge_three(three, fourth, lanes::cloned(&*out)),
                }
            }
        };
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
