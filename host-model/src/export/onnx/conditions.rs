//! The eleven conditions, line for line as in `cahr_core::conditions`.

use super::graph::Value;
use super::operators::over_time;
use cahr_core::conditions::{CONDITIONS, Scales};
use std::f32::consts::FRAC_PI_2;

/// From the signal `b` and its slope over time, and three numbers for each row.
pub(super) fn conditions<'g>(
    scales: &Scales,
    [b, slope]: [Value<'g>; 2],
    [smooth_peak_t, frequency_hz, temperature_c]: [Value<'g>; 3],
) -> [Value<'g>; CONDITIONS] {
    let square = slope * slope;
    let moments = [square, square * slope, square * square, b, b * b].map(|term| over_time("ReduceMean", term));
    let [sharpness, slope_cubed, slope_fourth, level, level_squared] = moments;

    let variance = level_squared - level * level;
    let unlike_sine = (sharpness / (variance * (FRAC_PI_2 * FRAC_PI_2)) - 1.0) * 32.0;
    let per_square = sharpness.map("Reciprocal");
    let skew = slope_cubed * per_square;
    let sine = (unlike_sine * unlike_sine).with("Min", 20.0).map("Neg").map("Exp");
    let kurtosis = (slope_fourth * per_square * per_square).map("Log");
    let skew = (skew * skew * per_square + 0.05).map("Sqrt");

    let frequency = frequency_hz / scales.frequency_hz;
    let swing = smooth_peak_t / scales.flux_t;
    let slew = smooth_peak_t * 4.0 * frequency_hz * sharpness / scales.slew_t_per_s;
    [
        frequency.map("Log") * 1.5,
        (temperature_c - scales.temperature_c) * 0.04,
        sine - 0.25,
        kurtosis * 1.5 - 1.0,
        skew - 1.0,
        level_squared * 6.0 - 2.5,
        swing * 4.0 - 1.0,
        swing.map("Log") * 1.25 + 2.0,
        slew * 0.5 - 0.75,
        slew.map("Log"),
        frequency.map("Reciprocal") - 1.25,
    ]
}
