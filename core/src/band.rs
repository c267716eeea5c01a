//! The 95 % error band around a prediction.

use crate::conditions::{CONDITIONS, Conditions};
use serde::{Deserialize, Serialize};

/// How many numbers the width of a band depends on.
pub const TERMS: usize = 2 * CONDITIONS + 2;

/// A band from `loss / factor` to `loss · factor`, where ln ln `factor` is linear in [`Band::terms`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band(pub [f32; TERMS]);

impl Band {
    /// One, the bias input (zero without bias), the conditions, and their magnitudes.
    pub fn terms(conditions: &Conditions, bias_input: f32) -> [f32; TERMS] {
        let mut terms = [1.0; TERMS];
        terms[1] = bias_input;
        for (index, condition) in conditions.iter().enumerate() {
            (terms[2 + index], terms[2 + CONDITIONS + index]) = (*condition, condition.abs());
        }
        terms
    }

    /// The half-width in ln P. It stops at one, where a prediction says little anyway.
    pub fn half_width(&self, terms: &[f32; TERMS]) -> f32 {
        let sum = self.0.iter().zip(terms).fold(0.0, |sum, (weight, term)| sum + weight * term);
        if sum < 0.0 { libm::expf(sum) } else { 1.0 }
    }
}
