//! Reading and writing files, and the arrays, typed at run time, that they hold.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![forbid(unsafe_code)]
#![cfg_attr(not(all(feature = "csv", feature = "matrix-market", feature = "npy")), allow(unused))]

mod any;
#[cfg(any(feature = "csv", feature = "matrix-market"))]
mod decode;
#[cfg(feature = "csv")]
mod delimited;
mod error;
mod file;
mod format;
mod json;
mod layers;
#[cfg(feature = "matrix-market")]
mod matrix_market;
#[cfg(feature = "npy")]
mod npy;
mod number;
mod options;
mod positions;

pub use any::{
    AnyArray, AnyCells, AnyLabels, AnySparse, FileKey, FileValue, Item, KeyPart, Label, Tuple, ValueType, tabular,
};
#[cfg(feature = "csv")]
pub use delimited::stray_text;
pub use error::{Error, ErrorKind};
#[cfg(any(feature = "csv", feature = "matrix-market"))]
pub use file::read_text;
pub use file::{read, replace_file, write, write_stream};
pub use format::Format;
pub use json::JsonText;
pub use layers::read_layers;
#[cfg(feature = "npy")]
pub use npy::write_codes;
pub use number::{NumberText, parse_number};
pub use options::{Column, Comments, Duplicates, ReadOptions, WriteOptions};
pub use semilink_assoc::{Text, closest};
