//! Functions of each value, or each pair of values.

use semilink_program::Scalar;
use semilink_program::formula::{BinaryKind, Formula, UnaryKind};

use super::{Call, functions};
use crate::ops::convert::to_entries;
use crate::ops::{self, Coverage, Operator, Update};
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

    /// -1, 0 or 1, as each real entry is negative, zero or positive. NaN stays NaN.
    sign(a)
    "sign([-2, 0, 3])" => "[-1, 0, 1]",
    |call| ops::unary(UnaryKind::Sign, call.value("a"));

    /// `e` to the power of each entry, within 1.1 ULP for floats. Integers give `float64`, here and in
    /// the functions below.
    exp(a)
    "exp([0, 1])" => "[1.0, 2.718281828459045]",
    |call| ops::unary(UnaryKind::Exp, call.value("a"));

    /// The natural logarithm of each entry, within 1.5 ULP for floats.
    log(a)
    "log([1, 0])" => r#"[0.0, "-Infinity"]"#,
    |call| ops::unary(UnaryKind::Log, call.value("a"));

    /// The hyperbolic tangent of each entry, within 3 ULP for floats.
    tanh(a)
    "tanh([0, 100])" => "[0.0, 1.0]",
    |call| ops::unary(UnaryKind::Tanh, call.value("a"));

    /// `1 / (1 + exp(-a))`, within 3 ULP.
    sigmoid(a)
    "sigmoid([-1000, 0])" => "[0.0, 0.5]",
    |call| ops::unary(UnaryKind::Sigmoid, call.value("a"));

    /// The sine of each entry, in radians, within 2 ULP for floats.
    sin(a)
    "sin([0, pi / 2])" => "[0.0, 1.0]",
    |call| ops::unary(UnaryKind::Sin, call.value("a"));

    /// The cosine of each entry, in radians, within 2 ULP for floats.
    cos(a)
    "cos([0, pi])" => "[1.0, -1.0]",
    |call| ops::unary(UnaryKind::Cos, call.value("a"));

    /// The tangent of each entry, in radians. It and the next four come from the system's library,
    /// and are not vectorised.
    tan(a)
    "tan([0])" => "[0.0]",
    |call| ops::unary(UnaryKind::Tan, call.value("a"));

    /// `exp(a) - 1`, of real entries, accurate near 0.
    expm1(a)
    "expm1([1e-20])" => "[1e-20]",
    |call| ops::unary(UnaryKind::Expm1, call.value("a"));

    /// `log(1 + a)`, of real entries, accurate near 0.
    log1p(a)
    "log1p([1e-20])" => "[1e-20]",
    |call| ops::unary(UnaryKind::Log1p, call.value("a"));

    /// The logarithm of each entry to base 2.
    log2(a)
    "log2([8])" => "[3.0]",
    |call| ops::unary(UnaryKind::Log2, call.value("a"));

    /// The logarithm of each entry to base 10.
    log10(a)
    "log10([100])" => "[2.0]",
    |call| ops::unary(UnaryKind::Log10, call.value("a"));

    /// Each entry rounded down.
    floor(a)
    "floor([-1.5, 1.5])" => "[-2.0, 1.0]",
    |call| ops::unary(UnaryKind::Floor, call.value("a"));

    /// Each entry rounded up.
    ceil(a)
    "ceil([-1.5, 1.5])" => "[-1.0, 2.0]",
    |call| ops::unary(UnaryKind::Ceil, call.value("a"));

    /// The real part of each entry.
    real(a)
    "real([1 + 2j])" => "[1.0]",
    |call| ops::unary(UnaryKind::Real, call.value("a"));

    /// The imaginary part of each entry.
    imag(a)
    "imag([1 + 2j])" => "[2.0]",
    |call| ops::unary(UnaryKind::Imag, call.value("a"));

    /// The complex conjugate of each entry.
    conj(a)
    "conj([1 + 2j])" => "[[1.0, -2.0]]",
    |call| ops::unary(UnaryKind::Conj, call.value("a"));

    /// Whether each entry is NaN.
    isnan(a)
    "isnan([nan, inf])" => "[true, false]",
    |call| ops::unary(UnaryKind::IsNan, call.value("a"));

    /// Whether each entry is neither infinite nor NaN.
    isfinite(a)
    "isfinite([nan, inf, 1])" => "[false, false, true]",
    |call| ops::unary(UnaryKind::IsFinite, call.value("a"));

    /// Whether each entry is infinite.
    isinf(a)
    "isinf([nan, -inf, 1])" => "[false, true, false]",
    |call| ops::map_values(call.value("a"), "`isinf`", |a| {
        a.unary(UnaryKind::Abs)?.binary(BinaryKind::Equal, Scalar::F32(f32::INFINITY).into())
    });

    /// Each real entry rounded to `decimals` places. Of two that are as near, it takes the even one.
    round(a, decimals = "0")
    "round([0.5, 1.5, 2.26]), round(2.26, 1)" => "[[0.0, 2.0, 2.0], 2.3]",
    round;

    /// Each entry, but at least `min` and at most `max`, which may be arrays. NaN stays NaN.
    clip(a, min = "None", max = "None")
    "clip([-5, 0, 5], -1, 2)" => "[-1, 0, 2]",
    |call| [(BinaryKind::Maximum, "min"), (BinaryKind::Minimum, "max")].into_iter().try_fold(
        call.required("a", |a| ops::map_values(a, "`clip`", Ok))?,
        |a, (kind, bound)| match call.value(bound) {
            Value::None => Ok(a),
            bound => ops::binary(kind, a, bound),
        },
    );

    /// `a` where `condition` is true or not 0, and otherwise `b`. All three are tensors, and broadcast.
    where(condition, a, b)
    "where(array([-1, 2]) > 0, [10, 20], 0)" => "[0, 20]",
    |call| ops::choose(call.value("condition"), call.value("a"), call.value("b"));

    /// The lesser of each pair, or NaN if either is. Sparse and keyed arrays take the union.
    minimum(a, b)
    "minimum([1, 5], 3)" => "[1, 3]",
    |call| ops::binary(BinaryKind::Minimum, call.value("a"), call.value("b"));

    /// The greater of each pair, or NaN if either is. Sparse and keyed arrays take the union.
    maximum(a, b)
    "maximum([1, 5], 3)" => "[3, 5]",
    |call| ops::binary(BinaryKind::Maximum, call.value("a"), call.value("b"));

    /// Element-wise ⊕: `op` where both arrays have an entry, and the entry as it is where only one has. `op` is an
    /// operator's symbol in quotes, or `"min"`, `"max"`, `"first"` or `"last"`. With `fill`, a value or one for each
    /// array, `op` gets that for a missing entry. The other options are for
    /// [masks and accumulators](language.md#masks-and-accumulators). Of two tables and nothing else, it is their
    /// distinct rows, numbered from 0. With an [unbounded array](keyed.md#the-semilink), `op` is by default its
    /// semiring's, and on sets or text it is `"|"`.
    union(a, b, op = "\"+\""; fill = "None", mask = "None", complement = "False", onto = "None", accumulate = "None", replace = "False")
    r#"union(sparse([2, 3, 0]), sparse([0, 4, 5]), "*")"# => r#"{"shape": [3], "entries": [[0, 2], [1, 12], [2, 5]]}"#,
    |call| combine(call, Coverage::Union);

    /// Element-wise ⊗: `op`, as for `union`, where both arrays have an entry. Of two tables and nothing else, it is
    /// the distinct rows of `a` that `b` has too.
    intersect(a, b, op = "\"*\""; mask = "None", complement = "False", onto = "None", accumulate = "None", replace = "False")
    r#"intersect(sparse([2, 3, 0]), sparse([0, 4, 5]), "+")"# => r#"{"shape": [3], "entries": [[1, 7]]}"#,
    |call| combine(call, Coverage::Intersection);

    /// The entries of `a` where `b` has none. Of two tables, the distinct rows of `a` that `b` does not have.
    difference(a, b)
    r#"difference(assoc(["x", "y"], values=[1, 2]), assoc(["y", "z"]))"# => r#"{"shape": [1], "entries": [["x", 1]]}"#,
    |call| match [call.value("a"), call.value("b")] {
        [Value::Table(a), Value::Table(b)] => Ok(Value::Table(a.difference(&b)?)),
        [a, b] => {
            let mask = Some(ops::to_mask(ops::reduce::pattern(b)?, true)?);
            Update { mask, ..Update::default() }.restrict(to_entries(a)?).map(Value::Sparse)
        }
    };
}

fn combine(call: &mut Call<'_>, coverage: Coverage) -> Result<Value> {
    let is_union = coverage == Coverage::Union;
    let fills = if is_union { call.optional("fill", to_fills)? } else { None };
    let (given, update) = (call.operator("op")?, call.update()?);
    let operands = [call.value("a"), call.value("b")];
    let [add, mul] = match operands.iter().any(ops::link::holds_sets) {
        true => [BinaryKind::Or, BinaryKind::And],
        false => [BinaryKind::Add, BinaryKind::Multiply],
    };
    let op = given.unwrap_or(Operator::Kind(if is_union { add } else { mul }));
    match (operands, fills) {
        ([Value::Table(a), Value::Table(b)], None) if given.is_none() && update.is_plain() => {
            Ok(Value::Table(if is_union { a.union(&b) } else { a.intersect(&b) }?))
        }
        (operands, Some(fills)) => update.element_wise(operands, |a, b| ops::union_filled(op, [a, b], fills)),
        (operands, None) => update.element_wise(operands, |a, b| match (&a, &b) {
            (Value::Unbounded(_), _) | (_, Value::Unbounded(_)) => ops::link::element_wise(given, coverage, [a, b]),
            _ => ops::combine(op, coverage, a, b),
        }),
    }
}

fn to_fills(fill: &Value) -> Result<[Value; 2]> {
    let fills = fill.as_sequence()?.unwrap_or_else(|| vec![fill.clone(); 2]);
    fills.try_into().map_err(|_| fill.expected("one value, or a pair"))
}

fn round(call: &mut Call<'_>) -> Result<Value> {
    let decimals = call.optional("decimals", Value::to_integer)?.unwrap_or(0).clamp(-400, 400) as i32;
    ops::map_values(call.value("a"), UnaryKind::Round, |a| match a.dtype() {
        dtype if decimals == 0 || (decimals > 0 && dtype.is_integral()) => a.unary(UnaryKind::Round),
        dtype if dtype.is_integral() => round_integers(a, decimals.unsigned_abs())?.cast(dtype),
        dtype => {
            // A scale past the greatest float is applied in two parts.
            let scale = |a: Formula, exponent: i32| {
                let (kind, most) =
                    (if exponent > 0 { BinaryKind::Multiply } else { BinaryKind::Divide }, f64::MAX_10_EXP);
                let mut parts = [exponent.abs().min(most), exponent.abs() - most].into_iter().filter(|&part| part > 0);
                parts.try_fold(a, |a, part| a.binary(kind, Scalar::F64(10f64.powi(part)).into()))
            };
            let scaled = scale(a.clone(), decimals)?;
            let rounded = scale(scaled.clone().unary(UnaryKind::Round)?, -decimals)?.cast(dtype)?;
            // A number that cannot be scaled has no such decimals.
            scaled.unary(UnaryKind::IsFinite)?.choose(rounded, a)
        }
    })
}

/// To multiples of a power of ten, exactly.
fn round_integers(a: Formula, zeros: u32) -> semilink_algebra::Result<Formula> {
    use BinaryKind::*;
    let with = |a: &Formula, kind, number: i64| a.clone().binary(kind, Scalar::I64(number).into());
    let Some(unit) = 10i64.checked_pow(zeros) else { return with(&a, Multiply, 0) };
    let below = with(&a, FloorDivide, unit)?;
    let leaning = with(&a, Remainder, unit)?.binary(Add, with(&below, And, 1)?)?;
    with(&below.binary(Add, with(&leaning, Greater, unit / 2)?)?, Multiply, unit)
}
