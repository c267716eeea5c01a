//! Reads the top of a delimited capture: which columns hold numbers, what they are called, and where time comes from.

use cahr_io::table::{Table, TextRow};
use cahr_io::{Error, Result, excerpt};

use super::columns::Column;
use super::units::{self, Quantity};

/// The rows of data that are looked at.
const SAMPLE_ROWS: usize = 256;
const MAX_COLUMNS: usize = 10_000;
const TIME_NAMES: [&str; 9] = ["time", "t", "x-axis", "zeit", "temps", "tiempo", "tempo", "timestamp", "时间"];
/// What Tektronix, Keysight and Rigol call the time between samples.
const INTERVAL_NAMES: [&str; 5] = ["sampleinterval", "xinc", "xincrement", "tinc", "increment"];

pub(super) struct Layout {
    /// Every column that is neither time nor a count of the rows.
    pub(super) signals: Vec<Column>,
    /// From left to right. SIMBA and ngspice write one for each signal.
    pub(super) times: Vec<Column>,
    /// The time between rows, where only the preamble gives it.
    pub(super) interval_s: Option<f64>,
    /// Rows have at least this many cells.
    pub(super) min_cells: usize,
    /// Cells past this many are empty.
    pub(super) max_cells: usize,
    /// The line of names, which ngspice repeats on every page.
    pub(super) header: Option<String>,
    pub(super) first_line: u64,
}

impl Layout {
    pub(super) fn find(table: &Table, wanted: Quantity) -> Result<Self> {
        let first = table.first_row()?;
        let mut preamble: Vec<TextRow> = table.preamble().collect();
        let body: Vec<TextRow> = table.head().skip(preamble.len()).collect();
        let sample = Sample::new(&body);
        let filled: Vec<usize> = (0..sample.columns.len()).filter(|&index| sample.is_filled(index)).collect();
        let (Some(&leftmost), Some(&rightmost @ ..MAX_COLUMNS)) = (filled.first(), filled.last()) else {
            let cause = format!("expected from 1 to {MAX_COLUMNS} columns of numbers, or one period in a single row");
            return Err(Error::at_line(table.path(), first.line, cause));
        };
        let interval_s = interval_s(&preamble);

        // Tektronix puts its settings to the left of the first samples.
        let mut first_line = first.line;
        let holds_data = |row: &mut TextRow| {
            let numbers = numbers(row);
            filled.iter().all(|&index| numbers.get(index).is_some_and(Option::is_some))
        };
        while leftmost > 1
            && let Some(row) = preamble.pop_if(holds_data)
        {
            first_line = row.line;
        }

        let header = Header::find(&preamble, &filled, sample.cells);
        let (mut signals, mut times) = (Vec::new(), Vec::new());
        for &index in &filled {
            let name = header.names.get(index).cloned().unwrap_or_default();
            let below = header.units.get(index).and_then(|text| units::parse(text));
            let (stem, unit_text) = units::split(&name);
            let first_word = stem.split([' ', '_']).next().unwrap_or_default().to_lowercase();
            let time_unit = below.or(units::of_heading(&name, Quantity::Time)).filter(|unit| unit.0 == Quantity::Time);
            let unit = below.or(units::of_heading(&name, wanted));
            let is_time = unit.is_some_and(|unit| unit.0 == Quantity::Time)
                || TIME_NAMES.contains(&&*first_word) && sample.rises(index);
            if is_time && let (None, Some(text)) = (time_unit, unit_text) {
                let cause = format!("{} is not a unit of time; use s, ms, us, ns or ps", excerpt(text));
                return Err(Error::at_line(table.path(), header.row.unwrap_or(first).line, cause));
            }
            if is_time {
                times.push(Column { index, name, unit: time_unit });
            } else if index != leftmost || filled.len() == 1 || !sample.counts(index) {
                signals.push(Column { index, name, unit });
            }
        }

        // With no column called time, it is the first if that rises, and so is each copy of it.
        let unnamed_time = signals.first().filter(|column| column.unit.is_none() && sample.rises(column.index));
        if let Some(index) = unnamed_time.map(|column| column.index).filter(|_| times.is_empty() && signals.len() > 1) {
            (times, signals) = signals.into_iter().partition(|c| sample.columns[c.index] == sample.columns[index]);
            for column in &mut times {
                column.unit = units::of_heading(&column.name, Quantity::Time);
            }
        }
        if signals.is_empty() {
            let cause = first.cells().find_map(|cell| cell.number().err());
            return Err(Error::at_line(
                table.path(),
                first.line,
                cause.unwrap_or("there is no column but time".into()),
            ));
        }
        Ok(Self {
            signals,
            times,
            interval_s,
            min_cells: rightmost + 1,
            max_cells: sample.width.max(rightmost + 1).max(header.names.len().min(sample.cells)),
            header: header.row.map(|row| row.text()),
            first_line,
        })
    }

    /// The time that belongs to a signal: the nearest on its left, or else the first.
    pub(super) fn time_of(&self, signal: &Column) -> Option<&Column> {
        self.times.iter().rfind(|time| time.index < signal.index).or(self.times.first())
    }
}

fn numbers(row: &TextRow) -> Vec<Option<f64>> {
    row.cells().take(MAX_COLUMNS + 1).map(|cell| cell.number().ok()).collect()
}

/// The numbers in the first rows, column by column.
struct Sample {
    columns: Vec<Vec<f64>>,
    /// How many cells of each column hold anything.
    occupied: Vec<usize>,
    rows: usize,
    /// The usual number of cells in a row, with and without the empty ones at its end.
    cells: usize,
    width: usize,
}

impl Sample {
    fn new(body: &[TextRow]) -> Self {
        let rows = &body[..body.len().min(SAMPLE_ROWS)];
        let usual = |measure: fn(&TextRow) -> usize| {
            let mut counts: Vec<usize> = rows.iter().map(measure).collect();
            counts.sort_unstable();
            counts.get(counts.len() / 2).copied().unwrap_or(0)
        };
        let (cells, width) = (usual(|row| row.cells().count()), usual(|row| row.width()));
        let mut columns = vec![Vec::new(); cells.min(MAX_COLUMNS + 1)];
        let mut occupied = vec![0; columns.len()];
        for row in rows {
            occupied.iter_mut().zip(row.cells()).for_each(|(count, cell)| *count += usize::from(!cell.is_empty()));
            columns.iter_mut().zip(numbers(row)).for_each(|(column, number)| column.extend(number));
        }
        Self { columns, occupied, rows: rows.len(), cells, width }
    }

    /// A column with many bad cells still counts, so that they are reported rather than another column being read.
    fn is_filled(&self, index: usize) -> bool {
        !self.columns[index].is_empty() && 2 * self.occupied[index] > self.rows
    }

    /// A few steps back pass here, to be reported with their line when the rows are read.
    fn rises(&self, index: usize) -> bool {
        let steps = || self.columns[index].windows(2);
        let ups = steps().filter(|pair| pair[1] > pair[0]).count();
        ups > 0 && steps().filter(|pair| pair[1] < pair[0]).count() <= 1 + ups / 50
    }

    fn counts(&self, index: usize) -> bool {
        self.columns[index].windows(2).all(|pair| pair[1] == pair[0] + 1.0 && pair[0].fract() == 0.0)
    }
}

/// The names of the columns, and the row of units that scopes put below them.
#[derive(Default)]
struct Header<'a> {
    row: Option<TextRow<'a>>,
    names: Vec<String>,
    units: Vec<String>,
}

impl<'a> Header<'a> {
    fn find(preamble: &[TextRow<'a>], filled: &[usize], cells: usize) -> Self {
        let mut header = Self::default();
        let needed = filled.last().map_or(0, |index| index + 1);
        for row in preamble.iter().rev().filter(|row| !is_ruler(row) && !is_step(row)).take(2) {
            let names = headings(row, needed);
            if names.len() < needed {
                continue;
            }
            let is_unit = |text: &str| matches!(text, "" | "-" | "Sequence") || units::parse(text).is_some();
            let is_second = |text: &str| units::parse(text).is_some_and(|unit| unit.0 == Quantity::Time);
            // `t,V` are names, although both could be units.
            let is_names = names[filled[0]].eq_ignore_ascii_case("t");
            if header.units.is_empty()
                && !is_names
                && (is_second(&names[filled[0]]) || filled.iter().all(|&index| is_unit(&names[index])))
            {
                header.units.clone_from(&names);
                header.names = names;
                continue;
            }
            // More names than cells would put each name over the wrong column.
            let is_setting =
                |name: &String| name.is_empty() || name == "Start" || name == "Increment" || name.contains('=');
            if names.iter().skip(cells).all(is_setting) {
                (header.row, header.names) = (Some(*row), names);
            }
            break;
        }
        header
    }
}

/// The row's names, without a comment mark, and with a unit that a blank split off joined again.
fn headings(row: &TextRow, needed: usize) -> Vec<String> {
    let by_blanks = row.is_split_at_blanks() || needed > 1 && row.cells().count() == 1;
    // ngspice prints blanks between its names, but tabs between its numbers.
    let names = if by_blanks { row.split_at_blanks().names() } else { row.names() };
    let mut headings: Vec<String> = Vec::new();
    for name in names {
        match headings.last_mut() {
            None if by_blanks && matches!(&*name, "#" | "%") => {}
            None => headings.push(name.trim_start_matches(['#', '%', ' ']).to_owned()),
            Some(last)
                if by_blanks
                    && !last.starts_with(['[', '('])
                    && (name.starts_with(['[', '(', '/']) || last.ends_with('/')) =>
            {
                last.push(' ');
                last.push_str(&name);
            }
            Some(_) => headings.push(name),
        }
    }
    headings
}

/// A line of dashes, as ngspice prints under its header.
pub(super) fn is_ruler(row: &TextRow) -> bool {
    row.text().trim().bytes().all(|byte| byte == b'-')
}

/// The line with which LTspice starts each run of a `.step`.
pub(super) fn is_step(row: &TextRow) -> bool {
    row.text().starts_with("Step Information")
}

/// The interval stands after its name and `=`, in the next cell, or in the cell below.
fn interval_s(preamble: &[TextRow]) -> Option<f64> {
    preamble.iter().enumerate().find_map(|(above, row)| {
        row.cells().enumerate().find_map(|(index, cell)| {
            let text = cell.text().to_lowercase().replace([' ', ':'], "");
            let (name, value) = text.split_once('=').unwrap_or((&text, ""));
            INTERVAL_NAMES.contains(&name).then_some(())?;
            let at = |row: &TextRow, index| row.cells().nth(index)?.number().ok();
            let value = value.trim_end_matches('s').parse().ok().or_else(|| at(row, index + 1));
            value.or_else(|| at(preamble.get(above + 1).filter(|_| name == "increment")?, index)).filter(|&s| s > 0.0)
        })
    })
}
