//! The product under any semiring, by Gustavson's row-by-row method.
//!
//! A first pass counts each row of the result, so that it is allocated once and exactly. Each
//! entry adds its terms in the order of the inner index, whatever the number of threads.

use std::mem;
use std::ops::Range;

use semilink_algebra::{Element, Result, Semiring};
use semilink_kernel::Buffer;

use super::tasks::{RowTasks, check_entries};
use super::{Csr, NONE, Pattern};

/// Which row of the right operand each column of the left one meets.
pub enum Inner {
    /// The one with the same number.
    Same,
    /// The one listed, or none where the list has [`NONE`].
    Listed(Vec<u32>),
}

impl Inner {
    #[inline]
    fn entries(&self, right: &Pattern, col: u32) -> Range<usize> {
        match self {
            Self::Same => right.range(col as usize),
            Self::Listed(rows) if rows[col as usize] == NONE => 0..0,
            Self::Listed(rows) => right.range(rows[col as usize] as usize),
        }
    }
}

/// The tasks, split by the number of multiplications, and a lower bound on the result's entries.
fn split(left: &Pattern, right: &Pattern, inner: &Inner) -> (RowTasks, usize) {
    let mut least = 0usize;
    let tasks = RowTasks::new(left.rows(), |row| {
        let lens = left.row(row).iter().map(|&col| inner.entries(right, col).len());
        let (work, longest) = lens.fold((0, 0), |(work, longest), len| (work + len + 1, len.max(longest)));
        least = least.saturating_add(longest);
        work
    });
    (tasks, least)
}

fn count(left: &Pattern, right: &Pattern, inner: &Inner, tasks: &RowTasks) -> Result<Buffer<usize>> {
    tasks.offsets(
        || Ok(Buffer::filled(right.cols(), NONE)?),
        |last_row, row| {
            if let [only] = left.row(row) {
                return inner.entries(right, *only).len();
            }
            let (last_row, mut len) = (&mut last_row[..], 0);
            for &middle in left.row(row) {
                for &col in &right.indices()[inner.entries(right, middle)] {
                    len += usize::from(mem::replace(&mut last_row[col as usize], row as u32) != row as u32);
                }
            }
            len
        },
    )
}

/// The columns that one row of the result has reached.
struct Reached {
    seen: Buffer<bool>,
    /// One longer than a row can be, so that a column can be written before it is known to be new.
    list: Buffer<u32>,
    /// A bit per column, and a bit per word of those. Both are zero between rows.
    bits: Buffer<u64>,
    summary: Buffer<u64>,
}

impl Reached {
    fn new(cols: usize) -> Result<Self> {
        let (bits, summary) = (Buffer::filled(cols.div_ceil(64), 0)?, Buffer::filled(cols.div_ceil(64 * 64), 0)?);
        Ok(Self { seen: Buffer::filled(cols, false)?, list: Buffer::filled(cols + 1, 0)?, bits, summary })
    }

    /// Sorts the first `len` of the list and forgets that they were seen.
    fn finish(&mut self, len: usize) -> &[u32] {
        let list = &mut self.list[..len];
        list.iter().for_each(|&col| self.seen[col as usize] = false);
        if len <= 16 || self.summary.len() > 8 * len {
            list.sort_unstable();
            return list;
        }
        for col in list.iter().map(|&col| col as usize) {
            self.bits[col / 64] |= 1 << (col % 64);
            self.summary[col / (64 * 64)] |= 1 << (col / 64 % 64);
        }
        let mut sorted = 0;
        for (group, words) in self.summary.iter_mut().enumerate() {
            for word in ones(mem::take(words)).map(|bit| group * 64 + bit) {
                for bit in ones(mem::take(&mut self.bits[word])) {
                    list[sorted] = (word * 64 + bit) as u32;
                    sorted += 1;
                }
            }
        }
        list
    }
}

fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

impl<T: Element> Csr<T> {
    /// `self ⊕.⊗ other`. A cell has an entry if any pair of entries meets in it.
    pub fn product<U: Element, S: Semiring<T, U>>(
        &self,
        other: &Csr<U>,
        inner: &Inner,
        semiring: &S,
    ) -> Result<Csr<S::Output>> {
        let (left, right) = (&self.pattern, &other.pattern);
        let (tasks, least) = split(left, right, inner);
        // Counting a result that is far too large could take hours.
        check_entries::<S::Output>(least)?;
        let offsets = count(left, right, inner, &tasks)?;
        tasks.fill(
            right.cols(),
            offsets,
            || Ok((Reached::new(right.cols())?, Buffer::filled(right.cols(), semiring.start())?)),
            |(reached, sums), row, out| {
                let (sums, mut len) = (&mut sums[..], 0);
                let (seen, list) = (&mut reached.seen[..sums.len()], &mut reached.list[..]);
                let (middles, values) = self.row(row);
                for (&middle, a) in middles.iter().zip(values) {
                    let entries = inner.entries(right, middle);
                    for (&col, b) in right.indices()[entries.clone()].iter().zip(&other.values[entries]) {
                        let sum = &mut sums[col as usize];
                        *sum = semiring.add(sum.clone(), semiring.mul(a.clone(), b.clone()));
                        list[len] = col;
                        len += usize::from(!mem::replace(&mut seen[col as usize], true));
                    }
                }
                let cols = reached.finish(len);
                out.indices.extend_with(len, |i| cols[i]);
                out.values.extend_with(len, |i| mem::replace(&mut sums[cols[i] as usize], semiring.start()));
            },
        )
    }
}
