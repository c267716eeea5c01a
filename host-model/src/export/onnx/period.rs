//! From samples to one loop, as in core's `noise`, `period` and `loops`, and the loop that H is made to draw.

use super::graph::Value;
use super::network::Signal;
use super::operators::{TIME, ahead, if_above, over_time};
use cahr_core::SAMPLES;
use cahr_core::field::{REACH, TAPER};
use cahr_core::loops::LONGEST_PAUSES;
use cahr_core::noise::{BLUNTING, LEAST_THRESHOLD, PROBE_SEVENTHS, SLOPE_SAMPLES, STEP_GAIN, THRESHOLD_PER_DIFFERENCE};
use cahr_core::rows::COLUMNS;
use cahr_core::signal::LEAST_STEP;

/// The period taken as one loop. The last six are its form.
#[derive(Clone, Copy)]
pub(super) struct Whole<'g> {
    pub peak_t: Value<'g>,
    pub mean_t: Value<'g>,
    /// The largest magnitude of the flux density.
    pub reach_t: Value<'g>,
    pub time: Value<'g>,
    pub minor_travel: Value<'g>,
    pub root: Value<'g>,
    pub first: Value<'g>,
    pub second: Value<'g>,
    pub dwell: Value<'g>,
    pub asymmetry: Value<'g>,
    pub offset: Value<'g>,
}

fn threshold_t(flux_t: Value) -> Value {
    let differences = PROBE_SEVENTHS.map(|sevenths| {
        let start = (sevenths * (SAMPLES / 7)) as i64;
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|lag| flux_t.slice(TIME, start + lag, start + lag + COLUMNS as i64));
        ((a + e) - (b + d) * 4.0 + c * 6.0).map("Abs")
    });
    over_time("ReduceMean", flux_t.graph.apply("Min", &differences, &[])) * THRESHOLD_PER_DIFFERENCE
}

pub(super) fn whole<'g>(flux_t: Value<'g>, signal: Signal<'g>) -> Whole<'g> {
    let mean = |x| over_time("ReduceMean", x);
    let detail = (flux_t - signal.middle_t) / signal.peak_t - signal.b;
    let threshold_t = threshold_t(flux_t);
    let size = detail / (threshold_t / signal.peak_t).with("Max", LEAST_THRESHOLD);
    let fourth = (size * size) * (size * size);
    let b = signal.b + detail * (fourth / (fourth + 1.0));

    let (low, level) = (over_time("ReduceMin", b), mean(b));
    let peak = (over_time("ReduceMax", b) - low) * 0.5;
    // In units of a symmetric triangle's.
    let slope = (ahead(b, SLOPE_SAMPLES as i64) - b) * (SAMPLES / SLOPE_SAMPLES / 4) as f32 / peak;
    let steepness = slope.map("Abs");
    let offset = ((level - (low + peak)) / peak).map("Abs");
    let variance = mean((b - level) * (b - level)) / (peak * peak);
    let square = mean(slope * slope);
    let [root, first, second, dwell] = [
        mean(steepness * steepness.map("Sqrt")),
        square,
        mean(slope * slope * steepness),
        (variance + offset * offset * 0.5) * 3.0,
    ]
    .map(|moment| moment.with("Max", 0.25).map("Log"));
    let (cut, lean) = ((root - LONGEST_PAUSES).with("Max", 0.0), mean(slope * steepness) / square);
    let wide = (ahead(b, 2 * SLOPE_SAMPLES as i64) - b) * (SAMPLES / SLOPE_SAMPLES / 8) as f32 / peak;
    let blunting = (mean(wide * wide) / square * -1.0 + (1.0 - BLUNTING[0])).with("Max", 0.0);
    let swing_t = over_time("ReduceMax", flux_t) - over_time("ReduceMin", flux_t);
    let step_t =
        ((ahead(flux_t, 1) - flux_t).map("Abs") - (threshold_t + swing_t * (0.5 * LEAST_STEP))).with("Max", 0.0);
    let step = step_t * (SAMPLES / 4) as f32 / (peak * signal.peak_t);
    let faster =
        flux_t.graph.apply("Max", &[blunting * BLUNTING[1] + 1.0, mean(step * step) * STEP_GAIN / square], &[]);
    Whole {
        peak_t: peak * signal.peak_t,
        mean_t: signal.middle_t + level * signal.peak_t,
        reach_t: (signal.middle_t + (low + peak) * signal.peak_t).map("Abs") + peak * signal.peak_t,
        time: (cut * -2.0).map("Exp") / faster,
        minor_travel: mean(steepness) - 1.0,
        root: root - cut,
        first: first - cut * 2.0,
        second: second - cut * 4.0,
        dwell,
        asymmetry: lean * lean,
        offset,
    }
}

/// H, changed as in core's `field` so that its loop encloses `energy_j_per_m3`.
pub(super) fn enclose<'g>(
    flux_t: Value<'g>,
    middle_t: Value<'g>,
    field: Value<'g>,
    energy_j_per_m3: Value<'g>,
) -> Value<'g> {
    let dot = |left: Value<'g>, right: Value<'g>| over_time("ReduceMean", left * right);
    let peak_t = (over_time("ReduceMax", flux_t) - over_time("ReduceMin", flux_t)) * 0.5;
    let b = (flux_t - middle_t) / peak_t;
    let change = |reach: usize| ahead(b, reach as i64) - ahead(b, -(reach as i64));
    let (step, wide) = (change(1), change(REACH));
    let (found, wanted) = (dot(field, step), energy_j_per_m3 / peak_t * (2.0 / SAMPLES as f32));
    let chord = b * (dot(field, b) / dot(b, b));
    let coercive =
        wide / (wide.map("Abs") + (4 * REACH) as f32 / SAMPLES as f32) * ((b * b).with("Min", 1.0) * -TAPER + 1.0);
    let widened = field + coercive * ((wanted - found) / dot(coercive, step));
    if_above(found - wanted, 0.0, chord + (field - chord) * (wanted / found), widened)
}
