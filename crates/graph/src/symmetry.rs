//! Whether a matrix is its own transpose, for a fraction of what the transpose would cost.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use semilink_algebra::Result;
use semilink_kernel::{Buffer, parallel};
use semilink_sparse::csr::Compressed;

const SAMPLES: usize = 256;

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
    let refuted = AtomicBool::new(false);
    parallel::run_parts(threads, (0..threads).map(|part| cut(part)..cut(part + 1)), |parts| {
        for own in parts {
            refuted.fetch_or(!mirrors(rows, own, &agree, &refuted)?, Ordering::Relaxed);
        }
        Result::<()>::Ok(())
    })?;
    Ok(!refuted.into_inner())
}

/// Whether the rows `own`, left of the diagonal, mirror the same columns above it. Going down a column meets its
/// entries in the order in which its row must list them.
fn mirrors(
    rows: &Compressed,
    own: Range<usize>,
    agree: &impl Fn(usize, usize) -> bool,
    refuted: &AtomicBool,
) -> Result<bool> {
    let (offsets, indices) = (rows.offsets(), rows.indices());
    let mut cursors = Buffer::from_fn(own.len(), |i| offsets[own.start + i])?;
    let cursors = &mut cursors[..];
    for block in parallel::chunks(0..own.end, 1024) {
        parallel::check_cancelled()?;
        let mut holds = !refuted.load(Ordering::Relaxed);
        for row in block {
            let (mut entry, end) = (offsets[row], offsets[row + 1]);
            if row >= own.start {
                entry = cursors[row - own.start];
                if entry > end || (entry < end && (indices[entry] as usize) < row) {
                    return Ok(false);
                }
                entry += usize::from(entry < end && indices[entry] as usize == row);
            } else if entry == end || (indices[end - 1] as usize) < own.start {
                continue;
            } else {
                entry += indices[entry..end].partition_point(|&col| (col as usize) < own.start);
            }
            for (&col, entry) in indices[entry..end].iter().zip(entry..) {
                let Some(cursor) = cursors.get_mut(col as usize - own.start) else { break };
                let mirror = std::mem::replace(cursor, *cursor + 1);
                holds &= indices.get(mirror).is_some_and(|&found| (found as usize == row) & agree(entry, mirror));
            }
        }
        if !holds {
            return Ok(false);
        }
    }
    Ok(true)
}
