//! The loop for each operator of a formula, and each type.

#![allow(unsafe_code)]

use semilink_algebra::op::*;
use semilink_algebra::{Element, Number};

use super::arithmetic::{Floored, Power};
use super::{BinaryKind, UnaryKind};
use crate::fuse::{Binary, Mode, Ternary, Unary, Values, write_run};
use crate::{DType, with_dtype};

/// An operator. Only a compiled formula has a `Pair` or a `Squared`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Opcode {
    Cast(DType),
    Unary(UnaryKind),
    Binary(BinaryKind),
    /// The first operand where the third, which is a truth, holds, and otherwise the second.
    Choose,
    /// `outer(inner(a, b), c)`, or `outer(c, inner(a, b))` if `inner_is_right`.
    Pair {
        inner: BinaryKind,
        outer: BinaryKind,
        inner_is_right: bool,
    },
    /// The square of `inner(a, b)`.
    Squared(BinaryKind),
}

/// The addresses of an operator's operands. One that takes fewer has its first again.
pub(super) type Operands = [*const u8; 3];

/// Writes `len` results to `out`. The pointers are to `len` values of the operator's types, and
/// `out` overlaps an operand only if it is that operand and of its type. The mode is one
/// that `write_run` may be given.
pub(super) type Kernel = unsafe fn(Mode, Operands, len: usize, out: *mut u8);

fn values<'a, T>(address: *const u8) -> Values<'a, T> {
    Values::new(address.cast())
}

/// # Safety
/// As for [`Kernel`], with an operand of type `T`.
#[inline(always)]
unsafe fn unary<T: Element>(op: impl UnaryOp<T>, mode: Mode, [a, ..]: Operands, len: usize, out: *mut u8) {
    // SAFETY: the caller vouches for the types and lengths.
    unsafe { write_run(mode, Unary(&op, values::<T>(a)), len, out.cast()) }
}

/// # Safety
/// As for [`Kernel`], with operands of type `T`.
#[inline(always)]
unsafe fn binary<T: Element>(op: impl BinaryOp<T>, mode: Mode, [a, b, _]: Operands, len: usize, out: *mut u8) {
    // SAFETY: the caller vouches for the types and lengths.
    unsafe { write_run(mode, Binary(&op, values::<T>(a), values::<T>(b)), len, out.cast()) }
}

/// # Safety
/// As for [`Kernel`], with operands of type `T`.
#[inline(always)]
unsafe fn pair<T: Element>(
    (inner, outer): (impl BinaryOp<T, Output = T>, impl BinaryOp<T>),
    mode: Mode,
    [a, b, c]: Operands,
    len: usize,
    out: *mut u8,
) {
    let run = Binary(&outer, Binary(&inner, values::<T>(a), values::<T>(b)), values::<T>(c));
    // SAFETY: the caller vouches for the types and lengths.
    unsafe { write_run(mode, run, len, out.cast()) }
}

/// # Safety
/// As for [`Kernel`], with two operands of type `T` and then a truth.
#[inline(always)]
unsafe fn choose<T: Element>(op: IfElse, mode: Mode, [a, b, truth]: Operands, len: usize, out: *mut u8) {
    // SAFETY: the caller vouches for the types and lengths.
    unsafe { write_run(mode, Ternary(&op, values::<bool>(truth), values::<T>(a), values::<T>(b)), len, out.cast()) }
}

/// For operators that no CPU vectorises: one plain loop instead of one for each level.
///
/// # Safety
/// As for [`Kernel`], with two operands of type `T`.
#[inline(always)]
unsafe fn plain<T: Element>(op: impl BinaryOp<T>, _: Mode, [a, b, _]: Operands, len: usize, out: *mut u8) {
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
    /// The loop whose first operand has type `dtype`, if the operator is defined on it.
    pub(super) fn kernel(self, dtype: DType) -> Option<Kernel> {
        macro_rules! on {
            (all, $($rest:tt)*) => { on!([Bool, I32, I64, F32, F64, C128], $($rest)*) };
            (ordered, $($rest:tt)*) => { on!([Bool, I32, I64, F32, F64], $($rest)*) };
            (signed, $($rest:tt)*) => { on!([I32, I64, F32, F64, C128], $($rest)*) };
            (bits, $($rest:tt)*) => { on!([Bool, I32, I64], $($rest)*) };
            (floats, $($rest:tt)*) => { on!([F32, F64], $($rest)*) };
            ($dtypes:tt or_complex $op:ident) => {
                on!($dtypes, unary, $op).or(on!([C128], plain, |a: T, _| $op.apply(a)))
            };
            ($dtypes:tt, $driver:ident, $op:expr) => {
                with_dtype!(dtype, $dtypes, T => {
                    // SAFETY: whoever calls the kernel upholds its contract, for this `dtype`.
                    Some((|mode, operands, len, out| unsafe { $driver::<T>($op, mode, operands, len, out) }) as Kernel)
                }, _ => None)
            };
        }
        macro_rules! with_arithmetic {
            ($kind:expr, $op:ident => $body:expr) => {
                match $kind {
                    B::Add => {
                        use Plus as $op;
                        $body
                    }
                    B::Subtract => {
                        use Minus as $op;
                        $body
                    }
                    B::Multiply => {
                        use Times as $op;
                        $body
                    }
                    _ => None,
                }
            };
        }
        use {BinaryKind as B, UnaryKind as U};
        match self {
            Self::Cast(to) => with_dtype!(to, To => on!(all, unary, Cast::<To>::default())),
            Self::Choose => on!(all, choose, IfElse),
            Self::Pair { inner, outer: B::Subtract, inner_is_right: true } => {
                with_arithmetic!(inner, Inner => on!(floats, pair, (Inner, |a: T, b: T| b - a)))
            }
            Self::Pair { inner, outer, .. } => {
                with_arithmetic!(inner, Inner => with_arithmetic!(outer, Outer => on!(floats, pair, (Inner, Outer))))
            }
            Self::Squared(inner) => {
                with_arithmetic!(inner, Inner => on!(floats, binary, |a: T, b: T| Inner.apply(a, b).powi(2)))
            }
            Self::Unary(U::Negate) => on!(signed, unary, Negate),
            Self::Unary(U::Invert) => on!(bits, unary, Not),
            Self::Unary(U::Abs) => on!(ordered or_complex Abs),
            Self::Unary(U::Sign) => on!([I32, I64, F32, F64], unary, Sign),
            Self::Unary(U::Relu) => on!(ordered, unary, Relu),
            Self::Unary(U::Sqrt) => on!(floats or_complex Sqrt),
            Self::Unary(U::Exp) => on!(floats or_complex Exp),
            Self::Unary(U::Log) => on!(floats or_complex Log),
            Self::Unary(U::Tanh) => on!(floats or_complex Tanh),
            Self::Unary(U::Sigmoid) => on!(floats, unary, Sigmoid),
            Self::Unary(U::Sin) => on!(floats or_complex Sin),
            Self::Unary(U::Cos) => on!(floats or_complex Cos),
            Self::Unary(U::Tan) => on!(floats, plain, |a: T, _| a.tan()).or(on!([C128], plain, |a: T, _| {
                let turned = Tanh.apply(T::new(-a.im, a.re));
                T::new(turned.im, -turned.re)
            })),
            Self::Unary(U::Expm1) => on!(floats, plain, |a: T, _| a.exp_m1()),
            Self::Unary(U::Log1p) => on!(floats, plain, |a: T, _| a.ln_1p()),
            Self::Unary(U::Log2) => on!([F32, F64, C128], plain, |a: T, _| a.log2()),
            Self::Unary(U::Log10) => on!([F32, F64, C128], plain, |a: T, _| a.log10()),
            Self::Unary(U::Floor) => on!(floats, unary, Floor),
            Self::Unary(U::Ceil) => on!(floats, unary, Ceil),
            Self::Unary(U::Round) => on!(floats, unary, Round),
            Self::Unary(U::Real) => on!([C128], plain, |a: T, _| a.re),
            Self::Unary(U::Imag) => on!(all, plain, |a: T, _| a.parts().1),
            Self::Unary(U::Conj) => on!([C128], plain, |a: T, _| a.conj()),
            Self::Unary(U::IsNan) => on!(floats or_complex IsNan),
            Self::Unary(U::IsFinite) => on!(floats or_complex IsFinite),
            Self::Binary(B::Add) => on!(all, binary, Plus),
            Self::Binary(B::Subtract) => on!(signed, binary, Minus),
            Self::Binary(B::Multiply) => on!(all, binary, Times),
            Self::Binary(B::Divide) => on!(floats, binary, Divide).or(on!([C128], plain, Divide)),
            Self::Binary(B::FloorDivide) => on!([I32, I64, F32, F64], plain, |a: T, b| a.floored_div_mod(b).0),
            Self::Binary(B::Remainder) => on!([I32, I64, F32, F64], plain, |a: T, b| a.floored_div_mod(b).1),
            Self::Binary(B::Power) => on!(signed, plain, T::power),
            Self::Binary(B::Minimum) => on!(ordered, binary, Min),
            Self::Binary(B::Maximum) => on!(ordered, binary, Max),
            Self::Binary(B::And) => on!(bits, binary, |a: T, b: T| a & b),
            Self::Binary(B::Or) => on!(bits, binary, |a: T, b: T| a | b),
            Self::Binary(B::Xor) => on!(bits, binary, |a: T, b: T| a ^ b),
            Self::Binary(B::Equal) => on!(all, binary, Equal),
            Self::Binary(B::NotEqual) => on!(all, binary, NotEqual),
            Self::Binary(B::Less) => on!(ordered, binary, Less),
            Self::Binary(B::LessEqual) => on!(ordered, binary, LessEqual),
            Self::Binary(B::Greater | B::GreaterEqual) => None,
        }
    }
}
