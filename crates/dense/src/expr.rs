//! Element-wise expressions, which run as one loop when they are evaluated or reduced.

use semilink_algebra::op::{Abs, Cast, Max, Min, Relu, Sqrt};
use semilink_algebra::{BinaryOp, Element, Float, Number, OrPanic, Real, Result, UnaryOp};
use semilink_program::fuse::{self, Binary, Constant, Node, Unary};
use semilink_program::{Dims, Strided, broadcast_shapes};

use crate::Tensor;
use crate::sealed::Sealed;

/// An element-wise expression that has not been computed yet.
///
/// Operators on tensors build one. [`eval`](Self::eval) runs it as one vectorised, threaded loop
/// into a tensor, and a reduction runs it without storing it at all. It holds its operands as
/// clones do, so a later write to one of them does not change it.
#[derive(Clone)]
#[must_use = "an expression does nothing until it is evaluated or reduced"]
pub struct Expr<N> {
    pub(crate) node: N,
    shape: Dims,
}

/// What an element-wise operator takes: a tensor, a reference to one, an [`Expr`] or a number.
pub trait Operand<T>: Sealed<T> {
    /// Its type as an expression.
    type Node: Node<Item = T>;

    #[doc(hidden)]
    fn into_expr(self) -> Expr<Self::Node>;
}

macro_rules! operands {
    ($([$($generics:tt)*] $type:ty => $node:ty, |$this:ident| $expr:expr;)*) => {$(
        impl<$($generics)*> Sealed<T> for $type {}

        impl<$($generics)*> Operand<T> for $type {
            type Node = $node;

            fn into_expr(self) -> Expr<$node> {
                let $this = self;
                $expr
            }
        }
    )*};
}

operands! {
    [T, N: Node<Item = T>] Expr<N> => N, |expr| expr;
    [T: Element] Tensor<T> => Strided<T>, |tensor| Expr { shape: Dims::from_slice(tensor.shape()), node: tensor.0 };
    [T: Element] &Tensor<T> => Strided<T>, |tensor| tensor.clone().into_expr();
    [T: Number] T => Constant<T>, |value| Expr { node: Constant(value), shape: Dims::new() };
}

impl<N: Node> Expr<N> {
    /// The length of each axis of the result.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Computes the values. They lie in memory as most of the operands do, and take over the
    /// buffer of a tensor that was moved into the expression and is not shared.
    ///
    /// # Panics
    /// Where [`try_eval`](Self::try_eval) fails.
    #[track_caller]
    pub fn eval(self) -> Tensor<N::Item> {
        self.try_eval().or_panic()
    }

    /// Like [`eval`](Self::eval). Fails past the memory limit, or if cancelled.
    pub fn try_eval(self) -> Result<Tensor<N::Item>> {
        fuse::evaluate(self.node, None).map(Tensor)
    }

    /// Makes `out` the result, in its own buffer if that has the right shape and is not shared.
    ///
    /// # Panics
    /// Where [`try_eval_into`](Self::try_eval_into) fails.
    #[track_caller]
    pub fn eval_into(self, out: &mut Tensor<N::Item>) {
        self.try_eval_into(out).or_panic();
    }

    /// Like [`eval_into`](Self::eval_into). Fails past the memory limit, or if cancelled, which
    /// may leave `out` partly written.
    pub fn try_eval_into(self, out: &mut Tensor<N::Item>) -> Result<()> {
        fuse::evaluate_into(self.node, &mut out.0)
    }
}

/// The element-wise methods of a tensor, which is borrowed, and of an expression, which is consumed.
macro_rules! element_wise {
    ($type:ty, [$($generics:tt)*], $node:ty, $($borrow:tt)?) => {
        impl<$($generics)*> $type {
            /// `f` of each value. It may be called in any order and on any thread.
            pub fn map<U: Element, F: Fn(T) -> U + Sync>($($borrow)? self, f: F) -> Expr<Unary<F, $node>> {
                self.apply(f)
            }

            /// Like [`map`](Self::map), for an operator type.
            pub fn apply<F: UnaryOp<T>>($($borrow)? self, op: F) -> Expr<Unary<F, $node>> {
                let Expr { node, shape } = self.into_expr();
                Expr { node: Unary(op, node), shape }
            }

            /// An operator or closure on each pair of values, broadcast by NumPy's rule.
            ///
            /// # Panics
            /// Where [`try_zip`](Self::try_zip) fails.
            #[track_caller]
            pub fn zip<U, B: Operand<U>, F: BinaryOp<T, U>>($($borrow)? self, other: B, op: F)
                -> Expr<Binary<F, $node, B::Node>> {
                self.try_zip(other, op).or_panic()
            }

            /// Like [`zip`](Self::zip), and the fallible form of every operator: `a + b` is
            /// `a.try_zip(b, Plus)`. Fails if the shapes do not match.
            pub fn try_zip<U, B: Operand<U>, F: BinaryOp<T, U>>($($borrow)? self, other: B, op: F)
                -> Result<Expr<Binary<F, $node, B::Node>>> {
                let (left, right) = (self.into_expr(), other.into_expr());
                let shape = broadcast_shapes(&left.shape, &right.shape)?;
                Ok(Expr { shape, node: Binary(op, left.node, right.node) })
            }

            /// `max(x, 0)` of each value. NaN stays NaN.
            pub fn relu($($borrow)? self) -> Expr<Unary<Relu, $node>> where T: Real {
                self.apply(Relu)
            }

            /// The absolute value of each value.
            pub fn abs($($borrow)? self) -> Expr<Unary<Abs, $node>> where T: Real {
                self.apply(Abs)
            }

            /// The square root of each value.
            pub fn sqrt($($borrow)? self) -> Expr<Unary<Sqrt, $node>> where T: Float {
                self.apply(Sqrt)
            }

            /// Each value converted to `U`, as [`Number::cast`] does.
            pub fn cast<U: Number>($($borrow)? self) -> Expr<Unary<Cast<U>, $node>> where T: Number {
                self.apply(Cast::default())
            }

            /// The lesser of each pair, or NaN if either is. It panics as [`zip`](Self::zip) does.
            #[track_caller]
            pub fn minimum<B: Operand<T>>($($borrow)? self, other: B) -> Expr<Binary<Min, $node, B::Node>>
            where
                T: PartialOrd,
            {
                self.zip(other, Min)
            }

            /// The greater of each pair, or NaN if either is. It panics as [`zip`](Self::zip) does.
            #[track_caller]
            pub fn maximum<B: Operand<T>>($($borrow)? self, other: B) -> Expr<Binary<Max, $node, B::Node>>
            where
                T: PartialOrd,
            {
                self.zip(other, Max)
            }
        }
    };
}

element_wise!(Tensor<T>, [T: Element], Strided<T>, &);
element_wise!(Expr<N>, [T: Element, N: Node<Item = T>], N,);
