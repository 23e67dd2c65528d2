//! Kernels for rows of at most a block.

use semilink_algebra::Reduction;
use semilink_algebra::reduction::InTotals;
use semilink_kernel::{Buffer, Isa};

use super::accumulators::{GROUP, lifted, merge_group, merge_rest, total_of};
use super::plan::SHORT;
use crate::fuse::{LANES, Run};

/// Appends the total of each row. A short sum of floats is taken in the wide type.
///
/// # Safety
/// `run` has `rows * len` cells, and `len` is not zero.
#[inline(always)]
pub(super) unsafe fn short_rows<V: Run, R: Reduction<V::Item>>(
    isa: Isa,
    run: V,
    reduction: &R,
    rows: usize,
    len: usize,
    totals: &mut Buffer<R::Total>,
) {
    // SAFETY: the contract is the same.
    unsafe {
        if const { R::LANE_ROUNDS } && len <= SHORT {
            each_row::<_, _, true, false>(isa, run, &InTotals(reduction), rows, len, totals);
        } else if const { R::LANE_ROUNDS } {
            each_row::<_, _, false, true>(isa, run, reduction, rows, len, totals);
        } else {
            each_row::<_, _, true, true>(isa, run, reduction, rows, len, totals);
        }
    }
}

/// # Safety
/// `run` has `rows * len` cells. `len` is not zero, and is less than `LANES` only if `TINY`.
#[inline(never)]
unsafe fn each_row<V: Run, R: Reduction<V::Item>, const TINY: bool, const GROUPS: bool>(
    isa: Isa,
    run: V,
    reduction: &R,
    rows: usize,
    len: usize,
    totals: &mut Buffer<R::Total>,
) {
    macro_rules! with {
        ($kernel:expr, $len:expr) => {
            totals.extend_with(
                rows,
                #[inline(always)]
                // SAFETY: `row < rows`, so the row is inside the run.
                move |row| unsafe { $kernel(run, reduction, row * $len, $len) },
            )
        };
    }
    // With a constant length the compiler vectorises over the rows. Larger totals would not gain.
    isa.vectorize(
        #[inline(always)]
        move || match len {
            2 if const { TINY && size_of::<R::Total>() <= 8 } => with!(one_by_one, 2),
            3 if const { TINY && size_of::<R::Total>() <= 8 } => with!(one_by_one, 3),
            4 if const { TINY && size_of::<R::Total>() <= 8 } => with!(one_by_one, 4),
            ..LANES if TINY => with!(one_by_one, len % LANES),
            _ => with!(in_lanes::<V, R, GROUPS>, len),
        },
    );
}

/// # Safety
/// `start..start + len` is inside the run and not empty.
#[inline(always)]
unsafe fn one_by_one<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R, start: usize, len: usize) -> R::Total {
    // SAFETY: the caller vouches for the range.
    unsafe {
        let mut lane = reduction.lift(run.at(start));
        for i in 1..len {
            lane = reduction.merge(lane, reduction.lift(run.at(start + i)));
        }
        reduction.widen(lane)
    }
}

/// # Safety
/// `start..start + len` is inside the run, and `len >= LANES`.
#[inline(always)]
unsafe fn in_lanes<V: Run, R: Reduction<V::Item>, const GROUPS: bool>(
    run: V,
    reduction: &R,
    start: usize,
    len: usize,
) -> R::Total {
    // SAFETY: the caller vouches for the range, which no read passes.
    unsafe {
        let (mut merged, mut done, end) = (lifted(run, reduction, start), start + LANES, start + len);
        while GROUPS && done + GROUP <= end {
            merged = merge_group(run, reduction, merged, done);
            done += GROUP;
        }
        total_of(reduction, merge_rest(run, reduction, merged, done..end), &mut None)
    }
}
