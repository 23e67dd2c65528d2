//! What sort of number a type is.

use semilink_algebra::Number;

use crate::C128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NumberKind {
    Bool,
    Unsigned,
    Signed,
    Float,
    Complex,
}

impl NumberKind {
    /// Found from what the type can hold. The compiler folds it to a constant.
    #[inline(always)]
    pub fn of<T: Number>() -> Self {
        let holds = |re, im| C128::new(re, im).cast::<T>().cast::<C128>() == C128::new(re, im);
        if holds(0.0, 1.0) {
            Self::Complex
        } else if holds(0.5, 0.0) {
            Self::Float
        } else if holds(-1.0, 0.0) {
            Self::Signed
        } else if holds(2.0, 0.0) {
            Self::Unsigned
        } else {
            Self::Bool
        }
    }
}

/// The value of an integer or a `bool` of any type.
#[inline(always)]
pub(crate) fn exact<T: Number>(integer: T) -> i128 {
    if NumberKind::of::<T>() == NumberKind::Signed {
        integer.cast::<i64>().into()
    } else {
        integer.cast::<u64>().into()
    }
}
