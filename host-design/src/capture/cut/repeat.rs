//! Finds the lag at which the end of an evenly sampled series repeats what came before.
//!
//! A constant difference counts as a match, so a probe offset, which makes flux drift, does not move the lag.

use crate::capture::signal::mean;

/// The steps into which a record is resampled for the search.
pub(super) const STEPS: usize = 2048;
const MIN_LAG: usize = 16;

/// The shortest lag, in steps and to a fraction of one, that matches about as well as any.
pub(super) fn find(series: &[f64]) -> Option<f64> {
    let series = &smoothed(series)[..];
    let least_shape = least_shape(series);
    let costs: Vec<f64> =
        (0..series.len()).map(|lag| cost(series, lag, least_shape).unwrap_or(f64::INFINITY)).collect();
    let dips = || {
        let is_dip = |&lag: &usize| costs[lag] <= costs[lag - 1] && costs[lag] < costs[lag + 1];
        // A short overlap matches by chance more easily.
        let limit = |lag: usize| 0.005 + 0.05 * ((series.len() - lag) as f64 / lag as f64).min(1.0);
        let costs = &costs;
        // Ringing at the end repeats too, but holds little of the swing.
        let is_major = |&lag: &usize| variance(&series[series.len() - lag..]) > 0.1 * variance_about_line(series);
        (MIN_LAG..series.len() - MIN_LAG).filter(is_dip).filter(move |&lag| costs[lag] < limit(lag)).filter(is_major)
    };
    let best = dips().map(|lag| costs[lag]).reduce(f64::min)?;
    let lag = dips().find(|&lag| costs[lag] <= 3.0 * best + 0.02)?;
    let (before, here, after) = (costs[lag - 1], costs[lag], costs[lag + 1]);
    let shift = 0.5 * (before - after) / (before - 2.0 * here + after);
    Some(lag as f64 + if shift.is_finite() { shift } else { 0.0 })
}

/// Whether the end of the series clearly differs from what came `lag` steps earlier.
pub(super) fn differs(series: &[f64], lag: usize) -> bool {
    let series = &smoothed(series)[..];
    cost(series, lag, 50.0 * least_shape(series)).is_some_and(|cost| cost > 0.15)
}

/// A running mean quiets noise, and turns edges into slopes that match between the steps too.
fn smoothed(series: &[f64]) -> Vec<f64> {
    series.windows(32).map(mean).collect()
}

fn least_shape(series: &[f64]) -> f64 {
    1e-3 * variance_about_line(series)
}

/// How much the last `lag` samples differ from those one lag earlier, as a share of the shape that they hold.
/// `None` if the samples compared are too straight to tell.
fn cost(series: &[f64], lag: usize, least_shape: f64) -> Option<f64> {
    let overlap = lag.min(series.len().checked_sub(lag)?);
    if overlap < MIN_LAG / 2 {
        return None;
    }
    let late = &series[series.len() - overlap..];
    let early = &series[series.len() - overlap - lag..][..overlap];
    let difference: Vec<f64> = late.iter().zip(early).map(|(late, early)| late - early).collect();
    let shape = variance_about_line(late);
    (shape > least_shape).then(|| variance(&difference) / shape)
}

fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64
}

fn variance_about_line(values: &[f64]) -> f64 {
    let (count, mean) = (values.len() as f64, mean(values));
    let moment: f64 =
        values.iter().enumerate().map(|(at, value)| (at as f64 - 0.5 * (count - 1.0)) * (value - mean)).sum();
    variance(values) - (moment / count).powi(2) * 12.0 / (count * count - 1.0)
}
