//! SciPy's sparse arrays, as `save_npz` keeps them: `format`, `shape`, `data`, and the members that place the data.

use semilink_algebra::Error as ArrayError;
use semilink_kernel::Buffer;
use semilink_program::{AnyTensor, C128, Order, Scalar, Strided};
use semilink_sparse::csr::tabulate;

use super::archive::{Members, Writer};
use super::header;
use crate::contents::Notes;
use crate::error::{ErrorKind, Result};
use crate::number::convert;
use crate::positions::{self, Places};
use crate::{AnyLabels, AnySparse, Duplicates, Error, ReadOptions};

pub(super) fn is_sparse(names: &[String]) -> bool {
    let has = |name: &str| names.iter().any(|known| known == name);
    ["format", "shape", "data"].into_iter().all(has) && ["indptr", "row", "coords", "offsets"].into_iter().any(has)
}

fn misfit(what: &str) -> Error {
    Error::damaged(format_args!("the sparse array's {what}"))
}

impl Members<'_> {
    fn number_of(&self, name: &str) -> Result<usize> {
        self.names.iter().position(|known| known == name).ok_or_else(|| misfit(&format!("{name:?} is missing")))
    }

    fn integers(&mut self, name: &str) -> Result<Vec<i64>> {
        let tensor = self.tensor(self.number_of(name)?, None)?;
        if !tensor.dtype().is_integral() {
            return Err(misfit(&format!("{name:?} are not integers")));
        }
        semilink_kernel::check_memory(tensor.layout().cells() as u128, 24)?;
        Ok(tensor.to_typed::<i64>()?.to_packed(Order::RowMajor)?.buffer().to_vec())
    }

    /// Bytes, or in old files UTF-32.
    fn format(&mut self) -> Result<String> {
        self.read(self.number_of("format")?, |_, stream, left| {
            let mut bytes = vec![0; left.min(64) as usize];
            stream.read_exact(&mut bytes).map_err(|error| Error::from(error).in_damaged_stream())?;
            Ok(bytes.into_iter().filter(|&byte| byte != 0).map(char::from).collect())
        })
    }

    /// For each of `count` items, the line that `indptr` puts it in, and its index.
    fn compressed(&mut self, count: usize) -> Result<[Vec<i64>; 2]> {
        let (offsets, indices) = (self.integers("indptr")?, self.integers("indices")?);
        let ends = (offsets.first(), offsets.last());
        if !offsets.is_sorted() || ends != (Some(&0), Some(&(count as i64))) || indices.len() != count {
            return Err(misfit("indptr, indices and data do not fit together"));
        }
        let lines = offsets.windows(2).zip(0..).flat_map(|(ends, line)| (ends[0]..ends[1]).map(move |_| line));
        Ok([lines.collect(), indices])
    }
}

pub(super) fn read(members: &mut Members<'_>, options: &ReadOptions, notes: &Notes) -> Result<AnySparse> {
    let (format, shape) = (members.format()?, members.integers("shape")?);
    let shape = shape.into_iter().map(u64::try_from).collect::<std::result::Result<Vec<_>, _>>();
    let shape = shape.map_err(|_| misfit("shape is negative"))?;
    let data = members.tensor(members.number_of("data")?, options.number_type()?)?;
    let (count, mut values) = (data.layout().cells(), data.reshape(&[-1], Order::RowMajor).unwrap_or(data.clone()));
    semilink_kernel::check_memory(count as u128, 48)?;
    let axes: Vec<Vec<i64>> = match (&*format, &shape[..], data.shape()) {
        ("csr", [_], [_]) => members.compressed(count)?.into_iter().skip(1).collect(),
        ("csr", [_, _], [_]) => members.compressed(count)?.into(),
        ("csc", [_, _], [_]) => members.compressed(count)?.into_iter().rev().collect(),
        ("coo", [_] | [_, _], [_]) if members.number_of("coords").is_ok() => {
            let all = members.integers("coords")?;
            (0..shape.len()).map(|axis| all.iter().skip(axis * count).take(count).copied().collect()).collect()
        }
        ("coo", [_], [_]) => vec![members.integers("col")?],
        ("coo", [_, _], [_]) => vec![members.integers("row")?, members.integers("col")?],
        ("bsr", [_, _], &[blocks, height, width]) => {
            let [rows, cols] = members.compressed(blocks)?;
            let place = |blocks: &[i64], side: usize, step: usize| {
                let at = |i: usize| {
                    blocks[i / (height * width)].saturating_mul(side as i64).saturating_add((i / step % side) as i64)
                };
                (0..count).map(at).collect()
            };
            vec![place(&rows, height, width), place(&cols, width, 1)]
        }
        ("dia", &[height, width], &[diagonals, len]) => {
            let offsets = members.integers("offsets")?;
            if offsets.len() != diagonals {
                return Err(misfit("offsets and data do not fit together"));
            }
            // A diagonal is padded with zeros, so there they stand for no entry.
            let cell = |i: usize| (((i % len) as i64).saturating_sub(offsets[i / len]), (i % len) as i64);
            let is_entry = |&(i, value): &(usize, Scalar)| {
                (cell(i).0 as u64) < height && (cell(i).1 as u64) < width && value.cast::<C128>() != C128::ZERO
            };
            let kept = Vec::from_iter(values.iter().enumerate().filter(is_entry).map(|(i, _)| i as i128));
            values = values.take(0, &kept)?;
            <[_; 2]>::from(kept.iter().map(|&i| cell(i as usize)).unzip::<_, _, Vec<_>, Vec<_>>()).into()
        }
        (_, [] | [_, _, _, ..], _) => return Err(Error::unsupported("a sparse array has one axis or two")),
        _ => return Err(misfit(&format!("format {format:?} is unknown, or does not fit its data"))),
    };
    if axes.iter().any(|axis| axis.len() != values.layout().cells()) {
        return Err(misfit("positions and data differ in length"));
    }
    notes.guess("stored as", format!("SciPy's {format}"));
    let build = |rule| positions::build(Places::covering(&shape, &axes)?, &values, rule);
    // To SciPy, an entry that is listed twice is the sum.
    let array = match build(options.duplicates).map_err(Error::from) {
        Err(error) if matches!(error.kind(), ErrorKind::Array(ArrayError::Duplicate { .. })) => {
            build(Some(Duplicates::Sum))?
        }
        outcome => outcome?,
    };
    positions::with_numbers(&array, |numbers| convert(numbers, options.number_type()?))
}

/// Compressed rows, or coordinates for a vector and where most rows are empty.
pub(super) fn write(writer: &mut Writer<'_>, array: &AnySparse) -> Result<()> {
    let (shape, nnz) = (array.shape(), array.pattern().nnz());
    let has_keys = array.rows().has_keys() || array.cols().has_keys();
    if has_keys || array.cells().value_type().number().is_none() || shape.iter().any(|&side| side > i64::MAX as u64) {
        return Err(Error::unsupported("SciPy's sparse arrays hold only numbers, at positions below 2⁶³")
            .with_help("use .parquet, which holds any array, or write sparse(A) to number the keys in order"));
    }
    let is_narrow = shape.iter().all(|&side| side <= i32::MAX as u64) && nnz <= i32::MAX as usize;
    let indices = |count: usize, index: &(dyn Fn(usize) -> u64 + Sync)| match is_narrow {
        true => Result::Ok(AnyTensor::from(Strided::vector(tabulate(count, |i| index(i) as i32)?.into()))),
        false => Ok(Strided::vector(tabulate(count, |i| index(i) as i64)?.into()).into()),
    };
    let rows = array.pattern().compressed()?;
    let cols = indices(nnz, &|entry| positions::at(array.cols(), rows.indices()[entry] as usize))?;
    let format = if matches!(array.rows(), AnyLabels::Absent) {
        writer.tensor("coords", &cols.reshape(&[1, nnz as i128], Order::RowMajor)?)?;
        "coo"
    } else if rows.rows() as u64 == shape[0] {
        writer.tensor("indices", &cols)?;
        writer.tensor("indptr", &indices(rows.rows() + 1, &|row| rows.offsets()[row] as u64)?)?;
        "csr"
    } else {
        writer.tensor("row", &indices(nnz, &|entry| positions::at(array.rows(), rows.row_of(entry)))?)?;
        writer.tensor("col", &cols)?;
        "coo"
    };
    let out = writer.start("format")?;
    header::write(out, "|S3", &[], Order::RowMajor)?;
    out.write_all(format.as_bytes())?;
    writer.tensor("shape", &Strided::vector(Buffer::from_fn(shape.len(), |axis| shape[axis] as i64)?.into()).into())?;
    writer.tensor("data", array.cells().number_vector("writing")?)?;
    writer.tensor("_is_array", &Scalar::Bool(true).into())
}
