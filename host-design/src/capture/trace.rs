//! Flux as a function of time: the record itself, or the integral of a voltage.

use super::signal::{self, Signal};

/// A stretch of the record.
#[derive(Debug, Clone, Copy)]
pub(super) struct Window {
    pub(super) start_s: f64,
    pub(super) end_s: f64,
}

impl Window {
    pub(super) fn duration_s(self) -> f64 {
        self.end_s - self.start_s
    }

    /// The time at a share of the way through.
    pub(super) fn at(self, share: f64) -> f64 {
        self.start_s + share * self.duration_s()
    }
}

/// At least two samples, over a positive time. Flux is in tesla for a flux record, and in volt-seconds for a voltage.
pub(super) struct Trace {
    pub(super) time_s: Vec<f64>,
    pub(super) flux: Vec<f64>,
    pub(super) volts: Option<Vec<f64>>,
    /// The time between samples, if that is even.
    pub(super) step_s: Option<f64>,
    /// Whether each voltage holds until half-way to the next, in place of a straight line to it.
    pub(super) holds: bool,
}

impl Trace {
    /// `None` if no time passes in the signal.
    pub(super) fn new(Signal { time_s, values }: Signal, is_voltage: bool) -> Option<Self> {
        let step_s = (time_s.last()? - time_s.first()?) / (time_s.len() - 1) as f64;
        step_s.is_normal().then_some(())?;
        // The allowance is for times that were printed with few digits.
        let is_even = time_s.windows(2).all(|pair| (pair[1] - pair[0] - step_s).abs() < 0.25 * step_s);
        let step_s = is_even.then_some(step_s);
        if !is_voltage {
            return Some(Self { time_s, flux: values, volts: None, step_s, holds: false });
        }
        let (mut flux, mut sum) = (Vec::with_capacity(values.len() + 1), 0.0);
        flux.push(0.0);
        flux.extend(time_s.windows(2).zip(values.windows(2)).map(|(time_s, volts)| {
            sum += (time_s[1] - time_s[0]) * 0.5 * (volts[0] + volts[1]);
            sum
        }));
        Some(Self { time_s, flux, volts: Some(values), step_s, holds: false })
    }

    pub(super) fn whole(&self) -> Window {
        Window { start_s: self.time_s[0], end_s: self.time_s[self.time_s.len() - 1] }
    }

    /// The step that is missing from a record of one period, if its samples stop short of the first one's return.
    pub(super) fn missing_step_s(&self) -> Option<f64> {
        let recorded = self.volts.as_ref().unwrap_or(&self.flux);
        self.step_s.filter(|_| !signal::ends_on_its_start(recorded, self.volts.is_some()))
    }

    /// Appends the first sample again, `step_s` after the last.
    pub(super) fn wrap_around(&mut self, step_s: f64) {
        let last = self.flux.len() - 1;
        self.time_s.push(self.time_s[last] + step_s);
        self.flux.push(match &mut self.volts {
            Some(volts) => {
                volts.push(volts[0]);
                self.flux[last] + step_s * 0.5 * (volts[last] + volts[0])
            }
            None => self.flux[0],
        });
    }

    /// The last sample at or before `time_s`, short of the very last.
    fn index_at(&self, time_s: f64) -> usize {
        self.time_s.partition_point(|&time| time <= time_s).clamp(1, self.time_s.len() - 1) - 1
    }

    pub(super) fn at(&self, time_s: f64) -> f64 {
        self.after(self.index_at(time_s), time_s)
    }

    /// Between samples the recorded signal is a straight line, so flux from volts is a parabola, unless they hold.
    fn after(&self, index: usize, time_s: f64) -> f64 {
        let step_s = self.time_s[index + 1] - self.time_s[index];
        let share = if step_s > 0.0 { ((time_s - self.time_s[index]) / step_s).clamp(0.0, 1.0) } else { 0.0 };
        match &self.volts {
            Some(v) if self.holds => {
                self.flux[index] + step_s * (share.min(0.5) * v[index] + (share - 0.5).max(0.0) * v[index + 1])
            }
            Some(v) => self.flux[index] + share * step_s * (v[index] + 0.5 * share * (v[index + 1] - v[index])),
            None => self.flux[index] + share * (self.flux[index + 1] - self.flux[index]),
        }
    }

    /// Flux at `steps + 1` even times, both ends included.
    pub(super) fn resample(&self, window: Window, steps: usize) -> Vec<f64> {
        let (first, last) = (self.index_at(window.start_s), self.index_at(window.end_s));
        // A dense flux record is averaged, so that its noise falls instead of folding down. Integration does that to volts.
        let is_dense = self.volts.is_none() && self.step_s.is_some();
        let reach = if is_dense { last.saturating_sub(first) / (2 * steps) } else { 0 };
        let mut index = first;
        let sample = |step: usize| {
            let time_s = window.at(step as f64 / steps as f64);
            index += self.time_s[index + 1..=last.max(index)].partition_point(|&time| time <= time_s);
            match reach.min(index).min(self.flux.len() - 2 - index) {
                0 => self.after(index, time_s),
                reach => {
                    let shift_s = time_s - self.time_s[index];
                    let sum: f64 =
                        (index - reach..=index + reach).map(|at| self.after(at, self.time_s[at] + shift_s)).sum();
                    sum / (2 * reach + 1) as f64
                }
            }
        };
        (0..=steps).map(sample).collect()
    }

    /// The window as one period of `samples` samples. A straight line takes out the gap between its ends, which is
    /// what a probe offset or a slow current leaves. Flux from volts has no mean; recorded flux keeps its own.
    pub(super) fn period(&self, window: Window, samples: usize) -> Vec<f64> {
        let mut flux = self.resample(window, samples);
        let gap = flux.pop().unwrap_or_default() - flux[0];
        for (index, value) in flux.iter_mut().enumerate() {
            *value -= gap * (index as f64 / samples as f64 - 0.5);
        }
        if self.volts.is_some() {
            let mean = signal::mean(&flux);
            flux.iter_mut().for_each(|value| *value -= mean);
        }
        flux
    }

    /// The mean slope of the flux: for a voltage record, the mean voltage.
    pub(super) fn drift(&self, window: Window) -> f64 {
        (self.at(window.end_s) - self.at(window.start_s)) / window.duration_s()
    }
}
