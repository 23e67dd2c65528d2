//! Kernels for a reduced axis whose cells are consecutive in the walk.

use std::mem::needs_drop;
use std::ops::Range;

use semilink_algebra::Reduction;
use semilink_algebra::reduction::InTotals;
use semilink_kernel::interleave::{self, STREAMS};
use semilink_kernel::{Buffer, Isa, lanes};

use super::is_time_to_stop;
use crate::fuse::{BLOCK, Cursor, LANES, Run};

/// Cells merged as a tree in registers.
const GROUP: usize = 8 * LANES;

/// A row of at least this many cells is read as several streams. Shorter ones are a stream each.
const SPLIT: usize = 32 * BLOCK;

/// Lanes within as few cache lines as possible.
#[repr(align(64))]
struct Aligned<T>([T; LANES]);

/// One thread's working space.
pub(super) struct Rows<Total> {
    isa: Isa,
    /// The totals of the rows that each stream has finished.
    finished: [Buffer<Total>; STREAMS],
}

impl<Total: Clone> Rows<Total> {
    pub fn new() -> Self {
        Self { isa: Isa::current(), finished: lanes::from_fn(|_| Buffer::scratch(0)) }
    }

    fn make_room(&mut self, streams: usize, totals: usize) {
        for buffer in &mut self.finished[..streams] {
            buffer.clear();
            if buffer.capacity() < totals {
                *buffer = Buffer::scratch(totals);
            }
        }
    }

    /// Passes on the totals of `rows`, which have `len` cells each, with the number of the first.
    pub fn reduce<C: Cursor, R: Reduction<C::Item, Total = Total>>(
        &mut self,
        cursor: &mut C,
        reduction: &R,
        len: usize,
        rows: Range<usize>,
        sink: &mut dyn FnMut(usize, &[Total]),
    ) {
        if len < GROUP {
            let is_streamed = cursor.is_direct() && rows.len() * len >= SPLIT;
            let cells = if is_streamed { interleave::PIECE_BYTES / size_of::<C::Item>().max(1) } else { BLOCK };
            let batch = (cells / len).max(1);
            self.make_room(1, batch.min(rows.len()));
            let totals = &mut self.finished[0];
            for rows in interleave::pieces(rows, batch, is_streamed) {
                totals.clear();
                let run = cursor.run(rows.start * len, rows.len() * len);
                // SAFETY: the run has `rows.len() * len` cells, and `len` is not zero.
                unsafe { short_rows(self.isa, run, reduction, rows.len(), len, totals) };
                sink(rows.start, totals);
            }
        } else if len >= SPLIT {
            rows.for_each(|row| sink(row, &[self.stretch(cursor, reduction, row * len..(row + 1) * len)]));
        } else {
            let quarter = rows.len() / STREAMS;
            self.make_room(if quarter > 0 { STREAMS } else { 1 }, quarter + STREAMS);
            for row in rows.clone().take(quarter) {
                self.long_rows(cursor, reduction, row * len, quarter * len, STREAMS, len);
            }
            for (stream, totals) in self.finished.iter_mut().enumerate().filter(|_| quarter > 0) {
                sink(rows.start + stream * quarter, totals);
                totals.clear();
            }
            let rest = rows.start + STREAMS * quarter..rows.end;
            rest.clone().for_each(|row| self.long_rows(cursor, reduction, row * len, 0, 1, len));
            sink(rest.start, &self.finished[0]);
        }
    }

    /// The total of consecutive cells, of which there are some.
    pub fn stretch<C: Cursor, R: Reduction<C::Item, Total = Total>>(
        &mut self,
        cursor: &mut C,
        reduction: &R,
        cells: Range<usize>,
    ) -> Total {
        let (streams, len) = match cells.len() {
            ..GROUP => (0, 0),
            len @ ..SPLIT => (1, len),
            len => (STREAMS, len / (STREAMS * LANES) * LANES),
        };
        self.make_room(streams.max(1), 2);
        if streams > 0 {
            self.long_rows(cursor, reduction, cells.start, len, streams, len);
        }
        let rest = cells.start + streams * len..cells.end;
        if !rest.is_empty() {
            let run = cursor.run(rest.start, rest.len());
            // SAFETY: the run has `rest.len()` cells, which is not zero.
            unsafe { short_rows(self.isa, run, reduction, 1, rest.len(), &mut self.finished[0]) };
        }
        let totals = self.finished[..streams.max(1)].iter().flat_map(|totals| totals.iter().cloned());
        totals.reduce(|left, right| reduction.combine(left, right)).expect("there are cells")
    }

    /// Appends a total to each of the first `streams` lists: that of `len >= GROUP` cells, which for
    /// each stream start `spacing` later.
    #[inline(always)]
    fn long_rows<C: Cursor, R: Reduction<C::Item, Total = Total>>(
        &mut self,
        cursor: &mut C,
        reduction: &R,
        start: usize,
        spacing: usize,
        streams: usize,
        len: usize,
    ) {
        let together = if cursor.is_direct() { streams } else { 1 };
        for (number, finished) in self.finished[..streams].chunks_mut(together).enumerate() {
            let (mut totals, mut done) = (lanes::from_fn(|_| None), 0);
            for step in 0.. {
                // The last block must have a whole group too.
                let (len, is_last) = match len - done {
                    left @ ..=BLOCK => (left, true),
                    left if left < BLOCK + GROUP => (BLOCK - GROUP, false),
                    _ => (BLOCK, is_time_to_stop(step)),
                };
                let run = cursor.run(start + number * spacing + done, (together - 1) * spacing + len);
                // SAFETY: the run has `len >= GROUP` cells from the start of each stream.
                unsafe { blocks(self.isa, run, reduction, spacing, len, is_last, &mut totals, finished) };
                done += len;
                if is_last {
                    break;
                }
            }
        }
    }
}

/// Adds a block of each stream to its totals. After the last, appends their total to `finished`.
///
/// # Safety
/// For each list in `finished`, the run has `len >= GROUP` cells, `spacing` after the last's.
#[inline(never)]
#[allow(clippy::too_many_arguments)]
unsafe fn blocks<V: Run, R: Reduction<V::Item>>(
    isa: Isa,
    run: V,
    reduction: &R,
    spacing: usize,
    len: usize,
    is_last: bool,
    totals: &mut [Option<Aligned<R::Total>>; STREAMS],
    finished: &mut [Buffer<R::Total>],
) {
    isa.vectorize(
        #[inline(always)]
        move || {
            let mut merged: [Option<Aligned<R::Lane>>; STREAMS] = lanes::from_fn(|_| None);
            let merged = &mut merged[..finished.len()];
            let mut done = 0;
            while done + GROUP <= len {
                for (stream, merged) in merged.iter_mut().enumerate() {
                    // SAFETY: the group lies inside the stream's block.
                    let more = unsafe { group(run, reduction, stream * spacing + done) };
                    match merged {
                        Some(merged) => merged.0 = reduction.merge_lanes(lanes::cloned(&merged.0), more),
                        None => *merged = Some(Aligned(more)),
                    }
                    lanes::keep_in_memory(merged);
                }
                done += GROUP;
            }
            for (stream, ((merged, totals), finished)) in merged.iter_mut().zip(totals).zip(finished).enumerate() {
                let Some(merged) = merged else { continue };
                // SAFETY: the rest of the stream's block is inside the run, after a whole group.
                unsafe { merge_rest(run, reduction, merged, stream * spacing + done..stream * spacing + len) };
                if !R::LANE_ROUNDS && is_last && totals.is_none() {
                    finished.push(reduction.widen(merged.total(|left, right| reduction.merge(left, right))));
                    continue;
                }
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
                    none => none.insert(Aligned(more)),
                };
                lanes::keep_in_memory(totals);
                if is_last {
                    finished.push(totals.total(|left, right| reduction.combine(left, right)));
                }
            }
        },
    );
}

/// Appends the total of each row. A sum of floats is taken in the wide type.
///
/// # Safety
/// `run` has `rows * len` cells, and `len` is not zero.
#[inline(always)]
unsafe fn short_rows<V: Run, R: Reduction<V::Item>>(
    isa: Isa,
    run: V,
    reduction: &R,
    rows: usize,
    len: usize,
    totals: &mut Buffer<R::Total>,
) {
    // SAFETY: the contract is the same.
    unsafe {
        if const { R::LANE_ROUNDS } {
            each_row(isa, run, &InTotals(reduction), rows, len, totals);
        } else {
            each_row(isa, run, reduction, rows, len, totals);
        }
    }
}

/// # Safety
/// `run` has `rows * len` cells, and `len` is not zero.
#[inline(never)]
unsafe fn each_row<V: Run, R: Reduction<V::Item>>(
    isa: Isa,
    run: V,
    reduction: &R,
    rows: usize,
    len: usize,
    totals: &mut Buffer<R::Total>,
) {
    macro_rules! with {
        ($kernel:ident, $len:expr) => {
            totals.extend_with(
                rows,
                #[inline(always)]
                // SAFETY: `row < rows`, so the row is inside the run.
                |row| reduction.widen(unsafe { $kernel(run, reduction, row * $len, $len) }),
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
unsafe fn one_by_one<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R, start: usize, len: usize) -> R::Lane {
    // SAFETY: the caller vouches for the range.
    unsafe {
        let mut lane = reduction.lift(run.at(start));
        for i in 1..len {
            lane = reduction.merge(lane, reduction.lift(run.at(start + i)));
        }
        lane
    }
}

/// # Safety
/// `start..start + len` is inside the run, and `len >= LANES`.
#[inline(always)]
unsafe fn in_lanes<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R, start: usize, len: usize) -> R::Lane {
    // SAFETY: the caller vouches for the range.
    unsafe {
        let mut merged = Aligned(lifted(run, reduction, start));
        lanes::keep_in_memory(&mut merged);
        merge_rest(run, reduction, &mut merged, start + LANES..start + len);
        merged.total(|left, right| reduction.merge(left, right))
    }
}

/// # Safety
/// `cells` is inside the run, and so are the `LANES` cells before it.
#[inline(always)]
unsafe fn merge_rest<V: Run, R: Reduction<V::Item>>(
    run: V,
    reduction: &R,
    merged: &mut Aligned<R::Lane>,
    Range { start: mut done, end }: Range<usize>,
) {
    while done + LANES <= end {
        // SAFETY: these lanes are among the cells.
        merged.0 = reduction.merge_lanes(lanes::cloned(&merged.0), unsafe { lifted(run, reduction, done) });
        lanes::keep_in_memory(merged);
        done += LANES;
    }
    if const { needs_drop::<R::Lane>() } {
        for (lane, i) in merged.0.iter_mut().zip(done..end) {
            // SAFETY: `i` is among the cells.
            *lane = reduction.merge(lane.clone(), reduction.lift(unsafe { run.at(i) }));
        }
    } else if done < end {
        // The last lanes are read whole, and those that were merged already are then ignored.
        // SAFETY: they start at most `LANES` before the cells.
        let with_last = reduction.merge_lanes(lanes::cloned(&merged.0), unsafe { lifted(run, reduction, end - LANES) });
        merged.0 = lanes::last_from(end - done, with_last, lanes::cloned(&merged.0));
        lanes::keep_in_memory(merged);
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
unsafe fn group<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R, start: usize) -> [R::Lane; LANES] {
    macro_rules! merged {
        ($method:ident: $($i:literal)*) => {
            // SAFETY: each number is below `GROUP / LANES`.
            reduction.$method($(unsafe { lifted(run, reduction, start + $i * LANES) }),*)
        };
    }
    reduction.merge_three(merged!(merge_three: 0 1 2), merged!(merge_three: 3 4 5), merged!(merge_lanes: 6 7))
}

impl<T: Clone> Aligned<T> {
    #[inline(always)]
    fn total(&self, merge: impl Fn(T, T) -> T) -> T {
        lanes::fold_pairwise(lanes::cloned(&self.0), merge)
    }
}
