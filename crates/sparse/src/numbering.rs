//! Numbering 64-bit words by their order.

use std::ops::Range;

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, Isa, parallel, scatter};
use semilink_program::Word;

use crate::csr::bitmap::Bitmap;
use crate::csr::{NONE, in_pieces};

/// The distinct values of `word(0)`, …, `word(count - 1)` in order, and the place of each among them.
pub fn number_words(count: usize, word: impl Fn(usize) -> u64 + Sync) -> Result<(Buffer<u64>, Buffer<u32>)> {
    by_sorting(count, &|entries, words| {
        words.extend_with(entries.len(), |i| u128::from(word(entries.start + i)) << 64 | (entries.start + i) as u128);
    })
}

/// Like [`number_words`], and without a sort if they lie close together.
pub fn number_listed_words(words: &[u64]) -> Result<(Buffer<u64>, Buffer<u32>)> {
    let (least, greatest) = words.iter().fold((u64::MAX, 0), |(low, high), &word| (word.min(low), word.max(high)));
    let Some(spread) =
        greatest.checked_sub(least).filter(|&spread| spread < (32 * words.len() as u64).min(NONE.into()))
    else {
        return number_words(words.len(), |i| words[i]);
    };
    // A bit for each possible word stays in the cache, where a number for each would not.
    let mut bits = Buffer::filled(spread as usize / 64 + 1, 0u64)?;
    let marks = &mut bits[..];
    scatter::for_each(words, |word| (word - least) as usize, |_, offset| marks[offset / 64] |= 1 << (offset % 64));
    let (used, isa) = (Bitmap::new(bits)?, Isa::current());
    let mut listed = Buffer::with_capacity(used.nnz())?;
    for (block, &(mut bits)) in used.words().iter().enumerate() {
        listed.extend_with(used.before_word(block + 1) - used.before_word(block), |_| {
            let offset = 64 * block as u64 + u64::from(bits.trailing_zeros());
            bits &= bits - 1;
            least + offset
        });
    }
    let numbers = in_pieces(words.len(), 2, &|some, out| {
        isa.vectorize(
            #[inline(always)]
            || {
                out.extend_with(
                    some.len(),
                    #[inline(always)]
                    |i| used.rank((words[some.start + i] - least) as usize) as u32,
                );
            },
        );
    })?;
    Ok((listed, numbers))
}

/// What `load` appends for some places, sorted by its upper 64 bits and then by the lower, which ascend.
pub fn sorted_pairs(count: usize, load: &(dyn Fn(Range<usize>, &mut Buffer<u128>) + Sync)) -> Result<Buffer<u128>> {
    if count >= 1 << 16 {
        return Word::sorted(count, load);
    }
    let mut words = Buffer::with_capacity(count)?;
    load(0..count, &mut words);
    Word::sort(&mut words, &mut Buffer::scratch(0))?;
    Ok(words)
}

/// `load` gives each word above its entry.
fn by_sorting(
    count: usize,
    load: &(dyn Fn(Range<usize>, &mut Buffer<u128>) + Sync),
) -> Result<(Buffer<u64>, Buffer<u32>)> {
    let words = &sorted_pairs(count, load)?[..];
    parallel::check_cancelled()?;
    let is_new = |place: usize| place == 0 || words[place - 1].key() != words[place].key();
    let mut listed = Buffer::filled((0..count).filter(|&place| is_new(place)).count(), 0)?;
    if listed.len() > NONE as usize {
        return Err(Error::too_large(&[listed.len()]));
    }
    let (mut numbers, mut distinct) = (Buffer::filled(count, 0)?, 0);
    let (values, of_entry) = (&mut listed[..], &mut numbers[..]);
    for (place, word) in words.iter().enumerate() {
        distinct += usize::from(is_new(place));
        (values[distinct - 1], of_entry[*word as usize]) = (word.key(), (distinct - 1) as u32);
    }
    Ok((listed, numbers))
}
