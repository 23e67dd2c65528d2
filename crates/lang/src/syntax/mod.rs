//! From source text to a tree.

mod lexer;
mod literals;
mod parser;
mod target;

pub use lexer::is_name;
pub(crate) use lexer::is_unfinished;
pub(crate) use parser::parse;
use semilink_program::formula::{BinaryKind, UnaryKind};
pub(crate) use target::{Target, Variable};

use crate::Value;
use crate::error::Span;
use crate::ops::SemiringKind;

pub(crate) struct Statement {
    pub effect: Effect,
    pub value: Expr,
}

/// What a statement does with its value.
pub(crate) enum Effect {
    None,
    /// `target = value`.
    Assign(Target),
    /// `variable += value`, and so on.
    Update(Variable, Infix),
}

pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Chains are flat lists, so that only brackets, whose depth is limited, make the tree deep.
pub(crate) enum ExprKind {
    Constant(Value),
    Name(String),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    /// Start, stop and step.
    Slice(Box<[Option<Expr>; 3]>),
    /// `None` is unary plus.
    Prefix(Option<UnaryKind>, Box<Expr>),
    /// Applied from left to right, except that comparisons chain as in Python.
    Infix(Box<Expr>, Vec<(Infix, Expr)>),
    Postfix(Box<Expr>, Vec<(Postfix, Span)>),
    Call {
        name: String,
        name_span: Span,
        arguments: Vec<Argument>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Infix {
    ElementWise(BinaryKind),
    Product(SemiringKind),
}

pub(crate) enum Postfix {
    Transpose,
    Index(Vec<Expr>),
}

pub(crate) struct Argument {
    pub keyword: Option<String>,
    pub value: Expr,
    pub span: Span,
}
