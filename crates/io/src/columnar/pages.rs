//! Checking the sizes that a Parquet file claims, before its decoder makes room for them.
//!
//! The footer and the header of each page are structs in Thrift's compact protocol. They are walked here without being
//! built, so no length is believed before its bytes have been seen.

use std::io::{self, BufReader, Read};

use semilink_kernel::check_memory;

use crate::Error;
use crate::error::Result;
use crate::input::{Input, Reader};

/// How deep structs may nest, in Thrift and in a schema.
const DEEPEST: usize = 64;

/// Gets the ids of the fields that lead to an integer and that integer, or to a struct that has ended and `None`.
type Visit<'a> = &'a mut dyn FnMut(&[i16], Option<i64>) -> Result<()>;

struct Walker {
    stream: BufReader<Reader>,
    offset: u64,
    len: u64,
    path: Vec<i16>,
}

impl Walker {
    fn new(input: &Input, buffer: usize) -> Self {
        Self { stream: BufReader::with_capacity(buffer, input.reader()), offset: 0, len: input.len(), path: Vec::new() }
    }

    fn byte(&mut self) -> Result<u8> {
        let mut byte = [0];
        self.stream.read_exact(&mut byte).map_err(|error| Error::from(error).in_damaged_stream())?;
        self.offset += 1;
        Ok(byte[0])
    }

    fn skip(&mut self, len: u64) -> Result<()> {
        if len > self.len - self.offset {
            return Err(Error::damaged(format_args!(
                "{len} bytes are claimed where there are {}",
                self.len - self.offset
            )));
        }
        self.offset += len;
        Ok(self.stream.seek_relative(len.try_into().map_err(io::Error::other)?)?)
    }

    fn unsigned(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Error::damaged("a number has no end"))
    }

    fn signed(&mut self) -> Result<i64> {
        self.unsigned().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    fn value(&mut self, kind: u8, depth: usize, visit: Visit<'_>) -> Result<()> {
        match kind {
            _ if depth > DEEPEST => Err(Error::damaged("its metadata nests too deep")),
            1..=3 => self.skip(1),
            4..=6 => self.signed().and_then(|integer| visit(&self.path, Some(integer))),
            7 => self.skip(8),
            8 => self.unsigned().and_then(|len| self.skip(len)),
            9 | 10 => {
                let first = self.byte()?;
                let len = if first >> 4 == 15 { self.unsigned()? } else { (first >> 4).into() };
                (0..len).try_for_each(|_| self.value(first & 15, depth + 1, visit))
            }
            12 => self.fields(depth + 1, visit),
            _ => Err(Error::damaged("its metadata has a value of no known type")),
        }
    }

    fn fields(&mut self, depth: usize, visit: Visit<'_>) -> Result<()> {
        let mut id = 0i16;
        while let first @ 1.. = self.byte()? {
            id = if first >> 4 == 0 { self.signed()? as i16 } else { id.wrapping_add((first >> 4).into()) };
            // A truth value is all in its field's first byte.
            if !matches!(first & 15, 1 | 2) {
                self.path.push(id);
                self.value(first & 15, depth, visit)?;
                self.path.pop();
            }
        }
        visit(&self.path, None)
    }
}

pub(super) fn check_footer(input: &Input) -> Result<()> {
    let tail = input.part(input.len().saturating_sub(8)..input.len()).to_vec()?;
    let (&[a, b, c, d], b"PAR1") = tail.split_at(tail.len().min(4)) else {
        let cause = if tail.ends_with(b"PARE") {
            "it is encrypted"
        } else {
            "the file is cut short, or is not Parquet: it has no footer"
        };
        return Err(Error::malformed(cause).at_byte(input.len()));
    };
    let (end, len) = (input.len() - 8, u32::from_le_bytes([a, b, c, d]));
    let start = end
        .checked_sub(len.into())
        .ok_or_else(|| Error::damaged(format_args!("its footer claims {len} bytes")).at_byte(end))?;
    // For each open group of the schema, how many of its children are still to come.
    let (mut walker, mut structs, mut open, mut children) =
        (Walker::new(&input.part(start..end), 1 << 16), 0, Vec::new(), 0);
    let walked = walker.fields(0, &mut |path, integer| {
        match (path, integer) {
            ([2, 5], Some(count)) => children = count,
            ([2], None) => {
                open.last_mut().into_iter().for_each(|left| *left -= 1);
                open.push(std::mem::take(&mut children));
                while open.pop_if(|left| *left == 0).is_some() {}
                if open.len() > DEEPEST || open.last().is_some_and(|left| !(0..len.into()).contains(left)) {
                    return Err(Error::damaged("its schema nests too deep, or claims columns that it lacks"));
                }
            }
            _ => {}
        }
        structs += u128::from(integer.is_none());
        Ok(check_memory(structs, 512)?)
    });
    walked.map_err(|error| error.at_byte(start + walker.offset))
}

/// Checks the pages of one column in a group of `rows`, and says whether they all have a dictionary's codes.
pub(super) fn check_pages(input: &Input, (start, len): (u64, u64), rows: usize) -> Result<bool> {
    const DICTIONARY_ENCODINGS: [i64; 2] = [2, 8];
    let mut walker = Walker::new(&input.require(start, len.into(), "a column")?, 512);
    let (mut values, mut are_coded) = (0u128, true);
    while walker.offset < len {
        let (page, mut sizes) = (start + walker.offset, [0; 3]);
        let mut note = |path: &[i16], integer: Option<i64>| {
            let Some(integer) = integer else { return Ok(()) };
            let count = || u64::try_from(integer).map_err(|_| Error::damaged("a page has a negative size"));
            match path {
                [2] => sizes[0] = count()?,
                [3] => sizes[1] = count()?,
                [7, 1] => sizes[2] = count()?,
                [5 | 8, 1] => values += u128::from(count()?),
                [5, 2] | [8, 4] => are_coded &= DICTIONARY_ENCODINGS.contains(&integer),
                _ => {}
            }
            Ok(())
        };
        let walked = walker.fields(0, &mut note).and_then(|()| {
            let [unpacked, packed, entries] = sizes;
            if entries > unpacked.saturating_mul(8) {
                return Err(Error::damaged(format_args!("a dictionary claims {entries} values in {unpacked} bytes")));
            }
            // Every thread may hold a page, and what is made of it.
            check_memory(
                8 * u128::from(unpacked) + 64 * u128::from(entries) + 32 * values.saturating_sub(rows as u128),
                1,
            )?;
            walker.skip(packed)
        });
        walked.map_err(|error| error.at_byte(page))?;
    }
    if values < rows as u128 {
        return Err(Error::damaged(format_args!("{rows} rows are claimed, but a column has {values}")).at_byte(start));
    }
    Ok(are_coded)
}
