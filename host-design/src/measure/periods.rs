//! Means and integrals over the whole periods of a record.

use crate::capture::signal::Signal;
use crate::capture::{Capture, Setup, Source};
use crate::error::{Error, Result};

/// A span that is short of whole periods by less than this share of one still holds them.
const PERIOD_SLACK: f64 = 1e-3;

/// Cycles are counted from edge to edge, which leaves up to this many periods at each end of a record. They are used too.
const END_PERIODS: f64 = 2.0;

/// Fewer periods after a start-up do not show that it is over.
const MIN_TAIL_PERIODS: usize = 4;

/// The settled part of a record.
pub(super) struct Periods {
    pub(super) period_s: f64,
    pub(super) start_s: f64,
    pub(super) end_s: f64,
    /// Whether the record's start is left out.
    pub(super) is_tail: bool,
    /// Whether the samples are evenly spaced, as a scope's are.
    pub(super) is_sampled: bool,
    /// The weight of each of the voltage's samples from `first` on. They add up to 1.
    weights: Vec<f64>,
    first: usize,
}

impl Periods {
    /// Finds the steady periods of `voltage`, as for any capture, in the span that `current` covers too.
    pub(super) fn find(voltage: &Signal, current: &Signal, frequency_hz: Option<f64>) -> Result<Self> {
        // The turns and the area scale the flux, and do not move its period.
        let setup = Setup { frequency_hz, ..Setup::new(Source::Voltage { turns: 10.0, area_m2: 1e-4 }) };
        let capture = Capture::from_samples(Some(&voltage.time_s), &voltage.values, &setup);
        let capture = capture.map_err(|error| Error::Input(None, error.to_string()))?;
        let report = capture.report();
        // The record's own period closes the loop, where a given frequency may be only nominal. Cycles that differ by
        // the sampling of their edges may be called changing, so whether they are settled is judged when they are folded.
        let period_s = (report.end_s - report.start_s) / report.periods as f64;
        let period_s = if report.cycle_by_cycle { 1.0 / report.frequency_hz } else { period_s };
        let [own, other] = [voltage, current].map(span_s);
        let start_s = if report.start_s - END_PERIODS * period_s < own.0 { own.0 } else { report.start_s }.max(other.0);
        let end_s = if report.end_s + END_PERIODS * period_s > own.1 { own.1 } else { report.end_s }.min(other.1);
        if (end_s - start_s) / period_s < 1.0 - PERIOD_SLACK {
            return Err(Error::Input(None, "the voltage and the current share less than one period".into()));
        }
        let mut periods = Self {
            period_s: period_s.min(end_s - start_s),
            start_s,
            end_s,
            is_tail: start_s > own.0.max(other.0),
            is_sampled: voltage.even_step_s().is_some(),
            weights: Vec::new(),
            first: 0,
        };
        if periods.is_tail && periods.count() < MIN_TAIL_PERIODS {
            let cause = format!("unsettled: fewer than {MIN_TAIL_PERIODS} steady periods follow the changing ones");
            return Err(Error::Input(None, cause));
        }
        periods.weigh(&voltage.time_s, own);
        Ok(periods)
    }

    pub(super) fn count(&self) -> usize {
        ((self.end_s - self.start_s) / self.period_s + PERIOD_SLACK) as usize
    }

    /// Averages a window of whole periods over every place that it can slide to, a period at least where there is room.
    ///
    /// The energy that a core stores can be a hundred times what it loses, so a fixed window that is slightly too long
    /// would be far off. As the window slides, that error takes both signs and cancels.
    fn weigh(&mut self, time_s: &[f64], (first_s, last_s): (f64, f64)) {
        let window_s = self.count().saturating_sub(1).max(1) as f64 * self.period_s;
        let slide_s = (self.end_s - self.start_s - window_s).max(PERIOD_SLACK * PERIOD_SLACK * self.period_s);
        let ramp = |after_s: f64| {
            let within_s = after_s.clamp(0.0, slide_s);
            0.5 * within_s * within_s / slide_s + (after_s - slide_s).max(0.0)
        };
        let weight_before = |at_s: f64| (ramp(at_s - self.start_s) - ramp(at_s - self.start_s - window_s)) / window_s;
        // A sample stands for the time from half-way to the one before, to half-way to the next.
        let border_s = |index: usize| match index {
            0 => first_s,
            _ if index == time_s.len() => last_s,
            _ => 0.5 * (time_s[index - 1] + time_s[index]),
        };
        let first = time_s.partition_point(|&at_s| at_s < self.start_s).saturating_sub(1);
        let end = time_s.len().min(time_s.partition_point(|&at_s| at_s <= self.end_s) + 1);
        let weight = |index| weight_before(border_s(index + 1)) - weight_before(border_s(index));
        (self.weights, self.first) = ((first..end).map(weight).collect(), first);
    }

    /// The samples of `values`, which has one for each of the voltage's, that lie in the periods.
    pub(super) fn of<'a>(&self, values: &'a [f64]) -> &'a [f64] {
        &values[self.first..][..self.weights.len()]
    }

    /// The mean of samples that [`of`](Self::of) gave.
    pub(super) fn mean(&self, values: &[f64]) -> f64 {
        self.weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
    }

    /// The mean of a product, with the mean of each factor taken out.
    pub(super) fn covariance(&self, one: &[f64], other: &[f64]) -> f64 {
        let (one_mean, other_mean) = (self.mean(one), self.mean(other));
        let products = one.iter().zip(other).map(|(one, other)| (one - one_mean) * (other - other_mean));
        self.weights.iter().zip(products).map(|(weight, product)| weight * product).sum()
    }

    /// The covariance as a share of the most that it could be.
    pub(super) fn correlation(&self, one: &[f64], other: &[f64]) -> f64 {
        self.covariance(one, other) / (self.covariance(one, one) * self.covariance(other, other)).sqrt()
    }

    /// `current` as it was `delay_s` after each of the voltage's samples in the periods.
    pub(super) fn aligned(&self, voltage: &Signal, current: &Signal, delay_s: f64) -> Vec<f64> {
        if delay_s == 0.0 && voltage.time_s == current.time_s {
            return self.of(&current.values).to_vec();
        }
        let mut curve = Curve::new(current);
        let (first_s, last_s) = span_s(current);
        // Past either end of the record, the neighbouring period stands in.
        let inside = |at_s: f64| at_s + self.period_s * (f64::from(at_s < first_s) - f64::from(at_s > last_s));
        self.of(&voltage.time_s).iter().map(|at_s| curve.value(inside(at_s + delay_s))).collect()
    }

    /// The running integral of samples that [`of`](Self::of) gave, less their mean.
    pub(super) fn integral(&self, time_s: &[f64], values: &[f64]) -> Vec<f64> {
        running_integral(self.of(time_s), values, self.mean(values))
    }
}

/// The time that a signal covers. Even samples each stand for a whole step.
fn span_s(signal: &Signal) -> (f64, f64) {
    let half_step_s = 0.5 * signal.even_step_s().unwrap_or(0.0);
    (signal.time_s[0] - half_step_s, signal.time_s[signal.time_s.len() - 1] + half_step_s)
}

fn running_integral(time_s: &[f64], values: &[f64], offset: f64) -> Vec<f64> {
    let steps = time_s.windows(2).zip(values.windows(2));
    let sums = steps.scan(0.0, |sum, (time_s, values)| {
        *sum += (time_s[1] - time_s[0]) * (0.5 * (values[0] + values[1]) - offset);
        Some(*sum)
    });
    std::iter::once(0.0).chain(sums).collect()
}

/// Straight lines between samples, which hold their last value past either end. It is quickest for rising times.
pub(super) struct Curve<'a> {
    time_s: &'a [f64],
    values: &'a [f64],
    /// Filled when an integral is first asked for.
    sums: Vec<f64>,
    index: usize,
}

impl<'a> Curve<'a> {
    fn new(signal: &'a Signal) -> Self {
        Self::through(&signal.time_s, &signal.values)
    }

    pub(super) fn through(time_s: &'a [f64], values: &'a [f64]) -> Self {
        Self { time_s, values, sums: Vec::new(), index: 0 }
    }

    fn value(&mut self, at_s: f64) -> f64 {
        if at_s < self.time_s[self.index] {
            self.index = self.time_s.partition_point(|&time_s| time_s <= at_s).saturating_sub(1);
        }
        while self.time_s.get(self.index + 1).is_some_and(|&next_s| next_s <= at_s) {
            self.index += 1;
        }
        let (from_s, from) = (self.time_s[self.index], self.values[self.index]);
        match self.time_s.get(self.index + 1).filter(|_| at_s > from_s) {
            Some(to_s) => from + (self.values[self.index + 1] - from) * (at_s - from_s) / (to_s - from_s),
            None => from,
        }
    }

    /// The integral from the first sample up to `at_s`.
    pub(super) fn integral(&mut self, at_s: f64) -> f64 {
        if self.sums.is_empty() {
            self.sums = running_integral(self.time_s, self.values, 0.0);
        }
        let value = self.value(at_s);
        self.sums[self.index] + (at_s - self.time_s[self.index]) * 0.5 * (self.values[self.index] + value)
    }
}
