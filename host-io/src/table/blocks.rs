//! Cuts a stream into blocks of whole lines, which can then be parsed on any core.

use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::quotes;
use crate::{Error, Result};

/// The longest line: room for a row of a million numbers.
pub const MAX_LINE_BYTES: usize = 32 << 20;

/// The most lines in a file, empty ones included, so that an endless stream of them ends.
pub const MAX_LINES: u64 = 200_000_000;

/// Small enough to stay in the cache between reading and parsing.
const BLOCK_BYTES: usize = 1 << 18;

/// Whole lines, each ended by LF.
#[derive(Default)]
pub(super) struct Block {
    first_line: u64,
    bytes: Vec<u8>,
}

impl Block {
    /// Each row with the number of its first line. Only a quoted cell makes a row longer than a line.
    pub(super) fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let has_quotes = memchr::memchr(b'"', &self.bytes).is_some();
        let mut start = 0;
        let mut ends = (self.first_line..).zip(memchr::memchr_iter(b'\n', &self.bytes));
        std::iter::from_fn(move || {
            let (number, mut end) = ends.next()?;
            if has_quotes {
                let row_end = start + quotes::row_end(&self.bytes[start..], end - start);
                while end < row_end {
                    end = ends.next()?.1;
                }
            }
            let line = &self.bytes[std::mem::replace(&mut start, end + 1)..end];
            Some((number, line.strip_suffix(b"\r").unwrap_or(line)))
        })
    }

    pub(super) fn append(&mut self, next: Self) {
        if self.bytes.is_empty() {
            *self = next;
        } else {
            self.bytes.extend(next.bytes);
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

pub(super) struct Blocks {
    text: Box<dyn Read + Send>,
    /// The start of a line whose end has not been read.
    rest: Vec<u8>,
    next_line: u64,
}

impl Blocks {
    pub(super) fn new(reader: impl Read + Send + 'static) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        Self { text: Box::new(text), rest: Vec::new(), next_line: 1 }
    }

    pub(super) fn next(&mut self, path: &Path) -> Result<Option<Block>> {
        let mut bytes = Vec::with_capacity(self.rest.len() + BLOCK_BYTES + 1);
        bytes.append(&mut self.rest);
        loop {
            let searched = bytes.len().saturating_sub(1);
            let mut chunk = self.text.by_ref().take(BLOCK_BYTES as u64);
            if chunk.read_to_end(&mut bytes).map_err(|error| Error::io(path, &error))? < BLOCK_BYTES {
                if bytes.is_empty() {
                    return Ok(None);
                }
                if !bytes.ends_with(b"\n") {
                    bytes.push(b'\n');
                }
                end_lines_at_lone_cr(&mut bytes[searched..]);
                break;
            }
            end_lines_at_lone_cr(&mut bytes[searched..]);
            if let Some(end) = memchr::memrchr(b'\n', &bytes[searched..]) {
                self.rest.extend(bytes.drain(quotes::safe_end(&bytes, searched + end) + 1..));
                break;
            }
            if bytes.len() > MAX_LINE_BYTES {
                let cause = format!("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
                return Err(Error::at_line(path, self.next_line, cause));
            }
        }
        let first_line = self.next_line;
        self.next_line += memchr::memchr_iter(b'\n', &bytes).count() as u64;
        if self.next_line > MAX_LINES {
            return Err(Error::in_file(path, format!("more lines than the limit of {MAX_LINES}")));
        }
        Ok(Some(Block { first_line, bytes }))
    }
}

/// A final CR is left alone, because its LF may be in the next chunk.
fn end_lines_at_lone_cr(mut bytes: &mut [u8]) {
    while let Some(at) = memchr::memchr(b'\r', bytes) {
        if bytes.get(at + 1).is_some_and(|&next| next != b'\n') {
            bytes[at] = b'\n';
        }
        bytes = &mut bytes[at + 1..];
    }
}
