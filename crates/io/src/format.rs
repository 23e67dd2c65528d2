//! The file formats, and how they are recognised.

use std::path::Path;

use crate::Error;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Comma-separated text. On reading, other delimiters are recognised too.
    Csv,
    /// Tab-separated text.
    Tsv,
    /// An edge list: one entry a line, with no header.
    Edges,
    /// Matrix Market.
    MatrixMarket,
    /// NumPy's `.npy`.
    Npy,
    /// JSON, which is only written.
    Json,
}

pub(crate) const NPY_MAGIC: &[u8] = b"\x93NUMPY";

impl Format {
    /// The format with a name or file extension such as `csv`.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "edges" | "edgelist" | "el" | "txt" => Self::Edges,
            "mtx" | "mm" => Self::MatrixMarket,
            "npy" => Self::Npy,
            "json" => Self::Json,
            _ => return None,
        })
    }

    /// The format that the extension of `path` names.
    #[doc(hidden)]
    pub fn for_writing(path: &Path) -> Result<Self, Error> {
        let unknown = || Error::unsupported("the name does not say which format to write").in_file(path);
        Self::of_path(path).ok_or_else(|| unknown().with_help("end it in .csv, .tsv, .edges, .mtx, .npy or .json"))
    }

    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        Self::from_name(path.extension()?.to_str()?)
    }

    /// The format that a file's first bytes announce.
    pub(crate) fn of_contents(start: &[u8]) -> Option<Self> {
        let banner =
            start.trim_ascii_start().get(..14).is_some_and(|word| word.eq_ignore_ascii_case(b"%%MatrixMarket"));
        if start.starts_with(NPY_MAGIC) { Some(Self::Npy) } else { banner.then_some(Self::MatrixMarket) }
    }
}
