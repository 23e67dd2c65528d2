//! Sharing work among threads, in pieces that depend on the data alone.

use std::ops::Range;
use std::sync::Mutex;

use semilink_algebra::Result;
use semilink_kernel::{Buffer, Filler, Unfilled, parallel};

/// Streamed elements that take as long as one sparse operation.
const COST: usize = 8;

/// A task's part of a result stays in the second-level cache.
pub(super) const WORK_PER_TASK: usize = 8 * 1024;

type Write<'a, T> = dyn Fn(Range<usize>, &mut Filler<'_, T>) -> Result<()> + Sync + 'a;

/// Consecutive ranges of rows with about the same work each.
pub struct Tasks {
    /// The rows of each.
    pub ranges: Vec<Range<usize>>,
    /// How many threads they are worth.
    pub threads: usize,
    /// The operations of them all.
    pub work: usize,
}

impl Tasks {
    /// `work_before` counts the operations in all the rows before one, up to the one past the last.
    pub fn new(rows: usize, work_before: &dyn Fn(usize) -> usize) -> Self {
        let before = |row: usize| work_before(row).saturating_add(row);
        let (mut ranges, mut start) = (Vec::new(), 0);
        while start < rows {
            let enough = before(start).saturating_add(WORK_PER_TASK);
            let (mut low, mut high) = (start + 1, rows.min(start + WORK_PER_TASK));
            while low < high {
                let middle = low.midpoint(high);
                if before(middle) < enough { low = middle + 1 } else { high = middle }
            }
            ranges.push(start..low);
            start = low;
        }
        let work = before(rows);
        Self { ranges, threads: parallel::threads_for(work.saturating_mul(COST)), work }
    }

    /// Calls `work` on each task's rows, with what `start` has made for its thread, and returns those.
    pub fn visit<S: Send>(
        &self,
        start: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, Range<usize>) + Sync,
    ) -> Result<Vec<S>> {
        let states = Mutex::new(Vec::new());
        parallel::run(self.threads, self.ranges.len(), &|tasks| {
            let state = start().map(|mut state| {
                tasks.for_each(|task| work(&mut state, self.ranges[task].clone()));
                state
            });
            states.lock().expect("nothing panics under this lock").push(state);
        })?;
        states.into_inner().expect("nothing panics under this lock").into_iter().collect()
    }

    /// A buffer of which each task writes as many values as `len` says.
    pub fn fill<T: Send>(&self, len: &dyn Fn(&Range<usize>) -> usize, write: &Write<'_, T>) -> Result<Buffer<T>> {
        let lens: Vec<_> = self.ranges.iter().map(len).collect();
        let mut values = Unfilled::new(lens.iter().sum())?;
        parallel::run_parts(self.threads, self.ranges.iter().cloned().zip(values.split(lens)), |parts| {
            for (rows, mut out) in parts {
                write(rows, &mut out)?;
            }
            Result::<()>::Ok(())
        })?;
        Ok(values.finish())
    }
}

/// `len` values, written a range at a time. Each takes as long as `cost` streamed elements.
pub fn in_pieces<T: Send>(
    len: usize,
    cost: usize,
    write: &(dyn Fn(Range<usize>, &mut Filler<'_, T>) + Sync),
) -> Result<Buffer<T>> {
    let ranges = parallel::chunks(0..len, (8 * WORK_PER_TASK / cost).max(1)).collect();
    let tasks = Tasks { ranges, threads: parallel::threads_for(len.saturating_mul(cost)), work: len };
    tasks.fill(&Range::len, &|range, out| {
        write(range, out);
        Ok(())
    })
}

/// The values `f(0)`, …, `f(len - 1)`, on several threads.
pub fn tabulate<T: Send>(len: usize, f: impl Fn(usize) -> T + Sync) -> Result<Buffer<T>> {
    in_pieces(len, 2, &|range, out| out.extend_with(range.len(), |i| f(range.start + i)))
}

/// Turns each item into the sum of `total` and all up to it.
#[inline(always)]
pub(super) fn running_sum<T: std::ops::AddAssign + Copy>(items: &mut [T], mut total: T) {
    for item in items {
        total += *item;
        *item = total;
    }
}

/// Turns each count into the sum of those before it, and returns the total.
pub(super) fn accumulate(counts: &mut [usize]) -> usize {
    counts.iter_mut().fold(0, |total: usize, count| total.saturating_add(std::mem::replace(count, total)))
}
