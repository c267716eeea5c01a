//! What the parts of the graph are built from. Every tensor is `[batch, channel, time]`, with a length of one where an
//! axis does not apply.

use super::graph::{Attribute, Value};
use cahr_core::math::{OddRational, TANH, TANH_LIMIT};
use cahr_core::perceptron::{Dense, Number, Perceptron};
use cahr_core::range::Interval;
use cahr_core::weights::Layer;

pub(super) const CHANNEL: i64 = 1;
pub(super) const TIME: i64 = 2;
pub(super) const END: i64 = i64::MAX;

/// A circular convolution. A linear layer is one with a single tap.
pub(super) fn layer<'g>(layer: Layer, weights: &[f32], dilation: usize, inputs: Value<'g>) -> Value<'g> {
    let graph = inputs.graph;
    let kernel = (0..layer.outputs).flat_map(|output| {
        (0..layer.inputs)
            .flat_map(move |input| (0..layer.taps).map(move |tap| weights[layer.weight(tap, input, output)]))
    });
    let kernel = graph.floats(&[layer.outputs, layer.inputs, layer.taps], kernel);
    let biases = graph.floats(&[layer.outputs], (0..layer.outputs).map(|output| weights[layer.bias(output)]));
    let padded = if layer.taps > 1 { wrapped(inputs, layer.taps / 2 * dilation) } else { inputs };
    let attributes = [("dilations", dilation), ("kernel_shape", layer.taps)];
    graph.apply(
        "Conv",
        &[padded, kernel, biases],
        &attributes.map(|(name, value)| Attribute::ListOfOne(name, value as i64)),
    )
}

/// The model is defined with core's tanh. The true one differs by up to 6e-5 in every channel.
pub(super) fn tanh(x: Value) -> Value {
    rational(TANH, limit(x, TANH_LIMIT))
}

pub(super) fn rational(OddRational { numerator: [p0, p1], denominator: [q0, q1, q2] }: OddRational, x: Value) -> Value {
    let z = x * x;
    x * ((z + p1) * z + p0) / ((z * q2 + q1) * z + q0)
}

pub(super) fn as_channel<'g>(input: Value<'g>, samples: usize) -> Value<'g> {
    input.graph.apply("Reshape", &[input, input.graph.integers(&[-1, 1, samples as i64])], &[])
}

pub(super) fn over_time<'g>(reduction: &str, x: Value<'g>) -> Value<'g> {
    x.graph.apply(reduction, &[x], &[Attribute::ListOfOne("axes", TIME)])
}

/// The value `steps` samples later in the period.
pub(super) fn ahead(x: Value, steps: i64) -> Value {
    Value::join(TIME, &[x.slice(TIME, steps, END), x.slice(TIME, 0, steps)])
}

/// The period with `reach` samples of its neighbours on either side.
pub(super) fn wrapped(x: Value, reach: usize) -> Value {
    Value::join(TIME, &[x.slice(TIME, -(reach as i64), END), x, x.slice(TIME, 0, reach as i64)])
}

pub(super) fn over_channels(x: Value) -> Value {
    x.graph.apply("ReduceSum", &[x, x.graph.integers(&[CHANNEL])], &[])
}

pub(super) fn nearest(span: Interval, x: Value) -> Value {
    x.with("Max", span.min).with("Min", span.max)
}

pub(super) fn limit(x: Value, bound: f32) -> Value {
    nearest(Interval::new(-bound, bound), x)
}

/// How far `x` lies outside `span`.
pub(super) fn excess(span: Interval, x: Value) -> Value {
    (x - nearest(span, x)).map("Abs")
}

/// `then` where `x` is above `threshold`, and `otherwise` elsewhere.
pub(super) fn if_above<'g>(x: Value<'g>, threshold: f32, then: Value<'g>, otherwise: Value<'g>) -> Value<'g> {
    x.graph.apply("Where", &[x.with("Greater", threshold), then, otherwise], &[])
}

/// A linear layer, from its weights as `[input][output]` and then its biases.
pub(super) fn linear<'g>(weights: &[f32], outputs: usize, inputs: Value<'g>) -> Value<'g> {
    layer(Layer { start: 0, taps: 1, inputs: weights.len() / outputs - 1, outputs }, weights, 1, inputs)
}

pub(super) fn dense<'g, const I: usize, const O: usize>(stored: &Dense<I, O>, inputs: Value<'g>) -> Value<'g> {
    let weights: Vec<f32> =
        stored.weights.as_flattened().iter().chain(&stored.biases).copied().map(Number::get).collect();
    linear(&weights, O, inputs)
}

pub(super) fn bend(x: Value) -> Value {
    x / (x * x * 0.25 + 1.0)
}

pub(super) fn perceptron<'g, const I: usize, const A: usize, const B: usize>(
    stored: &Perceptron<I, A, B>,
    inputs: &[Value<'g>; I],
) -> Value<'g> {
    dense(&stored.last, bend(dense(&stored.second, bend(dense(&stored.first, Value::join(CHANNEL, inputs))))))
}

/// The entries of `table` at whole-numbered `indices`.
pub(super) fn look_up<'g>(table: &[Number], indices: Value<'g>) -> Value<'g> {
    const INT64: i64 = 7;
    let graph = indices.graph;
    let indices = graph.apply("Cast", &[indices], &[Attribute::Integer("to", INT64)]);
    graph.apply("Gather", &[graph.floats(&[table.len()], table.iter().copied().map(Number::get)), indices], &[])
}

/// The step among `points` evenly spaced ones that holds `position`, or the nearest, and how far along it that lies.
pub(super) fn locate(position: Value, points: usize) -> (Value, Value) {
    // A NaN would make an index out of bounds, which stops the whole batch.
    let index =
        if_above(position, 0.0, position.map("Floor").with("Min", points as f32 - 2.0), position.graph.scalar(0.0));
    (index, position - index)
}
