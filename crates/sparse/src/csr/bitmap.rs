//! A bit for each cell: the form of a pattern in which a look-up takes constant time.

use semilink_algebra::Result;
use semilink_kernel::{Buffer, Isa};

use super::Compressed;
use super::list::List;

/// Cells are numbered row after row, with no gap between rows, so a vector and its transpose
/// have the same bitmap. Values stay side by side, and an entry's number is a count of bits.
pub(crate) struct Bitmap {
    words: Buffer<u64>,
    /// The number of entries before each word, and then of them all.
    before: Buffer<usize>,
}

impl Bitmap {
    pub fn new(words: Buffer<u64>) -> Result<Self> {
        let mut before = Buffer::with_capacity(words.len() + 1)?;
        Isa::current().vectorize(
            #[inline(always)]
            || {
                let mut count = 0;
                before.push(0);
                before.extend_with(words.len(), |word| {
                    count += words[word].count_ones() as usize;
                    count
                });
            },
        );
        Ok(Self { words, before })
    }

    pub fn of(rows: &Compressed) -> Result<Self> {
        let mut words = Buffer::filled((rows.rows() * rows.cols()).div_ceil(64), 0)?;
        // The word stays in a register, since neighbours would wait for each other's stores.
        let (mut place, mut word) = (0, 0);
        for row in 0..rows.rows() {
            for cell in rows.row(row).iter().map(|&col| row * rows.cols() + col as usize) {
                word = std::hint::select_unpredictable(cell / 64 == place, word, 0) | 1 << (cell % 64);
                place = cell / 64;
                words[place] = word;
            }
        }
        Self::new(words)
    }

    pub fn full(cells: usize) -> Result<Self> {
        Self::new(Buffer::from_fn(cells.div_ceil(64), |word| u64::MAX >> (64 * word + 64).saturating_sub(cells))?)
    }

    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    pub fn nnz(&self) -> usize {
        self.before_word(self.words.len())
    }

    #[inline]
    pub fn before_word(&self, word: usize) -> usize {
        self.before[word]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.words()) + size_of_val(&self.before[..])
    }

    #[inline(always)]
    pub fn has(&self, cell: usize) -> bool {
        self.words[cell / 64] >> (cell % 64) & 1 == 1
    }

    /// The number of entries before a cell, which may be the one past the last.
    #[inline(always)]
    pub fn rank(&self, cell: usize) -> usize {
        let below = self.words.get(cell / 64).map_or(0, |word| word & !(u64::MAX << (cell % 64)));
        self.before[cell / 64] + below.count_ones() as usize
    }

    /// The cell of an entry.
    pub fn cell(&self, entry: usize) -> usize {
        let word = self.before.partition_point(|&before| before <= entry) - 1;
        let rest = (self.before[word]..entry).fold(self.words[word], |bits, _| bits & (bits - 1));
        64 * word + rest.trailing_zeros() as usize
    }

    /// The first cell from `cell` on that has an entry. There must be one.
    #[inline]
    pub fn next_from(&self, mut cell: usize) -> usize {
        loop {
            match self.words[cell / 64] >> (cell % 64) {
                0 => cell = (cell / 64 + 1) * 64,
                bits => return cell + bits.trailing_zeros() as usize,
            }
        }
    }

    pub fn expanded(&self, rows: usize, cols: usize) -> Result<Compressed> {
        let mut indices = Buffer::with_capacity(self.nnz())?;
        let offsets = Isa::current().vectorize(
            #[inline(always)]
            || {
                let mut found = List::default();
                for row in 0..rows {
                    for first in (0..cols).step_by(64) {
                        let cell = row * cols + first;
                        let next = self.words.get(cell / 64 + 1).copied().unwrap_or(0);
                        let bits = ((u128::from(next) << 64 | u128::from(self.words[cell / 64])) >> (cell % 64)) as u64;
                        found.clear();
                        found.push_ones(bits & u64::MAX >> (first + 64).saturating_sub(cols), first as u32);
                        let found = &found[..];
                        indices.extend_with(found.len(), |i| found[i]);
                    }
                }
                Buffer::from_fn(rows + 1, |row| self.rank(row * cols))
            },
        )?;
        Ok(Compressed::new(cols, offsets, indices))
    }
}
