//! Text in columns: CSV, TSV and edge lists.
//!
//! A scan turns the wanted fields into columns. The quick one streams blocks to every thread, and gives
//! up on anything unusual. The plain one then reads the whole text, and is the one that reports faults.

mod assemble;
mod blocks;
mod columns;
mod dialect;
mod guard;
mod layout;
mod plain;
mod quick;
mod read;
mod records;
mod split;
mod values;
mod write;

pub(crate) use read::read;
pub use values::stray_text;
pub(crate) use write::write;
