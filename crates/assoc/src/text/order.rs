//! Sorting distinct strings: by seven bytes at a time, as integers, and again wherever they tie.

use semilink_algebra::Result;
use semilink_kernel::{Buffer, parallel};
use semilink_program::Word;
use semilink_sparse::sorted_pairs;

const STEP: usize = 7;

/// Seven bytes from `depth` on, and then how many are left, up to 8. Below that is the string's number.
#[inline(always)]
fn word(text: &[u8], depth: usize, number: usize) -> u128 {
    let rest = &text[depth..];
    let bytes = match rest.first_chunk() {
        Some(&bytes) => u64::from_be_bytes(bytes) & !0xff,
        None => rest.iter().zip(0..).fold(0, |bytes, (&byte, i)| bytes | u64::from(byte) << (56 - 8 * i)),
    };
    u128::from(bytes | rest.len().min(STEP + 1) as u64) << 64 | number as u128
}

/// Words whose lower halves are the numbers of `count` distinct strings, in the order of those.
pub(super) fn of<'a>(count: usize, text: &(impl Fn(usize) -> &'a [u8] + Sync)) -> Result<Buffer<u128>> {
    let shared = |len: usize, i: usize| text(0)[..len].iter().zip(text(i)).take_while(|(a, b)| a == b).count();
    let mut start = if count == 0 { 0 } else { text(0).len() };
    for i in 1..count {
        start = shared(start, i);
        if start == 0 {
            break;
        }
    }
    let mut words = sorted_pairs(count, &|numbers, words| {
        words.extend_with(numbers.len(), |i| word(text(numbers.start + i), start, numbers.start + i));
    })?;

    let (mut pieces, mut rest) = (Vec::new(), &mut words[..]);
    while !rest.is_empty() {
        let last = rest[rest.len().min(4096) - 1].key();
        pieces.extend(rest.split_off_mut(..rest.partition_point(|word| word.key() <= last)));
    }
    parallel::run_parts(parallel::threads_for(8 * count), pieces, |pieces| {
        let (mut spare, mut waiting) = (Buffer::scratch(0), Vec::new());
        for piece in pieces {
            waiting.push((piece, start + STEP));
            while let Some((sorted, depth)) = waiting.pop() {
                for tied in sorted.chunk_by_mut(|a, b| a.key() == b.key()).filter(|run| run.len() > 1) {
                    for old in &mut *tied {
                        *old = word(text(*old as u64 as usize), depth, *old as u64 as usize);
                    }
                    Word::sort(tied, &mut spare)?;
                    waiting.push((tied, depth + STEP));
                }
            }
        }
        Result::<()>::Ok(())
    })?;
    Ok(words)
}
