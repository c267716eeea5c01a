//! Makes the loop that H draws enclose the loss.

use super::Real;
use crate::at;
use cahr_core::field::{REACH, TAPER};

/// The dot product, in sixteen partial sums.
fn dot(left: &[Real], right: &[Real]) -> Real {
    let partial = |lane: usize| (lane..left.len()).step_by(16).fold(0.0, |sum, n| sum + left[n] * right[n]);
    (0..16).fold(0.0, |sum, lane| sum + partial(lane))
}

/// `field` times `gain`, changed so that twice the area of its loop with `b` is `wanted`.
pub fn enclose(b: &[Real], field: &[Real], gain: Real, wanted: Real) -> Vec<Real> {
    let count = b.len() as isize;
    let shifted = |by: isize| (0..count).map(|n| at(b, n + by)).collect::<Vec<_>>();
    let change = |reach: isize| (0..count).map(|n| at(b, n + reach) - at(b, n - reach)).collect::<Vec<_>>();
    let blend = |keep: Real, addend: &[Real], add: Real| {
        field.iter().zip(addend).map(|(field, addend)| field * (keep * gain) + addend * add).collect()
    };
    let found = dot(field, &change(1)) * gain;
    if found > wanted {
        // Too wide: narrow it towards its chord.
        let keep = wanted / found;
        return blend(keep, b, (1.0 - keep) * gain * dot(field, b) / dot(b, b));
    }
    // Too narrow: add a coercive field, which follows the direction of b and tapers towards the tips.
    let reach = if count == 1024 { REACH as isize } else { 1 };
    let knee = 4.0 * reach as Real / count as Real;
    let coercive = |(step, b): (&Real, &Real)| step / (step.abs() + knee) * (1.0 - TAPER as Real * (b * b).min(1.0));
    let coercive: Vec<_> = change(reach).iter().zip(b).map(coercive).collect();
    blend(1.0, &coercive, (wanted - found) / (dot(&coercive, &shifted(1)) - dot(&coercive, &shifted(-1))))
}
