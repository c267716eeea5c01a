//! The integrals of a sampled period, with its noise taken out and its real edges left in.
//!
//! Noise would read as steep slopes, and smoothing alone would blunt short pulses and ringing. So the flux is the
//! smoothed signal, plus whatever of the difference stands well above the noise.

use crate::interval::Interval;
use crate::lanes::{Block, Kernel, Lanes, expected, rolled};
use crate::loops::Stretch;
use crate::rows::{COLUMNS, PaddedRow, ahead, columns, every, total, wrap};
use crate::signal::{Summary, means, span_and_sum};

/// With fewer samples than this, noise cannot be told from corners, and none is looked for.
const LEAST_SAMPLES: usize = 64;

/// Noise is looked for in three runs of [`COLUMNS`] samples, which start at these sevenths of the period. No usual
/// waveform has corners so spaced, so the least of three fourth differences is noise.
pub const PROBE_SEVENTHS: [usize; 3] = [0, 1, 3];

/// The threshold over the mean of those least differences. That mean is 2.8 standard deviations of white noise, so the
/// threshold is 4.5 of them.
pub const THRESHOLD_PER_DIFFERENCE: f32 = 1.6;

/// The least threshold, as a share of the peak. It keeps the shrinkage finite for a waveform without noise.
pub const LEAST_THRESHOLD: f32 = 1e-6;

/// Slopes are differences across this many samples.
pub const SLOPE_SAMPLES: usize = 4;

/// Those differences blunt an edge of a few samples, and differences across twice as many blunt it about twice as much.
/// So where the wider ones lose more than the first share of the sharpness, the period is taken to run faster, by the
/// second times the rest. Shapes with ramps of a twentieth of the period or more lose less.
pub const BLUNTING: [f32; 2] = [0.04, 0.85];

/// An edge of under four samples shows its slope only from one sample to the next, and those changes too miss about a
/// quarter of its sharpness. The period runs at least so fast that it has this times theirs.
pub const STEP_GAIN: f32 = 1.3;

/// What running faster adds to the fit band's half-width in ln P, for each unit of ln of the factor. Samples show only that
/// an edge is no slower than they can follow.
pub const HASTE_WIDTH: f32 = 0.9;

/// The size of a detail that stands out from the noise in evenly spaced samples.
pub(crate) struct Threshold<'a>(pub &'a [f32]);

impl Kernel for Threshold<'_> {
    type Output = f32;

    #[inline(always)]
    fn run<L: Lanes, const BLOCK: usize>(self, zero: L) -> f32 {
        let Self(samples) = self;
        if samples.len() < LEAST_SAMPLES {
            return 0.0;
        }
        let mut least = [f32::MAX; COLUMNS];
        for sevenths in rolled(&PROBE_SEVENTHS[..]) {
            let run = samples.get(sevenths * (samples.len() / 7)..).and_then(<[f32]>::first_chunk::<{ COLUMNS + 4 }>);
            let Some(run) = expected(run) else { continue };
            for at in columns(L::WIDTH) {
                let (ends, sides) =
                    (zero.load(run, at) + zero.load(run, at + 4), zero.load(run, at + 1) + zero.load(run, at + 3));
                let fourth = ends - sides * 4.0 + zero.load(run, at + 2) * 6.0;
                fourth.abs().lesser(zero.load(&least, at)).store(&mut least, at);
            }
        }
        total(zero, &least) * (THRESHOLD_PER_DIFFERENCE / COLUMNS as f32)
    }
}

/// Turns `raw` into the flux without noise, in the signal's units, and integrates it.
pub(crate) struct Denoise<'a> {
    pub raw: &'a mut [PaddedRow; 32],
    pub signal: &'a [PaddedRow; 32],
    pub summary: &'a Summary,
    pub threshold_t: f32,
}

/// What [`Denoise`] finds, in the signal's units.
pub(crate) struct Denoised {
    pub stretch: Stretch,
    pub span: Interval,
    /// ∫ |db|.
    pub travel: f32,
    pub haste: Haste,
}

/// What durations are multiplied by, to make up for [`BLUNTING`].
#[derive(Clone, Copy, Debug)]
pub struct Haste {
    /// For the period as a whole.
    pub whole: f32,
    /// For lines through every fourth sample, which may meet an edge better or worse than the samples do on average.
    pub lines: f32,
}

impl Kernel for Denoise<'_> {
    type Output = Denoised;

    #[inline(always)]
    fn run<L: Lanes, const BLOCK: usize>(self, zero: L) -> Denoised {
        let Self { raw, signal, summary, threshold_t } = self;
        let (step, scale) = (summary.path.signal_step(), 1.0 / summary.smooth_peak_t);
        // The fast path's samples can miss the tips, by as much as they miss those of the raw flux.
        let seen_peak_t =
            if step > 1 { span_and_sum(Block([zero; 2]), raw, step).0.width() * 0.5 } else { summary.peak_t };
        let missed = (summary.peak_t - seen_peak_t) * scale;
        let per_threshold = 1.0 / (threshold_t * scale).greater(LEAST_THRESHOLD);
        for row in every(step) {
            for column in columns(L::WIDTH) {
                let smooth = zero.load(&signal[row], column);
                let detail = (zero.load(&raw[row], column) + -summary.middle_t) * scale - smooth;
                let size = (detail * per_threshold) * (detail * per_threshold);
                (smooth + detail * (size * size / (size * size + 1.0))).store(&mut raw[row], column);
            }
            wrap::<1>(&mut raw[row]);
        }
        let (span, sum) = span_and_sum(Block([zero; 2]), raw, step);
        let mean = sum * (step as f32 / crate::point::SAMPLES as f32);
        let [travel, root, first, second, signed, scatter, wide] = integrals(Block([zero; 2]), raw, mean, step);
        let least_first = first.greater(f32::MIN_POSITIVE);
        let blunting = (1.0 - BLUNTING[0] - wide / least_first).greater(0.0);
        let per_step = crate::point::SAMPLES as f32 * scale;
        let briefest = STEP_GAIN * summary.steps_squared_t2 * per_step * per_step / least_first;
        let whole = 1.0 / (1.0 + BLUNTING[1] * blunting).greater(briefest);
        let of_lines = if step == 1 { integrals(Block([zero; 2]), raw, mean, SLOPE_SAMPLES)[2] } else { first };
        Denoised {
            stretch: Stretch { time: 1.0, mean_t: mean, scatter, slopes: [root, first, second, signed] },
            span: Interval::new(span.min - missed, span.max + missed),
            travel,
            haste: Haste { whole, lines: whole * (of_lines / least_first) },
        }
    }
}

#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn integrals<L: Lanes>(zero: L, flux: &[PaddedRow; 32], mean: f32, step: usize) -> [f32; 7] {
    const PER_PERIOD: f32 = (crate::point::SAMPLES / SLOPE_SAMPLES) as f32;
    let mut partial = [[0.0; COLUMNS]; 7];
    for column in columns(L::WIDTH) {
        let mut sums = [zero; 7];
        for row in every(step) {
            let b = ahead(zero, flux, row, column);
            let slope = (ahead(zero, flux, row + SLOPE_SAMPLES, column) - b) * PER_PERIOD;
            let (steepness, square, away) = (slope.abs(), slope * slope, b + -mean);
            let wide = (ahead(zero, flux, row + 2 * SLOPE_SAMPLES, column) - b) * (0.5 * PER_PERIOD);
            let terms = [
                steepness,
                steepness * steepness.square_root(),
                square,
                square * steepness,
                slope * steepness,
                away * away,
                wide * wide,
            ];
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
