//! What a model may be asked.

use crate::error::{Error, Quantity, Slip};
pub use crate::interval::Interval;
use crate::interval::{FERRITE_LIMIT_T, finite};
use crate::point::OperatingPoint;
use serde::{Deserialize, Serialize};

/// The temperature of absolute zero.
pub(crate) const ABSOLUTE_ZERO_C: f32 = -273.15;

/// Frequencies that a designer might have meant, if a number far below the range was in kilohertz.
const USUAL_HZ: Interval = Interval::new(2e3, 2e6);

/// Temperatures that a designer might have meant, if a number above the range was in kelvin.
const USUAL_C: Interval = Interval::new(-40.0, 200.0);

/// A span of operating points.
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
    pub fn require_sense(&self, peak_t: f32, point: OperatingPoint) -> Result<(), Error> {
        let frequency_hz = finite(Quantity::Frequency, point.frequency_hz)?;
        let temperature_c = finite(Quantity::Temperature, point.temperature_c)?;
        finite(Quantity::Bias, point.bias_a_per_m)?;
        if let Err(violation) = self.frequency_hz.check(Quantity::Frequency, frequency_hz) {
            if frequency_hz <= 0.0 {
                return Err(Error::Invalid(violation));
            } else if USUAL_HZ.contains(frequency_hz * 1e3) {
                return Err(Error::UnitSlip(violation, Slip::Kilohertz));
            }
        }
        if let Err(violation) = self.temperature_c.check(Quantity::Temperature, temperature_c) {
            if temperature_c < ABSOLUTE_ZERO_C {
                return Err(Error::Invalid(violation));
            } else if USUAL_C.contains(temperature_c + ABSOLUTE_ZERO_C) {
                return Err(Error::UnitSlip(violation, Slip::Kelvin));
            }
        }
        match self.peak_flux_t.check(Quantity::PeakFlux, peak_t) {
            Err(violation) if peak_t > FERRITE_LIMIT_T => Err(Error::UnitSlip(violation, Slip::Millitesla)),
            _ => Ok(()),
        }
    }
}
