//! Delimited numeric text, as programs, instruments and spreadsheets save it.
//!
//! Cells are split at commas, semicolons, tabs, bars or blanks, and may be quoted or have decimal commas. Text is
//! UTF-8, or UTF-16 with a byte-order mark. Empty rows are passed over, and so is whatever stands above the numbers.
//! The file is streamed, and parsed on all cores. With the feature `xlsx`, a workbook's sheet is read as the same text.

mod blocks;
mod dialect;
mod number;
mod quotes;
mod row;
#[cfg(feature = "xlsx")]
mod workbook;

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::{Error, Result};
use blocks::{Block, Blocks};
pub use blocks::{MAX_LINE_BYTES, MAX_LINES};
use number::Decimal;
use row::Dialect;
pub use row::{Cell, TextRow};

/// How much is read to find the layout. A preamble must end within it.
const HEAD_BYTES: usize = 1 << 17;

/// A batch of long lines ends at this size, however many cores there are.
const MAX_BATCH_BYTES: usize = 32 << 20;
/// How every zip archive starts, and so every `.xlsx` workbook.
const ZIP_START: &[u8] = b"PK\x03\x04";

/// An open file of delimited numbers.
pub struct Table {
    path: PathBuf,
    blocks: Blocks,
    /// The start of the file, until the first batch takes it.
    head: Block,
    dialect: Dialect,
    first_data_line: Option<u64>,
}

impl Table {
    /// Opens a file and finds its layout.
    pub fn open(path: &Path) -> Result<Self> {
        Self::from_reader(path, File::open(path).map_err(|error| Error::io(path, &error))?)
    }

    /// Reads from any stream. `path` names it in errors.
    pub fn from_reader(path: &Path, mut reader: impl Read + Send + 'static) -> Result<Self> {
        let mut start = Vec::new();
        reader.by_ref().take(ZIP_START.len() as u64).read_to_end(&mut start).map_err(|e| Error::io(path, &e))?;
        let is_workbook = start == ZIP_START;
        let reader = Cursor::new(start).chain(reader);
        if is_workbook { Self::from_workbook(path, reader) } else { Self::from_text(path, reader, None) }
    }

    /// Reads a file's content from memory. `path` names it in errors.
    pub fn from_bytes(path: &Path, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::from_reader(path, Cursor::new(bytes.into()))
    }

    #[cfg(feature = "xlsx")]
    fn from_workbook(path: &Path, reader: impl Read) -> Result<Self> {
        let text = workbook::to_text(reader).map_err(|cause| Error::in_file(path, cause))?;
        Self::from_text(path, Cursor::new(text), Some(Dialect { separator: b',', decimal: Decimal::Unknown }))
    }

    #[cfg(not(feature = "xlsx"))]
    fn from_workbook(path: &Path, _: impl Read) -> Result<Self> {
        Err(Error::in_file(path, "this build does not read workbooks; save the sheet as CSV"))
    }

    fn from_text(path: &Path, reader: impl Read + Send + 'static, dialect: Option<Dialect>) -> Result<Self> {
        let mut blocks = Blocks::new(reader);
        let mut head = Block::default();
        while head.bytes().len() < HEAD_BYTES
            && let Some(block) = blocks.next(path)?
        {
            head.append(block);
        }
        if head.bytes().contains(&0) {
            return Err(Error::in_file(path, "this is not a text file; save it as CSV, in UTF-8"));
        }
        let any = Dialect { separator: b',', decimal: Decimal::Unknown };
        let lines: Vec<&[u8]> = rows(&head, any).map(|row| row.bytes).collect();
        if lines.is_empty() {
            return Err(Error::in_file(path, "the file is empty"));
        }
        let dialect = dialect.unwrap_or_else(|| Dialect::detect(&lines, true));
        let first_data_line = find_data(&rows(&head, dialect).collect::<Vec<_>>());
        Ok(Self { path: path.to_owned(), blocks, head, dialect, first_data_line })
    }

    /// The file's name in errors.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The rows at the start of the file, before any batch is read: the preamble and the first of the data.
    pub fn head(&self) -> impl Iterator<Item = TextRow<'_>> {
        rows(&self.head, self.dialect)
    }

    /// The titles, settings and headers above the data, before any batch is read.
    pub fn preamble(&self) -> impl Iterator<Item = TextRow<'_>> {
        self.head().take_while(|row| self.first_data_line.is_none_or(|line| row.line < line))
    }

    /// The first row of data, before any batch is read.
    pub fn first_row(&self) -> Result<TextRow<'_>> {
        self.head().nth(self.preamble().count()).ok_or_else(|| match self.head().last() {
            Some(row) => {
                let cause = row.cells().find_map(|cell| cell.number().err()).unwrap_or_default();
                Error::at_line(&self.path, row.line, format!("found no rows of numbers: {cause}"))
            }
            None => Error::in_file(&self.path, "found no rows of numbers"),
        })
    }

    /// If blanks were taken as the separator, takes the next likeliest instead, and says so.
    pub(crate) fn rule_out_blanks(&mut self) -> bool {
        let was_blanks = self.dialect.separator == b' ';
        if was_blanks {
            self.dialect = Dialect::detect(&self.head().map(|row| row.bytes).collect::<Vec<_>>(), false);
        }
        was_blanks
    }

    /// Makes the data start at `line`, for a caller that knows the header by its names.
    pub fn start_at(&mut self, line: u64) {
        self.first_data_line = Some(line);
    }

    /// Parses the next megabytes. Each core folds a run of rows into a `T` with `parse`; the runs come back in
    /// order, and none come back at the end of the file. Of several errors, the earliest line's is reported.
    pub fn next_batch<T: Default + Send>(
        &mut self,
        parse: impl Fn(&mut T, TextRow) -> std::result::Result<(), String> + Sync,
    ) -> Result<Vec<T>> {
        let mut batch: Vec<Block> = Vec::new();
        if !self.head.bytes().is_empty() {
            batch.push(std::mem::take(&mut self.head));
        }
        while (batch.len() < 2 || batch.len() < 4 * rayon::current_num_threads())
            && batch.iter().map(|block| block.bytes().len()).sum::<usize>() < MAX_BATCH_BYTES
            && let Some(block) = self.blocks.next(&self.path)?
        {
            batch.push(block);
        }
        let (path, dialect, first_line) = (&self.path, self.dialect, self.first_data_line.unwrap_or(1));
        let fold = |block: &Block| {
            let mut run = T::default();
            for row in rows(block, dialect).filter(|row| row.line >= first_line) {
                parse(&mut run, row).map_err(|cause| Error::at_line(path, row.line, cause))?;
            }
            Ok(run)
        };
        // A small file is done sooner than a thread pool starts.
        if batch.len() < 2 {
            return batch.iter().map(fold).collect();
        }
        batch.par_iter().map(fold).collect::<Vec<_>>().into_iter().collect()
    }
}

fn rows(block: &Block, dialect: Dialect) -> impl Iterator<Item = TextRow<'_>> {
    block.lines().map(move |(line, bytes)| TextRow { line, bytes, dialect }).filter(|row| !row.is_blank())
}

/// The line on which the numbers start. Numbers of another width above a header, such as a date, are preamble.
fn find_data(rows: &[TextRow]) -> Option<u64> {
    let body = rows.iter().rev().filter(|row| row.is_data()).take(3);
    let width = body.map(|row| row.cells().count()).max()?;
    let in_body = rows.iter().position(|row| row.is_data() && 2 * row.cells().count() > width)?;
    let start = rows[..in_body].iter().rposition(|row| !row.is_data()).map_or(0, |header| header + 1);
    Some(rows[start].line)
}
