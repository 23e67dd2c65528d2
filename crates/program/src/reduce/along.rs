//! Kernels for a reduced axis whose cells are consecutive in the walk.

use std::ops::Range;

use semilink_algebra::Reduction;
use semilink_kernel::{Buffer, Isa, lanes, parallel};

use super::{SHORT, combine_rows};
use crate::fuse::{BLOCK, Cursor, LANES, Run};

/// Appends the total of each of `rows`, which have `len <= BLOCK` cells each.
pub(super) fn short_rows<C: Cursor, R: Reduction<C::Item>>(
    isa: Isa,
    cursor: &mut C,
    reduction: &R,
    len: usize,
    rows: Range<usize>,
    totals: &mut Buffer<R::Total>,
) {
    for rows in parallel::chunks(rows, BLOCK / len) {
        let run = cursor.run(rows.start * len, rows.len() * len);
        // SAFETY: the run has `rows.len() * len` cells, and `len` is not zero.
        unsafe { each_row(isa, run, reduction, rows.len(), len, totals) };
    }
}

/// The total of consecutive cells: of each block, and of those pairwise.
pub(super) fn stretch<C: Cursor, R: Reduction<C::Item>>(
    isa: Isa,
    cursor: &mut C,
    reduction: &R,
    cells: Range<usize>,
    blocks: &mut Buffer<R::Total>,
) -> R::Total {
    blocks.clear();
    for block in parallel::chunks(cells, BLOCK) {
        // SAFETY: the run has `block.len()` cells, which is not zero.
        unsafe { each_row(isa, cursor.run(block.start, block.len()), reduction, 1, block.len(), blocks) };
    }
    combine_rows(reduction, blocks, 1)[0].clone()
}

/// # Safety
/// `run` has `rows * len` cells, and `len` is not zero.
#[inline(never)]
unsafe fn each_row<V: Run, R: Reduction<V::Item>>(isa: Isa, run: V, reduction: &R, rows: usize, len: usize, totals: &mut Buffer<R::Total>) {
    macro_rules! with {
        ($kernel:ident, $len:expr) => {
            totals.extend_with(
                rows,
                #[inline(always)]
                // SAFETY: `row < rows`, so the row is inside the run.
                |row| unsafe { $kernel(run, reduction, row * $len, $len) },
            )
        };
    }
    // With a constant length the compiler vectorises over the rows. Larger totals would not gain.
    let small = const { size_of::<R::Total>() <= 8 };
    isa.vectorize(
        #[inline(always)]
        || match len {
            2 if small => with!(one_by_one, 2),
            3 if small => with!(one_by_one, 3),
            4 if small => with!(one_by_one, 4),
            ..LANES => with!(one_by_one, len % LANES),
            _ => with!(in_lanes, len),
        },
    );
}

/// # Safety
/// `start..start + len` is inside the run and not empty.
#[inline(always)]
unsafe fn one_by_one<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R, start: usize, len: usize) -> R::Total {
    // SAFETY: the caller vouches for the range.
    unsafe {
        let mut total = reduction.widen(reduction.lift(run.at(start)));
        for i in 1..len {
            total = reduction.combine(total, reduction.widen(reduction.lift(run.at(start + i))));
        }
        total
    }
}

/// # Safety
/// `i..i + LANES` is inside the run.
#[inline(always)]
pub(super) unsafe fn lifted<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R, i: usize) -> [R::Lane; LANES] {
    lanes::map(
        // SAFETY: the caller vouches for the range.
        unsafe { run.lanes(i) },
        #[inline(always)]
        |value| reduction.lift(value),
    )
}

/// # Safety
/// `start..start + len` is inside the run, and `len >= LANES`.
#[inline(always)]
unsafe fn in_lanes<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R, start: usize, len: usize) -> R::Total {
    macro_rules! load {
        ($i:expr) => {
            // SAFETY: every use below has checked that `$i + LANES <= len`.
            unsafe { lifted(run, reduction, start + $i) }
        };
    }
    macro_rules! widen {
        ($lanes:expr) => {
            lanes::map($lanes, #[inline(always)] |lane| reduction.widen(lane))
        };
    }
    let (mut first, mut done) = (load!(0), LANES);
    if len > SHORT {
        // Four accumulators hide the latency of the operator.
        let (mut second, mut third, mut fourth) = (load!(LANES), load!(2 * LANES), load!(3 * LANES));
        done = 4 * LANES;
        while done + 4 * LANES <= len {
            first = reduction.merge_lanes(first, load!(done));
            second = reduction.merge_lanes(second, load!(done + LANES));
            third = reduction.merge_lanes(third, load!(done + 2 * LANES));
            fourth = reduction.merge_lanes(fourth, load!(done + 3 * LANES));
            done += 4 * LANES;
        }
        first = reduction.merge_lanes(reduction.merge_lanes(first, second), reduction.merge_lanes(third, fourth));
    }
    let mut totals = widen!(first);
    while done + LANES <= len {
        totals = lanes::zip(totals, widen!(load!(done)), #[inline(always)] |total, more| reduction.combine(total, more));
        done += LANES;
    }
    let mut total = across_lanes(reduction, totals);
    if done < len {
        // SAFETY: `done..len` is the rest of the row.
        total = reduction.combine(total, unsafe { one_by_one(run, reduction, start + done, (len - done) % LANES) });
    }
    total
}

#[inline(always)]
fn across_lanes<T, R: Reduction<T>>(reduction: &R, totals: [R::Total; LANES]) -> R::Total {
    #[inline(always)]
    fn halve<T, R: Reduction<T>, const HALF: usize>(reduction: &R, totals: &[R::Total]) -> [R::Total; HALF] {
        lanes::from_fn(#[inline(always)] |i| reduction.combine(totals[i].clone(), totals[HALF + i].clone()))
    }
    let eight = halve::<T, R, 8>(reduction, &totals);
    let [total] = halve(reduction, &halve::<T, R, 2>(reduction, &halve::<T, R, 4>(reduction, &eight)));
    total
}
