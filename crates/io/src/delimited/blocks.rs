//! Cutting a stream into blocks of whole records.

use std::io::{self, Read};

use semilink_kernel::bytes;

use crate::input::Reader;

/// A block, and what is made from it, stay in the second-level cache.
const BLOCK: usize = 1 << 17;

/// A record is not sought past this length.
const LONGEST: usize = 1 << 24;

pub(super) struct Blocks {
    input: Reader,
    has_quotes: bool,
    /// The start of the next block.
    rest: Vec<u8>,
    count: usize,
}

pub(super) enum Next {
    /// Its number and its length. It ends in a line break.
    Block(usize, usize),
    End,
    /// No record ends within reach, so a quote is likely astray.
    Lost,
}

impl Blocks {
    pub fn new(input: Reader, has_quotes: bool) -> Self {
        Self { input, has_quotes, rest: Vec::new(), count: 0 }
    }

    /// Reads the next block into the start of `block`, which grows as needed.
    pub fn next(&mut self, block: &mut Vec<u8>) -> io::Result<Next> {
        let mut len = self.rest.len();
        block.resize(block.len().max(len), 0);
        block[..len].copy_from_slice(&self.rest);
        self.rest.clear();
        let end = loop {
            let wanted = len + len.max(BLOCK);
            if wanted > 2 * LONGEST {
                return Ok(Next::Lost);
            }
            while len < wanted {
                if block.len() <= len {
                    block.resize(wanted.min(4 * len + 4096), 0);
                }
                let room = len..wanted.min(block.len());
                match self.input.read(&mut block[room]) {
                    Ok(0) => break,
                    Ok(count) => len += count,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return Err(error),
                }
            }
            match len {
                0 => return Ok(Next::End),
                _ if len < wanted => {
                    block[len] = b'\n';
                    break len + 1;
                }
                _ => {
                    if let Some(end) = self.last_record_end(&block[..len]) {
                        self.rest.extend_from_slice(&block[end..len]);
                        break end;
                    }
                }
            }
        };
        self.count += 1;
        Ok(Next::Block(self.count - 1, end))
    }

    /// A line break ends a record if an even number of quotes come before it.
    fn last_record_end(&self, text: &[u8]) -> Option<usize> {
        let mut is_quoted = self.has_quotes && bytes::count(text, b'"') % 2 == 1;
        let last = text.iter().rposition(|&byte| {
            is_quoted ^= self.has_quotes && byte == b'"';
            byte == b'\n' && !is_quoted
        });
        last.map(|last| last + 1)
    }
}
