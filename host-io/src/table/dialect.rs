//! Works out a file's separator and decimal mark from its numbers.

use super::number::{self, Decimal};
use super::row::{Dialect, TextRow};

/// In order of preference: a tab or a semicolon is never part of a number, and a comma or a space can be.
const SEPARATORS: [u8; 5] = *b"\t;,| ";
/// Enough of a file's end for every column to show its numbers.
const SAMPLE_BYTES: usize = 1 << 13;
/// So many cells with the other decimal mark are slips, and are reported as such.
const STRAY_MARKS: usize = 2;
/// The rows that must count in even steps to be taken for an index.
const COUNTED_ROWS: usize = 64;

impl Dialect {
    /// Judges by the last of `lines`, which are furthest from any preamble.
    pub(super) fn detect(lines: &[&[u8]], allow_blanks: bool) -> Self {
        let (mut sample, mut bytes) = (Vec::new(), 0);
        for line in lines.iter().rev() {
            sample.push(&line[..line.len().min(SAMPLE_BYTES)]);
            bytes += line.len();
            if bytes >= SAMPLE_BYTES {
                break;
            }
        }
        let cells = |separator| sample.iter().flat_map(move |line| row(line, separator).cells());

        // The right separator leaves the most text inside well-formed numbers. With none, it gives the most cells.
        let score = |&separator: &u8| {
            let is_number = |cell: &&[u8]| number::is_plain(cell) || number::decimal_of(cell).is_some();
            let numeric: usize = cells(separator).map(|cell| cell.bytes).filter(is_number).map(<[u8]>::len).sum();
            (numeric, if numeric == 0 && separator != b' ' { cells(separator).count() } else { 0 })
        };
        let allowed = SEPARATORS.into_iter().filter(|&separator| allow_blanks || separator != b' ');
        let mut separator = allowed.rev().max_by_key(score).unwrap_or(b',');
        if sample.first().is_some_and(|line| row(line, separator).width() == 1) && is_two_columns(lines) {
            separator = b',';
        }

        let votes = |decimal| cells(separator).filter(|cell| number::decimal_of(cell.bytes) == Some(decimal)).count();
        let decimal = match (votes(Decimal::Point), votes(Decimal::Comma)) {
            // Spreadsheets turn to semicolons because the comma is taken.
            (0, 0) if separator == b';' && cells(separator).any(|cell| cell.bytes.contains(&b',')) => Decimal::Comma,
            (0, 0) => Decimal::Unknown,
            // A spreadsheet converts only the columns that it took for numbers, so both marks can be common.
            (points, commas) if points.min(commas) > STRAY_MARKS => Decimal::Unknown,
            (points, commas) if commas > points => Decimal::Comma,
            _ => Decimal::Point,
        };
        Self { separator, decimal }
    }
}

fn row(bytes: &[u8], separator: u8) -> TextRow<'_> {
    TextRow { line: 0, bytes, dialect: Dialect { separator, decimal: Decimal::Unknown } }
}

/// Whether lines such as `3,25` are two columns rather than one with a decimal comma: the first counts in even steps.
fn is_two_columns(lines: &[&[u8]]) -> bool {
    let first_of_two = |line: &&[u8]| {
        let row = row(line, b',');
        row.cells().next().filter(|_| row.width() == 2)?.number().ok()
    };
    let firsts: Vec<f64> = lines.iter().rev().take(COUNTED_ROWS).map_while(first_of_two).collect();
    let step = |pair: &[f64]| pair[0] - pair[1];
    firsts.len() >= 3 && step(&firsts) > 0.0 && firsts.windows(2).all(|pair| step(pair) == step(&firsts))
}
