//! Opening a file and choosing its reader or writer.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use crate::error::Result;
use crate::{AnyArray, Error, Format, ReadOptions, WriteOptions, closest};

/// Reads an array from a file, whose format its first bytes or its extension give.
///
/// A file with an unknown extension is read as text in columns.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<AnyArray> {
    let path = path.as_ref();
    let array = match options.origin {
        None if options.shape != [None; 2] => Err(Error::unsupported("shape= is for a file of positions")
            .with_help("say which is the first with origin=0 or origin=1")),
        None => read_file(path, options),
        Some(origin) => read_file(path, &options.clone().integer_keys(true))
            .and_then(|array| crate::positions::from_keys(array, origin, options.shape))
            .map(AnyArray::Sparse),
    };
    array.map_err(|error| error.in_file(path))
}

fn read_file(path: &Path, options: &ReadOptions) -> Result<AnyArray> {
    let file = File::open(path).map_err(|error| open_error(path, error))?;
    let size = file.metadata().ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len());
    let mut input = BufReader::new(file);
    let format =
        options.format.or(Format::of_contents(input.fill_buf()?)).or(Format::of_path(path)).unwrap_or(Format::Edges);
    if matches!(format, Format::MatrixMarket | Format::Npy) && options.needs_columns() {
        return Err(Error::unsupported("this format has no columns to choose, name or split")
            .with_help("only format=, dtype=, duplicates= and encoding= apply to it"));
    }
    match format {
        #[cfg(feature = "csv")]
        Format::Csv | Format::Tsv | Format::Edges => crate::delimited::read(input, size, format, options),
        #[cfg(feature = "matrix-market")]
        Format::MatrixMarket => crate::matrix_market::read(&crate::decode::text(input, size, options)?, options),
        #[cfg(feature = "npy")]
        Format::Npy => crate::npy::read(input, size, options),
        Format::Json => Err(Error::unsupported("JSON can be written but not read")),
        #[allow(unreachable_patterns)]
        _ => Err(left_out(format)),
    }
}

/// Reads a text file, in any encoding that a file of columns may have.
#[cfg(any(feature = "csv", feature = "matrix-market"))]
pub fn read_text(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(|error| open_error(path, error));
    file.and_then(|file| crate::decode::text(file, None, &ReadOptions::new())).map_err(|error| error.in_file(path))
}

fn left_out(format: Format) -> Error {
    Error::unsupported(format!("this build has no support for the format {format:?}"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn open_error(path: &Path, error: io::Error) -> Error {
    if error.kind() != io::ErrorKind::NotFound {
        return error.into();
    }
    let entries = fs::read_dir(folder_of(path)).into_iter().flatten().flatten().take(10_000);
    let names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Short names differ from each other by little, so the extension must not count towards the length.
    let stem = path.file_stem().unwrap_or_default().len();
    let similar = closest(&name, names.iter().map(String::as_str))
        .filter(|other| 3 * strsim::damerau_levenshtein(&name, other) <= stem);
    Error::from(error).with_help(match (similar, std::env::current_dir()) {
        (Some(similar), _) => format!("did you mean {:?}?", path.with_file_name(similar)),
        (None, Ok(folder)) if path.is_relative() => {
            format!("check the path, which is relative to {}", folder.display())
        }
        _ => "check the path".to_owned(),
    })
}

/// Writes an array to a file, in the format that its extension gives.
///
/// The file is replaced only once the new one is complete, so a failure leaves the old one whole.
pub fn write(path: impl AsRef<Path>, array: impl Into<AnyArray>, options: &WriteOptions) -> Result<()> {
    let (path, array) = (path.as_ref(), array.into());
    let options = options.clone().format(options.format.map_or_else(|| Format::for_writing(path), Ok)?);
    replace_file(path, |file| write_stream(file, &array, &options)).map_err(|error: Error| error.in_file(path))
}

/// Gives `path` the contents that a closure writes, or leaves it as it was if that fails.
pub fn replace_file<E: From<Error>>(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let failed = |error: io::Error| Error::from(error).in_file(path);
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device cannot be replaced.
        return contents(&mut File::create(path).map_err(failed)?);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(failed(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only")).into());
    }
    // A symbolic link stays one, and its target is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut temporary = tempfile::Builder::new()
        .prefix(".semilink-")
        .make_in(folder_of(&target), |path| File::create_new(path))
        .map_err(failed)?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions()).map_err(failed)?;
    }
    contents(temporary.as_file_mut())?;
    temporary.persist(&target).map_err(|failure| failed(failure.error))?;
    Ok(())
}

/// Writes an array to a stream: as CSV, unless the options name another format.
pub fn write_stream(stream: &mut dyn Write, array: &AnyArray, options: &WriteOptions) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, Cancellable(stream));
    match options.format.unwrap_or(Format::Csv) {
        #[cfg(feature = "csv")]
        format @ (Format::Csv | Format::Tsv | Format::Edges) => {
            crate::delimited::write(&mut out, array, format, options.verbatim)?
        }
        #[cfg(feature = "matrix-market")]
        Format::MatrixMarket => crate::matrix_market::write(&mut out, array)?,
        #[cfg(feature = "npy")]
        Format::Npy => crate::npy::write(&mut out, array)?,
        Format::Json => crate::json::write(&mut out, array)?,
        #[allow(unreachable_patterns)]
        format => return Err(left_out(format)),
    }
    Ok(out.flush()?)
}

/// A stream that fails once the context is cancelled.
struct Cancellable<'a>(&'a mut dyn Write);

impl Write for Cancellable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        semilink_kernel::parallel::check_cancelled().map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
