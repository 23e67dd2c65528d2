//! Reading the values.

use std::io::Read;

use semilink_algebra::ShapeText;
use semilink_kernel::{Buffer, parallel};
use semilink_program::{AnyTensor, C128, Order, Strided, Typed};

use super::CHUNK;
use super::header::{Header, ended_early, only_numbers};
use crate::error::Result;
use crate::{AnyArray, Error, ReadOptions};

struct Body<R> {
    input: R,
    shape: Vec<usize>,
    order: Order,
    /// The bytes left in the file, if that is known.
    size: Option<u64>,
    /// The length of the words whose bytes must be reversed, if any must.
    swapped_word: Option<usize>,
}

impl<R: Read> Body<R> {
    fn read<T: Typed, const N: usize>(mut self, decode: impl Fn([u8; N]) -> T) -> Result<AnyTensor> {
        let cells: usize = self.shape.iter().product();
        if let Some(size) = self.size.filter(|&size| u128::from(size) < cells as u128 * N as u128) {
            let (shape, needed) = (ShapeText(&self.shape), cells as u128 * N as u128);
            return Err(Error::malformed(format!(
                "the file is cut short: shape {shape} needs {needed} bytes, but there are {size}"
            )));
        }
        let mut values = Buffer::with_capacity(cells)?;
        let mut bytes = vec![0; CHUNK.min(cells * N)];
        for chunk in parallel::chunks(0..cells, CHUNK / N) {
            parallel::check_cancelled()?;
            let bytes = &mut bytes[..chunk.len() * N];
            self.input.read_exact(bytes).map_err(ended_early)?;
            if let Some(word) = self.swapped_word {
                bytes.chunks_exact_mut(word).for_each(<[u8]>::reverse);
            }
            let (encoded, _) = bytes.as_chunks::<N>();
            values.extend_with(encoded.len(), |i| decode(encoded[i]));
        }
        Ok(Strided::packed(values, &self.shape, self.order)?.into())
    }
}

fn complex<const HALF: usize>(bytes: &[u8], decode: impl Fn([u8; HALF]) -> f64) -> C128 {
    let (parts, _) = bytes.as_chunks::<HALF>();
    C128::new(decode(parts[0]), decode(parts[1]))
}

/// The value of a 16-bit float. Its fields move into place, and a product corrects the exponent.
fn widen_half(bits: u16) -> f32 {
    let fields = u32::from(bits & 0x7fff) << 13;
    let magnitude = if bits & 0x7c00 == 0x7c00 {
        f32::from_bits(fields | 0x7f80_0000)
    } else {
        f32::from_bits(fields) * 2f32.powi(112)
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

/// Types that the language lacks are widened to the next that holds all their values.
pub(crate) fn read(mut input: impl Read, size: Option<u64>, options: &ReadOptions) -> Result<AnyArray> {
    let Header { len, shape, order, kind, width, big_endian } = Header::read(&mut input)?;
    let swapped_word = big_endian.then_some(if kind == b'c' { width / 2 } else { width });
    let body = Body { input, shape, order, size: size.map(|size| size.saturating_sub(len as u64)), swapped_word };
    let wanted = options.number_type()?;
    let tensor = match (kind, width) {
        (b'b', 1) => body.read(|[byte]| byte != 0),
        (b'i', 1) => body.read(|bytes| i32::from(i8::from_le_bytes(bytes))),
        (b'i', 2) => body.read(|bytes| i32::from(i16::from_le_bytes(bytes))),
        (b'i', 4) => body.read(i32::from_le_bytes),
        (b'i', 8) => body.read(i64::from_le_bytes),
        (b'u', 1) => body.read(|[byte]| i32::from(byte)),
        (b'u', 2) => body.read(|bytes| i32::from(u16::from_le_bytes(bytes))),
        (b'u', 4) => body.read(|bytes| i64::from(u32::from_le_bytes(bytes))),
        (b'u', 8) if wanted.is_some_and(|dtype| !dtype.is_integral()) => {
            body.read(|bytes| u64::from_le_bytes(bytes) as f64)
        }
        (b'u', 8) => body.read(i64::from_le_bytes).and_then(refuse_wrapped),
        (b'f', 2) => body.read(|bytes| widen_half(u16::from_le_bytes(bytes))),
        (b'f', 4) => body.read(f32::from_le_bytes),
        (b'f', 8) => body.read(f64::from_le_bytes),
        (b'c', 8) => body.read(|bytes: [u8; 8]| complex(&bytes, |part| f32::from_le_bytes(part).into())),
        (b'c', 16) => body.read(|bytes: [u8; 16]| complex(&bytes, f64::from_le_bytes)),
        _ => Err(only_numbers()),
    }?;
    Ok(AnyArray::Dense(crate::number::convert(tensor, wanted)?))
}

fn refuse_wrapped(tensor: AnyTensor) -> Result<AnyTensor> {
    match tensor.to_typed::<i64>()?.buffer().iter().find(|&&value| value < 0) {
        Some(value) => Err(crate::number::not_a(&value.cast_unsigned().to_string(), tensor.dtype())),
        None => Ok(tensor),
    }
}
