//! The network, from raw B to its own loss and H.

use super::conditions::conditions;
use super::graph::Value;
use super::operators::{CHANNEL, END, ahead, layer, over_time, rational, tanh, wrapped};
use cahr_core::math::SATURATION;
use cahr_core::network::features::{CURVATURE_SCALE, SLOPE_BOUND, SLOPE_KNEE};
use cahr_core::network::{
    ENCODER, FILM, LEAST_AREA, LN_LOSS_SCALE, OUTPUT, RECONSTRUCTION, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT,
};
use cahr_core::polarity::{LEAN_TOLERANCE, LEVEL_WEIGHT};
use cahr_core::signal::{SLOPE_SCALE, WINDOW};
use cahr_core::weights::Layer;
use cahr_core::{Info, SAMPLES};

/// The smoothed flux.
#[derive(Clone, Copy)]
pub(super) struct Signal<'g> {
    /// Moved and scaled to span ±1.
    pub b: Value<'g>,
    pub middle_t: Value<'g>,
    pub peak_t: Value<'g>,
}

pub(super) struct Output<'g> {
    pub ln_loss: Value<'g>,
    pub field_a_per_m: Value<'g>,
    pub conditions: Value<'g>,
}

pub(super) fn forward<'g>(
    info: &Info,
    weights: &[f32],
    Signal { b, peak_t, .. }: Signal<'g>,
    [frequency_hz, temperature_c]: [Value<'g>; 2],
) -> Output<'g> {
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
    let conditions = conditions(&info.scales, [b, slope], [peak_t, frequency_hz, temperature_c]);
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
    let loop_loss = frequency_hz * field_scale_a_per_m * peak_t * area.with("Max", LEAST_AREA);
    let standardised = (loop_loss / info.scales.loss_w_per_m3).map("Log") * LN_LOSS_SCALE;
    Output {
        ln_loss: loop_loss.map("Log")
            + conditioned(&[RESIDUAL_HIDDEN, RESIDUAL_OUTPUT], weights, conditions, standardised),
        field_a_per_m: (h + b) * (field_scale_a_per_m * polarity),
        conditions,
    }
}

/// Linear layers with tanh between them, on the conditions and one more input.
pub(super) fn conditioned<'g>(layers: &[Layer], weights: &[f32], conditions: Value<'g>, extra: Value<'g>) -> Value<'g> {
    let first = layer(layers[0], weights, 1, Value::join(CHANNEL, &[conditions, extra]));
    layers[1..].iter().fold(first, |values, &next| layer(next, weights, 1, tanh(values)))
}

pub(super) fn signal(flux_t: Value) -> Signal {
    let window: Vec<f32> = WINDOW[1..].iter().rev().chain(&WINDOW).copied().collect();
    let padded = wrapped(flux_t, WINDOW.len() - 1);
    let smooth = flux_t.graph.apply("Conv", &[padded, flux_t.graph.floats(&[1, 1, window.len()], window)], &[]);
    let low = over_time("ReduceMin", smooth);
    let peak_t = (over_time("ReduceMax", smooth) - low) * 0.5;
    Signal { b: (smooth - (low + peak_t)) / peak_t, middle_t: low + peak_t, peak_t }
}

/// −1 if the signal leans backward, or else 1.
fn polarity(b: Value) -> Value {
    let change = ahead(b, 4) - ahead(b, -4);
    let (rise, fall) = (over_time("ReduceMax", change), over_time("ReduceMin", change).map("Neg"));
    let lean = (rise - fall) / (rise + fall) + over_time("ReduceMean", b) * LEVEL_WEIGHT;
    // The sign of zero is zero, so it takes a second one.
    ((lean + LEAN_TOLERANCE).map("Sign") + 0.5).map("Sign")
}
