//! Text keys: one allocation for all of them, and each stored once.

mod arena;
mod interner;
mod order;

use std::ops::Range;

pub use arena::Arena;
pub use interner::{Batch, Interner};
use semilink_algebra::Result;
use semilink_kernel::{Buffer, Unfilled, parallel};

use crate::Keys;

/// The distinct strings among `count` spans of `text`, and the position of each span's among them.
pub fn numbered(
    text: &str,
    count: usize,
    span: &(dyn Fn(usize) -> Range<usize> + Sync),
) -> Result<(Keys<str>, Buffer<u32>)> {
    let threads = parallel::threads_for(16 * count);
    let (interner, mut numbers) = (Interner::new(threads), Unfilled::new(count)?);
    let pieces = parallel::chunks(0..count, 1 << 14);
    parallel::run_parts(threads, pieces.clone().zip(numbers.split(pieces.map(|piece| piece.len()))), |parts| {
        let (mut batch, mut spans) = (Batch::default(), Vec::new());
        for (piece, mut numbers) in parts {
            numbers.extend_with(piece.len(), |_| 0);
            spans.clear();
            spans.extend(piece.map(span));
            interner.number(text.as_bytes(), &spans, numbers.written(), &mut batch)?;
        }
        Result::<()>::Ok(())
    })?;
    let mut numbers = numbers.finish();
    Ok((interner.finish(&mut [&mut numbers])?, numbers))
}

/// Replaces each number by what `table` has for it.
pub fn renumber(numbers: &mut [u32], table: &[u32]) -> Result<()> {
    parallel::run_parts(parallel::threads_for(2 * numbers.len()), numbers.chunks_mut(1 << 16), |parts| {
        parts.for_each(|part| part.iter_mut().for_each(|number| *number = table[*number as usize]));
        Ok(())
    })
}

/// The first 16 bytes of a span, as a little-endian word with zeros after the span's end.
#[inline(always)]
fn head(text: &[u8], span: Range<usize>) -> u128 {
    const MASKS: [u128; 17] = {
        let (mut masks, mut len) = ([0; 17], 1);
        while len <= 16 {
            masks[len] = u128::MAX >> (128 - 8 * len);
            len += 1;
        }
        masks
    };
    let bytes = text[span.start..].first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[..span.len()].copy_from_slice(&text[span.clone()]);
        padded
    });
    u128::from_le_bytes(bytes) & MASKS[span.len().min(16)]
}
