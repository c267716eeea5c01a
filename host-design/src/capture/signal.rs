//! One signal as it was recorded, before any period is known.

use super::MAX_SAMPLES;

/// Far beyond any volt, tesla or second, and small enough that no sum of products overflows.
const MAX_MAGNITUDE: f64 = 1e30;

/// Finite values, with times that never decrease or with no times at all.
#[derive(Debug, Default)]
pub(super) struct Signal {
    /// Empty for a bare period.
    pub(super) time_s: Vec<f64>,
    pub(super) values: Vec<f64>,
}

impl Signal {
    /// Adds a sample, or says why it cannot follow the others.
    #[inline]
    pub(super) fn push(&mut self, time_s: Option<f64>, value: f64) -> Result<(), String> {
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
}

/// The least and the greatest value.
pub(super) fn bounds(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
}

/// The greatest value minus the least.
pub(super) fn swing(values: &[f64]) -> f64 {
    let (low, high) = bounds(values.iter().copied());
    high - low
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(super) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// Whether the last of one period's evenly spaced samples is the first again.
pub(super) fn ends_on_its_start(values: &[f64], is_voltage: bool) -> bool {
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
pub(super) fn noise_rms(values: &[f64]) -> f64 {
    let third = |x: &[f64]| (x[3] - 3.0 * x[2] + 3.0 * x[1] - x[0]).abs();
    median(values.windows(4).step_by((values.len() >> 16) | 1).map(third)).unwrap_or(0.0) / 3.0
}
