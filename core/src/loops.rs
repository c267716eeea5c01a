//! A closed loop of flux density, as the few numbers that the compact model reads.
//!
//! They come from integrals over time, which add up piece by piece. So they have a closed form on straight lines, and
//! a minor loop's can be taken out of its parent's.

use crate::lanes::Lanes;
use crate::math::{exp, ln};
use crate::waveform::Line;
use core::f32::consts::PI;

/// A step counts as lasting this share of the period, so that its slope is finite.
pub const SHORTEST_LINE: f32 = 1e-9;

/// The largest [`Form::root`]. It is a little more than that of the steepest measured trapezoid, whose pauses take 80 %
/// of the period. Longer pauses are cut to this length, since a ferrite has relaxed by then.
pub const LONGEST_PAUSES: f32 = 0.9;

/// Integrals over a stretch of a waveform. `s` is dB/dt, in tesla per period.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stretch {
    /// Its duration, in periods.
    pub time: f32,
    /// The mean of B.
    pub mean_t: f32,
    /// ∫ (B − mean)² dt.
    pub scatter: f32,
    /// ∫ √|s| |dB|, ∫ |s| |dB|, ∫ s² |dB| and ∫ s |dB|.
    pub slopes: [f32; 4],
}

impl Stretch {
    /// A straight line that starts at `from_t`.
    #[inline(always)]
    pub fn of_line(from_t: f32, Line { duration, change_t }: Line) -> Self {
        let (travel, slope) = (change_t.abs(), change_t / duration.greater(SHORTEST_LINE));
        let steepness = slope.abs();
        Self {
            time: duration,
            mean_t: from_t + 0.5 * change_t,
            scatter: duration * change_t * change_t * (1.0 / 12.0),
            slopes: [steepness.square_root() * travel, steepness * travel, slope * slope * travel, slope * travel],
        }
    }

    /// One period of a sine about zero.
    pub fn of_sine(peak_t: f32) -> Self {
        /// The means of |cos|^1.5, cos² and |cos|³.
        const MEANS: [f32; 3] = [0.556_417_9, 0.5, 4.0 / (3.0 * PI)];
        let steepest = 2.0 * PI * peak_t;
        let square = steepest * steepest;
        let slopes =
            [MEANS[0] * steepest * steepest.square_root(), MEANS[1] * square, MEANS[2] * square * steepest, 0.0];
        Self { time: 1.0, mean_t: 0.0, scatter: 0.5 * peak_t * peak_t, slopes }
    }

    /// Adds another stretch. Keeping the scatter about the mean holds its precision in a small loop far from zero.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn join(&mut self, other: &Self) {
        let (time, gap_t) = (self.time + other.time, other.mean_t - self.mean_t);
        let share = other.time / time.greater(f32::MIN_POSITIVE);
        self.scatter += other.scatter + gap_t * gap_t * self.time * share;
        (self.time, self.mean_t) = (time, self.mean_t + gap_t * share);
        for (sum, more) in self.slopes.iter_mut().zip(other.slopes) {
            *sum += more;
        }
    }

    /// Adds a straight line that starts at `from_t`.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn follow(&mut self, from_t: f32, line: Line) {
        self.join(&Self::of_line(from_t, line));
    }

    /// A share of this stretch, taken evenly from all of it.
    pub fn part(&self, share: f32) -> Self {
        let [root, first, second, signed] = self.slopes;
        let slopes = [root * share, first * share, second * share, signed * share];
        Self { time: self.time * share, mean_t: self.mean_t, scatter: self.scatter * share, slopes }
    }
}

/// The shape of a loop, whatever its size, pace, start and polarity. Every number is zero for a symmetric triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Form {
    /// ln of the mean of √|s| over the flux travelled, with s in units of a symmetric triangle's slope.
    pub root: f32,
    /// The same for |s|. It is ln of the sharpness.
    pub first: f32,
    /// The same for s².
    pub second: f32,
    /// ln of the time spent near the tips: three times the variance of B plus half the square of `offset`, over the
    /// square of the peak. So one pause counts for about half of two.
    pub dwell: f32,
    /// How much steeper one direction is than the other, from zero to one: (∫ s |dB| / ∫ |s| |dB|)².
    pub asymmetry: f32,
    /// How far the mean lies from the middle of the swing, over the peak.
    pub offset: f32,
}

impl Form {
    /// How much the slope varies over the flux travelled. It is zero if there is only one slope.
    #[inline(always)]
    pub fn unevenness(&self) -> f32 {
        self.first - 2.0 * self.root
    }
}

/// One closed loop.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Loop {
    /// Half its swing.
    pub peak_t: f32,
    /// Its mean.
    pub mean_t: f32,
    /// Its duration in periods, with long pauses cut.
    pub time: f32,
    /// Its shape.
    pub form: Form,
}

impl Loop {
    /// The loop that `stretch` runs, between two flux densities that must differ.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn new(stretch: &Stretch, low_t: f32, high_t: f32) -> Self {
        let (peak_t, time) = (0.5 * (high_t - low_t), stretch.time.greater(SHORTEST_LINE));
        let (per_peak, [root, first, second, signed]) = (1.0 / peak_t, stretch.slopes);
        let per_travel = 0.25 * per_peak;
        let per_slope = time * per_travel;
        let offset = ((stretch.mean_t - (low_t + peak_t)) * per_peak).abs().lesser(1.0);
        let variance = stretch.scatter * per_peak * per_peak / time;
        let mut logs = [
            root * per_travel * per_slope.square_root(),
            first * per_travel * per_slope,
            second * per_travel * per_slope * per_slope,
            3.0 * (variance + 0.5 * offset * offset).lesser(1.0),
        ];
        for value in &mut logs {
            // No real loop comes near the floor. It holds where the integrals of a vanishing one underflow.
            *value = ln(value.greater(0.25));
        }
        // Cutting a pause shortens the loop and leaves the integrals of its slope as they are.
        let cut = (logs[0] - LONGEST_PAUSES).greater(0.0);
        let lean = signed / first.greater(f32::MIN_POSITIVE);
        let (first, second) = (logs[1] - 2.0 * cut, logs[2] - 4.0 * cut);
        let form = Form { root: logs[0] - cut, first, second, dwell: logs[3], asymmetry: lean * lean, offset };
        Self { peak_t, mean_t: stretch.mean_t, time: if cut > 0.0 { time * exp(-2.0 * cut) } else { time }, form }
    }
}
