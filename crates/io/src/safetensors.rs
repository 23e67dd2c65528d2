//! safetensors: the length of a JSON header, the header, and the tensors' numbers one after another.

use std::io::Write;

use safetensors::tensor::{Dtype, Metadata, TensorInfo};
use semilink_program::{DType, Order};

use crate::binary::{Body, Element, Kind, Stored, as_tensor, write_cells};
use crate::contents::{Notes, chosen};
use crate::error::Result;
use crate::input::Input;
use crate::{AnyArray, Error, Format, Part, ReadOptions};

/// Parsing a header takes many times its size in memory. This much names some 200,000 tensors.
const LONGEST_HEADER: u64 = 16 << 20;

fn kind_of(dtype: Dtype) -> Result<Kind> {
    Ok(match dtype {
        Dtype::BOOL => Kind::Bool,
        Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64 => Kind::Signed,
        Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64 => Kind::Unsigned,
        Dtype::F16 | Dtype::F32 | Dtype::F64 => Kind::Float,
        Dtype::BF16 | Dtype::F8_E5M2 => Kind::Truncated,
        Dtype::F8_E4M3 => Kind::TinyFloat,
        Dtype::C64 => Kind::Complex,
        other => return Err(Error::unsupported(format!("numbers of the type {other:?} cannot be read"))),
    })
}

pub(crate) fn read(input: &Input, options: &ReadOptions, notes: &Notes) -> Result<Vec<Part>> {
    let mut len = [0; 8];
    input.read_at(0, &mut len)?;
    let header = input.require(8, u64::from_le_bytes(len).into(), "the header")?;
    if header.len() > LONGEST_HEADER {
        return Err(Error::unsupported(format!("the header is longer than {LONGEST_HEADER} bytes")).at_byte(0));
    }
    let metadata: Metadata = crate::contained::contained(|| {
        serde_json::from_slice(&header.to_vec()?)
            .map_err(|error| Error::damaged(format_args!("in its header, {error}")))
    })
    .map_err(|error| error.at_byte(8))?;
    let start = 8 + header.len();
    let end = start + input.require(start, metadata.data_len() as u128, "its header")?.len();
    if end < input.len() {
        return Err(Error::damaged("it goes on after its last tensor").at_byte(end));
    }
    let mut tensors = Vec::from_iter(metadata.tensors());
    tensors.sort_by(|a, b| (a.1.data_offsets, &a.0).cmp(&(b.1.data_offsets, &b.0)));
    let part = |i: usize| {
        let (name, TensorInfo { dtype, shape, data_offsets }) = &tensors[i];
        notes.in_part(Format::Safetensors, name, || {
            let element = Element { kind: kind_of(*dtype)?, width: dtype.bitsize() / 8, big_endian: false };
            let stored = Stored { element, shape: shape.clone(), order: Order::RowMajor };
            let tensor = stored.read(Body::At(input, start + data_offsets.0 as u64), options.number_type()?)?;
            Ok(Part::new(name, AnyArray::Dense(tensor)))
        })
    };
    let names = Vec::from_iter(tensors.iter().map(|(name, _)| name));
    chosen(&names, options.name.as_ref(), Format::Safetensors)?.into_iter().map(part).collect()
}

pub(crate) fn write(out: &mut dyn Write, parts: &[Part]) -> Result<()> {
    let mut tensors = Vec::new();
    for part in parts {
        let (name, tensor) =
            (part.name().unwrap_or("data"), as_tensor(part.single(Format::Safetensors)?, Format::Safetensors)?);
        let dtype = match tensor.dtype() {
            _ if name == "__metadata__" => {
                return Err(Error::unsupported("safetensors reserves the name __metadata__"));
            }
            DType::Bool => Dtype::BOOL,
            DType::I32 => Dtype::I32,
            DType::I64 => Dtype::I64,
            DType::F32 => Dtype::F32,
            DType::F64 => Dtype::F64,
            DType::C128 => return Err(Error::unsupported("safetensors cannot hold complex128").with_help("use .npz")),
        };
        tensors.push((name, dtype, tensor));
    }
    // With the widest first, each is aligned for a reader that maps the file.
    tensors.sort_by_key(|(_, dtype, _)| std::cmp::Reverse(dtype.bitsize()));
    let (mut infos, mut end) = (Vec::new(), 0);
    for &(name, dtype, tensor) in &tensors {
        let data_offsets = (end, end + tensor.layout().cells() * (dtype.bitsize() / 8));
        infos.push((name.to_owned(), TensorInfo { dtype, shape: tensor.shape().to_vec(), data_offsets }));
        end = data_offsets.1;
    }
    let metadata = Metadata::new(None, infos).map_err(|error| Error::unsupported(error.to_string()))?;
    let mut header = serde_json::to_vec(&metadata).map_err(|error| Error::unsupported(error.to_string()))?;
    header.resize(header.len().next_multiple_of(8), b' ');
    out.write_all(&(header.len() as u64).to_le_bytes())?;
    out.write_all(&header)?;
    tensors.into_iter().try_for_each(|(.., tensor)| write_cells(out, tensor, Order::RowMajor))
}
