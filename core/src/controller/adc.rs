//! How many ADC samples a period needs. The limits keep the error of sampling near the model's own; the `adc_error`
//! example measures it.

use crate::lanes::Lanes;
use crate::range::Interval;
use crate::{Error, Quantity};

/// The most segments or ADC samples in a period. Sums in `f32` stay accurate up to here.
pub const MAX_STEPS: usize = 1 << 16;

/// The fewest ADC samples per period. It is enough for a sine or a square wave; narrow pulses need more.
pub const MIN_ADC_SAMPLES: usize = 32;

/// The fewest samples of flux density in a whole swing at the steepest slope. With fewer, the tips are cut off.
pub const MIN_FLUX_RAMP_SAMPLES: f32 = 8.0;

/// The fewest samples of voltage in a pulse that drives the whole swing, since its edges may be anywhere between two.
pub const MIN_PULSE_SAMPLES: f32 = 16.0;

/// `one_way` is half the sum of the samples' magnitudes.
pub(super) fn require_voltage_samples(volts: &[f32], span: Interval, one_way: f32) -> Result<(), Error> {
    let edge = largest_step(volts).lesser(span.max.greater(-span.min));
    require_count(volts.len() as f32 * MIN_PULSE_SAMPLES * edge / one_way, volts)
}

/// Requires `least` samples, and [`MIN_ADC_SAMPLES`] in any case. A NaN is left for a later check to name.
pub(super) fn require_count(least: f32, samples: &[f32]) -> Result<(), Error> {
    // Rounding to the nearest count keeps a waveform that is just at a limit from being refused by a rounding error.
    let least = ((least + 0.5) as usize).max(MIN_ADC_SAMPLES);
    Interval::new(least as f32, MAX_STEPS as f32).require(Quantity::Samples, samples.len() as f32)
}

/// The largest change from one sample to the next, around the period.
fn largest_step(samples: &[f32]) -> f32 {
    let last = samples.last().copied().unwrap_or_default();
    samples.iter().fold((last, 0.0), |(before, largest), &now| (now, (now - before).abs().greater(largest))).1
}
