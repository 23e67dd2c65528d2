//! Arrays that the calling program computes on itself, such as those on a cluster.

use std::any::Any;
use std::sync::Arc;

use crate::{Result, Value};

/// Any operation that has one of these as an operand is handed over to it.
pub trait Foreign: Any + Send + Sync {
    /// Runs a function, whose arguments are named unless they are variadic, or an operator, whose operands are not.
    /// An operator goes by its symbol, and indexing by `[]`.
    fn apply(&self, operation: &str, positional: &[Value], named: &[(&str, Value)]) -> Result<Value>;
}

/// The first of the values that is foreign.
pub(crate) fn among<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Arc<dyn Foreign>> {
    values.into_iter().find_map(|value| if let Value::Foreign(array) = value { Some(array.clone()) } else { None })
}
