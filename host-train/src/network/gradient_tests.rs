//! The gradient against stock dfdx ops, finite differences, and core's own prediction.

use super::example::{Draw, Example, Fault, Variant};
use super::objective::{Constants, Objective};
use super::optimiser::{Gradient, Problem, Schedule, minimise};
use cahr_core::conditions::Conditions;
use cahr_core::network::{self, Network, Output, PARAMETERS};
use cahr_core::signal::Summary;
use cahr_core::weights::{Layer, Weights};
use cahr_core::{OperatingPoint, Path, SAMPLES, Shape, Workspace};
use cahr_model::algebra::{add_scaled, dot};
use cahr_model::dataset::{Flux, period};
use cahr_model::{OwnedModel, store};
use dfdx::prelude::*;
use std::ops::ControlFlow;
use std::sync::Arc;

const POINT: OperatingPoint = OperatingPoint::new(140e3, 60.0);
const SHAPE: Shape = Shape::Trapezoid { peak_t: 0.08, rise: 0.5, fall: 0.2 };

fn model() -> (OwnedModel, Constants) {
    let model = store::built_in("N87").unwrap();
    let constants = Constants { alpha: model.info().alpha, scales: model.info().scales };
    (model, constants)
}

/// An example whose labels are well off the model's answer, so that every term has a derivative.
fn example() -> Example {
    let flux_t = period(&SHAPE).unwrap();
    let field = std::array::from_fn(|at| 200.0 * flux_t[(at + 30) % SAMPLES]);
    let (flux, field_a_per_m) = (Flux::Samples(flux_t), Some(Arc::new(field)));
    Example { flux, is_ideal: true, peak_t: 0.08, field_a_per_m, point: POINT, ln_loss: 11.5, weight: 1.0 }
}

fn draw(example: &Example, phase: usize, variant: Option<Variant>) -> Draw<'_> {
    Draw { example, phase, fault: Fault::None, variant }
}

/// Core's own pass over a phase.
fn cores_pass(
    model: &OwnedModel,
    flux_t: &[f32; SAMPLES],
    trace: Option<&mut network::Trace>,
) -> (Summary, Conditions, Output) {
    let (info, stored, mut workspace) = (model.info(), model.weights().map(f32::to_le_bytes), Workspace::new());
    let summary = workspace.load(flux_t, Path::Fast).unwrap();
    let conditions = info.scales.conditions(&summary, POINT);
    let network = Network { weights: Weights::F32(&stored), alpha: info.alpha, scales: &info.scales };
    (summary, conditions, network.forward(&mut workspace, &summary, &conditions, POINT.frequency_hz, &mut [], trace))
}

#[test]
fn the_forward_pass_is_cores_to_the_bit() {
    let ((model, constants), example) = (model(), Example { ln_loss: 0.0, ..example() });
    for phase in 0..8 {
        let draw = draw(&example, phase, None);
        let (.., output) = cores_pass(&model, &draw.render().flux_t, None);
        let errors = Objective::Paper { loss_weight: 1.0 }.gradient(&constants, &model.weights(), &[draw]).1;
        assert_eq!(errors[0].to_bits(), output.ln_loss.to_bits());
    }
}

/// The directions are random, so a component that the gradient lacks shows as much as one that it gets wrong.
#[test]
fn gradients_match_finite_differences_in_every_layer() {
    let ((model, constants), example) = (model(), example());
    let mut random = fastrand::Rng::with_seed(1);
    // Off the trained weights, the loop's tie and the variant's penalty are active too.
    let weights = model.weights().map(|weight| weight * (0.97 + 0.06 * random.f32()));
    let robust = Objective::Robust { field_weight: 0.05, tail: 0.03 };
    let paper = Objective::Paper { loss_weight: 0.3 };
    for (objective, variant) in [(paper, None), (robust, None), (robust, Some(Variant::Inverted))] {
        let at = |weights: &[f32]| objective.gradient(&constants, weights, &[draw(&example, 3, variant)]).0;
        let Gradient { value, derivatives } = at(&weights);
        for layer in super::objective::LAYERS.into_iter().flat_map(|layer| [layer; 6]) {
            let direction: Vec<f32> = layer.all().map(|_| if random.bool() { 1.0 } else { -1.0 }).collect();
            // This is the usual size of the derivative along such a direction.
            let length = dot(&derivatives[layer.all()], &derivatives[layer.all()]).sqrt();
            let step = (4e-3 * value / length).min(2e-3);
            let moved = |by: f32| {
                let mut weights = weights;
                add_scaled(&mut weights[layer.all()], by, &direction);
                at(&weights).value
            };
            let (measured, claimed) =
                ((moved(step) - moved(-step)) / (2.0 * step), dot(&derivatives[layer.all()], &direction));
            assert!((measured - claimed).abs() < 0.05 * length, "{layer:?}: {measured} against {claimed}");
        }
    }
}

type Traced<S> = Tensor<S, f32, Cpu, OwnedTape<f32, Cpu>>;

/// The network's layers from stock ops, on one phase in time order.
struct Stock {
    device: Cpu,
    weights: Tensor<Rank1<PARAMETERS>, f32, Cpu>,
}

impl Stock {
    fn part(&self, first: usize, rows: usize, columns: usize) -> Traced<(usize, usize)> {
        let indices = self.device.tensor_from_vec((first..first + rows * columns).collect(), (rows * columns,));
        self.weights.leaky_trace().gather(indices).reshape_like(&(rows, columns))
    }

    fn constant(&self, rows: usize, values: Vec<f32>) -> Traced<(usize, usize)> {
        let shape = (rows, values.len() / rows);
        self.device.tensor_from_vec(values, shape).leaky_traced()
    }

    /// A circular layer on `[time][channel]`, with a step of `stride` and taps `spacing` apart.
    fn layer(
        &self,
        layer: Layer,
        inputs: Traced<(usize, usize)>,
        stride: usize,
        spacing: usize,
    ) -> Traced<(usize, usize)> {
        let (length, steps) = (inputs.shape().0, inputs.shape().0 / stride);
        let before = length - spacing * (layer.taps / 2);
        let times = (0..steps)
            .flat_map(|step| (0..layer.taps).map(move |tap| (before + stride * step + spacing * tap) % length));
        let windows: Traced<(usize, usize)> =
            inputs.gather(self.device.tensor_from_vec(times.collect(), (steps * layer.taps,)));
        let width = layer.taps * layer.inputs;
        let biases = self.constant(steps, vec![1.0; steps]).matmul(self.part(layer.bias(0), 1, layer.outputs));
        windows.reshape_like(&(steps, width)).matmul(self.part(layer.start, width, layer.outputs)) + biases
    }
}

#[test]
fn gradients_match_stock_ops_weight_by_weight() {
    let ((model, constants), example) = (model(), example());
    let (weights, draw) = (model.weights(), draw(&example, 0, None));
    let (drawn, mut trace) = (draw.render(), network::Trace::default());
    let ours = Objective::Paper { loss_weight: 0.5 }.gradient(&constants, &weights, &[draw]).0;

    // The features and the conditions are inputs, so they come from core.
    let (summary, conditions, output) = cores_pass(&model, &drawn.flux_t, Some(&mut trace));
    // The trace starts 29 half-steps before H does.
    let feature = |half_step: usize, channel: usize| {
        let at = (half_step + 29) % 256;
        trace.features[16 * (1 - at % 2) + 4 * channel + at / 2 % 4][at / 8]
    };
    let relative_peak = summary.smooth_peak_t / constants.scales.flux_t;
    let features = (0..256).flat_map(|at| {
        [0, 1, 2, 3].map(|channel| feature(at, channel)).into_iter().chain([relative_peak * feature(at, 0)])
    });
    let measured = drawn.field_a_per_m.unwrap();
    let target = (0..128).map(|step| measured[step] / output.field_scale_a_per_m - feature(2 * step, 0));

    let device = Cpu::default();
    let stock = Stock { weights: device.tensor_from_vec(weights.to_vec(), Rank1::default()), device };
    // A matrix of zeros and ones takes γ or β to channels 1 to 11 of every step.
    let film = |first: usize| {
        let spread = (0..22).flat_map(|from| (0..12).map(move |to| f32::from(to > 0 && from + 1 == first + to)));
        let film = stock.layer(network::FILM, stock.constant(1, conditions.to_vec()), 1, 0).tanh();
        stock.constant(128, vec![1.0; 128]).matmul(film.matmul(stock.constant(22, spread.collect())))
    };
    let features: Vec<f32> = features.collect();
    // A traced tensor can be used once, so each use builds its own.
    let h = || {
        let encoded = stock.layer(network::ENCODER, stock.constant(256, features.clone()), 2, 1).tanh();
        let modulated = encoded * (film(0) * constants.alpha + 1.0) + film(11);
        stock.layer(network::OUTPUT, stock.layer(network::RECONSTRUCTION, modulated, 1, 1).tanh(), 1, 2)
    };
    let strips = (0..128).map(|step| 0.5 * trace.flux_change[step % 4][step / 4]).collect();
    let per_area = POINT.frequency_hz * output.field_scale_a_per_m.abs() * summary.smooth_peak_t;
    let ln_loop_loss = || (stock.constant(1, Vec::clone(&strips)).matmul(h()) * per_area).ln();
    let standardised = (ln_loop_loss() - constants.scales.loss_w_per_m3.ln()) * network::LN_LOSS_SCALE;
    let last_input = stock.constant(1, (0..12).map(|input| f32::from(input == 11)).collect());
    let inputs = stock.constant(1, [&conditions[..], &[0.0]].concat()) + standardised.matmul(last_input);
    let residual =
        stock.layer(network::RESIDUAL_OUTPUT, stock.layer(network::RESIDUAL_HIDDEN, inputs, 1, 0).tanh(), 1, 0);
    let of_loss = (ln_loop_loss() + residual - example.ln_loss).square().mean::<Rank0, _>();
    let objective = ((h() - stock.constant(128, target.collect())).square().mean::<Rank0, _>() + of_loss) * 0.5;

    assert!((objective.array() / ours.value - 1.0).abs() < 2e-2, "{} against {}", objective.array(), ours.value);
    let theirs = objective.backward().get(&stock.weights).as_vec();
    for layer in super::objective::LAYERS {
        // What is left is the difference between the true tanh and core's.
        let largest = theirs[layer.all()].iter().fold(0.0, |largest, derivative| derivative.abs().max(largest));
        let worst = layer.all().map(|index| (ours.derivatives[index] - theirs[index]).abs()).fold(0.0, f32::max);
        assert!(worst < 2e-2 * largest, "{layer:?}: {worst} of {largest}");
    }
}

#[test]
fn divergence_is_an_error() {
    struct Overflow;
    impl Problem for Overflow {
        fn gradient(&mut self, step: usize, _: &[f32]) -> Gradient {
            Gradient { value: 1.0, derivatives: vec![if step < 3 { 1.0 } else { f32::NAN }; 2] }
        }
    }
    let layer = Layer { start: 0, taps: 1, inputs: 1, outputs: 1 };
    let schedule = Schedule { steps: 10, rate: 0.1, decay: 0.0, rotate: true };
    let outcome = minimise::<2>(&mut Overflow, &[layer], vec![0.0; 2], schedule, |_| ControlFlow::Continue(()));
    assert!(outcome.unwrap_err().to_string().contains("diverged at step 4"));
}
