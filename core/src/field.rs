//! Makes the loop that H draws enclose the loss.
//!
//! The loss also takes in the bound on the network, the trend beyond the measurements and the DC bias. A loop that is
//! too wide is narrowed towards its chord, and one that is too narrow gains a coercive field.

use crate::lanes::{Lanes, expected};
use crate::point::SAMPLES;

/// How much of the coercive field is gone at the tips, where a loop closes.
pub const TAPER: f32 = 0.8;

/// On the full path the coercive field follows the change of B from this many samples before to as many after, which
/// rounds its steps off. On the fast path it is one.
pub const REACH: usize = 4;

/// The length of each of the two buffers that [`enclose`] needs.
pub const BUFFER: usize = SAMPLES + 2 * REACH;

/// The dot product, in sixteen partial sums so that it vectorises and every target adds alike.
#[inline(never)]
fn dot(left: &[f32], right: &[f32]) -> f32 {
    let mut sums = [0.0; 16];
    for (left, right) in left.as_chunks::<16>().0.iter().zip(right.as_chunks::<16>().0) {
        for ((sum, left), right) in sums.iter_mut().zip(left).zip(right) {
            *sum += left * right;
        }
    }
    sums.iter().fold(0.0, |total, sum| total + sum)
}

/// What [`enclose`] is to make of a field.
#[derive(Clone, Copy, Debug)]
pub struct Enclosure {
    /// The middle of the swing of B.
    pub middle_t: f32,
    /// Half that swing.
    pub peak_t: f32,
    /// A factor on H, applied first.
    pub gain: f32,
    /// What ∮ H dB must be.
    pub energy_j_per_m3: f32,
}

/// Changes `field_a_per_m`, which has 1024 or 128 samples, so that its loop with `flux_t` has the given area.
///
/// `None` if B has no loop at the field's samples.
pub fn enclose(
    flux_t: &[f32; SAMPLES],
    field_a_per_m: &mut [f32],
    Enclosure { middle_t, peak_t, gain, energy_j_per_m3 }: Enclosure,
    [b, other]: [&mut [f32; BUFFER]; 2],
) -> Option<()> {
    let count = field_a_per_m.len().min(SAMPLES);
    let (step, reach) = if count == SAMPLES { (1, REACH) } else { (SAMPLES / count.max(1), 1) };
    let per_peak = 1.0 / peak_t;
    let scaled = |flux_t: &f32| (flux_t - middle_t) * per_peak;
    if step == 1 {
        b[REACH..].iter_mut().zip(flux_t).for_each(|(b, flux_t)| *b = scaled(flux_t));
    } else {
        b[REACH..].iter_mut().zip(flux_t.iter().step_by(step.max(1))).for_each(|(b, flux_t)| *b = scaled(flux_t));
    }
    for pad in 0..REACH {
        (b[pad], b[count + REACH + pad]) = (b[count + pad], b[REACH + pad]);
    }
    let shifted = |by: usize| expected(b.get(by..)?.get(..count));
    let (here, other) = (shifted(REACH)?, expected(other.get_mut(..count))?);
    for ((change, after), before) in other.iter_mut().zip(shifted(REACH + 1)?).zip(shifted(REACH - 1)?) {
        *change = after - before;
    }
    // Twice the area, by the trapezoid rule, in units of the peak.
    let (found, wanted) = (dot(field_a_per_m, other) * gain, 2.0 * energy_j_per_m3 * per_peak);

    let (keep, add, addend) = if found > wanted {
        let keep = wanted / found;
        (keep, (1.0 - keep) * gain * dot(field_a_per_m, here) / dot(here, here), here)
    } else {
        // Half a symmetric triangle's change, at which the coercive field is half grown.
        let knee = 4.0 * reach as f32 / count as f32;
        for (((coercive, after), before), b) in
            other.iter_mut().zip(shifted(REACH + reach)?).zip(shifted(REACH - reach)?).zip(here)
        {
            let change = after - before;
            *coercive = change / (change.abs() + knee) * (1.0 - TAPER * (b * b).lesser(1.0));
        }
        let area = dot(other, shifted(REACH + 1)?) - dot(other, shifted(REACH - 1)?);
        (1.0, (area > 0.0).then(|| (wanted - found) / area)?, &*other)
    };
    let keep = keep * gain;
    field_a_per_m.iter_mut().zip(addend).for_each(|(field, addend)| *field = *field * keep + addend * add);
    (keep + add).is_finite().then_some(())
}
