//! What a model was trained on, and so what it may be asked.

use crate::lanes::Lanes;
use crate::signal::{MINOR_LOOP_LIMIT, Summary};
use crate::{Error, OperatingPoint, Quantity, Slip, Violation};
use serde::{Deserialize, Serialize};

/// No magnetic material reaches this flux density, so a larger number is in millitesla.
pub(crate) const FERRITE_LIMIT_T: f32 = 2.5;

/// The largest share of the peak that smoothing may take away. Noise of 3 % of the peak takes about 0.1.
const RIPPLE_LIMIT: f32 = 0.2;

/// A closed interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The least value inside it.
    pub min: f32,
    /// The greatest value inside it.
    pub max: f32,
}

impl Interval {
    /// From `min` to `max`.
    pub const fn new(min: f32, max: f32) -> Self {
        Self { min, max }
    }

    /// The smallest interval that holds all the values, if there are any.
    pub fn spanning(values: impl IntoIterator<Item = f32>) -> Option<Self> {
        let points = values.into_iter().map(|value| Self::new(value, value));
        points.reduce(|a, b| Self::new(a.min.min(b.min), a.max.max(b.max)))
    }

    /// The smallest interval that holds this one and `value`.
    pub(crate) fn including(self, value: f32) -> Self {
        Self::new(value.lesser(self.min), value.greater(self.max))
    }

    /// `max − min`.
    pub fn width(self) -> f32 {
        self.max - self.min
    }

    /// Whether `value` is inside. NaN is not.
    pub fn contains(self, value: f32) -> bool {
        self.min <= value && value <= self.max
    }

    /// Describes `value` if it is outside.
    pub fn check(self, quantity: Quantity, value: f32) -> Result<(), Violation> {
        if self.contains(value) { Ok(()) } else { Err(Violation { quantity, value, min: self.min, max: self.max }) }
    }

    /// Refuses a `value` outside, as input that makes no sense.
    pub fn require(self, quantity: Quantity, value: f32) -> Result<(), Error> {
        self.check(quantity, finite(quantity, value)?).map_err(Error::Invalid)
    }
}

pub(crate) fn finite(quantity: Quantity, value: f32) -> Result<f32, Error> {
    if value.is_finite() { Ok(value) } else { Err(Error::NotFinite(quantity)) }
}

/// The span of a model's training data, with a small margin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValidRange {
    /// See [`Quantity::Frequency`].
    pub frequency_hz: Interval,
    /// See [`Quantity::Temperature`].
    pub temperature_c: Interval,
    /// See [`Quantity::PeakFlux`].
    pub peak_flux_t: Interval,
    /// See [`Quantity::Slew`].
    pub slew_t_per_s: Interval,
    /// See [`Quantity::Sharpness`].
    pub sharpness: Interval,
}

impl ValidRange {
    /// Refuses what no extrapolation can answer: a slip of units, or an impossible frequency or temperature.
    pub fn require_sense(&self, summary: &Summary, point: OperatingPoint) -> Result<(), Error> {
        let frequency_hz = finite(Quantity::Frequency, point.frequency_hz)?;
        let temperature_c = finite(Quantity::Temperature, point.temperature_c)?;
        if let Err(violation) = self.frequency_hz.check(Quantity::Frequency, frequency_hz) {
            let nearby = Interval::new(self.frequency_hz.min * 0.2, self.frequency_hz.max * 2.0);
            if frequency_hz <= 0.0 {
                return Err(Error::Invalid(violation));
            } else if nearby.contains(frequency_hz * 1e3) {
                return Err(Error::UnitSlip(violation, Slip::Kilohertz));
            }
        }
        if let Err(violation) = self.temperature_c.check(Quantity::Temperature, temperature_c) {
            if temperature_c < -273.15 {
                return Err(Error::Invalid(violation));
            } else if Interval::new(-40.0, 200.0).contains(temperature_c - 273.15) {
                return Err(Error::UnitSlip(violation, Slip::Kelvin));
            }
        }
        match self.peak_flux_t.check(Quantity::PeakFlux, summary.peak_t) {
            Err(violation) if summary.peak_t > FERRITE_LIMIT_T => Err(Error::UnitSlip(violation, Slip::Millitesla)),
            _ => Ok(()),
        }
    }

    /// Describes the first quantity that is out of range.
    pub fn check(&self, summary: &Summary, point: OperatingPoint) -> Result<(), Violation> {
        Interval::new(0.0, MINOR_LOOP_LIMIT).check(Quantity::MinorLoops, summary.minor_loops)?;
        self.frequency_hz.check(Quantity::Frequency, point.frequency_hz)?;
        self.temperature_c.check(Quantity::Temperature, point.temperature_c)?;
        self.peak_flux_t.check(Quantity::PeakFlux, summary.peak_t)?;
        let ripple = 1.0 - summary.smooth_peak_t / summary.peak_t;
        Interval::new(0.0, RIPPLE_LIMIT).check(Quantity::Ripple, ripple.abs())?;
        self.sharpness.check(Quantity::Sharpness, summary.sharpness)?;
        self.slew_t_per_s.check(Quantity::Slew, summary.slew_t_per_s(point.frequency_hz))
    }
}
