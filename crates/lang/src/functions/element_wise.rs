//! Functions of each value, or each pair of values.

use semilink_program::formula::{BinaryKind, UnaryKind};

use super::{Call, functions};
use crate::ops::{self, Coverage, Operator};
use crate::{Result, Value};

functions! {
    /// The absolute value of each entry.
    abs(a)
    "abs([-2, 3])" => "[2, 3]",
    |call| ops::unary(UnaryKind::Abs, call.value("a"));

    /// The square root of each entry. Integers give `float64`.
    sqrt(a)
    "sqrt([4, 9])" => "[2.0, 3.0]",
    |call| ops::unary(UnaryKind::Sqrt, call.value("a"));

    /// `maximum(a, 0)`. NaN stays NaN.
    relu(a)
    "relu([-2, 3])" => "[0, 3]",
    |call| ops::unary(UnaryKind::Relu, call.value("a"));

    /// The lesser of each pair, or NaN if either is. Sparse and keyed arrays take the union.
    minimum(a, b)
    "minimum([1, 5], 3)" => "[1, 3]",
    |call| ops::binary(BinaryKind::Minimum, call.value("a"), call.value("b"));

    /// The greater of each pair, or NaN if either is. Sparse and keyed arrays take the union.
    maximum(a, b)
    "maximum([1, 5], 3)" => "[3, 5]",
    |call| ops::binary(BinaryKind::Maximum, call.value("a"), call.value("b"));

    /// Element-wise ⊕: `op` where both arrays have an entry, and the entry as it is where only one
    /// has. `op` is an operator's symbol in quotes, or `"min"`, `"max"`, `"first"` or `"last"`.
    union(a, b, op = "\"+\"")
    r#"union(sparse([2, 3, 0]), sparse([0, 4, 5]), "*")"# => r#"{"shape": [3], "entries": [[0, 2], [1, 12], [2, 5]]}"#,
    |call| combine(call, BinaryKind::Add, Coverage::Union);

    /// Element-wise ⊗: `op`, as for `union`, where both arrays have an entry.
    intersect(a, b, op = "\"*\"")
    r#"intersect(sparse([2, 3, 0]), sparse([0, 4, 5]), "+")"# => r#"{"shape": [3], "entries": [[1, 7]]}"#,
    |call| combine(call, BinaryKind::Multiply, Coverage::Intersection);
}

fn combine(call: &mut Call<'_>, default: BinaryKind, coverage: Coverage) -> Result<Value> {
    let op = call.optional("op", |op| Operator::named(&op.to_text()?))?.unwrap_or(Operator::Kind(default));
    ops::combine(op, coverage, call.value("a"), call.value("b"))
}
