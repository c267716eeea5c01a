//! One period as the compact model reads it: in closed form, or from samples with their noise taken out.

use super::network::Signal;
use super::rainflow::{self, Line, Loop, Stretch};
use super::{Real, half_swing, mean_over_period, pairwise, span};
use crate::at;
use cahr_core::Waveform;
use cahr_core::noise::{BLUNTING, LEAST_THRESHOLD, PROBE_SEVENTHS, STEP_GAIN, THRESHOLD_PER_DIFFERENCE};
use cahr_core::period::NEGLIGIBLE;
use cahr_core::signal::LEAST_STEP;
use cahr_core::waveform::Outline;

/// Sums over samples, and the lines through them, start here.
const FIRST_SAMPLE: isize = -120;

/// Those over the flux as it was given start half a smoothing window earlier.
const FIRST_RAW_SAMPLE: isize = FIRST_SAMPLE - 15;

pub struct Period {
    /// The period taken as one loop.
    pub whole: Loop,
    /// The flux travelled in minor loops, over that in the main loop.
    pub minor_travel: Real,
    /// What the durations of a sampled period were multiplied by.
    pub haste: Real,
    high_t: Real,
    slope_integral: Real,
    lines: Vec<Line>,
}

/// The flux density at the start of the first line, which is zero, and at the end of each.
fn levels(lines: &[Line]) -> Vec<Real> {
    lines.iter().fold(vec![0.0], |mut levels, line| {
        levels.push(levels[levels.len() - 1] + line.1);
        levels
    })
}

/// The size of a detail that stands out from the noise: the least of three fourth differences, averaged.
fn threshold_t(samples: &[Real]) -> Real {
    let fourth = |x: &[Real]| ((x[0] + x[4]) - (x[1] + x[3]) * 4.0 + x[2] * 6.0).abs();
    let probes = |n: usize| PROBE_SEVENTHS.map(|sevenths| fourth(&samples[sevenths * (samples.len() / 7) + n..]));
    let least = |n| probes(n).into_iter().fold(Real::MAX, Real::min);
    if samples.len() < 64 {
        return 0.0;
    }
    pairwise(&(0..32).map(least).collect::<Vec<_>>()) * (THRESHOLD_PER_DIFFERENCE as Real / 32.0)
}

impl Period {
    pub fn new(waveform: &impl Waveform, flux_t: &[Real], signal: &Signal) -> Self {
        let mut lines: Vec<Line> = Vec::new();
        let outline = waveform.outline(&mut |line| lines.push((line.duration as Real, line.change_t as Real)));
        match outline.expect("the waveform is well formed") {
            Outline::Sine { peak_t } => Self::of_sine(peak_t as Real),
            Outline::Lines { start_t } => {
                let levels = levels(&lines);
                let stretches = levels.iter().zip(&lines).map(|(&from, &line)| Stretch::of_line(from, line));
                let (stretch, travel) =
                    (stretches.fold(Stretch::default(), Stretch::and), lines.iter().map(|line| line.1.abs()).sum());
                Self { lines, ..Self::scaled(stretch, span(&levels, 1), travel, start_t as Real, 1.0) }
            }
            Outline::Samples(own) => {
                let own: Vec<_> = own.iter().map(|&flux| flux as Real).collect();
                Self::of_samples(
                    flux_t,
                    signal,
                    threshold_t(if (1..1024).contains(&own.len()) { &own } else { flux_t }),
                )
            }
        }
    }

    /// From integrals in which the flux is counted from `origin_t`, in units of `unit_t`.
    fn scaled(stretch: Stretch, [low, high]: [Real; 2], travel: Real, origin_t: Real, unit_t: Real) -> Self {
        let whole = Loop::new(stretch, [low, high]);
        Self {
            whole: Loop { peak: whole.peak * unit_t, mean: origin_t + whole.mean * unit_t, ..whole },
            minor_travel: travel / (2.0 * (high - low)) - 1.0,
            haste: 1.0,
            high_t: origin_t + high * unit_t,
            slope_integral: stretch.slopes[1] * unit_t * unit_t,
            lines: Vec::new(),
        }
    }

    fn of_sine(peak: Real) -> Self {
        let pi = std::f64::consts::PI as Real;
        let s = 2.0 * pi * peak;
        let slopes = [0.556_417_9 * s * s.sqrt(), 0.5 * (s * s), 4.0 / (3.0 * pi) * (s * s) * s, 0.0];
        Self::scaled(
            Stretch { time: 1.0, mean: 0.0, scatter: 0.5 * peak * peak, slopes },
            [-peak, peak],
            4.0 * peak,
            0.0,
            1.0,
        )
    }

    /// The flux without noise is the smoothed one, plus whatever of the difference stands well above the threshold.
    fn of_samples(flux_t: &[Real], signal: &Signal, threshold_t: Real) -> Self {
        let (stride, scale) = (signal.stride, 1.0 / signal.peak_t);
        let per_threshold = 1.0 / (threshold_t * scale).max(LEAST_THRESHOLD as Real);
        let restore = |(flux, b): (&Real, &Real)| {
            let smooth = b * signal.polarity;
            let detail = (flux - signal.middle_t) * scale - smooth;
            let size = (detail * per_threshold) * (detail * per_threshold);
            smooth + detail * (size * size / (size * size + 1.0))
        };
        let b: Vec<Real> = flux_t.iter().zip(&signal.b).map(restore).collect();
        let change = |n| at(&b, n + 4) - at(&b, n);
        let of_slope = |term: fn(Real) -> Real| mean_over_period(FIRST_SAMPLE, stride, |n| term(change(n) * 256.0));
        let mean = mean_over_period(FIRST_SAMPLE, stride, |n| at(&b, n));
        let scatter = mean_over_period(FIRST_SAMPLE, stride, |n| (at(&b, n) - mean) * (at(&b, n) - mean));
        let slopes = [|s: Real| s.abs() * s.abs().sqrt(), |s| s * s, |s: Real| s * s * s.abs(), |s: Real| s * s.abs()]
            .map(of_slope);
        // Every fourth sample can miss the tips.
        let (missed, [low, high]) = ((half_swing(flux_t, 1) - half_swing(flux_t, stride)) * scale, span(&b, stride));
        let (stretch, travel) = (Stretch { time: 1.0, mean, scatter, slopes }, of_slope(Real::abs));
        // Edges that these differences blunt are made up for by running the period faster.
        let wide = mean_over_period(FIRST_SAMPLE, stride, |n| ((at(&b, n + 8) - at(&b, n)) * 128.0).powi(2));
        let blunted = 1.0 + BLUNTING[1] as Real * (1.0 - BLUNTING[0] as Real - wide / slopes[1]).max(0.0);
        let least_t = threshold_t + LEAST_STEP as Real * half_swing(flux_t, 1);
        let excess = |n| ((at(flux_t, n + 1) - at(flux_t, n)).abs() - least_t).max(0.0);
        let steps = mean_over_period(FIRST_RAW_SAMPLE, 1, |n| excess(n) * excess(n));
        let time = 1.0 / blunted.max(STEP_GAIN as Real * steps * (1024.0 * scale) * (1024.0 * scale) / slopes[1]);
        let of_lines = mean_over_period(FIRST_SAMPLE, 4, |n| (change(n) * 256.0) * (change(n) * 256.0));
        let duration = time * (of_lines / slopes[1]) / 256.0;
        let period = Self::scaled(stretch, [low - missed, high + missed], travel, signal.middle_t, signal.peak_t);
        Self {
            lines: (0..256).map(|point| (duration, change(FIRST_SAMPLE + 4 * point) * signal.peak_t)).collect(),
            whole: Loop { time: period.whole.time * time, ..period.whole },
            haste: time,
            ..period
        }
    }

    /// The main loop, and the minor ones that are not negligible.
    pub fn split(&self) -> (Loop, Vec<Loop>) {
        let (levels, peak) = (levels(&self.lines), self.whole.peak);
        let [low, high] = span(&levels, 1);
        let (before, after) = self.lines.split_at(levels.iter().position(|&level| level == high).unwrap_or(0));
        let (main, closed) = rainflow::count(&[after, before].concat(), 2.0 * peak);
        let counts = |&(stretch, [low, high]): &(Stretch, [Real; 2])| {
            let is_steep = stretch.slopes[1] > NEGLIGIBLE[1] as Real * self.slope_integral;
            high > low && (high - low > NEGLIGIBLE[0] as Real * (2.0 * peak) || is_steep)
        };
        let minors = closed.into_iter().filter(counts).map(|(stretch, span)| {
            let minor = Loop::new(stretch, span);
            Loop { mean: self.high_t + span[1] - minor.peak * ((self.high_t - self.whole.mean) / peak), ..minor }
        });
        let middle = -0.5 * (high - low);
        let main = Loop { mean: self.whole.mean, ..Loop::new(main, [middle - peak, middle + peak]) };
        (main, minors.collect())
    }
}
