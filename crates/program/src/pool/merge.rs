//! The loops that merge the cells of windows. The order of merging is the same on every CPU.

use semilink_algebra::{Bounded, Float, Number};
use semilink_kernel::{extreme, lanes};

const LANES: usize = 8;

/// How the values of a window become one.
pub(super) trait Merge<T> {
    type Total: Copy + Send;
    /// Whether `finish` asks for the count.
    const NEEDS_COUNT: bool;

    fn identity() -> Self::Total;
    fn total(value: T) -> Self::Total;
    fn of_two(a: Self::Total, b: Self::Total) -> Self::Total;
    fn of_three(a: Self::Total, b: Self::Total, c: Self::Total) -> Self::Total;
    fn finish(total: Self::Total, count: impl FnOnce() -> f64) -> T;
}

pub(super) struct Greatest;

impl<T: Bounded + Copy> Merge<T> for Greatest {
    type Total = T;
    const NEEDS_COUNT: bool = false;

    #[inline(always)]
    fn identity() -> T {
        T::least()
    }

    #[inline(always)]
    fn total(value: T) -> T {
        value
    }

    #[inline(always)]
    fn of_two(a: T, b: T) -> T {
        extreme::of_three::<true, T>(a, b, b)
    }

    #[inline(always)]
    fn of_three(a: T, b: T, c: T) -> T {
        extreme::of_three::<true, T>(a, b, c)
    }

    #[inline(always)]
    fn finish(total: T, _: impl FnOnce() -> f64) -> T {
        total
    }
}

pub(super) struct Mean;

impl<T: Float> Merge<T> for Mean {
    type Total = f64;
    const NEEDS_COUNT: bool = true;

    #[inline(always)]
    fn identity() -> f64 {
        0.0
    }

    #[inline(always)]
    fn total(value: T) -> f64 {
        value.cast()
    }

    #[inline(always)]
    fn of_two(a: f64, b: f64) -> f64 {
        a + b
    }

    #[inline(always)]
    fn of_three(a: f64, b: f64, c: f64) -> f64 {
        a + (b + c)
    }

    #[inline(always)]
    fn finish(total: f64, count: impl FnOnce() -> f64) -> T {
        (total / count()).cast()
    }
}

/// Result `i` merges the `count` cells at `i * step`, `i * step + gap`, and so on.
#[derive(Clone, Copy)]
pub(super) struct Taps {
    pub count: usize,
    pub gap: usize,
    pub step: usize,
}

impl Taps {
    /// Writes `finish(i, total)` for each result below `len`.
    ///
    /// # Safety
    /// `out` has room for `len` values, which nothing else refers to.
    #[inline(always)]
    pub unsafe fn merge<T, M: Merge<T>, S: Copy, U: Copy>(
        self,
        cells: &[S],
        total: impl Fn(S) -> M::Total + Copy,
        finish: impl Fn(usize, M::Total) -> U + Copy,
        out: *mut U,
        len: usize,
    ) {
        assert!(len > 0 && self.count > 0 && (len - 1) * self.step + (self.count - 1) * self.gap < cells.len());
        macro_rules! write {
            ($lanes:expr, $first:expr) => {{
                let first = $first;
                // SAFETY: these results are all below `len`, so their cells were asserted to be in the slice.
                let totals = unsafe { self.totals::<T, M, S, $lanes>(cells.as_ptr().add(first * self.step), total) };
                let results: [U; $lanes] = lanes::from_fn(
                    #[inline(always)]
                    |lane| finish(first + lane, totals[lane]),
                );
                // SAFETY: the caller gives room for all results below `len`.
                unsafe { out.add(first).cast::<[U; $lanes]>().write(results) };
                lanes::keep_loop();
            }};
        }
        if len < LANES {
            for i in 0..len {
                write!(1, i);
            }
        } else {
            // The last vector overlaps the one before it, so there is no tail.
            for vector in 0..len.div_ceil(LANES) {
                write!(LANES, (vector * LANES).min(len - LANES));
            }
        }
    }

    /// # Safety
    /// The cells of `N` results lie from `start`.
    #[inline(always)]
    unsafe fn totals<T, M: Merge<T>, S: Copy, const N: usize>(
        self,
        start: *const S,
        total: impl Fn(S) -> M::Total + Copy,
    ) -> [M::Total; N] {
        macro_rules! tap {
            ($tap:expr) => {
                lanes::from_fn(
                    #[inline(always)]
                    // SAFETY: the tap is below `count`, and the lane below `N`.
                    |lane| total(unsafe { *start.add($tap * self.gap + lane * self.step) }),
                )
            };
        }
        let mut totals = tap!(0);
        let mut next = 1;
        while next + 1 < self.count {
            totals = lanes::zip3(totals, tap!(next), tap!(next + 1), M::of_three);
            next += 2;
            if self.count > 3 {
                lanes::keep_in_memory(&mut totals);
            }
        }
        if next < self.count { lanes::zip(totals, tap!(next), M::of_two) } else { totals }
    }
}

/// The total of cells that lie side by side.
#[inline(always)]
pub(super) fn line<T: Copy, M: Merge<T>>(cells: &[T]) -> M::Total {
    let (vectors, tail) = cells.as_chunks::<LANES>();
    let (pairs, odd) = vectors.as_chunks::<2>();
    let mut totals = odd.first().map_or([M::identity(); LANES], |&vector| lanes::map(vector, M::total));
    for &[a, b] in pairs {
        totals = lanes::zip3(totals, lanes::map(a, M::total), lanes::map(b, M::total), M::of_three);
        lanes::keep_in_memory(&mut totals);
    }
    let mut total = lanes::fold_pairwise(totals, M::of_two);
    for &cell in tail {
        total = M::of_two(total, M::total(cell));
        lanes::keep_loop();
    }
    total
}
