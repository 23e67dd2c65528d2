//! Reductions of every kind of array.

use semilink_algebra::Error as ArrayError;
use semilink_algebra::op::{Max, Min};
use semilink_algebra::reduction::{MaxOrZero, MinOrZero, Prod, Sum};
use semilink_io::{AnyCells, AnyLabels, AnySparse};
use semilink_program::formula::{BinaryKind, ReduceKind};
use semilink_program::{DType, Scalar, resolve_axis, with_dtype};
use semilink_sparse::Labelled;

use super::convert::{is_vector, pattern_of, values_of};
use super::product::all_true;
use crate::value::Operand;
use crate::{Error, Result, Value};

/// The `axis` and `keepdims` of a reduction.
pub struct Along {
    /// `None` is all of them.
    pub axes: Option<Vec<isize>>,
    pub keep_dims: bool,
}

impl Along {
    /// Whether there is one result per row, or else per column; `None` if there is just one.
    pub(super) fn is_rowwise(&self, array: &AnySparse) -> Result<Option<bool>> {
        let rank = array.shape().len();
        let axes = self
            .axes
            .iter()
            .flatten()
            .map(|&axis| resolve_axis(axis, rank))
            .collect::<semilink_algebra::Result<Vec<_>>>()?;
        match axes[..] {
            [axis] if !is_vector(array) => Ok(Some(axis == 1)),
            [a, b, ..] if a == b || axes.len() > 2 => Err(ArrayError::repeated_axis(axes[axes.len() - 1]).into()),
            [] if self.axes.is_some() => Err(Error::bad_value("no axis is given")),
            _ => Ok(None),
        }
    }

    /// `results` is a single row, with a value for some of the rows, or columns, of `array`.
    pub(super) fn label(&self, array: &AnySparse, rowwise: bool, results: AnyCells) -> Result<Value> {
        let kept = if rowwise { array.rows() } else { array.cols() };
        let row = Labelled::new(
            if self.keep_dims { AnyLabels::Stretchable } else { AnyLabels::Absent },
            kept.clone(),
            results,
        )?;
        Ok(Value::Sparse(if self.keep_dims && rowwise { row.transpose()? } else { row }))
    }
}

pub fn reduce(kind: ReduceKind, value: Value, along: &Along) -> Result<Value> {
    let array = match value.into_operand()? {
        Operand::Dense(formula) => return Ok(formula.reduce(kind, along.axes.as_deref(), along.keep_dims)?.into()),
        Operand::Sparse(array) => array,
    };
    let cells = array.cells();
    let Some(rowwise) = along.is_rowwise(&array)? else {
        return Ok(match (cells, kind) {
            (AnyCells::Text(text), ReduceKind::Min) => {
                Value::Text(text.values().iter().min().ok_or(ArrayError::empty("minimum"))?.clone())
            }
            (AnyCells::Text(text), ReduceKind::Max) => {
                Value::Text(text.values().iter().max().ok_or(ArrayError::empty("maximum"))?.clone())
            }
            _ => values_of(cells, kind)?.reduce(kind, None, false)?.into(),
        });
    };
    macro_rules! run {
        ($reduction:ident, $dtypes:tt) => {{
            let dtype = cells.number_vector(kind)?.dtype();
            with_dtype!(dtype, $dtypes,
                T => cells.numbers::<T>()?.reduce_axis(rowwise, &$reduction)?.into(),
                _ => Err(ArrayError::undefined(kind, dtype))?)
        }};
    }
    let results = match (cells, kind) {
        (AnyCells::Text(text), ReduceKind::Min) => AnyCells::Text(text.reduce_axis(rowwise, &Min)?),
        (AnyCells::Text(text), ReduceKind::Max) => AnyCells::Text(text.reduce_axis(rowwise, &Max)?),
        (_, ReduceKind::Sum) => run!(Sum, [Bool, I32, I64, F32, F64, C128]),
        (_, ReduceKind::Prod) => run!(Prod, [Bool, I32, I64, F32, F64, C128]),
        (_, ReduceKind::Min) => run!(MinOrZero, [Bool, I32, I64, F32, F64]),
        (_, ReduceKind::Max) => run!(MaxOrZero, [Bool, I32, I64, F32, F64]),
    };
    along.label(&array, rowwise, results)
}

/// `True` at every entry.
pub fn pattern(value: Value) -> Result<Value> {
    Ok(match value.into_operand()? {
        Operand::Dense(formula) => {
            all_true(&formula.shape().iter().map(|&side| side as u64).collect::<Vec<_>>())?.into()
        }
        Operand::Sparse(array) => Value::Sparse(array.with_cells(pattern_of(array.cells())?)?),
    })
}

pub fn count(value: Value, along: &Along) -> Result<Value> {
    reduce(ReduceKind::Sum, pattern(value)?, along)
}

pub fn mean(value: Value, along: &Along) -> Result<Value> {
    let (values, dtype, counts) = match value.into_operand()? {
        Operand::Dense(formula) => {
            let (shape, dtype) = (formula.shape().to_vec(), formula.dtype());
            let length = |&axis: &isize| resolve_axis(axis, shape.len()).map(|axis| shape[axis] as f64);
            let count = along
                .axes
                .as_ref()
                .map_or(Ok(shape.iter().product::<usize>() as f64), |axes| axes.iter().map(length).product())?;
            (Value::Dense(formula), dtype, Value::Literal(Scalar::F64(count)))
        }
        Operand::Sparse(array) => (
            Value::Sparse(array.clone()),
            values_of(array.cells(), "`mean`")?.dtype(),
            count(Value::Sparse(array), along)?,
        ),
    };
    // The sum is rounded only once, after the division, and that of integers cannot overflow.
    let sums = reduce(ReduceKind::Sum, super::convert::cast(values, dtype.max(DType::F64).into())?, along)?;
    super::convert::cast(
        super::binary(BinaryKind::Divide, sums, counts)?,
        if dtype.is_integral() { DType::F64 } else { dtype }.into(),
    )
}
