//! What ferrites are like: one small perceptron that gives ln P of each base material from a waveform's summary.

use crate::optimiser::{Gradient, Schedule, minimise, random_weights};
use crate::perceptron::{Regression, backward, forward, huber};
use cahr_core::OperatingPoint;
use cahr_core::signal::Summary;
use cahr_core::weights::Layer;
use cahr_model::Result;
use std::ops::ControlFlow;

/// How many materials the base is trained on.
pub const BASE_MATERIALS: usize = 10;

const LAYERS: [Layer; 4] = {
    let first = Layer { start: 0, taps: 1, inputs: 9, outputs: 32 };
    let second = first.then(1, 32, 32);
    let third = second.then(1, 32, 32);
    [first, second, third, third.then(1, 32, BASE_MATERIALS)]
};

const PARAMETERS: usize = LAYERS[3].all().end;

/// An operating point and a shape, on scales that are the same for every material.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub ln_frequency: f32,
    pub ln_peak: f32,
    pub temperature: f32,
    pub shape: [f32; 4],
    ln_sharpness: f32,
}

impl Site {
    pub fn new(summary: &Summary, point: OperatingPoint) -> Self {
        Self {
            ln_frequency: (point.frequency_hz / 150e3).ln(),
            ln_peak: (summary.smooth_peak_t / 0.06).ln(),
            temperature: (point.temperature_c - 57.0) / 30.0,
            shape: summary.shape_indicators(),
            ln_sharpness: summary.sharpness.ln(),
        }
    }

    /// A typical ferrite's Steinmetz law. The perceptron adds a bounded amount, so it stays sane far from its data.
    fn steinmetz(&self) -> f32 {
        11.0 + 1.4 * self.ln_frequency + 2.5 * self.ln_peak
    }

    fn inputs(&self) -> [f32; 9] {
        let Self { ln_frequency, ln_peak, temperature, shape: [sine, kurtosis, skew, dwell], ln_sharpness } = *self;
        let (peak, sharpness) = (ln_peak.exp() - 1.3, 2.0 * ln_sharpness - 1.0);
        [
            1.5 * ln_frequency,
            ln_peak,
            peak,
            temperature,
            sharpness,
            sine,
            1.5 * kurtosis - 1.0,
            skew - 1.0,
            6.0 * dwell - 2.5,
        ]
    }
}

/// The perceptron's weights.
#[derive(Clone)]
pub(crate) struct Prior(Vec<f32>);

impl Prior {
    /// Reads little-endian `f32`s. `None` if there are too few or too many.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let weights = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes);
        (bytes.len() == 4 * PARAMETERS).then(|| Self(weights.collect()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|weight| weight.to_le_bytes()).collect()
    }

    /// Fits rows of a material's index, a site and its ln P.
    pub fn fit(rows: &[(usize, Site, f32)], steps: usize) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(0);
        let weights = random_weights(&LAYERS, &mut random);
        let add_row = |&(material, site, ln_loss): &(usize, Site, f32), weights: &[f32], sum: &mut Gradient| {
            let values = forward(&LAYERS, weights, &site.inputs());
            let (value, slope) = huber(site.steinmetz() + values[LAYERS.len()][material] - ln_loss, 0.05);
            sum.value += value;
            backward(&LAYERS, weights, &values, (material, slope), &mut sum.slopes);
        };
        let schedule = Schedule { steps, rate: 4e-3, decay: 0.03, rotate: true };
        let mut problem = Regression { rows, random, add_row };
        let weights = minimise::<PARAMETERS>(&mut problem, &LAYERS, weights, schedule, |_| ControlFlow::Continue(()))?;
        Ok(Self(weights.to_vec()))
    }

    /// ln P of each base material.
    pub fn ln_losses(&self, site: &Site) -> [f32; BASE_MATERIALS] {
        let values = forward(&LAYERS, &self.0, &site.inputs());
        std::array::from_fn(|material| site.steinmetz() + values[LAYERS.len()][material])
    }
}
