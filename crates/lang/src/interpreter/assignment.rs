//! Assigning to variables, to parts of them, and to several at once.

use std::sync::Arc;

use semilink_program::{AnyTensor, with_tensor};

use super::Interpreter;
use crate::syntax::{Expr, Infix, Target, Variable};
use crate::{Error, Result, Value, ops};

impl Interpreter {
    /// Returns the variable's new value, or for several targets the value that was unpacked.
    pub(super) fn assign(&mut self, target: &Target, value: Value) -> Result<Value> {
        match target {
            Target::Variable(variable) => {
                let indices = self.indices_of(variable)?;
                self.store(variable, indices.as_deref(), value)
            }
            Target::Several(targets, span) => {
                let items = unpack(&value, targets.len()).map_err(|error| error.at(span))?;
                targets.iter().zip(items).try_for_each(|(target, item)| self.assign(target, item).map(drop))?;
                Ok(value)
            }
        }
    }

    /// `variable += operand`, and so on. The indices are evaluated once.
    pub(super) fn update(&mut self, variable: &Variable, infix: Infix, operand: &Expr) -> Result<Value> {
        let (mut old, indices) = (self.value_of(variable)?, self.indices_of(variable)?);
        if let Some(indices) = &indices {
            old = ops::index(old, indices).map_err(|error| error.at(&variable.span))?;
        }
        let (span, operand) = (variable.span.start..operand.span.end, self.evaluate(operand)?);
        let new = self.apply(infix, old, operand, &span)?;
        self.store(variable, indices.as_deref(), new)
    }

    fn value_of(&self, variable: &Variable) -> Result<Value> {
        self.look_up(&variable.name).map_err(|error| error.at(&variable.name_span))
    }

    /// They are finished, because a mask that is still to be computed shares the array that it tests.
    fn indices_of(&mut self, variable: &Variable) -> Result<Option<Vec<Value>>> {
        let finished = |index: &Expr| self.evaluate(index)?.finished().map_err(|error| error.at(&index.span));
        variable.indices.as_ref().map(|indices| indices.iter().map(finished).collect()).transpose()
    }

    fn store(&mut self, variable: &Variable, indices: Option<&[Value]>, value: Value) -> Result<Value> {
        let Some(indices) = indices else {
            self.set(&variable.name, value.clone()).map_err(|error| error.at(&variable.span))?;
            return Ok(value);
        };
        let current = self.value_of(variable)?;
        let array = self.variables.entry(variable.name.clone()).or_insert(current);
        let outcome = apart_from(array, value).and_then(|value| ops::assign(array, indices, value));
        outcome.map(|()| array.clone()).map_err(|error| error.at(&variable.span))
    }
}

/// Copies a value that is a view of `array`, so that the write need not copy the whole array.
fn apart_from(array: &Value, value: Value) -> Result<Value> {
    let address = |tensor: &AnyTensor| with_tensor!(tensor, tensor => Arc::as_ptr(tensor.buffer()).addr());
    if let (Value::Dense(whole), Value::Dense(part)) = (array, &value)
        && let Some((whole, part)) = whole.value().zip(part.value())
        && address(whole) == address(part)
    {
        return Ok(part.copied()?.into());
    }
    Ok(value)
}

/// The `count` items of a tuple or a list, or slices of a tensor along its first axis.
fn unpack(value: &Value, count: usize) -> Result<Vec<Value>> {
    let len = match value {
        Value::Tuple(items) | Value::List(items) => items.len(),
        Value::Dense(formula) if !formula.shape().is_empty() => formula.shape()[0],
        _ => return Err(value.expected("a tuple, a list or a tensor to unpack")),
    };
    if len != count {
        let message = format!("cannot unpack {len} item{} into {count}", if len == 1 { "" } else { "s" });
        return Err(Error::bad_value(message).with_help("give one name for each item"));
    }
    (0..count).map(|i| ops::index(value.clone(), &[Value::integer(i as i128)?])).collect()
}
