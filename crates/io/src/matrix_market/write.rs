//! Writing. The symmetry is always `general`: every entry is listed.

use std::io::Write;

use semilink_program::{DType, Scalar};

use super::GRAPHBLAS_TYPES;
use crate::error::Result;
use crate::{AnyArray, Error, Label, NumberText};

pub(crate) fn write(out: &mut impl Write, array: &AnyArray) -> Result<()> {
    let shape = array.shape();
    let (Some(dtype), 1 | 2) = (array.value_type().number(), shape.len()) else {
        return Err(Error::unsupported(format!(
            "Matrix Market holds vectors and matrices of numbers, not a {array:?}"
        ))
        .with_help("use .npy, .csv or .json"));
    };
    let sides = shape.iter().map(u64::to_string).collect::<Vec<_>>().join(" ");
    match array {
        AnyArray::Dense(tensor) => {
            write_banner(out, shape.len(), "array", dtype)?;
            writeln!(out, "{sides}")?;
            tensor.view(tensor.layout().transposed()).iter().try_for_each(|value| write_value(out, value))
        }
        AnyArray::Sparse(array) if !array.rows().has_keys() && !array.cols().has_keys() => {
            write_banner(out, shape.len(), "coordinate", dtype)?;
            writeln!(out, "{sides} {}", array.pattern().nnz())?;
            for ((row, col), value) in array.pattern().cells().zip(array.cells().number_vector("Matrix Market")?.iter())
            {
                for label in [array.rows().get(row), array.cols().get(col)] {
                    if let Some(Label::Integer(position)) = label {
                        write!(out, "{} ", position + 1)?;
                    }
                }
                write_value(out, value)?;
            }
            Ok(())
        }
        _ => Err(Error::unsupported("Matrix Market cannot hold keys")
            .with_help("use .csv to keep them, or write sparse(A) to number them in order")),
    }
}

fn write_banner(out: &mut impl Write, rank: usize, format: &str, dtype: DType) -> Result<()> {
    let field = match dtype {
        DType::Bool | DType::I32 | DType::I64 => "integer",
        DType::F32 | DType::F64 => "real",
        DType::C128 => "complex",
    };
    writeln!(out, "%%MatrixMarket {} {format} {field} general", if rank == 1 { "vector" } else { "matrix" })?;
    // To other readers this is a comment. It lets the narrower types come back as they were.
    if let Some((name, DType::Bool | DType::I32 | DType::F32)) =
        GRAPHBLAS_TYPES.into_iter().find(|&(_, known)| known == dtype)
    {
        writeln!(out, "%%GraphBLAS type {name}")?;
    }
    Ok(())
}

fn write_value(out: &mut impl Write, value: Scalar) -> Result<()> {
    Ok(match value {
        Scalar::Bool(truth) => writeln!(out, "{}", u8::from(truth)),
        Scalar::C128(value) => writeln!(out, "{} {}", NumberText(value.re.into()), NumberText(value.im.into())),
        _ => writeln!(out, "{}", NumberText(value)),
    }?)
}
