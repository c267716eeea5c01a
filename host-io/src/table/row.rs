//! One line, split into cells.

use super::number::{self, Decimal};
use crate::excerpt;

/// More than any header has, and few enough that a huge line cannot fill the memory.
const MAX_NAMES: usize = 1 << 16;
/// A bracket that is still open after this much of a name is a stray one.
const MAX_NAME_BYTES: usize = 256;

/// How a file writes its rows.
#[derive(Debug, Clone, Copy)]
pub(super) struct Dialect {
    pub(super) separator: u8,
    pub(super) decimal: Decimal,
}

/// One line of a [`Table`](super::Table).
#[derive(Debug, Clone, Copy)]
pub struct TextRow<'a> {
    /// The line number in the file, from 1.
    pub line: u64,
    pub(super) bytes: &'a [u8],
    pub(super) dialect: Dialect,
}

/// One cell, without its quotes and the blanks around it.
#[derive(Debug, Clone, Copy)]
pub struct Cell<'a> {
    pub(super) bytes: &'a [u8],
    column: usize,
    decimal: Decimal,
}

impl<'a> TextRow<'a> {
    /// The cells from left to right, empty ones included.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'a>> + use<'a> {
        let Dialect { separator, decimal } = self.dialect;
        let mut rest = Some(if separator == b' ' { self.bytes.trim_ascii() } else { self.bytes });
        let cells = std::iter::from_fn(move || {
            let (cell, after) = split_cell(rest?, separator);
            rest = after;
            Some(cell)
        });
        cells.enumerate().map(move |(column, bytes)| Cell { bytes, column, decimal })
    }

    /// The cells as column names. A separator inside brackets, as in `V(a,b)`, belongs to the name.
    pub fn names(&self) -> Vec<String> {
        let is_open = |name: &str| name.matches(['(', '[']).count() > name.matches([')', ']']).count();
        let mut names: Vec<String> = Vec::new();
        for cell in self.cells().take(MAX_NAMES) {
            match names.last_mut() {
                Some(name) if name.len() < MAX_NAME_BYTES && is_open(name) => {
                    name.push(char::from(self.dialect.separator));
                    name.push_str(&cell.text());
                }
                _ => names.push(cell.text()),
            }
        }
        names
    }

    /// The same line with blanks between its cells, whatever the rest of the file has.
    pub fn split_at_blanks(&self) -> Self {
        Self { dialect: Dialect { separator: b' ', ..self.dialect }, ..*self }
    }

    /// Whether blanks separate the cells.
    pub fn is_split_at_blanks(&self) -> bool {
        self.dialect.separator == b' '
    }

    /// The whole line.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes).into_owned()
    }

    /// The number of cells up to the last one that holds something.
    pub fn width(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).last().map_or(0, |cell| cell.column + 1)
    }

    /// Appends every cell, read as `f64` and then rounded, and returns how many there were.
    pub fn append_f32(&self, values: &mut Vec<f32>) -> Result<usize, String> {
        let start = values.len();
        let is_plain = self.each_plain(|value| values.push(value as f32));
        if !is_plain || !values[start..].iter().all(|value| value.is_finite()) {
            values.truncate(start);
            for cell in self.cells().take(self.width()) {
                values.push(cell.number_f32()?);
            }
        }
        Ok(values.len() - start)
    }

    /// The quick way through the usual row, in which the number parser finds the end of each cell by itself.
    ///
    /// Hands each number to `take`. False if the row holds anything but bare finite numbers; read its cells then.
    #[inline]
    pub fn each_plain(&self, mut take: impl FnMut(f64)) -> bool {
        if self.dialect.decimal == Decimal::Comma {
            return false;
        }
        let mut rest = self.bytes;
        while let Ok((value, used)) = fast_float2::parse_partial::<f64, _>(rest)
            && value.is_finite()
        {
            take(value);
            match &rest[used..] {
                [] => return true,
                [next, after @ ..] if *next == self.dialect.separator => rest = after,
                _ => break,
            }
        }
        false
    }

    pub(super) fn is_blank(&self) -> bool {
        // 0x1a is the end-of-file mark that some instruments still write.
        self.bytes.iter().all(|&byte| byte.is_ascii_whitespace() || matches!(byte, b',' | b';' | b'|' | b'"' | 0x1a))
    }

    /// Whether this is a row of numbers, perhaps with bad cells, rather than a title, a setting or a header.
    pub(super) fn is_data(&self) -> bool {
        /// A header may number a scope's channels, but no scope has this many.
        const MANY: usize = 16;
        let filled = || self.cells().filter(|cell| !cell.is_empty());
        let is_numeric = |cell: &Cell| {
            cell.is_failed_number() || number::is_plain(cell.bytes) || number::parse(cell.bytes, cell.decimal).is_ok()
        };
        let numbers = filled().filter(is_numeric).take(MANY + 1).count();
        numbers > MANY || (filled().next().is_some_and(|cell| is_numeric(&cell)) && 2 * numbers >= filled().count())
    }
}

impl Cell<'_> {
    /// Whether the cell holds nothing.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The cell as text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes).trim().replace("\"\"", "\"")
    }

    /// The cell as a finite number, or the reason why it is none.
    #[inline]
    pub fn number(&self) -> Result<f64, String> {
        match number::parse(self.bytes, self.decimal) {
            Ok(value) if value.is_finite() => Ok(value),
            Ok(_) => Err(self.fault("is not a finite number")),
            Err(fault) => Err(self.fault(fault)),
        }
    }

    /// [`number`](Self::number) rounded to `f32`, as numpy's `astype` rounds it.
    pub fn number_f32(&self) -> Result<f32, String> {
        Some(self.number()? as f32).filter(|value| value.is_finite()).ok_or_else(|| self.fault("is too large"))
    }

    /// The share that a cell such as `30 %` stands for.
    pub(crate) fn percentage(&self) -> Option<f64> {
        let digits = self.bytes.strip_suffix(b"%")?.trim_ascii_end();
        number::parse(digits, self.decimal).ok().filter(|value| value.is_finite()).map(|value| value / 100.0)
    }

    /// Whether the cell is a number, with or without a unit after it.
    pub(crate) fn is_quantity(&self) -> bool {
        let digits = self.bytes.iter().take_while(|byte| byte.is_ascii_digit() || b"+-.,".contains(byte)).count();
        let (number, unit) = self.bytes.split_at(digits);
        let is_unit = !unit.trim_ascii().iter().any(|byte| byte.is_ascii_digit() || *byte == b' ');
        number::is_plain(number) && is_unit || number::parse(self.bytes, self.decimal).is_ok_and(f64::is_finite)
    }

    /// Whether the cell only says that there is no value.
    pub(crate) fn is_placeholder(&self) -> bool {
        let marks = ["-", "–", "—", "nan", "none", "null"];
        self.is_failed_number() || marks.iter().any(|mark| mark.as_bytes().eq_ignore_ascii_case(self.bytes))
    }

    /// What a spreadsheet or R leaves where a number should be, such as `#DIV/0!`.
    fn is_failed_number(&self) -> bool {
        matches!(self.bytes, [b'#', b'A'..=b'Z', .., b'!' | b'?'] | b"#N/A" | b"N/A" | b"n/a" | b"NA")
    }

    #[cold]
    fn fault(&self, fault: &str) -> String {
        if self.is_empty() {
            format!("column {} is empty", self.column + 1)
        } else {
            format!("{} in column {} {fault}", excerpt(&self.text()), self.column + 1)
        }
    }
}

/// The first cell, and what follows its separator. A space as separator stands for any run of blanks.
#[inline]
fn split_cell(line: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    let ends_cell = |byte: u8| byte == separator || (separator == b' ' && byte == b'\t');
    let blanks = line.iter().take_while(|&&byte| byte == b' ' || (byte == b'\t' && separator != b'\t')).count();
    let line = &line[blanks..];
    let mut quoted = false;
    let end = if line.first() == Some(&b'"') {
        line.iter().position(|&byte| {
            quoted ^= byte == b'"';
            !quoted && ends_cell(byte)
        })
    } else {
        line.iter().position(|&byte| ends_cell(byte))
    };
    let (cell, rest) = end.map_or((line, None), |end| (&line[..end], Some(&line[end + 1..])));
    match cell.trim_ascii_end() {
        [b'"', inner @ .., b'"'] => (inner.trim_ascii(), rest),
        cell => (cell, rest),
    }
}
