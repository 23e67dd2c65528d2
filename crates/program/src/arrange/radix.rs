//! Sorting unsigned integers by their leading digits.

use std::ops::Range;

use semilink_algebra::{Element, Error, Result};
use semilink_kernel::{Buffer, Unfilled, parallel, scatter};

/// Fewer words are sorted faster by comparison.
const FEW: usize = 384;

/// The most bits in a digit. Its counters, and the ends of its buckets, fit in the L1 cache.
const DIGIT_BITS: u32 = 11;

/// The words that are loaded at a time.
const BLOCK: usize = 1024;

/// Appends some words of a line, given their positions in it.
pub type Load<'a, W> = &'a (dyn Fn(Range<usize>, &mut Buffer<W>) + Sync);

/// An unsigned integer. The methods are not generic, so that each sort is compiled once.
pub trait Word: Element + Copy + Ord {
    /// Its highest 64 bits. Words that share them must be in order before they are sorted.
    fn key(self) -> u64;

    /// Sorts on this thread. `spare` is working space, which grows as needed.
    fn sort(words: &mut [Self], spare: &mut Buffer<Self>) -> Result<()>;

    /// The `len` words of a line, sorted on several threads.
    fn sorted(len: usize, load: Load<'_, Self>) -> Result<Buffer<Self>>;
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {
            #[inline(always)]
            fn key(self) -> u64 {
                (self >> Self::BITS.saturating_sub(64)) as u64
            }

            #[inline(never)]
            fn sort(words: &mut [Self], spare: &mut Buffer<Self>) -> Result<()> {
                sort(words, spare)
            }

            #[inline(never)]
            fn sorted(len: usize, load: Load<'_, Self>) -> Result<Buffer<Self>> {
                sorted(len, load)
            }
        }
    )*};
}

words!(u32, u64, u128);

/// How far to shift so that keys up to `spread` have at most `bits` bits.
fn shift_to_fit(spread: u64, bits: u32) -> u32 {
    (u64::BITS - spread.leading_zeros()).saturating_sub(bits)
}

/// Two counting passes order the words by the first two digits in which they can differ. Few are
/// then left tied, and each run of those is sorted again.
fn sort<W: Word>(words: &mut [W], spare: &mut Buffer<W>) -> Result<()> {
    let len = words.len();
    if len < FEW || u32::try_from(len).is_err() {
        words.sort_unstable();
        return Ok(());
    }
    if words.is_sorted() {
        return Ok(());
    }
    parallel::check_cancelled()?;
    if spare.len() < len {
        *spare = Buffer::filled(len, words[0])?;
    }
    let (least, greatest) =
        words.iter().fold((u64::MAX, 0), |(least, greatest), word| (word.key().min(least), word.key().max(greatest)));
    let bits = DIGIT_BITS.min(len.ilog2() + 1);
    let (shift, mask) = (shift_to_fit(greatest - least, 2 * bits), ((1 << bits) - 1) & ((1 << DIGIT_BITS) - 1));
    let prefix = |word: W| ((word.key() - least) >> shift) as usize;
    let (low, high) = (|word| prefix(word) & mask, |word| prefix(word) >> bits & mask);

    let mut next = [[0u32; 1 << DIGIT_BITS]; 2];
    scatter::for_each(
        words,
        |&word| [low(word), high(word)],
        |_, [low, high]| {
            next[0][low] += 1;
            next[1][high] += 1;
        },
    );
    let [lows, highs] = &mut next;
    lows[..=mask].iter_mut().zip(&mut *highs).fold((0, 0), |(low_start, high_start), (low, high)| {
        (low_start + std::mem::replace(low, low_start), high_start + std::mem::replace(high, high_start))
    });
    distribute(words, &mut spare[..len], lows, low);
    distribute(&spare[..len], words, highs, high);

    let mut i = 1;
    while i < len {
        if words[i - 1] > words[i] {
            let tied = |word: &&W| prefix(**word) == prefix(words[i]);
            let run =
                i - words[..i].iter().rev().take_while(tied).count()..i + words[i..].iter().take_while(tied).count();
            i = run.end;
            sort_tied(&mut words[run], spare)?;
        }
        i += 1;
    }
    Ok(())
}

/// Most runs are a pair, which is not worth a call.
#[inline(always)]
fn sort_tied<W: Word>(run: &mut [W], spare: &mut Buffer<W>) -> Result<()> {
    match run {
        [first, second] => std::mem::swap(first, second),
        _ if run.len() < FEW => run.sort_unstable(),
        _ => W::sort(run, spare)?,
    }
    Ok(())
}

#[inline(always)]
fn distribute<W: Word>(from: &[W], to: &mut [W], next: &mut [u32; 1 << DIGIT_BITS], digit: impl Fn(W) -> usize) {
    scatter::for_each(
        from,
        |&word| digit(word),
        |i, digit| {
            let place = &mut next[digit];
            to[*place as usize] = from[i];
            *place += 1;
        },
    );
}

/// Ranges of keys that hold about as many words each, to judge by a sample.
struct Buckets {
    least: u64,
    shift: u32,
    /// The bucket of each of many equally wide ranges.
    table: Vec<u16>,
    count: usize,
}

impl Buckets {
    const TABLE_BITS: u32 = 16;

    fn of<W: Word>(len: usize, load: Load<'_, W>) -> Self {
        let count = (len / 8192).clamp(2, 1024);
        let mut sample = Buffer::scratch(16 * count);
        let gap = len / sample.capacity();
        // The jitter keeps a period in the data from hiding most of it.
        (0..sample.capacity()).map(|i| i * gap + i * 7919 % gap).for_each(|i| load(i..i + 1, &mut sample));
        sample.sort_unstable();
        // The ends are left out, so that a few outliers do not stretch the ranges.
        let (least, greatest) = (sample[8].key(), sample[sample.len() - 9].key());
        let shift = shift_to_fit(greatest - least, Self::TABLE_BITS);
        let mut below = 0;
        let bucket = |range: u64| {
            below +=
                sample[below..].iter().take_while(|word| word.key().saturating_sub(least) >> shift < range).count();
            (below / 16).min(count - 1) as u16
        };
        Self { least, shift, table: (0..=(greatest - least) >> shift).map(bucket).collect(), count }
    }

    #[inline(always)]
    fn find(&self, word: impl Word) -> usize {
        let range = word.key().saturating_sub(self.least) >> self.shift;
        self.table[range.min(self.table.len() as u64 - 1) as usize].into()
    }
}

/// Visits each word with its bucket.
#[inline(always)]
fn for_each_word<W: Word>(
    positions: Range<usize>,
    load: Load<'_, W>,
    buckets: &Buckets,
    mut visit: impl FnMut(usize, W),
) -> Result<()> {
    let mut block = Buffer::scratch(BLOCK);
    for positions in parallel::chunks(positions, BLOCK) {
        parallel::check_cancelled()?;
        block.clear();
        load(positions, &mut block);
        let words = &block[..];
        scatter::for_each(words, |&word| buckets.find(word), |i, bucket| visit(bucket, words[i]));
    }
    Ok(())
}

/// Deals the words, in their order, into buckets that fit in a cache, and sorts each of those.
fn sorted<W: Word>(len: usize, load: Load<'_, W>) -> Result<Buffer<W>> {
    let mut dealt = Unfilled::new(len)?;
    let (buckets, threads) = (Buckets::of(len, load), parallel::threads_for(4 * len));
    let shares: Vec<_> = parallel::chunks(0..len, len.div_ceil(threads.min(64))).collect();
    let mut counts = vec![vec![0; buckets.count]; shares.len()];
    parallel::run_parts(threads, shares.iter().zip(&mut counts), |parts| {
        for (share, counts) in parts {
            for_each_word(share.clone(), load, &buckets, |bucket, _| counts[bucket] += 1)?;
        }
        Ok::<_, Error>(())
    })?;

    let counts_of = |bucket: usize| counts.iter().map(move |counts| counts[bucket]);
    let mut ends: Vec<_> = shares.iter().map(|_| Vec::with_capacity(buckets.count)).collect();
    for (i, end) in dealt.split((0..buckets.count).flat_map(counts_of)).enumerate() {
        ends[i % shares.len()].push(end);
    }
    parallel::run_parts(threads, shares.iter().zip(ends), |parts| {
        for (share, mut ends) in parts {
            for_each_word(share.clone(), load, &buckets, |bucket, word| ends[bucket].push(word))?;
        }
        Ok::<_, Error>(())
    })?;

    let mut words = dealt.finish();
    let mut rest = &mut words[..];
    let parts = (0..buckets.count).filter_map(|bucket| rest.split_off_mut(..counts_of(bucket).sum()));
    parallel::run_parts(threads, parts, |parts| {
        let mut spare = Buffer::scratch(0);
        for bucket in parts {
            W::sort(bucket, &mut spare)?;
        }
        Ok::<_, Error>(())
    })?;
    Ok(words)
}
