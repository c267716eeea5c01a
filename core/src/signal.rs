//! From a waveform to the signal that the network reads: checked, smoothed, scaled to ±1 and summarised.

use crate::error::{Error, Quantity, Violation};
use crate::interval::Interval;
use crate::lanes::{Block, Kernel, Lanes, expected, unrolled};
use crate::point::{Path, SAMPLES};
use crate::rows::{COLUMNS, PADDING, PaddedRow, ahead, columns, every, reduce, total, transpose, wrap};

/// One half of the smoothing window, from its centre out: cos²(πk/32)/16, which sums to one over k = −15..=15.
///
/// It has no gain at the rate of one phase, so the eight phases agree, and it takes out most of a probe's noise.
pub const WINDOW: [f32; 16] = [
    0.0625,
    0.06189954,
    0.060121235,
    0.057233427,
    0.05334709,
    0.04861157,
    0.043208856,
    0.03734657,
    0.03125,
    0.025153428,
    0.019291142,
    0.01388843,
    0.009152913,
    0.0052665747,
    0.0023787646,
    0.00060046,
];

/// The difference of the signal across eight samples, times this, is ±1 on a symmetric triangle.
pub const SLOPE_SCALE: f32 = 32.0;

/// How far H at a step lies ahead of the first sample of the signal that is read for it: 4 samples for the
/// derivatives, 4 for the encoder's tap of zero, then 16, 32 and 64 for the convolutions.
pub(crate) const NETWORK_DELAY: usize = 120;

/// The flux is delayed by as much as all the filters look ahead.
pub(crate) const DELAY: usize = NETWORK_DELAY + WINDOW_DELAY;

/// How far the middle of the smoothing window lies ahead of its first sample.
const WINDOW_DELAY: usize = WINDOW.len() - 1;

/// The largest share of the peak that may be taken for noise. Noise of 3 % of the peak takes about 0.1.
pub const NOISE_LIMIT: f32 = 0.2;

/// Changes from one sample to the next count as an edge by what they exceed this share of the peak. That is more than a
/// code of an oscilloscope, and than the steps of any measured waveform.
pub const LEAST_STEP: f32 = 0.03;

/// A swing below this counts as none.
pub const LEAST_PEAK_T: f32 = 1e-12;

/// What the conditions and the range check need to know of a waveform. `b` is the signal and `s` its slope.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// Which samples of the signal were computed.
    pub path: Path,
    /// Half the swing of the waveform.
    pub peak_t: f32,
    /// The mean of the waveform.
    pub mean_t: f32,
    /// The middle of the swing after smoothing, where the signal is zero.
    pub middle_t: f32,
    /// Half the swing after smoothing, which noise hardly moves.
    pub smooth_peak_t: f32,
    /// The mean of s²: one for a symmetric triangle, more for anything else.
    pub sharpness: f32,
    /// The mean of s³.
    pub slope_cubed: f32,
    /// The mean of s⁴.
    pub slope_fourth: f32,
    /// The mean of b.
    pub level: f32,
    /// The mean of b².
    pub level_squared: f32,
    /// For a sampled waveform, the mean square of the changes from each sample to the next, as far as they stand out from
    /// noise and [rounding](LEAST_STEP).
    pub steps_squared_t2: f32,
    /// 1, or −1 if the network sees the waveform [upside down](crate::polarity).
    pub polarity: f32,
}

impl Summary {
    /// |dB/dt| averaged over the flux travelled, in T/s.
    pub fn slew_t_per_s(&self, frequency_hz: f32) -> f32 {
        4.0 * self.smooth_peak_t * frequency_hz * self.sharpness
    }
}

/// Lays out in rows the flux that starts [`DELAY`] values into `buffer`.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn lay_out<L: Lanes>(zero: L, buffer: &mut [[PaddedRow; 4]; 12], rows: &mut [PaddedRow; 32]) {
    let (head, tail) = buffer.as_flattened_mut().as_flattened_mut().split_at_mut(SAMPLES);
    let Some((start, end)) = expected(head.first_chunk_mut::<DELAY>().zip(tail.first_chunk())) else { return };
    *start = *end;
    for first in columns(L::WIDTH) {
        for column in columns(L::WIDTH) {
            let mut square = [zero; 16];
            for (index, stretch) in square.iter_mut().enumerate().take(L::WIDTH) {
                *stretch = zero.load(head, 32 * (column + index) + first);
            }
            transpose(&mut square);
            for (index, part) in square.into_iter().enumerate().take(L::WIDTH) {
                part.store(&mut rows[(first + index) % 32], column);
            }
        }
    }
    rows.iter_mut().for_each(wrap::<1>);
}

pub(crate) struct Summarise<'a> {
    pub signal: &'a mut [PaddedRow; 32],
    /// Comes with the flux, from [`DELAY`] values in.
    pub spare: &'a mut [[PaddedRow; 4]; 12],
    /// Where to keep the flux as it was before smoothing, at the signal's own samples, and the threshold of its noise.
    pub raw: Option<(&'a mut [PaddedRow; 32], f32)>,
    pub path: Path,
}

impl Kernel for Summarise<'_> {
    type Output = Result<Summary, Error>;

    #[inline(always)]
    fn run<L: Lanes, const BLOCK: usize>(self, zero: L) -> Self::Output {
        let Self { signal, spare, raw, path } = self;
        lay_out(zero, spare, signal);
        let (span, sum) = span_and_sum(Block([zero; 2]), signal, 1);
        let (peak_t, mean_t) = (span.width() * 0.5, sum / SAMPLES as f32);
        if !(mean_t.is_finite() && peak_t.is_finite()) {
            return Err(Error::NotFinite(Quantity::Flux));
        }
        let (step, mut steps_squared_t2) = (path.signal_step(), 0.0);
        if let Some((raw, threshold_t)) = raw {
            steps_squared_t2 = steps_squared(Block([zero; 2]), signal, threshold_t + LEAST_STEP * peak_t);
            for row in every(step) {
                for column in columns(L::WIDTH) {
                    ahead(zero, signal, row + WINDOW_DELAY, column).store(&mut raw[row], column);
                }
            }
        }
        smooth(zero, signal, spare, step);
        let (span, _) = span_and_sum(Block([zero; 2]), signal, step);
        let smooth_peak_t = span.width() * 0.5;
        if peak_t < LEAST_PEAK_T {
            return Err(Error::Flat);
        } else if smooth_peak_t < LEAST_PEAK_T {
            // The flux moves, but only at a rate that the window takes out altogether.
            return Err(Error::Invalid(Violation {
                quantity: Quantity::Ripple,
                value: 1.0,
                min: 0.0,
                max: NOISE_LIMIT,
            }));
        }

        let (middle, scale) = (span.min + smooth_peak_t, 1.0 / smooth_peak_t);
        for row in every(step) {
            let row = &mut signal[row];
            for column in columns(L::WIDTH) {
                ((zero.load(row, column) + -middle) * scale).store(row, column);
            }
            wrap::<PADDING>(row);
        }
        let [sharpness, slope_cubed, slope_fourth, level, level_squared] = moments(Block([zero; 2]), signal, step);
        Ok(Summary {
            path,
            peak_t,
            smooth_peak_t,
            sharpness,
            slope_cubed,
            slope_fourth,
            level,
            level_squared,
            mean_t,
            middle_t: middle,
            steps_squared_t2,
            polarity: 1.0,
        })
    }
}

#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn span_and_sum<L: Lanes>(zero: L, rows: &[PaddedRow; 32], step: usize) -> (Interval, f32) {
    let [mut lows, mut highs, mut sums] = [[0.0; COLUMNS]; 3];
    let first = zero.load(&rows[0], 0);
    let (mut low, mut high) = (first, first);
    for column in columns(L::WIDTH) {
        let mut sum = zero;
        for row in every(step) {
            let value = zero.load(&rows[row], column);
            (low, high, sum) = (value.lesser(low), value.greater(high), sum + value);
        }
        sum.store(&mut sums, column);
    }
    low.store(&mut lows, 0);
    high.store(&mut highs, 0);
    (Interval::new(reduce(lows, L::WIDTH, f32::lesser), reduce(highs, L::WIDTH, f32::greater)), total(zero, &sums))
}

/// The mean square of what each change from one sample to the next exceeds `least_t` by.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn steps_squared<L: Lanes>(zero: L, rows: &[PaddedRow; 32], least_t: f32) -> f32 {
    let mut sums = [0.0; COLUMNS];
    for column in columns(L::WIDTH) {
        let (mut sum, mut before) = (zero, zero.load(&rows[0], column));
        for row in &rows[1..] {
            let after = zero.load(row, column);
            (sum, before) = (sum + doubled_excess_squared(after - before, least_t), after);
        }
        (sum + doubled_excess_squared(zero.load(&rows[0], column + 1) - before, least_t)).store(&mut sums, column);
    }
    0.25 * means(zero, &[sums], 1)[0]
}

/// Doubling needs no comparison, which is slow on a microcontroller.
#[inline(always)]
fn doubled_excess_squared<L: Lanes>(change: L, least: f32) -> L {
    let excess = change.abs() + -least;
    let doubled = excess + excess.abs();
    doubled * doubled
}

/// Applies the window to every `step`th row, in place. `spare` comes with the delayed flux in time order.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn smooth<L: Lanes>(zero: L, signal: &mut [PaddedRow; 32], spare: &mut [[PaddedRow; 4]; 12], step: usize) {
    let spare = spare.as_flattened_mut().as_flattened_mut();
    for column in columns(L::WIDTH) {
        // Two columns end to end, so that the window never wraps. For one lane, that is the flux in time order.
        if L::WIDTH > 1 {
            for (row, flux_t) in signal.iter().enumerate() {
                zero.load(flux_t, column).store(spare, row * L::WIDTH);
                zero.load(flux_t, column + 1).store(spare, (row + 32) * L::WIDTH);
            }
        }
        let Some(samples) = expected(spare.get(if L::WIDTH > 1 { 0 } else { 32 * column }..)) else { return };
        for first in every(step).take_while(|&row| row < 8) {
            let Some(samples) = expected(samples.get(first * L::WIDTH..(first + 55) * L::WIDTH)) else { return };
            let mut sums = eighth_rows(zero, samples, 15) * WINDOW[0];
            unrolled!(four in 4, unrolled!(tap in 4, {
                let distance = 4 * four + tap;
                if distance > 0 {
                    let pairs = eighth_rows(zero, samples, 15 - distance) + eighth_rows(zero, samples, 15 + distance);
                    sums = sums + pairs * WINDOW[distance];
                }
            }));
            for (index, sum) in sums.0.into_iter().enumerate() {
                sum.store(&mut signal[first % 8 + 8 * (index % 4)], column);
            }
        }
    }
}

/// Four samples, eight apart, whose sums the processor can overlap.
#[inline(always)]
fn eighth_rows<L: Lanes>(zero: L, samples: &[f32], first: usize) -> Block<L, 4> {
    let mut rows = Block([zero; 4]);
    for (index, row) in rows.0.iter_mut().enumerate() {
        *row = zero.load(samples, (first + 8 * index) * L::WIDTH);
    }
    rows
}

/// The means of s², s³, s⁴, b and b².
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn moments<L: Lanes>(zero: L, signal: &[PaddedRow; 32], step: usize) -> [f32; 5] {
    let mut partial = [[0.0; COLUMNS]; 5];
    for column in columns(L::WIDTH) {
        let mut sums = [zero; 5];
        for row in every(step) {
            let b = ahead(zero, signal, row + 4, column);
            let slope = (ahead(zero, signal, row + 8, column) - ahead(zero, signal, row, column)) * SLOPE_SCALE;
            let square = slope * slope;
            let terms = [square, square * slope, square * square, b, b * b];
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum = *sum + term;
            }
        }
        for (sum, partial) in sums.iter().zip(&mut partial) {
            sum.store(partial, column);
        }
    }
    means(zero, &partial, step)
}

/// The means over every `step`th sample, from sums for each column.
#[inline(always)]
pub(crate) fn means<L: Lanes, const N: usize>(zero: L, partial: &[[f32; COLUMNS]; N], step: usize) -> [f32; N] {
    let mut means = [0.0; N];
    for (mean, partial) in means.iter_mut().zip(partial) {
        *mean = total(zero, partial) * (step as f32 / SAMPLES as f32);
    }
    means
}
