//! Parsing the lines below the header, a block at a time.
//!
//! A quick parser takes a line of plain numbers. Any other goes to the plain one, which words every fault.

use semilink_program::{C128, DType};

use super::header::{Field, Header, LONGEST_LINE, Symmetry};
use crate::Error;
use crate::error::{ErrorKind, Result};
use crate::input::Input;
use crate::number::{Parse, after_spaces, is_space, leading_digits, not_a};

/// A block has the lines that start in this many bytes. It, and what is made of it, stay in the second-level cache.
const BLOCK: u64 = 1 << 17;

/// Line breaks after a block's end, so that a word can be loaded anywhere in it.
const PADDING: usize = 32;

/// The entries of a block.
pub(super) struct Block<T> {
    bytes: Vec<u8>,
    /// From 0.
    pub positions: [Vec<u64>; 2],
    pub values: Vec<T>,
    /// How many lines have been passed, and how many of them list an entry.
    pub lines: usize,
    pub listed: usize,
}

impl<T> Default for Block<T> {
    fn default() -> Self {
        Self { bytes: Vec::new(), positions: Default::default(), values: Vec::new(), lines: 0, listed: 0 }
    }
}

pub(super) struct Parser<'a> {
    pub header: &'a Header,
    pub body: Input,
    pub plainly: bool,
}

type Entry<T> = ([u64; 2], T);

impl Parser<'_> {
    pub fn block_count(&self) -> usize {
        self.body.len().div_ceil(BLOCK) as usize
    }

    /// Loads a block, and gives the range of its lines. Each ends in a line break.
    fn load(&self, number: usize, bytes: &mut Vec<u8>) -> Result<std::ops::Range<usize>> {
        let start = (number as u64 * BLOCK).saturating_sub(1);
        let own = (((number as u64 + 1) * BLOCK).min(self.body.len()) - start) as usize;
        let mut wanted = own + 256;
        loop {
            let len = wanted.min((self.body.len() - start) as usize);
            bytes.resize(bytes.len().max(len + PADDING), 0);
            self.body.read_at(start, &mut bytes[..len])?;
            bytes[len..len + PADDING].fill(b'\n');
            let after_break =
                |from: usize| from + 1 + memchr::memchr(b'\n', &bytes[from..]).expect("the padding has one");
            let (first, end) = (if number == 0 { 0 } else { after_break(0) }, after_break(own - 1));
            match () {
                _ if first >= own => return Ok(0..0),
                _ if end <= len || len < wanted => return Ok(first..end),
                _ if wanted > LONGEST_LINE => {
                    return Err(Error::malformed(format!("a line is longer than {LONGEST_LINE} bytes")));
                }
                _ => wanted *= 2,
            }
        }
    }

    /// Fills `block`. It stops after a fault's line, or after that of one entry more than `most`.
    pub fn parse<T: Parse>(&self, number: usize, block: &mut Block<T>, most: usize) -> Result<()> {
        let Block { bytes, positions: [rows, cols], values, lines, listed } = block;
        (*lines, *listed) = (0, 0);
        rows.clear();
        cols.clear();
        values.clear();
        let range = self.load(number, bytes)?;
        let (header, rank) = (self.header, self.header.positions_per_line());
        let is_mirrored = rank == 2 && header.symmetry != Symmetry::General;
        let (mut text, after) = (&bytes[range.start..], bytes.len() - range.end);
        while text.len() > after && *listed <= most {
            *lines += 1;
            let quick = if self.plainly { None } else { self.quickly(text) };
            let ([row, col], value) = if let Some((entry, rest)) = quick {
                text = rest;
                entry
            } else {
                let line;
                (line, text) = text.split_at(1 + memchr::memchr(b'\n', text).expect("every line ends"));
                let Some(entry) = self.plainly(&String::from_utf8_lossy(line))? else { continue };
                entry
            };
            *listed += 1;
            rows.push(row);
            cols.push(col);
            values.push(value);
            if is_mirrored && row != col {
                rows.push(col);
                cols.push(row);
                values.push(header.mirrored(value)?);
            }
        }
        Ok(())
    }

    /// The entry on the first line, and the lines after it.
    #[inline(always)]
    fn quickly<'t, T: Parse>(&self, mut text: &'t [u8]) -> Option<(Entry<T>, &'t [u8])> {
        let (header, mut place) = (self.header, [0; 2]);
        for (position, &side) in place.iter_mut().zip(&header.shape[..header.positions_per_line()]) {
            text = after_spaces(text);
            let (number, len) = leading_digits(text)?;
            (*position, text) = (Some(number.wrapping_sub(1)).filter(|&position| position < side)?, &text[len..]);
            (*text.first()? <= b' ').then_some(())?;
        }
        let value = match header.field {
            Field::Pattern => T::ONE,
            Field::Real | Field::Integer => T::take(&mut text)?,
            Field::Complex => {
                let re = f64::take(&mut text).filter(|_| text.first().copied().is_some_and(is_space))?;
                T::cast_from_complex(C128::new(re, f64::take(&mut text)?))
            }
        };
        Some(((place, value), after_spaces(text).strip_prefix(b"\n")?))
    }

    /// `None` for a blank line or a comment.
    #[cold]
    fn plainly<T: Parse>(&self, line: &str) -> Result<Option<Entry<T>>> {
        fn number<T: Parse>(word: &str) -> Result<T> {
            // Fortran writes the exponent of a double with a D.
            T::parse(word).or_else(|| T::parse(&word.replace(['D', 'd'], "e"))).ok_or_else(|| not_a(word, T::DTYPE))
        }
        // DOS ends a file with Ctrl-Z.
        let (header, line) = (self.header, line.trim().trim_end_matches('\u{1a}'));
        if line.is_empty() || line.starts_with('%') {
            return Ok(None);
        }
        let (mut words, expected) = (line.split_ascii_whitespace(), header.words_per_line());
        if words.clone().count() != expected {
            return Err(ErrorKind::RaggedRow { expected, found: words.count() }.into());
        }
        let (mut next, mut place) = (|| words.next().expect("the words were counted"), [0; 2]);
        for (position, &side) in place.iter_mut().zip(&header.shape[..header.positions_per_line()]) {
            let word = next();
            let from_one = word.parse::<u64>().ok().filter(|position| (1..=side).contains(position));
            *position = from_one.ok_or_else(|| Error::bad_value(word, format!("an index from 1 to {side}")))? - 1;
        }
        let value = match header.field {
            Field::Pattern => T::ONE,
            Field::Real | Field::Integer => number(next())?,
            Field::Complex => T::cast_from_complex(C128::new(number(next())?, number(next())?)),
        };
        Ok(Some((place, value)))
    }

    /// The line of an entry, by its number among those of all the blocks. It takes a pass over the file.
    pub fn line_of(&self, mut entry: usize) -> usize {
        let (mut block, mut lines) = (Block::<f64>::default(), self.header.lines);
        for number in 0..self.block_count() {
            self.parse(number, &mut block, usize::MAX).ok();
            if entry < block.values.len() {
                let mut parse =
                    |most: usize| self.parse(number, &mut block, most).map(|()| (block.values.len(), block.lines));
                let limits = Vec::from_iter(0..=entry);
                let most = limits.partition_point(|&most| parse(most).is_ok_and(|(len, _)| len <= entry));
                return lines + parse(most).map_or(0, |(_, lines)| lines);
            }
            (entry, lines) = (entry - block.values.len(), lines + block.lines);
        }
        lines
    }
}

impl Header {
    /// The value on the other side of the diagonal.
    pub fn mirrored<T: Parse>(&self, value: T) -> Result<T> {
        match self.symmetry {
            Symmetry::Skew if value != T::ZERO && value.negated() == value => {
                Err(Error::malformed(format!("the negative of {value:?} does not fit in {}", T::DTYPE)))
            }
            Symmetry::Skew => Ok(value.negated()),
            Symmetry::Hermitian if T::DTYPE == DType::C128 => Ok(T::cast_from_complex(value.cast::<C128>().conj())),
            _ => Ok(value),
        }
    }
}
