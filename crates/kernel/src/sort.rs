//! Sorting that can be cancelled.

use std::cmp::Ordering;

use crate::ResourceError;
use crate::parallel::check_cancelled;

/// The most items sorted without a look at the context.
const PIECE: usize = 1 << 19;

/// Like `sort_unstable_by`. After an error the items are in no particular order.
pub fn unstable_by<T>(items: &mut [T], compare: &impl Fn(&T, &T) -> Ordering) -> Result<(), ResourceError> {
    if items.len() <= PIECE {
        items.sort_unstable_by(compare);
        return Ok(());
    }
    check_cancelled()?;
    if items.is_sorted_by(|a, b| compare(a, b).is_le()) {
        return Ok(());
    }
    let (low, _, high) = items.select_nth_unstable_by(items.len() / 2, compare);
    unstable_by(low, compare)?;
    unstable_by(high, compare)
}
