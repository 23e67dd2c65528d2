//! Reductions: how many values become one, and in which types on the way.

use num_complex::Complex;
use semilink_kernel::lanes;

use crate::number::inlined;
use crate::op::{First, Last, Max, Min};
use crate::{BinaryOp, Element, Error, Monoid, Number, Result};

/// A way to merge many values into one: [`Sum`], [`Prod`], [`Min`], [`Max`], [`First`], [`Last`]
/// or a closure. This trait cannot be implemented outside Semilink.
//
// Values are lifted to `Lane`, in which at most a few thousand are merged. Those are widened to
// `Total`, combined, and finished.
pub trait Reduction<T>: Sync + sealed::Sealed<T> {
    /// The type of the result.
    type Output: Element;

    #[doc(hidden)]
    type Lane: Element;
    #[doc(hidden)]
    type Total: Element;
    #[doc(hidden)]
    const NAME: &'static str;

    #[doc(hidden)]
    fn lift(&self, value: T) -> Self::Lane;
    #[doc(hidden)]
    fn merge(&self, left: Self::Lane, right: Self::Lane) -> Self::Lane;
    #[doc(hidden)]
    #[inline(always)]
    fn merge_lanes<const N: usize>(&self, left: [Self::Lane; N], right: [Self::Lane; N]) -> [Self::Lane; N] {
        lanes::zip(
            left,
            right,
            #[inline(always)]
            |left, right| self.merge(left, right),
        )
    }
    #[doc(hidden)]
    fn widen(&self, lane: Self::Lane) -> Self::Total;
    #[doc(hidden)]
    fn combine(&self, left: Self::Total, right: Self::Total) -> Self::Total;
    /// Whether `finish` keeps the total's value.
    #[doc(hidden)]
    #[inline(always)]
    fn fits(&self, _total: &Self::Total) -> bool {
        true
    }
    #[doc(hidden)]
    fn finish(&self, total: Self::Total) -> Self::Output;
    /// The result for no values.
    #[doc(hidden)]
    fn empty(&self) -> Result<Self::Output> {
        Err(Error::empty(Self::NAME))
    }
}

mod sealed {
    pub trait Sealed<T> {}
}

/// Finishes a total, or fails if it does not fit.
#[inline(always)]
pub fn finish_checked<T, R: Reduction<T>>(reduction: &R, total: R::Total) -> Result<R::Output> {
    if reduction.fits(&total) { Ok(reduction.finish(total)) } else { Err(Error::overflow(R::NAME)) }
}

/// The total of `value(i)` over a non-empty range, in order, and pairwise if it is long.
#[inline]
pub fn total_of<T, R: Reduction<T>>(
    reduction: &R,
    range: std::ops::Range<usize>,
    value: &impl Fn(usize) -> T,
) -> R::Total {
    if range.len() > 256 {
        let middle = range.start + range.len() / 2;
        let left = total_of(reduction, range.start..middle, value);
        return reduction.combine(left, total_of(reduction, middle..range.end, value));
    }
    let term = |i| reduction.widen(reduction.lift(value(i)));
    (range.start + 1..range.end).fold(term(range.start), |total, i| reduction.combine(total, term(i)))
}

/// The types in which a number's sums and products are accumulated.
pub trait Accumulate {
    /// Holds the sum of a few thousand values.
    type Lane: Exact;
    /// Holds any sum, and any product or the fact that it is too large.
    type Total: Exact;

    /// The value as a lane.
    fn to_lane(self) -> Self::Lane;
    /// A lane as a total.
    fn to_total(lane: Self::Lane) -> Self::Total;
}

/// Arithmetic in an accumulator.
pub trait Exact: Element + Copy {
    /// The sum.
    fn add(self, other: Self) -> Self;
    /// The product. Integers saturate, so one that is too large stays so until it meets a zero.
    fn mul(self, other: Self) -> Self;
    /// The value in a result's type.
    fn narrow<W: Number>(self) -> W;
    /// Whether `narrow` keeps the value, rounding aside.
    #[inline(always)]
    fn fits<W: Number>(self) -> bool {
        true
    }
}

macro_rules! exact {
    ($($type:ty),*) => {$(
        impl Exact for $type {
            inlined! {
                fn add(self, other: Self) -> Self { self.plus(other) }
                fn mul(self, other: Self) -> Self { self.times(other) }
                fn narrow<W: Number>(self) -> W { self.cast() }
            }
        }
    )*};
}

exact!(i64, f32, f64, Complex<f64>);

impl Exact for i128 {
    inlined! {
        fn add(self, other: Self) -> Self { self.wrapping_add(other) }
        fn mul(self, other: Self) -> Self { self.saturating_mul(other) }
        fn narrow<W: Number>(self) -> W { (self as i64).cast() }
        fn fits<W: Number>(self) -> bool {
            let signed = W::ONE.negated().cast::<f64>() < 0.0;
            if signed { i64::try_from(self).is_ok() } else { u64::try_from(self).is_ok() }
        }
    }
}

macro_rules! accumulate {
    ($($($type:ty),+ => $lane:ty, $total:ty, |$value:ident| $to_lane:expr;)*) => {$($(
        impl Accumulate for $type {
            type Lane = $lane;
            type Total = $total;

            #[inline(always)]
            fn to_lane(self) -> $lane {
                let $value = self;
                $to_lane
            }

            inlined! { fn to_total(lane: $lane) -> $total { lane.into() } }
        }
    )+)*};
}

accumulate! {
    bool, i8, i16, i32, u8, u16, u32 => i64, i128, |value| value.into();
    i64, isize, u64, usize => i128, i128, |value| value as i128;
    f32 => f32, f64, |value| value;
    f64 => f64, f64, |value| value;
    Complex<f32>, Complex<f64> => Complex<f64>, Complex<f64>, |value| value.cast();
}

/// The sum. Integers widen to 64 bits, and fail if the exact total does not fit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum;

/// The product. Integers widen to 64 bits, and fail if the exact total does not fit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prod;

macro_rules! widening {
    ($name:ident, $label:literal, $method:ident, $empty:ident, $lane:ty, $lift:expr, $widen:expr) => {
        impl<T: Number> sealed::Sealed<T> for $name {}

        impl<T: Number> Reduction<T> for $name {
            type Output = T::Wide;
            type Lane = $lane;
            type Total = T::Total;
            const NAME: &'static str = $label;

            inlined! {
                fn lift(&self, value: T) -> $lane { $lift(value.to_lane()) }
                fn merge(&self, left: $lane, right: $lane) -> $lane { left.$method(right) }
                fn widen(&self, lane: $lane) -> T::Total { $widen(lane) }
                fn combine(&self, left: T::Total, right: T::Total) -> T::Total { left.$method(right) }
                fn fits(&self, total: &T::Total) -> bool { total.fits::<T::Wide>() }
                fn finish(&self, total: T::Total) -> T::Wide { total.narrow() }
                fn empty(&self) -> Result<T::Wide> { Ok(T::Wide::$empty) }
            }
        }
    };
}

widening!(Sum, "sum", add, ZERO, T::Lane, std::convert::identity, T::to_total);
widening!(Prod, "product", mul, ONE, T::Total, T::to_total, std::convert::identity);

/// The least value, or 0 of none.
#[derive(Clone, Copy, Debug)]
pub struct MinOrZero;

/// The greatest value, or 0 of none.
#[derive(Clone, Copy, Debug)]
pub struct MaxOrZero;

/// Reduces with a monoid, in the values' own type.
#[derive(Clone, Copy, Debug)]
pub struct Fold<M>(pub M);

macro_rules! in_own_type {
    ($([$($generics:tt)*] $type:ty, $label:literal, |$this:ident| $op:expr $(, empty = $empty:expr)?;)*) => {$(
        impl<$($generics)*> sealed::Sealed<T> for $type {}

        impl<$($generics)*> Reduction<T> for $type {
            type Output = T;
            type Lane = T;
            type Total = T;
            const NAME: &'static str = $label;

            inlined! {
                fn lift(&self, value: T) -> T { value }
                fn merge(&self, left: T, right: T) -> T { let $this = self; $op.apply(left, right) }
                fn widen(&self, lane: T) -> T { lane }
                fn combine(&self, left: T, right: T) -> T { self.merge(left, right) }
                fn finish(&self, total: T) -> T { total }
                $(fn empty(&self) -> Result<T> { let $this = self; Ok($empty) })?
            }

            #[inline(always)]
            fn merge_lanes<const N: usize>(&self, left: [T; N], right: [T; N]) -> [T; N] {
                let $this = self;
                $op.apply_lanes(left, right)
            }
        }
    )*};
}

in_own_type! {
    [T: Element + PartialOrd] Min, "minimum", |op| op;
    [T: Element + PartialOrd] Max, "maximum", |op| op;
    [T: Element + PartialOrd + Default] MinOrZero, "minimum", |_op| Min, empty = T::default();
    [T: Element + PartialOrd + Default] MaxOrZero, "maximum", |_op| Max, empty = T::default();
    [T: Element] First, "first", |op| op;
    [T: Element] Last, "last", |op| op;
    [T: Element, F: Fn(T, T) -> T + Sync] F, "reduction", |op| op;
    [T: Element, M: Monoid<T>] Fold<M>, "reduction", |fold| fold.0, empty = fold.0.identity();
}
