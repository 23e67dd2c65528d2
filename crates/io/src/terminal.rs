//! Keeping text from acting on the terminal that shows it.

use std::borrow::Cow;
use std::io::{self, Write};

/// Whether it is a control character. The marks that reorder text count too, since they can disguise what is shown, and
/// so do the two that XML forbids.
pub fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` with its control characters escaped.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    text.chars().map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// A stream that escapes every control character but line breaks and tabs. It passes on whole lines.
pub(crate) struct Escaping<W> {
    terminal: W,
    line: Vec<u8>,
}

impl<W> Escaping<W> {
    pub fn new(terminal: W) -> Self {
        Self { terminal, line: Vec::new() }
    }
}

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(part);
            if part.ends_with(b"\n") {
                self.flush()?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let (line, mut shown) = (std::mem::take(&mut self.line), String::new());
        for field in String::from_utf8_lossy(&line).split_inclusive(['\t', '\n']) {
            let text = field.trim_end_matches(['\t', '\n']);
            shown.extend([&printable(text), &field[text.len()..]]);
        }
        self.terminal.write_all(shown.as_bytes())?;
        self.terminal.flush()
    }
}
