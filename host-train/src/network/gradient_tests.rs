//! The custom op against stock dfdx ops, finite differences, and core's own prediction.

use super::example::{Draw, Example, Fault, Twin};
use super::objective::{Constants, Objective};
use super::optimiser::{Gradient, Problem, Schedule, minimise};
use cahr_core::network::{self, Network, PARAMETERS};
use cahr_core::weights::{Layer, Weights};
use cahr_core::{OperatingPoint, Options, Path, SAMPLES, Shape, Workspace};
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
    Example { flux, gain: 1.0, peak_t: 0.08, field_a_per_m, point: POINT, ln_loss: 11.5 }
}

fn draw(example: &Example, phase: usize, twin: Option<Twin>) -> Draw<'_> {
    Draw { example, phase, fault: Fault::None, twin }
}

#[test]
fn the_forward_pass_is_cores_to_the_bit() {
    let ((model, constants), example) = (model(), Example { ln_loss: 0.0, ..example() });
    for phase in 0..8 {
        let draw = draw(&example, phase, None);
        let predicted = model.predict(&mut Workspace::new(), &draw.render().flux_t, POINT, Options::FAST).unwrap();
        let errors = Objective::Paper { loss_weight: 1.0 }.gradient(&constants, &model.weights(), &[draw]).1;
        assert_eq!(libm::expf(errors[0].ln_loss).to_bits(), predicted.loss_w_per_m3.to_bits());
    }
}

#[test]
fn gradients_match_finite_differences_in_every_layer() {
    let ((model, constants), example) = (model(), example());
    let mut random = fastrand::Rng::with_seed(1);
    // Off the trained weights, the loop's tie and the twin's penalty are active too.
    let weights = model.weights().map(|weight| weight * (0.97 + 0.06 * random.f32()));
    let robust = Objective::Robust { field_weight: 0.05, tail: 0.03 };
    let paper = Objective::Paper { loss_weight: 0.3 };
    for (objective, twin) in [(paper, None), (robust, None), (robust, Some(Twin::Inverted))] {
        let at = |weights: &[f32]| objective.gradient(&constants, weights, &[draw(&example, 3, twin)]).0;
        let derivatives = at(&weights).derivatives;
        for layer in super::objective::LAYERS {
            // Along the gradient itself, the change is largest beside the rounding of f32.
            let length = derivatives[layer.all()].iter().map(|derivative| derivative * derivative).sum::<f32>().sqrt();
            let step = 2e-3 * at(&weights).value / length;
            let moved = |by: f32| {
                let mut weights = weights;
                layer.all().for_each(|index| weights[index] += by * derivatives[index] / length);
                at(&weights).value
            };
            let measured = (moved(step) - moved(-step)) / (2.0 * step);
            assert!((measured / length - 1.0).abs() < 0.02, "{layer:?}: {measured} against {length}");
        }
    }
}

type Traced<S> = Tensor<S, f32, Cpu, OwnedTape<f32, Cpu>>;

/// The matrix product. dfdx's own is wrong without its `cpu` feature, which training has no other use for.
trait Times {
    fn times(self, other: Self) -> Self;
}

impl Times for Traced<(usize, usize)> {
    fn times(self, other: Self) -> Self {
        let shape = (self.shape().0, self.shape().1, other.shape().1);
        (self.broadcast_like::<_, Axis<2>>(&shape) * other.broadcast_like::<_, Axis<0>>(&shape)).sum::<_, Axis<1>>()
    }
}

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
        let biases = self.constant(steps, vec![1.0; steps]).times(self.part(layer.bias(0), 1, layer.outputs));
        windows.reshape_like(&(steps, width)).times(self.part(layer.start, width, layer.outputs)) + biases
    }
}

#[test]
fn gradients_match_stock_ops_weight_by_weight() {
    let ((model, constants), example) = (model(), example());
    let (weights, draw) = (model.weights(), draw(&example, 0, None));
    let (drawn, mut workspace, mut trace) = (draw.render(), Workspace::new(), network::Trace::default());
    let ours = Objective::Paper { loss_weight: 0.0 }.gradient(&constants, &weights, &[draw]).0;

    // The features and the conditions are inputs, so they come from core.
    let summary = workspace.load(&drawn.flux_t, Path::Fast).unwrap();
    let (conditions, stored) = (constants.scales.conditions(&summary, POINT), weights.map(f32::to_le_bytes));
    let network = Network { weights: Weights::F32(&stored), alpha: constants.alpha, scales: &constants.scales };
    let output = network.forward(&mut workspace, &summary, &conditions, POINT.frequency_hz, &mut [], Some(&mut trace));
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
        stock.constant(128, vec![1.0; 128]).times(film.times(stock.constant(22, spread.collect())))
    };
    let encoded = stock.layer(network::ENCODER, stock.constant(256, features.collect()), 2, 1).tanh();
    let modulated = encoded * (film(0) * constants.alpha + 1.0) + film(11);
    let h = stock.layer(network::OUTPUT, stock.layer(network::RECONSTRUCTION, modulated, 1, 1).tanh(), 1, 2);
    let objective = (h - stock.constant(128, target.collect())).square().mean::<Rank0, _>();

    assert!((objective.array() / ours.value - 1.0).abs() < 5e-3, "{} against {}", objective.array(), ours.value);
    let theirs = objective.backward().get(&stock.weights).as_vec();
    for layer in [network::ENCODER, network::FILM, network::RECONSTRUCTION, network::OUTPUT] {
        // What is left is the difference between the true tanh and core's.
        let largest = theirs[layer.all()].iter().fold(0.0, |largest, derivative| derivative.abs().max(largest));
        let worst = layer.all().map(|index| (ours.derivatives[index] - theirs[index]).abs()).fold(0.0, f32::max);
        assert!(worst < 5e-3 * largest, "{layer:?}: {worst} of {largest}");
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
