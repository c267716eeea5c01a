//! Reads the top of a delimited capture: which columns hold numbers, what they are called, and where time comes from.

use cahr_io::table::{Table, TextRow};
use cahr_io::{Error, Result, excerpt};

use super::columns::Column;
use super::header::Header;
use super::settings;
use super::units::{self, Unit};

/// The rows of data that are looked at.
const SAMPLE_ROWS: usize = 256;
const MAX_COLUMNS: usize = 10_000;
const TIME_NAMES: [&str; 9] = ["time", "t", "x-axis", "zeit", "temps", "tiempo", "tempo", "timestamp", "时间"];
/// Time may fall back once in this many steps, and still be known for time.
const STEPS_FOR_EACH_FALL: usize = 50;
/// The rows of samples beside which a setting may stand.
const SETTING_ROWS: usize = 32;
/// A column is the time that the settings describe if its steps are within this factor of their interval.
const INTERVAL_FACTOR: f64 = 2.0;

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
    /// In a file of one column, where an empty line is an empty cell: the line from which the samples must follow one
    /// another, and the lines from each to the next.
    pub(super) unbroken: Option<(u64, u64)>,
}

impl Layout {
    pub(super) fn find(table: &Table) -> Result<Self> {
        let first = table.first_row()?;
        let mut preamble: Vec<TextRow> = table.preamble().collect();
        let body: Vec<TextRow> = table.head().skip(preamble.len()).collect();
        let sample = Sample::new(&body);
        let filled: Vec<usize> = (0..sample.columns.len()).filter(|&index| sample.is_filled(index)).collect();
        let (Some(&leftmost), Some(&rightmost @ ..MAX_COLUMNS)) = (filled.first(), filled.last()) else {
            let cause = format!("expected from 1 to {MAX_COLUMNS} columns of numbers, or one period in a single row");
            return Err(Error::at_line(table.path(), first.line, cause));
        };
        let beside = if leftmost > 1 { SETTING_ROWS } else { 0 };
        let setting_rows: Vec<TextRow> = table.head().take(preamble.len() + beside).collect();
        let time_unit = time_unit(&setting_rows).map_err(|cause| Error::in_file(table.path(), cause))?;
        let interval_s = settings::interval(&setting_rows).map(|step| step * time_unit.map_or(1.0, |unit| unit.size));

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
        let (mut signals, mut times) = sort_columns(&header, &filled, &sample)
            .map_err(|cause| Error::at_line(table.path(), header.row.unwrap_or(first).line, cause))?;

        // With no column called time, it is the first if that rises, and so is each copy of it.
        let is_time = |column: &&Column| {
            let fits = |interval_s: f64| {
                let ratio = sample.mean_step(column.index) * time_unit.map_or(1.0, |unit| unit.size) / interval_s;
                (1.0 / INTERVAL_FACTOR..INTERVAL_FACTOR).contains(&ratio)
            };
            let is_unmarked = column.unit.is_none() && units::channel(&column.name).is_none();
            is_unmarked && sample.rises(column.index) && interval_s.is_none_or(fits)
        };
        let unnamed_time = signals.first().filter(is_time).map(|column| column.index);
        if let Some(index) = unnamed_time.filter(|_| times.is_empty() && signals.len() > 1) {
            (times, signals) = signals.into_iter().partition(|c| sample.columns[c.index] == sample.columns[index]);
            times.iter_mut().for_each(|column| column.unit = units::of_time(&column.name));
        }
        times.iter_mut().for_each(|column| column.unit = column.unit.or(time_unit));
        describe(&mut signals, &setting_rows);
        if signals.is_empty() {
            let cause = first.cells().find_map(|cell| cell.number().err());
            return Err(Error::at_line(
                table.path(),
                first.line,
                cause.unwrap_or("there is no column but time".into()),
            ));
        }
        let is_one_column = times.is_empty() && filled.len() == 1;
        let is_bare = is_one_column && interval_s.is_none();
        if let Some(row) = preamble.last().filter(|row| is_bare && preamble.len() > 1 && is_spoiled_number(row)) {
            return Err(Error::at_line(table.path(), row.line, format!("{} is not a number", excerpt(&row.text()))));
        }
        let spacing = body.windows(2).map(|pair| pair[1].line - pair[0].line).min().unwrap_or(1);
        let has_header = is_bare && !header.names.is_empty();
        let start = preamble.last().filter(|_| has_header).map_or(first_line, |row| row.line + spacing).min(first_line);
        Ok(Self {
            unbroken: is_one_column.then_some((start, spacing)),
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

/// The unit of time that the settings state. Any other unit there marks a spectrum or the like.
fn time_unit(setting_rows: &[TextRow]) -> std::result::Result<Option<Unit>, String> {
    let stated = settings::texts(setting_rows, settings::TIME_UNITS);
    match stated.first().and_then(|(_, text)| Some((text, units::parse(text)?))) {
        Some((text, unit)) if !unit.is_time() => {
            Err(format!("the samples are spaced in {}, not in time", excerpt(text)))
        }
        found => Ok(found.map(|found| found.1)),
    }
}

/// The signals, and the columns whose heading says that they are time.
fn sort_columns(
    header: &Header,
    filled: &[usize],
    sample: &Sample,
) -> std::result::Result<(Vec<Column>, Vec<Column>), String> {
    let (mut signals, mut times) = (Vec::new(), Vec::new());
    let has_a = header.names.iter().any(|name| name.eq_ignore_ascii_case("a"));
    for &index in filled {
        let name = header.names.get(index).cloned().unwrap_or_default();
        let below = header.units.get(index).and_then(|text| units::parse(text));
        let (stem, unit_text) = units::split(&name);
        let first_word = stem.split([' ', '_']).next().unwrap_or_default().to_lowercase();
        // Beside a channel A, B is a channel and not a flux density.
        let unit = below.or(units::of_heading(&name).filter(|_| !(has_a && name == "B")));
        // Rounded time stamps can stand still for many rows, but so can a temperature called T.
        let is_named_time = TIME_NAMES.contains(&&*first_word)
            && if first_word == "t" { sample.rises(index) } else { sample.seldom_falls(index) };
        let is_count = index == filled[0] && filled.len() > 1 && (first_word == "index" || sample.counts(index));
        if is_named_time || unit.is_some_and(|unit| unit.is_time()) {
            let unit = below.or(units::of_time(&name)).filter(Unit::is_time);
            if let (None, Some(text)) = (unit, unit_text) {
                return Err(format!("{} is not a unit of time; use s, ms, us, ns or ps", excerpt(text)));
            }
            times.push(Column::new(index, name, unit));
        } else if !is_count {
            signals.push(Column::new(index, name, unit));
        }
    }
    Ok((signals, times))
}

/// Adds the names, labels and units that the settings give.
fn describe(signals: &mut [Column], setting_rows: &[TextRow]) {
    let places: Vec<usize> = signals.iter().map(|column| column.index).collect();
    let [names, labels, stated] = [settings::NAMES, settings::LABELS, settings::UNITS]
        .map(|keys| settings::for_columns(setting_rows, keys, &places));
    for (((column, name), label), stated) in signals.iter_mut().zip(names).zip(labels).zip(stated) {
        // A heading such as `Volt` or `Value` does not tell one channel from another.
        let is_nameless = matches!(&*column.name, "" | "Value") || units::parse(&column.name).is_some();
        if let Some(name) = name.filter(|_| is_nameless) {
            column.name = name;
        }
        column.label = label;
        let stated = stated.as_deref().and_then(units::parse);
        column.unit = column.unit.filter(|unit| unit.is_stated).or(stated).or(column.unit);
    }
}

/// Whether a row that was taken for a heading, below another, ends in a decimal number and so is the first sample.
fn is_spoiled_number(row: &TextRow) -> bool {
    let last = row.text().split_whitespace().last().unwrap_or_default().to_owned();
    let digits = last.trim_start_matches(|c: char| !c.is_alphanumeric());
    let mut marks = digits.chars().filter(|c| !c.is_numeric());
    marks.next().is_some_and(|mark| !mark.is_alphabetic() && !"-:/".contains(mark)) && marks.next().is_none()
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
    fn seldom_falls(&self, index: usize) -> bool {
        self.steps(index, f64::lt) <= 1 + self.steps(index, f64::gt) / STEPS_FOR_EACH_FALL
    }

    /// A quiet channel that steps up once or twice does not rise.
    fn rises(&self, index: usize) -> bool {
        let ups = self.steps(index, f64::gt);
        (ups > 2 || ups > 0 && 3 * ups >= self.columns[index].len() - 1) && self.seldom_falls(index)
    }

    /// How many numbers compare so with the one before.
    fn steps(&self, index: usize, compare: fn(&f64, &f64) -> bool) -> usize {
        self.columns[index].windows(2).filter(|pair| compare(&pair[1], &pair[0])).count()
    }

    fn mean_step(&self, index: usize) -> f64 {
        let column = &self.columns[index];
        (column[column.len() - 1] - column[0]) / (column.len() - 1) as f64
    }

    fn counts(&self, index: usize) -> bool {
        self.columns[index].windows(2).all(|pair| pair[1] == pair[0] + 1.0 && pair[0].fract() == 0.0)
    }
}
