//! Operators: zero-sized types, or closures.

use std::marker::PhantomData;

use semilink_kernel::lanes;

use crate::{Element, Float, Inexact, Number, Real, Set};

/// A function of one value. Closures are operators too.
pub trait UnaryOp<T>: Sync {
    /// The type of the result.
    type Output: Element;

    /// The result for one value.
    fn apply(&self, value: T) -> Self::Output;

    /// The results for several values. Override it only if the default does not vectorise well.
    #[inline(always)]
    fn apply_lanes<const N: usize>(&self, values: [T; N]) -> [Self::Output; N] {
        lanes::map(
            values,
            #[inline(always)]
            |value| self.apply(value),
        )
    }
}

/// A function of two values. Closures are operators too.
pub trait BinaryOp<L, R = L>: Sync {
    /// The type of the result.
    type Output: Element;

    /// What an error calls it.
    #[doc(hidden)]
    const NAME: &'static str = "zip";

    /// The result for one pair.
    fn apply(&self, left: L, right: R) -> Self::Output;

    /// The results for several pairs. Override it only if the default does not vectorise well.
    #[inline(always)]
    fn apply_lanes<const N: usize>(&self, left: [L; N], right: [R; N]) -> [Self::Output; N] {
        lanes::zip(
            left,
            right,
            #[inline(always)]
            |left, right| self.apply(left, right),
        )
    }
}

/// A function of three values.
#[doc(hidden)]
pub trait TernaryOp<A, B, C>: Sync {
    /// The type of the result.
    type Output: Element;

    /// The result for one triple.
    fn apply(&self, a: A, b: B, c: C) -> Self::Output;

    /// The results for several triples.
    #[inline(always)]
    fn apply_lanes<const N: usize>(&self, a: [A; N], b: [B; N], c: [C; N]) -> [Self::Output; N] {
        lanes::zip3(
            a,
            b,
            c,
            #[inline(always)]
            |a, b, c| self.apply(a, b, c),
        )
    }
}

impl<T, U: Element, F: Fn(T) -> U + Sync> UnaryOp<T> for F {
    type Output = U;

    #[inline(always)]
    fn apply(&self, value: T) -> U {
        self(value)
    }
}

impl<L, R, U: Element, F: Fn(L, R) -> U + Sync> BinaryOp<L, R> for F {
    type Output = U;

    #[inline(always)]
    fn apply(&self, left: L, right: R) -> U {
        self(left, right)
    }
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident $($label:literal)?: $trait:ident [$($generics:tt)*]
        ($($arg:tt: $input:ty),+) -> $output:ty $body:block)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        impl<$($generics)*> $trait<$($input),+> for $name {
            type Output = $output;
            $(const NAME: &'static str = $label;)?

            #[inline(always)]
            fn apply(&self, $($arg: $input),+) -> $output $body
        }
    )*};
}

/// Whether a value is unordered even with itself, as NaN is.
#[inline(always)]
#[allow(clippy::eq_op)]
pub(crate) fn is_nan<T: PartialEq>(value: &T) -> bool {
    value != value
}

operators! {
    /// `−a`. Integers wrap.
    Negate: UnaryOp [T: Number] (a: T) -> T { a.negated() }
    /// `|a|`. The least integer stays as it is.
    Abs: UnaryOp [T: Number] (a: T) -> T::Part { a.magnitude() }
    /// `max(a, 0)`. NaN stays NaN.
    Relu: UnaryOp [T: Real] (a: T) -> T { if a < T::ZERO { T::ZERO } else { a } }
    /// −1, 0 or 1, as `a` is negative, zero or positive. NaN stays NaN.
    Sign: UnaryOp [T: Real] (a: T) -> T { if a > T::ZERO { T::ONE } else if a < T::ZERO { T::ONE.negated() } else { a } }
    /// `√a`. For a float it is correctly rounded.
    Sqrt: UnaryOp [T: Inexact] (a: T) -> T { T::sqrt_of(a) }
    /// `eᵃ`. For a float it is within 1.1 ULP.
    Exp: UnaryOp [T: Inexact] (a: T) -> T { T::exp_of(a) }
    /// The natural logarithm. For a float it is within 1.5 ULP.
    Log: UnaryOp [T: Inexact] (a: T) -> T { T::log_of(a) }
    /// The hyperbolic tangent. For a float it is within 3 ULP.
    Tanh: UnaryOp [T: Inexact] (a: T) -> T { T::tanh_of(a) }
    /// `1 / (1 + e⁻ᵃ)`, within 3 ULP.
    Sigmoid: UnaryOp [T: Float] (a: T) -> T { T::logistic(a) }
    /// The greatest whole number not above `a`.
    Floor: UnaryOp [T: Float] (a: T) -> T { T::rounded_down(a) }
    /// The least whole number not below `a`.
    Ceil: UnaryOp [T: Float] (a: T) -> T { T::rounded_down(a.negated()).negated() }
    /// The nearest whole number, or the even one of two.
    Round: UnaryOp [T: Float] (a: T) -> T { T::rounded(a) }
    /// The real part.
    RealPart: UnaryOp [T: Number] (a: T) -> T::Part { a.parts().0 }
    /// The imaginary part: 0 of a real number.
    ImagPart: UnaryOp [T: Number] (a: T) -> T::Part { a.parts().1 }
    /// The complex conjugate.
    Conj: UnaryOp [T: Number] (a: T) -> T { a.conjugate() }
    /// Whether `a`, or a part of it, is NaN.
    IsNan: UnaryOp [T: Number] (a: T) -> bool { is_nan(&a) }
    /// Whether `a` has no part that is infinite or NaN.
    IsFinite: UnaryOp [T: Number] (a: T) -> bool { a.minus(a) == T::ZERO }
    /// `!a`: the opposite truth, or every bit flipped.
    Not: UnaryOp [T: Element + std::ops::Not<Output = T>] (a: T) -> T { !a }

    /// `a + b`. Integers wrap.
    Plus "+": BinaryOp [T: Number] (a: T, b: T) -> T { a.plus(b) }
    /// `a − b`. Integers wrap.
    Minus "-": BinaryOp [T: Number] (a: T, b: T) -> T { a.minus(b) }
    /// `a × b`. Integers wrap.
    Times "*": BinaryOp [T: Number] (a: T, b: T) -> T { a.times(b) }
    /// `a / b`. Integers give `f64`.
    Divide "/": BinaryOp [T: Number] (a: T, b: T) -> T::Quotient { a.over(b) }
    /// The lesser value, or NaN if either is. Of equal values, the first.
    Min "minimum": BinaryOp [T: Element + PartialOrd] (a: T, b: T) -> T { if (b < a) | is_nan(&b) { b } else { a } }
    /// The greater value, or NaN if either is. Of equal values, the first.
    Max "maximum": BinaryOp [T: Element + PartialOrd] (a: T, b: T) -> T { if (b > a) | is_nan(&b) { b } else { a } }
    /// `a ∨ b`.
    Or "|": BinaryOp [] (a: bool, b: bool) -> bool { a | b }
    /// `a ∧ b`.
    And "&": BinaryOp [] (a: bool, b: bool) -> bool { a & b }
    /// `a ≠ b` on truths.
    Xor "^": BinaryOp [] (a: bool, b: bool) -> bool { a ^ b }
    /// `a == b`.
    Equal "==": BinaryOp [T: PartialEq] (a: T, b: T) -> bool { a == b }
    /// `a != b`.
    NotEqual "!=": BinaryOp [T: PartialEq] (a: T, b: T) -> bool { a != b }
    /// `a < b`.
    Less "<": BinaryOp [T: PartialOrd] (a: T, b: T) -> bool { a < b }
    /// `a <= b`.
    LessEqual "<=": BinaryOp [T: PartialOrd] (a: T, b: T) -> bool { a <= b }
    /// `a > b`.
    Greater ">": BinaryOp [T: PartialOrd] (a: T, b: T) -> bool { a > b }
    /// `a >= b`.
    GreaterEqual ">=": BinaryOp [T: PartialOrd] (a: T, b: T) -> bool { a >= b }
    /// `a ∪ b`.
    Union: BinaryOp [T: Element + Ord] (a: Set<T>, b: Set<T>) -> Set<T> { a.union(&b) }
    /// `a ∩ b`.
    Intersect: BinaryOp [T: Element + Ord] (a: Set<T>, b: Set<T>) -> Set<T> { a.intersect(&b) }
    /// `a`: the left operand, or the earlier of two duplicates.
    First: BinaryOp [L: Element, R] (a: L, _: R) -> L { a }
    /// `b`: the right operand, or the later of two duplicates.
    Last: BinaryOp [L, R: Element] (_: L, b: R) -> R { b }

    /// `a` where the condition holds, and otherwise `b`.
    IfElse: TernaryOp [T: Element] (condition: bool, a: T, b: T) -> T { if condition { a } else { b } }
}

macro_rules! sines {
    ($($name:ident $cosine:literal $which:literal;)*) => {$(
        #[doc = concat!("The ", $which, " of an angle in radians. For a float it is within 2 ULP.")]
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        impl<T: Inexact> UnaryOp<T> for $name {
            type Output = T;

            #[inline(always)]
            fn apply(&self, angle: T) -> T {
                self.apply_lanes([angle])[0]
            }

            #[inline(always)]
            fn apply_lanes<const N: usize>(&self, angles: [T; N]) -> [T; N] {
                T::sines_of::<$cosine, N>(angles)
            }
        }
    )*};
}

sines!(Sin false "sine"; Cos true "cosine";);

/// Converts to `U`, as [`Number::cast`] does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cast<U>(PhantomData<U>);

impl<T: Number, U: Number> UnaryOp<T> for Cast<U> {
    type Output = U;

    #[inline(always)]
    fn apply(&self, value: T) -> U {
        value.cast()
    }
}
