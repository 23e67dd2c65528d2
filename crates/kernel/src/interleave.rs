//! Reading memory as several streams at once.
//!
//! A core's prefetcher runs only so far ahead of one stream, which leaves the memory idle for a
//! quarter of the time, and prefetch instructions do no better. Four streams, far apart and read in
//! turns of at most a kilobyte, keep it busy.

use std::ops::Range;

/// How many streams are read at once.
pub const STREAMS: usize = 4;

/// The most bytes that are read from one stream before the next has its turn.
pub const PIECE_BYTES: usize = 1024;

/// `range` in pieces of `size`: from each quarter of it in turn, if `interleaved`, or else in order.
#[inline]
pub fn pieces(range: Range<usize>, size: usize, interleaved: bool) -> impl Iterator<Item = Range<usize>> {
    let count = range.len().div_ceil(size);
    let quarter = if interleaved { count / STREAMS } else { 0 };
    (0..count).map(move |turn| {
        let number = if turn < quarter * STREAMS { turn % STREAMS * quarter + turn / STREAMS } else { turn };
        let start = range.start + number * size;
        start..range.end.min(start + size)
    })
}
