//! What a record's samples cannot show, and how far that widens the fit band.
//!
//! The rates were set on the seeded records of `tests/capture/population.rs`.

use cahr_model::statistics::{mean, quantile};

use super::integrate::SPARSE_SAMPLES;
use super::signal::{Signal, bounds, swing};

/// The half-width in ln P for each unit of [`Quality::slack`] in a voltage, if every cycle is sampled alike.
const VOLTAGE_RATE: f64 = 1.0;
/// The same for flux, whose samples are right and miss only the tips.
const FLUX_RATE: f64 = 0.6;
/// The half-width for noise on flux, for each share of the swing.
const FLUX_NOISE_RATE: f64 = 8.0;
/// A pause or a pulse of one step looks like an edge. That adds the square of this over the steps in a period.
const COARSE_STEPS: f64 = 5.5;
/// The half-width for each share that is cut off curves. Loss goes as about the power 2.6 of the swing, and so few
/// points show only two thirds of a curve's bend.
const CUT_OFF_RATE: f64 = 4.0;
/// Steps more unequal than this belong to an edge rather than a curve.
const MAX_STEP_RATIO: f64 = 8.0;
/// So low a quantile of third differences passes over corners. For white noise it is 1.72 times the RMS.
const QUIET: [f64; 2] = [0.3, 1.72];
/// A third difference has this many times the variance of white noise.
const THIRD_DIFFERENCE_GAIN: f64 = 20.0;
/// So it hardly ever reaches this many times the noise.
const EXPLAINED: f64 = 14.0;
/// Noise is judged on about this many places.
const PROBES: usize = 1 << 14;

/// What is known of the samples before any cycle is.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Quality {
    is_voltage: bool,
    /// The sum of squares of the flux that each edge of the voltage moves in one step.
    roughness: f64,
    /// The noise on flux, as an RMS.
    pub(super) noise: f64,
    /// The share of the swing that straight lines cut off a simulator's curves.
    cut_off: f64,
}

impl Quality {
    pub(super) fn of(Signal { time_s, values }: &Signal, step_s: Option<f64>, is_voltage: bool) -> Self {
        let none = Self { is_voltage, ..Self::default() };
        // A second difference of the voltage passes over curves, and sees each edge twice.
        match step_s {
            Some(step_s) if is_voltage => {
                let squares: f64 = values.array_windows().map(|[a, b, c]| (a - 2.0 * b + c) * (a - 2.0 * b + c)).sum();
                Self { roughness: 0.5 * squares * step_s * step_s, ..none }
            }
            Some(_) => {
                let noise = noise(values, |_| true);
                let beyond = |near| (third_difference(near) - EXPLAINED * noise).max(0.0);
                let squares: f64 = values.array_windows().map(beyond).map(|jump| jump * jump).sum();
                Self { roughness: 0.5 * squares, noise, ..none }
            }
            None if values.len() < SPARSE_SAMPLES => Self { cut_off: cut_off(time_s, values), ..none },
            None => none,
        }
    }

    /// How far one cycle's swing is off, as a share, if its edges are each a step off. The flux moves by `travel` in
    /// the whole record.
    pub(super) fn slack(&self, travel: f64, swing: f64) -> f64 {
        (2.0 * self.roughness / (travel * swing)).sqrt().min(1.0)
    }

    /// The half-width in ln P. `alike` is one if all cycles are sampled at the same phases, and less as they spread.
    pub(super) fn doubt(&self, slack: f64, swing: f64, alike: f64, period_steps: f64) -> f64 {
        let timing = slack * if self.is_voltage { VOLTAGE_RATE * alike } else { FLUX_RATE };
        let coarse = COARSE_STEPS / period_steps;
        timing + coarse * coarse + FLUX_NOISE_RATE * self.noise / swing + CUT_OFF_RATE * self.cut_off
    }
}

fn third_difference([a, b, c, d]: &[f64; 4]) -> f64 {
    (d - a - 3.0 * (c - b)).abs()
}

/// The RMS of the noise and the rounding on even samples, among those for which `counts` holds.
pub(super) fn noise(values: &[f64], counts: impl Fn(f64) -> bool) -> f64 {
    /// Differences below this share of the swing are the rounding of printed digits.
    const PRINTED: f64 = 2e-5;
    /// A converter has at least this many codes in the swing.
    const MIN_CODES: f64 = 12.0;
    let windows = values.array_windows().step_by((values.len() / PROBES) | 1);
    let sizes: Vec<f64> = windows.filter(|near| near.iter().all(|&x| counts(x))).map(third_difference).collect();
    // A quantile is coarse where the sizes are whole codes, so it only says which of them are noise.
    let most = EXPLAINED * quantile(sizes.iter().copied(), QUIET[0]) / QUIET[1];
    let squares = sizes.iter().filter(|&&size| size <= most).map(|size| size * size);
    let white = (mean(squares) / THIRD_DIFFERENCE_GAIN).sqrt().max(0.0);

    // A slow signal without noise climbs a staircase, on which most differences are zero and the rest one or two codes.
    let whole = swing(values);
    let moving = || sizes.iter().copied().filter(|&size| size > PRINTED * whole);
    let code = moving().fold(f64::INFINITY, f64::min);
    let is_in_codes = |size: &f64| (size / code - (size / code).round()).abs() < 0.1 && *size < 4.5 * code;
    let steps = moving().filter(is_in_codes).count();
    let is_staircase = code * MIN_CODES < whole && 2 * steps > moving().count() && steps as f64 > MIN_CODES;
    if is_staircase { white.max(code / MIN_CODES.sqrt()) } else { white }
}

/// Over how many samples the noise holds together, as it does when a scope samples faster than its probe responds.
///
/// Among samples further apart than that, noise is the same at every spacing. Ripple and corners are not.
pub(super) fn correlated_samples(values: &[f64]) -> usize {
    /// Spacings with no common factor, in quarters of the one that is tried.
    const SPACINGS: [usize; 5] = [4, 6, 9, 13, 19];
    /// The most by which noise differs between those, and the least by which it exceeds that between neighbours.
    const RATIOS: [f64; 2] = [1.3, 1.5];
    /// Enough places to find the noise within a few per cent.
    const PLACES: usize = 2000;
    let noise_at = |spacing: usize| {
        let places = (0..values.len() - 3 * spacing).step_by((values.len() / PLACES) | 1);
        quantile(places.map(|at| third_difference(&[0, 1, 2, 3].map(|n| values[at + n * spacing]))), QUIET[0])
    };
    if values.len() < PLACES {
        return 1;
    }
    let level = |count: usize| (count, bounds(SPACINGS.map(|quarters| noise_at(quarters * count / 4))));
    let even = [2, 4, 8, 16, 32, 64].into_iter().map(level).find(|(_, (least, most))| *most <= RATIOS[0] * least);
    even.filter(|(_, (least, _))| *least > RATIOS[1] * noise_at(1) && *least > 0.0).map_or(1, |(count, _)| count)
}

/// The area between a sparse signal's curves and its straight lines, over the area under those.
fn cut_off(time_s: &[f64], values: &[f64]) -> f64 {
    let step_s = |index: usize| time_s[index + 1] - time_s[index];
    let slope = |index: usize| (values[index + 1] - values[index]) / step_s(index);
    let curvature = |index: usize| {
        let (before_s, after_s) = (step_s(index - 1), step_s(index));
        let is_curve = before_s.max(after_s) < MAX_STEP_RATIO * before_s.min(after_s);
        if is_curve { 2.0 * (slope(index) - slope(index - 1)) / (before_s + after_s) } else { 0.0 }
    };
    let bends: Vec<f64> = (1..values.len() - 1).map(curvature).collect();
    // A trapezoid bends the same way twice, and only a curve does so three times.
    let missed = bends.array_windows().zip(2..).filter(|([a, b, c], _)| a * b > 0.0 && b * c > 0.0);
    let area = |([a, b, c], index): (&[f64; 3], usize)| {
        let (least, most) = bounds([a, b, c].map(|bend| bend.abs()));
        most.min(MAX_STEP_RATIO * least) * step_s(index) * step_s(index) * step_s(index) / 12.0
    };
    let whole_s = time_s[time_s.len() - 1] - time_s[0];
    let middles = || (0..values.len() - 1).map(|index| (step_s(index), 0.5 * (values[index] + values[index + 1])));
    let mean = middles().map(|(step_s, value)| step_s * value).sum::<f64>() / whole_s;
    let under: f64 = middles().map(|(step_s, value)| step_s * (value - mean).abs()).sum();
    let share = missed.map(area).sum::<f64>() / under;
    if share.is_finite() { share.min(1.0) } else { 0.0 }
}
