//! Numbers and text in the source. Each function takes the rest of it and where that starts, and
//! gives the value and its length.

use semilink_io::parse_number;
use semilink_program::DType;

use crate::{Error, Result, Value};

pub(super) fn number(rest: &str, start: usize) -> Result<(Value, usize)> {
    let continues = |&(at, c): &(usize, char)| {
        c.is_alphanumeric() || matches!(c, '_' | '.') || (matches!(c, '+' | '-') && rest[..at].ends_with(['e', 'E']))
    };
    let len = rest.char_indices().find(|pair| !continues(pair)).map_or(rest.len(), |(at, _)| at);
    let (digits, span) = (rest[..len].replace('_', ""), start..start + len);
    let number = if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let too_large =
            || Error::syntax("this integer does not fit in 64 bits", span).with_help("write it as a float, as in 1e20");
        Value::integer(digits.parse::<u64>().map_err(|_| too_large())?.into())
    } else {
        let invalid = || {
            Error::syntax("this is not a valid number", span)
                .with_help("numbers look like 12, 1.5, 2e-3 or 4j; multiply with *")
        };
        parse_number(&digits, if digits.ends_with('j') { DType::C128 } else { DType::F64 })
            .map(Value::Literal)
            .ok_or_else(invalid)
    };
    Ok((number?, len))
}

/// `None` if no text starts here. As in Python, `r"…"` has no escapes, and unknown ones are kept.
pub(super) fn text(rest: &str, start: usize) -> Option<Result<(String, usize)>> {
    let raw = rest.starts_with('r');
    let mut chars = rest.char_indices().skip(usize::from(raw));
    let (_, quote) = chars.next().filter(|&(_, c)| matches!(c, '"' | '\''))?;
    let mut text = String::new();
    while let Some((at, c)) = chars.next().filter(|&(_, c)| c != '\n') {
        match c {
            _ if c == quote => return Some(Ok((text, at + 1))),
            '\\' if !raw => match chars.next().map(|(_, c)| c) {
                Some('n') => text.push('\n'),
                Some('r') => text.push('\r'),
                Some('t') => text.push('\t'),
                Some(c @ ('\\' | '"' | '\'')) => text.push(c),
                Some(kind @ ('x' | 'u' | 'U')) => {
                    let digits = if kind == 'x' {
                        2
                    } else if kind == 'u' {
                        4
                    } else {
                        8
                    };
                    let code = (0..digits).try_fold(0, |code, _| Some(code * 16 + chars.next()?.1.to_digit(16)?));
                    let Some(c) = code.and_then(char::from_u32) else {
                        let error = Error::syntax(
                            format!("\\{kind} needs a character's code, in {digits} hexadecimal digits"),
                            start + at..start + at + 2,
                        );
                        return Some(Err(error.with_help(r#"for a plain backslash, double it or write r"...""#)));
                    };
                    text.push(c);
                }
                other => text.extend(['\\'].into_iter().chain(other)),
            },
            _ => text.push(c),
        }
    }
    Some(Err(Error::syntax("this text has no closing quote", start..start + rest.len())
        .with_help(format!("end it with {quote} on the same line"))))
}
