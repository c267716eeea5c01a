//! A model as one ONNX graph of standard operators, from raw B, frequency and temperature to the loss and H.
//!
//! Inside the graph every tensor is `[batch, channel, time]`, with a length of one where an axis does not apply.

mod conditions;
mod graph;
mod wire;

use crate::OwnedModel;
use cahr_core::math::{OddRational, SATURATION, TANH, TANH_LIMIT};
use cahr_core::network::features::{CURVATURE_SCALE, SLOPE_BOUND, SLOPE_KNEE};
use cahr_core::network::{ENCODER, FILM, LN_LOSS_SCALE, OUTPUT, RECONSTRUCTION, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT};
use cahr_core::polarity::{LEAN_TOLERANCE, LEVEL_WEIGHT};
use cahr_core::range::Interval;
use cahr_core::signal::{SLOPE_SCALE, WINDOW};
use cahr_core::weights::Layer;
use cahr_core::{Info, SAMPLES, bias};
use graph::{Attribute, Axis, Graph, Value};

const CHANNEL: i64 = 1;
const TIME: i64 = 2;
const END: i64 = i64::MAX;

/// What the graph does and does not do. It is stored in the file too.
pub const DESCRIPTION: &str = "Ferrite core loss in W/m3 and H in A/m, from one period of B in T (1024 even samples), \
    the frequency in Hz and the temperature in degrees Celsius. The graph checks nothing: not the valid range in its \
    metadata, units, a DC offset, minor loops or ripple. It has no error band. If it has the optional input \
    bias_a_per_m, that changes the loss and not H; otherwise the loss is for no DC bias.";

/// The bytes of an ONNX file that computes the full path.
///
/// The inputs are `flux_t`, `frequency_hz`, `temperature_c` and, for a model with a bias section, an optional
/// `bias_a_per_m`. The outputs are `loss_w_per_m3` and `field_a_per_m`.
pub fn encode(model: &OwnedModel) -> Vec<u8> {
    let (graph, info, weights) = (Graph::default(), model.info(), &model.weights());
    let (per_row, per_sample) = ([Axis::Named("batch")], [Axis::Named("batch"), Axis::Fixed(SAMPLES)]);
    let flux_t = as_channel(graph.input("flux_t", &per_sample), SAMPLES);
    let frequency_hz = as_channel(graph.input("frequency_hz", &per_row), 1);
    let temperature_c = as_channel(graph.input("temperature_c", &per_row), 1);

    let (b, peak_t) = signal(flux_t);
    let polarity = polarity(b);
    let b = b * polarity;
    let (before, after) = (ahead(b, -4), ahead(b, 4));
    let slope = (after - before) * SLOPE_SCALE;
    let relative_peak = peak_t / info.scales.flux_t;
    let features = [
        b,
        slope * SLOPE_BOUND / (slope.map("Abs") + SLOPE_KNEE),
        ((after - b) - (b - before)) * CURVATURE_SCALE,
        rational(SATURATION, b),
        b * relative_peak,
    ];
    let conditions = conditions::conditions(&info.scales, [b, slope], [peak_t, frequency_hz, temperature_c]);
    let conditions = Value::join(CHANNEL, &conditions);

    let encoded = tanh(layer(ENCODER, weights, 4, Value::join(CHANNEL, &features)));
    let film = tanh(layer(FILM, weights, 1, conditions));
    let half = FILM.outputs as i64 / 2;
    let (gamma, beta) = (film.slice(CHANNEL, 0, half), film.slice(CHANNEL, half, END));
    let modulated = [encoded.slice(CHANNEL, 0, 1), encoded.slice(CHANNEL, 1, END) * (gamma * info.alpha + 1.0) + beta];
    let h = layer(OUTPUT, weights, 16, tanh(layer(RECONSTRUCTION, weights, 8, Value::join(CHANNEL, &modulated))));
    let field_scale_a_per_m = relative_peak * info.scales.field_a_per_m;

    // The mean of the eight phases' loops, each by the trapezoid rule.
    let area = over_time("ReduceMean", h * (ahead(b, 8) - ahead(b, -8))) * (SAMPLES as f32 / 16.0);
    let loop_loss = frequency_hz * field_scale_a_per_m * peak_t * area;
    let standardised = (loop_loss / info.scales.loss_w_per_m3).map("Log") * LN_LOSS_SCALE;
    let mut ln_factor = perceptron(&[RESIDUAL_HIDDEN, RESIDUAL_OUTPUT], weights, conditions, standardised);
    if let Some((section, weights)) = info.bias.zip(model.bias_weights()) {
        // Adding zeros spreads a single bias over the batch.
        let zeros = temperature_c * 0.0;
        let share =
            as_channel(graph.optional_input("bias_a_per_m", "one_or_batch"), 1).map("Abs") / section.max_a_per_m;
        let g = |input| perceptron(&bias::LAYERS, &weights, conditions, input);
        ln_factor = ln_factor + (g(share * share * 8.0 / (share * 3.0 + 1.0) + zeros) - g(zeros));
    }
    graph.output("loss_w_per_m3", &per_row, loop_loss * ln_factor.map("Exp"));
    graph.output("field_a_per_m", &per_sample, (h + b) * (field_scale_a_per_m * polarity));
    graph.into_model(DESCRIPTION, metadata(info))
}

fn metadata(info: &Info) -> impl Iterator<Item = (&'static str, String)> {
    let bias = Interval::new(0.0, info.bias.map_or(0.0, |bias| bias.max_a_per_m));
    let spans = [
        ("frequency_hz", info.range.frequency_hz),
        ("temperature_c", info.range.temperature_c),
        ("peak_flux_t", info.range.peak_flux_t),
        ("slew_t_per_s", info.range.slew_t_per_s),
        ("bias_a_per_m", bias),
    ];
    let spans = spans.map(|(name, span)| (name, format!("{} {}", span.min, span.max)));
    [("material", info.name.to_string())].into_iter().chain(spans)
}

/// The flux smoothed and scaled to ±1, and its peak after smoothing.
fn signal(flux_t: Value) -> (Value, Value) {
    let window: Vec<f32> = WINDOW[1..].iter().rev().chain(&WINDOW).copied().collect();
    let padded = wrapped(flux_t, WINDOW.len() - 1);
    let smooth = flux_t.graph.apply("Conv", &[padded, flux_t.graph.floats(&[1, 1, window.len()], window)], &[]);
    let low = over_time("ReduceMin", smooth);
    let peak_t = (over_time("ReduceMax", smooth) - low) * 0.5;
    ((smooth - (low + peak_t)) / peak_t, peak_t)
}

/// −1 if the signal leans backward, or else 1.
fn polarity(b: Value) -> Value {
    let change = ahead(b, 4) - ahead(b, -4);
    let (rise, fall) = (over_time("ReduceMax", change), over_time("ReduceMin", change).map("Neg"));
    let lean = (rise - fall) / (rise + fall) + over_time("ReduceMean", b) * LEVEL_WEIGHT;
    // The sign of zero is zero, so it takes a second one.
    ((lean + LEAN_TOLERANCE).map("Sign") + 0.5).map("Sign")
}

/// A circular convolution. A linear layer is one with a single tap.
fn layer<'g>(layer: Layer, weights: &[f32], dilation: usize, inputs: Value<'g>) -> Value<'g> {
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

/// Linear layers with tanh between them, on the conditions and one more input.
fn perceptron<'g>(layers: &[Layer], weights: &[f32], conditions: Value<'g>, extra: Value<'g>) -> Value<'g> {
    let first = layer(layers[0], weights, 1, Value::join(CHANNEL, &[conditions, extra]));
    layers[1..].iter().fold(first, |values, &next| layer(next, weights, 1, tanh(values)))
}

/// The model is defined with core's tanh. The true one differs by up to 6e-5 in every channel.
fn tanh(x: Value) -> Value {
    rational(TANH, x.graph.apply("Clip", &[x, x.graph.scalar(-TANH_LIMIT), x.graph.scalar(TANH_LIMIT)], &[]))
}

fn rational(OddRational { numerator: [p0, p1], denominator: [q0, q1, q2] }: OddRational, x: Value) -> Value {
    let z = x * x;
    x * ((z + p1) * z + p0) / ((z * q2 + q1) * z + q0)
}

fn as_channel<'g>(input: Value<'g>, samples: usize) -> Value<'g> {
    input.graph.apply("Reshape", &[input, input.graph.integers(&[-1, 1, samples as i64])], &[])
}

fn over_time<'g>(reduction: &str, x: Value<'g>) -> Value<'g> {
    x.graph.apply(reduction, &[x], &[Attribute::ListOfOne("axes", TIME)])
}

/// The value `steps` samples later in the period.
fn ahead(x: Value, steps: i64) -> Value {
    Value::join(TIME, &[x.slice(TIME, steps, END), x.slice(TIME, 0, steps)])
}

/// The period with `reach` samples of its neighbours on either side.
fn wrapped(x: Value, reach: usize) -> Value {
    Value::join(TIME, &[x.slice(TIME, -(reach as i64), END), x, x.slice(TIME, 0, reach as i64)])
}
