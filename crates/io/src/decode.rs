//! From a file's bytes to text.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use semilink_kernel::{check_memory, parallel};

use crate::error::Result;
use crate::{Error, ReadOptions};

/// The whole of a file as text, in which every line ends in `\n` or `\r\n`.
pub(crate) fn text(mut input: impl Read, size: Option<u64>, options: &ReadOptions) -> Result<String> {
    check_memory(size.unwrap_or(0).into(), 1)?;
    let mut bytes = Vec::new();
    while input.by_ref().take(1 << 24).read_to_end(&mut bytes)? > 0 {
        check_memory(bytes.len() as u128, 1)?;
        parallel::check_cancelled()?;
    }

    let mut text = decode(bytes, options.encoding.as_deref())?;
    // DOS ends a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\u{1a}').len());
    if text.contains('\0') {
        return Err(not_text());
    }
    if !text.trim_end().contains('\n') {
        text = text.replace('\r', "\n");
    }
    Ok(text)
}

#[cfg(feature = "csv")]
pub(crate) fn names_utf8(label: &str) -> bool {
    Encoding::for_label(label.as_bytes()) == Some(UTF_8)
}

fn not_text() -> Error {
    Error::unsupported("this is not a text file").with_help(
        "the formats that can be read are CSV, TSV, edge lists, Matrix Market and .npy; unpack or export it first",
    )
}

fn decode(mut bytes: Vec<u8>, label: Option<&str>) -> Result<String> {
    let named = label.map(|label| {
        Encoding::for_label(label.as_bytes())
            .ok_or_else(|| Error::unsupported(format!("there is no encoding {label:?}")))
    });
    let (marked, mark_len) = Encoding::for_bom(&bytes).unzip();
    bytes.drain(..mark_len.unwrap_or(0));
    let known = marked.or(named.transpose()?).or_else(|| unmarked_utf16(&bytes));
    if known.is_none_or(|encoding| encoding == UTF_8) {
        match String::from_utf8(bytes) {
            Ok(text) => return Ok(text),
            Err(error) => bytes = error.into_bytes(),
        }
    }
    if known.is_none() && bytes.contains(&0) {
        return Err(not_text());
    }
    let encoding = known.unwrap_or_else(|| guess(&bytes));
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes);
    if damaged {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        let error = Error::malformed(format!("this is not valid {}", encoding.name()));
        return Err(error
            .at_line(line)
            .with_help(r#"mend the line, or name the encoding, as in encoding="windows-1252""#));
    }
    Ok(text.into_owned())
}

/// Mostly ASCII text in UTF-16 has a zero in every other byte.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let (pairs, _) = bytes[..bytes.len().min(4096)].as_chunks::<2>();
    let mostly =
        |zero: usize| 2 * pairs.iter().filter(|pair| pair[zero] == 0 && pair[1 - zero] != 0).count() > pairs.len();
    if mostly(1) { Some(UTF_16LE) } else { mostly(0).then_some(UTF_16BE) }
}

/// The encoding of bytes that are not valid UTF-8.
fn guess(bytes: &[u8]) -> &'static Encoding {
    // Valid sequences hardly occur by chance, so a file with many is damaged UTF-8.
    let (valid, invalid) = bytes.utf8_chunks().fold((0, 0), |(valid, invalid), chunk| {
        (valid + chunk.valid().chars().filter(|c| !c.is_ascii()).count(), invalid + chunk.invalid().len())
    });
    if valid >= invalid {
        return UTF_8;
    }
    // Lone accented letters give the detector too little to go on, and are nearly always Western.
    if bytes.windows(3).all(|three| three.iter().any(u8::is_ascii)) {
        return WINDOWS_1252;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// The line, from 1, of the first character at or after `offset` that is not a line break.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    let start = text.len() - text[offset..].trim_start_matches(['\r', '\n']).len();
    1 + text[..start].matches('\n').count()
}
