//! Sharing the rows of a result among threads, by counted work.

use std::ops::Range;

use semilink_algebra::{Element, Result};
use semilink_kernel::{Buffer, Filler, Unfilled, check_memory, parallel};

use super::pattern::accumulate;
use super::{Csr, Pattern};

/// Streamed elements that take as long as one sparse operation.
const COST: usize = 8;
const WORK_PER_TASK: usize = 16 * 1024;

/// Consecutive ranges of rows with about the same work each.
pub(super) struct RowTasks {
    rows: usize,
    ranges: Vec<Range<usize>>,
    threads: usize,
}

/// Where a task writes the entries of its rows.
pub(super) struct Output<'a, T> {
    pub indices: Filler<'a, u32>,
    pub values: Filler<'a, T>,
}

impl RowTasks {
    pub fn new(rows: usize, mut work: impl FnMut(usize) -> usize) -> Self {
        let (mut ranges, mut start, mut pending, mut total) = (Vec::new(), 0, 0usize, 0usize);
        for row in 0..rows {
            pending += work(row) + 1;
            if pending >= WORK_PER_TASK || row + 1 == rows {
                ranges.push(start..row + 1);
                (start, total, pending) = (row + 1, total.saturating_add(pending), 0);
            }
        }
        Self { rows, ranges, threads: parallel::threads_for(total.saturating_mul(COST)) }
    }

    /// The row offsets of a result, from the length of each row. `workspace` is made per thread.
    pub fn offsets<W>(
        &self,
        workspace: impl Fn() -> Result<W> + Sync,
        len: impl Fn(&mut W, usize) -> usize + Sync,
    ) -> Result<Buffer<usize>> {
        let mut offsets = Buffer::filled(self.rows + 1, 0)?;
        let mut rest = &mut offsets[..];
        let parts = self
            .ranges
            .iter()
            .map(|rows| (rows.start, rest.split_off_mut(..rows.len()).expect("the ranges cover the rows")));
        parallel::run_parts(self.threads, parts, |parts| {
            let mut workspace = workspace()?;
            for (first, lens) in parts {
                lens.iter_mut().zip(first..).for_each(|(slot, row)| *slot = len(&mut workspace, row));
            }
            Result::<()>::Ok(())
        })?;
        accumulate(&mut offsets);
        Ok(offsets)
    }

    /// The result itself. `fill` must write each row's entries, as many as `offsets` says.
    pub fn fill<T: Element, W>(
        &self,
        cols: usize,
        offsets: Buffer<usize>,
        workspace: impl Fn() -> Result<W> + Sync,
        fill: impl Fn(&mut W, usize, &mut Output<'_, T>) + Sync,
    ) -> Result<Csr<T>> {
        let nnz = offsets[self.rows];
        check_entries::<T>(nnz)?;
        let (mut indices, mut values) = (Unfilled::new(nnz)?, Unfilled::new(nnz)?);
        let lens = self.ranges.iter().map(|rows| offsets[rows.end] - offsets[rows.start]);
        let outputs =
            indices.split(lens.clone()).zip(values.split(lens)).map(|(indices, values)| Output { indices, values });
        parallel::run_parts(self.threads, self.ranges.iter().cloned().zip(outputs), |parts| {
            let mut workspace = workspace()?;
            for (rows, mut out) in parts {
                rows.for_each(|row| fill(&mut workspace, row, &mut out));
            }
            Result::<()>::Ok(())
        })?;
        Ok(Csr::new(Pattern::new(cols, offsets, indices.finish()), values.finish()))
    }
}

/// Fails if this many entries would pass the memory limit.
pub(super) fn check_entries<T>(nnz: usize) -> Result<()> {
    Ok(check_memory(nnz as u128, size_of::<u32>() + size_of::<T>())?)
}
