//! Masks and accumulators: which cells an operation computes, and what becomes of its result.

use semilink_io::{AnyLabels, AnySparse, ValueType};
use semilink_program::Scalar;
use semilink_sparse::Mask;

use super::combine::{self, Coverage, Operator};
use super::convert::{require_alike, to_dense, to_entries};
use crate::value::Operand;
use crate::{Error, Result, Value};

pub(crate) type AnyMask = Mask<AnyLabels, AnyLabels>;

/// The cells that `mask` wants, or the others. A tensor, or an array of `bool`, wants those where it
/// is true, and any other array those where it has entries.
pub(crate) fn to_mask(mask: Value, complement: bool) -> Result<AnyMask> {
    let array = match mask.into_operand()? {
        Operand::Dense(formula) => super::convert::to_sparse(&formula.evaluate()?, Some(false.into()))?,
        Operand::Sparse(array) => array,
    };
    if array.cells().value_type() != ValueType::Bool {
        return Ok(Mask::new(&array, complement));
    }
    Ok(Mask::by_value(&array.with_cells(array.cells().numbers::<bool>()?)?, |&is_true| is_true, complement)?)
}

/// The options of an operation that has entries for its result.
#[derive(Default)]
pub(crate) struct Update {
    pub mask: Option<AnyMask>,
    /// The old state of the destination.
    pub onto: Option<Value>,
    pub accumulate: Option<Operator>,
    pub replace: bool,
}

impl Update {
    /// Whether the operation is the plain one.
    pub fn is_plain(&self) -> bool {
        self.mask.is_none() && self.onto.is_none()
    }

    /// The entries of `array` that the mask wants.
    pub fn restrict(&self, array: AnySparse) -> Result<AnySparse> {
        let Some(mask) = &self.mask else { return Ok(array) };
        require_alike(&array, mask.places())?;
        Ok(mask.restrict(&array)?)
    }

    /// The destination once `result`, which lies within the mask, has been written to it. Without
    /// one it is `result`, as a tensor if there is a `fill`. A dense destination stays dense.
    pub fn finish(self, result: AnySparse, fill: Option<Scalar>) -> Result<Value> {
        let Some(onto) = self.onto else {
            return fill.map_or_else(|| Ok(Value::Sparse(result.clone())), |fill| Ok(to_dense(&result, fill)?.into()));
        };
        let (is_dense, onto) = (!matches!(onto, Value::Sparse(_) | Value::Ranked(_)), to_entries(onto)?);
        require_alike(&onto, &result)?;
        let rules = [self.accumulate.is_some(), self.replace];
        let updated = onto.updated(result, self.mask.as_ref(), rules, |old, new| match self.accumulate {
            Some(op) => combine::cells(op, Coverage::Union, old, new),
            None => combine::overlay(Operator::Last, new, old),
        })?;
        Ok(if is_dense { to_dense(&updated, fill.unwrap_or(false.into()))?.into() } else { Value::Sparse(updated) })
    }

    /// An element-wise `operation`, on only the entries that the mask wants.
    pub fn element_wise(
        self,
        operands: [Value; 2],
        operation: impl FnOnce(Value, Value) -> Result<Value>,
    ) -> Result<Value> {
        let is_stretched =
            |array: &AnySparse| [array.rows(), array.cols()].iter().any(|axis| matches!(axis, AnyLabels::Stretchable));
        let is_entries =
            |value: &Value| matches!(value, Value::Sparse(array) | Value::Ranked(array) if !is_stretched(array));
        let is_restricted = operands.iter().all(is_entries);
        let [left, right] = operands.map(|operand| match operand.untabled()? {
            Value::Sparse(array) | Value::Ranked(array) if !is_stretched(&array) => {
                self.restrict(array).map(Value::Sparse)
            }
            other => Ok(other),
        });
        match operation(left?, right?)? {
            result if self.is_plain() => Ok(result),
            Value::Sparse(result) if is_restricted => self.finish(result, None),
            result => self.write(result),
        }
    }

    /// Like [`finish`](Self::finish), for any array.
    pub fn write(self, result: Value) -> Result<Value> {
        let result = result.untabled()?;
        let fill = (!matches!(result, Value::Sparse(_) | Value::Ranked(_))).then_some(false.into());
        let result = self.restrict(to_entries(result)?)?;
        self.finish(result, fill)
    }

    /// Fails on an option that has no effect without another.
    pub fn checked(self, complement: bool) -> Result<Self> {
        let needs = |option: &'static str, other: &str| {
            Err(Error::bad_value(format!("`{option}` has no meaning without `{other}`")).in_parameter(option))
        };
        match self {
            Self { mask: None, .. } if complement => needs("complement", "mask"),
            Self { mask: None, replace: true, .. } => needs("replace", "mask"),
            Self { onto: None, accumulate: Some(_), .. } => needs("accumulate", "onto"),
            Self { onto: None, replace: true, .. } => needs("replace", "onto"),
            _ => Ok(self),
        }
    }
}
