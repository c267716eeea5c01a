//! What ferrites are like: one perceptron that gives ln P of each base material.

use super::marquardt::{from_numbers, huber};
use crate::network::optimiser::{Gradient, Problem, Schedule, linear_backward, minimise, random_weights, through_tanh};
use crate::survey::Sample;
use cahr_core::compact::law::correction_inputs;
use cahr_core::compact::site::Site;
use cahr_core::loops::Form;
use cahr_core::range::Interval;
use cahr_core::weights::{Layer, Weights};
use cahr_model::Result;
use rayon::prelude::*;
use std::ops::ControlFlow;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// How many materials the base is trained on.
pub const BASE_MATERIALS: usize = 10;

/// Where they were measured, along a site's coordinates: 50 to 500 kHz, 10 to 310 mT and 25 to 90 °C.
pub(crate) const BASE_SPANS: [Interval; 3] =
    [Interval::new(-1.1, 1.2), Interval::new(-1.8, 1.65), Interval::new(-1.07, 1.1)];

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

    /// The hidden layers, and ln P of each base material.
    fn forward(&self, site: Site, inputs: &[f32]) -> ([[f32; WIDTH]; 3], [f32; BASE_MATERIALS]) {
        let weights = Weights::F32(&self.0);
        let first = LAYERS[0].squashed(weights, inputs);
        let second = LAYERS[1].squashed(weights, &first);
        let third = LAYERS[2].squashed(weights, &second);
        ([first, second, third], LAYERS[3].linear(weights, &third).map(|offset| steinmetz(site) + offset))
    }

    /// ln P of each base material.
    pub fn ln_losses(&self, site: Site, form: &Form) -> [f32; BASE_MATERIALS] {
        self.forward(site, &correction_inputs(site, form)).1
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
        let prior: Prior = from_numbers(weights.iter().copied());
        let batch: Vec<_> = (0..BATCH).map(|_| &self.rows[self.random.usize(..self.rows.len())]).collect();
        let parts = batch.par_chunks(BATCH / 4).map(|rows| {
            let mut sum = Gradient::zero(PARAMETERS);
            for &&(material, Sample { site, form, ln_loss }) in rows {
                let inputs = correction_inputs(site, &form);
                let (hidden, ln_losses) = prior.forward(site, &inputs);
                let mut upstream = [0.0; WIDTH];
                let value;
                (value, upstream[material]) = huber(ln_losses[material] - ln_loss, KNEE);
                sum.value += value;
                for (&layer, values) in LAYERS[1..].iter().zip(&hidden).rev() {
                    upstream =
                        through_tanh(linear_backward(layer, weights, values, &upstream, &mut sum.derivatives), values);
                }
                linear_backward(LAYERS[0], weights, &inputs, &upstream, &mut sum.derivatives);
            }
            sum
        });
        Gradient::mean(parts.collect(), BATCH)
    }
}
