//! Finding the wanted fields in a block of records.

use std::ops::Range;

use semilink_kernel::bytes;

use super::guard;
use super::layout::Layout;
use super::records::WHITESPACE;

type Span = Range<usize>;

/// Bytes that the plain scan refuses, drops, or takes for a space.
fn is_unusual(byte: u8) -> bool {
    matches!(byte, 0 | 0x0c | 0x1a)
}

/// One thread's working space.
#[derive(Default)]
pub(super) struct Splitter {
    marks: Vec<u32>,
    record: Vec<Span>,
    /// For each wanted column, its field in each record.
    pub fields: Vec<Vec<Span>>,
}

impl Splitter {
    /// Fills `fields`, and returns the text that they are in. It gives up on a fault, on text that is
    /// not UTF-8, and on a quote that is not around a whole field or doubled inside one.
    pub fn split<'a>(&mut self, block: &'a mut [u8], layout: &Layout<'_>) -> Option<&'a str> {
        let Self { marks, record, fields } = self;
        fields.resize(layout.selection.wanted.len(), Vec::new());
        fields.iter_mut().for_each(Vec::clear);
        record.clear();
        let (delimiter, comment) = (layout.dialect.delimiter, layout.dialect.comment);
        let is_spaced = delimiter == WHITESPACE;
        let marks = bytes::find_marks(block, [delimiter, if is_spaced { delimiter } else { b'"' }], marks);
        let (mut marks, mut start, mut is_new) = (marks.iter().map(|&at| at as usize), 0, true);
        while let Some(mut at) = marks.next() {
            if is_new && Some(block[start]) == comment {
                let ends = |&at: &usize| matches!(block[at], b'\n' | b'"') || is_unusual(block[at]);
                start = std::iter::once(at).chain(&mut marks).find(ends).filter(|&at| block[at] == b'\n')? + 1;
                continue;
            }
            let (mut span, mut byte) = (start..at, block[at]);
            if byte == b'"' {
                (span, at) = unquote(block, (at == start).then_some(at)?, &mut marks)?;
                byte = Some(block[at]).filter(|&byte| matches!(byte, b'\n' | b'\r') || byte == delimiter)?;
            }
            is_new = byte == b'\n' || (byte == b'\r' && !is_spaced);
            if !(is_new || byte == delimiter || (is_spaced && matches!(byte, b'\t' | b'\r'))) {
                (!is_unusual(byte)).then_some(())?;
                continue;
            }
            start = at + 1;
            if !(is_spaced && span.is_empty()) {
                record.push(span);
            }
            if is_new {
                keep(record, block, layout, fields)?;
                record.clear();
            }
        }
        let text = std::str::from_utf8(block).ok().filter(|_| start == block.len())?;
        tidy(fields, text, layout);
        Some(text)
    }
}

/// The field whose opening quote is at `open`, with doubled quotes made single, and the mark right after it.
#[inline]
fn unquote(block: &mut [u8], open: usize, marks: &mut impl Iterator<Item = usize>) -> Option<(Span, usize)> {
    let (mut end, mut from) = (open + 1, open + 1);
    loop {
        let quote = marks.find(|&at| block[at] == b'"' || is_unusual(block[at])).filter(|&at| block[at] == b'"')?;
        let next = marks.next().filter(|&next| next == quote + 1)?;
        let is_doubled = block[next] == b'"';
        let kept = from..quote + usize::from(is_doubled);
        if end < from {
            block.copy_within(kept.clone(), end);
        }
        (end, from) = (end + kept.len(), next + 1);
        if !is_doubled {
            // What is left behind may be part of a character.
            block[end..quote].fill(b' ');
            return Some((open + 1..end, next));
        }
    }
}

/// Takes the wanted fields of a record, unless it is blank.
#[inline(always)]
fn keep(record: &[Span], block: &[u8], layout: &Layout<'_>, fields: &mut [Vec<Span>]) -> Option<()> {
    let has_ink = |span: &Span| !span.is_empty() && block[span.start].is_ascii_graphic();
    if record.len() != layout.selection.width || !record.first().is_some_and(has_ink) {
        let is_blank =
            |span: &Span| std::str::from_utf8(&block[span.clone()]).is_ok_and(|field| field.trim().is_empty());
        if record.iter().all(is_blank) {
            return Some(());
        }
        (record.len() >= layout.least_width && record.iter().skip(layout.selection.width).all(is_blank))
            .then_some(())?;
    }
    for (fields, &position) in fields.iter_mut().zip(&layout.selection.wanted) {
        fields.push(record.get(position).cloned().unwrap_or_default());
    }
    Some(())
}

/// Takes off padding and guards, and empties all the fields of a record that lacks a key.
fn tidy(fields: &mut [Vec<Span>], text: &str, layout: &Layout<'_>) {
    if layout.dialect.padded || bytes::count(text.as_bytes(), b'\'') > 0 {
        for span in fields.iter_mut().flatten() {
            let field = &text[span.clone()];
            let field = guard::strip(if layout.dialect.padded { field.trim_matches(' ') } else { field });
            span.start = field.as_ptr().addr() - text.as_ptr().addr();
            span.end = span.start + field.len();
        }
    }
    for key in 0..layout.selection.key_count {
        for record in 0..fields[key].len() {
            if fields[key][record].is_empty() {
                fields.iter_mut().for_each(|fields| fields[record] = 0..0);
            }
        }
    }
}
