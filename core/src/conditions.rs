//! The eleven numbers that tell the network where it is operating.

use crate::OperatingPoint;
use crate::signal::Summary;
use libm::logf;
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

impl Scales {
    /// The conditions for a waveform at an operating point. None of them changes when the flux is negated or shifted.
    pub fn conditions(&self, summary: &Summary, point: OperatingPoint) -> Conditions {
        let frequency = point.frequency_hz / self.frequency_hz;
        let swing = summary.smooth_peak_t / self.flux_t;
        let slew = summary.slew_t_per_s(point.frequency_hz) / self.slew_t_per_s;
        let per_square = 1.0 / summary.sharpness;
        let skew = summary.slope_cubed * per_square;
        [
            logf(frequency) * 1.5,
            (point.temperature_c - self.temperature_c) * 0.04,
            summary.pause * 4.0 - 0.5,
            skew * skew * per_square * 0.5 - 0.5,
            logf(summary.slope_fourth * per_square * per_square) * 1.5 - 1.0,
            (summary.slope_at_tips * per_square - 0.31) * 20.0,
            swing * 4.0 - 1.0,
            logf(swing) * 1.25 + 2.0,
            slew * 0.5 - 0.75,
            logf(slew),
            1.0 / frequency - 1.25,
        ]
    }
}
