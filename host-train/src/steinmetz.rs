//! Steinmetz coefficients from a datasheet, as rows to train on.

use cahr_core::{OperatingPoint, Shape};
use cahr_model::dataset::{Flux, Place, Row};
use cahr_model::{Dataset, Error, Result};

/// How many frequencies, peaks and temperatures stand for one equation.
const POINTS: usize = 5;

/// The exponents of frequency and peak that makers' fits stay within. Others are a slip, such as the two swapped.
const ALPHAS: [f64; 2] = [0.8, 3.5];
const BETAS: [f64; 2] = [1.5, 4.5];

/// The loss of a sine in W/m³ as k·f^α·B^β·(c₀ − c₁·T + c₂·T²), with f in Hz, the peak B in T, and T in °C.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steinmetz {
    /// The coefficient.
    pub k: f64,
    /// The exponent of the frequency.
    pub alpha: f64,
    /// The exponent of the peak.
    pub beta: f64,
    /// c₀, c₁ and c₂. Without temperature terms they are 1, 0 and 0.
    pub temperature_terms: [f64; 3],
    /// The least and the greatest frequency for which it holds.
    pub frequency_hz: [f64; 2],
    /// The same for the peak.
    pub peak_flux_t: [f64; 2],
    /// The same for the temperature. Both are the same if it is for one temperature.
    pub temperature_c: [f64; 2],
}

impl Steinmetz {
    /// A grid of sines over the equation's ranges.
    pub fn rows(&self) -> Result<Dataset> {
        let Self { k, alpha, beta, temperature_terms: [c0, c1, c2], .. } = *self;
        for (name, value, [min, max]) in [("alpha", alpha, ALPHAS), ("beta", beta, BETAS)] {
            if !(min..=max).contains(&value) {
                return Err(Error::Unusable(format!(
                    "Steinmetz's {name} is {value}, outside the valid range {min} to {max}"
                )));
            }
        }
        let grid = |[from, to]: [f64; 2]| {
            let count = if from == to { 1 } else { POINTS };
            (0..count).map(move |index| from + (to - from) * index as f64 / (POINTS - 1) as f64)
        };
        let mut dataset = Dataset::default();
        for celsius in grid(self.temperature_c) {
            for frequency_hz in grid(self.frequency_hz.map(f64::ln)).map(f64::exp) {
                for peak_t in grid(self.peak_flux_t.map(f64::ln)).map(f64::exp) {
                    let loss =
                        k * frequency_hz.powf(alpha) * peak_t.powf(beta) * (c0 - c1 * celsius + c2 * celsius * celsius);
                    dataset.push(Row {
                        flux: Flux::Shape(Shape::Sine { peak_t: peak_t as f32 }),
                        field_a_per_m: None,
                        point: OperatingPoint::new(frequency_hz as f32, celsius as f32),
                        loss_w_per_m3: loss as f32,
                        place: Place::named(format!(
                            "the Steinmetz equation at {frequency_hz:.0} Hz, {peak_t:.3} T and {celsius:.0} °C"
                        )),
                    })?;
                }
            }
        }
        Ok(dataset)
    }
}
