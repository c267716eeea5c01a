//! Small stacks of linear layers with tanh between them: the bias section and the teacher's prior.

use crate::algebra::{add_scaled, dot};
use crate::optimiser::{Gradient, Problem};
use cahr_core::math::{TANH, TANH_LIMIT};
use cahr_core::weights::Layer;
use rayon::prelude::*;

/// The most inputs or outputs of a layer.
const WIDEST: usize = 32;

/// The values that enter each layer, then those that leave the last.
pub(crate) type Activations = [[f32; WIDEST]; 5];

pub(crate) fn forward(layers: &[Layer], weights: &[f32], inputs: &[f32]) -> Activations {
    let mut values = Activations::default();
    values[0][..inputs.len()].copy_from_slice(inputs);
    for (index, layer) in layers.iter().enumerate() {
        let (inputs, sums) = (values[index], &mut values[index + 1][..layer.outputs]);
        sums.copy_from_slice(&weights[layer.bias(0)..][..layer.outputs]);
        for (input, row) in inputs[..layer.inputs].iter().zip(weights[layer.all()].chunks_exact(layer.outputs)) {
            add_scaled(sums, *input, row);
        }
        if index + 1 < layers.len() {
            sums.iter_mut().for_each(|sum| *sum = TANH.value(sum.clamp(-TANH_LIMIT, TANH_LIMIT)));
        }
    }
    values
}

/// Adds to `slopes` the gradient for a `slope` on one of the last layer's outputs.
pub(crate) fn backward(
    layers: &[Layer],
    weights: &[f32],
    values: &Activations,
    (output, slope): (usize, f32),
    slopes: &mut [f32],
) {
    let mut upstream = [0.0; WIDEST];
    upstream[output] = slope;
    for (&layer, inputs) in layers.iter().zip(values).rev() {
        upstream = linear_backward(layer, weights, inputs, &upstream, slopes);
        upstream.iter_mut().zip(inputs).for_each(|(slope, value)| *slope *= 1.0 - value * value);
    }
}

/// Adds a linear layer's gradient to `slopes`, and returns its inputs'.
pub(crate) fn linear_backward(
    layer: Layer,
    weights: &[f32],
    inputs: &[f32],
    upstream: &[f32],
    slopes: &mut [f32],
) -> [f32; WIDEST] {
    let upstream = &upstream[..layer.outputs];
    let mut downstream = [0.0; WIDEST];
    for input in 0..layer.inputs {
        let at = layer.weight(0, input, 0);
        add_scaled(&mut slopes[at..], inputs[input], upstream);
        downstream[input] = dot(&weights[at..], upstream);
    }
    add_scaled(&mut slopes[layer.bias(0)..], 1.0, upstream);
    downstream
}

/// The value and slope of Huber's loss: a square near zero, and straight past `knee` so that outliers pull less.
pub(crate) fn huber(error: f32, knee: f32) -> (f32, f32) {
    let slope = error.clamp(-knee, knee);
    (slope * (2.0 * error - slope), 2.0 * slope)
}

/// A regression on random batches of `rows`. `add_row` adds one row's objective and gradient to a sum.
pub(crate) struct Regression<'a, R, F> {
    pub rows: &'a [R],
    pub random: fastrand::Rng,
    pub add_row: F,
}

impl<R: Sync, F: Fn(&R, &[f32], &mut Gradient) + Sync> Problem for Regression<'_, R, F> {
    fn gradient(&mut self, _: usize, weights: &[f32]) -> Gradient {
        let batch: Vec<&R> = (0..256).map(|_| &self.rows[self.random.usize(..self.rows.len())]).collect();
        let parts = batch.par_chunks(64).map(|rows| {
            let mut sum = Gradient::zero(weights.len());
            rows.iter().for_each(|row| (self.add_row)(row, weights, &mut sum));
            sum
        });
        Gradient::mean(parts.collect(), batch.len())
    }
}
