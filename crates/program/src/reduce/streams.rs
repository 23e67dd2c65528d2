//! The kernel for long rows in an array that is too large for the cache: several are read at once.

use semilink_algebra::Reduction;
use semilink_kernel::{Isa, lanes};

use super::STREAMS;
use super::accumulators::{Aligned, lifted, merge_rest, total_of, widen_into};
use crate::fuse::{LANES, Run};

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
            let (at_once, mut first) = (if isa.prefers_one_stream() { 1 } else { STREAMS }, 0);
            loop {
                let streams = first..first + at_once;
                let end = len.min(done + BETWEEN_WIDENINGS);
                if at_once == 1 {
                    let mut alone = lanes::cloned(&merged[first].0);
                    while done + 2 * LANES <= end {
                        let at = starts[first] + done;
                        let (low, high) = (lifted(run, reduction, at), lifted(run, reduction, at + LANES));
                        (alone, done) = (reduction.merge_three(low, high, alone), done + 2 * LANES);
                        lanes::keep_order();
                    }
                    merged[first].0 = alone;
                    lanes::keep_in_memory(&mut merged[first]);
                }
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
                if end == len && streams.end == STREAMS {
                    break;
                } else if end == len {
                    (first, done) = (streams.end, LANES);
                } else if let Some(zero) = reduction.zero_lane() {
                    for (merged, totals) in merged[streams.clone()].iter_mut().zip(&mut totals[streams]) {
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
