//! One network for several ferrites at once, whose shared weights are where each later training starts.

use super::objective::LAYERS;
use super::optimiser::{Gradient, Problem, Schedule, minimise, random_weights};
use super::recipe::Robust;
use crate::compact::prior::BASE_MATERIALS;
use cahr_core::network::{FILM, OUTPUT, PARAMETERS, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT};
use cahr_core::weights::Layer;
use cahr_model::Result;
use rayon::prelude::*;
use std::ops::ControlFlow;

/// The layers to which each material adds offsets of its own. The wide convolutions are the same for all.
const PRIVATE: [Layer; 4] = [FILM, OUTPUT, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT];

const OFFSETS: usize = (FILM.all().end - FILM.start) + (PARAMETERS - OUTPUT.start);

/// Trains from scratch on each base material's draws, and returns the shared weights.
pub(crate) fn train(materials: Vec<Robust>, steps: usize) -> Result<Vec<f32>> {
    let mut weights = random_weights(&LAYERS, &mut fastrand::Rng::with_seed(0));
    weights[RESIDUAL_OUTPUT.all()].fill(0.0);
    let mut layers = LAYERS.to_vec();
    for layer in PRIVATE.iter().cycle().take(PRIVATE.len() * materials.len()) {
        layers.push(Layer { start: weights.len(), ..*layer });
        weights.extend(layer.all().map(|_| 0.0));
    }
    let schedule = Schedule { steps, rate: 5e-3, decay: 0.01, rotate: true };
    let mut weights = minimise::<{ PARAMETERS + BASE_MATERIALS * OFFSETS }>(
        &mut Together(materials),
        &layers,
        weights,
        schedule,
        |_| ControlFlow::Continue(()),
    )?;
    weights.truncate(PARAMETERS);
    Ok(weights)
}

/// Its weights are the shared ones, followed by each material's offsets.
struct Together<'a>(Vec<Robust<'a>>);

impl Problem for Together<'_> {
    fn gradient(&mut self, step: usize, weights: &[f32]) -> Gradient {
        let private = || PRIVATE.into_iter().flat_map(Layer::all);
        let ((shared, offsets), count) = (weights.split_at(PARAMETERS), self.0.len());
        let parts = self.0.par_iter_mut().enumerate().map(|(material, problem)| {
            let mut own = shared.to_vec();
            private().zip(&offsets[material * OFFSETS..]).for_each(|(index, offset)| own[index] += offset);
            let Gradient { value, mut derivatives } = problem.gradient(step, &own);
            derivatives.resize(weights.len(), 0.0);
            for (offset, index) in (PARAMETERS + material * OFFSETS..).zip(private()) {
                derivatives[offset] = derivatives[index];
            }
            Gradient { value, derivatives }
        });
        Gradient::mean(parts.collect(), count)
    }
}
