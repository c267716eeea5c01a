//! From a folder or a table to files of losses and fields, a chunk of rows at a time.

use super::{Outcome, Tally, predict};
use crate::{OwnedModel, Result};
use cahr_core::{OperatingPoint, Options, SAMPLES, Shape, Waveform};
use cahr_io::magnet::{Contents, Reader};
use cahr_io::{atomic, points};
use rayon::prelude::*;
use std::io::{self, Write};
use std::path::Path;

/// The samples of B in one chunk: enough that the cores seldom wait for each other.
const CHUNK_SAMPLES: usize = 1 << 19;

/// Where the rows are.
#[derive(Clone, Copy, Debug)]
pub enum Rows<'a> {
    /// A MagNet folder.
    Folder(&'a Path),
    /// A table of operating points.
    Points(&'a Path),
}

/// What to predict, and where to put it.
#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    /// The rows.
    pub source: Rows<'a>,
    /// Full or fast, and whether to extrapolate.
    pub options: Options,
    /// The DC field of rows that do not state their own.
    pub bias_a_per_m: f32,
    /// The file for the losses in W/m³, one a line. `None` is standard output.
    pub loss_out: Option<&'a Path>,
    /// The file for H in A/m, one row a line. A row is as long as the folder's rows of B, or 1024 samples for a table;
    /// on the fast path it is 128 samples.
    pub field_out: Option<&'a Path>,
}

/// Writes a line for every row, in order. A refused row is `nan`, and is counted in the result: it is not an error.
///
/// After an error, the output files are as they were.
pub fn predict_to_files(model: &OwnedModel, job: Job) -> Result<Tally> {
    let mut writer = Writer {
        model,
        options: job.options,
        losses: job.loss_out.map(Output::create).transpose()?,
        fields: job.field_out.map(Output::create).transpose()?,
        tally: Tally::default(),
    };
    match job.source {
        Rows::Folder(folder) => writer.folder(folder, job.bias_a_per_m)?,
        Rows::Points(table) => writer.points(table, job.bias_a_per_m)?,
    }
    [writer.fields, writer.losses].into_iter().flatten().try_for_each(|output| output.file.commit())?;
    Ok(writer.tally)
}

struct Output<'a> {
    path: &'a Path,
    file: atomic::Writer,
}

impl<'a> Output<'a> {
    fn create(path: &'a Path) -> Result<Self> {
        Ok(Self { path, file: atomic::Writer::create(path)? })
    }

    fn write(&mut self, text: &[u8]) -> Result<()> {
        Ok(self.file.write_all(text).map_err(|error| cahr_io::Error::io(self.path, &error))?)
    }
}

struct Writer<'a> {
    model: &'a OwnedModel,
    options: Options,
    losses: Option<Output<'a>>,
    fields: Option<Output<'a>>,
    tally: Tally,
}

impl Writer<'_> {
    fn folder(&mut self, folder: &Path, bias_a_per_m: f32) -> Result<()> {
        let mut reader = Reader::open(folder, Contents::Inputs)?;
        // The length of a row is known only once one has been read.
        let mut next = reader.next_chunk(1)?;
        while let Some(chunk) = next {
            let input = |row| {
                let point = OperatingPoint::new(chunk.frequency_hz[row], chunk.temperature_c[row]);
                (chunk.flux_row(row), point.with_bias(bias_a_per_m))
            };
            let before = self.tally.rows;
            let (written, read) = rayon::join(
                || self.chunk(chunk.len(), chunk.samples_per_row, input, |row| format!("row {}", before + row + 1)),
                || reader.next_chunk(CHUNK_SAMPLES / chunk.samples_per_row.max(1)),
            );
            written?;
            next = read?;
        }
        Ok(())
    }

    fn points(&mut self, table: &Path, bias_a_per_m: f32) -> Result<()> {
        // Without H a row takes hardly any memory, so the cores can go longer between meetings.
        let chunk_rows = CHUNK_SAMPLES / if self.fields.is_some() { SAMPLES } else { 32 };
        points::read(table)?.chunks(chunk_rows).try_for_each(|rows| {
            let shapes: Vec<Shape> = rows.iter().map(|row| Shape::from_ramps(row.peak_flux_t, row.rise_fall)).collect();
            let input = |row: usize| {
                let point = OperatingPoint::new(rows[row].frequency_hz, rows[row].temperature_c);
                (&shapes[row], point.with_bias(rows[row].bias_a_per_m.unwrap_or(bias_a_per_m)))
            };
            self.chunk(rows.len(), SAMPLES, input, |row| format!("line {}", rows[row].line))
        })
    }

    fn chunk<'w, W: Waveform + ?Sized + 'w>(
        &mut self,
        rows: usize,
        flux_samples: usize,
        input: impl Fn(usize) -> (&'w W, OperatingPoint) + Sync,
        place: impl Fn(usize) -> String,
    ) -> Result<()> {
        let samples = match self.options.path {
            cahr_core::Path::Full => flux_samples.max(1),
            fast => fast.field_samples(),
        };
        let mut field_a_per_m = vec![0.0; self.fields.as_ref().map_or(0, |_| rows * samples)];
        let outcomes = predict(self.model, rows, input, self.options, &mut field_a_per_m);
        outcomes.iter().enumerate().for_each(|(row, outcome)| self.tally.add(outcome, || place(row)));
        if let Some(output) = &mut self.fields {
            let texts: Vec<Vec<u8>> = field_a_per_m.par_chunks(16 * samples).map(|rows| lines(rows, samples)).collect();
            texts.iter().try_for_each(|text| output.write(text))?;
        }
        self.write_losses(&outcomes)
    }

    fn write_losses(&mut self, outcomes: &[Outcome]) -> Result<()> {
        let losses: Vec<f32> = outcomes.iter().map(|outcome| outcome.map_or(f32::NAN, |p| p.loss_w_per_m3)).collect();
        let text = lines(&losses, 1);
        match &mut self.losses {
            Some(output) => output.write(&text),
            None => Ok(io::stdout().write_all(&text).map_err(|error| cahr_io::Error::io("stdout".as_ref(), &error))?),
        }
    }
}

/// Comma-separated lines of `width` values, each in the fewest digits that read back as the same `f32`.
fn lines(values: &[f32], width: usize) -> Vec<u8> {
    let (mut text, mut digits) = (Vec::with_capacity(12 * values.len()), zmij::Buffer::new());
    for row in values.chunks(width) {
        for &value in row {
            text.extend_from_slice(if value.is_finite() { digits.format_finite(value).as_bytes() } else { b"nan" });
            text.push(b',');
        }
        text.pop();
        text.push(b'\n');
    }
    text
}
