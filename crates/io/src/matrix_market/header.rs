//! The banner and the size line.

use semilink_program::DType;

use super::GRAPHBLAS_TYPES;
use crate::Error;
use crate::error::Result;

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
}

/// The lines that are not blank, trimmed and with their numbers.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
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
    pub fn read<'a>(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<Self> {
        let mut header =
            Self { shape: Vec::new(), entries: None, field: Field::Real, symmetry: Symmetry::General, declared: None };
        let mut layout = None;
        for (number, line) in lines {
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
        Err(Error::malformed("the file ends before the line that gives its size"))
    }

    /// Returns the rank, and whether the format is `coordinate`.
    fn read_banner<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) -> Result<(usize, bool)> {
        use {Field::*, Symmetry::*};
        let rank = choose(words.next(), "object", &[("matrix", 2), ("vector", 1)])?;
        let coordinate = choose(words.next(), "format", &[("coordinate", true), ("array", false)])?;
        let fields = [
            ("real", Real),
            ("double", Real),
            ("integer", Integer),
            ("unsigned-integer", Integer),
            ("complex", Complex),
            ("pattern", Pattern),
        ];
        self.field = choose(words.next(), "field", &fields)?;
        let symmetries =
            [("general", General), ("symmetric", Symmetric), ("skew-symmetric", Skew), ("hermitian", Hermitian)];
        self.symmetry = choose(words.next().or(Some("general")), "symmetry", &symmetries)?;
        if !coordinate && self.field == Pattern {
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
}
