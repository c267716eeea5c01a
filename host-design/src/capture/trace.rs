//! Flux as a function of time, in straight lines.

use super::signal;

/// A stretch of the record.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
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

/// At least two corners, over a positive time. Flux is in the record's own unit, or in volt-seconds for a voltage.
pub(super) struct Trace {
    pub(super) time_s: Vec<f64>,
    pub(super) flux: Vec<f64>,
    pub(super) is_voltage: bool,
    /// The time between samples, if that was even.
    pub(super) step_s: Option<f64>,
    /// Whether the last of even samples was the first again.
    pub(super) ends_on_its_start: bool,
    /// Whether the samples were noisy, and so came through a probe.
    pub(super) is_noisy: bool,
    /// The slope that has been taken out of the flux: for a voltage, its offset.
    pub(super) tilt: f64,
}

impl Trace {
    pub(super) fn whole(&self) -> Window {
        Window { start_s: self.time_s[0], end_s: self.time_s[self.time_s.len() - 1] }
    }

    /// The whole record, if it is one period. Each voltage stands for a step, and flux spans one step fewer.
    pub(super) fn as_one_period(&self) -> Window {
        let steps = f64::from(!self.is_voltage) - f64::from(self.ends_on_its_start);
        Window { end_s: self.whole().end_s + steps * self.step_s.unwrap_or(0.0), ..self.whole() }
    }

    /// Goes back to the first flux at `end_s`, if the record stops short of that.
    pub(super) fn wrap_around(&mut self, end_s: f64) {
        if end_s > self.whole().end_s {
            self.time_s.push(end_s);
            self.flux.push(self.flux[0]);
        }
    }

    /// Makes `tilt` the slope that is taken out of the flux.
    pub(super) fn set_tilt(&mut self, tilt: f64) {
        let (more, start_s) = (tilt - self.tilt, self.time_s[0]);
        if more != 0.0 {
            self.flux.iter_mut().zip(&self.time_s).for_each(|(flux, time_s)| *flux -= more * (time_s - start_s));
        }
        self.tilt = tilt;
    }

    /// The last corner at or before `time_s`, short of the very last.
    pub(super) fn index_at(&self, time_s: f64) -> usize {
        self.time_s.partition_point(|&time| time <= time_s).clamp(1, self.time_s.len() - 1) - 1
    }

    pub(super) fn at(&self, time_s: f64) -> f64 {
        self.after(self.index_at(time_s), time_s)
    }

    fn after(&self, index: usize, time_s: f64) -> f64 {
        let step_s = self.time_s[index + 1] - self.time_s[index];
        let share = if step_s > 0.0 { ((time_s - self.time_s[index]) / step_s).clamp(0.0, 1.0) } else { 0.0 };
        self.flux[index] + share * (self.flux[index + 1] - self.flux[index])
    }

    /// The time and the flux of each corner in the window, and of its two ends.
    pub(super) fn corners(&self, window: Window) -> impl Iterator<Item = (f64, f64)> + Clone {
        let (first, last) = (self.index_at(window.start_s), self.index_at(window.end_s));
        let end = |index, time_s| std::iter::once((time_s, self.after(index, time_s)));
        let inner = (first + 1..last + 1).map(|index| (self.time_s[index], self.flux[index]));
        end(first, window.start_s).chain(inner).chain(end(last, window.end_s))
    }

    /// The same, less the straight line that closes the gap between the ends. A probe's offset leaves such a gap.
    pub(super) fn closed(&self, window: Window) -> impl Iterator<Item = (f64, f64)> + Clone {
        let (drift, middle_s) = (self.drift(window), window.at(0.5));
        self.corners(window).map(move |(time_s, flux)| (time_s, flux - drift * (time_s - middle_s)))
    }

    /// The swing of the closed window.
    pub(super) fn swing(&self, window: Window) -> f64 {
        let (low, high) = signal::bounds(self.closed(window).map(|(_, flux)| flux));
        high - low
    }

    /// How far the flux moves in the closed window, up and down together.
    pub(super) fn travel(&self, window: Window) -> f64 {
        let add = |(sum, last): (f64, f64), (_, flux): (f64, f64)| (sum + (flux - last).abs().max(0.0), flux);
        self.closed(window).fold((0.0, f64::NAN), add).0
    }

    /// Flux at `steps + 1` even times, both ends included.
    pub(super) fn resample(&self, window: Window, steps: usize) -> Vec<f64> {
        let (mut index, last) = (self.index_at(window.start_s), self.index_at(window.end_s));
        let sample = |step: usize| {
            let time_s = window.at(step as f64 / steps as f64);
            index += self.time_s[index + 1..last.max(index) + 1].partition_point(|&time| time <= time_s);
            self.after(index, time_s)
        };
        (0..=steps).map(sample).collect()
    }

    /// The closed window as one period of even samples, about zero.
    pub(super) fn period(&self, window: Window, samples: usize) -> Vec<f64> {
        let mut flux = self.resample(window, samples);
        let gap = flux.pop().unwrap_or_default() - flux[0];
        flux.iter_mut().enumerate().for_each(|(index, value)| *value -= gap * index as f64 / samples as f64);
        let mean = signal::mean(&flux);
        flux.iter_mut().for_each(|value| *value -= mean);
        flux
    }

    /// The mean slope of the flux.
    pub(super) fn drift(&self, window: Window) -> f64 {
        (self.at(window.end_s) - self.at(window.start_s)) / window.duration_s()
    }
}

/// The mean over time of straight lines through these corners.
pub(super) fn mean_flux(corners: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let lines = corners.clone().zip(corners.skip(1));
    let (area, time) = lines.fold((0.0, 0.0), |(area, time), (from, to)| {
        (area + 0.5 * (from.1 + to.1) * (to.0 - from.0), time + (to.0 - from.0))
    });
    area / time
}
