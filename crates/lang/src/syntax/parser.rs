//! From tokens to statements, with Python's precedence.

use semilink_program::formula::{BinaryKind, UnaryKind};

use super::lexer::{Token, tokenize};
use super::{Argument, Effect, Expr, ExprKind, Infix, Postfix, Statement, Target};
use crate::error::Span;
use crate::ops::SemiringKind;
use crate::{Error, Result, Value, functions};

/// How deep expressions may nest. It bounds the recursion of parsing and of evaluating.
const DEEPEST: usize = 100;

/// Between the tightest infix operators and `**`.
const PREFIX_LEVEL: u8 = 6;

pub(crate) fn parse(source: &str) -> Result<Vec<Statement>> {
    let mut parser = Parser { source, tokens: tokenize(source)?, next: 0, depth: 0 };
    let mut statements = Vec::new();
    loop {
        match parser.peek() {
            Token::End => return Ok(statements),
            Token::Separator => parser.next += 1,
            _ => statements.push(parser.statement()?),
        }
    }
}

fn infix_named(symbol: &str) -> Option<Infix> {
    let element_wise = BinaryKind::ALL.iter().find(|kind| kind.name() == symbol).map(|&kind| Infix::ElementWise(kind));
    element_wise.or((symbol == "@").then_some(Infix::Product(SemiringKind::PlusTimes)))
}

/// Higher levels bind tighter.
fn level(infix: Infix) -> u8 {
    match infix {
        Infix::ElementWise(kind) if kind.is_comparison() => 0,
        Infix::ElementWise(BinaryKind::Or) => 1,
        Infix::ElementWise(BinaryKind::Xor) => 2,
        Infix::ElementWise(BinaryKind::And) => 3,
        Infix::ElementWise(BinaryKind::Add | BinaryKind::Subtract) => 4,
        Infix::ElementWise(BinaryKind::Power) => PREFIX_LEVEL + 1,
        _ => 5,
    }
}

struct Parser<'a> {
    source: &'a str,
    /// The last is `Token::End`, which is never consumed.
    tokens: Vec<(Token<'a>, Span)>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.next].0
    }

    fn span(&self) -> Span {
        self.tokens[self.next].1.clone()
    }

    /// From `start` to the end of the last token consumed.
    fn since(&self, start: usize) -> Span {
        start..self.tokens[self.next - 1].1.end
    }

    fn sees(&self, symbols: &[&str]) -> bool {
        matches!(self.peek(), Token::Symbol(symbol) if symbols.contains(symbol))
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.sees(&[symbol]);
        self.next += usize::from(found);
        found
    }

    /// The next two tokens, if they are a name and a symbol.
    fn name_and_symbol(&self) -> Option<(&'a str, &'static str)> {
        if let [(Token::Name(name), _), (Token::Symbol(symbol), _), ..] = self.tokens[self.next..] {
            Some((name, symbol))
        } else {
            None
        }
    }

    fn expected(&self, what: &str) -> Error {
        let found = match self.peek() {
            Token::End => "the end".to_owned(),
            Token::Separator => "the end of the statement".to_owned(),
            _ => format!("`{}`", self.source[self.span()].chars().take(40).collect::<String>()),
        };
        let help = match self.peek() {
            Token::Name("and" | "or" | "not") => "use &, | and ~, with each comparison in brackets",
            Token::Symbol("=") => "compare with ==; a statement can have only one assignment",
            Token::Symbol(")" | "]" | "}") if what != "a value" => "check that the brackets pair up",
            Token::Separator if what == "a value" => {
                "finish the expression; only inside brackets can it go on over a line break"
            }
            _ if what == "a value" => "put a number, text, name or call here",
            _ => "is an operator or a comma missing before this?",
        };
        Error::syntax(format!("expected {what}, but found {found}"), self.span()).with_help(help)
    }

    fn statement(&mut self) -> Result<Statement> {
        let (first, symbol_span) = (self.expressions()?, self.span());
        let update = match *self.peek() {
            Token::Symbol(symbol) => symbol.strip_suffix('=').and_then(infix_named),
            _ => None,
        };
        let statement = if update.is_some() || self.sees(&["="]) {
            let effect = match (Target::of(first)?, update) {
                (target, None) => Effect::Assign(target),
                (Target::Variable(variable), Some(infix)) => Effect::Update(variable, infix),
                (Target::Several(..), Some(_)) => {
                    return Err(Error::syntax("only = can assign to several targets", symbol_span)
                        .with_help("update each in a statement of its own"));
                }
            };
            self.next += 1;
            Statement { effect, value: self.expressions()? }
        } else {
            Statement { effect: Effect::None, value: first }
        };
        match self.peek() {
            Token::Separator | Token::End => Ok(statement),
            _ => Err(self.expected("an operator or the end of the statement")),
        }
    }

    /// One expression, or a tuple without brackets.
    fn expressions(&mut self) -> Result<Expr> {
        let (start, first) = (self.span().start, self.expression(0)?);
        if !self.sees(&[","]) {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") && !matches!(self.peek(), Token::Separator | Token::End | Token::Symbol("=")) {
            items.push(self.expression(0)?);
        }
        Ok(Expr { kind: ExprKind::Tuple(items), span: self.since(start) })
    }

    fn infix(&self) -> Option<Infix> {
        match *self.peek() {
            Token::Product(semiring) => Some(Infix::Product(semiring)),
            Token::Symbol(symbol) => infix_named(symbol),
            _ => None,
        }
    }

    /// An expression whose infix operators are all of at least level `least`.
    fn expression(&mut self, least: u8) -> Result<Expr> {
        if self.depth == DEEPEST {
            return Err(Error::syntax(format!("expressions nest more than {DEEPEST} deep here"), self.span())
                .with_help("assign a part to a name"));
        }
        self.depth += 1;
        let start = self.span().start;
        let mut left = self.prefixed()?;
        while let Some(chain_level) = self.infix().map(level).filter(|&level| level >= least) {
            let mut rest = Vec::new();
            while let Some(infix) = self.infix().filter(|&infix| level(infix) == chain_level) {
                self.next += 1;
                // `**` takes the rest of its chain as its right operand, and so groups from the right.
                rest.push((infix, self.expression((chain_level + 1).min(PREFIX_LEVEL))?));
            }
            left = Expr { kind: ExprKind::Infix(Box::new(left), rest), span: self.since(start) };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let start = self.span().start;
        let operator = match self.peek() {
            Token::Symbol("-") => Some(UnaryKind::Negate),
            Token::Symbol("~") => Some(UnaryKind::Invert),
            Token::Symbol("+") => None,
            _ => return self.postfixed(),
        };
        self.next += 1;
        let operand = Box::new(self.expression(PREFIX_LEVEL)?);
        Ok(Expr { kind: ExprKind::Prefix(operator, operand), span: self.since(start) })
    }

    fn postfixed(&mut self) -> Result<Expr> {
        let start = self.span().start;
        let (kind, mut steps) = (self.atom()?, Vec::new());
        let atom = Expr { kind, span: self.since(start) };
        while self.sees(&["[", "."]) {
            let step_start = self.span().start;
            let step =
                if self.eat(".") { self.attribute()? } else { Postfix::Index(self.bracketed("]", Self::index)?) };
            steps.push((step, self.since(step_start)));
        }
        Ok(if steps.is_empty() {
            atom
        } else {
            Expr { kind: ExprKind::Postfix(Box::new(atom), steps), span: self.since(start) }
        })
    }

    fn attribute(&mut self) -> Result<Postfix> {
        let help = match *self.peek() {
            Token::Name("T") => {
                self.next += 1;
                return Ok(Postfix::Transpose);
            }
            Token::Name(name) if functions::find(name).is_some() => format!("there are no methods: write {name}(A)"),
            _ => "only .T can follow a value; a product such as min.+ needs an operand on each side".to_owned(),
        };
        Err(self.expected("`T`").with_help(help))
    }

    /// Items between the opening bracket, which comes next, and `close`.
    fn bracketed<T>(&mut self, close: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (open, mut items) = (self.span(), Vec::new());
        self.next += 1;
        while !self.eat(close) {
            if !matches!(self.peek(), Token::End) {
                items.push(item(self)?);
            }
            if matches!(self.peek(), Token::End) {
                return Err(
                    Error::syntax("this bracket is never closed", open).with_help(format!("add the missing `{close}`"))
                );
            }
            if !self.eat(",") && !self.sees(&[close]) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    fn atom(&mut self) -> Result<ExprKind> {
        let any = |parser: &mut Self| parser.expression(0);
        let kind = match self.peek() {
            Token::Name("not") => return Err(self.expected("a value")),
            &Token::Name(name) if self.name_and_symbol() == Some((name, "(")) => {
                let name_span = self.span();
                self.next += 1;
                return Ok(ExprKind::Call {
                    name: name.to_owned(),
                    name_span,
                    arguments: self.bracketed(")", Self::argument)?,
                });
            }
            Token::Symbol("[") => return self.bracketed("]", any).map(ExprKind::List),
            Token::Symbol("{") => return self.bracketed("}", Self::pair).map(ExprKind::Dict),
            Token::Symbol("(") => {
                let mut items = self.bracketed(")", any)?;
                let is_tuple = items.len() != 1 || matches!(self.tokens[self.next - 2].0, Token::Symbol(","));
                return Ok(if is_tuple { ExprKind::Tuple(items) } else { items.remove(0).kind });
            }
            Token::Name(name) => ExprKind::Name((*name).to_owned()),
            Token::Constant(value) => ExprKind::Constant(value.clone()),
            Token::Symbol("...") => ExprKind::Constant(Value::Ellipsis),
            _ => return Err(self.expected("a value")),
        };
        self.next += 1;
        Ok(kind)
    }

    fn argument(&mut self) -> Result<Argument> {
        let start = self.span().start;
        let keyword = self.name_and_symbol().filter(|&(_, symbol)| symbol == "=").map(|(name, _)| name.to_owned());
        self.next += if keyword.is_some() { 2 } else { 0 };
        Ok(Argument { keyword, value: self.expression(0)?, span: self.since(start) })
    }

    fn pair(&mut self) -> Result<(Expr, Expr)> {
        let key = self.expression(0)?;
        if self.eat(":") {
            Ok((key, self.expression(0)?))
        } else {
            Err(self.expected("`:`").with_help(r#"braces hold named results, as in {"total": sum(A)}"#))
        }
    }

    fn index(&mut self) -> Result<Expr> {
        let start = self.span().start;
        let first = if self.sees(&[":"]) { None } else { Some(self.expression(0)?) };
        let mut parts = match first {
            Some(index) if !self.sees(&[":"]) => return Ok(index),
            first => [first, None, None],
        };
        for part in &mut parts[1..] {
            if self.eat(":") && !self.sees(&[":", ",", "]"]) {
                *part = Some(self.expression(0)?);
            }
        }
        Ok(Expr { kind: ExprKind::Slice(Box::new(parts)), span: self.since(start) })
    }
}
