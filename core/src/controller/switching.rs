//! A period as a running converter makes it, turned into one that repeats.
//!
//! Such a period may be idle, may hold a pause far longer than any model's slowest period, and during a step of the duty
//! may leave the flux somewhere else than where it found it.

use super::adc;
use super::winding::{IMBALANCE_LIMIT, Segment, Steps, Sums, Winding, WindingFlux};
use crate::error::Error;
use crate::lanes::Lanes;

/// Sampled volts that move the flux by less than this are the noise of an idle winding, and need not be resolved. The
/// loss is then below a ten-thousandth of a working core's.
pub(super) const IDLE_SWING_T: f32 = 1e-3;

/// The half-width in ln P of a loss that is computed from such noise.
const IDLE_NOISE_WIDTH: f32 = 2.0;

/// The half-width in ln P for each unit of a [`Switching::lean`]. It covers a walking flux as well as an offset of the
/// voltage that was taken for one.
const WIDTH_PER_LEAN: f32 = 1.5;

/// A step just past the limit is still mostly taken for an offset. Had the flux walked instead, ln P would differ by this.
const OFFSET_WIDTH: f32 = 0.06;

/// That half-width stops at a factor of two, which is a whole loop where half of one was counted.
const WIDEST_TRANSIENT: f32 = core::f32::consts::LN_2;

/// A shortened period is this much faster than the slowest valid one, so that rounding leaves it in range.
const FREQUENCY_MARGIN: f32 = 1.001;

/// In a period that is too slow, a voltage below this share of the span of them all is a pause.
const PAUSE_SHARE_OF_VOLTS: f32 = 0.002;

/// A lone stroke loses this many times what two of half its swing do, from slow strokes to the fastest, and half-way
/// between at this pace. That follows the models of N87, N49 and 3C95 to within a factor of two.
const LONE_STROKE_GAINS: [f32; 2] = [3.0, 0.6];
const LONE_STROKE_KNEE_HZ: f32 = 250e3;

/// One pause, of unit length.
const IDLE: &[Segment] = &[Segment::new(1.0, 0.0)];

/// The steps of a period, changed so that it closes.
///
/// The stroke that goes too far is cut short by half its excess, and what is cut off runs backwards, ahead of the
/// largest opposing step. The period keeps its length and every slope, and only the swing changes.
#[derive(Clone, Copy)]
pub(super) struct Closed<S> {
    steps: S,
    /// Whether any of the fields below has an effect.
    is_changed: bool,
    /// The largest magnitude of the voltage in a pause, and the share of each pause that is kept.
    pause_volts: f32,
    pause_share: f32,
    offset_volts: f32,
    /// The sign of the voltage that has the excess, or zero.
    excess_sign: f32,
    /// The share of each step of that sign that runs backwards.
    reversed_share: f32,
    /// Where the reversed steps are inserted, and how many they are: none, or one for each step.
    reversed: (usize, usize),
}

impl<S: Steps> Steps for Closed<S> {
    fn count(&self) -> usize {
        self.steps.count() + self.reversed.1
    }

    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn duration_and_volts(&self, index: usize) -> (f32, f32) {
        if !self.is_changed {
            return self.steps.duration_and_volts(index);
        }
        let (first, count) = self.reversed;
        let is_reversed = index.wrapping_sub(first) < count;
        let skipped = if is_reversed { first } else { count * usize::from(index >= first) };
        let (duration, volts) = self.steps.duration_and_volts(index - skipped);
        let duration = if volts.abs() <= self.pause_volts { duration * self.pause_share } else { duration };
        let volts = volts - self.offset_volts;
        let cut = if volts * self.excess_sign > 0.0 { duration * self.reversed_share } else { 0.0 };
        if is_reversed { (cut, -volts) } else { (duration - cut, volts) }
    }
}

impl<S: Steps> Closed<S> {
    fn unchanged(steps: S) -> Self {
        Self {
            steps,
            is_changed: false,
            pause_volts: 0.0,
            pause_share: 1.0,
            offset_volts: 0.0,
            excess_sign: 0.0,
            reversed_share: 0.0,
            reversed: (0, 0),
        }
    }

    /// Closes the period if its imbalance is above `limit`, and updates `sums`. Returns its [`Switching::lean`].
    fn close(&mut self, sums: &mut Sums, limit: f32) -> f32 {
        if sums.net.abs() <= limit * sums.one_way {
            return 0.0;
        }
        // Up to the limit all of an imbalance is taken for an offset. That fades, so that the loss does not jump.
        let offset_share = limit * sums.one_way / sums.net;
        (self.is_changed, self.offset_volts) = (true, sums.net / sums.duration * offset_share * offset_share);
        let Sums { net, one_way, .. } = Sums::over(self);
        let (count, sign) = (self.count(), 1.0_f32.copysign(net));
        let (mut first, mut most) = (count, 0.0);
        for (index, (duration, volts)) in self.each().enumerate() {
            if -sign * duration * volts > most {
                (first, most) = (index, -sign * duration * volts);
            }
        }
        let lean = 0.5 * net.abs() / one_way.greater(f32::MIN_POSITIVE);
        (self.excess_sign, self.reversed_share, self.reversed) = (sign, lean / (1.0 + lean), (first, count));
        *sums = Sums::over(self);
        lean
    }
}

/// What must be made up for in the loss of a [`Closed`] period.
#[derive(Clone, Copy)]
pub(super) struct Switching {
    /// The frequency of the period as it was given, or zero if it has no length.
    pub frequency_hz: f32,
    /// The share of it that is left once long pauses are cut.
    pub kept_share: f32,
    /// The difference of the rise and the fall over their sum: zero if they balance, and one if either is missing.
    pub lean: f32,
    /// The frequency of a triangle whose stroke is as steep as the period's, and as long as its rise and fall together.
    pub pace_hz: f32,
    /// Whether the volts were too small and too ragged to be more than noise.
    pub is_noise: bool,
}

/// The flux of a closed period, and what closing it changed.
type Repeating<S> = (WindingFlux<Closed<S>>, Switching);

impl Switching {
    /// A period that was left as it is.
    pub fn steady(frequency_hz: f32) -> Self {
        Self { frequency_hz, kept_share: 1.0, lean: 0.0, pace_hz: frequency_hz, is_noise: false }
    }

    /// Takes intervals, and cuts their pauses if the period is slower than `slowest_hz`.
    pub fn of_segments(winding: Winding, period: &[Segment], slowest_hz: f32) -> Result<Repeating<&[Segment]>, Error> {
        let mut steps = Closed::unchanged(period);
        let mut sums = Sums::of_segments(period, 1, &steps)?;
        let (given_s, longest_s) = (sums.duration, 1.0 / (slowest_hz * FREQUENCY_MARGIN));
        let mut switching = Self::steady(if given_s > 0.0 { 1.0 / given_s } else { 0.0 });
        if sums.one_way == 0.0 {
            // The flux stands still, so any valid frequency gives the same answer.
            steps = Closed { is_changed: true, pause_share: longest_s, ..Closed::unchanged(IDLE) };
            sums.duration = longest_s;
        } else if switching.frequency_hz < slowest_hz {
            // Measured volts and resistive drops are never exactly zero.
            let idle_volts = IDLE_SWING_T * winding.turns_times_area_m2 * switching.frequency_hz;
            steps.pause_volts = idle_volts.greater(PAUSE_SHARE_OF_VOLTS * sums.volts.width());
            (steps.is_changed, steps.pause_share) = (true, 0.0);
            let driven_s = Sums::over(&steps).duration;
            steps.pause_share = if driven_s < longest_s { (longest_s - driven_s) / (given_s - driven_s) } else { 1.0 };
            sums = Sums::over(&steps);
            switching.kept_share = sums.duration / given_s;
        }
        switching.lean = steps.close(&mut sums, IMBALANCE_LIMIT);
        switching.pace_hz = sums.pace();
        Ok((winding.flux_of_segments(steps, &sums)?, switching))
    }

    /// Takes evenly spaced samples of the voltage.
    pub fn of_samples(winding: Winding, volts: &[f32], frequency_hz: f32) -> Result<Repeating<&[f32]>, Error> {
        let mut steps = Closed::unchanged(volts);
        let mut sums = Sums::of_samples(volts, frequency_hz, &steps)?;
        let resolved = adc::require_voltage_samples(volts, sums.volts, sums.one_way);
        let is_noise =
            resolved.is_err() && sums.one_way * winding.tesla_per_sampled_volt(&sums, frequency_hz) < IDLE_SWING_T;
        if !is_noise {
            resolved?;
        }
        let limit = sums.sampled_imbalance_limit();
        let (lean, pace_hz) = (steps.close(&mut sums, limit), sums.pace() * sums.duration * frequency_hz);
        let switching = Self { lean, pace_hz, is_noise, ..Self::steady(frequency_hz) };
        Ok((winding.flux_of_samples(steps, &sums, frequency_hz)?, switching))
    }

    /// The factor on the loss. The closed period has two strokes of the mean swing in place of a long and a short one.
    /// At given slopes a slow stroke's energy grows faster than the square of its swing, and a fast one's hardly at all.
    pub fn gain(&self) -> f32 {
        let ([slow, fast], pace) = (LONE_STROKE_GAINS, self.pace_hz * (1.0 / LONE_STROKE_KNEE_HZ));
        1.0 + self.lean * self.lean * ((fast - 1.0) + (slow - fast) / (1.0 + pace * pace))
    }

    /// What the changes add to the half-width of the bands, in ln P.
    pub fn width(&self) -> f32 {
        let of_step = if self.lean > 0.0 { OFFSET_WIDTH + WIDTH_PER_LEAN * self.lean } else { 0.0 };
        if self.is_noise { IDLE_NOISE_WIDTH } else { of_step.lesser(WIDEST_TRANSIENT) }
    }
}
