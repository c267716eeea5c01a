//! From a waveform to the signal that the network reads: checked, smoothed, scaled to ±1 and summarised.

use crate::lanes::{Block, Kernel, Lanes, unrolled};
use crate::polarity::LEAN_TOLERANCE;
use crate::range::Interval;
use crate::rows::{COLUMNS, PADDING, Row, ahead, columns, every, reduce, total, wrap};
use crate::{Error, Path, Quantity, SAMPLES, Waveform, Workspace};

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

/// The largest mean that is taken as an error of measurement, as a share of half the swing.
const OFFSET_LIMIT: f32 = 0.05;

/// Minor loops up to this share of the swing add less loss than the model's error: about its square, 4 %.
pub(crate) const MINOR_LOOP_LIMIT: f32 = 0.2;

/// How far H at a step lies ahead of the first sample of the signal that is read for it: 4 samples for the
/// derivatives, 4 for the encoder's tap of zero, then 16, 32 and 64 for the convolutions.
pub(crate) const NETWORK_DELAY: usize = 120;

/// The flux is delayed by as much as all the filters look ahead.
const DELAY: usize = NETWORK_DELAY + WINDOW.len() - 1;

/// What the conditions and the range check need to know of a waveform. `b` is the signal and `s` its slope.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// Which samples of the signal were computed.
    pub path: Path,
    /// Half the swing of the waveform.
    pub peak_t: f32,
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
    /// The minor loops' swings over the main loop's, as a root sum of squares, or zero if they are surely too small
    /// to matter.
    pub minor_loops: f32,
    /// 1, or −1 if the network sees the waveform [upside down](crate::polarity).
    pub polarity: f32,
}

impl Summary {
    /// |dB/dt| averaged over the flux travelled, in T/s.
    pub fn slew_t_per_s(&self, frequency_hz: f32) -> f32 {
        4.0 * self.smooth_peak_t * frequency_hz * self.sharpness
    }
}

impl Workspace {
    /// Checks a waveform and leaves its signal in the workspace. This is the first step of a prediction, and is public
    /// for training.
    pub fn load(&mut self, waveform: &(impl Waveform + ?Sized), path: Path) -> Result<Summary, Error> {
        let flux_t = self.channels.as_flattened_mut().as_flattened_mut()[DELAY..].first_chunk_mut();
        waveform.render(flux_t.ok_or(Error::Flat)?)?;
        self.summarise(path, waveform.peak_t())
    }

    fn summarise(&mut self, path: Path, known_peak_t: Option<f32>) -> Result<Summary, Error> {
        transpose(&mut self.channels, &mut self.signal);
        let summary = self.backend.run(Summarise { signal: &mut self.signal, spare: &mut self.channels, path })?;
        let mut summary = Summary { peak_t: known_peak_t.unwrap_or(summary.peak_t), ..summary };
        if self.lean(&summary) < -LEAN_TOLERANCE {
            self.invert(&mut summary);
        }
        Ok(summary)
    }
}

/// Lays out in rows the flux that starts [`DELAY`] values into `buffer`.
#[inline(never)]
fn transpose(buffer: &mut [[Row; 4]; 12], rows: &mut [Row; 32]) {
    let (head, tail) = buffer.as_flattened_mut().as_flattened_mut().split_at_mut(SAMPLES);
    head[..DELAY].copy_from_slice(&tail[..DELAY]);
    let stretches = head.as_chunks::<32>().0;
    for (first, row) in rows.iter_mut().enumerate() {
        for (pair, [left, right]) in row.as_chunks_mut::<2>().0.iter_mut().zip(stretches.as_chunks::<2>().0) {
            // Two samples to a store, as stores are what limits this loop.
            let both = u64::from(left[first].to_bits()) | u64::from(right[first].to_bits()) << 32;
            *pair = [both as u32, (both >> 32) as u32].map(f32::from_bits);
        }
        wrap::<1>(row);
    }
}

struct Summarise<'a> {
    signal: &'a mut [Row; 32],
    spare: &'a mut [[Row; 4]; 12],
    path: Path,
}

impl Kernel for Summarise<'_> {
    type Output = Result<Summary, Error>;

    #[inline(always)]
    fn run<L: Lanes, const BLOCK: usize>(self, zero: L) -> Self::Output {
        let Self { signal, spare, path } = self;
        let (span, sum) = span_and_sum(Block([zero; 2]), signal, 1);
        let (peak_t, mean_t) = (span.width() * 0.5, sum / SAMPLES as f32);
        if !(mean_t.is_finite() && peak_t.is_finite()) {
            return Err(Error::NotFinite(Quantity::Flux));
        }
        let step = path.signal_step();
        smooth(zero, signal, spare, step);
        let (span, _) = span_and_sum(Block([zero; 2]), signal, step);
        let smooth_peak_t = span.width() * 0.5;
        if peak_t < 1e-12 || smooth_peak_t < 1e-12 {
            return Err(Error::Flat);
        }
        let offsets = Interval::new(-OFFSET_LIMIT * peak_t, OFFSET_LIMIT * peak_t);
        offsets.check(Quantity::MeanFlux, mean_t).map_err(Error::DcOffset)?;

        let (middle, scale) = (span.min + smooth_peak_t, 1.0 / smooth_peak_t);
        for row in every(step) {
            let row = &mut signal[row];
            for column in columns(L::WIDTH) {
                ((zero.load(row, column) + -middle) * scale).store(row, column);
            }
            wrap::<PADDING>(row);
        }
        let [travel, sharpness, slope_cubed, slope_fourth, level, level_squared] =
            moments(Block([zero; 2]), signal, step);
        // The minor loops' swings add up to the travel beyond one, so most waveforms need no search.
        let minor_loops = if travel > 1.0 + MINOR_LOOP_LIMIT { minor_loops(signal) } else { 0.0 };
        Ok(Summary {
            path,
            peak_t,
            smooth_peak_t,
            sharpness,
            slope_cubed,
            slope_fourth,
            level,
            level_squared,
            minor_loops,
            polarity: 1.0,
        })
    }
}

#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn span_and_sum<L: Lanes>(zero: L, rows: &[Row; 32], step: usize) -> (Interval, f32) {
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
    (Interval::new(reduce(lows, L::WIDTH, f32::lesser), reduce(highs, L::WIDTH, f32::greater)), total(&sums))
}

/// Applies the window to every `step`th row, in place. `spare` comes with the delayed flux in time order.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn smooth<L: Lanes>(zero: L, signal: &mut [Row; 32], spare: &mut [[Row; 4]; 12], step: usize) {
    let spare = spare.as_flattened_mut().as_flattened_mut();
    for column in columns(L::WIDTH) {
        // Two columns end to end, so that the window never wraps. For one lane, that is the flux in time order.
        if L::WIDTH > 1 {
            for (row, flux_t) in signal.iter().enumerate() {
                zero.load(flux_t, column).store(spare, row * L::WIDTH);
                zero.load(flux_t, column + 1).store(spare, (row + 32) * L::WIDTH);
            }
        }
        let samples = &spare[if L::WIDTH > 1 { 0 } else { 32 * column }..];
        for first in every(step).take_while(|&row| row < 8) {
            let Some(samples) = samples.get(first * L::WIDTH..(first + 55) * L::WIDTH) else { return };
            let mut sums = eighth_rows(zero, samples, 15) * WINDOW[0];
            unrolled!(four in 4, unrolled!(tap in 4, {
                let distance = 4 * four + tap;
                if distance > 0 {
                    let pairs = eighth_rows(zero, samples, 15 - distance) + eighth_rows(zero, samples, 15 + distance);
                    sums = sums + pairs * WINDOW[distance];
                }
            }));
            for (index, sum) in sums.0.into_iter().enumerate() {
                sum.store(&mut signal[first % 8 + 8 * index], column);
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

/// The means of |s|, s², s³, s⁴, b and b².
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn moments<L: Lanes>(zero: L, signal: &[Row; 32], step: usize) -> [f32; 6] {
    let mut partial = [[0.0; COLUMNS]; 6];
    for column in columns(L::WIDTH) {
        let mut sums = [zero; 6];
        for row in every(step) {
            let b = ahead(zero, signal, row + 4, column);
            let slope = (ahead(zero, signal, row + 8, column) - ahead(zero, signal, row, column)) * SLOPE_SCALE;
            let square = slope * slope;
            let terms = [slope.abs(), square, square * slope, square * square, b, b * b];
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum = *sum + term;
            }
        }
        for (sum, partial) in sums.iter().zip(&mut partial) {
            sum.store(partial, column);
        }
    }
    let mut means = [0.0; 6];
    for (mean, partial) in means.iter_mut().zip(&partial) {
        *mean = total(partial) * (step as f32 / SAMPLES as f32);
    }
    means
}

/// Walks from the lowest point to the highest and back, and takes each run against that direction as a minor loop.
fn minor_loops(signal: &[Row; 32]) -> f32 {
    const POINTS: usize = SAMPLES / 4;
    let at = |point: usize| signal[4 * (point % 8)][point / 8 % COLUMNS];
    let (mut lowest, mut highest) = (0, 0);
    for point in 0..POINTS {
        lowest = if at(point) < at(lowest) { point } else { lowest };
        highest = if at(point) > at(highest) { point } else { highest };
    }
    let (mut direction, mut run, mut squares) = (0.5, 0.0, 0.0);
    for point in lowest..lowest + POINTS {
        if point % POINTS == highest {
            direction = -direction;
        }
        let against = (at(point) - at(point + 1)) * direction;
        (run, squares) = if against > 0.0 { (run + against, squares) } else { (0.0, squares + run * run) };
    }
    libm::sqrtf(squares + run * run)
}
