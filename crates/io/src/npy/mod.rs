//! NumPy's `.npy` and `.npz`, and SciPy's sparse arrays in `.npz`.
//!
//! Versions 1 to 3 are read, in either byte order, and version 1 is written.

mod archive;
mod header;
mod scipy;

use std::io::Write;

pub(crate) use archive::{read as read_archive, write as write_archive};
use header::Header;
use semilink_program::{AnyTensor, DType, Order};

use crate::binary::{Body, as_tensor, write_cells};
use crate::contents::Notes;
use crate::error::Result;
use crate::input::Input;
use crate::{AnyArray, Format, ReadOptions};

pub(crate) fn read(input: &Input, options: &ReadOptions, notes: &Notes) -> Result<AnyArray> {
    let header = Header::read(&mut input.reader()).map_err(|error| error.at_byte(0))?;
    let (stored, start) = (header.stored()?, header.len as u64);
    let tensor = stored.read(Body::At(input, start), options.number_type()?)?;
    notes.guess("stored as", &header.descr);
    let end = start + stored.size() as u64;
    if end < input.len() {
        let message = format!("the {} bytes after the array were not read", input.len() - end);
        notes.warn(crate::Error::malformed(message).at_byte(end));
    }
    Ok(AnyArray::Dense(tensor))
}

pub(crate) fn write(out: &mut dyn Write, array: &AnyArray) -> Result<()> {
    write_tensor(out, as_tensor(array, Format::Npy)?)
}

fn write_tensor(out: &mut dyn Write, tensor: &AnyTensor) -> Result<()> {
    let descr = match tensor.dtype() {
        DType::Bool => "|b1",
        DType::I32 => "<i4",
        DType::I64 => "<i8",
        DType::F32 => "<f4",
        DType::F64 => "<f8",
        DType::C128 => "<c16",
    };
    let fortran = !tensor.layout().is_packed(Order::RowMajor) && tensor.layout().is_packed(Order::ColumnMajor);
    let order = if fortran { Order::ColumnMajor } else { Order::RowMajor };
    header::write(out, descr, tensor.shape(), order)?;
    write_cells(out, tensor, order)
}

/// Writes small codes as a vector of `int8`, a type that no tensor of ours has.
pub fn write_codes(out: &mut dyn Write, codes: &[i8]) -> Result<()> {
    header::write(out, "|i1", &[codes.len()], Order::RowMajor)?;
    Ok(out.write_all(bytemuck::cast_slice(codes))?)
}
