//! `+ - * /` on tensors and expressions.

use std::ops;

use semilink_algebra::op::{Divide, Minus, Negate, Plus, Times};
use semilink_algebra::{Complex, Number};
use semilink_program::Strided;
use semilink_program::fuse::{Binary, Constant, Node, Unary};

use crate::{Expr, Operand, Tensor};

macro_rules! operators {
    ($type:ty, $node:ty $(, $n:ident)?) => {
        operators!(@binary Add, add, Plus, $type, $node $(, $n)?);
        operators!(@binary Sub, sub, Minus, $type, $node $(, $n)?);
        operators!(@binary Mul, mul, Times, $type, $node $(, $n)?);
        operators!(@binary Div, div, Divide, $type, $node $(, $n)?);

        impl<T: Number $(, $n: Node<Item = T>)?> ops::Neg for $type {
            type Output = Expr<Unary<Negate, $node>>;

            fn neg(self) -> Self::Output {
                self.into_expr().apply(Negate)
            }
        }
    };
    (@binary $trait:ident, $method:ident, $op:ident, $type:ty, $node:ty $(, $n:ident)?) => {
        impl<T: Number, B: Operand<T> $(, $n: Node<Item = T>)?> ops::$trait<B> for $type {
            type Output = Expr<Binary<$op, $node, B::Node>>;

            #[track_caller]
            fn $method(self, other: B) -> Self::Output {
                self.into_expr().zip(other, $op)
            }
        }
    };
}

operators!(Tensor<T>, Strided<T>);
operators!(&Tensor<T>, Strided<T>);
operators!(Expr<N>, N, N);

macro_rules! number_on_the_left {
    ($($number:ty),*) => {$(
        number_on_the_left!(@each $number, Tensor<$number>, Strided<$number>);
        number_on_the_left!(@each $number, &Tensor<$number>, Strided<$number>);
        number_on_the_left!(@each $number, Expr<N>, N, N);
    )*};
    (@each $($rest:tt)*) => {
        number_on_the_left!(@one Add, add, Plus, $($rest)*);
        number_on_the_left!(@one Sub, sub, Minus, $($rest)*);
        number_on_the_left!(@one Mul, mul, Times, $($rest)*);
        number_on_the_left!(@one Div, div, Divide, $($rest)*);
    };
    (@one $trait:ident, $method:ident, $op:ident, $number:ty, $type:ty, $node:ty $(, $n:ident)?) => {
        impl<$($n: Node<Item = $number>)?> ops::$trait<$type> for $number {
            type Output = Expr<Binary<$op, Constant<$number>, $node>>;

            fn $method(self, other: $type) -> Self::Output {
                Operand::<$number>::into_expr(self).zip::<$number, _, _>(other, $op)
            }
        }
    };
}

number_on_the_left!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64, Complex<f32>, Complex<f64>);
