//! The arguments that many functions on tensors share.

use semilink_program::{AnyTensor, DType, Order, Scalar};

use super::Call;
use super::call::{choose, to_count, to_value_type};
use crate::{Error, Result, Value};

pub(super) fn to_axis(axis: &Value) -> Result<isize> {
    match axis {
        Value::Text(_) => choose(axis, &[("columnwise", 0), ("rowwise", 1)]),
        _ => Ok(axis.to_integer()? as isize),
    }
}

pub(super) fn to_number(value: &Value) -> Result<Scalar> {
    value.as_scalar()?.ok_or_else(|| value.expected("a number"))
}

impl Call<'_> {
    pub(super) fn tensor(&mut self) -> Result<AnyTensor> {
        self.required("a", Value::into_tensor)
    }

    pub(super) fn shape(&mut self) -> Result<Vec<usize>> {
        self.required("shape", |shape| shape.one_or_many(to_count))
    }

    pub(super) fn axis(&mut self) -> Result<Option<isize>> {
        self.optional("axis", to_axis)
    }

    pub(super) fn axes(&mut self) -> Result<Option<Vec<isize>>> {
        self.optional("axis", |axes| axes.one_or_many(to_axis))
    }

    /// How far a diagonal lies above the main one.
    pub(super) fn offset(&mut self, name: &'static str) -> Result<isize> {
        Ok(self.optional(name, Value::to_integer)?.unwrap_or(0) as isize)
    }

    pub(super) fn any_order(&mut self) -> Result<Option<Order>> {
        self.optional("order", |order| choose(order, &[("C", Order::RowMajor), ("F", Order::ColumnMajor)]))
    }

    pub(super) fn order(&mut self) -> Result<Order> {
        Ok(self.any_order()?.unwrap_or_default())
    }

    pub(super) fn dtype(&mut self) -> Result<Option<DType>> {
        self.optional("dtype", |name| {
            let named = to_value_type(name)?;
            named.number().ok_or_else(|| Error::wrong_type(format!("a tensor holds numbers, not {named}")))
        })
    }
}
