//! Samples of the flux density as a running converter makes them: during a step of the duty, they do not close.

use super::adc::{MIN_FLUX_RAMP_SAMPLES, require_count};
use crate::error::Error;
use crate::interval::Interval;
use crate::lanes::{Lanes, expected};
use crate::point::SAMPLES;
use crate::waveform::{Line, Outline, Waveform};

/// This many samples resolve any ramp in a model's range, so a steeper step is a fault that the range check names better.
const ALWAYS_ENOUGH: f32 = 256.0;

/// One period of samples, less the straight line that closes it.
pub(super) struct SampledFlux<'a> {
    samples: &'a [f32],
    span_t: Interval,
    largest_step_t: f32,
    /// How far the flux walks in the period. It is zero unless the jump back to the start is larger than any step.
    walk_t: f32,
}

impl<'a> SampledFlux<'a> {
    pub fn new(samples: &'a [f32]) -> Self {
        let [first, .., before_last, last] = *samples else {
            return Self { samples, span_t: Interval::new(0.0, 0.0), largest_step_t: 0.0, walk_t: 0.0 };
        };
        let (mut span_t, mut largest_step_t) = (Interval::new(first, first), 0.0);
        for &[from, to] in samples.array_windows() {
            (span_t, largest_step_t) = (span_t.including(to), (to - from).abs().greater(largest_step_t));
        }
        let walks = (last - first).abs() > 2.0 * largest_step_t;
        Self { samples, span_t, largest_step_t, walk_t: if walks { 2.0 * last - before_last - first } else { 0.0 } }
    }

    /// NaN if a sample is not a number.
    pub fn swing_t(&self) -> f32 {
        if self.samples.iter().all(|sample| sample.is_finite()) { self.span_t.width() } else { f32::NAN }
    }

    /// The difference of the rise and the fall over their sum.
    pub fn lean(&self) -> f32 {
        let walk_t = self.walk_t.abs().lesser(self.span_t.width());
        walk_t / (2.0 * self.span_t.width() - walk_t).greater(f32::MIN_POSITIVE)
    }

    pub fn require_resolved(&self) -> Result<(), Error> {
        let least = self.samples.len() as f32 * MIN_FLUX_RAMP_SAMPLES * self.largest_step_t / self.span_t.width();
        require_count(ALWAYS_ENOUGH.lesser(least), self.samples)
    }
}

impl Waveform for SampledFlux<'_> {
    fn outline(&self, line: &mut dyn FnMut(Line)) -> Result<Outline<'_>, Error> {
        if self.walk_t == 0.0 { self.samples.outline(line) } else { Ok(Outline::Samples(&[])) }
    }

    fn render(&self, flux_t: &mut [f32; SAMPLES]) -> Result<(), Error> {
        self.samples.render(flux_t)?;
        if self.walk_t == 0.0 {
            return Ok(());
        }
        for (index, sample) in flux_t.iter_mut().enumerate() {
            *sample -= self.walk_t * (index as f32 / SAMPLES as f32 - 0.5);
        }
        // Resampling has spread the jump over the last step and the first sample, so those are drawn again.
        let kept = SAMPLES - 1 - SAMPLES.div_ceil(self.samples.len().max(1));
        let (from_t, to_t) = (expected(flux_t.get(kept)).copied().unwrap_or_default(), flux_t[1]);
        for index in kept + 1..=SAMPLES {
            flux_t[index % SAMPLES] = from_t + (to_t - from_t) * ((index - kept) as f32 / (SAMPLES + 1 - kept) as f32);
        }
        Ok(())
    }
}
