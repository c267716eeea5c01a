//! What the default recipe starts from, and how it is made.

use crate::objective::{Constants, LAYERS};
use crate::optimiser::{Gradient, Problem, Schedule, minimise, random_weights};
use crate::prior::{BASE_MATERIALS, Prior, Site};
use crate::recipe::{Recipe, Robust};
use crate::survey::{scales, survey};
use crate::synthetic::Taught;
use cahr_core::FormatError;
use cahr_core::network::{FILM, OUTPUT, PARAMETERS, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT};
use cahr_core::weights::Layer;
use cahr_model::{Dataset, Error, Result};
use fastrand::Rng;
use rayon::prelude::*;
use std::ops::ControlFlow;

/// The layers to which each base material adds offsets of its own. The wide convolutions are the same for all.
const PRIVATE: [Layer; 4] = [FILM, OUTPUT, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT];

const OFFSETS: usize = (FILM.all().end - FILM.start) + (PARAMETERS - OUTPUT.start);

/// Knowledge of ferrites in general: the network's starting weights, and the teacher's prior.
#[derive(Clone)]
pub struct Base {
    pub(crate) weights: Vec<f32>,
    pub(crate) prior: Prior,
}

impl Base {
    /// The base that was trained on MagNet's 3C90, 3C94, 3E6, 3F4, 77, 78, N27, N30, N49 and N87.
    pub fn built_in() -> Result<Self> {
        Self::from_bytes(include_bytes!("../base/base.bin"))
    }

    /// Reads what [`Base::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (weights, prior) = bytes.split_at_checked(4 * PARAMETERS).ok_or(FormatError::Invalid)?;
        let weights = weights.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        Ok(Self { weights, prior: Prior::from_bytes(prior).ok_or(FormatError::Invalid)? })
    }

    /// The network's weights and then the prior's, as little-endian `f32`s.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.weights.iter().flat_map(|weight| weight.to_le_bytes()).chain(self.prior.to_bytes()).collect()
    }

    /// Trains a base on ten materials at once, for `steps` steps, without the rows that their own models hold out.
    pub fn train(materials: &[Dataset; BASE_MATERIALS], steps: usize) -> Result<Self> {
        let mut surveys = materials.iter().map(|dataset| survey(&dataset.rows)).collect::<Result<Vec<_>>>()?;
        surveys.iter_mut().for_each(|rows| rows.retain(|row| !row.held_out));
        if surveys.iter().any(Vec::is_empty) {
            return Err(Error::Unusable("every base material needs rows".into()));
        }
        let sites = surveys.iter().enumerate().flat_map(|(material, rows)| {
            rows.iter().map(move |row| (material, Site::new(&row.ideal_summary, row.ideal.point), row.ideal.ln_loss))
        });
        let prior = Prior::fit(&sites.collect::<Vec<_>>(), steps)?;

        let mut random = Rng::with_seed(0);
        let mut weights = random_weights(&LAYERS, &mut random);
        weights[RESIDUAL_OUTPUT.all()].fill(0.0);
        let mut layers = LAYERS.to_vec();
        for layer in PRIVATE.iter().cycle().take(PRIVATE.len() * BASE_MATERIALS) {
            layers.push(Layer { start: weights.len(), ..*layer });
            weights.extend(layer.all().map(|_| 0.0));
        }
        let materials = surveys.iter().map(|rows| {
            let constants = Constants { alpha: Recipe::Default.alpha(), scales: scales(rows) };
            Robust::new(constants, rows, Taught::default(), 16, random.fork())
        });
        let schedule = Schedule { steps, rate: 5e-3, decay: 0.01, rotate: true };
        let mut problem = Together(materials.collect());
        const ALL: usize = PARAMETERS + BASE_MATERIALS * OFFSETS;
        let weights = minimise::<ALL>(&mut problem, &layers, weights, schedule, |_| ControlFlow::Continue(()))?;
        Ok(Self { weights: weights[..PARAMETERS].to_vec(), prior })
    }
}

/// The shared weights, followed by each material's offsets.
struct Together<'a>(Vec<Robust<'a>>);

impl Problem for Together<'_> {
    fn gradient(&mut self, step: usize, weights: &[f32]) -> Gradient {
        let private = || PRIVATE.into_iter().flat_map(Layer::all);
        let (shared, offsets) = weights.split_at(PARAMETERS);
        let parts = self.0.par_iter_mut().enumerate().map(|(material, problem)| {
            let mut own = shared.to_vec();
            private().zip(&offsets[material * OFFSETS..]).for_each(|(index, offset)| own[index] += offset);
            let Gradient { value, mut slopes } = problem.gradient(step, &own);
            slopes.resize(weights.len(), 0.0);
            for (offset, index) in (PARAMETERS + material * OFFSETS..).zip(private()) {
                slopes[offset] = slopes[index];
            }
            Gradient { value, slopes }
        });
        Gradient::mean(parts.collect(), BASE_MATERIALS)
    }
}
