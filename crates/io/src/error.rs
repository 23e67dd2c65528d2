//! Why a file could not be read or written.

use std::path::{Path, PathBuf};
use std::{fmt, io};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a file could not be read or written, where in it, and what to do about it.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    path: Option<PathBuf>,
    line: Option<usize>,
    help: Option<String>,
}

/// What went wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by its variant's message")]
pub enum ErrorKind {
    /// The system could not open, read or write it.
    #[error("{}", plain_message(.0))]
    System(io::Error),

    /// A row has another number of fields than the first.
    #[error(
        "this row has {found} field{}, but {expected} {} expected",
        if *found == 1 { "" } else { "s" },
        if *expected == 1 { "was" } else { "were" }
    )]
    #[non_exhaustive]
    RaggedRow { expected: usize, found: usize },

    /// A column that was asked for is not there.
    #[error("there is no column {column}")]
    #[non_exhaustive]
    UnknownColumn { column: String },

    /// A field is not a value of the type that it must have.
    #[error("{} is not {expected}", Excerpt(text))]
    #[non_exhaustive]
    BadValue { text: String, expected: String },

    /// The contents break the rules of their format, or can be read in two ways.
    #[error("{0}")]
    Malformed(String),

    /// The format, the array and the options do not go together.
    #[error("{0}")]
    Unsupported(String),

    /// The array could not be built.
    #[error(transparent)]
    Array(semilink_algebra::Error),
}

/// Without the "(os error 2)".
fn plain_message(error: &io::Error) -> String {
    let message = error.to_string();
    message.split(" (os error").next().unwrap_or_default().to_owned()
}

/// The start of a file's text, quoted and escaped.
pub(crate) struct Excerpt<'a>(pub &'a str);

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(60) {
            Some((end, _)) => write!(f, "{:?}...", &self.0[..end]),
            None => write!(f, "{:?}", self.0),
        }
    }
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The file, if it has a name.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The line, counted from 1, if the fault lies on one.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// What to do about it. Options are named as the language names them.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        ErrorKind::Malformed(message.into()).into()
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        ErrorKind::Unsupported(message.into()).into()
    }

    pub(crate) fn bad_value(text: &str, expected: impl Into<String>) -> Self {
        ErrorKind::BadValue { text: text.to_owned(), expected: expected.into() }.into()
    }

    #[doc(hidden)]
    #[must_use]
    pub fn in_file(mut self, path: &Path) -> Self {
        self.0.path = Some(path.to_owned());
        self
    }

    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// An error from building an array. `line_of` gives the line of an entry, by its number.
    pub(crate) fn from_build(error: semilink_algebra::Error, line_of: impl Fn(usize) -> usize) -> Self {
        let semilink_algebra::Error::Duplicate { first, second, .. } = error else { return error.into() };
        let help = r#"say how to merge them with duplicates="sum", "min", "max", "first" or "last""#;
        Self::from(error).at_line(line_of(second)).with_help(format!("it is also on line {}; {help}", line_of(first)))
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Details { kind, path: None, line: None, help: None }))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error
            .downcast::<semilink_kernel::ResourceError>()
            .map_or_else(|error| ErrorKind::System(error).into(), Self::from)
    }
}

impl From<semilink_algebra::Error> for Error {
    fn from(error: semilink_algebra::Error) -> Self {
        ErrorKind::Array(error).into()
    }
}

impl From<semilink_kernel::ResourceError> for Error {
    fn from(error: semilink_kernel::ResourceError) -> Self {
        semilink_algebra::Error::from(error).into()
    }
}

/// The file, the line and the fault. The [`help`](Error::help) is not included.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.path(), self.line()) {
            (Some(path), Some(line)) => write!(f, "{}, line {line}: ", path.display())?,
            (Some(path), None) => write!(f, "{}: ", path.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        self.kind().fmt(f)
    }
}

impl std::error::Error for Error {}
