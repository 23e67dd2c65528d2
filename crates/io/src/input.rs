//! The bytes of a file, which any thread can read at any offset.
//!
//! A pipe, or what gzip unpacks to, is first copied to memory or to a temporary file. So every reader knows the size
//! of its input, and can go back.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

use flate2::bufread::MultiGzDecoder;
use semilink_kernel::{Context, Filler, parallel};

use crate::error::Result;
use crate::{Error, ReadOptions, progress};

/// A longer copy goes to a temporary file.
const MOST_IN_MEMORY: usize = 32 << 20;

/// What any archive may unpack to, and how many times its own size a larger one may. Deflate reaches 1,032.
const ALWAYS_UNPACKED: u64 = 64 << 20;
const GREATEST_RATIO: u64 = 200;

enum Store {
    File(File),
    Memory(Vec<u8>),
}

/// A range of bytes. Clones share them.
#[derive(Clone)]
pub(crate) struct Input {
    store: Arc<Store>,
    start: u64,
    len: u64,
}

impl From<Vec<u8>> for Input {
    fn from(bytes: Vec<u8>) -> Self {
        Self { len: bytes.len() as u64, store: Store::Memory(bytes).into(), start: 0 }
    }
}

#[cfg(unix)]
fn read_file_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<usize> {
    std::os::unix::fs::FileExt::read_at(file, bytes, offset)
}

#[cfg(windows)]
fn read_file_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<usize> {
    std::os::windows::fs::FileExt::seek_read(file, bytes, offset)
}

impl Input {
    pub fn of_file(file: File) -> Result<Self> {
        match file.metadata()? {
            // The files of /proc claim to be empty.
            metadata if metadata.is_file() && metadata.len() > 0 => {
                Ok(Self { store: Store::File(file).into(), start: 0, len: metadata.len() })
            }
            _ => Self::of_stream(file),
        }
    }

    /// A stream may never end, so it is held to the memory limit.
    pub fn of_stream(mut stream: impl Read) -> Result<Self> {
        let limit = (Context::current().memory_limit() as u64).saturating_mul(4);
        Self::copied(&mut stream, |_, len| match len > limit {
            true => Err(Error::unsupported("this stream is over four times as long as the memory limit")
                .with_help("if it does end, save it to a file first")),
            false => Ok(()),
        })
    }

    /// `check` gets the stream, and the bytes that it has given so far.
    fn copied<R: Read>(stream: &mut R, check: impl Fn(&R, u64) -> Result<()>) -> Result<Self> {
        let (mut spool, mut chunk) = (Spool::default(), Vec::new());
        while stream.by_ref().take(1 << 18).read_to_end(&mut chunk)? > 0 {
            parallel::check_cancelled()?;
            check(stream, spool.len + chunk.len() as u64)?;
            spool.push(&chunk)?;
            chunk.clear();
        }
        Ok(spool.finish())
    }

    /// What gzip unpacks this to, if it is gzip.
    pub fn gunzipped(&self, options: &ReadOptions) -> Result<Option<Self>> {
        if !self.head(3)?.starts_with(b"\x1f\x8b\x08") {
            return Ok(None);
        }
        let mut decoder = MultiGzDecoder::new(BufReader::with_capacity(1 << 16, self.reader()));
        let used = |stream: &BufReader<Reader>| stream.get_ref().position - stream.buffer().len() as u64;
        let unpacked = Self::copied(&mut decoder, |decoder, len| check_unpacked(used(decoder.get_ref()), len, options));
        unpacked.map(Some).map_err(|error| error.in_damaged_stream().at_byte(used(decoder.get_ref())))
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// The part of `range` that is there.
    pub fn part(&self, range: Range<u64>) -> Self {
        let end = range.end.min(self.len);
        let start = range.start.min(end);
        Self { store: Arc::clone(&self.store), start: self.start + start, len: end - start }
    }

    /// Fails, as a file that is cut short, unless `what` has `len` bytes at `offset`.
    pub fn require(&self, offset: u64, len: u128, what: impl std::fmt::Display) -> Result<Self> {
        let left = self.len.saturating_sub(offset);
        if len > left.into() {
            let message = format!("the file is cut short: {what} needs {len} bytes, but there are {left}");
            return Err(Error::malformed(message).at_byte(self.start + offset.min(self.len)));
        }
        Ok(self.part(offset..offset + len as u64))
    }

    pub fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let mut reader = Reader { input: self.clone(), position: offset };
        reader
            .read_exact(bytes)
            .map_err(|error| Error::from(error).in_damaged_stream().at_byte(self.start + reader.position))
    }

    /// Fills `values` with the bytes from `offset`, as they are. Unless they lie in a file, it says that it cannot.
    pub fn fill<T: bytemuck::Pod>(&self, offset: u64, values: &mut Filler<'_, T>) -> Result<bool> {
        match &*self.store {
            #[cfg(unix)]
            Store::File(file) => {
                values.read_from(file, self.start + offset).map_err(|error| Error::from(error).in_damaged_stream())?;
                progress::advance(size_of_val(values.written()));
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Appends the bytes in `range` that are there.
    pub fn append(&self, range: Range<u64>, bytes: &mut Vec<u8>) -> Result<()> {
        let (part, before) = (self.part(range), bytes.len());
        semilink_kernel::check_memory(before as u128 + u128::from(part.len), 1)?;
        bytes.try_reserve(part.len as usize).map_err(io::Error::from)?;
        for chunk in parallel::chunks(0..part.len as usize, 1 << 22) {
            parallel::check_cancelled()?;
            bytes.resize(before + chunk.end, 0);
            part.read_at(chunk.start as u64, &mut bytes[before + chunk.start..])?;
        }
        Ok(())
    }

    /// Up to `len` of its first bytes.
    pub fn head(&self, len: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append(0..len, &mut bytes).map(|()| bytes)
    }

    pub fn to_vec(&self) -> Result<Vec<u8>> {
        self.head(self.len)
    }

    pub fn reader(&self) -> Reader {
        Reader { input: self.clone(), position: 0 }
    }
}

/// Fails if `packed` bytes may not unpack to so many.
pub(crate) fn check_unpacked(packed: u64, unpacked: u64, options: &ReadOptions) -> Result<()> {
    let limit = options.max_unpacked.unwrap_or(packed.saturating_mul(GREATEST_RATIO).max(ALWAYS_UNPACKED));
    if unpacked > limit {
        return Err(Error::unsupported(format!("{packed} of its bytes unpack to more than the limit of {limit}"))
            .with_help("if you trust the file, give a higher limit with max_unpacked="));
    }
    Ok(())
}

/// An [`Input`] as a stream.
pub(crate) struct Reader {
    input: Input,
    position: u64,
}

impl Read for Reader {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let len = (bytes.len() as u64).min(self.input.len.saturating_sub(self.position)) as usize;
        let (bytes, offset) = (&mut bytes[..len], self.input.start + self.position.min(self.input.len));
        let count = match &*self.input.store {
            Store::File(file) => read_file_at(file, bytes, offset)?,
            Store::Memory(all) => (&all[offset as usize..]).read(bytes)?,
        };
        self.position += count as u64;
        progress::advance(count);
        Ok(count)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.input.len.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Gathers bytes for an [`Input`].
#[derive(Default)]
pub(crate) struct Spool {
    memory: Vec<u8>,
    file: Option<File>,
    len: u64,
}

impl Spool {
    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.len += bytes.len() as u64;
        self.keep(bytes).map_err(|error| {
            let folder = std::env::temp_dir();
            Error::from(error)
                .with_help(format!("a copy of it goes to {}; TMPDIR names another folder", folder.display()))
        })
    }

    fn keep(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.file.is_none() && self.len > MOST_IN_MEMORY as u64 {
            self.file.insert(tempfile::tempfile()?).write_all(&std::mem::take(&mut self.memory))?;
        }
        match &mut self.file {
            Some(file) => file.write_all(bytes),
            None => self.memory.write_all(bytes),
        }
    }

    pub fn finish(self) -> Input {
        Input { store: self.file.map_or(Store::Memory(self.memory), Store::File).into(), start: 0, len: self.len }
    }
}
