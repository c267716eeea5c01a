//! Tables of operating points: one textbook waveform a row, with or without a bias and a measured loss.

use std::path::Path;

use crate::named::vocabulary::{self, Kind};
use crate::named::{Census, Header};
use crate::table::{Cell, Table, TextRow};
use crate::{Error, Result, csv, excerpt};

/// The most rows in a table. They take at most 36 bytes each.
pub const MAX_ROWS: usize = 20_000_000;
/// The most rows in a table of measurements, each of which training and evaluation keep much more about.
pub const MAX_MEASURED_ROWS: usize = 2_000_000;
/// The most text that is kept from a table's other columns.
pub const MAX_NOTE_BYTES: usize = 200 << 20;
/// How many materials' names are kept for a message.
const MAX_MATERIALS: usize = 40;
/// A duty and a rise that differ by less than this are the same, rounded.
const SAME_SHARE: f64 = 0.005;

const KINDS: [&Kind; 11] = {
    use vocabulary::*;
    [&FREQUENCY, &PEAK_FLUX, &TEMPERATURE, &RISE, &FALL, &BIAS, &LOSS, &DUTY, &FLUX_SWING, &SHAPE, &MATERIAL]
};
/// The places in [`KINDS`]. Those up to `LOSS` are also the places of a row's values.
const FREQUENCY: usize = 0;
const PEAK_FLUX: usize = 1;
const TEMPERATURE: usize = 2;
const RISE: usize = 3;
const FALL: usize = 4;
const BIAS: usize = 5;
const LOSS: usize = 6;
const DUTY: usize = 7;
const FLUX_SWING: usize = 8;
const SHAPE: usize = 9;
const MATERIAL: usize = 10;
const VALUES: usize = LOSS + 1;

type PointsHeader = Header<{ KINDS.len() }>;
type Cells<'a> = [Option<Cell<'a>>; KINDS.len()];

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

/// The columns and rows of a table that are to be left out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    /// Columns to pass over: headings, with or without their units, or places counted from 1.
    pub ignore: Vec<String>,
    /// Of a table with a `material` column, only the rows of this material.
    pub material: Option<String>,
}

/// A table of operating points, held in little more memory than its numbers need.
#[derive(Debug)]
pub struct Points {
    runs: Vec<Run>,
    /// Which of a row's values are stored.
    stored: [bool; VALUES],
    note_names: Vec<String>,
    materials: Vec<String>,
}

/// Rows that one core has read.
#[derive(Debug, Default)]
struct Run {
    lines: Vec<u32>,
    /// NaN for an empty cell.
    values: Vec<f32>,
    notes: Vec<u8>,
    note_ends: Vec<u32>,
}

/// Reads the measurements of one material. A table that names several is refused, unless `selection` picks one.
pub fn read_measured(mut table: Table, selection: &Selection) -> Result<Vec<PointRow>> {
    let points = Points::read_up_to(&mut table, selection, false, MAX_MEASURED_ROWS)?;
    if selection.material.is_none() && points.materials.len() > 1 {
        let cause = format!(
            "the table holds several materials: {}. Choose one with --rows-of, or pool them with --ignore material",
            points.material_names()
        );
        return Err(Error::in_file(table.path(), cause));
    }
    Ok(points.rows().map(|(row, _)| row).collect())
}

/// [`read_measured`] for a whole file.
pub fn read(path: impl AsRef<Path>) -> Result<Vec<PointRow>> {
    read_measured(Table::open(path.as_ref())?, &Selection::default())
}

impl Points {
    /// Reads a table with a frequency, a peak flux density and a temperature, and optionally a shape, a bias and a loss.
    ///
    /// With `keep_notes`, the cells of its other columns are kept too.
    pub fn read(mut table: Table, selection: &Selection, keep_notes: bool) -> Result<Self> {
        Self::read_up_to(&mut table, selection, keep_notes, MAX_ROWS)
    }

    fn read_up_to(table: &mut Table, selection: &Selection, keep_notes: bool, max_rows: usize) -> Result<Self> {
        let header = find_header(table, selection)?;
        let has_shape = [RISE, FALL, DUTY, SHAPE].into_iter().any(|slot| header.has(slot));
        let stored = [true, true, true, has_shape, has_shape, header.has(BIAS), header.has(LOSS)];
        let note_names = if keep_notes { header.note_names() } else { Vec::new() };
        let keep_notes = !note_names.is_empty();
        let parse = |(run, census, materials): &mut (Run, Census, Vec<String>), row: TextRow| {
            let cells = header.cells(&row, census)?;
            if header.has(MATERIAL) && !is_selected(cells[MATERIAL], selection, materials)? {
                return Ok(());
            }
            let values = read_values(&header, &cells)?;
            run.values.extend(values.into_iter().zip(stored).filter_map(|(value, stored)| stored.then_some(value)));
            run.lines.push(row.line as u32);
            if keep_notes {
                header.notes(&row).for_each(|cell| push_note(&mut run.notes, cell));
                run.note_ends.push(run.notes.len() as u32);
            }
            Ok(())
        };
        let mut points = Self { runs: Vec::new(), stored, note_names, materials: Vec::new() };
        let (mut census, mut rows, mut note_bytes) = (Census::default(), 0, 0);
        while let runs = table.next_batch(parse)?
            && !runs.is_empty()
        {
            for (mut run, counted, materials) in runs {
                census.add(&counted);
                materials.iter().for_each(|name| remember(&mut points.materials, name));
                (rows, note_bytes) = (rows + run.lines.len(), note_bytes + run.notes.len());
                run.shrink_to_fit();
                points.runs.push(run);
            }
            header.check(table, &census)?;
            if rows > max_rows {
                return Err(Error::in_file(table.path(), format!("more rows than the limit of {max_rows}")));
            }
            if note_bytes > MAX_NOTE_BYTES {
                let cause = format!("more text beside the numbers than the limit of {} MiB", MAX_NOTE_BYTES >> 20);
                return Err(Error::in_file(table.path(), cause));
            }
        }
        let cause = match &selection.material {
            _ if rows > 0 => return Ok(points),
            Some(name) if !points.materials.is_empty() => {
                format!("no row is of {}; the table holds {}", excerpt(name), points.material_names())
            }
            _ => "there are no rows under the header".into(),
        };
        Err(Error::in_file(table.path(), cause))
    }

    /// Each row, with its notes as CSV: one cell for each of [`note_names`](Self::note_names), each ended by a comma.
    pub fn rows(&self) -> impl Iterator<Item = (PointRow, &[u8])> {
        let width = self.stored.iter().filter(|&&stored| stored).count();
        self.runs.iter().flat_map(move |run| {
            run.lines.iter().zip(run.values.chunks(width)).enumerate().map(move |(index, (&line, values))| {
                let mut values = values.iter().copied();
                let values = self.stored.map(|stored| stored.then(|| values.next()).flatten().unwrap_or(f32::NAN));
                let given = |slot: usize| Some(values[slot]).filter(|value| !value.is_nan());
                let row = PointRow {
                    line: line.into(),
                    frequency_hz: values[FREQUENCY],
                    peak_flux_t: values[PEAK_FLUX],
                    temperature_c: values[TEMPERATURE],
                    rise_fall: given(RISE).zip(given(FALL)),
                    bias_a_per_m: given(BIAS),
                    loss_w_per_m3: given(LOSS),
                };
                let end = |index: usize| run.note_ends.get(index).map_or(0, |&end| end as usize);
                (row, &run.notes[index.checked_sub(1).map_or(0, end)..end(index)])
            })
        })
    }

    /// The headings of the columns that were kept as notes.
    pub fn note_names(&self) -> &[String] {
        &self.note_names
    }

    /// Whether the table has a column of measured losses.
    pub fn has_loss(&self) -> bool {
        self.stored[LOSS]
    }

    fn material_names(&self) -> String {
        self.materials.iter().map(|name| excerpt(name)).collect::<Vec<_>>().join(", ")
    }
}

impl Run {
    fn shrink_to_fit(&mut self) {
        self.lines.shrink_to_fit();
        self.values.shrink_to_fit();
        self.notes.shrink_to_fit();
        self.note_ends.shrink_to_fit();
    }
}

fn find_header(table: &mut Table, selection: &Selection) -> Result<PointsHeader> {
    let header = Header::find(table, KINDS, &selection.ignore)?.ok_or_else(|| {
        Error::in_file(table.path(), "found no header with the columns frequency_hz, peak_flux_t, temperature_c")
    })?;
    let is_missing = |&slot: &usize| !(header.has(slot) || slot == PEAK_FLUX && header.has(FLUX_SWING));
    let wanted_material = selection.material.as_ref().map(|_| MATERIAL);
    match [FREQUENCY, PEAK_FLUX, TEMPERATURE].into_iter().chain(wanted_material).find(is_missing) {
        Some(slot) => Err(header.lacks(table, slot)),
        None => Ok(header),
    }
}

fn is_selected(cell: Option<Cell>, selection: &Selection, seen: &mut Vec<String>) -> std::result::Result<bool, String> {
    let name = cell.map(|cell| cell.text());
    name.iter().for_each(|name| remember(seen, name));
    match (&selection.material, name) {
        (None, _) => Ok(true),
        (Some(wanted), Some(name)) => Ok(wanted.eq_ignore_ascii_case(&name)),
        (Some(_), None) => Err("material is empty".into()),
    }
}

fn remember(materials: &mut Vec<String>, name: &str) {
    if materials.len() < MAX_MATERIALS && !materials.iter().any(|known| known.eq_ignore_ascii_case(name)) {
        materials.push(name.to_owned());
    }
}

fn push_note(notes: &mut Vec<u8>, cell: Option<Cell>) {
    if let Some(cell) = cell {
        let text = cell.text();
        // The output has decimal points, whatever the input had.
        let number = if text.contains(',') { cell.number().ok() } else { None };
        csv::push_text(notes, &number.map_or(text, |number| number.to_string()));
    }
    notes.push(b',');
}

/// NaN stands for an empty cell.
#[inline]
fn read_values(header: &PointsHeader, cells: &Cells) -> std::result::Result<[f32; VALUES], String> {
    let number = |slot| header.number(cells, slot);
    let required = |slot: usize, value: Option<f64>| value.ok_or_else(|| format!("{} is empty", KINDS[slot].key));
    let peak_flux_t = number(PEAK_FLUX)?.or(number(FLUX_SWING)?.map(|swing_t| 0.5 * swing_t));
    let (rise, fall) =
        ramps(number(RISE)?, number(FALL)?, number(DUTY)?, cells[SHAPE])?.unwrap_or((f64::NAN, f64::NAN));
    let values = [
        required(FREQUENCY, number(FREQUENCY)?)?,
        required(PEAK_FLUX, peak_flux_t)?,
        required(TEMPERATURE, number(TEMPERATURE)?)?,
        rise,
        fall,
        number(BIAS)?.unwrap_or(f64::NAN),
        number(LOSS)?.unwrap_or(f64::NAN),
    ]
    .map(|value| value as f32);
    match values.iter().position(|value| value.is_infinite()) {
        Some(slot) => Err(format!("{} is too large", KINDS[slot].key)),
        None => Ok(values),
    }
}

/// The rise and the fall that a row's cells agree on, or `None` for a sine.
fn ramps(
    rise: Option<f64>,
    fall: Option<f64>,
    duty: Option<f64>,
    shape: Option<Cell>,
) -> std::result::Result<Option<(f64, f64)>, String> {
    let ramps = match (rise, fall, duty) {
        (_, _, Some(duty)) if !(0.0..=1.0).contains(&duty) => {
            return Err(format!("duty is {duty}, but must be from 0 to 1; for per cent, head the column `duty (%)`"));
        }
        (Some(rise), Some(_), Some(duty)) if (rise - duty).abs() > SAME_SHARE => {
            return Err(format!("duty is {duty}, but rise is {rise}; give one of them, or name duty with --ignore"));
        }
        (Some(rise), Some(fall), _) => Some((rise, fall)),
        (None, None, duty) => duty.map(|duty| (duty, 1.0 - duty)),
        _ => return Err("give both rise and fall, or neither for a sine".into()),
    };
    let Some(shape) = shape.map(|cell| cell.text()) else { return Ok(ramps) };
    let is = |start: &str| shape.to_lowercase().starts_with(start);
    match ramps {
        // A table of mixed shapes often gives its sines a duty of a half.
        _ if is("sin") && rise.is_none() && duty.is_none_or(|duty| duty == 0.5) => Ok(None),
        _ if is("sin") => Err(format!("the shape is {}, which has no duty, rise or fall", excerpt(&shape))),
        None if is("tri") => Ok(Some((0.5, 0.5))),
        Some(_) if rise.is_some() || !is("trap") => Ok(ramps),
        _ => Err(format!("the shape {} needs rise and fall", excerpt(&shape))),
    }
}
