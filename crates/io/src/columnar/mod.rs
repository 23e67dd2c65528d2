//! Parquet and Arrow, which both go through Arrow's arrays.

mod batches;
mod cells;
mod columns;
mod ipc;
mod pages;
mod parquet;

use std::io;

use arrow_schema::ArrowError;
pub(crate) use ipc::{read as read_arrow, write as write_arrow};

pub(crate) use self::parquet::{read as read_parquet, write as write_parquet};
use crate::Error;

/// The key of an array's description in a file's metadata.
const DESCRIPTION: &str = "semilink";

fn arrow_error(error: ArrowError) -> Error {
    match error {
        ArrowError::IoError(_, error) => Error::from(error).in_damaged_stream(),
        ArrowError::ExternalError(error) => external_error(error),
        other => Error::damaged(other),
    }
}

fn external_error(error: Box<dyn std::error::Error + Send + Sync>) -> Error {
    error.downcast::<io::Error>().map_or_else(Error::damaged, |error| Error::from(*error).in_damaged_stream())
}
