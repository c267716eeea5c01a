//! The training loop. It steps the weights with dfdx's AdamW, in rotated coordinates.

use super::rotation::Rotation;
use cahr_core::weights::Layer;
use cahr_model::algebra::dot;
use cahr_model::{Error, Result};
use dfdx::optim::{Adam, Optimizer};
use dfdx::prelude::{AdamConfig, Cpu, Gradients, Rank1, TensorFromVec, WeightDecay};
use std::ops::ControlFlow;

/// An objective's value on one batch, and its gradient.
pub(crate) struct Gradient {
    pub value: f32,
    pub derivatives: Vec<f32>,
}

impl Gradient {
    pub fn zero(parameters: usize) -> Self {
        Self { value: 0.0, derivatives: vec![0.0; parameters] }
    }

    /// The mean over `count` rows of sums over parts of them, added in order so that threads do not change it.
    pub fn mean(parts: Vec<Self>, count: usize) -> Self {
        let share = 1.0 / count as f32;
        let mut mean = Self::zero(parts.first().map_or(0, |part| part.derivatives.len()));
        for part in parts {
            mean.value += part.value * share;
            mean.derivatives.iter_mut().zip(part.derivatives).for_each(|(sum, derivative)| *sum += derivative * share);
        }
        mean
    }
}

/// AdamW with a cosine schedule.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    pub steps: usize,
    pub rate: f64,
    pub decay: f64,
    /// Whether to work in each layer's [`Rotation`], with warm-up and clipped gradients, or on the plain weights.
    pub rotate: bool,
}

/// What is being trained.
pub(crate) trait Problem {
    /// The objective and its gradient on the batch of this step.
    fn gradient(&mut self, step: usize, weights: &[f32]) -> Gradient;
}

impl Schedule {
    /// Where the stretch that starts at `step` ends. AdamW's moments belong to one rotation, so each stretch starts
    /// afresh. Early ones are short, since the gradients' directions change fastest then.
    fn stretch_end(&self, step: usize) -> usize {
        if self.rotate { step + (step / 2).clamp(30, 600) } else { self.steps }
    }

    fn rate_at(&self, step: usize, stretch_start: usize) -> f64 {
        let warm_up =
            |steps: usize, length: f64| if self.rotate { ((steps + 1) as f64 / length).min(1.0) } else { 1.0 };
        let cosine = (1.0 + (std::f64::consts::PI * step as f64 / self.steps as f64).cos()) / 2.0;
        self.rate * cosine * warm_up(step, 100.0) * warm_up(step - stretch_start, 20.0)
    }
}

/// Minimises `problem` from `weights`, whose `N` values `layers` must cover.
///
/// `watch` gets each step's objective. If it asks to stop, a few more steps bring the rate down to zero, because
/// weights that are caught at a high rate are several times less accurate.
pub(crate) fn minimise<const N: usize>(
    problem: &mut impl Problem,
    layers: &[Layer],
    mut weights: Vec<f32>,
    schedule: Schedule,
    mut watch: impl FnMut(f32) -> ControlFlow<()>,
) -> Result<Vec<f32>> {
    const COOL_DOWN_STEPS: usize = 100;
    /// A gradient is cut to this many times the usual length.
    const CLIP: f32 = 3.0;
    let (device, shape) = (Cpu::default(), Rank1::<N>::default());
    let mut rotation = Rotation::identity(layers);
    let (mut step, mut end, mut usual_norm) = (0, schedule.steps, f32::INFINITY);
    while step < end {
        let (stretch_start, basis) = (step, rotation.basis());
        let mut parameters = device.tensor_from_vec(basis.rotate(&weights), shape);
        let betas = if schedule.rotate { [0.9, 0.99] } else { [0.9, 0.999] };
        let weight_decay = Some(WeightDecay::Decoupled(schedule.decay));
        let mut adam = Adam::new(&parameters, AdamConfig { lr: 0.0, betas, eps: 1e-8, weight_decay });

        while step < end.min(schedule.stretch_end(stretch_start)) {
            let Gradient { value, mut derivatives } = problem.gradient(step, &weights);
            let norm = dot(&derivatives, &derivatives).sqrt();
            if !(value.is_finite() && norm.is_finite()) {
                return Err(diverged(step + 1));
            }
            if schedule.rotate {
                let kept = norm.min(CLIP * usual_norm);
                usual_norm = if step == 0 { norm } else { 0.95 * usual_norm + 0.05 * kept };
                derivatives.iter_mut().for_each(|derivative| *derivative *= kept / norm.max(f32::MIN_POSITIVE));
                rotation.observe(step, &derivatives);
            }
            let stopping = end < schedule.steps;
            let cooling = if stopping { (end - step) as f64 / COOL_DOWN_STEPS as f64 } else { 1.0 };
            adam.cfg.lr = schedule.rate_at(step, stretch_start) * cooling;

            let mut gradients = Gradients::leaky();
            gradients
                .get_or_alloc_mut(&parameters)
                .map_err(|_| diverged(step + 1))?
                .copy_from_slice(&basis.rotate(&derivatives));
            adam.update(&mut parameters, &gradients).map_err(|_| diverged(step + 1))?;
            weights = basis.unrotate(&parameters.as_vec());
            step += 1;
            if !stopping && watch(value).is_break() {
                end = end.min(step + COOL_DOWN_STEPS);
            }
        }
    }
    let finite = weights.iter().all(|weight| weight.is_finite());
    if finite { Ok(weights) } else { Err(diverged(step)) }
}

/// The objective or a weight stopped being finite.
pub(crate) fn diverged(step: usize) -> Error {
    Error::Unusable(format!("training diverged at step {step}, so there is no model to save"))
}

/// Uniform weights within ±1/√fan-in.
pub(crate) fn random_weights(layers: &[Layer], random: &mut fastrand::Rng) -> Vec<f32> {
    let bounds =
        layers.iter().flat_map(|layer| layer.all().map(|_| ((layer.taps * layer.inputs) as f32).sqrt().recip()));
    bounds.map(|bound| (2.0 * random.f32() - 1.0) * bound).collect()
}
