//! What ferrites are like: one perceptron that gives ln P of each base material.

use super::marquardt::from_numbers;
use crate::network::dense::{Dense, column, huber, matrix, pick};
use crate::network::optimiser::{Gradient, Problem, Schedule, minimise, random_weights};
use crate::survey::Sample;
use cahr_core::compact::law::correction_inputs;
use cahr_core::compact::site::Site;
use cahr_core::loops::Form;
use cahr_core::range::Interval;
use cahr_core::weights::{Layer, Weights};
use cahr_model::Result;
use dfdx::prelude::*;
use rayon::prelude::*;
use std::ops::ControlFlow;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// How many materials the base is trained on.
pub const BASE_MATERIALS: usize = 10;

/// Where they were measured, along a site's coordinates: 50 to 500 kHz, 10 to 310 mT and 25 to 90 °C.
pub(crate) const BASE_SPANS: [Interval; 3] =
    [Interval::new(-1.1, 1.2), Interval::new(-1.8, 1.65), Interval::new(-1.07, 1.1)];

/// The largest sum of pace, size and ln of the sharpness that they were measured at.
pub(crate) const BASE_STEEPEST: f32 = 2.5;

const WIDTH: usize = 32;
const LAYERS: [Layer; 4] = {
    let first = Layer { start: 0, taps: 1, inputs: 9, outputs: WIDTH };
    let second = first.then(1, WIDTH, WIDTH);
    let third = second.then(1, WIDTH, WIDTH);
    [first, second, third, third.then(1, WIDTH, BASE_MATERIALS)]
};
const PARAMETERS: usize = LAYERS[3].all().end;

const BATCH: usize = 256;
const KNEE: f32 = 0.05;

/// A typical ferrite's Steinmetz law. The perceptron adds a bounded amount, so it stays sane far from its data.
fn steinmetz(site: Site) -> f32 {
    11.0 + 1.4 * site.pace + 2.5 * site.size
}

/// The perceptron's weights.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct Prior([[u8; 4]; PARAMETERS]);

impl Prior {
    /// Fits samples of each base material, by its index.
    pub fn fit(rows: &[(usize, Sample)], steps: usize) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(0);
        let weights = random_weights(&LAYERS, &mut random);
        let schedule = Schedule { steps, rate: 4e-3, decay: 0.03, rotate: true };
        let weights = minimise::<PARAMETERS>(&mut Batches { rows, random }, &LAYERS, weights, schedule, |_| {
            ControlFlow::Continue(())
        })?;
        Ok(from_numbers(weights))
    }

    /// ln P of each base material.
    pub fn ln_losses(&self, site: Site, form: &Form) -> [f32; BASE_MATERIALS] {
        let weights = Weights::F32(&self.0);
        let first: [f32; WIDTH] = LAYERS[0].squashed(weights, &correction_inputs(site, form));
        let last = LAYERS[1..3].iter().fold(first, |hidden, layer| layer.squashed(weights, &hidden));
        LAYERS[3].linear(weights, &last).map(|offset| steinmetz(site) + offset)
    }

    /// The mean of those.
    pub fn ln_typical(&self, site: Site, form: &Form) -> f32 {
        self.ln_losses(site, form).iter().sum::<f32>() / BASE_MATERIALS as f32
    }
}

struct Batches<'a> {
    rows: &'a [(usize, Sample)],
    random: fastrand::Rng,
}

impl Problem for Batches<'_> {
    fn gradient(&mut self, _: usize, weights: &[f32]) -> Gradient {
        let batch: Vec<_> = (0..BATCH).map(|_| &self.rows[self.random.usize(..self.rows.len())]).collect();
        let parts = batch.par_chunks(BATCH / 2).map(|rows| {
            let layers = LAYERS.map(|layer| Dense::new(layer, weights));
            let inputs =
                matrix(LAYERS[0].inputs, rows.iter().flat_map(|(_, row)| correction_inputs(row.site, &row.form)));
            let hidden = layers[..3].iter().fold(inputs.leaky_traced(), |values, layer| layer.apply(values).tanh());
            let offsets = layers[3].apply(hidden).reshape_like(&(rows.len() * BASE_MATERIALS,));
            let own = rows.iter().enumerate().map(|(at, (material, _))| at * BASE_MATERIALS + material).collect();
            let errors = pick(offsets, own) - column(rows.iter().map(|(_, row)| row.ln_loss - steinmetz(row.site)));
            let total = huber(errors, KNEE).sum::<Rank0, _>();
            let mut sum = Gradient { value: total.array(), ..Gradient::zero(PARAMETERS) };
            let gradients = total.backward();
            layers.iter().for_each(|layer| layer.write(&gradients, &mut sum.derivatives));
            sum
        });
        Gradient::mean(parts.collect(), BATCH)
    }
}
