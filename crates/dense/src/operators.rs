//! `+ - * /` on numbers and `& | ^ !` on truths, for tensors, views and expressions.

use std::ops;

use semilink_algebra::op::{And, Divide, Minus, Negate, Not, Or, Plus, Times, Xor};
use semilink_algebra::{BinaryOp, Complex, Element, Number, UnaryOp};
use semilink_program::fuse::{Binary, Constant, Node, Unary};
use semilink_program::{Borrowed, Strided};

use crate::{Expr, Operand, Tensor, TensorView};

/// Calls a macro for each kind of operand with values of type `$value`: with the generic parameters
/// that it needs, its type, and its type as an expression.
macro_rules! for_each_operand {
    ($macro:ident, $value:ty, $($rest:tt)*) => {
        $macro!([] [] Tensor<$value>, Strided<$value>, $($rest)*);
        $macro!([] [] &Tensor<$value>, Strided<$value>, $($rest)*);
        $macro!(['a,] [] TensorView<'a, $value>, Borrowed<'a, $value>, $($rest)*);
        $macro!(['a,] [] &TensorView<'a, $value>, Borrowed<'a, $value>, $($rest)*);
        $macro!([] [N: Node<Item = $value>,] Expr<N>, N, $($rest)*);
    };
}

macro_rules! prefix {
    ([$($life:tt)*] [$($generics:tt)*] $type:ty, $node:ty, $trait:ident $method:ident $op:ident) => {
        impl<$($life)* T: Element, $($generics)*> ops::$trait for $type where $op: UnaryOp<T> {
            type Output = Expr<Unary<$op, $node>>;

            fn $method(self) -> Self::Output {
                self.into_expr().apply($op)
            }
        }
    };
}

for_each_operand!(prefix, T, Neg neg Negate);
for_each_operand!(prefix, T, Not not Not);

macro_rules! infix {
    ([$($life:tt)*] [$($generics:tt)*] $type:ty, $node:ty, $trait:ident $method:ident $op:ident) => {
        impl<$($life)* T: Number, B: Operand<T>, $($generics)*> ops::$trait<B> for $type where $op: BinaryOp<T> {
            type Output = Expr<Binary<$op, $node, B::Node>>;

            #[track_caller]
            fn $method(self, other: B) -> Self::Output {
                self.into_expr().zip(other, $op)
            }
        }
    };
}

for_each_operand!(infix, T, Add add Plus);
for_each_operand!(infix, T, Sub sub Minus);
for_each_operand!(infix, T, Mul mul Times);
for_each_operand!(infix, T, Div div Divide);
for_each_operand!(infix, T, BitAnd bitand And);
for_each_operand!(infix, T, BitOr bitor Or);
for_each_operand!(infix, T, BitXor bitxor Xor);

macro_rules! after_number {
    ([$($life:tt)*] [$($generics:tt)*] $type:ty, $node:ty, $number:ty, $trait:ident $method:ident $op:ident) => {
        impl<$($life)* $($generics)*> ops::$trait<$type> for $number {
            type Output = Expr<Binary<$op, Constant<$number>, $node>>;

            fn $method(self, other: $type) -> Self::Output {
                Operand::<$number>::into_expr(self).zip::<$number, _, _>(other, $op)
            }
        }
    };
}

macro_rules! number_on_the_left {
    ($($number:ty),*) => {$(
        for_each_operand!(after_number, $number, $number, Add add Plus);
        for_each_operand!(after_number, $number, $number, Sub sub Minus);
        for_each_operand!(after_number, $number, $number, Mul mul Times);
        for_each_operand!(after_number, $number, $number, Div div Divide);
    )*};
}

number_on_the_left!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64, Complex<f32>, Complex<f64>);
