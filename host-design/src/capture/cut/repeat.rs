//! Finds the lag at which the end of an evenly sampled series repeats what came before.
//!
//! A constant difference counts as a match, so a probe offset, which makes flux drift, does not move the lag.

use crate::capture::signal::mean;

/// The steps into which a record is resampled for the search.
pub(super) const STEPS: usize = 2048;
/// The shortest lag, and the least by which a lag stays short of the series. Fewer steps match by chance.
const MIN_LAG: usize = 16;
/// A running mean over this many steps quiets noise, and turns edges into slopes that match between the steps too.
const SMOOTHED: usize = 32;
/// The largest cost of a match with hardly any overlap, and what a whole lag of overlap adds to it.
const MATCH: [f64; 2] = [0.005, 0.05];
/// A shorter lag is preferred unless its cost is above this many times the best, plus the second number.
const AS_GOOD: [f64; 2] = [3.0, 0.02];
/// The least share of the whole variance that a matched end must hold. Ringing repeats too, but holds less.
const MAJOR: f64 = 0.1;
/// An end with less of the whole shape than the first share can show no match, and with less than the second no mismatch.
const TOO_STRAIGHT: [f64; 2] = [1e-3, 0.05];
/// The cost of a clear mismatch.
const MISMATCH: f64 = 0.15;

/// The shortest lag, in steps and to a fraction of one, that matches about as well as any.
pub(super) fn find(samples: &[f64]) -> Option<f64> {
    let series = Series::new(samples);
    let count = series.values.len();
    let costs: Vec<f64> = (0..count).map(|lag| series.cost(lag, TOO_STRAIGHT[0]).unwrap_or(f64::INFINITY)).collect();
    let is_match = |&lag: &usize| {
        let limit = MATCH[0] + MATCH[1] * ((count - lag) as f64 / lag as f64).min(1.0);
        let is_major = series.tails[lag].variance > MAJOR * series.tails[count].shape;
        costs[lag] <= costs[lag - 1] && costs[lag] < costs[lag + 1] && costs[lag] < limit && is_major
    };
    let matches = || (MIN_LAG..count - MIN_LAG).filter(is_match);
    let best = matches().map(|lag| costs[lag]).reduce(f64::min)?;
    let lag = matches().find(|&lag| costs[lag] <= AS_GOOD[0] * best + AS_GOOD[1])?;
    let (before, here, after) = (costs[lag - 1], costs[lag], costs[lag + 1]);
    let shift = 0.5 * (before - after) / (before - 2.0 * here + after);
    Some(lag as f64 + if shift.is_finite() { shift } else { 0.0 })
}

/// Whether the end of the series clearly differs from what came `lag` steps earlier.
pub(super) fn differs(samples: &[f64], lag: usize) -> bool {
    Series::new(samples).cost(lag, TOO_STRAIGHT[1]).is_some_and(|cost| cost > MISMATCH)
}

struct Series {
    values: Vec<f64>,
    /// Indexed by how many of the last values are taken.
    tails: Vec<Tail>,
}

#[derive(Default)]
struct Tail {
    variance: f64,
    /// The variance about the best straight line.
    shape: f64,
}

impl Series {
    fn new(samples: &[f64]) -> Self {
        let centre = mean(samples);
        let values: Vec<f64> = samples.windows(SMOOTHED).map(|near| mean(near) - centre).collect();
        let (mut count, mut sum, mut squares, mut moment) = (0.0, 0.0, 0.0, 0.0);
        let mut tails = vec![Tail::default()];
        tails.extend(values.iter().rev().map(|value| {
            (count, sum, squares, moment) = (count + 1.0, sum + value, squares + value * value, moment + count * value);
            let variance = squares / count - (sum / count).powi(2);
            let covariance = (moment - 0.5 * (count - 1.0) * sum) / count;
            Tail { variance, shape: variance - 12.0 * covariance * covariance / (count * count - 1.0) }
        }));
        Self { values, tails }
    }

    /// How much the last `lag` values differ from those one lag earlier, as a share of the shape that they hold.
    /// `None` if they are too straight to tell: their shape is below `least_share` of the whole series'.
    fn cost(&self, lag: usize, least_share: f64) -> Option<f64> {
        let count = self.values.len();
        let overlap = lag.min(count.checked_sub(lag)?);
        let shape = self.tails[overlap].shape;
        (overlap >= MIN_LAG / 2 && shape > least_share * self.tails[count].shape).then(|| {
            let pairs = self.values[count - overlap..].iter().zip(&self.values[count - overlap - lag..]);
            let (sum, squares) = pairs.fold((0.0, 0.0), |(sum, squares), (late, early)| {
                (sum + (late - early), squares + (late - early) * (late - early))
            });
            (squares / overlap as f64 - (sum / overlap as f64).powi(2)) / shape
        })
    }
}
