//! Dealing entries into rows, in their order.
//!
//! Sending each straight to its row would miss the cache every time. So they go first to buckets
//! of neighbouring rows, and each bucket is then dealt out within the cache.

use std::ops::Range;

use semilink_algebra::{Element, Result};
use semilink_kernel::{Buffer, Filler, Unfilled, parallel, scatter};

use super::tasks::accumulate;

const PER_BUCKET: usize = 8 * 1024;
const MOST_BUCKETS: usize = 512;
const BLOCK: usize = 1024;

/// Writes the column of each of some entries.
pub(super) type Columns<'a> = &'a (dyn Fn(Range<usize>, &mut [u32]) + Sync);

pub(super) struct Dealt<T> {
    pub offsets: Buffer<usize>,
    pub cols: Buffer<u32>,
    pub values: Buffer<T>,
}

struct Record<T> {
    row: u32,
    col: u32,
    value: T,
}

/// Consecutive shares of the entries, and how many of each go to each bucket.
struct Census {
    shift: u32,
    buckets: usize,
    threads: usize,
    shares: Vec<(Range<usize>, Vec<usize>)>,
}

impl Census {
    fn new(row_count: usize, rows: &[u32]) -> Result<Self> {
        let wanted = (rows.len().max(row_count) / PER_BUCKET).clamp(1, MOST_BUCKETS);
        let shift = row_count.div_ceil(wanted).next_power_of_two().ilog2();
        let (buckets, threads) = (row_count.div_ceil(1 << shift), parallel::threads_for(8 * rows.len()));
        let share = rows.len().div_ceil(threads.min(32) * threads.min(2)).max(1);
        let mut shares: Vec<_> = parallel::chunks(0..rows.len(), share).map(|share| (share, Vec::new())).collect();
        parallel::run_parts(threads, &mut shares, |parts| {
            for (share, counts) in parts {
                // Four counters, so that neighbours in one bucket do not wait for each other.
                let mut fours = vec![[0; 4]; buckets];
                let bucket = |&row: &u32| row as usize >> shift;
                scatter::for_each(&rows[share.clone()], bucket, |i, bucket| fours[bucket][i % 4] += 1);
                *counts = fours.iter().map(|four| four.iter().sum()).collect();
            }
            Result::<()>::Ok(())
        })?;
        Ok(Self { shift, buckets, threads, shares })
    }

    fn counts(&self, bucket: usize) -> impl Iterator<Item = usize> {
        self.shares.iter().map(move |(_, counts)| counts[bucket])
    }
}

/// Entry `i` goes to row `rows[i]`, which is below `row_count`.
pub(super) fn distribute<T: Element>(
    row_count: usize,
    rows: &[u32],
    cols: Columns<'_>,
    value: impl Fn(usize) -> T + Sync,
) -> Result<Bucketed<T>> {
    let census = Census::new(row_count, rows)?;
    let mut records = Unfilled::new(rows.len())?;
    let mut ends: Vec<_> = census.shares.iter().map(|_| Vec::with_capacity(census.buckets)).collect();
    for (i, end) in records.split((0..census.buckets).flat_map(|bucket| census.counts(bucket))).enumerate() {
        ends[i % census.shares.len()].push(end);
    }
    parallel::run_parts(census.threads, census.shares.iter().zip(ends), |parts| {
        let mut block = [0; BLOCK];
        for ((share, _), mut ends) in parts {
            for entries in parallel::chunks(share.clone(), BLOCK) {
                parallel::check_cancelled()?;
                cols(entries.clone(), &mut block[..entries.len()]);
                let (ends, shift) = (&mut ends[..], census.shift);
                scatter::for_each(&rows[entries.clone()], u32::clone, |i, row| {
                    ends[row as usize >> shift].push(Record { row, col: block[i], value: value(entries.start + i) });
                });
            }
        }
        Result::<()>::Ok(())
    })?;
    Ok(Bucketed { census, row_count, records: records.finish() })
}

/// Entries halfway to their rows. What they were made from can be freed now.
pub(super) struct Bucketed<T> {
    census: Census,
    row_count: usize,
    records: Buffer<Record<T>>,
}

impl<T: Element> Bucketed<T> {
    pub fn dealt(self) -> Result<Dealt<T>> {
        deal_buckets(&self.census, self.row_count, &self.records)
    }
}

fn deal_buckets<T: Element>(census: &Census, row_count: usize, records: &[Record<T>]) -> Result<Dealt<T>> {
    let (mut offsets, mut cols) = (Unfilled::new(row_count + 1)?, Unfilled::new(records.len())?);
    let mut values = Unfilled::new(records.len())?;
    let lens: Vec<usize> = (0..census.buckets).map(|bucket| census.counts(bucket).sum()).collect();
    let mut starts = lens.clone();
    accumulate(&mut starts);
    let widths = || parallel::chunks(0..row_count, 1 << census.shift);
    let mut offset_parts = offsets.split([1].into_iter().chain(widths().map(|rows| rows.len())));
    offset_parts.next().expect("the first part is listed").push(0);
    let outputs = offset_parts.zip(cols.split(lens.iter().copied()).zip(values.split(lens.iter().copied())));
    parallel::run_parts(census.threads, widths().enumerate().zip(outputs), |parts| {
        for ((bucket, rows), (mut ends, (mut cols, mut values))) in parts {
            ends.extend_with(rows.len(), |_| 0);
            deal(&records[starts[bucket]..][..lens[bucket]], rows.start, ends.written(), &mut cols, &mut values);
            ends.written().iter_mut().for_each(|end| *end += starts[bucket]);
        }
        Result::<()>::Ok(())
    })?;
    Ok(Dealt { offsets: offsets.finish(), cols: cols.finish(), values: values.finish() })
}

/// `next` holds zeros, and is left with the end of each row.
fn deal<T: Element>(
    records: &[Record<T>],
    first_row: usize,
    next: &mut [usize],
    cols: &mut Filler<'_, u32>,
    values: &mut Filler<'_, T>,
) {
    let Some(any) = records.first() else { return };
    let row = |record: &Record<T>| record.row as usize - first_row;
    scatter::count(records, row, next);
    accumulate(next);
    cols.extend_with(records.len(), |_| 0);
    values.extend_with(records.len(), |_| any.value.clone());
    let (cols, values) = (cols.written(), values.written());
    scatter::deal(records, row, next, |i, place| {
        (cols[place], values[place]) = (records[i].col, records[i].value.clone());
    });
}
