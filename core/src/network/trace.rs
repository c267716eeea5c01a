//! What training keeps of a forward pass.

use super::features;
use crate::rows::{EMPTY, PaddedRow};

/// The values inside the last phase of a forward pass, in [rows](crate::rows), from which training finds gradients.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Trace {
    /// See [`features::Features`].
    pub features: features::Features,
    /// The encoder's channels after tanh, four rows each.
    pub encoded: [PaddedRow; 48],
    /// The same after FiLM.
    pub modulated: [PaddedRow; 48],
    /// The reconstruction's channels after tanh, four rows each.
    pub reconstructed: [PaddedRow; 32],
    /// The signal's change from the step before each to the step after.
    pub flux_change: [PaddedRow; 4],
    /// γ, then β.
    pub film: [f32; 22],
}

impl Default for Trace {
    fn default() -> Self {
        Self {
            features: [EMPTY; 32],
            encoded: [EMPTY; 48],
            modulated: [EMPTY; 48],
            reconstructed: [EMPTY; 32],
            flux_change: [EMPTY; 4],
            film: [0.0; 22],
        }
    }
}
