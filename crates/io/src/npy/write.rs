//! Writing version 1, little-endian.

use std::io::Write;

use semilink_algebra::{Error as ArrayError, ShapeText};
use semilink_kernel::Buffer;
use semilink_program::{AnyTensor, Order, Strided, Typed};

use super::{CHUNK, HIGHEST_RANK};
use crate::error::Result;
use crate::format::NPY_MAGIC;
use crate::{AnyArray, Error};

pub(crate) fn write(out: &mut impl Write, array: &AnyArray) -> Result<()> {
    let AnyArray::Dense(tensor) = array else {
        return Err(Error::unsupported(format!(".npy cannot hold a {}", array.kind()))
            .with_help("write dense(A), or use .csv or .mtx"));
    };
    if tensor.shape().len() > HIGHEST_RANK {
        return Err(Error::unsupported(format!(".npy cannot hold more than {HIGHEST_RANK} axes")));
    }
    match tensor {
        AnyTensor::Bool(tensor) => write_typed(out, tensor, "|b1", |truth| [u8::from(truth)]),
        AnyTensor::I32(tensor) => write_typed(out, tensor, "<i4", i32::to_le_bytes),
        AnyTensor::I64(tensor) => write_typed(out, tensor, "<i8", i64::to_le_bytes),
        AnyTensor::F32(tensor) => write_typed(out, tensor, "<f4", f32::to_le_bytes),
        AnyTensor::F64(tensor) => write_typed(out, tensor, "<f8", f64::to_le_bytes),
        AnyTensor::C128(tensor) => write_typed(out, tensor, "<c16", |value| {
            (u128::from(value.im.to_bits()) << 64 | u128::from(value.re.to_bits())).to_le_bytes()
        }),
    }
}

/// Writes small codes as a vector of `int8`, a type that no tensor of ours has.
pub fn write_codes(mut out: &mut dyn Write, codes: &[i8]) -> Result<()> {
    let values = Buffer::from_fn(codes.len(), |place| i32::from(codes[place])).map_err(ArrayError::from)?;
    write_typed(&mut out, &Strided::packed(values, &[codes.len()], Order::RowMajor)?, "|i1", |code| [code as u8])
}

fn write_typed<T: Typed, const N: usize>(
    out: &mut impl Write,
    tensor: &Strided<T>,
    descr: &str,
    encode: impl Fn(T) -> [u8; N],
) -> Result<()> {
    let fortran = !tensor.layout().is_packed(Order::RowMajor) && tensor.layout().is_packed(Order::ColumnMajor);
    let (order, flag) = if fortran { (Order::ColumnMajor, "True") } else { (Order::RowMajor, "False") };
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {flag}, 'shape': {}, }}", ShapeText(tensor.layout().shape()));
    // With the magic, version, length and line break, the header fills a multiple of 64 bytes.
    let padded = (header.len() + 11).next_multiple_of(64) - 11;
    out.write_all(&[NPY_MAGIC, &[1, 0], &(padded as u16 + 1).to_le_bytes()].concat())?;
    writeln!(out, "{header:padded$}")?;

    let mut bytes = Vec::new();
    for values in tensor.to_packed(order)?.buffer().chunks(CHUNK / N) {
        bytes.clear();
        bytes.extend(values.iter().map(|&value| encode(value)));
        out.write_all(bytes.as_flattened())?;
    }
    Ok(())
}
