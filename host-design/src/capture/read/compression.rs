//! Restores the curves that LTspice's compression leaves as three points.
//!
//! Straight lines between those points would cut every crest of a sine, and take some per cent off its integral.

use crate::capture::signal::{Signal, swing};

/// Each step of a curve is cut into this many, which leaves a sixty-fourth of the error of one straight line.
const PIECES: usize = 8;
/// Steps more unequal than this belong to an edge, across which a parabola would swing far out.
const MAX_STEP_RATIO: f64 = 8.0;
/// The furthest that a curve may lie from the straight line, as a share of the swing. A jump gives 1/8, and a sine at
/// eight points to a period 1/27.
const MAX_BULGE: f64 = 0.06;

/// Adds samples on the parabola through each sample in `on_curve` and its two neighbours.
pub(super) fn restore_curves(signal: Signal, on_curve: &[usize], max_samples: usize) -> Signal {
    let Signal { time_s, values } = &signal;
    // A record that is too long for this is far denser than compression leaves one.
    if on_curve.is_empty() || values.len() + 2 * PIECES * on_curve.len() > max_samples {
        return signal;
    }
    let most = MAX_BULGE * swing(values);
    let curvature_at = |middle: usize| {
        on_curve.binary_search(&middle).ok().filter(|_| (1..values.len() - 1).contains(&middle))?;
        let [before_s, after_s] = [middle - 1, middle].map(|at| time_s[at + 1] - time_s[at]);
        let slopes =
            [(values[middle] - values[middle - 1]) / before_s, (values[middle + 1] - values[middle]) / after_s];
        let curvature = (slopes[1] - slopes[0]) / (before_s + after_s);
        let (short_s, long_s) = (before_s.min(after_s), before_s.max(after_s));
        (long_s < MAX_STEP_RATIO * short_s && 0.25 * long_s * long_s * curvature.abs() <= most).then_some(curvature)
    };
    let mut restored = Signal::default();
    for at in 0..values.len() {
        restored.time_s.push(time_s[at]);
        restored.values.push(values[at]);
        let Some(curvature) = curvature_at(at).or_else(|| curvature_at(at + 1)) else { continue };
        let step_s = time_s[at + 1] - time_s[at];
        for share in (1..PIECES).map(|piece| piece as f64 / PIECES as f64) {
            let bulge = curvature * step_s * step_s * share * (share - 1.0);
            restored.time_s.push(time_s[at] + share * step_s);
            restored.values.push(values[at] + share * (values[at + 1] - values[at]) + bulge);
        }
    }
    restored
}
