//! From a winding's voltage to the corners of its flux.

use cahr_model::statistics::mean;

use super::signal::{Signal, swing};
use super::trace::{Trace, Window};

/// A jump of this share of the whole swing, or more, is a switching edge.
const EDGE: f64 = 0.25;
/// The levels on both sides of an edge change by less than this share of it from one sample to the next.
const FLAT: f64 = 0.12;
/// How far a line may lie from the flux's parabola, as a share of the mean travel in a step.
const MAX_BULGE: f64 = 0.004;
/// The most lines for one step. That leaves 1/256 of the bulge.
const MAX_PIECES: f64 = 16.0;
/// A record with more samples than this is dense enough as it is.
pub(super) const SPARSE_SAMPLES: usize = 1 << 20;

/// Each of evenly spaced voltages holds for its step, which keeps the tips of the flux and the mean square of its slope.
///
/// One sample between two flat levels was taken during the edge, or averaged across it. It becomes a step at the
/// instant that keeps its volt-seconds.
pub(super) fn held(Signal { mut time_s, mut values }: Signal, step_s: f64) -> Signal {
    let (start_s, count, least_edge) = (time_s[0] - 0.5 * step_s, values.len(), EDGE * swing(&values));
    // Corners take the place of samples, and never overtake them.
    let (mut kept, mut sum, mut before, mut follows_edge) = (0, 0.0, [values[0]; 2], false);
    for index in 0..count {
        let [here, next, later] = [0, 1, 2].map(|ahead| values[(index + ahead).min(count - 1)]);
        let edge = next - before[1];
        let is_flat = |change: f64| change.abs() < FLAT * edge.abs();
        let is_mixed = edge.abs() > least_edge
            && is_flat(before[1] - before[0])
            && is_flat(later - next)
            && (FLAT..1.0 - FLAT).contains(&((next - here) / edge));
        if is_mixed || !follows_edge {
            let share = if is_mixed { (next - here) / edge } else { 0.0 };
            time_s[kept] = start_s + (index as f64 + share) * step_s;
            values[kept] = (sum + share * before[1]) * step_s;
            kept += 1;
        }
        (sum, before, follows_edge) = (sum + here, [before[1], here], is_mixed);
    }
    time_s.truncate(kept);
    values.truncate(kept);
    time_s.push(start_s + count as f64 * step_s);
    values.push(sum * step_s);
    Signal { time_s, values }
}

/// The mean swing of the flux in `count` periods from `start_s`, by [`held`].
pub(crate) fn mean_swing(voltage: Signal, step_s: f64, [start_s, period_s]: [f64; 2], count: usize) -> f64 {
    let Signal { time_s, values: flux } = held(voltage, step_s);
    let step_s = Some(step_s);
    let trace = Trace { time_s, flux, is_voltage: true, step_s, ends_on_its_start: false, is_noisy: false, tilt: 0.0 };
    let start_s = |period: usize| start_s + period as f64 * period_s;
    mean((0..count).map(|period| trace.swing(Window { start_s: start_s(period), end_s: start_s(period + 1) })))
}

/// A simulator's voltage is straight between its samples, so the flux is a parabola there.
pub(super) fn joined(signal: Signal) -> Signal {
    let Signal { time_s, mut values } = if signal.values.len() < SPARSE_SAMPLES { subdivided(&signal) } else { signal };
    let (mut sum, mut before) = (0.0, (time_s[0], values[0]));
    for (&time_s, value) in time_s.iter().zip(&mut values) {
        sum += (time_s - before.0) * 0.5 * (before.1 + *value);
        (before, *value) = ((time_s, *value), sum);
    }
    Signal { time_s, values }
}

fn subdivided(Signal { time_s, values }: &Signal) -> Signal {
    let steps = || time_s.windows(2).zip(values.windows(2)).map(|(t, v)| (t[0], t[1] - t[0], v[0], v[1] - v[0]));
    let travel: f64 = steps().map(|(_, step_s, volts, change)| step_s * (volts + 0.5 * change).abs()).sum();
    let allowed = MAX_BULGE * travel / values.len() as f64;
    let mut dense = Signal { time_s: vec![time_s[0]], values: vec![values[0]] };
    for (start_s, step_s, volts, change) in steps() {
        let pieces = ((change.abs() * step_s / (8.0 * allowed)).sqrt().ceil().clamp(1.0, MAX_PIECES) as usize).max(1);
        for share in (1..=pieces).map(|piece| piece as f64 / pieces as f64) {
            dense.time_s.push((start_s + share * step_s).max(dense.time_s[dense.time_s.len() - 1]));
            dense.values.push(volts + share * change);
        }
    }
    dense
}
