//! The period of a record that is too short for cycles to be counted.

use cahr_model::statistics::quantile;

use super::repeat::{self, STEPS};
use crate::capture::signal::{bounds, swing};
use crate::capture::trace::Trace;

/// How far the flux at the two ends of a single period may differ, as a share of the swing.
pub(in crate::capture) const CLOSED: f64 = 0.02;
/// Flux that would cover less than this share of its swing in the whole record is pausing.
const PAUSING: f64 = 0.2;
/// Flux within this share of the swing from an extreme has reached it.
const AT_EXTREME: f64 = 0.05;
/// Two passes through a level are the same one if their slopes differ by less than this share.
const SAME_SLOPE: f64 = 0.6;
/// Voltages a period apart differ by less than this share of their swing, unless an offset has moved the period.
const SAME_VOLTAGE: f64 = 3e-3;

/// The period, if the record holds a stretch with a corner or a curve in it twice.
pub(super) fn repeating_period_s(trace: &Trace) -> Option<f64> {
    let whole = trace.whole();
    repeat::find(&trace.resample(whole, STEPS)).map(|lag| lag / STEPS as f64 * whole.duration_s())
}

/// The period of a record in which nothing repeats: the time in which the flux returns to where it was.
/// A record of exactly one period gains its end point, if that is missing.
pub(super) fn closing_period_s(trace: &mut Trace) -> Option<f64> {
    const STEPS: usize = 256;
    /// Slopes are taken over this many steps, which noise does not hide.
    const REACH: usize = 8;
    let (whole, one) = (trace.whole(), trace.as_one_period());
    let flux = trace.resample(whole, STEPS);
    let slopes: Vec<f64> = flux.array_windows().map(|[a, b]| b - a).collect();
    let (end, end_slope) = (flux[STEPS], slopes[STEPS - 1]);
    let slope_to = |step: usize| (flux[step] - flux[step - REACH]) / REACH as f64;
    let pauses_at = |step: usize| (slope_to(step) * STEPS as f64).abs() < PAUSING * swing(&flux);

    let lead = (one.end_s - whole.end_s) / whole.duration_s() * STEPS as f64;
    let last_steps = [0.0, 0.5 * (end_slope + slopes[0]) * lead, end_slope * lead];
    let closes = last_steps.iter().any(|step| (end + step - flux[0]).abs() <= CLOSED * swing(&flux));
    // Half a sine also returns to its start, but with a kink that the rest of it lacks.
    let sharpest = slopes.array_windows().map(|[a, _, c]| (c - a).abs()).fold(0.0, f64::max);
    let is_smooth = (end_slope - slopes[0]).abs() <= 3.0 * sharpest;
    // Nothing shows how long a pause is that the record cuts at both ends.
    if closes && is_smooth && !(pauses_at(REACH) && pauses_at(STEPS)) {
        trace.wrap_around(one.end_s);
        return Some(one.duration_s());
    }

    // A sampled voltage may have come through a probe, whose offset would move the point at which the flux returns.
    let may_be_offset = trace.is_voltage && trace.step_s.is_some();
    if may_be_offset && trace.is_noisy {
        return None;
    }
    // Going back past both extremes, the flux passes its last value again, at the same slope.
    let (low, high) = bounds(flux.iter().copied());
    let last_near = |level: f64| flux.iter().rposition(|value| (value - level).abs() < AT_EXTREME * (high - low));
    let before_both = last_near(low)?.min(last_near(high)?);
    let step = (0..before_both).rfind(|&step| (flux[step] < end) != (flux[step + 1] < end))?;
    let start = step as f64 + (end - flux[step]) / slopes[step];
    let (slope, end_slope) = (slope_to((step + 1).max(REACH)), slope_to(STEPS));
    let period_s = (1.0 - start / STEPS as f64) * whole.duration_s();
    // Only a curve shows that there is no offset, by coming again a period later. A flat level would in any case.
    let mismatch = |step: usize| {
        let [from_s, to_s] = [step, step + 1].map(|step| whole.at(step as f64 / STEPS as f64) + period_s);
        (trace.at(to_s) - trace.at(from_s) - slopes[step]).abs()
    };
    let same = SAME_VOLTAGE * swing(&slopes);
    let is_proved = step > 0 && swing(&slopes[..step]) > same && quantile((0..step).map(mismatch), 0.5) <= same;
    let is_same_pass = !pauses_at(STEPS) && (slope - end_slope).abs() < SAME_SLOPE * end_slope.abs();
    (is_same_pass && (is_proved || !may_be_offset)).then_some(period_s)
}
