//! A model as one ONNX graph of standard operators, from raw B, frequency and temperature to the loss and H.

mod compact;
mod conditions;
mod graph;
mod network;
mod operators;
mod period;
mod wire;

use crate::store::OwnedModel;
use cahr_core::SAMPLES;
use cahr_core::compact::SPLIT_TRAVEL;
use cahr_core::compact::site::WARMTH_K;
use cahr_core::compact::table::Table;
use cahr_core::model::{DISTANT_LEEWAY, HALF_LEEWAY_DISTANCE};
use cahr_core::range::Interval;
use cahr_core::signal::LEAST_PEAK_T;
use cahr_core::version_1::BIAS_LAYERS;
use graph::{Axis, Graph, Value};
use network::Signal;
use operators::{as_channel, if_above, over_time, tanh};

/// What the graph does and does not do. It is stored in the file too.
pub const DESCRIPTION: &str = "Ferrite core loss in W/m3 and H in A/m, from one period of B in T (1024 even samples), \
    the frequency in Hz, the temperature in degrees Celsius and, if the graph has that optional input, the DC bias in \
    A/m. The graph cannot split minor loops: where they add more than 1 % to the flux travelled, the results are NaN, \
    as they are for saturation and for input that is not finite. It checks nothing else: not the valid range in its \
    metadata, units, or how much of B is noise. It has no bands. The graph of a version 1 model does not check \
    saturation either, ignores a DC offset, and is right only for sines, triangles and trapezoids.";

/// The bytes of an ONNX file that computes the full path.
///
/// The inputs are `flux_t`, `frequency_hz`, `temperature_c` and, unless it is a version 1 model without a bias section,
/// an optional `bias_a_per_m`. The outputs are `loss_w_per_m3` and `field_a_per_m`.
pub fn encode(model: &OwnedModel) -> Vec<u8> {
    let graph = Graph::default();
    let (per_row, per_sample) = ([Axis::Named("batch")], [Axis::Named("batch"), Axis::Fixed(SAMPLES)]);
    let flux_t = as_channel(graph.input("flux_t", &per_sample), SAMPLES);
    let frequency_hz = as_channel(graph.input("frequency_hz", &per_row), 1);
    let temperature_c = as_channel(graph.input("temperature_c", &per_row), 1);
    // Adding zeros spreads a single bias over the batch.
    let bias_a_per_m = || as_channel(graph.optional_input("bias_a_per_m", "one_or_batch"), 1) + temperature_c * 0.0;

    let signal = network::signal(flux_t);
    let whole = period::whole(flux_t, signal);
    let (ln_loss, field_a_per_m) = match model.compact() {
        Some(compact) => held(model, compact.table(), signal, &whole, [frequency_hz, temperature_c, bias_a_per_m()]),
        None => of_version_1(model, signal, [frequency_hz, temperature_c], bias_a_per_m),
    };
    let is_whole = whole.minor_travel * -1.0 + SPLIT_TRAVEL.min;
    let loss_w_per_m3 = if_above(is_whole, 0.0, ln_loss.map("Exp"), graph.scalar(f32::NAN));
    let field_a_per_m = period::enclose(flux_t, signal.middle_t, field_a_per_m, loss_w_per_m3 / frequency_hz);
    // No flux is no loss. Runtimes differ on whether Min and Max pass a NaN on, so a sum carries it to the results.
    let swing_t = over_time("ReduceMax", flux_t) - over_time("ReduceMin", flux_t);
    let spoiled = (over_time("ReduceMean", flux_t) + frequency_hz + temperature_c) * 0.0;
    let [loss_w_per_m3, field_a_per_m] =
        [loss_w_per_m3, field_a_per_m].map(|result| if_above(swing_t, 2.0 * LEAST_PEAK_T, result, spoiled) + spoiled);
    graph.output("loss_w_per_m3", &per_row, loss_w_per_m3);
    graph.output("field_a_per_m", &per_sample, field_a_per_m);
    graph.into_model(DESCRIPTION, metadata(model))
}

/// ln P and H of the network, run at the nearest fitted site and held near the compact model.
fn held<'g>(
    model: &OwnedModel,
    table: &Table,
    signal: Signal<'g>,
    whole: &period::Whole<'g>,
    point: [Value<'g>; 3],
) -> (Value<'g>, Value<'g>) {
    let ([frequency_hz, temperature_c, bias_a_per_m], scored) = (point, compact::score(table, whole, point));
    let [pace, size, warmth] = scored.to_fitted;
    let (larger, fitted_c) = (size.map("Exp"), temperature_c + warmth * WARMTH_K);
    let scaled = Signal { peak_t: signal.peak_t * larger, ..signal };
    let output = network::forward(model.info(), &model.weights(), scaled, [frequency_hz * pace.map("Exp"), fitted_c]);
    let nearness = (scored.distance / HALF_LEEWAY_DISTANCE + 1.0).map("Reciprocal");
    let leeway = (nearness * (1.0 - DISTANT_LEEWAY) + DISTANT_LEEWAY) * table.law.leeway.get();
    let permeability = |at_c| compact::at_temperature(&table.limits.permeability, None, at_c);
    let ln_loss = scored.ln_fitted + scored.ln_additions + leeway * tanh((output.ln_loss - scored.ln_fitted) / leeway);
    (
        if_above(scored.reach, 1.0, leeway.graph.scalar(f32::NAN), ln_loss + bias_a_per_m * 0.0),
        output.field_a_per_m * (permeability(fitted_c) / permeability(temperature_c) / larger),
    )
}

/// ln P and H of the network alone, with its bias section if it has one.
fn of_version_1<'g>(
    model: &OwnedModel,
    signal: Signal<'g>,
    point: [Value<'g>; 2],
    bias_a_per_m: impl Fn() -> Value<'g>,
) -> (Value<'g>, Value<'g>) {
    let output = network::forward(model.info(), &model.weights(), signal, point);
    let Some((range, weights)) = model.info().bias.zip(model.bias_weights()) else {
        return (output.ln_loss, output.field_a_per_m);
    };
    let share = bias_a_per_m().map("Abs") / range.max_a_per_m;
    let g = |input| network::conditioned(&BIAS_LAYERS, &weights, output.conditions, input);
    (output.ln_loss + (g(share * share * 8.0 / (share * 3.0 + 1.0)) - g(share * 0.0)), output.field_a_per_m)
}

fn metadata(model: &OwnedModel) -> impl Iterator<Item = (&'static str, String)> + use<> {
    let info = model.info();
    // With a compact model, only saturation limits the bias.
    let measured_a_per_m = info.bias.map_or(0.0, |bias| bias.max_a_per_m);
    let bias = Interval::new(0.0, if model.compact().is_some() { f32::INFINITY } else { measured_a_per_m });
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
