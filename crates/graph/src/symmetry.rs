//! Whether a matrix is its own transpose, for a fraction of what the transpose would cost.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use semilink_algebra::Result;
use semilink_kernel::{Buffer, lanes, parallel};
use semilink_sparse::csr::Compressed;

use crate::rows::WINDOW;

const SAMPLES: usize = 256;
const BATCH: usize = 256;

/// Whether each entry has a mirror image, and `agree` holds of their two numbers.
pub fn is_symmetric(rows: &Compressed, agree: impl Fn(usize, usize) -> bool + Sync) -> Result<bool> {
    // A sample refutes most matrices at once, and shows how to share out the work on the others.
    let mut later_ends = Vec::new();
    for entry in (0..rows.nnz()).step_by(rows.nnz() / SAMPLES + 1) {
        let (row, col) = (rows.row_of(entry), rows.indices()[entry] as usize);
        if rows.row(col).binary_search(&(row as u32)).is_err() {
            return Ok(false);
        }
        later_ends.push(row.max(col));
    }
    later_ends.sort_unstable();
    let threads = parallel::threads_for(rows.nnz()).min(16);
    let cut = |part: usize| match part {
        0 => 0,
        _ => later_ends.get(part * later_ends.len() / threads).copied().unwrap_or(rows.rows()),
    };
    let (refuted, mirrored) = (AtomicBool::new(false), AtomicUsize::new(0));
    parallel::run_parts(threads, (0..threads).map(|part| cut(part)..cut(part + 1)), |parts| {
        for own in parts {
            match mirrors(rows, own, &agree, &refuted)? {
                Some(count) => _ = mirrored.fetch_add(count, Ordering::Relaxed),
                None => refuted.store(true, Ordering::Relaxed),
            }
        }
        Result::<()>::Ok(())
    })?;
    Ok(!refuted.into_inner() && mirrored.into_inner() == rows.nnz())
}

/// Entries on or above the diagonal. They are looked up a batch at a time, so that the misses overlap.
struct Batch {
    rows: [u32; BATCH],
    entries: [usize; BATCH],
    mirrors: [usize; BATCH],
}

impl Batch {
    /// The number of entries in the first `count` pairs, unless one is no pair.
    #[inline(always)]
    fn pairs(
        &mut self,
        count: usize,
        indices: &[u32],
        mut next: impl FnMut(u32) -> usize,
        agree: &impl Fn(usize, usize) -> bool,
    ) -> Option<usize> {
        let (rows, entries, mirrors) = (&self.rows[..count], &self.entries[..count], &mut self.mirrors[..count]);
        for (mirror, &entry) in mirrors.iter_mut().zip(entries) {
            *mirror = next(indices[entry]);
            lanes::prefetch_line(indices.as_ptr().wrapping_add(*mirror));
        }
        rows.iter().zip(entries).zip(mirrors).try_fold(0, |total, ((row, &entry), &mut mirror)| {
            (indices.get(mirror) == Some(row) && agree(entry, mirror))
                .then_some(total + 1 + usize::from(entry != mirror))
        })
    }
}

/// Pairs the columns `own`, down to the diagonal, with the same rows, and counts the entries in those pairs. Going
/// down a column meets its entries in the order in which its row must list them.
fn mirrors(
    rows: &Compressed,
    own: Range<usize>,
    agree: &impl Fn(usize, usize) -> bool,
    refuted: &AtomicBool,
) -> Result<Option<usize>> {
    let (offsets, indices) = (rows.offsets(), rows.indices());
    let mut cursors = Buffer::from_fn(own.len(), |i| offsets[own.start + i])?;
    let mut next = |col: u32| {
        let cursor = &mut cursors[col as usize - own.start];
        std::mem::replace(cursor, *cursor + 1)
    };
    let mut batch = Batch { rows: [0; _], entries: [0; _], mirrors: [0; _] };
    let (mut count, mut paired) = (0, 0);
    for row in 0..own.end {
        let (mut entries, wanted) = (offsets[row]..offsets[row + 1], row.max(own.start) as u32..own.end as u32);
        // Where rows are local, most of those above have nothing in these columns.
        if row < own.start && indices[..entries.end].last().is_none_or(|&last| last < wanted.start) {
            continue;
        }
        if entries.len() > 2 * WINDOW {
            let before = |end: u32| entries.start + indices[entries.clone()].partition_point(|&col| col < end);
            entries = before(wanted.start)..if own.end < rows.rows() { before(wanted.end) } else { entries.end };
        }
        for entry in entries {
            (batch.rows[count], batch.entries[count]) = (row as u32, entry);
            count += usize::from(indices[entry].wrapping_sub(wanted.start) < wanted.end - wanted.start);
            if count == BATCH {
                parallel::check_cancelled()?;
                let pairs = batch.pairs(std::mem::take(&mut count), indices, &mut next, agree);
                let Some(pairs) = pairs.filter(|_| !refuted.load(Ordering::Relaxed)) else { return Ok(None) };
                paired += pairs;
            }
        }
    }
    let Some(last) = batch.pairs(count, indices, &mut next, agree) else { return Ok(None) };
    // A cursor that has run on into the next row has made false pairs.
    Ok(cursors.iter().zip(&offsets[own.start + 1..]).all(|(cursor, end)| cursor <= end).then_some(paired + last))
}
