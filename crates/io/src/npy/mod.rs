//! NumPy's `.npy`: versions 1 to 3 are read, in either byte order, and version 1 is written.

mod header;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
pub use write::write_codes;

/// NumPy's own limit.
const HIGHEST_RANK: usize = 64;

/// Values are converted this many bytes at a time, within the cache.
const CHUNK: usize = 128 << 10;
