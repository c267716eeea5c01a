//! What a model says of itself.

use crate::conditions::Scales;
use crate::interval::Interval;
use crate::range::ValidRange;
use crate::weights::Precision;
use serde::{Deserialize, Serialize};

/// A material's name, of at most 48 bytes.
pub type Name = heapless::String<48>;

/// What a model was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// Measurements, with physical rules beyond them.
    Measurements,
    /// Measurements, with the trends of the maker's curves beyond them.
    MeasurementsAndCurves,
    /// A datasheet alone. Every answer is estimated.
    Datasheet,
}

/// What was measured under DC bias.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BiasRange {
    /// The largest bias.
    pub max_a_per_m: f32,
    /// The frequencies.
    pub frequency_hz: Interval,
    /// The temperatures.
    pub temperature_c: Interval,
}

/// A model's description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Info {
    /// The material.
    pub name: Name,
    /// How the network's weights are stored.
    pub precision: Precision,
    /// The strength of FiLM's gain.
    pub alpha: f32,
    /// The scales of the network's inputs and outputs.
    #[doc(hidden)]
    pub scales: Scales,
    /// What is answered without extrapolating, estimates included. Saturation limits the peak further when hot.
    pub range: ValidRange,
    /// The span of the rows that it was trained on, with a small margin.
    pub measured: ValidRange,
    /// The median relative amplitude permeability of those rows. `None` if they had no H.
    pub permeability: Option<f32>,
    /// What was measured under DC bias. Without it, the effect of a bias is estimated from other ferrites.
    pub bias: Option<BiasRange>,
    /// What it was made from.
    pub origin: Origin,
    /// The median of the maker's figure over this model's, where both curves and measurements were given.
    pub maker_ratio: Option<f32>,
}

impl Info {
    /// Whether the model was trained on H. If not, its loop has the right area, and a typical ferrite's shape.
    pub fn field_is_calibrated(&self) -> bool {
        self.permeability.is_some()
    }
}
