//! The kernel for long rows in an array that is too large for the cache: several are read at once.

use semilink_algebra::Reduction;
use semilink_kernel::{Isa, lanes};

use super::STREAMS;
use super::accumulators::{lifted, merge_rest, total_of, widen_into};
use crate::fuse::{Aligned, LANES, Run};

/// The cells merged before lanes are widened, if the reduction does that on the way.
const BETWEEN_WIDENINGS: usize = 32 * LANES;

/// The totals of the rows of `len` cells that begin at `starts`. Each row is merged in the same
/// order whether or not the CPU takes them at once.
///
/// # Safety
/// They are inside the run, and `len >= LANES`.
#[inline(never)]
pub(super) unsafe fn rows_at_once<V: Run, R: Reduction<V::Item>>(
    isa: Isa,
    run: V,
    reduction: &R,
    starts: [usize; STREAMS],
    len: usize,
) -> [R::Total; STREAMS] {
    isa.vectorize(
        #[inline(always)]
        // SAFETY: `done` cells of each row have been merged at each point, and no read passes `len`.
        move || unsafe {
            let mut merged = lanes::map(
                starts,
                #[inline(always)]
                |start| {
                    lanes::keep_loop();
                    Aligned(lifted(run, reduction, start))
                },
            );
            let (mut totals, mut done) = ([const { None }; STREAMS], LANES);
            if isa.prefers_one_stream() {
                for ((merged, totals), start) in merged.iter_mut().zip(&mut totals).zip(starts) {
                    lanes::keep_loop();
                    done = merge_alone(run, reduction, start, len, merged, totals);
                }
            } else {
                loop {
                    let end = next_stop(reduction, done, len);
                    while done + 2 * LANES <= end {
                        macro_rules! merge {
                            ($($stream:literal)*) => {$(
                                let (merged_here, at) = (&mut merged[$stream], starts[$stream] + done);
                                let (low, high) = (lifted(run, reduction, at), lifted(run, reduction, at + LANES));
                                merged_here.0 = reduction.merge_three(low, high, lanes::cloned(&merged_here.0));
                                lanes::keep_in_memory(merged_here);
                            )*};
                        }
                        merge!(0 1 2 3);
                        done += 2 * LANES;
                    }
                    let Some(zero) = reduction.zero_lane().filter(|_| end < len) else { break };
                    for (merged, totals) in merged.iter_mut().zip(&mut totals) {
                        lanes::keep_loop();
                        widen_into(reduction, merged, totals, zero.clone());
                    }
                }
            }
            lanes::from_fn(
                #[inline(always)]
                |stream| {
                    lanes::keep_loop();
                    let rest = starts[stream] + done..starts[stream] + len;
                    total_of(
                        reduction,
                        merge_rest(run, reduction, lanes::cloned(&merged[stream].0), rest),
                        &mut totals[stream],
                    )
                },
            )
        },
    )
}

/// How far a row is merged before its lanes are widened, or it ends.
#[inline(always)]
fn next_stop<T, R: Reduction<T>>(reduction: &R, done: usize, len: usize) -> usize {
    if reduction.zero_lane().is_some() { len.min(done + BETWEEN_WIDENINGS) } else { len }
}

/// Merges the pairs of lanes that follow a row's first lanes, and returns the cells then merged.
/// Sharing a loop with the other rows would cost this one a third of its speed.
///
/// # Safety
/// The row is inside the run.
#[inline(always)]
unsafe fn merge_alone<V: Run, R: Reduction<V::Item>>(
    run: V,
    reduction: &R,
    start: usize,
    len: usize,
    merged: &mut Aligned<R::Lane>,
    totals: &mut Option<Aligned<R::Total>>,
) -> usize {
    let mut done = LANES;
    loop {
        let (end, mut alone) = (next_stop(reduction, done, len), lanes::cloned(&merged.0));
        macro_rules! merge {
            ($($pair:literal)*) => {$(
                let at = start + done + $pair * 2 * LANES;
                // SAFETY: the pair lies before `end`, which is inside the row.
                let (low, high) = unsafe { (lifted(run, reduction, at), lifted(run, reduction, at + LANES)) };
                alone = reduction.merge_three(low, high, alone);
                lanes::keep_order();
            )*};
        }
        while done + 8 * LANES <= end {
            merge!(0 1 2 3);
            done += 8 * LANES;
        }
        while done + 2 * LANES <= end {
            merge!(0);
            done += 2 * LANES;
        }
        merged.0 = alone;
        lanes::keep_in_memory(merged);
        let Some(zero) = reduction.zero_lane().filter(|_| end < len) else { return done };
        widen_into(reduction, merged, totals, zero);
    }
}
