//! The text of a listing, in the manner of TVM's lowered programs.

use std::fmt::{self, Write};

use super::index::{Index, Term};
use super::{Cell, Kind, Listing, Statement, Value};

struct Printer<'a> {
    listing: &'a Listing,
    /// ⊕ and ⊗, each an operator or the name of a function.
    symbols: [&'a str; 2],
    /// The semiring's zero, and what a sum starts from.
    constants: [&'a str; 2],
}

impl Listing {
    /// `symbols` are ⊕ and ⊗, and `constants` the semiring's zero and what a sum starts from.
    pub fn text(&self, symbols: [&str; 2], constants: [&str; 2]) -> String {
        let mut text = String::new();
        Printer { listing: self, symbols, constants }.block(&mut text, &self.body, 0).expect("a string takes any text");
        text
    }
}

fn applied(symbol: &str, left: &str, right: &str) -> String {
    match symbol {
        "*" => format!("({left}*{right})"),
        _ if symbol.starts_with(char::is_alphabetic) => format!("{symbol}({left}, {right})"),
        _ => format!("({left} {symbol} {right})"),
    }
}

impl Printer<'_> {
    fn block(&self, f: &mut dyn Write, statements: &[Statement], depth: usize) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for statement in statements {
            let (head, body) = match statement {
                Statement::Store(cell, value) => {
                    writeln!(f, "{indent}{} = {}", self.cell(cell), self.value(value))?;
                    continue;
                }
                Statement::Produce(buffer, body) => (format!("produce {}", self.listing.buffers[*buffer].name), body),
                Statement::IfZero(index, body) => (format!("if (({} == 0))", self.index(index)), body),
                Statement::For { kind, counter, limits, body } => {
                    let word = match kind {
                        Kind::Serial => "for",
                        Kind::Parallel => "parallel",
                        Kind::Unrolled => "unrolled",
                        Kind::Vectorized => "vectorized",
                    };
                    let own = &self.listing.loops[*counter];
                    let extent = limits
                        .iter()
                        .fold(own.len.to_string(), |extent, limit| applied("min", &extent, &self.index(limit)));
                    (format!("{word} ({}, 0, {extent})", own.name), body)
                }
            };
            writeln!(f, "{indent}{head} {{")?;
            self.block(f, body, depth + 1)?;
            writeln!(f, "{indent}}}")?;
        }
        Ok(())
    }

    fn index(&self, index: &Index) -> String {
        let term = |(term, factor): &(Term, isize)| {
            let text = match term {
                Term::Counter(counter) => self.listing.loops[*counter].name.to_string(),
                Term::Quotient(index, by) => format!("({}/{by})", self.index(index)),
                Term::Remainder(index, by) => format!("({} % {by})", self.index(index)),
            };
            (*factor < 0, if factor.abs() == 1 { text } else { applied("*", &text, &factor.abs().to_string()) })
        };
        let mut parts: Vec<(bool, String)> = index.terms.iter().map(term).collect();
        parts.extend((index.constant != 0).then(|| (index.constant < 0, index.constant.abs().to_string())));
        parts.sort_by_key(|part| part.0);
        let first = if parts.first().is_some_and(|part| !part.0) { parts.remove(0).1 } else { "0".into() };
        parts.iter().fold(first, |sum, (is_negative, text)| applied(if *is_negative { "-" } else { "+" }, &sum, text))
    }

    fn cell(&self, cell: &Cell) -> String {
        format!("{}[{}]", self.listing.buffers[cell.buffer].name, self.index(&cell.index))
    }

    fn value(&self, value: &Value) -> String {
        let of = |symbol: &str, [left, right]: &[Value; 2]| applied(symbol, &self.value(left), &self.value(right));
        match value {
            Value::Load(cell) => self.cell(cell),
            Value::Constant(table, index) => format!("{}[{}]", self.listing.tables[*table].0, self.index(index)),
            Value::Zero => self.constants[0].into(),
            Value::Start => self.constants[1].into(),
            Value::Add(pair) => of(self.symbols[0], pair),
            Value::Mul(pair) => of(self.symbols[1], pair),
            Value::Plus(pair) => of("+", pair),
            Value::Times(pair) => of("*", pair),
            Value::Relu(value) => format!("relu({})", self.value(value)),
            Value::Within(windows, value) => {
                let tests: Vec<String> =
                    windows.iter().map(|(index, len)| format!("(0 <= {} < {len})", self.index(index))).collect();
                format!("select({}, {}, {})", tests.join(" && "), self.value(value), self.constants[0])
            }
        }
    }
}
