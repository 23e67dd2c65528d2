//! Excel workbooks. A sheet is read as the same cells in a CSV file would be, except that text stays text.

mod read;
mod rows;
mod sheet;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

/// The most rows and columns of a sheet.
const SHEET: [usize; 2] = [1 << 20, 1 << 14];

/// Every number in a sheet is a float, which holds each integer up to this.
const EXACT: i64 = 1 << 53;
