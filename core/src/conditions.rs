//! The eleven numbers that tell the network where it is operating.

use crate::lanes::Lanes;
use crate::point::OperatingPoint;
use crate::signal::Summary;
use libm::{expf, logf};
use serde::{Deserialize, Serialize};

/// How many conditions there are.
pub const CONDITIONS: usize = 11;

/// In order: ln f; temperature; four shape indicators; the swing and its logarithm; the slew and its logarithm; the
/// period. Each is about zero in the middle of the training data, and about ±1 across it.
pub type Conditions = [f32; CONDITIONS];

/// Typical values of a material's training data, which make the network's inputs and outputs of order one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scales {
    /// A middling frequency.
    pub frequency_hz: f32,
    /// A middling temperature.
    pub temperature_c: f32,
    /// The largest peak flux density.
    pub flux_t: f32,
    /// The H bound: the field for a network output of one at the largest peak.
    pub field_a_per_m: f32,
    /// A middling slew rate.
    pub slew_t_per_s: f32,
    /// A middling loss.
    pub loss_w_per_m3: f32,
}

impl Summary {
    /// Four smooth measures of shape. Unlike classes of waveform, they do not jump as one shape turns into another.
    ///
    /// 1. How like a sine it is, from zero to one: no period has less slope for its variance than a sine.
    /// 2. The logarithm of the slope's kurtosis.
    /// 3. The magnitude of the slope's skew, rounded off at zero.
    /// 4. The mean of b², which grows with the time spent at the tips.
    pub fn shape_indicators(&self) -> [f32; 4] {
        const SINE_SHARPNESS_PER_VARIANCE: f32 = core::f32::consts::FRAC_PI_2 * core::f32::consts::FRAC_PI_2;
        let variance = self.level_squared - self.level * self.level;
        let unlike_sine = (self.sharpness / (variance * SINE_SHARPNESS_PER_VARIANCE) - 1.0) * 32.0;
        let per_square = 1.0 / self.sharpness;
        let skew = self.slope_cubed * per_square;
        [
            // The limit keeps the result clear of subnormal numbers, which some processors are slow on.
            expf(-(unlike_sine * unlike_sine).lesser(20.0)),
            logf(self.slope_fourth * per_square * per_square),
            (skew * skew * per_square + 0.05).square_root(),
            self.level_squared,
        ]
    }
}

impl Scales {
    /// The conditions for a waveform at an operating point. None of them changes when the flux is negated or shifted.
    pub fn conditions(&self, summary: &Summary, point: OperatingPoint) -> Conditions {
        let frequency = point.frequency_hz / self.frequency_hz;
        let swing = summary.smooth_peak_t / self.flux_t;
        let slew = summary.slew_t_per_s(point.frequency_hz) / self.slew_t_per_s;
        let [sine, kurtosis, skew, dwell] = summary.shape_indicators();
        [
            logf(frequency) * 1.5,
            (point.temperature_c - self.temperature_c) * 0.04,
            sine - 0.25,
            kurtosis * 1.5 - 1.0,
            skew - 1.0,
            dwell * 6.0 - 2.5,
            swing * 4.0 - 1.0,
            logf(swing) * 1.25 + 2.0,
            slew * 0.5 - 0.75,
            logf(slew),
            1.0 / frequency - 1.25,
        ]
    }
}
