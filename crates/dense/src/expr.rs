//! Element-wise expressions, which run as one loop when they are evaluated or reduced.

use semilink_algebra::{Element, Number, OrPanic, Result};
use semilink_program::fuse::{self, Constant, Node};
use semilink_program::{Borrowed, Dims, Strided};

use crate::sealed::Sealed;
use crate::{Tensor, TensorView};

/// An element-wise expression that has not been computed yet.
///
/// Operators on tensors build one. [`eval`](Self::eval) runs it as one vectorised, threaded loop
/// into a tensor, and a reduction runs it without storing it at all. It holds its operands as
/// clones do, so a later write to one of them does not change it.
///
/// ```
/// use semilink::{Axes, Norm, Rowwise, Tensor};
///
/// let x = Tensor::from_vec([2, 3], vec![1.0, -2.0, 3.0, -4.0, 0.0, 4.0]);
/// let leaky = x.greater(0.0).if_else(&x, &x * 0.5).eval();
/// assert_eq!(leaky.to_vec(), [1.0, -1.0, 3.0, -2.0, 0.0, 4.0]);
///
/// let centred = &x - x.mean_axis(Axes::keep(Rowwise));
/// assert_eq!(centred.argmax(), [1, 2]);
/// assert_eq!(x.clip(-1.0, 1.0).norm(Norm::L1), 5.0);
/// assert!((x.less(4.5) & !x.is_nan()).all());
/// ```
#[derive(Clone)]
#[must_use = "an expression does nothing until it is evaluated or reduced"]
pub struct Expr<N> {
    pub(crate) node: N,
    pub(crate) shape: Dims,
}

/// What an element-wise operator takes: a tensor or a view, a reference to one, an [`Expr`] or a number.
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
    ['a, T: Element] TensorView<'a, T> => Borrowed<'a, T>, |view| Expr { shape: Dims::from_slice(view.shape()), node: view.0 };
    ['a, T: Element] &TensorView<'a, T> => Borrowed<'a, T>, |view| view.clone().into_expr();
    [T: Number] T => Constant<T>, |value| Expr { node: Constant(value), shape: Dims::new() };
}

impl<N: Node> Expr<N> {
    /// The length of each axis of the result.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of cells in the result.
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether an axis has length 0.
    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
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
        fuse::evaluate_into(self.node, &self.shape, &mut out.0)
    }
}

impl<N: Node> From<Expr<N>> for Tensor<N::Item> {
    #[track_caller]
    fn from(expr: Expr<N>) -> Self {
        expr.eval()
    }
}
