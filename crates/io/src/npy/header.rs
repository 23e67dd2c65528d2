//! The header: a magic string, a version, a length, and a Python dict with three keys.

use std::io::{Read, Write};

use semilink_algebra::ShapeText;
use semilink_program::Order;

use crate::Error;
use crate::binary::{Element, Kind, Stored, only_numbers};
use crate::error::Result;
use crate::format::NPY_MAGIC;

/// NumPy's own limit.
const LONGEST_HEADER: usize = 10_000;

pub(super) struct Header {
    /// Its length in bytes.
    pub len: usize,
    shape: Vec<usize>,
    order: Order,
    /// NumPy's code for the type, such as `<f8`.
    pub descr: String,
}

impl Header {
    pub fn read(input: &mut dyn Read) -> Result<Self> {
        let ended_early = |error| Error::from(error).in_damaged_stream();
        let mut bytes = vec![0; 12];
        input.read_exact(&mut bytes).map_err(ended_early)?;
        let (text_start, text_len) = match bytes.strip_prefix(NPY_MAGIC) {
            Some(&[1, _, a, b, ..]) => (10, usize::from(u16::from_le_bytes([a, b]))),
            Some(&[2 | 3, _, a, b, c, d]) => (12, u32::from_le_bytes([a, b, c, d]) as usize),
            Some(version) => {
                return Err(Error::unsupported(format!("version {} of the .npy format is not known", version[0])));
            }
            None => return Err(Error::malformed("this is not a .npy file")),
        };
        if !(2..=LONGEST_HEADER).contains(&text_len) {
            return Err(Error::malformed(format!("the header claims to be {text_len} bytes long")));
        }
        bytes.resize(text_start + text_len, 0);
        input.read_exact(&mut bytes[12..]).map_err(ended_early)?;

        let text = String::from_utf8_lossy(&bytes[text_start..]).replace('"', "'").replace(char::is_whitespace, "");
        if text.contains("'descr':[") {
            return Err(only_numbers());
        }
        Self::parse(&text, bytes.len()).ok_or_else(|| Error::malformed("the header is not valid"))
    }

    /// `text` has no spaces and only single quotes.
    fn parse(text: &str, len: usize) -> Option<Self> {
        let field = |start: &str, ends: &[char]| Some(text.split_once(start)?.1.split_once(ends)?.0);
        let order = match field("'fortran_order':", &[',', '}'])? {
            "True" => Order::ColumnMajor,
            "False" => Order::RowMajor,
            _ => return None,
        };
        // Python 2 wrote an L after a long integer.
        let sides =
            field("'shape':(", &[')'])?.split_terminator(',').map(|side| side.trim_end_matches('L').parse().ok());
        Some(Self { len, shape: sides.collect::<Option<_>>()?, order, descr: field("'descr':'", &['\''])?.to_owned() })
    }

    /// Fails unless the type is a number.
    pub fn stored(&self) -> Result<Stored> {
        let code = self.descr.trim_start_matches(['<', '>', '|', '=']);
        let kind = match code.as_bytes().first() {
            Some(b'b') => Kind::Bool,
            Some(b'i') => Kind::Signed,
            Some(b'u') => Kind::Unsigned,
            Some(b'f') => Kind::Float,
            Some(b'c') => Kind::Complex,
            _ => return Err(only_numbers()),
        };
        let width = code[1..].parse::<u8>().map_err(|_| only_numbers())?.into();
        let element = Element { kind, width, big_endian: self.descr.starts_with('>') };
        Ok(Stored { element, shape: self.shape.clone(), order: self.order })
    }
}

pub(super) fn write(out: &mut dyn Write, descr: &str, shape: &[usize], order: Order) -> Result<()> {
    let flag = if order == Order::ColumnMajor { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {flag}, 'shape': {}, }}", ShapeText(shape));
    // With the magic, version, length and line break, the header fills a multiple of 64 bytes.
    let padded = (header.len() + 11).next_multiple_of(64) - 11;
    out.write_all(&[NPY_MAGIC, &[1, 0], &(padded as u16 + 1).to_le_bytes()].concat())?;
    Ok(writeln!(out, "{header:padded$}")?)
}
