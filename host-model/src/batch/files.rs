//! From a folder or a table to files of losses, fields and answers, a chunk of rows at a time.

use super::parallel::{Outcome, predict};
use super::table::{Columns, Details};
use super::tally::Tally;
use crate::{OwnedModel, Result};
use cahr_core::{OperatingPoint, Options, SAMPLES, Shape, Waveform};
use cahr_io::magnet::{Contents, Reader};
use cahr_io::points::{PointRow, Points, Selection};
use cahr_io::table::Table;
use cahr_io::{atomic, csv};
use rayon::prelude::*;
use std::io::{self, Write};
use std::path::Path;

/// The samples of B in one chunk: enough that the cores seldom wait for each other.
const CHUNK_SAMPLES: usize = 1 << 19;

/// The rows of a table in one chunk, if no H is kept. They take little memory, so the cores can go longer between meetings.
const CHUNK_POINTS: usize = 1 << 14;
/// The rows that one core turns into text at a time: of H, and of the table.
const FIELD_TEXT_ROWS: usize = 16;
const TABLE_TEXT_ROWS: usize = 1024;

/// Where the rows are.
#[derive(Clone, Copy, Debug)]
pub enum Rows<'a> {
    /// A MagNet folder.
    Folder(&'a Path),
    /// A table of operating points, less what the selection leaves out.
    Points(&'a Path, &'a Selection),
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
    /// The file for the losses in W/m³, one a line. `None` is standard output, unless a table is written.
    pub loss_out: Option<&'a Path>,
    /// The file for H in A/m, one row a line. A row is as long as the folder's rows of B, or 1024 samples for a table;
    /// on the fast path it is 128 samples.
    pub field_out: Option<&'a Path>,
    /// The file for a CSV table with a header: each row's inputs, loss, bands and evidence, or its refusal.
    pub table_out: Option<&'a Path>,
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
        table: job.table_out.map(Output::create).transpose()?,
        tally: Tally::default(),
    };
    match job.source {
        Rows::Folder(folder) => writer.folder(folder, job.bias_a_per_m)?,
        Rows::Points(table, selection) => writer.points(table, selection, job.bias_a_per_m)?,
    }
    [writer.fields, writer.table, writer.losses].into_iter().flatten().try_for_each(|output| output.file.commit())?;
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
    table: Option<Output<'a>>,
    tally: Tally,
}

impl Writer<'_> {
    fn folder(&mut self, folder: &Path, bias_a_per_m: f32) -> Result<()> {
        let mut reader = Reader::open(folder, Contents::Inputs)?;
        let columns = Columns { has_shape: false, has_measured_loss: false };
        self.table.iter_mut().try_for_each(|table| table.write(&columns.header(&[])))?;
        // The length of a row is known only once one has been read.
        let mut next = reader.next_chunk(1)?;
        while let Some(chunk) = next {
            let input = |row| {
                let point = OperatingPoint::new(chunk.frequency_hz[row], chunk.temperature_c[row]);
                (chunk.flux_row(row), point.with_bias(chunk.bias_a_per_m.as_ref().map_or(bias_a_per_m, |own| own[row])))
            };
            let details = |row| {
                let [low, high] =
                    [f32::min, f32::max].map(|end| chunk.flux_row(row).iter().copied().fold(f32::NAN, end));
                (input(row).1, Details { peak_flux_t: 0.5 * (high - low), ..Details::default() })
            };
            let before = self.tally.rows;
            let mut write = || {
                let place = |row| format!("row {}", before + row + 1);
                let outcomes = self.chunk(chunk.len(), chunk.samples_per_row, input, place)?;
                self.write_table(columns, &outcomes, details)
            };
            let (written, read) =
                rayon::join(&mut write, || reader.next_chunk(CHUNK_SAMPLES / chunk.samples_per_row.max(1)));
            written?;
            next = read?;
        }
        Ok(())
    }

    fn points(&mut self, table: &Path, selection: &Selection, bias_a_per_m: f32) -> Result<()> {
        let points = Points::read(Table::open(table)?, selection, self.table.is_some())?;
        let columns = Columns { has_shape: true, has_measured_loss: points.has_loss() };
        self.table.iter_mut().try_for_each(|table| table.write(&columns.header(points.note_names())))?;
        let chunk_rows = if self.fields.is_some() { CHUNK_SAMPLES / SAMPLES } else { CHUNK_POINTS };
        let mut rest = points.rows();
        loop {
            let (rows, notes): (Vec<_>, Vec<_>) = rest.by_ref().take(chunk_rows).unzip();
            if rows.is_empty() {
                return Ok(());
            }
            let shapes: Vec<Shape> = rows.iter().map(|row| Shape::from_ramps(row.peak_flux_t, row.rise_fall)).collect();
            let input = |row: usize| {
                let point = OperatingPoint::new(rows[row].frequency_hz, rows[row].temperature_c);
                (&shapes[row], point.with_bias(rows[row].bias_a_per_m.unwrap_or(bias_a_per_m)))
            };
            let outcomes = self.chunk(rows.len(), SAMPLES, input, |row| format!("line {}", rows[row].line))?;
            self.write_table(columns, &outcomes, |row| {
                let PointRow { peak_flux_t, rise_fall, loss_w_per_m3: measured_w_per_m3, .. } = rows[row];
                (input(row).1, Details { notes: notes[row], peak_flux_t, rise_fall, measured_w_per_m3 })
            })?;
        }
    }

    /// Predicts rows, and writes their losses and fields.
    fn chunk<'w, W: Waveform + ?Sized + 'w>(
        &mut self,
        rows: usize,
        flux_samples: usize,
        input: impl Fn(usize) -> (&'w W, OperatingPoint) + Sync,
        place: impl Fn(usize) -> String,
    ) -> Result<Vec<Outcome>> {
        let samples = match self.options.path {
            cahr_core::Path::Full => flux_samples.max(1),
            fast => fast.field_samples(),
        };
        let mut field_a_per_m = vec![0.0; self.fields.as_ref().map_or(0, |_| rows * samples)];
        let outcomes = predict(self.model, rows, input, self.options, &mut field_a_per_m);
        outcomes.iter().enumerate().for_each(|(row, outcome)| self.tally.add(outcome, || place(row)));
        if let Some(output) = &mut self.fields {
            let parts = field_a_per_m.par_chunks(FIELD_TEXT_ROWS * samples.max(1));
            let texts: Vec<Vec<u8>> = parts.map(|rows| csv::lines(rows, samples)).collect();
            texts.iter().try_for_each(|text| output.write(text))?;
        }
        self.write_losses(&outcomes)?;
        Ok(outcomes)
    }

    fn write_losses(&mut self, outcomes: &[Outcome]) -> Result<()> {
        let text = || {
            let loss = |outcome: &Outcome| outcome.map_or(f32::NAN, |answer| answer.loss_w_per_m3);
            csv::lines(&outcomes.iter().map(loss).collect::<Vec<_>>(), 1)
        };
        match &mut self.losses {
            Some(output) => output.write(&text()),
            None if self.table.is_some() => Ok(()),
            None => {
                Ok(io::stdout().write_all(&text()).map_err(|error| cahr_io::Error::io("stdout".as_ref(), &error))?)
            }
        }
    }

    fn write_table<'n>(
        &mut self,
        columns: Columns,
        outcomes: &[Outcome],
        details: impl Fn(usize) -> (OperatingPoint, Details<'n>) + Sync,
    ) -> Result<()> {
        let Some(output) = &mut self.table else { return Ok(()) };
        let text = |(part, outcomes): (usize, &[Outcome])| {
            let mut text = Vec::new();
            for (row, outcome) in (part * TABLE_TEXT_ROWS..).zip(outcomes) {
                let (point, details) = details(row);
                columns.push_row(&mut text, point, details, outcome);
            }
            text
        };
        let texts: Vec<Vec<u8>> = outcomes.par_chunks(TABLE_TEXT_ROWS).enumerate().map(text).collect();
        texts.iter().try_for_each(|text| output.write(text))
    }
}
