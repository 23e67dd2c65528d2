//! Reducing an axis whose cells are consecutive in the walk.

use std::ops::Range;

use semilink_algebra::Reduction;
use semilink_kernel::{Buffer, Isa, lanes, parallel};

use super::accumulators::{GROUP, lifted, merge_group, merge_rest, total_of, widen_into};
use super::short::short_rows;
use super::streams::rows_at_once;
use super::{STREAMS, Sink, is_time_to_stop};
use crate::fuse::{Aligned, BLOCK, Cursor, LANES, Run};

/// The groups that are merged before lanes are widened, if the reduction does that on the way.
const GROUPS_TO_WIDEN: usize = 16;

/// One thread's working space.
pub(super) struct Rows<Total> {
    isa: Isa,
    is_streamed: bool,
    totals: Buffer<Total>,
}

/// The accumulators, part way through a row.
struct Progress<Lane, Total> {
    merged: Option<Aligned<Lane>>,
    totals: Option<Aligned<Total>>,
    /// Those merged since the lanes were last widened.
    groups: usize,
}

impl<Total: Clone> Rows<Total> {
    /// `is_streamed` asks for several rows to be read at once, from a direct cursor.
    #[inline]
    pub fn new(is_streamed: bool) -> Self {
        Self { isa: Isa::current(), is_streamed, totals: Buffer::scratch(0) }
    }

    /// Passes on the totals of `rows`, which have `len` cells each, with the number of the first.
    pub fn reduce<C: Cursor, R: Reduction<C::Item, Total = Total>>(
        &mut self,
        cursor: &mut C,
        reduction: &R,
        len: usize,
        rows: Range<usize>,
        sink: Sink<'_, Total>,
    ) {
        if self.is_streamed && cursor.is_direct() && len >= 2 * GROUP {
            let quarter = rows.len().div_ceil(STREAMS);
            let (step, spacing) = if self.isa.prefers_one_stream() { (STREAMS, 1) } else { (1, quarter) };
            for first in rows.clone().step_by(step).take(quarter) {
                // Where the rows run out, the last is read again, so that all are merged alike.
                let numbers = lanes::from_fn(|stream| (first + stream * spacing).min(rows.end - 1));
                // SAFETY: the run has all the rows, which are long enough.
                let totals = unsafe {
                    rows_at_once(self.isa, cursor.run(0, rows.end * len), reduction, numbers.map(|row| row * len), len)
                };
                for (row, total) in (first..rows.end).step_by(spacing).zip(totals) {
                    sink(row, &[total]);
                }
            }
        } else if len <= BLOCK {
            let batch = if cursor.is_direct() { (BLOCK / len).max(BLOCK / 4) } else { BLOCK / len };
            parallel::chunks(rows, batch)
                .for_each(|rows| sink(rows.start, self.short(cursor, reduction, rows.start * len, rows.len(), len)));
        } else {
            rows.for_each(|row| sink(row, &[self.total(cursor, reduction, row * len..(row + 1) * len)]));
        }
    }

    #[inline(never)]
    fn short<C: Cursor, R: Reduction<C::Item, Total = Total>>(
        &mut self,
        cursor: &mut C,
        reduction: &R,
        start: usize,
        rows: usize,
        len: usize,
    ) -> &[Total] {
        self.totals.clear();
        if self.totals.capacity() < rows {
            self.totals = Buffer::scratch(rows);
        }
        // SAFETY: the run has `rows * len` cells, and `len` is not zero.
        unsafe { short_rows(self.isa, cursor.run(start, rows * len), reduction, rows, len, &mut self.totals) };
        &self.totals
    }

    /// The total of consecutive cells, of which there are some.
    pub fn total<C: Cursor, R: Reduction<C::Item, Total = Total>>(
        &mut self,
        cursor: &mut C,
        reduction: &R,
        mut cells: Range<usize>,
    ) -> Total {
        if cells.len() <= BLOCK {
            return self.short(cursor, reduction, cells.start, 1, cells.len())[0].clone();
        }
        if self.is_streamed && cursor.is_direct() && cells.len() >= 2 * STREAMS * BLOCK {
            let (quarter, run) = (cells.len() / (STREAMS * LANES) * LANES, cursor.run(cells.start, cells.len()));
            // SAFETY: the run has four quarters, which are long enough.
            let [a, b, c, d] =
                unsafe { rows_at_once(self.isa, run, reduction, lanes::from_fn(|i| i * quarter), quarter) };
            let total = reduction.combine(reduction.combine(a, b), reduction.combine(c, d));
            return match cells.start + STREAMS * quarter..cells.end {
                rest if rest.is_empty() => total,
                rest => reduction.combine(total, self.total(cursor, reduction, rest)),
            };
        }
        let (mut progress, mut step) = (Progress { merged: None, totals: None, groups: 0 }, 0);
        loop {
            let (len, is_last) = match cells.len() {
                left if cursor.is_direct() => (left, true),
                _ if step == 0 => (BLOCK - GROUP + LANES, false),
                left @ ..=BLOCK => (left, true),
                left if left < BLOCK + LANES => (BLOCK - GROUP, false),
                _ => (BLOCK, is_time_to_stop(step)),
            };
            // SAFETY: the run has `len` cells, and the parts are cut as the kernel needs.
            let total =
                unsafe { kernel(self.isa, cursor.run(cells.start, len), reduction, len, is_last, &mut progress) };
            if let Some(total) = total {
                return total;
            }
            (cells.start, step) = (cells.start + len, step + 1);
        }
    }
}

/// Merges the next part of a row, and after the last gives the total.
///
/// # Safety
/// The run has `len >= LANES` cells. Unless it is the last part, they are whole groups, and in the
/// first part `LANES` more.
#[inline(never)]
unsafe fn kernel<V: Run, R: Reduction<V::Item>>(
    isa: Isa,
    run: V,
    reduction: &R,
    len: usize,
    is_last: bool,
    progress: &mut Progress<R::Lane, R::Total>,
) -> Option<R::Total> {
    isa.vectorize(
        #[inline(always)]
        // SAFETY: `done` cells have been merged at each point, and no read passes `len`.
        move || unsafe {
            let Progress { merged, totals, groups } = progress;
            let (merged, mut done) = match merged {
                Some(merged) => (merged, 0),
                None => (merged.insert(Aligned(lifted(run, reduction, 0))), LANES),
            };
            lanes::keep_in_memory(merged);
            while len - done >= GROUP {
                let (zero, left) = (reduction.zero_lane(), (len - done) / GROUP);
                let count = if zero.is_some() { left.min(GROUPS_TO_WIDEN - *groups) } else { left };
                let mut lanes = lanes::cloned(&merged.0);
                for _ in 0..count {
                    lanes = merge_group(run, reduction, lanes, done);
                    done += GROUP;
                }
                merged.0 = lanes;
                lanes::keep_in_memory(merged);
                *groups = (*groups + count) % GROUPS_TO_WIDEN;
                if let (Some(zero), 0) = (zero, *groups) {
                    widen_into(reduction, merged, totals, zero);
                }
            }
            if !is_last {
                return None;
            }
            Some(total_of(reduction, merge_rest(run, reduction, lanes::cloned(&merged.0), done..len), totals))
        },
    )
}
