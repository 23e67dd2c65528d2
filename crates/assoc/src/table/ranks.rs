//! Cells and rows as small integers, which are equal and ordered as they are.

use std::sync::Arc;

use semilink_algebra::{Element, Error, Result};
use semilink_kernel::Buffer;
use semilink_sparse::csr::{NONE, tabulate};
use semilink_sparse::{Labels, number_listed_words};

use super::{Column, Data, Listed};
use crate::key::{by_comparing, integer_word};
use crate::{FloatKey, Keys};

/// For each row a rank below `count`, or [`NONE`] for a blank.
pub(super) struct Ranks {
    pub of_row: Arc<Buffer<u32>>,
    pub count: usize,
}

/// The rows of each rank, in their order.
pub(super) struct Runs {
    starts: Buffer<u32>,
    pub rows: Buffer<u32>,
}

impl Runs {
    #[inline]
    pub fn of(&self, rank: usize) -> &[u32] {
        &self.rows[self.starts[rank] as usize..self.starts[rank + 1] as usize]
    }
}

impl Ranks {
    fn of_words(words: &[u64]) -> Result<Self> {
        number_listed_words(words).map(|(distinct, of_row)| Self { of_row: of_row.into(), count: distinct.len() })
    }

    /// `rank` gets a value for each row, in which another row's stands in for a blank's.
    fn around_blanks<T, K: Element>(
        len: usize,
        cell: impl Fn(usize) -> Option<T> + Sync,
        key: impl Fn(T) -> K + Sync,
        rank: impl FnOnce(&[K]) -> Result<Self>,
    ) -> Result<Self> {
        let Some(any) = (0..len).find_map(&cell).map(&key) else {
            return Ok(Self { of_row: Buffer::filled(len, NONE)?.into(), count: 0 });
        };
        let ranks = rank(&tabulate(len, |row| cell(row).map_or_else(|| any.clone(), &key))?)?;
        if (0..len).all(|row| cell(row).is_some()) {
            return Ok(ranks);
        }
        ranks.map(ranks.count, |row, rank| if cell(row).is_some() { rank } else { NONE })
    }

    /// `f` of each row and its rank, which is below `count`.
    pub fn map(&self, count: usize, f: impl Fn(usize, u32) -> u32 + Sync) -> Result<Self> {
        let of_row = &self.of_row[..];
        Ok(Self { of_row: tabulate(of_row.len(), |row| f(row, of_row[row]))?.into(), count })
    }

    /// The ranks of whole rows, by the first part, then the next. A blank comes last, and is like any other.
    pub fn of_rows(len: usize, parts: impl IntoIterator<Item = Result<Self>>) -> Result<Self> {
        let (mut digits, mut bound) = (Vec::new(), 1u64);
        for part in parts {
            let part = part?;
            if bound.checked_mul(part.count as u64 + 1).is_none() {
                digits = vec![Self::of_digits(len, &digits, bound)?];
                bound = digits[0].count as u64 + 1;
            }
            bound *= part.count as u64 + 1;
            digits.push(part);
        }
        Self::of_digits(len, &digits, bound)
    }

    /// Each row's ranks are the digits of a number below `bound`. A small one is a rank as it is.
    fn of_digits(len: usize, digits: &[Self], bound: u64) -> Result<Self> {
        if let [only] = digits
            && !only.of_row.contains(&NONE)
        {
            return Ok(Self { of_row: only.of_row.clone(), count: only.count });
        }
        let digits: Vec<_> = digits.iter().map(|digit| (&digit.of_row[..], digit.count as u64)).collect();
        let word = |row: usize| {
            digits.iter().fold(0, |word, (ranks, count)| word * (count + 1) + u64::from(ranks[row]).min(*count))
        };
        if bound <= len as u64 / 4 + 1 {
            return Ok(Self { of_row: tabulate(len, |row| word(row) as u32)?.into(), count: bound as usize });
        }
        Self::of_words(&tabulate(len, word)?)
    }

    /// The first row of each rank, or [`NONE`] for one that is unused.
    pub fn first_rows(&self) -> Result<Buffer<u32>> {
        let mut first = Buffer::filled(self.count, NONE)?;
        for (row, &rank) in self.of_row.iter().enumerate().rev().filter(|&(_, &rank)| rank != NONE) {
            first[rank as usize] = row as u32;
        }
        Ok(first)
    }

    /// Groups the rows whose ranks are `of_row`, each below `count` or else left out.
    pub fn runs(of_row: &[u32], count: usize) -> Result<Runs> {
        let mut starts = Buffer::filled(count + 2, 0u32)?;
        of_row.iter().filter(|&&rank| rank != NONE).for_each(|&rank| starts[rank as usize + 2] += 1);
        (2..starts.len()).for_each(|rank| starts[rank] += starts[rank - 1]);
        let mut rows = Buffer::filled(starts[count + 1] as usize, 0)?;
        for (&rank, row) in of_row.iter().zip(0..).filter(|&(&rank, _)| rank != NONE) {
            let next = &mut starts[rank as usize + 1];
            rows[*next as usize] = row;
            *next += 1;
        }
        Ok(Runs { starts, rows })
    }
}

/// The distinct values of a column, as keys.
#[derive(Clone)]
#[allow(missing_docs, reason = "one variant for each type of key")]
pub enum ColumnKeys {
    Integers(Keys<i64>),
    Floats(Keys<FloatKey>),
    Text(Keys<str>),
}

macro_rules! with_keys {
    ($any:expr, $keys:ident => $body:expr) => {
        match $any {
            ColumnKeys::Integers($keys) => $body,
            ColumnKeys::Floats($keys) => $body,
            ColumnKeys::Text($keys) => $body,
        }
    };
}

impl ColumnKeys {
    pub(super) fn count(&self) -> usize {
        with_keys!(self, keys => keys.len())
    }

    pub(super) fn describe(&self, i: usize) -> String {
        with_keys!(self, keys => format!("{:?}", &keys[i]))
    }

    /// A cell for each key.
    pub fn to_column(&self) -> Result<Column> {
        Ok(Column::from(match self {
            Self::Integers(keys) => Data::Integer(tabulate(keys.len(), |i| keys[i])?.into()),
            Self::Floats(keys) => Data::Float(tabulate(keys.len(), |i| keys[i].get())?.into()),
            Self::Text(keys) => Data::Text(keys.clone(), tabulate(keys.len(), |i| i as u32)?.into()),
        }))
    }
}

impl Column {
    /// Like [`ranks`](Self::ranks), but some may be unused. For text they are then there already.
    pub(super) fn loose_ranks(&self) -> Result<Ranks> {
        match self.data() {
            Data::Text(keys, codes) if keys.len() <= 2 * codes.len() => {
                Ok(Ranks { of_row: codes.clone(), count: keys.len() })
            }
            _ => self.ranks(),
        }
    }

    /// Every rank is used. NaN ranks above every other number, and −0 is 0.
    pub(super) fn ranks(&self) -> Result<Ranks> {
        fn by_words<T: Element + Default + Copy>(listed: &Listed<T>, word: impl Fn(T) -> u64 + Sync) -> Result<Ranks> {
            Ranks::around_blanks(listed.values.len(), |row| listed.get(row).copied(), word, Ranks::of_words)
        }
        fn by_order<K: Ord>(keys: &[K]) -> Result<Ranks> {
            by_comparing(keys).map(|(count, of_row)| Ranks { of_row: of_row.into(), count })
        }
        match self.data() {
            Data::Bool(listed) => by_words(listed, u64::from),
            Data::Integer(listed) => by_words(listed, integer_word),
            Data::Float(listed) => by_words(listed, |float| FloatKey::from(float).word()),
            Data::Text(_, codes) => Ranks::around_blanks(
                codes.len(),
                |row| Some(codes[row]).filter(|&code| code != NONE),
                u64::from,
                Ranks::of_words,
            ),
            Data::Complex(listed) => {
                Ranks::around_blanks(self.len(), |row| listed.get(row), |z| [z.re, z.im].map(FloatKey::from), by_order)
            }
            Data::Set(listed) => Ranks::around_blanks(
                self.len(),
                |row| listed.get(row),
                |set| set.members().map(Arc::<[_]>::from),
                by_order,
            ),
        }
    }

    /// Whether a cell is NaN, or has it for a part.
    #[inline]
    pub(super) fn is_nan(&self, row: usize) -> bool {
        match self.data() {
            Data::Float(listed) => listed.get(row).is_some_and(|float| float.is_nan()),
            Data::Complex(listed) => listed.get(row).is_some_and(|z| z.is_nan()),
            _ => false,
        }
    }

    /// The same cells, without any text that none of them has.
    #[doc(hidden)]
    pub fn compacted(&self) -> Result<Self> {
        let Data::Text(keys, codes) = self.data() else { return Ok(self.clone()) };
        let ranks = self.ranks()?;
        let used: Vec<_> = ranks.first_rows()?.iter().map(|&row| codes[row as usize]).collect();
        Ok(Data::Text(keys.take(&used)?, ranks.of_row).into())
    }

    /// The cells, none of which is blank, as keys and the position of each one's. Some keys may be unused.
    #[doc(hidden)]
    pub fn axis(self) -> Result<(ColumnKeys, Buffer<u32>)> {
        match self.into_data() {
            Data::Text(keys, codes) => {
                let codes = Arc::try_unwrap(codes).or_else(|codes| tabulate(codes.len(), |row| codes[row]))?;
                Ok((ColumnKeys::Text(keys), codes))
            }
            Data::Integer(listed) => {
                Keys::numbering(listed.values.iter()).map(|(keys, positions)| (ColumnKeys::Integers(keys), positions))
            }
            Data::Float(listed) => Keys::numbering(listed.values.iter().map(|&float| FloatKey::from(float)))
                .map(|(keys, positions)| (ColumnKeys::Floats(keys), positions)),
            truths @ Data::Bool(_) => Self::from(truths).to_text()?.axis(),
            other => Err(Error::undefined("a key", Self::from(other).column_type())),
        }
    }
}
