//! The `sdf` format of the C++ library `tensor`: a header, and then named tensors or lists of them.
//!
//! A record is a name of 64 bytes and a tag. For a tensor, its rank, sides, count and numbers follow, by columns. For a
//! list, a count and that many records do. Every integer is a C `long`, whose width the header gives.

use std::io::Write;

use semilink_program::{AnyTensor, DType, Order};

use crate::binary::{Body, Element, HIGHEST_RANK, Kind, Stored, as_tensor, write_cells};
use crate::contents::{Notes, chosen};
use crate::error::{Excerpt, Result};
use crate::input::Input;
use crate::{AnyArray, Error, Format, Part, ReadOptions};

/// The length of the header, and of a name.
const FIELD: usize = 64;

/// The bits of a tag.
const COMPLEX: u64 = 1;
const LIST: u64 = 2;

struct Scanner<'a> {
    input: &'a Input,
    offset: u64,
    width: usize,
    big_endian: bool,
}

/// A tensor that has been found, and the offset of its numbers. One of rank 0 is empty, so it gets the shape (0,).
struct Found {
    stored: Stored,
    offset: u64,
    has_axes: bool,
}

impl Scanner<'_> {
    fn bytes(&mut self, len: usize, what: &str) -> Result<Vec<u8>> {
        let bytes = self.input.require(self.offset, len as u128, what)?.to_vec()?;
        self.offset += len as u64;
        Ok(bytes)
    }

    /// A number that must not be negative or above `most`.
    fn number(&mut self, what: &str, most: u64) -> Result<u64> {
        let (start, mut bytes) = (self.offset, self.bytes(self.width, what)?);
        if !self.big_endian {
            bytes.reverse();
        }
        let number = bytes[1..].iter().fold(i64::from(bytes[0] as i8), |number, &byte| number << 8 | i64::from(byte));
        let valid = u64::try_from(number).ok().filter(|&number| number <= most);
        valid.ok_or_else(|| Error::damaged(format_args!("{what} is {number}")).at_byte(start))
    }

    fn name_and_tag(&mut self) -> Result<(String, u64)> {
        let (start, name) = (self.offset, self.bytes(FIELD, "a name")?);
        let len = memchr::memchr(0, &name).ok_or_else(|| Error::damaged("a name has no end").at_byte(start))?;
        // The format fixes no encoding, and Latin-1 can stand for any bytes.
        let name = String::from_utf8(name[..len].to_vec())
            .unwrap_or_else(|_| name[..len].iter().map(|&byte| char::from(byte)).collect());
        Ok((name, self.number("a tag", LIST | COMPLEX)?))
    }

    fn tensor(&mut self, tag: u64) -> Result<Found> {
        let rank = self.number("a rank", HIGHEST_RANK as u64)?;
        let shape = (0..rank).map(|_| Ok(self.number("a side", u64::MAX)? as usize)).collect::<Result<Vec<_>>>()?;
        let (kind, width) = if tag & COMPLEX == 0 { (Kind::Float, 8) } else { (Kind::Complex, 16) };
        let element = Element { kind, width, big_endian: self.big_endian };
        let stored = Stored { element, shape: if rank == 0 { vec![0] } else { shape }, order: Order::ColumnMajor };
        let (start, count) = (self.offset, self.number("a count", u64::MAX)?);
        if u128::from(count) * width as u128 != stored.size() {
            return Err(
                Error::damaged(format_args!("a count of {count} does not fit the sides before it")).at_byte(start)
            );
        }
        let offset = self.offset;
        self.offset += self.input.require(offset, stored.size(), format_args!("a tensor of {count} numbers"))?.len();
        Ok(Found { stored, offset, has_axes: rank > 0 })
    }

    fn record(&mut self) -> Result<(String, u64, Vec<Found>)> {
        let (name, tag) = self.name_and_tag()?;
        if tag & LIST == 0 {
            return Ok((name, tag, vec![self.tensor(tag)?]));
        }
        let item = |scanner: &mut Self| match (scanner.offset, scanner.name_and_tag()?) {
            (_, (_, inner)) if inner == tag & COMPLEX => scanner.tensor(inner),
            (start, (_, inner)) => {
                Err(Error::damaged(format_args!("a list of tag {tag} has an item of tag {inner}")).at_byte(start))
            }
        };
        let count = self.number("a list's length", u64::MAX)?;
        Ok((name, tag, (0..count).map(|_| item(self)).collect::<Result<_>>()?))
    }
}

pub(crate) fn read(input: &Input, options: &ReadOptions, notes: &Notes) -> Result<Vec<Part>> {
    let [b's', b'd', b'f', _, width @ (b'4' | b'8'), order @ (b'0' | b'1')] = input.head(6)?[..] else {
        return Err(Error::malformed("this is not an sdf file of tensors").at_byte(0));
    };
    let mut scanner = Scanner { input, offset: 0, width: (width - b'0').into(), big_endian: order == b'0' };
    scanner.bytes(FIELD, "the header")?;
    let mut records = Vec::new();
    while scanner.offset < input.len() {
        semilink_kernel::check_memory(records.len() as u128, 2048)?;
        records.push(scanner.record()?);
    }
    let part = |i: usize| {
        let (name, tag, tensors) = &records[i];
        let read = |found: &Found| found.stored.read(Body::At(input, found.offset), options.number_type()?);
        let arrays = notes
            .in_part(Format::Sdf, name, || tensors.iter().map(|found| read(found).map(AnyArray::Dense)).collect())?;
        let without_axes = (0..tensors.len()).filter(|&i| !tensors[i].has_axes).collect();
        Ok(Part {
            name: Some(name.clone()),
            arrays,
            is_list: tag & LIST != 0,
            is_complex: tag & COMPLEX != 0,
            without_axes,
        })
    };
    let names = Vec::from_iter(records.iter().map(|(name, ..)| name));
    chosen(&names, options.name.as_ref(), Format::Sdf)?.into_iter().map(part).collect()
}

fn write_fields(out: &mut dyn Write, text: &str, numbers: &[u64]) -> Result<()> {
    if text.len() >= FIELD || text.contains('\0') {
        let name = Excerpt(text);
        return Err(Error::unsupported(format!(
            "sdf cannot hold the name {name}: it takes up to 63 bytes, none of them zero"
        )));
    }
    out.write_all(text.as_bytes())?;
    out.write_all(&[0; FIELD][text.len()..])?;
    Ok(out.write_all(bytemuck::cast_slice(numbers))?)
}

/// The format has only `float64` and `complex128`.
fn widened(tensor: &AnyTensor, tag: u64) -> Result<AnyTensor> {
    let rounds = |&integer: &i64| integer as f64 as i128 != integer.into();
    if tensor.dtype() == DType::I64
        && let Some(integer) = tensor.iter().map(|value| value.cast()).find(rounds)
    {
        return Err(Error::unsupported(format!("sdf holds only floats, which would round {integer}"))
            .with_help(r#"use .npz, or accept rounding with astype(A, "float64")"#));
    }
    Ok(tensor.cast(if tag & COMPLEX == 0 { DType::F64 } else { DType::C128 })?)
}

pub(crate) fn write(out: &mut dyn Write, parts: &[Part]) -> Result<()> {
    write_fields(out, "sdf481", &[])?;
    for part in parts {
        let tensors = part.arrays.iter().map(|array| as_tensor(array, Format::Sdf)).collect::<Result<Vec<_>>>()?;
        let is_complex =
            tensors.iter().any(|tensor| tensor.dtype() == DType::C128) || (tensors.is_empty() && part.is_complex);
        let (mut name, tag) = (part.name().unwrap_or("data"), u64::from(is_complex));
        if part.is_list {
            write_fields(out, std::mem::take(&mut name), &[LIST | tag, tensors.len() as u64])?;
        }
        for (i, tensor) in tensors.into_iter().enumerate() {
            let sides = match tensor.shape() {
                _ if part.without_axes.contains(&i) => &[][..],
                [] => &[1],
                sides => sides,
            };
            let sizes = [sides.len()].into_iter().chain(sides.iter().copied()).chain([tensor.layout().cells()]);
            write_fields(out, name, &Vec::from_iter([tag].into_iter().chain(sizes.map(|size| size as u64))))?;
            write_cells(out, &widened(tensor, tag)?, Order::ColumnMajor)?;
        }
    }
    Ok(())
}
