//! Zip archives, which `.npz` and `.xlsx` files are.

use std::io::{self, BufReader, Write};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::Error;
use crate::error::Result;
use crate::input::{Input, Reader};

pub(crate) type Archive = ZipArchive<BufReader<Reader>>;

pub(crate) fn zip_error(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => Error::from(error).in_damaged_stream(),
        other => Error::damaged(other),
    }
}

pub(crate) fn open(input: &Input) -> Result<Archive> {
    if !input.head(2)?.starts_with(b"PK") {
        return Err(Error::malformed("this is not a zip archive, as .npz and .xlsx files are")
            .at_byte(0)
            .with_help("if it is an old or encrypted workbook, save it as .xlsx; if it is text, pass format=\"csv\""));
    }
    ZipArchive::new(BufReader::new(input.reader()))
        .map_err(|error| Error::malformed(format!("the archive is cut short or damaged: {error}")).at_byte(input.len()))
}

/// A stream that keeps its failure for later. A zip writer that is dropped tries to finish its archive, and
/// prints to standard error if it cannot.
pub(crate) struct Muffled<W> {
    stream: W,
    failure: Option<io::Error>,
}

impl<W> Muffled<W> {
    pub fn new(stream: W) -> Self {
        Self { stream, failure: None }
    }

    /// The stream's failure, or else the writer's outcome.
    pub fn outcome(self, written: Result<()>) -> Result<()> {
        self.failure.map_or(written, |failure| Err(failure.into()))
    }
}

impl<W: Write> Write for Muffled<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.failure.is_none() {
            self.failure = self.stream.write_all(bytes).err();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
