//! The period of a record that is too short for cycles to be counted.

use super::repeat::{self, STEPS};
use crate::capture::signal::{bounds, median, noise_rms, swing};
use crate::capture::trace::Trace;

/// How far the flux at the two ends of a single period may differ, as a share of the swing.
const CLOSED: f64 = 0.02;

/// The period, if the record holds a stretch with a corner or a curve in it twice.
pub(super) fn repeating_period_s(trace: &Trace) -> Option<f64> {
    let whole = trace.whole();
    repeat::find(&trace.resample(whole, STEPS)).map(|lag| lag / STEPS as f64 * whole.duration_s())
}

/// The period of a record in which nothing repeats: the time in which the flux returns to where it was.
/// A record of exactly one period gains its end point, if that is missing.
pub(super) fn closing_period_s(trace: &mut Trace) -> Option<f64> {
    const STEPS: usize = 256;
    const REACH: usize = 8;
    let whole = trace.whole();
    let flux = trace.resample(whole, STEPS);
    let slopes: Vec<f64> = flux.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let (end, end_slope) = (flux[STEPS], slopes[STEPS - 1]);

    // Half a sine also returns to its start, but with a kink that the rest of it lacks.
    let sharpest = slopes.windows(3).map(|three| (three[2] - three[0]).abs()).fold(0.0, f64::max);
    let missing_s = trace.missing_step_s();
    let lead = missing_s.unwrap_or(0.0) / whole.duration_s() * STEPS as f64;
    let last_steps = [0.0, 0.5 * (end_slope + slopes[0]) * lead, end_slope * lead];
    let closes = last_steps.iter().any(|step| (end + step - flux[0]).abs() <= CLOSED * swing(&flux));
    // Slopes over a few steps, which noise does not hide.
    let slope_to = |step: usize| (flux[step] - flux[step - REACH]) / REACH as f64;
    // Nothing shows how long a pause is that the record cuts at both ends.
    let pauses_at = |step: usize| (slope_to(step) * STEPS as f64).abs() < 0.2 * swing(&flux);
    let cuts_a_pause = pauses_at(REACH) && pauses_at(STEPS);
    if closes && !cuts_a_pause && (end_slope - slopes[0]).abs() <= 3.0 * sharpest {
        missing_s.inspect(|&step_s| trace.wrap_around(step_s));
        return Some(trace.whole().duration_s());
    }

    // A noisy voltage came through a probe, whose unknown offset would move the point at which the flux returns.
    if trace.volts.as_ref().is_some_and(|volts| trace.step_s.is_some() && noise_rms(volts) > 1e-3 * swing(volts)) {
        return None;
    }
    // Going back past both extremes, the flux passes its last value again, at the same slope.
    let (low, high) = bounds(flux.iter().copied());
    let last_near = |level: f64| flux.iter().rposition(|value| (value - level).abs() < 0.05 * (high - low));
    let before_both = last_near(low)?.min(last_near(high)?);
    let step = (0..before_both).rfind(|&step| (flux[step] < end) != (flux[step + 1] < end))?;
    let start = step as f64 + (end - flux[step]) / slopes[step];
    let (slope, end_slope) = (slope_to((step + 1).max(REACH)), slope_to(STEPS));
    let period_s = (1.0 - start / STEPS as f64) * whole.duration_s();
    // An offset has moved that point if the part before it is not what comes a period later.
    let mismatch = |step: usize| {
        let [from_s, to_s] = [step, step + 1].map(|step| whole.at(step as f64 / STEPS as f64) + period_s);
        (trace.at(to_s) - trace.at(from_s) - slopes[step]).abs()
    };
    let is_moved = trace.volts.is_some()
        && trace.step_s.is_some()
        && median((0..step).map(mismatch)).is_some_and(|usual| usual > 3e-3 * swing(&slopes));
    (!is_moved && !pauses_at(STEPS) && (slope - end_slope).abs() < 0.6 * end_slope.abs()).then_some(period_s)
}
