//! One signal as it was recorded, before any period is known.

use cahr_model::statistics;

/// The most samples that are read from one file. A longer one is refused before it has taken 1 GB.
pub const MAX_SAMPLES: usize = 32_000_000;

/// Far beyond any volt, tesla or second, and small enough that no sum of products or slope overflows.
const MAX_MAGNITUDE: f64 = 1e15;

/// Fewer samples than this may be a drawing whose corners happen to lie near a grid.
const MIN_RESPACED_SAMPLES: usize = 64;
/// Steps that differ by less than this share are even as they are.
const EVEN_STEPS: f64 = 0.01;
/// A rounded time is within half its last digit of the true one; the rest is for the error of the fitted line.
const ROUNDING_DIGITS: f64 = 0.6;
/// The mean change between samples, as a share of the swing, above which they are corners rather than a sampling.
const MAX_SAMPLED_CHANGE: f64 = 0.22;
/// How many times are looked at to learn how many digits they were written with.
const DIGIT_SAMPLES: usize = 500;

/// Finite values, with times that never decrease or with no times at all.
#[derive(Debug, Default)]
pub(crate) struct Signal {
    /// Empty for a bare period.
    pub(crate) time_s: Vec<f64>,
    pub(crate) values: Vec<f64>,
}

impl Signal {
    /// Takes samples from memory.
    pub(crate) fn from_samples(time_s: Option<&[f64]>, values: &[f64]) -> Result<Self, String> {
        if let Some(time_s) = time_s.filter(|time_s| time_s.len() != values.len()) {
            return Err(format!("there are {} times, but {} values", time_s.len(), values.len()));
        }
        let mut signal = Self::default();
        for (index, &value) in values.iter().enumerate() {
            signal
                .push(time_s.map(|time_s| time_s[index]), value)
                .map_err(|cause| format!("sample {index}: {cause}"))?;
        }
        signal.respace_rounded_times();
        Ok(signal)
    }

    /// Adds a sample, or says why it cannot follow the others.
    #[inline]
    pub(crate) fn push(&mut self, time_s: Option<f64>, value: f64) -> Result<(), String> {
        if let Some(bad) = [time_s.unwrap_or(0.0), value].into_iter().find(|x| x.is_nan() || x.abs() > MAX_MAGNITUDE) {
            return Err(format!("{bad:e} is not a usable number"));
        }
        if self.values.len() == MAX_SAMPLES {
            return Err(format!("more samples than the limit of {MAX_SAMPLES}"));
        }
        if let Some(time_s) = time_s {
            let before_s = self.time_s.last().copied().unwrap_or(time_s);
            // The two times of a switching event can differ in their last digit, either way.
            if time_s < before_s - 1e-14 * before_s.abs() {
                return Err(format!(
                    "time goes back from {before_s:e} s to {time_s:e} s; a record must hold one run, in order of time"
                ));
            }
            self.time_s.push(time_s.max(before_s));
        }
        self.values.push(value);
        Ok(())
    }

    /// The time between samples, if it is the same throughout.
    pub(crate) fn even_step_s(&self) -> Option<f64> {
        let step_s = (self.time_s.last()? - self.time_s.first()?) / (self.time_s.len() - 1) as f64;
        let is_even = |pair: &[f64]| (pair[1] - pair[0] - step_s).abs() <= EVEN_STEPS * step_s;
        (step_s > 0.0 && self.time_s.windows(2).all(is_even)).then_some(step_s)
    }

    /// Makes the steps even, if they are uneven only because the times were written with too few digits.
    pub(crate) fn respace_rounded_times(&mut self) {
        let (time_s, count) = (&self.time_s, self.time_s.len());
        if count < MIN_RESPACED_SAMPLES || self.even_step_s().is_some() {
            return;
        }
        let Some(line) = even_times(time_s) else { return };
        let allowed_s = ROUNDING_DIGITS * resolution(time_s);
        if time_s.iter().enumerate().all(|(index, time_s)| (time_s - line(index)).abs() <= allowed_s)
            && self.is_sampled()
        {
            self.time_s.iter_mut().enumerate().for_each(|(index, time_s)| *time_s = line(index));
        }
    }

    /// False for a list of corners, whose values jump from one sample to the next or where a time repeats.
    fn is_sampled(&self) -> bool {
        let most = MAX_SAMPLED_CHANGE * swing(&self.values);
        let is_gentle = |only_repeats: bool| {
            let steps = self.time_s.windows(2).zip(self.values.windows(2));
            let changes = steps.filter(|(time_s, _)| !only_repeats || time_s[0] == time_s[1]);
            changes.map(|(_, values)| most - (values[1] - values[0]).abs()).sum::<f64>() >= 0.0
        };
        is_gentle(false) && is_gentle(true)
    }
}

/// The straight line through the places where the written time changes, at which rounding hides least.
fn even_times(time_s: &[f64]) -> Option<impl Fn(usize) -> f64 + use<>> {
    let changes = || {
        let changes = time_s.windows(2).enumerate().filter(|(_, pair)| pair[1] > pair[0]);
        changes.map(|(index, pair)| (index as f64 + 0.5, 0.5 * (pair[0] + pair[1]) - time_s[0]))
    };
    let (count, x, y) = changes().fold((0.0, 0.0, 0.0), |sums, (x, y)| (sums.0 + 1.0, sums.1 + x, sums.2 + y));
    let (centre, centre_s) = (x / count, y / count);
    let (xx, xy) =
        changes().fold((0.0, 0.0), |(xx, xy), (x, y)| (xx + (x - centre).powi(2), xy + (x - centre) * (y - centre_s)));
    let (step_s, at_centre_s) = (xy / xx, time_s[0] + centre_s);
    step_s.is_normal().then_some(move |index: usize| at_centre_s + step_s * (index as f64 - centre))
}

/// The size of the last digit of the largest time, in decimal or in single precision, whichever is coarser.
fn resolution(time_s: &[f64]) -> f64 {
    /// More than any instrument that rounds its times writes.
    const MAX_DIGITS: i32 = 11;
    let decade = |time_s: f64| libm::pow(10.0, libm::log10(time_s.abs() * (1.0 - 1e-12)).floor());
    let digits = |&time_s: &f64| {
        let is_whole = |digits: &i32| {
            let scaled = time_s / decade(time_s) * 10_f64.powi(digits - 1);
            (scaled - scaled.round()).abs() < 1e-14 * scaled.abs()
        };
        (1..MAX_DIGITS).find(is_whole).unwrap_or(MAX_DIGITS)
    };
    let some = time_s.iter().step_by((time_s.len() / DIGIT_SAMPLES) | 1).filter(|time_s| **time_s != 0.0);
    let largest_s = time_s[0].abs().max(time_s[time_s.len() - 1].abs());
    let decimal_s = decade(largest_s) * 10_f64.powi(1 - some.map(digits).max().unwrap_or(MAX_DIGITS));
    decimal_s.max(largest_s * f64::from(f32::EPSILON))
}

/// The least and the greatest value.
pub(crate) fn bounds(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
}

/// The greatest value minus the least.
pub(crate) fn swing(values: &[f64]) -> f64 {
    let (low, high) = bounds(values.iter().copied());
    high - low
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    statistics::mean(values.iter().copied())
}

/// Whether the last of one period's evenly spaced samples is the first again.
pub(crate) fn ends_on_its_start(values: &[f64], is_voltage: bool) -> bool {
    let [first, .., before, last] = *values else { return false };
    let mismatch = (last - first).abs();
    if mismatch < 0.05 * (last - before).abs() {
        return true;
    }
    // On a plateau the neighbours say nothing, but a voltage balances better without a doubled sample.
    let sum: f64 = values.iter().sum();
    is_voltage && mismatch <= 1e-6 * first.abs() && (sum - last).abs() < sum.abs()
}

/// The noise on evenly spaced samples.
///
/// Third differences ignore slopes and gentle curves, and their median ignores edges. It is 3 σ for white noise.
pub(crate) fn noise_rms(values: &[f64]) -> f64 {
    let third = |x: &[f64]| (x[3] - 3.0 * x[2] + 3.0 * x[1] - x[0]).abs();
    statistics::quantile(values.windows(4).step_by((values.len() >> 16) | 1).map(third), 0.5).max(0.0) / 3.0
}

/// The share of evenly spaced samples that lie on a scope's rail, of those for which `counts` holds.
///
/// A rail is an extreme at which the signal stands exactly still, although it never does so elsewhere.
pub(crate) fn clipped_share(values: &[f64], counts: impl Fn(usize) -> bool) -> f64 {
    /// Two equal samples can straddle a crest.
    const MIN_RUN: usize = 3;
    /// The top code of a quantised crest holds up to 2.4 times the samples of the next.
    const MIN_PILE_UP: usize = 3;
    /// With fewer samples between the extremes, they are the edges of a square wave.
    const MIN_BETWEEN: f64 = 0.2;
    /// A quiet level that flickers between two codes moves half the time.
    const MIN_MOVING: f64 = 0.7;
    let (low, high) = bounds(values.iter().copied());
    let is_between = |value: f64| low < value && value < high;
    let (next_low, next_high) = bounds(values.iter().copied().filter(|&value| is_between(value)));
    let (mut still, mut counted, mut runs) = (0, 0, 0);
    for (rail, next) in [(low, next_low), (high, next_high)] {
        let count = |level: f64| values.iter().filter(|&&value| value == level).count();
        if count(rail) <= MIN_PILE_UP * count(next) {
            continue;
        }
        let mut start = 0;
        for run in values.chunk_by(|a, b| a == b) {
            if run[0] == rail && run.len() >= MIN_RUN {
                (still, runs) = (still + run.len(), runs + 1);
                counted += (start..start + run.len()).filter(|&index| counts(index)).count();
            }
            start += run.len();
        }
    }
    if runs == 0 {
        return 0.0;
    }
    // Samples some way apart, since neighbours in a dense record often share a code.
    let lag = (still / runs / 8).max(1);
    let pairs = || values.iter().zip(&values[lag..]).filter(|(a, b)| is_between(**a) && is_between(**b));
    let (between, moving) = (pairs().count() as f64, pairs().filter(|(a, b)| a != b).count() as f64);
    let total = values.len() as f64;
    if between >= MIN_BETWEEN * total && moving >= MIN_MOVING * between { counted as f64 / total } else { 0.0 }
}
