//! A record that has been read: a plain value, to score for as many materials and temperatures as needed.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::build;
use super::content::Content;
use super::cycle::Period;
use super::read::{self, Channel, Quantity, Wanted};
use super::report::Report;
use super::setup::{Setup, Source};
use super::signal::Signal;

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

/// The loops of a record that are to be scored. It is cheap to clone.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Capture {
    pub(super) content: Arc<Content>,
    source: Source,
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
        setup.check().map_err(Error::Input)?;
        let quantity = match setup.source {
            Source::Flux => Quantity::Flux,
            Source::Voltage { .. } => Quantity::Voltage,
            Source::Current { .. } => Quantity::Current,
        };
        let [Channel { signal, name }] =
            read::read(path, reader, [Wanted { column, quantity }], setup.step).map_err(Error::File)?;
        let mut capture =
            Self::new(signal, setup).map_err(|cause| Error::File(cahr_io::Error::in_file(path, cause)))?;
        capture.report.signal = Some(name);
        Ok(capture)
    }

    /// Takes samples in SI units. Without times they are one evenly spaced period, and need a frequency.
    pub fn from_samples(time_s: Option<&[f64]>, values: &[f64], setup: &Setup) -> Result<Self, Error> {
        setup.check().map_err(Error::Input)?;
        Signal::from_samples(time_s, values).and_then(|signal| Self::new(signal, setup)).map_err(Error::Input)
    }

    fn new(signal: Signal, setup: &Setup) -> Result<Self, String> {
        let (content, report) = build::build(signal, setup)?;
        let capture = Self { content: content.into(), source: setup.source, report }.with_source(setup.source);
        let Content { visits, doubt, .. } = &*capture.content;
        let is_finite = capture.content.reach().iter().all(|&flux| (flux * capture.unit_t()).is_finite())
            && doubt.is_finite()
            && visits.iter().all(|visit| visit.count.is_finite());
        if !is_finite || !capture.report.frequency_hz.is_normal() {
            return Err("the flux density or the frequency overflows; check the units".into());
        }
        Ok(capture)
    }

    /// The same record on other turns, another core or another inductance, exactly as if it had been read so.
    /// `source` must be of the kind that was read.
    pub fn with_source(&self, source: Source) -> Self {
        let peak_flux_t = self.content.peak * self.content.unit * source.scale();
        Self { content: self.content.clone(), source, report: Report { peak_flux_t, ..self.report.clone() } }
    }

    /// What the signal was.
    pub fn source(&self) -> Source {
        self.source
    }

    /// The period to plot: the last of steady ones, or the largest of changing cycles.
    pub fn representative(&self) -> Period {
        self.content.shown.in_tesla(self.unit_t(), 0.0)
    }

    /// What was taken from the record.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The flux density of one unit of the content's flux.
    pub(super) fn unit_t(&self) -> f32 {
        (self.content.unit * self.source.scale()) as f32
    }
}
