//! `.npz`: a zip archive of `.npy` files.

use std::io::{Read, Write};

use semilink_program::{AnyTensor, DType};
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::header::Header;
use super::{scipy, write_tensor};
use crate::archive::{self, Archive, zip_error};
use crate::binary::{Body, as_tensor};
use crate::contents::{Notes, chosen};
use crate::error::Result;
use crate::input::Input;
use crate::{AnyArray, Error, Format, Part, ReadOptions};

/// The most that deflate can make of one byte.
const GREATEST_RATIO: u64 = 1032;

pub(super) struct Members<'a> {
    archive: Archive,
    pub names: Vec<String>,
    notes: &'a Notes,
    /// The size of the archive, and what has been unpacked of it.
    size: u64,
    unpacked: u64,
}

impl Members<'_> {
    /// Calls `read` with a member's header and the rest of it, and then checks its sum.
    pub fn read<R>(&mut self, member: usize, read: impl FnOnce(Header, &mut dyn Read, u64) -> Result<R>) -> Result<R> {
        self.notes.in_part(Format::Npz, &self.names[member], || {
            let mut stream = self.archive.by_index(member).map_err(zip_error)?;
            let (size, start) = (stream.size(), stream.header_start());
            self.unpacked = self.unpacked.saturating_add(size);
            let read = || {
                if self.unpacked / GREATEST_RATIO > self.size {
                    return Err(Error::damaged(format_args!("it claims {size} bytes, which its archive cannot hold")));
                }
                let header = Header::read(&mut stream)?;
                let left = size.saturating_sub(header.len as u64);
                let result = read(header, &mut stream, left)?;
                match stream.read(&mut [0]).map_err(|error| Error::from(error).in_damaged_stream())? {
                    0 => Ok(result),
                    _ => Err(Error::damaged("it goes on after the array that its header gives")),
                }
            };
            read().map_err(|error| error.at_byte(start))
        })
    }

    pub fn tensor(&mut self, member: usize, wanted: Option<DType>) -> Result<AnyTensor> {
        let before = self.unpacked;
        self.read(member, |header, stream, left| {
            let stored = header.stored()?;
            if stored.size() <= left.into() {
                semilink_kernel::check_memory(u128::from(before) + stored.size(), 1)?;
            }
            stored.read(Body::Stream(stream, left), wanted)
        })
    }
}

pub(crate) fn read(input: &Input, options: &ReadOptions, notes: &Notes) -> Result<Vec<Part>> {
    let archive = archive::open(input)?;
    let name = |name: &str| name.strip_suffix(".npy").unwrap_or(name).to_owned();
    let names = archive.file_names().map(|found| Ok(name(&found.map_err(zip_error)?))).collect::<Result<_>>()?;
    let mut members = Members { archive, names, notes, size: input.len(), unpacked: 0 };
    if options.name.is_none() && scipy::is_sparse(&members.names) {
        return Ok(vec![Part::unnamed(AnyArray::Sparse(scipy::read(&mut members, options, notes)?))]);
    }
    let chosen = chosen(&members.names, options.name.as_ref(), Format::Npz)?;
    let part = |member: usize| {
        let tensor = members.tensor(member, options.number_type()?)?;
        Ok(Part::new(&members.names[member], AnyArray::Dense(tensor)))
    };
    chosen.into_iter().map(part).collect()
}

/// Writes members one after another, uncompressed as NumPy's are.
pub(super) struct Writer<'a>(ZipWriter<StreamWriter<&'a mut dyn Write>>);

impl Writer<'_> {
    pub fn start(&mut self, name: &str) -> Result<&mut dyn Write> {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
        self.0.start_file(format!("{name}.npy"), options).map_err(zip_error)?;
        Ok(&mut self.0)
    }

    pub fn tensor(&mut self, name: &str, tensor: &AnyTensor) -> Result<()> {
        write_tensor(self.start(name)?, tensor)
    }
}

pub(crate) fn write(out: &mut dyn Write, parts: &[Part]) -> Result<()> {
    let mut out = archive::Muffled::new(out);
    let mut writer = Writer(ZipWriter::new_stream(&mut out));
    let written = match parts {
        [only] if let Some(AnyArray::Sparse(array)) = only.array() => scipy::write(&mut writer, array),
        _ => parts.iter().enumerate().try_for_each(|(i, part)| {
            let name = part.name().map_or_else(|| format!("arr_{i}"), str::to_owned);
            writer.tensor(&name, as_tensor(part.single(Format::Npz)?, Format::Npz)?)
        }),
    };
    let finished = { writer }.0.finish().map(drop).map_err(zip_error);
    out.outcome(written.and(finished))
}
