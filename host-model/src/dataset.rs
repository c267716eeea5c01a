//! Measured rows: a waveform, an operating point and a loss each.

use crate::{Error, Result};
use cahr_core::waveform::{Line, Outline, resample};
use cahr_core::{OperatingPoint, SAMPLES, Shape, Waveform};
use cahr_io::magnet::{self, Contents, Measurements};
use cahr_io::points::{self, PointRow, Selection};
use cahr_io::table::Table;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// One period at the network's rate. Rows that are cloned share it.
pub type Period = Arc<[f32; SAMPLES]>;

/// Samples a waveform at the network's rate.
pub fn period(waveform: &(impl Waveform + ?Sized)) -> Result<Period, cahr_core::Error> {
    let mut period = [0.0; SAMPLES];
    waveform.render(&mut period).map(|()| Arc::new(period))
}

/// The flux density of a row.
#[derive(Clone, Debug)]
pub enum Flux {
    /// Samples, in tesla.
    Samples(Period),
    /// A textbook shape, from a table of operating points.
    Shape(Shape),
}

impl Waveform for Flux {
    fn render(&self, flux_t: &mut [f32; SAMPLES]) -> Result<(), cahr_core::Error> {
        match self {
            Self::Samples(samples) => samples.render(flux_t),
            Self::Shape(shape) => shape.render(flux_t),
        }
    }

    fn outline(&self, line: &mut dyn FnMut(Line)) -> Result<Outline<'_>, cahr_core::Error> {
        match self {
            Self::Samples(samples) => samples.outline(line),
            Self::Shape(shape) => shape.outline(line),
        }
    }

    fn peak_t(&self) -> Option<f32> {
        match self {
            Self::Samples(_) => None,
            Self::Shape(shape) => shape.peak_t(),
        }
    }
}

/// Where a row came from, for messages.
#[derive(Clone, Debug)]
pub struct Place {
    source: Arc<str>,
    unit: &'static str,
    number: u64,
}

impl Place {
    /// A row of a caller's arrays.
    pub fn in_arrays(index: usize) -> Self {
        Self { source: "arrays".into(), unit: "row", number: index as u64 }
    }

    /// A row that is described in words.
    pub fn named(words: String) -> Self {
        Self { source: words.into(), unit: "", number: 0 }
    }

    /// An error about the row.
    pub fn error(&self, cause: impl ToString) -> Error {
        Error::Row { place: self.to_string(), cause: cause.to_string() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.unit.is_empty() {
            f.write_str(&self.source)
        } else {
            write!(f, "{}, {} {}", self.source, self.unit, self.number)
        }
    }
}

/// One measurement.
#[derive(Clone, Debug)]
pub struct Row {
    /// One period of B.
    pub flux: Flux,
    /// H over the same period, if it was measured.
    pub field_a_per_m: Option<Period>,
    /// Frequency, temperature and DC bias.
    pub point: OperatingPoint,
    /// The measured loss, which is positive.
    pub loss_w_per_m3: f32,
    /// Where it came from.
    pub place: Place,
}

/// Measurements of one material.
#[derive(Clone, Debug, Default)]
pub struct Dataset {
    /// The rows, in the order of their sources.
    pub rows: Vec<Row>,
}

impl Dataset {
    /// Reads MagNet folders and tables of operating points. Each must have losses.
    pub fn read(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        Self::read_selected(paths, &Selection::default())
    }

    /// [`read`](Self::read), less the columns and rows of tables that `selection` leaves out.
    pub fn read_selected(paths: impl IntoIterator<Item = impl AsRef<Path>>, selection: &Selection) -> Result<Self> {
        let mut dataset = Self::default();
        Self::read_in_parts(paths, selection, |part| dataset.rows.extend(part.rows))?;
        Ok(dataset)
    }

    /// Passes the same rows to `take` in order, and holds only a few megabytes of a folder's waveforms at a time.
    pub fn read_in_parts(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        selection: &Selection,
        mut take: impl FnMut(Self),
    ) -> Result<()> {
        const CHUNK_ROWS: usize = 1024;
        for path in paths {
            let (path, mut part) = (path.as_ref(), Self::default());
            let source = path.display().to_string();
            if path.is_dir() {
                let (mut reader, mut rows_before) = (magnet::Reader::open(path, Contents::All)?, 0);
                while let Some(chunk) = reader.next_chunk(CHUNK_ROWS)? {
                    part.push_measurements(&source, rows_before, &chunk)?;
                    rows_before += part.rows.len();
                    take(std::mem::take(&mut part));
                }
            } else {
                part.push_points(&source, &points::read_measured(Table::open(path)?, selection)?)?;
                take(part);
            }
        }
        Ok(())
    }

    /// Takes rows from arrays in memory. `source` names them in messages.
    pub fn from_measurements(source: &str, measurements: &Measurements) -> Result<Self> {
        let mut dataset = Self::default();
        dataset.push_measurements(source, 0, measurements)?;
        Ok(dataset)
    }

    fn push_measurements(&mut self, source: &str, rows_before: usize, measurements: &Measurements) -> Result<()> {
        let losses = measurements.loss_w_per_m3.as_ref().ok_or_else(|| no_losses(source, "Volumetric_Loss.csv"))?;
        let source = Arc::<str>::from(source);
        for (index, &loss_w_per_m3) in losses.iter().enumerate() {
            let place = Place { source: source.clone(), unit: "row", number: (rows_before + index + 1) as u64 };
            let flux = Flux::Samples(period(measurements.flux_row(index)).map_err(|cause| place.error(cause))?);
            let field_a_per_m = measurements.field_row(index).map(|measured| {
                let mut field = [0.0; SAMPLES];
                resample(measured, &mut field);
                Arc::new(field)
            });
            let point = OperatingPoint::new(measurements.frequency_hz[index], measurements.temperature_c[index])
                .with_bias(measurements.bias_a_per_m.as_ref().map_or(0.0, |bias| bias[index]));
            self.push(Row { flux, field_a_per_m, point, loss_w_per_m3, place })?;
        }
        Ok(())
    }

    /// Adds the rows of a table of operating points. `source` names them in messages.
    pub fn push_points(&mut self, source: &str, points: &[PointRow]) -> Result<()> {
        let source = Arc::<str>::from(source);
        points.iter().try_for_each(|row| {
            self.push(Row {
                flux: Flux::Shape(Shape::from_ramps(row.peak_flux_t, row.rise_fall)),
                field_a_per_m: None,
                point: OperatingPoint::new(row.frequency_hz, row.temperature_c)
                    .with_bias(row.bias_a_per_m.unwrap_or(0.0)),
                loss_w_per_m3: row.loss_w_per_m3.ok_or_else(|| no_losses(&source, "a column loss_w_per_m3"))?,
                place: Place { source: source.clone(), unit: "line", number: row.line },
            })
        })
    }

    /// Adds a row, if its loss is finite and positive.
    pub fn push(&mut self, row: Row) -> Result<()> {
        let loss = row.loss_w_per_m3;
        if !(loss > 0.0 && loss.is_finite()) {
            return Err(row.place.error(format!("loss is {loss} W/m³, but must be finite and above 0 W/m³")));
        }
        self.rows.push(row);
        Ok(())
    }
}

fn no_losses(source: &str, wanted: &str) -> Error {
    Error::Unusable(format!("{source}: there are no measured losses; they belong in {wanted}"))
}
