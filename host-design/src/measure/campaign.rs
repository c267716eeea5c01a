//! What became of many records, and the MagNet folder that holds it.

use std::path::{Path, PathBuf};

use cahr_core::SAMPLES;
use cahr_io::magnet::{self, Measurements};
use cahr_io::{atomic, csv};
use serde::Serialize;
use serde::ser::{SerializeStruct, Serializer};

use super::loss::Measurement;
use crate::error::{Error, Result};

/// The table in the folder that says which record each row came from, and why others were left out.
pub const REPORT_FILE: &str = "measure-report.csv";

type Figure = fn(&Measurement) -> f64;

/// The numbers in that table.
const FIGURES: [(&str, Figure); 8] = [
    ("frequency_hz", |at| at.frequency_hz),
    ("peak_flux_t", |at| at.peak_flux_t),
    ("temperature_c", |at| at.temperature_c),
    ("bias_a_per_m", |at| at.bias_a_per_m),
    ("loss_w_per_m3", |at| at.loss_w_per_m3),
    ("skew_percent_per_ns", |at| at.skew_percent_per_ns),
    ("voltage_offset_v", |at| at.voltage_offset_v),
    ("current_offset_a", |at| at.current_offset_a),
];

/// What became of one record.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// Its path or name.
    pub name: String,
    /// What it measured, or why it is left out.
    pub outcome: Result<Measurement, String>,
}

/// What became of each record, in the order given.
#[derive(Debug, Clone, PartialEq)]
pub struct Campaign {
    /// One for each record.
    pub entries: Vec<Entry>,
    /// The delay that a record of a resistor showed.
    pub found_delay_s: Option<f64>,
    /// Every file that was read, so that none is written over.
    pub(super) files: Vec<PathBuf>,
}

/// `rows`, each a `file` with its figures; `left_out`, each a `file` with its `cause`; and `found_delay_s`.
impl Serialize for Campaign {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Kept<'a> {
            file: &'a str,
            #[serde(flatten)]
            measurement: &'a Measurement,
        }
        #[derive(Serialize)]
        struct LeftOut<'a> {
            file: &'a str,
            cause: &'a str,
        }
        let rows: Vec<Kept> = self.kept().map(|(file, measurement)| Kept { file, measurement }).collect();
        let left_out: Vec<LeftOut> = self.left_out().map(|(file, cause)| LeftOut { file, cause }).collect();
        let mut json = serializer.serialize_struct("Campaign", 3)?;
        json.serialize_field("rows", &rows)?;
        json.serialize_field("left_out", &left_out)?;
        json.serialize_field("found_delay_s", &self.found_delay_s)?;
        json.end()
    }
}

impl Campaign {
    /// The records that were kept, each with its name.
    pub fn kept(&self) -> impl Iterator<Item = (&str, &Measurement)> {
        self.entries.iter().filter_map(|entry| Some((&*entry.name, entry.outcome.as_ref().ok()?)))
    }

    /// The records that were left out, each with its name and cause.
    pub fn left_out(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().filter_map(|entry| Some((&*entry.name, &**entry.outcome.as_ref().err()?)))
    }

    /// Refuses a campaign in which no record was kept, with the first one's cause.
    pub fn require_any(&self) -> Result<()> {
        let first = self.left_out().next().map(|(name, cause)| format!("; {name}: {cause}")).unwrap_or_default();
        self.kept().next().map(drop).ok_or_else(|| Error::Input(None, format!("no record could be measured{first}")))
    }

    /// One row for each record that was kept.
    pub fn rows(&self) -> Measurements {
        let column = |value: Figure| self.kept().map(|(_, at)| value(at) as f32).collect();
        let waves = |wave: fn(&Measurement) -> &[f32]| self.kept().flat_map(|(_, at)| wave(at)).copied().collect();
        Measurements {
            samples_per_row: SAMPLES,
            flux_t: waves(|at| &at.flux_t),
            field_samples_per_row: SAMPLES,
            field_a_per_m: Some(waves(|at| &at.field_a_per_m)),
            frequency_hz: column(|at| at.frequency_hz),
            temperature_c: column(|at| at.temperature_c),
            bias_a_per_m: Some(column(|at| at.bias_a_per_m)),
            loss_w_per_m3: Some(column(|at| at.loss_w_per_m3)),
        }
    }

    /// Writes the rows as a MagNet folder, with [`REPORT_FILE`] in it.
    pub fn save(&self, folder: &Path) -> Result<()> {
        self.require_any()?;
        let in_folder = |name: &str| folder.join(name).canonicalize().ok();
        let outputs: Vec<_> = magnet::WRITTEN.into_iter().chain([REPORT_FILE]).filter_map(in_folder).collect();
        let is_output = |file: &&PathBuf| file.canonicalize().is_ok_and(|file| outputs.contains(&file));
        if let Some(file) = self.files.iter().find(is_output) {
            return Err(cahr_io::Error::in_file(file, "this input would be replaced; write to another folder").into());
        }
        magnet::write(folder, &self.rows())?;
        Ok(atomic::write(folder.join(REPORT_FILE), self.report())?)
    }

    fn report(&self) -> Vec<u8> {
        let mut text = format!("file,row,periods,{},left_out\n", FIGURES.map(|(key, _)| key).join(",")).into_bytes();
        let mut rows = 0;
        for Entry { name, outcome } in &self.entries {
            csv::push_text(&mut text, name);
            match outcome {
                Ok(measurement) => {
                    rows += 1;
                    text.extend(format!(",{rows},{},", measurement.periods).bytes());
                    for (_, figure) in FIGURES {
                        csv::push_number(&mut text, figure(measurement) as f32);
                        text.push(b',');
                    }
                }
                Err(cause) => {
                    text.extend([b','; FIGURES.len() + 3]);
                    csv::push_text(&mut text, cause);
                }
            }
            text.push(b'\n');
        }
        text
    }
}
