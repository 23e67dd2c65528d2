//! The operators of a formula: their types, and the loop for each.

#![allow(unsafe_code)]

use std::fmt;

use semilink_algebra::op::{Abs, Cast, Divide, Max, Min, Minus, Negate, Plus, Relu, Sqrt, Times};
use semilink_algebra::{BinaryOp, Element, Error, Result, UnaryOp};
use semilink_kernel::Isa;

use super::arithmetic::{Floored, Power};
use crate::fuse::{Binary, Unary, Values, write_run};
use crate::{C128, DType, with_dtype};

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident { $($variant:ident $name:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $kind {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl $kind {
            /// Every one of them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its symbol or name in the language.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "`{}`", self.name())
            }
        }
    )*};
}

kinds! {
    /// An operator on one value.
    UnaryKind { Negate "-", Invert "~", Abs "abs", Relu "relu", Sqrt "sqrt", }
    /// An operator on two values.
    BinaryKind {
        Add "+", Subtract "-", Multiply "*", Divide "/", FloorDivide "//", Remainder "%", Power "**",
        Minimum "minimum", Maximum "maximum", And "&", Or "|", Xor "^",
        Equal "==", NotEqual "!=", Less "<", LessEqual "<=", Greater ">", GreaterEqual ">=",
    }
    /// A reduction.
    ReduceKind { Sum "sum", Prod "prod", Min "min", Max "max", }
}

impl UnaryKind {
    /// The types of the operand and the result, given a value of type `dtype`.
    pub(super) fn types(self, dtype: DType) -> Result<(DType, DType)> {
        let operand = if self == Self::Sqrt && dtype.is_integral() { DType::F64 } else { dtype };
        let result = if self == Self::Abs && dtype == DType::C128 { DType::F64 } else { operand };
        Opcode::Unary(self).kernel(operand).map(|_| (operand, result)).ok_or_else(|| Error::undefined(self, dtype))
    }
}

impl BinaryKind {
    /// Whether it is one of the six comparisons.
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual | Self::Less | Self::LessEqual | Self::Greater | Self::GreaterEqual)
    }

    /// The types of the operands and the result, given values that promote to `dtype`.
    pub fn types(self, dtype: DType) -> Result<(DType, DType)> {
        let operand = match self {
            Self::Divide if dtype.is_integral() => DType::F64,
            Self::FloorDivide | Self::Remainder | Self::Power if dtype == DType::Bool => DType::I32,
            _ => dtype,
        };
        let result = if self.is_comparison() { DType::Bool } else { operand };
        let kernel = Opcode::Binary(self.mirrored().unwrap_or(self)).kernel(operand);
        kernel.map(|_| (operand, result)).ok_or_else(|| Error::undefined(self, dtype))
    }

    /// The operator whose loop this one uses, with the operands exchanged.
    pub(super) fn mirrored(self) -> Option<Self> {
        match self {
            Self::Greater => Some(Self::Less),
            Self::GreaterEqual => Some(Self::LessEqual),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opcode {
    Cast(DType),
    Unary(UnaryKind),
    Binary(BinaryKind),
}

/// Writes `len` results to `out`. The pointers are to `len` values of the operator's types, and
/// `out` overlaps an operand only if it is that operand and of its type.
pub(super) type Kernel = unsafe fn(Isa, operands: [*const u8; 2], len: usize, out: *mut u8);

/// # Safety
/// As for [`Kernel`], with an operand of type `T`.
#[inline(always)]
unsafe fn unary<T: Element>(op: impl UnaryOp<T>, isa: Isa, [a, _]: [*const u8; 2], len: usize, out: *mut u8) {
    // SAFETY: the caller vouches for the types and lengths.
    unsafe { write_run(isa, Unary(&op, Values::new(a.cast::<T>())), len, out.cast()) }
}

/// # Safety
/// As for [`Kernel`], with operands of type `T`.
#[inline(always)]
unsafe fn binary<T: Element>(op: impl BinaryOp<T>, isa: Isa, [a, b]: [*const u8; 2], len: usize, out: *mut u8) {
    // SAFETY: the caller vouches for the types and lengths.
    unsafe { write_run(isa, Binary(&op, Values::new(a.cast::<T>()), Values::new(b.cast::<T>())), len, out.cast()) }
}

/// For operators that no CPU vectorises: one plain loop instead of one for each level.
///
/// # Safety
/// As for [`Kernel`], with two operands of type `T`. A unary operator's operand is given twice.
#[inline(always)]
unsafe fn plain<T: Element>(op: impl BinaryOp<T>, _: Isa, [a, b]: [*const u8; 2], len: usize, out: *mut u8) {
    fn typed<T, F: BinaryOp<T>>(_: &F, out: *mut u8) -> *mut F::Output {
        out.cast()
    }
    for i in 0..len {
        // SAFETY: the caller vouches for the types and lengths.
        unsafe {
            typed(&op, out).add(i).write(op.apply((*a.cast::<T>().add(i)).clone(), (*b.cast::<T>().add(i)).clone()))
        }
    }
}

impl Opcode {
    /// The loop for operands of type `dtype`, if the operator is defined on it.
    #[allow(clippy::bool_comparison, reason = "one closure serves every type")]
    pub fn kernel(self, dtype: DType) -> Option<Kernel> {
        macro_rules! on {
            (all, $($rest:tt)*) => { on!([Bool, I32, I64, F32, F64, C128], $($rest)*) };
            (ordered, $($rest:tt)*) => { on!([Bool, I32, I64, F32, F64], $($rest)*) };
            (signed, $($rest:tt)*) => { on!([I32, I64, F32, F64, C128], $($rest)*) };
            (bits, $($rest:tt)*) => { on!([Bool, I32, I64], $($rest)*) };
            ($dtypes:tt, $driver:ident, $op:expr) => {
                with_dtype!(dtype, $dtypes, T => {
                    // SAFETY: whoever calls the kernel upholds its contract, for this `dtype`.
                    Some((|isa, operands, len, out| unsafe { $driver::<T>($op, isa, operands, len, out) }) as Kernel)
                }, _ => None)
            };
        }
        use {BinaryKind as B, UnaryKind as U};
        match self {
            Self::Cast(to) => with_dtype!(to, To => on!(all, unary, Cast::<To>::default())),
            Self::Unary(U::Negate) => on!(signed, unary, Negate),
            Self::Unary(U::Invert) => on!(bits, unary, |a: T| !a),
            Self::Unary(U::Abs) => on!(ordered, unary, Abs).or(on!([C128], plain, |a: C128, _| a.norm())),
            Self::Unary(U::Relu) => on!(ordered, unary, Relu),
            Self::Unary(U::Sqrt) => on!([F32, F64], unary, Sqrt).or(on!([C128], plain, |a: C128, _| a.sqrt())),
            Self::Binary(B::Add) => on!(all, binary, Plus),
            Self::Binary(B::Subtract) => on!(signed, binary, Minus),
            Self::Binary(B::Multiply) => on!(all, binary, Times),
            Self::Binary(B::Divide) => on!([F32, F64], binary, Divide).or(on!([C128], plain, Divide)),
            Self::Binary(B::FloorDivide) => on!([I32, I64, F32, F64], plain, |a: T, b| a.floored_div_mod(b).0),
            Self::Binary(B::Remainder) => on!([I32, I64, F32, F64], plain, |a: T, b| a.floored_div_mod(b).1),
            Self::Binary(B::Power) => on!(signed, plain, T::power),
            Self::Binary(B::Minimum) => on!(ordered, binary, Min),
            Self::Binary(B::Maximum) => on!(ordered, binary, Max),
            Self::Binary(B::And) => on!(bits, binary, |a: T, b: T| a & b),
            Self::Binary(B::Or) => on!(bits, binary, |a: T, b: T| a | b),
            Self::Binary(B::Xor) => on!(bits, binary, |a: T, b: T| a ^ b),
            Self::Binary(B::Equal) => on!(all, binary, |a: T, b: T| a == b),
            Self::Binary(B::NotEqual) => on!(all, binary, |a: T, b: T| a != b),
            Self::Binary(B::Less) => on!(ordered, binary, |a: T, b: T| a < b),
            Self::Binary(B::LessEqual) => on!(ordered, binary, |a: T, b: T| a <= b),
            Self::Binary(B::Greater | B::GreaterEqual) => None,
        }
    }
}
