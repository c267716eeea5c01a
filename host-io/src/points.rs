//! Tables of operating points: one textbook waveform a row, with or without a bias and a measured loss.

use std::path::Path;

use crate::table::{Table, TextRow};
use crate::{Error, Result, excerpt};

/// The most rows in a table.
pub const MAX_ROWS: usize = 20_000_000;

const COLUMNS: [&str; 7] =
    ["frequency_hz", "peak_flux_t", "temperature_c", "rise", "fall", "bias_a_per_m", "loss_w_per_m3"];
const REQUIRED: usize = 3;
/// How the same quantities start under other names or units, which must not be passed over as notes.
const LOOKALIKES: [(&str, &str); 10] = [
    ("rise", "rise"),
    ("fall", "fall"),
    ("duty", "rise and fall"),
    ("shape", "rise and fall"),
    ("waveform", "rise and fall"),
    ("dccurrent", "bias_a_per_m"),
    ("bias", "bias_a_per_m"),
    ("dcbias", "bias_a_per_m"),
    ("hdc", "bias_a_per_m"),
    ("loss", "loss_w_per_m3"),
];

/// One operating point. Values are finite; whether they are in range is for the model to say.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PointRow {
    /// The line in the file, from 1.
    pub line: u64,
    /// The fundamental frequency.
    pub frequency_hz: f32,
    /// Half the swing of the flux density.
    pub peak_flux_t: f32,
    /// The core temperature.
    pub temperature_c: f32,
    /// The shares of the period at the positive and the negative drive level. `None` for a sine.
    pub rise_fall: Option<(f32, f32)>,
    /// The DC field. `None` if the column is absent or the cell empty.
    pub bias_a_per_m: Option<f32>,
    /// The measured loss. `None` if the column is absent or the cell empty.
    pub loss_w_per_m3: Option<f32>,
}

/// Reads a table with the columns `frequency_hz`, `peak_flux_t` and `temperature_c`, and optionally `rise`, `fall`,
/// `bias_a_per_m` and `loss_w_per_m3`. Order, letter case and punctuation are free, and other columns are ignored.
pub fn read(path: impl AsRef<Path>) -> Result<Vec<PointRow>> {
    from_table(Table::open(path.as_ref())?)
}

/// [`read`] for a table that is already open.
pub fn from_table(mut table: Table) -> Result<Vec<PointRow>> {
    let known = |row: &TextRow| row.cells().filter(|cell| column_of(&cell.text()).is_some()).count();
    let header = table.head().find(|row| known(row) >= REQUIRED).or(table.head().find(|row| known(row) > 0));
    let header = header.ok_or_else(|| {
        Error::in_file(table.path(), format!("found no header with the columns {}", COLUMNS[..REQUIRED].join(", ")))
    })?;
    let columns = read_header(&header).map_err(|cause| Error::at_line(table.path(), header.line, cause))?;
    table.start_at(header.line + 1);

    let mut points = Vec::new();
    loop {
        let runs = table.next_batch(|run: &mut Vec<PointRow>, row| read_row(&row, &columns).map(|p| run.push(p)))?;
        if runs.is_empty() {
            break;
        }
        points.extend(runs.into_iter().flatten());
        if points.len() > MAX_ROWS {
            return Err(Error::in_file(table.path(), format!("more rows than the limit of {MAX_ROWS}")));
        }
    }
    if points.is_empty() {
        return Err(Error::in_file(table.path(), "there are no rows under the header"));
    }
    Ok(points)
}

/// Makes `Frequency (Hz)` and `frequency_hz` the same, and likewise `Loss [W/m³]` and `loss_w_per_m3`.
fn key(name: &str) -> String {
    let name = name.to_lowercase().replace('³', "3").replace('/', "per");
    name.chars().filter(char::is_ascii_alphanumeric).collect()
}

fn column_of(name: &str) -> Option<usize> {
    let name = key(name);
    COLUMNS.iter().position(|column| column.bytes().filter(|&byte| byte != b'_').eq(name.bytes()))
}

/// For each cell of a row, which of [`COLUMNS`] it is.
fn read_header(header: &TextRow) -> std::result::Result<Vec<Option<usize>>, String> {
    let names: Vec<String> = header.cells().take(header.width()).map(|cell| cell.text()).collect();
    let columns: Vec<Option<usize>> = names.iter().map(|name| column_of(name)).collect();
    let count = |column| columns.iter().filter(|&&found| found == Some(column)).count();
    for (column, name) in COLUMNS.iter().enumerate() {
        match count(column) {
            0 if column < REQUIRED => return Err(format!("the header has no column {name}")),
            0 | 1 => {}
            _ => return Err(format!("the header has the column {name} twice")),
        }
    }
    for (name, _) in names.iter().zip(&columns).filter(|(_, column)| column.is_none()) {
        let is_absent = |wanted: &str| !columns.iter().flatten().any(|&column| wanted.starts_with(COLUMNS[column]));
        if let Some((_, wanted)) =
            LOOKALIKES.iter().find(|(start, want)| key(name).starts_with(start) && is_absent(want))
        {
            return Err(format!("the column {} is not known; give it as {wanted}", excerpt(name)));
        }
    }
    Ok(columns)
}

fn read_row(row: &TextRow, columns: &[Option<usize>]) -> std::result::Result<PointRow, String> {
    let mut values = [None; COLUMNS.len()];
    let mut cells = row.cells();
    let mismatch = || format!("the row has {} cells, but the header has {}", row.cells().count(), columns.len());
    for column in columns {
        match (cells.next(), *column) {
            (None, Some(_)) => return Err(mismatch()),
            (Some(cell), Some(column)) if !cell.is_empty() => {
                values[column] = Some(cell.number_f32().map_err(|cause| format!("{}: {cause}", COLUMNS[column]))?);
            }
            _ => {}
        }
    }
    if cells.any(|cell| !cell.is_empty()) {
        return Err(mismatch());
    }
    let required = |column: usize| values[column].ok_or_else(|| format!("{} is empty", COLUMNS[column]));
    let [.., rise, fall, bias_a_per_m, loss_w_per_m3] = values;
    if rise.is_some() != fall.is_some() {
        return Err("give both rise and fall, or neither for a sine".into());
    }
    Ok(PointRow {
        line: row.line,
        frequency_hz: required(0)?,
        peak_flux_t: required(1)?,
        temperature_c: required(2)?,
        rise_fall: rise.zip(fall),
        bias_a_per_m,
        loss_w_per_m3,
    })
}
