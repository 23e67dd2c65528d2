//! Operators as expression types.

use std::sync::Arc;

use semilink_algebra::{BinaryOp, Element, TernaryOp, UnaryOp};
use semilink_kernel::{Buffer, lanes};

use super::{Cursor, LANES, Node, Run, Walk, sealed};
use crate::Layout;

/// An expression with the same value in every cell.
#[derive(Clone, Copy, Debug)]
pub struct Constant<T>(#[doc(hidden)] pub T);

/// An expression that applies an operator to another.
#[derive(Clone, Copy, Debug)]
pub struct Unary<F, A>(#[doc(hidden)] pub F, #[doc(hidden)] pub A);

/// An expression that applies an operator to two others.
#[derive(Clone, Copy, Debug)]
pub struct Binary<F, A, B>(#[doc(hidden)] pub F, #[doc(hidden)] pub A, #[doc(hidden)] pub B);

/// An expression that applies an operator to three others.
#[derive(Clone, Copy, Debug)]
pub struct Ternary<F, A, B, C>(#[doc(hidden)] pub F, #[doc(hidden)] pub A, #[doc(hidden)] pub B, #[doc(hidden)] pub C);

// With the operator by reference, the same types are the cursors and the runs.

impl<T> sealed::Sealed for Constant<T> {}

impl<T: Element + Copy> Node for Constant<T> {
    type Item = T;
    type Cursor<'a> = Self;

    fn layouts<'a>(&'a self, _: &mut dyn FnMut(&'a Layout)) {}

    fn cursor(&self, _: &Walk) -> Self {
        *self
    }

    fn spare_buffer<U: Element>(&mut self, _: &Layout) -> Option<Arc<Buffer<U>>> {
        None
    }
}

// SAFETY: a constant reads no memory.
unsafe impl<T: Element + Copy> Cursor for Constant<T> {
    type Item = T;
    type Run<'a> = Self;

    fn is_direct(&self) -> bool {
        true
    }

    #[inline(always)]
    fn run(&mut self, _: usize, _: usize) -> Self {
        *self
    }
}

impl<T: Copy> Run for Constant<T> {
    type Item = T;

    #[inline(always)]
    unsafe fn at(self, _: usize) -> T {
        self.0
    }

    #[inline(always)]
    unsafe fn lanes(self, _: usize) -> [T; LANES] {
        lanes::from_fn(|_| self.0)
    }
}

macro_rules! operator_node {
    ($node:ident, $op:ident, $($operand:ident . $field:tt),+) => {
        impl<F, $($operand),+> sealed::Sealed for $node<F, $($operand),+> {}

        impl<F: $op<$($operand::Item),+>, $($operand: Node),+> Node for $node<F, $($operand),+> {
            type Item = F::Output;
            type Cursor<'a> = $node<&'a F, $($operand::Cursor<'a>),+> where Self: 'a;

            fn layouts<'a>(&'a self, visit: &mut dyn FnMut(&'a Layout)) {
                $(self.$field.layouts(visit);)+
            }

            fn cursor(&self, walk: &Walk) -> Self::Cursor<'_> {
                $node(&self.0, $(self.$field.cursor(walk)),+)
            }

            fn spare_buffer<U: Element>(&mut self, layout: &Layout) -> Option<Arc<Buffer<U>>> {
                None$(.or_else(|| self.$field.spare_buffer(layout)))+
            }
        }

        // SAFETY: a run reads only its operands' runs of the same length, at the same positions.
        unsafe impl<'f, F: $op<$($operand::Item),+>, $($operand: Cursor),+> Cursor for $node<&'f F, $($operand),+> {
            type Item = F::Output;
            type Run<'a> = $node<&'f F, $($operand::Run<'a>),+> where Self: 'a;

            #[inline(always)]
            fn is_direct(&self) -> bool {
                $(self.$field.is_direct())&&+
            }

            #[inline(always)]
            fn run(&mut self, start: usize, len: usize) -> Self::Run<'_> {
                $node(self.0, $(self.$field.run(start, len)),+)
            }
        }

        impl<F: $op<$($operand::Item),+>, $($operand: Run),+> Run for $node<&F, $($operand),+> {
            type Item = F::Output;

            #[inline(always)]
            unsafe fn at(self, i: usize) -> F::Output {
                // SAFETY: the operands are as long as this run.
                unsafe { F::apply(self.0, $(self.$field.at(i)),+) }
            }

            #[inline(always)]
            unsafe fn lanes(self, i: usize) -> [F::Output; LANES] {
                // SAFETY: the operands are as long as this run.
                unsafe { F::apply_lanes(self.0, $(self.$field.lanes(i)),+) }
            }
        }
    };
}

operator_node!(Unary, UnaryOp, A.1);
operator_node!(Binary, BinaryOp, A.1, B.2);
operator_node!(Ternary, TernaryOp, A.1, B.2, C.3);
