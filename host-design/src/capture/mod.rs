//! Recorded waveforms: from a simulator's or an oscilloscope's file to the cycles of flux that a model scores.
//!
//! A [`Capture`] is a plain value. Read it once, and score it for as many materials and temperatures as needed.

mod bare;
mod build;
mod cut;
pub(crate) mod read;
mod report;
mod score;
pub(crate) mod signal;
mod trace;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use read::{Channel, Quantity, Wanted};
pub use report::Report;
pub use score::{MAX_OUTSIDE_SHARE, Score};
pub use signal::MAX_SAMPLES;
use signal::Signal;

/// The most cycles that are kept. Of more, an evenly spread sample stands for all.
pub const MAX_CYCLES: usize = 2048;

/// What the recorded signal is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    /// Flux density. It keeps its mean, for the model to judge.
    Flux,
    /// The voltage across a winding. Its mean is removed as probe offset.
    Voltage {
        /// The turns of that winding.
        turns: f64,
        /// The effective area of the core.
        area_m2: f64,
    },
}

/// Which cycles of a record are scored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Span {
    /// The steady state if the record reaches one, and otherwise the mean over its changing cycles.
    #[default]
    Auto,
    /// The last whole cycle.
    Last,
    /// The mean over every cycle, start-up included.
    Whole,
}

/// How to read a record.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Setup {
    /// What the signal is.
    pub source: Source,
    /// The frequency, if it is known. A period without times needs it.
    pub frequency_hz: Option<f64>,
    /// Which cycles are scored.
    pub span: Span,
    /// The run to read from a stepped simulation, counted from 1.
    pub step: Option<usize>,
}

impl Setup {
    /// Finds the frequency and the span from the record.
    pub fn new(source: Source) -> Self {
        Self { source, frequency_hz: None, span: Span::Auto, step: None }
    }

    fn is_voltage(&self) -> bool {
        self.source != Source::Flux
    }

    fn check(&self) -> Result<(), Error> {
        let (turns, area_m2) = match self.source {
            Source::Flux => (None, None),
            Source::Voltage { turns, area_m2 } => (Some(turns), Some(area_m2)),
        };
        for (name, value) in [("turns", turns), ("area", area_m2), ("frequency", self.frequency_hz)] {
            if let Some(value) = value.filter(|value| !value.is_normal() || *value < 0.0) {
                return Err(Error::Input(format!("the {name} must be above zero and finite, not {value}")));
            }
        }
        Ok(())
    }

    /// Tesla for each unit of a trace's flux.
    fn scale(&self) -> f64 {
        match self.source {
            Source::Flux => 1.0,
            Source::Voltage { turns, area_m2 } => 1.0 / (turns * area_m2),
        }
    }
}

/// Why a record gave no cycles.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    /// A file cannot be read, or its content cannot be used.
    File(cahr_io::Error),
    /// The setup, or samples in memory, cannot be used.
    Input(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(error) => error.fmt(f),
            Self::Input(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for Error {}

/// One cycle of a record, closed into a period.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Cycle {
    /// Evenly spaced flux density: 1024 samples, or for a period without times as many as it came with.
    pub flux_t: Vec<f32>,
    /// The length of the cycle.
    pub duration_s: f64,
    /// The share of the time for which it stands. The shares and the idle share add up to 1.
    pub time_share: f64,
}

impl Cycle {
    /// Half the swing.
    pub fn peak_flux_t(&self) -> f64 {
        let (low, high) = signal::bounds(self.flux_t.iter().map(|&value| f64::from(value)));
        0.5 * (high - low)
    }
}

/// The cycles of a record that are to be scored.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Capture {
    cycles: Vec<Cycle>,
    report: Report,
}

impl Capture {
    /// Reads a delimited text file or a SPICE raw file.
    ///
    /// `column` is a name, a number from 1, a difference `A-B` or SPICE's `V(a,b)`. It may be left out if only one
    /// column fits; otherwise the error lists the choices.
    pub fn read(path: impl AsRef<Path>, column: Option<&str>, setup: &Setup) -> Result<Self, Error> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|error| Error::File(cahr_io::Error::io(path, &error)))?;
        Self::from_reader(path, file, column, setup)
    }

    /// [`read`](Self::read) for any stream. `path` names it in errors.
    pub fn from_reader(
        path: &Path,
        reader: impl Read + Send + 'static,
        column: Option<&str>,
        setup: &Setup,
    ) -> Result<Self, Error> {
        setup.check()?;
        let quantity = if setup.is_voltage() { Quantity::Voltage } else { Quantity::Flux };
        let [Channel { signal, name }] =
            read::read(path, reader, [Wanted { column, quantity }], setup.step).map_err(Error::File)?;
        let mut capture =
            Self::new(signal, setup).map_err(|cause| Error::File(cahr_io::Error::in_file(path, cause)))?;
        capture.report.signal = Some(name);
        Ok(capture)
    }

    /// Takes samples in SI units. Without times they are one evenly spaced period, and need a frequency.
    pub fn from_samples(time_s: Option<&[f64]>, values: &[f64], setup: &Setup) -> Result<Self, Error> {
        setup.check()?;
        Signal::from_samples(time_s, values).and_then(|signal| Self::new(signal, setup)).map_err(Error::Input)
    }

    /// The same record with its flux density multiplied by `factor`, as for other turns or another core.
    pub fn scaled(&self, factor: f64) -> Self {
        let mut scaled = self.clone();
        let samples = scaled.cycles.iter_mut().flat_map(|cycle| &mut cycle.flux_t);
        samples.for_each(|sample| *sample = (f64::from(*sample) * factor) as f32);
        scaled.report.peak_flux_t *= factor;
        scaled
    }

    /// The cycles, in order of time. There is at least one.
    pub fn cycles(&self) -> &[Cycle] {
        &self.cycles
    }

    /// The cycle to plot: the last of steady periods, or the largest of changing cycles.
    pub fn representative(&self) -> &Cycle {
        let size = |cycle: &Cycle| if self.report.cycle_by_cycle { cycle.peak_flux_t() } else { 0.0 };
        self.cycles.iter().max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(&self.cycles[0])
    }

    /// What was taken from the record.
    pub fn report(&self) -> &Report {
        &self.report
    }
}
