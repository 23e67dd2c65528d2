//! Following the machine's speed with a reference kernel.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use semilink_algebra::Result;
use semilink_algebra::semiring::PlusTimes;
use semilink_program::contract::{Description, Problem};

use super::subject::{Ready, subject};
use super::{median, seconds_per_call};

/// The reference itself wavers by about this much, so to correct for less would only add its noise.
const LEAST_DRIFT: f64 = 1.08;

/// The system may take this long to move a new thread to a core of its own.
const SETTLING: Duration = Duration::from_millis(100);
static HAS_SETTLED: AtomicBool = AtomicBool::new(false);

/// A small product that keeps every thread busy, and its usual time.
pub(super) struct Reference {
    kernel: Box<dyn Ready>,
    pub usual: f64,
    looks: RefCell<Vec<f64>>,
}

/// Keeps the threads busy for a moment, the first time that a process is about to time several. Returns how long.
pub(crate) fn settle(threads: usize) -> Result<Duration> {
    let start = Instant::now();
    if threads > 1 && !HAS_SETTLED.swap(true, Ordering::Relaxed) {
        let reference = Reference::new(threads)?;
        while start.elapsed() < SETTLING {
            reference.look()?;
        }
    }
    Ok(start.elapsed())
}

impl Reference {
    pub fn new(threads: usize) -> Result<Self> {
        let description = Description::parse("c[i, j] = a[i, k] * b[k, j]", &[&[96 * threads, 128], &[128, 128]])?;
        let schedule = description.default_schedule::<f32, PlusTimes>();
        let kernel = subject(&Problem::new::<f32, PlusTimes>(&description)?)?.prepare(schedule)?;
        let reference = Self { kernel, usual: 0.0, looks: RefCell::default() };
        let looks = (0..31).map(|_| reference.look()).collect::<Result<_>>()?;
        Ok(Self { usual: median(looks), looks: RefCell::default(), ..reference })
    }

    /// Its time now. The first calls find it out of the cache.
    pub fn look(&self) -> Result<f64> {
        let call = |least: f64, _| seconds_per_call(&*self.kernel, 1).map(|seconds| least.min(seconds));
        (0..3).try_fold(f64::INFINITY, call).inspect(|&look| self.looks.borrow_mut().push(look))
    }

    /// The slowdown at the median of all the looks. It is not 1 if `usual` was taken at an unusual moment.
    pub fn typical_slowdown(&self) -> f64 {
        slowdown(self.usual, [median(self.looks.borrow().clone()); 2])
    }
}

/// How much slower than usual the machine was between two looks. It counts only as far as both agree.
pub(super) fn slowdown(usual: f64, [before, after]: [f64; 2]) -> f64 {
    let (least, most) = (before.min(after) / usual, before.max(after) / usual);
    match () {
        () if least > LEAST_DRIFT => least,
        () if most < 1.0 / LEAST_DRIFT => most,
        () => 1.0,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn drift_counts_when_both_looks_show_it() {
        for (looks, slowdown) in
            [([2.6, 2.8], 1.3), ([1.5, 1.4], 0.75), ([2.0, 9.0], 1.0), ([1.0, 3.0], 1.0), ([2.1, 2.1], 1.0)]
        {
            assert_eq!(super::slowdown(2.0, looks), slowdown, "{looks:?}");
        }
    }
}
