//! Operators with an identity.

use crate::op::{And, Intersect, Max, Min, Or, Plus, Times, Union, Xor};
use crate::reduction::Fold;
use crate::{BinaryOp, Bounded, Element, Number, Reduction, Set};

/// An associative, commutative operator with an identity.
///
/// Reductions regroup and reorder their operands freely, so they rely on all three laws.
pub trait Monoid<T>: BinaryOp<T, Output = T> {
    /// The value that changes nothing.
    fn identity(&self) -> T;
}

macro_rules! monoids {
    ($($name:ident [$($generics:tt)*] $value:ty = $identity:expr;)*) => {$(
        impl<$($generics)*> Monoid<$value> for $name {
            #[inline(always)]
            fn identity(&self) -> $value {
                $identity
            }
        }
    )*};
}

monoids! {
    Plus [T: Number] T = T::ZERO;
    Times [T: Number] T = T::ONE;
    Min [T: Bounded] T = T::greatest();
    Max [T: Bounded] T = T::least();
    Or [] bool = false;
    And [] bool = true;
    Xor [] bool = false;
    Union [T: Element + Ord] Set<T> = Set::empty();
    Intersect [T: Element + Ord] Set<T> = Set::universe();
}

/// A monoid made of an identity and a closure.
#[derive(Clone, Copy, Debug)]
pub struct CustomMonoid<T, F> {
    identity: T,
    combine: F,
}

impl<T: Element, F: Fn(T, T) -> T + Sync> CustomMonoid<T, F> {
    /// `combine` must be associative and commutative, and `identity` must change nothing.
    pub fn new(identity: T, combine: F) -> Self {
        Self { identity, combine }
    }
}

impl<T: Element, F: Fn(T, T) -> T + Sync> BinaryOp<T> for CustomMonoid<T, F> {
    type Output = T;

    #[inline(always)]
    fn apply(&self, left: T, right: T) -> T {
        (self.combine)(left, right)
    }
}

impl<T: Element, F: Fn(T, T) -> T + Sync> Monoid<T> for CustomMonoid<T, F> {
    #[inline(always)]
    fn identity(&self) -> T {
        self.identity.clone()
    }
}

/// What `reduce` takes: a [`Monoid`], or an associative and commutative closure `Fn(T, T) -> T`.
///
/// `Kind` tells the two apart, and is always inferred. This trait cannot be implemented outside
/// Semilink.
pub trait Reducer<T, Kind>: kind::Sealed<T, Kind> {
    #[doc(hidden)]
    fn into_reduction(self) -> impl Reduction<T, Output = T>;
}

mod kind {
    pub trait Sealed<T, Kind> {}
    pub struct WithIdentity;
    pub struct Closure;
}

impl<T, M: Monoid<T>> kind::Sealed<T, kind::WithIdentity> for M {}

impl<T: Element, M: Monoid<T>> Reducer<T, kind::WithIdentity> for M {
    fn into_reduction(self) -> impl Reduction<T, Output = T> {
        Fold(self)
    }
}

impl<T, F: Fn(T, T) -> T> kind::Sealed<T, kind::Closure> for F {}

impl<T: Element, F: Fn(T, T) -> T + Sync> Reducer<T, kind::Closure> for F {
    fn into_reduction(self) -> impl Reduction<T, Output = T> {
        self
    }
}
