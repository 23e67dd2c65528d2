//! From source text to a tree.

mod lexer;
mod literals;
mod parser;

pub use lexer::is_name;
pub(crate) use parser::parse;
use semilink_program::formula::{BinaryKind, UnaryKind};

use crate::Value;
use crate::error::Span;
use crate::ops::SemiringKind;

/// `expression`, `name = expression` or `name += expression`.
pub(crate) struct Statement {
    pub target: Option<Target>,
    pub value: Expr,
}

pub(crate) struct Target {
    pub name: String,
    pub span: Span,
    pub update: Option<Infix>,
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
