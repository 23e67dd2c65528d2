//! Going through rows quickly: sharing them among threads, fetching them ahead, and reading short ones without a loop.

use std::ops::Range;

use semilink_kernel::{lanes, parallel};
use semilink_sparse::csr::{Compressed, Tasks};

/// A step over fewer edges stays on one thread.
pub(crate) const SHARED_FROM: usize = 1 << 14;

/// A row this short is read in one piece, since the end of a loop over it would be mispredicted.
pub(crate) const WINDOW: usize = 8;

/// The items of a short row, and those after them up to `N`, if there are as many.
#[inline(always)]
pub(crate) fn window<'a, T, const N: usize>(items: &'a [T], row: &Range<usize>) -> Option<&'a [T; N]> {
    items.get(row.start..)?.first_chunk().filter(|_| row.end - row.start <= N)
}

/// Ranges of rows with about as many entries each.
pub(crate) fn row_tasks(rows: &Compressed) -> Tasks {
    Tasks::new(rows.rows(), &|row| rows.offsets()[row])
}

/// Pieces of a frontier of `len` vertices, which has this many edges.
pub(crate) fn frontier_tasks(len: usize, edges: usize) -> Tasks {
    let ranges = parallel::chunks(0..len, (4096 * len / edges.max(1)).clamp(1, 1024)).collect();
    Tasks { ranges, threads: parallel::threads_for(8 * edges), work: edges }
}

/// How many places ahead in a list of vertices their data is asked for.
pub(crate) const AHEAD: usize = 24;

/// Asks for the item of the vertex that lies `AHEAD` of `place`.
#[inline(always)]
pub(crate) fn prefetch_item<T>(items: &[T], vertices: &[u32], place: usize) {
    if let Some(&vertex) = vertices.get(place + AHEAD) {
        lanes::prefetch_line(items.as_ptr().wrapping_add(vertex as usize));
    }
}

/// Asks for the start of that vertex's row, and for the offset of one as far ahead again.
#[inline(always)]
pub(crate) fn prefetch_row(rows: &Compressed, vertices: &[u32], place: usize) {
    prefetch_item(rows.offsets(), vertices, place + AHEAD);
    if let Some(&vertex) = vertices.get(place + AHEAD) {
        let first = rows.indices().as_ptr().wrapping_add(rows.offsets()[vertex as usize]);
        lanes::prefetch_line(first);
        lanes::prefetch_line(first.wrapping_add(WINDOW - 1));
    }
}

#[inline(always)]
pub(crate) fn has(bits: &[u64], vertex: u32) -> bool {
    bits[vertex as usize / 64] >> (vertex % 64) & 1 == 1
}
