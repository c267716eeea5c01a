//! From a winding's voltage to its flux density, by Faraday's law.

use super::adc::{self, MAX_STEPS};
use super::geometry;
use crate::interval::{FERRITE_LIMIT_T, Interval, finite};
use crate::lanes::{Lanes, expected};
use crate::waveform::{Line, Outline, draw_line};
use crate::{Error, Quantity, SAMPLES, Waveform};

/// The largest net volt-seconds that count as an offset, as a share of the mean of the positive and the negative ones.
/// Diode and resistive drops stay below it; a missing interval or a wrong sign does not.
pub const IMBALANCE_LIMIT: f32 = 0.05;

/// An interval in which the voltage across a winding is constant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Segment {
    /// How long it lasts. It may be zero.
    pub duration_s: f32,
    /// The voltage across the winding.
    pub volts: f32,
}

impl Segment {
    /// `volts` for `duration_s`.
    pub const fn new(duration_s: f32, volts: f32) -> Self {
        Self { duration_s, volts }
    }
}

/// A period's segments, without a heap. Eight hold the usual converters; any slice of segments works too.
pub type Segments = heapless::Vec<Segment, 8>;

/// The steps of a voltage: [`Segment`]s, or `f32` samples, each of which lasts one unit of time.
pub trait Steps: Copy {
    /// How many there are.
    fn count(&self) -> usize;

    /// The duration and the voltage of one.
    fn duration_and_volts(&self, index: usize) -> (f32, f32);

    /// The same for each in turn.
    #[inline(always)]
    fn each(&self) -> impl Iterator<Item = (f32, f32)> {
        (0..self.count()).map(move |index| self.duration_and_volts(index))
    }
}

impl Steps for &[Segment] {
    fn count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn duration_and_volts(&self, index: usize) -> (f32, f32) {
        expected(self.get(index)).map_or((0.0, 0.0), |segment| (segment.duration_s, segment.volts))
    }
}

impl Steps for &[f32] {
    fn count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn duration_and_volts(&self, index: usize) -> (f32, f32) {
        (1.0, expected(self.get(index)).copied().unwrap_or_default())
    }
}

/// The turns of a winding and the area that they enclose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Winding {
    pub(super) turns_times_area_m2: f32,
}

impl Winding {
    /// Takes the number of turns and the core's effective area.
    pub fn new(turns: f32, area_m2: f32) -> Result<Self, Error> {
        geometry::TURNS.require(Quantity::Turns, turns)?;
        geometry::AREA_M2.require(Quantity::Area, area_m2)?;
        Ok(Self { turns_times_area_m2: turns * area_m2 })
    }

    /// The flux for the intervals of one steady period, whose durations add up to the period.
    ///
    /// An imbalance up to [`IMBALANCE_LIMIT`] is removed as an offset of the voltage, and a larger one is refused.
    #[inline]
    pub fn segments(self, period: &[Segment]) -> Result<WindingFlux<&[Segment]>, Error> {
        let sums = Sums::of_segments(period, 2, &period)?;
        sums.require_steady(IMBALANCE_LIMIT)?;
        self.flux_of_segments(period, &sums)
    }

    /// The flux for evenly spaced samples of the voltage over one steady period, without a repeated end point.
    ///
    /// There must be [`MIN_ADC_SAMPLES`](super::MIN_ADC_SAMPLES), and more for narrow pulses: see
    /// [`MIN_PULSE_SAMPLES`](super::MIN_PULSE_SAMPLES). The imbalance may exceed [`IMBALANCE_LIMIT`] by what edges
    /// between two samples explain.
    pub fn samples(self, volts: &[f32], frequency_hz: f32) -> Result<WindingFlux<&[f32]>, Error> {
        let sums = Sums::of_samples(volts, frequency_hz, &volts)?;
        adc::require_voltage_samples(volts, sums.volts, sums.one_way)?;
        sums.require_steady(sums.sampled_imbalance_limit())?;
        self.flux_of_samples(volts, &sums, frequency_hz)
    }

    #[inline]
    pub(super) fn flux_of_segments<S: Steps>(self, steps: S, sums: &Sums) -> Result<WindingFlux<S>, Error> {
        WindingFlux::new(steps, sums, 1.0 / sums.duration, 1.0 / self.turns_times_area_m2)
    }

    pub(super) fn flux_of_samples<S: Steps>(
        self,
        steps: S,
        sums: &Sums,
        frequency_hz: f32,
    ) -> Result<WindingFlux<S>, Error> {
        WindingFlux::new(steps, sums, frequency_hz, self.tesla_per_sampled_volt(sums, frequency_hz))
    }

    /// How far one volt moves the flux density in one sample.
    pub(super) fn tesla_per_sampled_volt(self, sums: &Sums, frequency_hz: f32) -> f32 {
        1.0 / (frequency_hz * sums.duration * self.turns_times_area_m2)
    }
}

/// Totals over a period, in its steps' unit of time.
pub(super) struct Sums {
    pub duration: f32,
    /// ∫ v dt.
    pub net: f32,
    /// ½ ∫ |v| dt.
    pub one_way: f32,
    pub volts: Interval,
}

impl Sums {
    /// Checks that there are at least `fewest` segments, and that their durations make sense. `steps` reads them.
    #[inline]
    pub fn of_segments(period: &[Segment], fewest: usize, steps: &impl Steps) -> Result<Self, Error> {
        Interval::new(fewest as f32, MAX_STEPS as f32).require(Quantity::Segments, period.len() as f32)?;
        let durations = Interval::new(0.0, 1.0);
        period.iter().try_for_each(|segment| durations.require(Quantity::Duration, segment.duration_s))?;
        Self::over(steps).checked()
    }

    pub fn of_samples(volts: &[f32], frequency_hz: f32, steps: &impl Steps) -> Result<Self, Error> {
        adc::require_count(0.0, volts)?;
        Interval::new(1.0, 1e9).require(Quantity::Frequency, frequency_hz)?;
        Self::over(steps).checked()
    }

    #[cfg_attr(target_pointer_width = "64", inline)]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn over(steps: &impl Steps) -> Self {
        let mut sums = Self { duration: 0.0, net: 0.0, one_way: 0.0, volts: Interval::new(0.0, 0.0) };
        for (duration, volts) in steps.each() {
            sums.duration += duration;
            sums.net += duration * volts;
            sums.one_way += duration * volts.abs() * 0.5;
            sums.volts = sums.volts.including(volts);
        }
        sums
    }

    #[inline]
    fn checked(self) -> Result<Self, Error> {
        finite(Quantity::Voltage, self.one_way).map(|_| self)
    }

    /// One over twice the time in which half the span of the voltages would travel as far as the whole period does.
    pub fn pace(&self) -> f32 {
        0.125 * self.volts.width() / self.one_way.greater(f32::MIN_POSITIVE)
    }

    /// [`IMBALANCE_LIMIT`], and what an edge between two samples explains.
    pub fn sampled_imbalance_limit(&self) -> f32 {
        IMBALANCE_LIMIT + self.volts.width() / self.one_way.greater(f32::MIN_POSITIVE)
    }

    #[inline]
    fn require_steady(&self, limit: f32) -> Result<(), Error> {
        if self.one_way == 0.0 {
            return Err(Error::Flat);
        }
        Interval::new(-limit, limit).check(Quantity::Imbalance, self.net / self.one_way).map_err(Error::Imbalance)
    }
}

/// One period of flux density with a mean of zero. It is integrated as it is read, so it needs no buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WindingFlux<S> {
    steps: S,
    duration: f32,
    mean_volts: f32,
    /// Tesla per volt and unit of time.
    scale: f32,
    start_t: f32,
    peak_t: f32,
    frequency_hz: f32,
}

impl<S: Steps> WindingFlux<S> {
    #[inline]
    fn new(steps: S, sums: &Sums, frequency_hz: f32, scale: f32) -> Result<Self, Error> {
        let (duration, mean_volts) = (sums.duration, sums.net / sums.duration);
        let flux = Self { steps, duration, mean_volts, scale, start_t: 0.0, peak_t: 0.0, frequency_hz };
        let (mut from, mut mean_t, mut span) = ((0.0, 0.0), 0.0, Interval::new(0.0, 0.0));
        for to in flux.corners() {
            mean_t += (to.0 - from.0) * (to.1 + from.1) * 0.5;
            (from, span) = (to, span.including(to.1));
        }
        let peak_t = span.width() * 0.5;
        // Later this would be taken for millitesla, but here the fault is in the volts, the turns or the area.
        Interval::new(0.0, FERRITE_LIMIT_T).require(Quantity::PeakFlux, peak_t)?;
        Ok(Self { start_t: -mean_t, peak_t, ..flux })
    }

    /// How often the period repeats.
    pub fn frequency_hz(&self) -> f32 {
        self.frequency_hz
    }

    /// The end of each step, as `(share of the period, flux_t)`. The last is where the first step starts.
    pub fn corners(&self) -> impl Iterator<Item = (f32, f32)> {
        let Self { ref steps, duration: period, mean_volts, scale, start_t, .. } = *self;
        let (mut time, mut integral) = (0.0, 0.0);
        steps.each().map(move |(duration, volts)| {
            time += duration;
            integral += duration * (volts - mean_volts);
            (time / period, start_t + integral * scale)
        })
    }
}

impl<S: Steps> Waveform for WindingFlux<S> {
    fn render(&self, flux_t: &mut [f32; SAMPLES]) -> Result<(), Error> {
        self.corners().fold((0.0, self.start_t), |from, to| draw_line(from, to, flux_t));
        Ok(())
    }

    fn outline(&self, line: &mut dyn FnMut(Line)) -> Result<Outline<'_>, Error> {
        let per_period = 1.0 / self.duration;
        for (duration, volts) in self.steps.each() {
            line(Line { duration: duration * per_period, change_t: duration * (volts - self.mean_volts) * self.scale });
        }
        Ok(Outline::Lines { start_t: self.start_t })
    }

    fn peak_t(&self) -> Option<f32> {
        Some(self.peak_t)
    }
}
