//! From source text to tokens.

use super::literals;
use crate::error::Span;
use crate::ops::SemiringKind;
use crate::{Error, Result, Value};

#[allow(clippy::large_enum_variant, reason = "a program has few tokens")]
pub(super) enum Token<'a> {
    Constant(Value),
    Name(&'a str),
    Symbol(&'static str),
    Product(SemiringKind),
    /// A line break outside brackets, or `;`.
    Separator,
    End,
}

/// Longer ones come first.
const SYMBOLS: [&str; 39] = [
    "...", "**=", "//=", "**", "//", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "@=", "&=", "|=", "^=", "+",
    "-", "*", "/", "%", "@", "&", "|", "^", "~", "<", ">", "=", "(", ")", "[", "]", "{", "}", ",", ":",
];

fn symbol_at(text: &str) -> Option<&'static str> {
    // The first byte rules out nearly all, without a call to compare the rest.
    let candidates = SYMBOLS.iter().chain(&["."]).filter(|symbol| symbol.bytes().next() == text.bytes().next());
    candidates.copied().find(|symbol| text.starts_with(symbol))
}

fn name_len(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_numeric()) {
        0
    } else {
        text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
    }
}

fn keyword(name: &str) -> Option<Value> {
    match name {
        "None" => Some(Value::None),
        "True" | "False" => Some(Value::Literal((name == "True").into())),
        _ => None,
    }
}

/// Whether `text` can name a variable.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_len(text) == text.len() && keyword(text).is_none()
}

/// The length of what is shaped like a product, such as `min.+`, at the start of `text`.
fn product_len(text: &str) -> Option<usize> {
    let part =
        |text: &str| ["+", "*", "×"].into_iter().find(|sign| text.starts_with(sign)).map_or(name_len(text), str::len);
    let first = part(text);
    let second = part(text[first..].strip_prefix('.')?);
    (first > 0 && second > 0).then_some(first + 1 + second)
}

pub(super) fn tokenize(source: &str) -> Result<Vec<(Token<'_>, Span)>> {
    let (mut tokens, mut depth, mut rest) = (Vec::new(), 0usize, source.trim_start_matches('\u{feff}'));
    loop {
        rest = skip_blanks(rest, depth > 0);
        let start = source.len() - rest.len();
        let after_operand =
            matches!(tokens.last(), Some((Token::Constant(_) | Token::Name(_) | Token::Symbol(")" | "]" | "}"), _)));
        let Some(first) = rest.chars().next() else {
            let end = tokens
                .iter()
                .rfind(|(token, _)| !matches!(token, Token::Separator))
                .map_or(0, |(_, span): &(_, Span)| span.end);
            tokens.push((Token::End, end..end));
            return Ok(tokens);
        };
        let (token, len) = if let Some(len) = product_len(rest).filter(|_| after_operand) {
            (Token::Product(SemiringKind::named(&rest[..len]).map_err(|error| error.at(&(start..start + len)))?), len)
        } else if first.is_ascii_digit()
            || rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        {
            literals::number(rest, start).map(|(number, len)| (Token::Constant(number), len))?
        } else if let Some(outcome) = literals::text(rest, start) {
            outcome.map(|(text, len)| (Token::Constant(Value::Text(text.into())), len))?
        } else if let len @ 1.. = name_len(rest) {
            (keyword(&rest[..len]).map_or(Token::Name(&rest[..len]), Token::Constant), len)
        } else if let Some(symbol) = symbol_at(rest) {
            depth = (depth + usize::from("([{".contains(first))).saturating_sub(usize::from(")]}".contains(first)));
            (Token::Symbol(symbol), symbol.len())
        } else if matches!(first, '\n' | '\r' | ';') {
            (Token::Separator, 1)
        } else {
            let help = if "“”‘’".contains(first) {
                "use straight quotes"
            } else {
                "remove it, or put it in quotes if it is text"
            };
            return Err(Error::syntax(format!("unexpected character {first:?}"), start..start + first.len_utf8())
                .with_help(help));
        };
        tokens.push((token, start..start + len));
        rest = &rest[len..];
    }
}

/// See [`Program::is_unfinished`](crate::Program::is_unfinished).
pub(crate) fn is_unfinished(source: &str) -> bool {
    let step = |(token, _): &(Token<'_>, Span)| match token {
        Token::Symbol("(" | "[" | "{") => 1,
        Token::Symbol(")" | "]" | "}") => -1,
        _ => 0,
    };
    let is_continued = source.trim_end_matches(['\r', '\n']).ends_with('\\');
    tokenize(source).is_ok_and(|tokens| is_continued || tokens.iter().map(step).sum::<isize>() > 0)
}

/// Skips spaces, comments, and line breaks that are escaped or inside brackets.
fn skip_blanks(mut text: &str, in_brackets: bool) -> &str {
    let is_break = |c| matches!(c, '\n' | '\r');
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() && (in_brackets || !is_break(c)));
        if text.starts_with('#') {
            text = text.trim_start_matches(|c| !is_break(c));
        } else if let Some(rest) = text.strip_prefix("\\\n").or(text.strip_prefix("\\\r\n")) {
            text = rest;
        } else {
            return text;
        }
    }
}
