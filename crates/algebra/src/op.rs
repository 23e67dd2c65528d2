//! Operators: zero-sized types, or closures.

use std::marker::PhantomData;

use semilink_kernel::lanes;

use crate::{Element, Float, Number, Real, Set};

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
    ($($(#[$doc:meta])* $name:ident: $trait:ident [$($generics:tt)*]
        ($($arg:tt: $input:ty),+) -> $output:ty $body:block)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        impl<$($generics)*> $trait<$($input),+> for $name {
            type Output = $output;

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
    Abs: UnaryOp [T: Real] (a: T) -> T { a.magnitude() }
    /// `max(a, 0)`. NaN stays NaN.
    Relu: UnaryOp [T: Real] (a: T) -> T { if a < T::ZERO { T::ZERO } else { a } }
    /// `√a`, correctly rounded.
    Sqrt: UnaryOp [T: Float] (a: T) -> T { a.square_root() }

    /// `a + b`. Integers wrap.
    Plus: BinaryOp [T: Number] (a: T, b: T) -> T { a.plus(b) }
    /// `a − b`. Integers wrap.
    Minus: BinaryOp [T: Number] (a: T, b: T) -> T { a.minus(b) }
    /// `a × b`. Integers wrap.
    Times: BinaryOp [T: Number] (a: T, b: T) -> T { a.times(b) }
    /// `a / b`. Integers give `f64`.
    Divide: BinaryOp [T: Number] (a: T, b: T) -> T::Quotient { a.over(b) }
    /// The lesser value, or NaN if either is. Of equal values, the first.
    Min: BinaryOp [T: Element + PartialOrd] (a: T, b: T) -> T { if (b < a) | is_nan(&b) { b } else { a } }
    /// The greater value, or NaN if either is. Of equal values, the first.
    Max: BinaryOp [T: Element + PartialOrd] (a: T, b: T) -> T { if (b > a) | is_nan(&b) { b } else { a } }
    /// `a ∨ b`.
    Or: BinaryOp [] (a: bool, b: bool) -> bool { a | b }
    /// `a ∧ b`.
    And: BinaryOp [] (a: bool, b: bool) -> bool { a & b }
    /// `a ∪ b`.
    Union: BinaryOp [T: Element + Ord] (a: Set<T>, b: Set<T>) -> Set<T> { a.union(&b) }
    /// `a ∩ b`.
    Intersect: BinaryOp [T: Element + Ord] (a: Set<T>, b: Set<T>) -> Set<T> { a.intersect(&b) }
    /// `a`: the left operand, or the earlier of two duplicates.
    First: BinaryOp [L: Element, R] (a: L, _: R) -> L { a }
    /// `b`: the right operand, or the later of two duplicates.
    Last: BinaryOp [L, R: Element] (_: L, b: R) -> R { b }
}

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
