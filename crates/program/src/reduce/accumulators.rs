//! Merging a run into one accumulator for each lane.

use std::mem::needs_drop;
use std::ops::Range;

use semilink_algebra::Reduction;
use semilink_kernel::lanes;

use crate::fuse::{Aligned, LANES, Run};

/// Cells merged as a tree in registers.
pub(super) const GROUP: usize = 8 * LANES;

impl<T: Clone> Aligned<T> {
    #[inline(always)]
    pub fn total(&self, merge: impl Fn(T, T) -> T) -> T {
        lanes::fold_pairwise(lanes::cloned(&self.0), merge)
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
/// `start..start + GROUP` is inside the run.
#[inline(always)]
pub(super) unsafe fn merge_group<V: Run, R: Reduction<V::Item>>(
    run: V,
    reduction: &R,
    merged: [R::Lane; LANES],
    start: usize,
) -> [R::Lane; LANES] {
    macro_rules! at {
        ($i:literal) => {
            // SAFETY: each number is below `GROUP / LANES`.
            unsafe { lifted(run, reduction, start + $i * LANES) }
        };
    }
    let three = reduction.merge_three(at!(0), at!(1), at!(2));
    lanes::keep_order();
    let five = reduction.merge_three(three, at!(3), at!(4));
    lanes::keep_order();
    reduction.merge_three(five, reduction.merge_three(at!(5), at!(6), at!(7)), merged)
}

/// # Safety
/// `cells` is inside the run, and so are the `LANES` cells before its end.
#[inline(always)]
pub(super) unsafe fn merge_rest<V: Run, R: Reduction<V::Item>>(
    run: V,
    reduction: &R,
    mut merged: [R::Lane; LANES],
    Range { start: mut done, end }: Range<usize>,
) -> [R::Lane; LANES] {
    while done + LANES <= end {
        // SAFETY: these lanes are among the cells.
        merged = reduction.merge_lanes(merged, unsafe { lifted(run, reduction, done) });
        lanes::keep_loop();
        done += LANES;
    }
    if const { needs_drop::<R::Lane>() } {
        for (lane, i) in merged.iter_mut().zip(done..end) {
            // SAFETY: `i` is among the cells.
            *lane = reduction.merge(lane.clone(), reduction.lift(unsafe { run.at(i) }));
        }
    } else if done < end {
        // The last lanes are read whole, and those that were merged already are then ignored.
        // SAFETY: the caller vouches for them.
        let with_last = reduction.merge_lanes(lanes::cloned(&merged), unsafe { lifted(run, reduction, end - LANES) });
        merged = lanes::last_from(end - done, with_last, merged);
    }
    merged
}

#[inline(always)]
fn add_to<'a, T, R: Reduction<T>>(
    reduction: &R,
    merged: &Aligned<R::Lane>,
    totals: &'a mut Option<Aligned<R::Total>>,
) -> &'a Aligned<R::Total> {
    let more = lanes::map(
        lanes::cloned(&merged.0),
        #[inline(always)]
        |lane| reduction.widen(lane),
    );
    let totals = match totals {
        Some(totals) => {
            totals.0 = lanes::zip(
                lanes::cloned(&totals.0),
                more,
                #[inline(always)]
                |total, more| reduction.combine(total, more),
            );
            totals
        }
        None => totals.insert(Aligned(more)),
    };
    lanes::keep_in_memory(totals);
    totals
}

/// Moves what the lanes have merged to the totals, and starts them again from `zero`.
#[inline(always)]
pub(super) fn widen_into<T, R: Reduction<T>>(
    reduction: &R,
    merged: &mut Aligned<R::Lane>,
    totals: &mut Option<Aligned<R::Total>>,
    zero: R::Lane,
) {
    add_to(reduction, merged, totals);
    merged.0 = lanes::from_fn(|_| zero.clone());
    lanes::keep_in_memory(merged);
}

/// The total of the lanes, and of what was moved from them before.
#[inline(always)]
pub(super) fn total_of<T, R: Reduction<T>>(
    reduction: &R,
    merged: [R::Lane; LANES],
    totals: &mut Option<Aligned<R::Total>>,
) -> R::Total {
    let mut merged = Aligned(merged);
    lanes::keep_in_memory(&mut merged);
    if R::LANE_ROUNDS || (reduction.zero_lane().is_some() && totals.is_some()) {
        add_to(reduction, &merged, totals).total(|left, right| reduction.combine(left, right))
    } else {
        reduction.widen(merged.total(|left, right| reduction.merge(left, right)))
    }
}
