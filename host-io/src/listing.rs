//! A table that lists oscilloscope records, one file a row, with the settings at which each was taken.

use std::path::{Path, PathBuf};

use crate::named::vocabulary::{self as kinds, Kind};
use crate::named::{Census, Header};
use crate::table::{Table, TextRow};
use crate::{Error, Result};

/// The most files in a list.
pub const MAX_FILES: usize = 50_000;
/// Longer than any system's paths.
const MAX_TEXT_BYTES: usize = 4096;

const KINDS: [&Kind; 13] = [
    &kinds::FILE,
    &kinds::VOLTAGE_COLUMN,
    &kinds::CURRENT_COLUMN,
    &kinds::TEMPERATURE,
    &kinds::FREQUENCY,
    &kinds::TURNS,
    &kinds::SECONDARY_TURNS,
    &kinds::AREA,
    &kinds::PATH_LENGTH,
    &kinds::SHUNT,
    &kinds::DELAY,
    &kinds::STEP,
    &kinds::CURRENT_OFFSET,
];

/// What is known of how a two-winding record was taken. Each part may come from an option or from a list.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Conditions {
    /// The column of the secondary's voltage.
    pub voltage_column: Option<String>,
    /// The column of the primary's current.
    pub current_column: Option<String>,
    /// The core's temperature.
    pub temperature_c: Option<f64>,
    /// The frequency, where the record is too short to show it.
    pub frequency_hz: Option<f64>,
    /// The primary's turns, which carry the current.
    pub turns: Option<f64>,
    /// The secondary's turns, if they differ.
    pub secondary_turns: Option<f64>,
    /// The core's effective area.
    pub area_m2: Option<f64>,
    /// The core's effective path length.
    pub path_length_m: Option<f64>,
    /// The volts for each ampere, if the current was recorded in volts.
    pub shunt_ohm: Option<f64>,
    /// How much later the current reaches the scope than the voltage does.
    pub delay_s: Option<f64>,
    /// What the current reads when none flows. With it, all the rest of the mean current is bias.
    pub current_offset_a: Option<f64>,
    /// The run of a stepped simulation, counted from 1.
    pub step: Option<usize>,
}

/// Reads a list. A cell that is empty, or a column that is absent, takes its value from `common`.
///
/// Paths are relative to the list's own folder. `ignore` names columns to pass over.
pub fn read(path: &Path, common: &Conditions, ignore: &[String]) -> Result<Vec<(PathBuf, Conditions)>> {
    let mut table = Table::open(path)?;
    let header = Header::find(&mut table, KINDS, ignore)?;
    let header = header.ok_or_else(|| Error::in_file(path, "found no header with the column file"))?;
    if !header.has(0) {
        return Err(header.lacks(&table, 0));
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    let parse = |(files, census): &mut (Vec<_>, Census), row: TextRow| {
        let cells = header.cells(&row, census)?;
        let [file, voltage_column, current_column] = [0, 1, 2].map(|slot| cells[slot].map(|cell| cell.text()));
        if [&file, &voltage_column, &current_column].into_iter().flatten().any(|text| text.len() > MAX_TEXT_BYTES) {
            return Err(format!("a name is longer than the limit of {MAX_TEXT_BYTES} bytes"));
        }
        let number = |slot| header.number(&cells, slot);
        let step = number(11)?.map(|step| Some(step as usize).filter(|&whole| whole as f64 == step));
        let conditions = Conditions {
            voltage_column: voltage_column.or_else(|| common.voltage_column.clone()),
            current_column: current_column.or_else(|| common.current_column.clone()),
            temperature_c: number(3)?.or(common.temperature_c),
            frequency_hz: number(4)?.or(common.frequency_hz),
            turns: number(5)?.or(common.turns),
            secondary_turns: number(6)?.or(common.secondary_turns),
            area_m2: number(7)?.or(common.area_m2),
            path_length_m: number(8)?.or(common.path_length_m),
            shunt_ohm: number(9)?.or(common.shunt_ohm),
            delay_s: number(10)?.or(common.delay_s),
            current_offset_a: number(12)?.or(common.current_offset_a),
            step: step.map(|step| step.ok_or("step must be a whole number")).transpose()?.or(common.step),
        };
        files.push((folder.join(file.ok_or("file is empty")?), conditions));
        if files.len() > MAX_FILES { Err(too_many()) } else { Ok(()) }
    };
    let (mut files, mut census) = (Vec::new(), Census::default());
    while let runs = table.next_batch(parse)?
        && !runs.is_empty()
    {
        for (run, counted) in runs {
            files.extend(run);
            census.add(&counted);
        }
        header.check(&table, &census)?;
        if files.len() > MAX_FILES {
            return Err(Error::in_file(path, too_many()));
        }
    }
    if files.is_empty() { Err(Error::in_file(path, "there are no rows under the header")) } else { Ok(files) }
}

fn too_many() -> String {
    format!("more files than the limit of {MAX_FILES}")
}
