//! The loss under DC bias: a factor `exp(g(conditions, bias) − g(conditions, 0))` on the unbiased loss.

use crate::band::Band;
use crate::conditions::{CONDITIONS, Conditions};
use crate::range::Interval;
use crate::weights::{Layer, Weights};
use crate::{OperatingPoint, Quantity, Violation};
use serde::{Deserialize, Serialize};

/// The layers of `g`, with tanh between them. Its inputs are the conditions, then [`BiasInfo::input`].
pub const LAYERS: [Layer; 3] = {
    let first = Layer { start: 0, taps: 1, inputs: CONDITIONS + 1, outputs: 16 };
    let second = first.then(1, 16, 8);
    [first, second, second.then(1, 8, 1)]
};

/// How many weights `g` has.
pub const PARAMETERS: usize = LAYERS[2].all().end;

/// How many points describe the largest peak at each bias.
pub const CEILING_POINTS: usize = 17;

/// What a model file says of its bias section, besides the weights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BiasInfo {
    /// The largest measured bias.
    pub max_a_per_m: f32,
    /// The frequencies that were measured under bias.
    pub frequency_hz: Interval,
    /// The temperatures that were measured under bias.
    pub temperature_c: Interval,
    /// The largest valid peak at evenly spaced biases from zero to the largest. Bias and swing saturate the core
    /// together, so it falls.
    pub ceiling_t: [f32; CEILING_POINTS],
    /// The error band under bias.
    pub band: Band,
}

impl BiasInfo {
    /// The bias as `g` reads it: even, quadratic near zero as symmetry demands, and two at the largest bias.
    pub fn input(&self, bias_a_per_m: f32) -> f32 {
        let share = bias_a_per_m.abs() / self.max_a_per_m;
        8.0 * share * share / (1.0 + 3.0 * share)
    }

    /// The largest valid peak at a bias.
    pub fn ceiling_at(&self, bias_a_per_m: f32) -> f32 {
        let position = bias_a_per_m.abs() / self.max_a_per_m * (CEILING_POINTS - 1) as f32;
        let index = (position as usize).min(CEILING_POINTS - 2);
        let (left, right) = (self.ceiling_t[index], self.ceiling_t[index + 1]);
        left + (right - left) * (position - index as f32)
    }

    /// Describes the first quantity that is out of range under bias.
    pub(crate) fn check(&self, peak_t: f32, point: OperatingPoint) -> Result<(), Violation> {
        Interval::new(0.0, self.max_a_per_m).check(Quantity::Bias, point.bias_a_per_m.abs())?;
        self.frequency_hz.check(Quantity::FrequencyUnderBias, point.frequency_hz)?;
        self.temperature_c.check(Quantity::TemperatureUnderBias, point.temperature_c)?;
        Interval::new(0.0, self.ceiling_at(point.bias_a_per_m)).check(Quantity::PeakFluxUnderBias, peak_t)
    }
}

/// The logarithm of the factor. It is exactly zero for a `bias_input` of zero.
pub fn ln_factor(weights: Weights<PARAMETERS>, conditions: &Conditions, bias_input: f32) -> f32 {
    let mut inputs = [bias_input; CONDITIONS + 1];
    inputs[..CONDITIONS].copy_from_slice(conditions);
    let biased = g(weights, &inputs);
    inputs[CONDITIONS] = 0.0;
    biased - g(weights, &inputs)
}

#[inline(never)]
fn g(weights: Weights<PARAMETERS>, inputs: &[f32; CONDITIONS + 1]) -> f32 {
    let first: [f32; 16] = LAYERS[0].squashed(weights, inputs);
    let second: [f32; 8] = LAYERS[1].squashed(weights, &first);
    let [output] = LAYERS[2].linear(weights, &second);
    output
}
