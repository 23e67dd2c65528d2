//! Text in columns: CSV, TSV and edge lists.

mod columns;
mod dialect;
mod guard;
mod read;
mod records;
mod values;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
