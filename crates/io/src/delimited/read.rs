//! Choosing how to scan a file.

use semilink_algebra::Error as ArrayError;

use super::layout::Layout;
use super::{plain, quick};
use crate::contents::Notes;
use crate::error::Result;
use crate::input::Input;
use crate::records::{Assembly, Field};
use crate::{AnyArray, ErrorKind, Format, ReadOptions, decode};

/// A longer file is streamed, if its head is UTF-8 and has enough lines to show its layout. The head of a file with
/// long lines is longer.
const HEADS: [u64; 3] = [1 << 20, 1 << 23, 1 << 26];
const ENOUGH_LINES: usize = 32;

pub(crate) fn read(input: &Input, format: Format, options: &ReadOptions, notes: &Notes) -> Result<AnyArray> {
    let is_utf8 = options.encoding.as_deref().is_none_or(decode::names_utf8);
    notes.guess("encoding", "UTF-8");
    if is_utf8 && let Some(array) = streamed(input, format, options, notes)? {
        return Ok(array);
    }
    let (input, is_converted) = decode::as_utf8(input, options, notes)?;
    if is_converted && let Some(array) = streamed(&input, format, options, notes)? {
        return Ok(array);
    }
    let text = decode::to_string(&input)?;
    let layout = Layout::of(&text, format, options, notes)?;
    let line_of = |record: usize| plain::line_of(&text, &layout, record);
    let assembly = Assembly { selection: &layout.selection, unit: "line", line_of: &line_of, notes };
    if !options.plainly
        && let Some(array) = quickly(&input.part(layout.data_start as u64..input.len()), &layout, &assembly)?
    {
        return Ok(array);
    }
    assembly.finish(plain::scan(&text, &layout)?.into_iter().map(Field::guessed).collect())
}

fn streamed(input: &Input, format: Format, options: &ReadOptions, notes: &Notes) -> Result<Option<AnyArray>> {
    for len in HEADS.into_iter().filter(|&len| len < input.len() && !options.plainly) {
        let mut head = input.head(len)?;
        if decode::has_bare_returns(&head) {
            break;
        }
        head.truncate(memchr::memrchr(b'\n', &head).map_or(0, |last| last + 1));
        let Some(marked) = std::str::from_utf8(&head).ok().filter(|text| !text.contains('\0')) else { break };
        let text = marked.strip_prefix('\u{feff}').unwrap_or(marked);
        let shows_all = |layout: &Layout<'_>| text[layout.data_start..].lines().nth(ENOUGH_LINES).is_some();
        if let Some(layout) = Layout::of(text, format, options, notes).ok().filter(shows_all) {
            let records = input.part((marked.len() - text.len() + layout.data_start) as u64..input.len());
            return quickly(
                &records,
                &layout,
                &Assembly { selection: &layout.selection, unit: "line", line_of: &|_| 0, notes },
            );
        }
    }
    Ok(None)
}

/// `None` leaves the file, or the wording of its fault, to the plain scan.
fn quickly(records: &Input, layout: &Layout<'_>, assembly: &Assembly<'_>) -> Result<Option<AnyArray>> {
    let Some(columns) = quick::scan(records, layout)? else { return Ok(None) };
    match assembly.finish(columns.into_iter().map(Field::guessed).collect()) {
        Err(error) if !matches!(error.kind(), ErrorKind::Array(ArrayError::Resource(_))) => Ok(None),
        outcome => outcome.map(Some),
    }
}
