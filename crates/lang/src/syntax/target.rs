//! What can stand on the left of `=`.

use super::{Expr, ExprKind, Postfix};
use crate::error::Span;
use crate::{Error, Result};

pub(crate) enum Target {
    Variable(Variable),
    /// `a, b`: one target for each item of the value.
    Several(Vec<Target>, Span),
}

/// `name`, or the part `name[indices]`.
pub(crate) struct Variable {
    pub name: String,
    pub name_span: Span,
    pub indices: Option<Vec<Expr>>,
    pub span: Span,
}

impl Target {
    /// A target is parsed as an expression, since only the `=` after it shows what it is.
    pub(super) fn of(Expr { kind, span }: Expr) -> Result<Self> {
        const FORMS: &str = "compare with ==; the left side of = is a name, A[...], or several of those with commas";
        let refuse = |help| Err(Error::syntax("this cannot be assigned to", span.clone()).with_help(help));
        match kind {
            ExprKind::Name(name) => Ok(Self::Variable(Variable { name, name_span: span.clone(), indices: None, span })),
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                Ok(Self::Several(items.into_iter().map(Self::of).collect::<Result<_>>()?, span))
            }
            ExprKind::Postfix(first, mut steps) => match (first.kind, steps.pop()) {
                (ExprKind::Name(name), Some((Postfix::Index(indices), _))) if steps.is_empty() => {
                    Ok(Self::Variable(Variable { name, name_span: first.span, indices: Some(indices), span }))
                }
                (ExprKind::Name(_), _) => refuse("index the variable itself, and once, as in A[i, j] = x"),
                _ => refuse(FORMS),
            },
            _ => refuse(FORMS),
        }
    }
}
