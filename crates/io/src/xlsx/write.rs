//! Writing sheets. Text is always written as text, so none of it can be a formula.

use rust_xlsxwriter::{Format as Style, Workbook, Worksheet, XlsxError};
use semilink_assoc::table::Cell;
use semilink_kernel::parallel;
use semilink_program::{AnyTensor, Order, Scalar};

use super::{EXACT, SHEET};
use crate::archive::Muffled;
use crate::error::Result;
use crate::records::{Frame, Tensors};
use crate::{AnyArray, Error, Format, Item, NumberText, Part, Sink};

fn refused(error: XlsxError) -> Error {
    match error {
        XlsxError::IoError(error) => error.into(),
        other => Error::unsupported(other.to_string()),
    }
}

pub(crate) fn write(out: &mut Sink<'_>, parts: &[Part]) -> Result<()> {
    let mut workbook = Workbook::new();
    for part in parts {
        let mut sheet =
            Sheet(workbook.add_worksheet_with_constant_memory().map_err(refused)?, Style::new().set_quote_prefix());
        if let Some(name) = part.name() {
            sheet.0.set_name(name).map_err(refused)?;
        }
        // The library's own temporary file is written with no way to report a full disk but a panic.
        crate::contained::catching(|| sheet.write(part.single(Format::Xlsx)?), |reason| Error::unsupported(reason))?;
    }
    let mut out = Muffled::new(out);
    let saved = crate::contained::catching(
        || workbook.save_to_writer(&mut out).map_err(refused),
        |reason| Error::unsupported(reason),
    );
    out.outcome(saved)
}

/// A sheet, and the style that keeps text from becoming a formula even when its cell is edited.
struct Sheet<'a>(&'a mut Worksheet, Style);

fn check_size(rows: usize, cols: usize) -> Result<()> {
    if rows > SHEET[0] || cols > SHEET[1] {
        let message =
            format!("a sheet has at most {} rows and {} columns, but this needs {rows} and {cols}", SHEET[0], SHEET[1]);
        return Err(Error::unsupported(message).with_help("use .csv or .parquet"));
    }
    Ok(())
}

impl Sheet<'_> {
    fn write(&mut self, array: &AnyArray) -> Result<()> {
        if let AnyArray::Dense(tensor) = array {
            return self.write_grid(tensor);
        }
        let frame = match array {
            AnyArray::Table(table) if table.key_name().is_none() => {
                Frame::of(&AnyArray::Table(table.unkeyed()?), Tensors::Grid)?
            }
            _ => Frame::of(array, Tensors::Grid)?,
        };
        check_size(frame.len() + 1, frame.names.len())?;
        frame.names.iter().enumerate().try_for_each(|(col, name)| self.text(0, col, name))?;
        let fields = Vec::from_iter(frame.fields.iter().cloned().map(|field| field.signed()));
        for row in 0..frame.len() {
            parallel::check_cancelled()?;
            for (col, field) in fields.iter().enumerate() {
                match field.column.get(row) {
                    None => {}
                    Some(cell @ (Cell::Text(_) | Cell::Set(_))) => self.text(row + 1, col, &cell.to_string())?,
                    Some(cell) => {
                        if let Item::Number(number) = cell.into() {
                            self.number(row + 1, col, number)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn write_grid(&mut self, tensor: &AnyTensor) -> Result<()> {
        let (rows, cols) = match *tensor.shape() {
            [] => (1, 1),
            [len] => (len, 1),
            [rows, cols] => (rows, cols),
            _ => {
                return Err(Error::unsupported("a sheet cannot hold more than two axes")
                    .with_help("reshape the tensor, or use .npy"));
            }
        };
        check_size(rows, cols)?;
        tensor.to_packed(Order::RowMajor)?.iter().enumerate().try_for_each(|(cell, number)| {
            parallel::check_cancelled()?;
            self.number(cell / cols, cell % cols, number)
        })
    }

    fn text(&mut self, row: usize, col: usize, text: &str) -> Result<()> {
        let written = match text.trim_start().starts_with(['=', '+', '-', '@']) {
            true => self.0.write_string_with_format(row as u32, col as u16, text, &self.1),
            false => self.0.write_string(row as u32, col as u16, text),
        };
        written.map(drop).map_err(|error| refused(error).at("row", row + 1))
    }

    /// A number that a sheet has no exact float for is written as text.
    fn number(&mut self, row: usize, col: usize, number: Scalar) -> Result<()> {
        let written = match number {
            Scalar::Bool(truth) => self.0.write_boolean(row as u32, col as u16, truth),
            Scalar::I64(integer) if !(-EXACT..=EXACT).contains(&integer) => {
                return self.text(row, col, &integer.to_string());
            }
            _ if matches!(number, Scalar::C128(_)) || !number.cast::<f64>().is_finite() => {
                return self.text(row, col, &NumberText(number).to_string());
            }
            _ => self.0.write_number(row as u32, col as u16, number.cast::<f64>()),
        };
        written.map(drop).map_err(refused)
    }
}
