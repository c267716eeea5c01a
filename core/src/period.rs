//! One period as a whole, and split into its loops.

use crate::error::{Error, Quantity};
use crate::interval::{Interval, finite};
use crate::lanes::rolled;
use crate::loops::{Loop, Stretch};
use crate::rainflow::Rainflow;
use crate::signal::LEAST_PEAK_T;
use crate::waveform::{Line, Outline, Waveform};

/// How many strokes may be open at once. Each takes 32 bytes of stack.
pub const OPEN_STROKES: usize = 12;

/// A minor loop is left out if both its swing and its integral of the slope are below this share of the period's.
/// Noise on a pause makes many such loops.
pub const NEGLIGIBLE: [f32; 2] = [0.02, 2e-4];

/// Passes each straight line of a period to a visitor, in order. It gives the same lines each time.
pub type Lines<'a> = &'a dyn Fn(&mut dyn FnMut(Line));

/// What one pass over a period shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    /// The period taken as one loop. Its peak is zero if the flux does not move.
    pub whole: Loop,
    /// The lowest and the highest flux density.
    pub span_t: Interval,
    /// The flux travelled in minor loops, over that in the main loop.
    pub minor_travel: f32,
    /// ∫ |dB/dt| |dB|, in T² per period.
    pub slope_integral: f32,
    /// The share of the raw peak that was taken for noise.
    pub noise: f32,
}

impl Period {
    /// The period in closed form, or the waveform's own samples if it has none.
    #[inline(always)]
    pub fn in_closed_form(waveform: &(impl Waveform + ?Sized)) -> Result<Result<Self, &[f32]>, Error> {
        // The integrals are taken from zero, and moved once the start is known.
        let (mut stretch, mut flux_t, mut travel_t) = (Stretch::default(), 0.0, 0.0);
        let mut span_t = Interval::new(0.0, 0.0);
        let outline = waveform.outline(&mut |line| {
            stretch.follow(flux_t, line);
            (flux_t, travel_t) = (flux_t + line.change_t, travel_t + line.change_t.abs());
            span_t = span_t.including(flux_t);
        })?;
        let start_t = match outline {
            Outline::Samples(samples) => return Ok(Err(samples)),
            Outline::Lines { start_t } => start_t,
            Outline::Sine { peak_t } => {
                (stretch, span_t, travel_t) = (Stretch::of_sine(peak_t), Interval::new(-peak_t, peak_t), 4.0 * peak_t);
                0.0
            }
        };
        finite(Quantity::Flux, travel_t)?;
        Ok(Ok(Self::new(&stretch, span_t, travel_t, start_t, 1.0)))
    }

    /// From integrals in which the flux is counted from `origin_t`, in units of `unit_t`.
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub(crate) fn new(stretch: &Stretch, span: Interval, travel: f32, origin_t: f32, unit_t: f32) -> Self {
        let in_tesla = |flux: f32| origin_t + flux * unit_t;
        let (span_t, mean_t) = (Interval::new(in_tesla(span.min), in_tesla(span.max)), in_tesla(stretch.mean_t));
        if span.width() * unit_t < LEAST_PEAK_T {
            return Self::still(mean_t);
        }
        let whole = Loop::new(stretch, span.min, span.max);
        Self {
            whole: Loop { peak_t: whole.peak_t * unit_t, mean_t, ..whole },
            span_t,
            minor_travel: travel / (2.0 * span.width()) - 1.0,
            slope_integral: stretch.slopes[1] * unit_t * unit_t,
            noise: 0.0,
        }
    }

    /// A period in which the flux stays at `flux_t`.
    pub fn still(flux_t: f32) -> Self {
        let whole = Loop { mean_t: flux_t, time: 1.0, ..Loop::default() };
        Self { whole, span_t: Interval::new(flux_t, flux_t), minor_travel: 0.0, slope_integral: 0.0, noise: 0.0 }
    }

    /// The sharpness of the period as it is, with no pause cut, over all the flux that it travels.
    pub fn sharpness(&self) -> f32 {
        let (peak_t, travel) = (self.whole.peak_t, 1.0 + self.minor_travel);
        if peak_t > 0.0 { self.slope_integral / (16.0 * peak_t * peak_t * travel) } else { 1.0 }
    }

    /// Passes each minor loop to `minor`, and returns the main loop. `lines` must be this period's.
    #[inline(never)]
    pub fn split(&self, lines: Lines, minor: &mut dyn FnMut(&Loop)) -> Loop {
        // Counting starts after the line that ends highest, and goes once around.
        let (mut count, mut flux_t, mut top, mut span) = (0_usize, 0.0, 0, Interval::new(0.0, 0.0));
        lines(&mut |line| {
            (count, flux_t) = (count + 1, flux_t + line.change_t);
            top = if flux_t > span.max { count } else { top };
            span = span.including(flux_t);
        });
        let swing_t = 2.0 * self.whole.peak_t;
        let per_peak = (self.span_t.max - self.whole.mean_t) / self.whole.peak_t;
        let closed = &mut |stretch: &Stretch, low_t: f32, high_t: f32| {
            let is_large = high_t - low_t > NEGLIGIBLE[0] * swing_t;
            if high_t > low_t && (is_large || stretch.slopes[1] > NEGLIGIBLE[1] * self.slope_integral) {
                // Hysteresis does not depend on where a loop lingers, so a small one's bias is its middle. The period's is
                // its mean, and so is that of a loop of the full swing.
                let found = Loop::new(stretch, low_t, high_t);
                minor(&Loop { mean_t: self.span_t.max + high_t - found.peak_t * per_peak, ..found });
            }
        };
        let mut rainflow = Rainflow::<OPEN_STROKES>::new(0.0, swing_t);
        for &after_top in rolled(&[true, false][..]) {
            let mut index = 0;
            lines(&mut |line| {
                if (index >= top) == after_top {
                    rainflow.push(line, closed);
                }
                index += 1;
            });
        }
        // Lines through samples can miss the tips, so the main loop takes the whole period's swing about their middle.
        let middle_t = -0.5 * span.width();
        let main = Loop::new(&rainflow.finish(closed), middle_t - self.whole.peak_t, middle_t + self.whole.peak_t);
        Loop { mean_t: self.whole.mean_t, ..main }
    }
}
