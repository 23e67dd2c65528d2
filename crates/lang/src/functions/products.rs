//! Products under a semiring that is named in an argument.

use super::{Call, functions};
use crate::ops::{self, SemiringKind};
use crate::{Error, Result, Value};

functions! {
    /// The product of two vectors or matrices, as `a @ b` or `a min.+ b`.
    /// [The language](language.md#products) lists the semirings.
    matmul(a, b, semiring = "\"+.*\"")
    r#"matmul([[0, 2], [inf, 0]], [5, 1], "min.+")"# => "[3.0, 1.0]",
    |call| run(call, ops::product);

    /// For each entry of the product, the inner key or position whose term wins: the smallest, of a
    /// tie. The semiring's ⊕ must pick one term, as `min`, `max`, `or` and `any` do.
    via(a, b, semiring)
    r#"via([[0, 2], [inf, 0]], [5, 1], "min.+")"# => "[1, 1]",
    |call| run(call, ops::via);
}

fn run(
    call: &mut Call<'_>,
    operation: fn(SemiringKind, Value, Value, &mut Vec<Error>) -> Result<Value>,
) -> Result<Value> {
    let semiring =
        call.optional("semiring", |name| SemiringKind::named(&name.to_text()?))?.unwrap_or(SemiringKind::PlusTimes);
    operation(semiring, call.value("a"), call.value("b"), &mut call.warnings)
}
