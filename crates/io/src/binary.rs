//! Tensors whose numbers lie side by side in a file, as NumPy, safetensors and `sdf` keep them.

use std::io::{Read, Write};

use semilink_algebra::ShapeText;
use semilink_kernel::{Filler, Unfilled, parallel};
use semilink_program::{AnyTensor, C128, DType, Layout, Order, Strided, Typed, with_tensor};

use crate::error::Result;
use crate::input::Input;
use crate::number::{convert, not_a};
use crate::{AnyArray, Error, Format};

const _: () = assert!(cfg!(target_endian = "little"), "numbers are written as they lie in memory");

/// NumPy's own limit.
pub(crate) const HIGHEST_RANK: usize = 64;

/// Values are converted this many bytes at a time, within the cache.
const CHUNK: usize = 128 << 10;

/// What a thread reads before it looks for more work: two huge pages.
const SHARE: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
    /// The first bytes of a float of twice the width: `bfloat16` and `float8_e5m2`.
    Truncated,
    /// `float8_e4m3fn`.
    TinyFloat,
}

/// How a file keeps one number.
#[derive(Clone, Copy)]
pub(crate) struct Element {
    pub kind: Kind,
    pub width: usize,
    pub big_endian: bool,
}

/// The bytes from a tensor's first number on.
pub(crate) enum Body<'a> {
    /// A file, and the offset in it.
    At(&'a Input, u64),
    /// A stream, and the bytes that are left in it.
    Stream(&'a mut dyn Read, u64),
}

/// What a header says about a tensor.
pub(crate) struct Stored {
    pub element: Element,
    pub shape: Vec<usize>,
    pub order: Order,
}

pub(crate) fn only_numbers() -> Error {
    Error::unsupported("only arrays of plain numbers or booleans can be read")
        .with_help("convert it in NumPy first, as in a.astype(float)")
}

type Decode<'a, T> = &'a (dyn Fn(&[u8], &mut Filler<'_, T>) + Sync);

/// Like [`Input::fill`].
type Take<T> = fn(&Input, u64, &mut Filler<'_, T>) -> Result<bool>;

impl Stored {
    /// The bytes that its numbers take.
    pub fn size(&self) -> u128 {
        self.shape.iter().fold(self.element.width as u128, |size, &side| size.saturating_mul(side as u128))
    }

    /// Types that the language lacks are widened to the next that holds all their values.
    pub fn read(&self, body: Body<'_>, wanted: Option<DType>) -> Result<AnyTensor> {
        if self.shape.len() > HIGHEST_RANK {
            return Err(Error::unsupported(format!("a tensor in a file has at most {HIGHEST_RANK} axes")));
        }
        let tensor = match (self.element.kind, self.element.width) {
            (Kind::Bool, 1) => self.decoded(body, |[byte]| byte != 0),
            (Kind::Signed, 1) => self.decoded(body, |bytes| i32::from(i8::from_le_bytes(bytes))),
            (Kind::Signed, 2) => self.decoded(body, |bytes| i32::from(i16::from_le_bytes(bytes))),
            (Kind::Signed, 4) => self.native::<i32>(body),
            (Kind::Signed, 8) => self.native::<i64>(body),
            (Kind::Unsigned, 1) => self.decoded(body, |[byte]| i32::from(byte)),
            (Kind::Unsigned, 2) => self.decoded(body, |bytes| i32::from(u16::from_le_bytes(bytes))),
            (Kind::Unsigned, 4) => self.decoded(body, |bytes| i64::from(u32::from_le_bytes(bytes))),
            (Kind::Unsigned, 8) if wanted.is_some_and(|dtype| !dtype.is_integral()) => {
                self.decoded(body, |bytes| u64::from_le_bytes(bytes) as f64)
            }
            (Kind::Unsigned, 8) => self.native::<i64>(body).and_then(refuse_wrapped),
            (Kind::Float, 2) => self.decoded(body, |bytes| widen_half(u16::from_le_bytes(bytes))),
            (Kind::Float, 4) => self.native::<f32>(body),
            (Kind::Float, 8) => self.native::<f64>(body),
            (Kind::Truncated, 1) => self.decoded(body, |[byte]| widen_half(u16::from(byte) << 8)),
            (Kind::Truncated, 2) => self.decoded(body, |[low, high]| f32::from_le_bytes([0, 0, low, high])),
            (Kind::TinyFloat, 1) => self.decoded(body, |[byte]| widen_tiny(byte)),
            (Kind::Complex, 8) => self.decoded(body, widen_complex),
            (Kind::Complex, 16) => self.native::<C128>(body),
            _ => Err(only_numbers()),
        }?;
        convert(tensor, wanted)
    }

    fn decoded<T: Typed, const N: usize>(
        &self,
        body: Body<'_>,
        decode: impl Fn([u8; N]) -> T + Sync,
    ) -> Result<AnyTensor> {
        self.tensor(body, |_, _, _| Ok(false), &|bytes, values| {
            let (encoded, _) = bytes.as_chunks::<N>();
            values.extend_with(encoded.len(), |i| decode(encoded[i]));
        })
    }

    /// Numbers of a type that we have, which need no decoding but for their byte order.
    fn native<T: Typed + bytemuck::Pod>(&self, body: Body<'_>) -> Result<AnyTensor> {
        let width = size_of::<T>();
        self.tensor::<T>(body, Input::fill, &|bytes, values| {
            values.extend_with(bytes.len() / width, |i| bytemuck::pod_read_unaligned(&bytes[i * width..][..width]));
        })
    }

    fn tensor<T: Typed>(&self, body: Body<'_>, take: Take<T>, decode: Decode<'_, T>) -> Result<AnyTensor> {
        let (Element { kind, width, big_endian }, size) = (self.element, self.size());
        let what = || format!("shape {}", ShapeText(&self.shape));
        match body {
            Body::At(input, offset) => drop(input.require(offset, size, what())?),
            Body::Stream(_, left) if size > left.into() => {
                return Err(Error::malformed(format!(
                    "it is cut short: {} needs {size} bytes, but there are {left}",
                    what()
                )));
            }
            Body::Stream(..) => {}
        }
        let cells = Layout::packed(&self.shape, self.order)?.cells();
        let fill = |stream: &mut dyn Read, count: usize, values: &mut Filler<'_, T>, bytes: &mut Vec<u8>| {
            for chunk in parallel::chunks(0..count, CHUNK / width) {
                parallel::check_cancelled()?;
                bytes.resize(chunk.len() * width, 0);
                stream.read_exact(bytes).map_err(|error| Error::from(error).in_damaged_stream())?;
                if big_endian {
                    bytes
                        .chunks_exact_mut(if kind == Kind::Complex { width / 2 } else { width })
                        .for_each(<[u8]>::reverse);
                }
                decode(bytes, values);
            }
            Result::Ok(())
        };
        let mut values = Unfilled::new(cells)?;
        match body {
            Body::Stream(stream, _) => {
                values.split([cells]).try_for_each(|mut values| fill(stream, cells, &mut values, &mut Vec::new()))?;
            }
            Body::At(input, offset) => {
                let shares = parallel::chunks(0..cells, SHARE / size_of::<T>());
                let parts = shares.clone().zip(values.split(shares.map(|share| share.len())));
                parallel::run_parts(parallel::threads_for(cells), parts, |parts| {
                    let mut bytes = Vec::new();
                    for (share, mut values) in parts {
                        let start = offset + (share.start * width) as u64;
                        if big_endian || !take(input, start, &mut values)? {
                            fill(&mut input.part(start..u64::MAX).reader(), share.len(), &mut values, &mut bytes)?;
                        }
                    }
                    Result::Ok(())
                })?;
            }
        }
        Ok(Strided::packed(values.finish(), &self.shape, self.order)?.into())
    }
}

fn widen_complex([a, b, c, d, im @ ..]: [u8; 8]) -> C128 {
    C128::new(f32::from_le_bytes([a, b, c, d]).into(), f32::from_le_bytes(im).into())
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

/// The same for a float with four bits of exponent and three of fraction, which has no infinity.
fn widen_tiny(bits: u8) -> f32 {
    let magnitude =
        if bits & 0x7f == 0x7f { f32::NAN } else { f32::from_bits(u32::from(bits & 0x7f) << 20) * 2f32.powi(120) };
    if bits >> 7 == 1 { -magnitude } else { magnitude }
}

fn refuse_wrapped(tensor: AnyTensor) -> Result<AnyTensor> {
    match tensor.to_typed::<i64>()?.buffer().iter().find(|&&value| value < 0) {
        Some(value) => Err(not_a(&value.cast_unsigned().to_string(), tensor.dtype())),
        None => Ok(tensor),
    }
}

/// The array, for a format that holds only tensors.
pub(crate) fn as_tensor(array: &AnyArray, format: Format) -> Result<&AnyTensor> {
    match array {
        AnyArray::Dense(tensor) if tensor.shape().len() <= HIGHEST_RANK => Ok(tensor),
        AnyArray::Dense(_) => Err(Error::unsupported(format!("{format} cannot hold more than {HIGHEST_RANK} axes"))),
        _ => Err(Error::unsupported(format!("{format} cannot hold a {}", array.kind()))
            .with_help("write dense(A), or use .parquet, which holds any array")),
    }
}

/// Writes the numbers, little-endian.
pub(crate) fn write_cells(out: &mut dyn Write, tensor: &AnyTensor, order: Order) -> Result<()> {
    with_tensor!(tensor, tensor => match tensor.as_slice(order) {
        Some(cells) => Ok(out.write_all(bytemuck::cast_slice(cells))?),
        None => Ok(out.write_all(bytemuck::cast_slice(tensor.to_packed(order)?.buffer()))?),
    })
}
