//! Putting the columns of one row in order.

use semilink_algebra::Result;
use semilink_kernel::{Buffer, Isa, lanes};
use semilink_program::Word;

use super::list::List;

/// Up to this many keys are each compared with all the others, which takes no branch.
pub(super) const FEW: usize = 128;

/// Finds the rank of each of some keys: how many of them are smaller.
#[derive(Default)]
pub(super) struct Ranker {
    ranks: List<u32>,
    signed: List<i32>,
    words: List<u64>,
    spare: Option<Buffer<u64>>,
    taken: List<u32>,
    moved: (List<u32>, List<usize>),
}

impl Ranker {
    /// It should be inlined into a function that is compiled for the CPU.
    #[inline(always)]
    pub fn ranks(&mut self, keys: &[u32]) -> Result<&[u32]> {
        match keys.len() {
            ..=8 => self.by_comparing::<8>(keys),
            9..=16 => self.by_comparing::<16>(keys),
            17..=FEW => self.by_comparing::<32>(keys),
            _ => self.by_sorting(keys)?,
        }
        Ok(&self.ranks.spare(keys.len())[..])
    }

    #[inline(always)]
    fn by_comparing<const N: usize>(&mut self, keys: &[u32]) {
        let padded = keys.len().next_multiple_of(N);
        // Most CPUs compare only signed lanes.
        let signed = self.signed.spare(padded);
        for (signed, &key) in signed.iter_mut().zip(keys) {
            *signed = (key ^ 1 << 31) as i32;
        }
        for (ranks, block) in self.ranks.spare(padded).as_chunks_mut::<N>().0.iter_mut().zip(signed.as_chunks::<N>().0)
        {
            let (block, mut smaller) = (*block, [0u32; N]);
            for &other in &signed[..keys.len()] {
                smaller = lanes::zip(smaller, block, |count, key| count.wrapping_add(u32::from(other < key)));
                lanes::keep_loop();
            }
            *ranks = smaller;
        }
    }

    #[inline(never)]
    fn by_sorting(&mut self, keys: &[u32]) -> Result<()> {
        let ranks = self.ranks.spare(keys.len());
        let words = self.words.spare(keys.len());
        words.iter_mut().zip(keys.iter().zip(0..)).for_each(|(word, (&key, i))| *word = u64::from(key) << 32 | i);
        Word::sort(words, self.spare.get_or_insert_with(|| Buffer::scratch(0)))?;
        let (mut last, mut rank) = (0, 0);
        for (&word, place) in words.iter().zip(0..) {
            rank = std::hint::select_unpredictable(word >> 32 == last, rank, place);
            last = word >> 32;
            ranks[word as u32 as usize] = rank;
        }
        Ok(())
    }

    /// Sorts each row of `keys`, and `items` along with them. Equal keys keep their order.
    pub fn sort_rows(&mut self, ends: &[usize], keys: &mut [u32], items: &mut [usize]) -> Result<()> {
        Isa::current().vectorize(
            #[inline(always)]
            || {
                let mut start = 0;
                for &end in ends {
                    if !keys[start..end].is_sorted() {
                        self.sort(&mut keys[start..end], &mut items[start..end])?;
                    }
                    start = end;
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn sort(&mut self, keys: &mut [u32], items: &mut [usize]) -> Result<()> {
        let len = keys.len();
        if u32::try_from(len).is_err() {
            return Err(semilink_algebra::Error::too_large(&[len]));
        }
        self.ranks(keys)?;
        self.taken.clear();
        self.taken.extend_in_eights(len, |_| 0);
        let (sorted_keys, sorted_items) = (self.moved.0.spare(len), self.moved.1.spare(len));
        for ((&rank, &key), &item) in self.ranks.spare(len).iter().zip(&*keys).zip(&*items) {
            let taken = &mut self.taken[rank as usize];
            (sorted_keys[(rank + *taken) as usize], sorted_items[(rank + *taken) as usize]) = (key, item);
            *taken += 1;
        }
        keys.copy_from_slice(sorted_keys);
        items.copy_from_slice(sorted_items);
        Ok(())
    }
}
