//! The built-in semirings, as expressions in WGSL.

use semilink_algebra::Result;
use semilink_program::{DType, Scalar, with_dtype};

use crate::Device;
use crate::storage::Element;

/// A semiring that a device computes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the semiring of that name")]
pub enum RingKind {
    PlusTimes,
    MinPlus,
    MaxPlus,
    MinTimes,
    MaxTimes,
    MaxMin,
    MinMax,
    OrAnd,
}

/// In its expressions, `T` is the name of the type.
pub(crate) struct Ring {
    pub dtype: DType,
    /// Its zero, and the identity of its ⊕. They differ only for max.×.
    pub zero: Scalar,
    pub start: Scalar,
    /// Of `a` and `b`.
    pub add: &'static str,
    pub multiply: String,
    /// `c ⊕ a ⊗ b` on vectors, in fewer instructions, and the values `x` for which that may be wrong.
    pub quick: Option<(&'static str, Option<&'static str>)>,
}

impl Ring {
    /// `dtype` is the type in which the semiring works.
    pub fn new(device: &Device, kind: RingKind, dtype: DType) -> Result<Self> {
        use RingKind::*;
        device.check_type(dtype)?;
        let [least, nought, greatest] = [f64::NEG_INFINITY, 0.0, f64::INFINITY].map(|end| match dtype {
            DType::Bool => Scalar::Bool(end > 0.0),
            _ => with_dtype!(dtype, T => Scalar::F64(end).cast::<T>().into()),
        });
        let (start, add) = match kind {
            PlusTimes | OrAnd => (nought, "add_T(a, b)"),
            MinPlus | MinTimes | MinMax => (greatest, "minimum_T(a, b)"),
            MaxPlus | MaxTimes | MaxMin => (least, "maximum_T(a, b)"),
        };
        let is_float = !dtype.is_integral();
        let [low, high] =
            if is_float { ["negate_T(infinity_T())", "infinity_T()"] } else { ["least_T()", "greatest_T()"] };
        // NaN wins, and then zero annihilates.
        let tropical = |operator: &str, zero: &str| {
            let annihilates = format!("(equal_T(a, {zero}) & !isnan_T(b)) | (equal_T(b, {zero}) & !isnan_T(a))");
            format!("select(saturating_{operator}_T(a, b), {zero}, {annihilates})")
        };
        let (multiply, quick, unusual) = match kind {
            PlusTimes | OrAnd => (
                "multiply_T(a, b)".into(),
                if is_float {
                    "fma(a, b, c)"
                } else if kind == OrAnd {
                    "c | (a & b)"
                } else {
                    "c + a * b"
                },
                None,
            ),
            MinPlus => (tropical("add", high), "min(c, a + b)", Some("!less_T(negate_T(infinity_T()), x)")),
            MaxPlus => (tropical("add", low), "max(c, a + b)", Some("!less_T(x, infinity_T())")),
            MinTimes => (tropical("multiply", high), "min(c, a * b)", Some("!less_T(T(0), x)")),
            MaxTimes => (tropical("multiply", "T(0)"), "max(c, a * b)", Some("!isfinite_T(x)")),
            MaxMin => ("minimum_T(a, b)".into(), "max(c, min(a, b))", Some("isnan_T(x)")),
            MinMax => ("maximum_T(a, b)".into(), "min(c, max(a, b))", Some("isnan_T(x)")),
        };
        let saturates = !is_float && matches!(kind, MinPlus | MaxPlus | MinTimes | MaxTimes);
        let quick = (!saturates).then_some((quick, unusual.filter(|_| is_float)));
        Ok(Self { dtype, zero: if kind == MaxTimes { nought } else { start }, start, add, multiply, quick })
    }

    pub fn typed(&self, text: &str) -> String {
        text.replace('T', Element::from(self.dtype).name)
    }

    /// `ring_add` and `ring_multiply`.
    pub fn functions(&self) -> String {
        let function = |name: &str, body: &str| format!("fn ring_{name}(a: T, b: T) -> T {{ return {body}; }}\n");
        self.typed(&(function("add", self.add) + &function("multiply", &self.multiply)))
    }
}
