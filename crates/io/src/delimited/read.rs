//! Choosing how to scan a file.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use semilink_algebra::Error as ArrayError;

use super::assemble::Assembly;
use super::layout::Layout;
use super::{plain, quick};
use crate::error::Result;
use crate::{AnyArray, ErrorKind, Format, ReadOptions, decode};

/// A longer file is streamed, if this much of it is UTF-8 and has enough lines to show its layout.
const HEAD: usize = 1 << 20;
const ENOUGH_LINES: usize = 256;

pub(crate) fn read(
    mut input: BufReader<File>,
    size: Option<u64>,
    format: Format,
    options: &ReadOptions,
) -> Result<AnyArray> {
    let is_utf8 = options.encoding.as_deref().is_none_or(decode::names_utf8);
    if let Some(size) = size.filter(|&size| size > HEAD as u64 && is_utf8 && !options.plainly) {
        if let Some(array) = streamed(&mut input, size, format, options)? {
            return Ok(array);
        }
        input.rewind()?;
    }
    let text = decode::text(input, size, options)?;
    let layout = Layout::of(&text, format, options)?;
    let records = &text.as_bytes()[layout.columns.data_start..];
    if !options.plainly
        && let Some(array) = quickly(&|| Ok(Box::new(records)), records.len(), &layout)?
    {
        return Ok(array);
    }
    let line_of = |record: usize| plain::line_of(&text, &layout, record);
    Assembly { layout: &layout, line_of: &line_of }.finish(plain::scan(&text, &layout)?)
}

fn streamed(input: &mut BufReader<File>, size: u64, format: Format, options: &ReadOptions) -> Result<Option<AnyArray>> {
    let mut head = Vec::with_capacity(HEAD);
    input.by_ref().take(HEAD as u64).read_to_end(&mut head)?;
    head.truncate(head.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1));
    let Ok(marked) = std::str::from_utf8(&head) else { return Ok(None) };
    let text = marked.strip_prefix('\u{feff}').unwrap_or(marked);
    let shows_all = |layout: &Layout<'_>| text[layout.columns.data_start..].lines().nth(ENOUGH_LINES).is_some();
    let Some(layout) = Layout::of(text, format, options).ok().filter(shows_all).filter(|_| !text.contains('\0')) else {
        return Ok(None);
    };
    let (file, start) = (input.get_ref(), (marked.len() - text.len() + layout.columns.data_start) as u64);
    let open = || {
        let mut file = file;
        file.seek(SeekFrom::Start(start)).map(|_| Box::new(file) as _)
    };
    quickly(&open, (size - start) as usize, &layout)
}

/// `None` leaves the file, or the wording of its fault, to the plain scan.
fn quickly(open: quick::Open<'_>, size: usize, layout: &Layout<'_>) -> Result<Option<AnyArray>> {
    let Some(columns) = quick::scan(open, size, layout)? else { return Ok(None) };
    match (Assembly { layout, line_of: &|_| 0 }).finish(columns) {
        Err(error) if !matches!(error.kind(), ErrorKind::Array(ArrayError::Resource(_))) => Ok(None),
        outcome => outcome.map(Some),
    }
}
