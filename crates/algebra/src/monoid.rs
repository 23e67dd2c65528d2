//! Operators with an identity.

use crate::op::{And, Intersect, Max, Min, Or, Plus, Times, Union};
use crate::{BinaryOp, Bounded, Element, Number, Set};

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
