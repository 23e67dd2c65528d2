//! The banner and the size line.

use std::fmt;
use std::io::{BufRead, BufReader, Read};

use semilink_program::DType;

use super::GRAPHBLAS_TYPES;
use crate::Error;
use crate::error::Result;
use crate::input::Input;

pub(super) const LONGEST_LINE: usize = 1 << 20;

/// The first name of each is its usual one.
const FIELDS: [(&str, Field); 6] = [
    ("real", Field::Real),
    ("double", Field::Real),
    ("integer", Field::Integer),
    ("unsigned-integer", Field::Integer),
    ("complex", Field::Complex),
    ("pattern", Field::Pattern),
];

const SYMMETRIES: [(&str, Symmetry); 4] = [
    ("general", Symmetry::General),
    ("symmetric", Symmetry::Symmetric),
    ("skew-symmetric", Symmetry::Skew),
    ("hermitian", Symmetry::Hermitian),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Real,
    Integer,
    Complex,
    Pattern,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Symmetry {
    General,
    Symmetric,
    Skew,
    Hermitian,
}

pub(super) struct Header {
    /// One side for a vector, two for a matrix.
    pub shape: Vec<u64>,
    /// The number of entries listed, for the `coordinate` format.
    pub entries: Option<u64>,
    pub field: Field,
    pub symmetry: Symmetry,
    /// The type that a `%%GraphBLAS type` comment names.
    pub declared: Option<DType>,
    /// Its length in bytes, and in lines.
    pub len: u64,
    pub lines: usize,
}

fn choose<T: Copy>(word: Option<&str>, what: &str, choices: &[(&str, T)]) -> Result<T> {
    let word = word.unwrap_or_default();
    choices.iter().find(|(name, _)| word.eq_ignore_ascii_case(name)).map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        Error::bad_value(word, format!("a Matrix Market {what} ({})", names.join(", ")))
    })
}

impl Header {
    /// Reads up to and including the size line. Without a banner, that line tells a real general
    /// `coordinate` matrix from an `array`.
    pub fn read(input: &Input) -> Result<Self> {
        let (field, symmetry) = (Field::Real, Symmetry::General);
        let mut header = Self { shape: Vec::new(), entries: None, field, symmetry, declared: None, len: 0, lines: 0 };
        let (mut layout, mut stream, mut bytes) = (None, BufReader::new(input.reader()), Vec::new());
        while header.len < input.len() {
            bytes.clear();
            header.len += stream.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut bytes)? as u64;
            header.lines += 1;
            let (number, line) = (header.lines, String::from_utf8_lossy(&bytes));
            let line = match bytes.len() {
                0 => break,
                LONGEST_LINE => {
                    return Err(
                        Error::malformed(format!("this line is longer than {LONGEST_LINE} bytes")).at_line(number)
                    );
                }
                _ if line.trim().is_empty() => continue,
                _ => line.trim(),
            };
            let mut words = line.trim_start_matches('%').split_whitespace();
            if !line.starts_with('%') {
                return header.with_sizes(words, layout).map_err(|error| error.at_line(number));
            }
            match words.next() {
                Some(word)
                    if word.eq_ignore_ascii_case("MatrixMarket") && layout.is_none() && !line.starts_with("% ") =>
                {
                    layout = Some(header.read_banner(words).map_err(|error| error.at_line(number))?);
                }
                Some("GraphBLAS") if words.next() == Some("type") => {
                    let name = words.collect::<Vec<_>>().join(" ");
                    header.declared = GRAPHBLAS_TYPES.iter().find(|(known, _)| *known == name).map(|&(_, dtype)| dtype);
                }
                _ => {}
            }
        }
        Err(Error::malformed("the file ends before the line that gives its size").at_line(header.lines.max(1)))
    }

    /// Returns the rank, and whether the format is `coordinate`.
    fn read_banner<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) -> Result<(usize, bool)> {
        let rank = choose(words.next(), "object", &[("matrix", 2), ("vector", 1)])?;
        let coordinate = choose(words.next(), "format", &[("coordinate", true), ("array", false)])?;
        self.field = choose(words.next(), "field", &FIELDS)?;
        self.symmetry = choose(words.next().or(Some("general")), "symmetry", &SYMMETRIES)?;
        if !coordinate && self.field == Field::Pattern {
            return Err(Error::malformed("an array cannot be a pattern"));
        }
        Ok((rank, coordinate))
    }

    fn with_sizes<'a>(mut self, words: impl Iterator<Item = &'a str>, layout: Option<(usize, bool)>) -> Result<Self> {
        self.shape =
            words.map(|word| word.parse().map_err(|_| Error::bad_value(word, "a size"))).collect::<Result<_>>()?;
        let (rank, coordinate) = layout.unwrap_or((2, self.shape.len() > 2));
        let expected = rank + usize::from(coordinate);
        if self.shape.len() != expected {
            return Err(Error::malformed(format!(
                "the size line should have {expected} numbers, but has {}",
                self.shape.len()
            )));
        }
        self.entries = coordinate.then(|| self.shape.remove(rank));
        if self.symmetry != Symmetry::General && self.shape != [self.shape[0]; 2] {
            return Err(Error::malformed("only a square matrix can have a symmetry"));
        }
        Ok(self)
    }

    pub fn positions_per_line(&self) -> usize {
        self.entries.map_or(0, |_| self.shape.len())
    }

    pub fn words_per_line(&self) -> usize {
        self.positions_per_line()
            + match self.field {
                Field::Pattern => 0,
                Field::Real | Field::Integer => 1,
                Field::Complex => 2,
            }
    }

    /// How many lines list an entry.
    pub fn listed(&self) -> u128 {
        let side = u128::from(self.shape[0]);
        self.entries.map(u128::from).unwrap_or_else(|| match self.symmetry {
            Symmetry::General => self.shape.iter().map(|&side| u128::from(side)).product(),
            Symmetry::Skew => side * side.saturating_sub(1) / 2,
            Symmetry::Symmetric | Symmetry::Hermitian => side * (side + 1) / 2,
        })
    }
}

/// The words of its banner.
impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let field = FIELDS.iter().find(|(_, field)| *field == self.field).map_or("", |(name, _)| name);
        let symmetry = SYMMETRIES.iter().find(|(_, symmetry)| *symmetry == self.symmetry).map_or("", |(name, _)| name);
        write!(f, "{} {field} {symmetry}", if self.entries.is_some() { "coordinate" } else { "array" })
    }
}
