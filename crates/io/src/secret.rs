//! Keeping the password of a database out of messages.

use std::borrow::Cow;
use std::ops::Range;

/// Where `text` has a password: after the user's name in a URL, or after `password=`.
///
/// A password may hold any character, escaped or not, so in doubt more is hidden. It ends with the quotes around it.
fn passwords(text: &str) -> Vec<Range<usize>> {
    let end_of_literal = |at: usize| {
        let line = at + text[at..].find('\n').unwrap_or(text.len() - at);
        let quote = text[..at].chars().rev().take_while(|&c| c != '\n').find(|c| matches!(c, '"' | '\''));
        let closes = |&(i, c): &(usize, char)| Some(c) == quote && !text[..at + i].ends_with('\\');
        text[at..line].char_indices().find(closes).map_or(line, |(i, _)| at + i)
    };
    let mut found: Vec<Range<usize>> = Vec::new();
    for (mark, is_url) in [(":/", true), ("password=", false)] {
        let mut from = 0;
        while let Some(start) = text[from..].find(mark).map(|at| from + at + mark.len()) {
            from = end_of_literal(start);
            let rest = &text[start..from];
            let (first, end) = if is_url {
                (rest.find(':').map(|colon| colon + 1), rest.rfind('@'))
            } else {
                (Some(0), Some(rest.len()))
            };
            found.extend(first.zip(end).map(|(first, end)| start + first..start + end).filter(|span| !span.is_empty()));
        }
    }
    found
}

/// The part `range` of `text`, with `***` for any password.
pub fn hidden_in(text: &str, range: Range<usize>) -> Cow<'_, str> {
    let spans = passwords(text);
    if spans.is_empty() {
        return text[range].into();
    }
    let (mut shown, mut was_secret) = (String::new(), false);
    for (i, c) in text[range.clone()].char_indices() {
        let is_secret = spans.iter().any(|span| span.contains(&(range.start + i)));
        match (is_secret, std::mem::replace(&mut was_secret, is_secret)) {
            (false, _) => shown.push(c),
            (true, false) => shown.push_str("***"),
            (true, true) => {}
        }
    }
    shown.into()
}

/// `text` with `***` for any password.
pub fn hidden(text: &str) -> Cow<'_, str> {
    hidden_in(text, 0..text.len())
}
