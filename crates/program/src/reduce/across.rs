//! The kernel for a reduced axis that lies outside a kept one: rows are merged into accumulators.

use semilink_algebra::Reduction;
use semilink_kernel::{Buffer, Isa, lanes, parallel};

use super::along::lifted;
use super::plan::{Piece, Plan};
use super::{combine_rows, is_time_to_stop};
use crate::fuse::{BLOCK, Cursor, LANES, Run, write_run};

/// Rows merged in the narrow type before it is widened.
const GROUP: usize = 32;

/// Axes up to this length are added wholly in the wide type.
const SHORT: usize = 64;

/// One accumulator of each width per column.
pub(super) struct Columns<Lane, Total> {
    lanes: Buffer<Lane>,
    totals: Buffer<Total>,
}

impl<Lane: Clone, Total: Clone> Columns<Lane, Total> {
    pub fn new(plan: &Plan) -> Self {
        let len = if plan.inner > 1 { plan.accumulators() } else { 0 };
        Self { lanes: Buffer::scratch(len), totals: Buffer::scratch(len) }
    }

    /// Appends the total of each column of `piece` to `out`.
    pub fn reduce<C: Cursor, R: Reduction<C::Item, Lane = Lane, Total = Total>>(
        &mut self,
        isa: Isa,
        cursor: &mut C,
        reduction: &R,
        plan: &Plan,
        piece: Piece,
        out: &mut Buffer<Total>,
    ) {
        let widens = size_of::<Lane>() < size_of::<Total>();
        let group = if widens && plan.len <= SHORT { 1 } else { GROUP };
        self.totals.clear();
        for (number, group) in parallel::chunks(0..piece.rows, group * plan.fold).enumerate() {
            if is_time_to_stop(number) {
                break;
            }
            self.lanes.clear();
            for rows in parallel::chunks(group, plan.fold) {
                let start = piece.start + rows.start * plan.inner;
                for columns in parallel::chunks(0..rows.len() * piece.width, BLOCK) {
                    let run = cursor.run(start + columns.start, columns.len());
                    if self.lanes.len() == columns.start {
                        // SAFETY: the run has `columns.len()` cells.
                        unsafe { begin(isa, run, reduction, columns.len(), &mut self.lanes) };
                    } else {
                        // SAFETY: the run has as many cells as there are accumulators.
                        unsafe { merge(isa, run, reduction, &mut self.lanes[columns]) };
                    }
                }
            }
            widen(isa, reduction, &self.lanes, &mut self.totals);
        }
        let totals = combine_rows(reduction, &mut self.totals, piece.width);
        out.extend_with(totals.len(), |i| totals[i].clone());
    }
}

/// # Safety
/// `run` has `len` cells.
#[inline(always)]
unsafe fn begin<V: Run, R: Reduction<V::Item>>(
    isa: Isa,
    run: V,
    reduction: &R,
    len: usize,
    accumulators: &mut Buffer<R::Lane>,
) {
    // SAFETY: the run has `len` cells, and `write_run` stores as many in room that is not theirs.
    unsafe { accumulators.extend_raw(len, |out| write_run(isa, Lifted(reduction, run), len, out)) }
}

/// A run in the type of a reduction's lanes.
struct Lifted<'a, R, V>(&'a R, V);

impl<R, V: Copy> Clone for Lifted<'_, R, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R, V: Copy> Copy for Lifted<'_, R, V> {}

impl<V: Run, R: Reduction<V::Item>> Run for Lifted<'_, R, V> {
    type Item = R::Lane;

    #[inline(always)]
    unsafe fn at(self, i: usize) -> R::Lane {
        // SAFETY: the caller keeps `i` inside the run.
        self.0.lift(unsafe { self.1.at(i) })
    }

    #[inline(always)]
    unsafe fn lanes(self, i: usize) -> [R::Lane; LANES] {
        // SAFETY: the caller keeps all the lanes inside the run.
        unsafe { lifted(self.1, self.0, i) }
    }
}

/// # Safety
/// `run` has as many cells as there are accumulators.
#[inline(always)]
unsafe fn merge<V: Run, R: Reduction<V::Item>>(isa: Isa, run: V, reduction: &R, accumulators: &mut [R::Lane]) {
    isa.vectorize(
        #[inline(always)]
        move || {
            let (whole, rest) = accumulators.as_chunks_mut::<LANES>();
            for (i, lanes) in whole.iter_mut().enumerate() {
                // SAFETY: these lanes have accumulators, so they are inside the run.
                *lanes = reduction.merge_lanes(lanes::cloned(lanes), unsafe { lifted(run, reduction, i * LANES) });
                lanes::keep_loop();
            }
            for (i, lane) in rest.iter_mut().enumerate() {
                // SAFETY: this cell has an accumulator, so it is inside the run.
                *lane = reduction.merge(lane.clone(), reduction.lift(unsafe { run.at(whole.len() * LANES + i) }));
            }
        },
    );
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
