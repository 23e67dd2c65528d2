//! Text in columns: CSV, TSV and edge lists.
//!
//! A scan turns the wanted fields into columns. The quick one streams blocks to every thread, and gives
//! up on anything unusual. The plain one then reads the whole text, and is the one that reports faults.

mod blocks;
mod dialect;
mod guard;
mod layout;
mod plain;
mod quick;
mod read;
mod records;
mod split;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
