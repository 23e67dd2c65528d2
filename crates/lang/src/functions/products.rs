//! Products under a semiring or operator that is named in an argument.

use semilink_dense::Tensor;
use semilink_program::formula::BinaryKind;
use semilink_program::{AnyTensor, with_dtype};

use super::{Call, functions};
use crate::ops::convert::to_entries;
use crate::ops::{self, Operator, SemiringKind, positional};
use crate::{Result, Value};

functions! {
    /// The product of two vectors or matrices, as `a @ b` or `a min.+ b`. [The language](language.md#products)
    /// lists the semirings, and explains [masks and accumulators](language.md#masks-and-accumulators).
    matmul(a, b, semiring = "\"+.*\"", mask = "None", complement = "False"; onto = "None", accumulate = "None", replace = "False")
    r#"matmul([[0, 2], [inf, 0]], [5, 1], "min.+")"# => "[3.0, 1.0]",
    |call| {
        let (semiring, update) = (semiring(call)?, call.update()?);
        ops::masked_product(semiring, [call.value("a"), call.value("b")], update, &mut call.warnings)
    };

    /// For each entry of the product, the inner key or position whose term wins: the smallest, of a
    /// tie. The semiring's ⊕ must pick one term, as `min`, `max`, `or` and `any` do.
    via(a, b, semiring)
    r#"via([[0, 2], [inf, 0]], [5, 1], "min.+")"# => "[1, 1]",
    |call| ops::via(semiring(call)?, call.value("a"), call.value("b"), &mut call.warnings);

    /// For each entry of the product under any semiring, the set of every inner key or position that gives it a term,
    /// as text.
    via_all(a, b)
    r#"a = assoc(["ann", "ann", "bob", "bob"], ["tea", "jam", "tea", "jam"]); via_all(a, a.T)["ann", "bob"]"# => r#"["jam", "tea"]"#,
    |call| ops::via_all(call.value("a"), call.value("b"), &mut call.warnings);

    /// The Kronecker product: a copy of `b` for each entry of `a`, multiplied by that entry. It is sparse if
    /// either is, or if there is an `op`, as for `union`, to take the place of ×.
    kron(a, b, op = "None")
    "kron([[1, 10]], [[1], [2]])" => "[[1, 10], [2, 20]]",
    kron;
}

pub(super) fn any_semiring(call: &mut Call<'_>) -> Result<Option<SemiringKind>> {
    call.optional("semiring", |name| SemiringKind::named(&name.to_text()?))
}

pub(super) fn semiring(call: &mut Call<'_>) -> Result<SemiringKind> {
    Ok(any_semiring(call)?.unwrap_or(SemiringKind::PlusTimes))
}

fn kron(call: &mut Call<'_>) -> Result<Value> {
    let operands = [call.required("a", Value::into_array)?, call.required("b", Value::into_array)?];
    let op = call.operator("op")?;
    if let ([semilink_io::AnyArray::Dense(a), semilink_io::AnyArray::Dense(b)], None) = (&operands, op) {
        return with_dtype!(a.dtype().promote(b.dtype()), T => {
            let product = Tensor::from_strided(a.to_typed::<T>()?).kron(&Tensor::from_strided(b.to_typed()?))?;
            Ok(AnyTensor::from(product.as_strided().clone()).into())
        });
    }
    let [a, b] = operands.map(|array| to_entries(array.into()));
    positional::kron(op.unwrap_or(Operator::Kind(BinaryKind::Multiply)), &a?, &b?)
}
