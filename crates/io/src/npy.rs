//! NumPy's `.npy`: versions 1 to 3 are read, in either byte order, and version 1 is written.

use std::io::{self, Read, Write};

use npyz::{Endianness, NpyHeader, TypeChar};
use semilink_algebra::ShapeText;
use semilink_kernel::{Buffer, parallel};
use semilink_program::{AnyTensor, C128, Layout, Order, Strided, Typed};

use crate::error::Result;
use crate::format::NPY_MAGIC;
use crate::{AnyArray, Error, ReadOptions};

/// NumPy's own limits.
const LONGEST_HEADER: usize = 10_000;
const HIGHEST_RANK: usize = 64;

/// Values are converted this many bytes at a time, within the cache.
const CHUNK: usize = 128 << 10;

fn ended_early(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::UnexpectedEof { Error::malformed("the file is cut short") } else { error.into() }
}

fn only_numbers() -> Error {
    Error::unsupported("only arrays of plain numbers or booleans can be read").with_help("convert it in NumPy first, as in a.astype(float)")
}

/// The header and its length. It is vetted first, since `npyz` trusts its sizes and nesting.
fn read_header(input: &mut impl Read) -> Result<(NpyHeader, usize)> {
    let mut bytes = vec![0; 12];
    input.read_exact(&mut bytes).map_err(ended_early)?;
    let (text_start, text_len) = match bytes.strip_prefix(NPY_MAGIC) {
        Some(&[1, _, a, b, ..]) => (10, usize::from(u16::from_le_bytes([a, b]))),
        Some(&[2 | 3, _, a, b, c, d]) => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        Some(version) => return Err(Error::unsupported(format!("version {} of the .npy format is not known", version[0]))),
        None => return Err(Error::malformed("this is not a .npy file")),
    };
    if !(2..=LONGEST_HEADER).contains(&text_len) {
        return Err(Error::malformed(format!("the header claims to be {text_len} bytes long")));
    }
    bytes.resize(text_start + text_len, 0);
    input.read_exact(&mut bytes[12..]).map_err(ended_early)?;

    let text = String::from_utf8_lossy(&bytes[text_start..]);
    if text.matches(['(', '[', '{']).count() > 2 {
        return Err(only_numbers());
    }
    let invalid = || Error::malformed("the header is not valid");
    let sides = text.split(['(', ')']).nth(1).ok_or_else(invalid)?.split(',').map(str::trim).filter(|side| !side.is_empty());
    let sides = sides.map(|side| side.parse().map_err(|_| invalid())).collect::<Result<Vec<usize>>>()?;
    if sides.len() > HIGHEST_RANK {
        return Err(invalid());
    }
    Layout::packed(&sides, Order::RowMajor)?;
    Ok((NpyHeader::from_reader(&bytes[..]).map_err(|_| invalid())?, bytes.len()))
}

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
            return Err(Error::malformed(format!("the file is cut short: shape {shape} needs {needed} bytes, but there are {size}")));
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

/// Types that the language lacks are widened to the next that holds all their values.
pub(crate) fn read(mut input: impl Read, size: Option<u64>, options: &ReadOptions) -> Result<AnyArray> {
    let (header, header_len) = read_header(&mut input)?;
    let npyz::DType::Plain(stored) = header.dtype() else { return Err(only_numbers()) };
    let (kind, width) = (stored.type_char(), stored.size_field() as usize);
    let body = Body {
        input,
        shape: header.shape().iter().map(|&side| side as usize).collect(),
        order: if header.order() == npyz::Order::Fortran { Order::ColumnMajor } else { Order::RowMajor },
        size: size.map(|size| size.saturating_sub(header_len as u64)),
        swapped_word: (stored.endianness() == Endianness::Big).then_some(if kind == TypeChar::Complex { width / 2 } else { width }),
    };
    let wanted = options.dtype.map(|dtype| dtype.number().ok_or_else(|| Error::unsupported(format!("numbers cannot be read as {dtype}")))).transpose()?;
    let tensor = match (kind, width) {
        (TypeChar::Bool, 1) => body.read(|[byte]| byte != 0),
        (TypeChar::Int, 1) => body.read(|bytes| i32::from(i8::from_le_bytes(bytes))),
        (TypeChar::Int, 2) => body.read(|bytes| i32::from(i16::from_le_bytes(bytes))),
        (TypeChar::Int, 4) => body.read(i32::from_le_bytes),
        (TypeChar::Int, 8) => body.read(i64::from_le_bytes),
        (TypeChar::Uint, 1) => body.read(|[byte]| i32::from(byte)),
        (TypeChar::Uint, 2) => body.read(|bytes| i32::from(u16::from_le_bytes(bytes))),
        (TypeChar::Uint, 4) => body.read(|bytes| i64::from(u32::from_le_bytes(bytes))),
        (TypeChar::Uint, 8) if wanted.is_some_and(|dtype| !dtype.is_integral()) => body.read(|bytes| u64::from_le_bytes(bytes) as f64),
        (TypeChar::Uint, 8) => body.read(i64::from_le_bytes).and_then(refuse_wrapped),
        (TypeChar::Float, 2) => body.read(|bytes| half::f16::from_le_bytes(bytes).to_f32()),
        (TypeChar::Float, 4) => body.read(f32::from_le_bytes),
        (TypeChar::Float, 8) => body.read(f64::from_le_bytes),
        (TypeChar::Complex, 8) => body.read(|bytes: [u8; 8]| complex(&bytes, |part| f32::from_le_bytes(part).into())),
        (TypeChar::Complex, 16) => body.read(|bytes: [u8; 16]| complex(&bytes, f64::from_le_bytes)),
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

pub(crate) fn write(out: &mut impl Write, array: &AnyArray) -> Result<()> {
    let AnyArray::Dense(tensor) = array else {
        return Err(Error::unsupported(format!(".npy cannot hold a {}", array.kind())).with_help("write dense(A), or use .csv or .mtx"));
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
        AnyTensor::C128(tensor) => write_typed(out, tensor, "<c16", |value| (u128::from(value.im.to_bits()) << 64 | u128::from(value.re.to_bits())).to_le_bytes()),
    }
}

fn write_typed<T: Typed, const N: usize>(out: &mut impl Write, tensor: &Strided<T>, descr: &str, encode: impl Fn(T) -> [u8; N]) -> Result<()> {
    let fortran = !tensor.layout().is_packed(Order::RowMajor) && tensor.layout().is_packed(Order::ColumnMajor);
    let (order, flag) = if fortran { (Order::ColumnMajor, "True") } else { (Order::RowMajor, "False") };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {flag}, 'shape': {}, }}", ShapeText(tensor.layout().shape()));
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
