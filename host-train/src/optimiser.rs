//! The training loop. dfdx holds the parameters, the tape and AdamW; the objective is a custom op.

use crate::algebra::dot;
use crate::rotation::Rotation;
use cahr_core::weights::Layer;
use cahr_model::{Error, Result};
use dfdx::optim::{Adam, Optimizer};
use dfdx::prelude::{
    AdamConfig, Backward, Cpu, OwnedTape, PutTape, Rank1, Shape, SplitTape, Tape, Tensor, TensorFromVec, Trace,
    WeightDecay,
};
use std::ops::ControlFlow;
use std::rc::Rc;

type Traced<S> = Tensor<S, f32, Cpu, OwnedTape<f32, Cpu>>;

/// An objective's value on one batch, and its gradient.
pub(crate) struct Gradient {
    pub value: f32,
    pub slopes: Vec<f32>,
}

impl Gradient {
    pub fn zero(parameters: usize) -> Self {
        Self { value: 0.0, slopes: vec![0.0; parameters] }
    }

    /// The mean over `count` rows of sums over parts of them, added in order so that threads do not change it.
    pub fn mean(parts: Vec<Self>, count: usize) -> Self {
        let share = 1.0 / count as f32;
        let mut mean = Self::zero(parts.first().map_or(0, |part| part.slopes.len()));
        for part in parts {
            mean.value += part.value * share;
            mean.slopes.iter_mut().zip(part.slopes).for_each(|(sum, slope)| *sum += slope * share);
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
) -> Result<[f32; N]> {
    const COOL_DOWN_STEPS: usize = 400;
    /// A gradient is cut to this many times the usual length.
    const CLIP: f32 = 3.0;
    let (device, shape) = (Cpu::default(), Rank1::<N>::default());
    let mut rotation = Rotation::identity(layers);
    let (mut step, mut end, mut usual_norm) = (0, schedule.steps, f32::INFINITY);
    while step < end {
        let (stretch_start, basis) = (step, Rc::new(rotation.basis()));
        let mut parameters = device.tensor_from_vec(basis.rotate(&weights), shape);
        let betas = if schedule.rotate { [0.9, 0.99] } else { [0.9, 0.999] };
        let weight_decay = Some(WeightDecay::Decoupled(schedule.decay));
        let mut adam = Adam::new(&parameters, AdamConfig { lr: 0.0, betas, eps: 1e-8, weight_decay });

        while step < end.min(schedule.stretch_end(stretch_start)) {
            let Gradient { value, mut slopes } = problem.gradient(step, &weights);
            let norm = dot(&slopes, &slopes).sqrt();
            if !(value.is_finite() && norm.is_finite()) {
                return Err(diverged(step + 1));
            }
            if schedule.rotate {
                let kept = norm.min(CLIP * usual_norm);
                usual_norm = if step == 0 { norm } else { 0.95 * usual_norm + 0.05 * kept };
                slopes.iter_mut().for_each(|slope| *slope *= kept / norm.max(f32::MIN_POSITIVE));
                rotation.observe(step, &slopes);
            }
            let stopping = end < schedule.steps;
            let cooling = if stopping { (end - step) as f64 / COOL_DOWN_STEPS as f64 } else { 1.0 };
            adam.cfg.lr = schedule.rate_at(step, stretch_start) * cooling;

            let turn = basis.clone();
            let traced = record(&device, parameters.leaky_trace(), shape, weights, move |slopes| turn.rotate(slopes));
            let objective = record(&device, traced, (), vec![value], move |upstream| {
                slopes.iter().map(|slope| slope * upstream[0]).collect()
            });
            adam.update(&mut parameters, &objective.backward()).map_err(|_| diverged(step + 1))?;
            weights = basis.unrotate(&parameters.as_vec());
            step += 1;
            if !stopping && watch(value).is_break() {
                end = end.min(step + COOL_DOWN_STEPS);
            }
        }
    }
    let finite = weights.iter().all(|weight| weight.is_finite());
    if finite { Ok(std::array::from_fn(|index| weights[index])) } else { Err(diverged(step)) }
}

/// The objective or a weight stopped being finite.
pub(crate) fn diverged(step: usize) -> Error {
    Error::Unusable(format!("training diverged at step {step}, so there is no model to save"))
}

/// Puts a custom op on the tape, given its `output` and the map from the output's gradient to the input's.
fn record<I: Shape, S: Shape>(
    device: &Cpu,
    input: Traced<I>,
    shape: S,
    output: Vec<f32>,
    backward: impl FnOnce(&[f32]) -> Vec<f32> + 'static,
) -> Traced<S> {
    let (input, mut tape) = input.split_tape();
    let output = device.tensor_from_vec(output, shape);
    let (from, to) = (input.ghost(), output.ghost());
    tape.add_backward_op(move |gradients| {
        let slopes = backward(gradients.get_or_alloc_mut(&to)?);
        gradients.get_or_alloc_mut(&from)?.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
        Ok(())
    });
    output.put_tape(tape)
}

/// Uniform weights within ±1/√fan-in.
pub(crate) fn random_weights(layers: &[Layer], random: &mut fastrand::Rng) -> Vec<f32> {
    let bounds =
        layers.iter().flat_map(|layer| layer.all().map(|_| ((layer.taps * layer.inputs) as f32).sqrt().recip()));
    bounds.map(|bound| (2.0 * random.f32() - 1.0) * bound).collect()
}
