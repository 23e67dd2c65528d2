//! The header: a magic string, a version, a length, and a Python dict with three keys.

use std::io::{self, Read};

use semilink_program::{Layout, Order};

use super::HIGHEST_RANK;
use crate::Error;
use crate::error::Result;
use crate::format::NPY_MAGIC;

/// NumPy's own limit.
const LONGEST_HEADER: usize = 10_000;

pub(super) struct Header {
    /// Its length in bytes.
    pub len: usize,
    pub shape: Vec<usize>,
    pub order: Order,
    /// NumPy's letter for the kind of value, and the bytes in one.
    pub kind: u8,
    pub width: usize,
    pub big_endian: bool,
}

pub(super) fn ended_early(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::UnexpectedEof { Error::malformed("the file is cut short") } else { error.into() }
}

pub(super) fn only_numbers() -> Error {
    Error::unsupported("only arrays of plain numbers or booleans can be read")
        .with_help("convert it in NumPy first, as in a.astype(float)")
}

impl Header {
    pub fn read(input: &mut impl Read) -> Result<Self> {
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
        let header = Self::parse(&text, bytes.len()).ok_or_else(|| Error::malformed("the header is not valid"))?;
        Layout::packed(&header.shape, header.order)?;
        Ok(header)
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
        let shape = sides.collect::<Option<Vec<_>>>().filter(|shape| shape.len() <= HIGHEST_RANK)?;
        let descr = field("'descr':'", &['\''])?;
        let code = descr.trim_start_matches(['<', '>', '|', '=']);
        let (kind, width) = (*code.as_bytes().first()?, code.get(1..)?.parse().unwrap_or(0));
        Some(Self { len, shape, order, kind, width, big_endian: descr.starts_with('>') })
    }
}
