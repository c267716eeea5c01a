//! One period of flux density: textbook shapes, corners, or samples of any length.

use crate::error::{Error, Quantity};
use crate::interval::{FERRITE_LIMIT_T, Interval};
use crate::lanes::{Lanes, rolled};
use crate::math::quarter_sine;
use crate::point::SAMPLES;

/// The fewest samples per period. Straight lines through fewer would misstate a sine's loss by more than the model's
/// error; give a coarser piecewise-linear shape as [`Corners`].
pub const MIN_SAMPLES: usize = 16;

/// The most samples per period.
pub const MAX_SAMPLES: usize = 1 << 24;

/// A straight piece of a waveform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// How long it lasts, as a share of the period.
    pub duration: f32,
    /// How far the flux density moves.
    pub change_t: f32,
}

/// What is known of a waveform besides its samples. The compact model takes a sine or straight lines in closed form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outline<'a> {
    /// Nothing more. These are its samples at their own rate, in which noise is looked for, or none.
    Samples(&'a [f32]),
    /// It is a sine about zero.
    Sine {
        /// Half the swing.
        peak_t: f32,
    },
    /// It is made of straight lines.
    Lines {
        /// The flux density where the first line starts and the last one ends.
        start_t: f32,
    },
}

/// One period of flux density. A slice, array or `Vec` of evenly spaced samples in tesla is one.
pub trait Waveform {
    /// Writes the period as evenly spaced samples in tesla, without a repeated end point.
    fn render(&self, flux_t: &mut [f32; SAMPLES]) -> Result<(), Error>;

    /// Half the swing, where it is known better than the samples show it.
    fn peak_t(&self) -> Option<f32> {
        None
    }

    /// Says what kind of waveform this is. If it is made of straight lines, passes each to `line` in order.
    fn outline(&self, line: &mut dyn FnMut(Line)) -> Result<Outline<'_>, Error> {
        let _ = line;
        Ok(Outline::Samples(&[]))
    }
}

impl Waveform for [f32] {
    fn outline(&self, _: &mut dyn FnMut(Line)) -> Result<Outline<'_>, Error> {
        Ok(Outline::Samples(self))
    }

    fn render(&self, flux_t: &mut [f32; SAMPLES]) -> Result<(), Error> {
        Interval::new(MIN_SAMPLES as f32, MAX_SAMPLES as f32).require(Quantity::Samples, self.len() as f32)?;
        resample(self, flux_t);
        Ok(())
    }
}

impl<const N: usize> Waveform for [f32; N] {
    fn outline(&self, line: &mut dyn FnMut(Line)) -> Result<Outline<'_>, Error> {
        self.as_slice().outline(line)
    }

    fn render(&self, flux_t: &mut [f32; SAMPLES]) -> Result<(), Error> {
        self.as_slice().render(flux_t)
    }
}

/// Resamples one period to the length of `to`. Both start at the same instant.
///
/// It interpolates along straight lines, and where `to` is shorter it averages over each of its steps, so that noise
/// does not alias.
pub fn resample(from: &[f32], to: &mut [f32]) {
    if from.len() == to.len() {
        return copy(from, to);
    }
    let (Some(&first), false) = (from.first(), to.is_empty()) else { return };
    if to.len().is_multiple_of(from.len()) {
        return subdivide(from, first, to);
    }
    // Positions count in exact fractions of a sample, so that they do not drift along a long record.
    let probes = from.len().div_ceil(to.len());
    let parts = to.len().saturating_mul(probes).saturating_mul(2).max(1);
    let (per_part, per_probe) = (1.0 / parts as f32, 1.0 / probes as f32);
    let back = (probes as u64 - 1) * from.len() as u64;
    let mut index = from.len() - back.div_ceil(parts as u64) as usize;
    let mut part = (back.wrapping_neg().wrapping_add(parts as u64 * from.len() as u64) % parts as u64) as usize;
    for sample in to {
        let mut sum = 0.0;
        for _ in 0..probes {
            if index >= from.len() {
                index -= from.len();
            }
            let [left, right] = [index, index + 1].map(|at| from.get(at).copied().unwrap_or(first));
            sum += left + (right - left) * (part as isize as f32 * per_part);
            part += 2 * from.len();
            if part >= parts {
                (index, part) = (index + 1, part - parts);
            }
        }
        *sample = sum * per_probe;
    }
}

/// Copies between slices of one length. A microcontroller's `memcpy` takes four times the instructions.
fn copy(from: &[f32], to: &mut [f32]) {
    let ((from_blocks, from_rest), (to_blocks, to_rest)) = (from.as_chunks::<16>(), to.as_chunks_mut::<16>());
    to_blocks.iter_mut().zip(from_blocks).for_each(|(to, from)| *to = *rolled(from));
    to_rest.iter_mut().zip(from_rest).for_each(|(to, from)| *to = *from);
}

/// Cuts each step of `from` into equal parts. An ADC's usual lengths come here, as it is several times quicker.
fn subdivide(from: &[f32], first: f32, to: &mut [f32]) {
    let parts = to.len().checked_div(from.len()).unwrap_or(1).max(1);
    let per_part = 1.0 / parts as f32;
    for (index, (samples, left)) in to.chunks_mut(parts).zip(from).enumerate() {
        let change = from.get(index + 1).unwrap_or(&first) - left;
        for (part, sample) in (0..).zip(samples) {
            *sample = left + change * (part as f32 * per_part);
        }
    }
}

/// The largest gap between the end of a sampled period and its start, as a share of the swing, beyond twice its largest step.
pub const CLOSING_LIMIT: f32 = 0.02;

/// Refuses samples that end far from where they start, since the jump back would be scored as an edge.
pub(crate) fn require_closed(samples: &[f32], peak_t: f32) -> Result<(), Error> {
    let [first, .., last] = *samples else { return Ok(()) };
    let gap = 0.5 * (last - first) / peak_t;
    if gap.abs() <= CLOSING_LIMIT {
        return Ok(());
    }
    let largest_step_t = samples.array_windows().fold(0.0, |largest, [from, to]| (to - from).abs().greater(largest));
    let most = CLOSING_LIMIT + largest_step_t / peak_t;
    Interval::new(-most, most).check(Quantity::Imbalance, gap).map_err(Error::Imbalance)
}

/// Subtracts the mean, as for flux that was integrated from a voltage.
pub fn remove_mean(flux_t: &mut [f32; SAMPLES]) {
    let mut sums = [0.0; 8];
    for chunk in flux_t.as_chunks::<8>().0 {
        sums.iter_mut().zip(chunk).for_each(|(sum, sample)| *sum += sample);
    }
    let mean = sums.iter().sum::<f32>() / SAMPLES as f32;
    flux_t.iter_mut().for_each(|sample| *sample -= mean);
}

/// A piecewise-linear period, as `(time, flux_t)` corners. Times are shares of the period, in order, from 0 to 1.
/// A straight line joins the last corner to the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corners<'a>(pub &'a [(f32, f32)]);

impl Corners<'_> {
    /// Checks the corners, and returns the first and the last.
    fn ends(&self) -> Result<[(f32, f32); 2], Error> {
        let (Some(&first), Some(&last)) = (self.0.first(), self.0.last()) else { return Err(Error::Flat) };
        self.0.iter().try_fold(0.0, |earliest, &(time, flux)| {
            Interval::new(earliest, 1.0).require(Quantity::CornerTime, time)?;
            if flux.is_finite() { Ok(time) } else { Err(Error::NotFinite(Quantity::Flux)) }
        })?;
        Ok([first, last])
    }

    fn lines(&self, line: &mut dyn FnMut(Line)) -> Result<Outline<'static>, Error> {
        let [_, last] = self.ends()?;
        self.0.iter().fold((last.0 - 1.0, last.1), |from, &to| {
            line(Line { duration: to.0 - from.0, change_t: to.1 - from.1 });
            to
        });
        Ok(Outline::Lines { start_t: last.1 })
    }
}

impl Waveform for Corners<'_> {
    fn render(&self, flux_t: &mut [f32; SAMPLES]) -> Result<(), Error> {
        let [first, last] = self.ends()?;
        let end = [(first.0 + 1.0, first.1)];
        self.0.iter().chain(&end).fold((last.0 - 1.0, last.1), |from, &to| draw_line(from, to, flux_t));
        Ok(())
    }

    fn outline(&self, line: &mut dyn FnMut(Line)) -> Result<Outline<'_>, Error> {
        self.lines(line)
    }

    fn peak_t(&self) -> Option<f32> {
        Some(Interval::spanning(self.0.iter().map(|corner| corner.1))?.width() / 2.0)
    }
}

/// Writes the samples from one corner up to the next, and returns the latter.
pub(crate) fn draw_line(from: (f32, f32), to: (f32, f32), flux_t: &mut [f32; SAMPLES]) -> (f32, f32) {
    let (start, end) = (from.0 * SAMPLES as f32, to.0 * SAMPLES as f32);
    let slope = (to.1 - from.1) / (end - start);
    let [first, stop] = [start, end].map(|position| (libm::ceilf(position) as usize).min(SAMPLES));
    for (index, sample) in (first as i32..).zip(flux_t.get_mut(first..stop).unwrap_or_default()) {
        *sample = from.1 + slope * (index as f32 - start);
    }
    to
}

/// A textbook shape. `peak_t` is half the swing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A sine.
    Sine {
        /// Half the swing, in tesla.
        peak_t: f32,
    },
    /// A rise and a fall.
    Triangle {
        /// Half the swing, in tesla.
        peak_t: f32,
        /// The share of the period in which the flux rises.
        duty: f32,
    },
    /// A rise, a pause, a fall and an equal pause, from a winding voltage of (+1, 0, −1, 0) less its mean.
    /// The pauses are flat only if `rise` equals `fall`.
    Trapezoid {
        /// Half the swing, in tesla.
        peak_t: f32,
        /// The share of the period at the positive drive level.
        rise: f32,
        /// The share of the period at the negative drive level.
        fall: f32,
    },
}

impl Shape {
    /// The shape in a table of operating points: a sine, or else a trapezoid's `(rise, fall)`.
    pub fn from_ramps(peak_t: f32, rise_fall: Option<(f32, f32)>) -> Self {
        rise_fall.map_or(Self::Sine { peak_t }, |(rise, fall)| Self::Trapezoid { peak_t, rise, fall })
    }

    fn peak(self) -> f32 {
        let (Self::Sine { peak_t } | Self::Triangle { peak_t, .. } | Self::Trapezoid { peak_t, .. }) = self;
        peak_t
    }

    /// Checks the shape, and returns its corners unless it is a sine.
    fn corners(self) -> Result<Option<[(f32, f32); 4]>, Error> {
        let peak_t = self.peak();
        if peak_t < 0.0 || !peak_t.is_finite() {
            Interval::new(0.0, FERRITE_LIMIT_T).require(Quantity::PeakFlux, peak_t)?;
        }
        match self {
            Self::Sine { .. } => Ok(None),
            Self::Triangle { duty, .. } => trapezoid(peak_t, duty, 1.0 - duty).map(Some),
            Self::Trapezoid { rise, fall, .. } => trapezoid(peak_t, rise, fall).map(Some),
        }
    }
}

impl Waveform for Shape {
    fn render(&self, flux_t: &mut [f32; SAMPLES]) -> Result<(), Error> {
        let Some(corners) = self.corners()? else {
            render_sine(self.peak(), flux_t);
            return Ok(());
        };
        Corners(&corners).render(flux_t)
    }

    fn outline(&self, line: &mut dyn FnMut(Line)) -> Result<Outline<'_>, Error> {
        self.corners()?.map_or(Ok(Outline::Sine { peak_t: self.peak() }), |corners| Corners(&corners).lines(line))
    }

    fn peak_t(&self) -> Option<f32> {
        Some(self.peak())
    }
}

fn render_sine(peak_t: f32, flux_t: &mut [f32; SAMPLES]) {
    const QUARTER: usize = SAMPLES / 4;
    for (index, sample) in (0..).zip(&mut flux_t[..QUARTER]) {
        *sample = peak_t * quarter_sine(index as f32 / QUARTER as f32);
    }
    flux_t[QUARTER] = peak_t;
    for index in 1..QUARTER {
        flux_t[QUARTER + index] = flux_t[QUARTER - index];
    }
    for index in 0..2 * QUARTER {
        flux_t[2 * QUARTER + index] = -flux_t[index];
    }
}

fn trapezoid(peak_t: f32, rise: f32, fall: f32) -> Result<[(f32, f32); 4], Error> {
    const SHORTEST: f32 = 0.001;
    // Shares that add up to one in decimal can exceed it by a rounding.
    const SLACK: f32 = 1e-5;
    Interval::new(SHORTEST, 1.0 - SHORTEST).require(Quantity::Rise, rise)?;
    Interval::new(SHORTEST - SLACK, 1.0 - rise + SLACK).require(Quantity::Fall, fall)?;
    let pause = ((1.0 - rise - fall) / 2.0).greater(0.0);
    // The period is antisymmetric about the middle of either ramp, so the mean is zero.
    let mean_drive = rise - fall;
    let (top, shoulder) = (rise * (1.0 - mean_drive), fall * (1.0 + mean_drive));
    let scale = peak_t / top.greater(shoulder);
    let (top, shoulder) = (top * scale, shoulder * scale);
    Ok([(0.0, -top), (rise, top), (rise + pause, shoulder), (1.0 - pause, -shoulder)])
}
