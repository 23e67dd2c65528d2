//! What an operator does with its operands, and whether it does so at once.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use semilink_io::AnyCells;
use semilink_lang::ops::{self, SemiringKind};
use semilink_lang::{Result, Value};
use semilink_program::formula::{BinaryKind, UnaryKind};

use crate::array::{Base, wrap};
use crate::values::{self, Object, to_object};
use crate::work;

fn is_borrowed(value: &Value) -> bool {
    match value {
        Value::Dense(formula) => formula.value().is_some_and(|tensor| tensor.is_borrowed()),
        Value::Sparse(array) | Value::Ranked(array) => {
            matches!(array.cells(), AnyCells::Numbers(_, values) if values.is_borrowed())
        }
        _ => false,
    }
}

/// Applies an element-wise operator. It is left for later, unless an operand could change by then.
pub fn element_wise<const N: usize>(
    py: Python<'_>,
    operands: [Value; N],
    operator: impl FnOnce([Value; N]) -> Result<Value> + Send,
) -> PyResult<Object<'_>> {
    let at_once = operands.iter().any(is_borrowed);
    let apply = || if at_once { operator(operands)?.finished() } else { operator(operands) };
    wrap(py, work::run(py, apply)?)
}

/// Which side of an operator an array is on.
#[derive(PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Base {
    /// Calls `apply` on both operands, unless the other one is not for us.
    fn infix<'py>(
        &self,
        side: Side,
        other: &Object<'py>,
        apply: impl FnOnce([Value; 2]) -> PyResult<Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let py = other.py();
        match values::known(other, 0)? {
            None | Some(Value::None | Value::Foreign(_)) => Ok(py.NotImplemented().into_bound(py)),
            Some(other) => apply(if side == Side::Left { [self.value(py), other] } else { [other, self.value(py)] }),
        }
    }

    pub fn binary<'py>(&self, kind: BinaryKind, side: Side, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.infix(side, other, |operands| element_wise(other.py(), operands, |[a, b]| ops::binary(kind, a, b)))
    }

    pub fn power<'py>(&self, side: Side, other: &Object<'py>, modulus: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        match modulus {
            Some(_) => Err(PyTypeError::new_err("`pow` takes no modulus for an array")),
            None => self.binary(BinaryKind::Power, side, other),
        }
    }

    pub fn product<'py>(&self, side: Side, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.infix(side, other, |[a, b]| {
            let product = |warnings: &mut _| ops::product(SemiringKind::PlusTimes, a, b, warnings)?.finished();
            to_object(other.py(), work::run_warning(other.py(), product, 1)?)
        })
    }

    pub fn unary<'py>(&self, py: Python<'py>, kind: UnaryKind) -> PyResult<Object<'py>> {
        let operand = self.value(py);
        crate::errors::warn(py, ops::doubt_about(kind, &operand).as_slice(), None, 1)?;
        element_wise(py, [operand], |[a]| ops::unary(kind, a))
    }
}
