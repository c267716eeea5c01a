//! One cycle of a record, closed into a period.

use cahr_core::waveform::{Line, Outline};
use cahr_core::{Corners, Error, SAMPLES, Waveform};
use serde::{Deserialize, Serialize};

use super::signal::bounds;
use super::trace::{Trace, Window, mean_flux};

/// Corners within this share of the swing from a straight line are left out. Ripple so small adds no loss.
const STRAIGHT: f64 = 2e-4;

/// One period of a record's flux density.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Period {
    /// Its length.
    pub duration_s: f64,
    shape: Form,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Form {
    Corners(Vec<(f32, f32)>),
    /// A period without times stays as it came, so that it is answered as any other row of samples.
    Samples(Vec<f32>),
}

impl Period {
    /// The closed window, in units of `unit`. Flux from volts has no mean, and other flux keeps its own.
    pub(super) fn of_window(trace: &Trace, window: Window, duration_s: f64, unit: f64) -> Self {
        let corners = essential(&trace.closed(window).collect::<Vec<_>>(), STRAIGHT * trace.swing(window));
        let zero = if trace.is_voltage { mean_flux(corners.iter().copied()) } else { 0.0 };
        let corner = |&(time_s, flux): &(f64, f64)| {
            (((time_s - window.start_s) / window.duration_s()).clamp(0.0, 1.0) as f32, ((flux - zero) / unit) as f32)
        };
        Self { duration_s, shape: Form::Corners(corners[..corners.len() - 1].iter().map(corner).collect()) }
    }

    pub(super) fn of_samples(flux: &[f64], duration_s: f64) -> Self {
        Self { duration_s, shape: Form::Samples(flux.iter().map(|&flux| flux as f32).collect()) }
    }

    /// The same with `zero` taken from its flux, and the rest multiplied by `unit_t`.
    pub(super) fn in_tesla(&self, unit_t: f32, zero: f32) -> Self {
        let tesla = |flux: f32| (flux - zero) * unit_t;
        let shape = match &self.shape {
            Form::Corners(corners) => Form::Corners(corners.iter().map(|&(time, flux)| (time, tesla(flux))).collect()),
            Form::Samples(samples) => Form::Samples(samples.iter().copied().map(tesla).collect()),
        };
        Self { shape, ..*self }
    }

    /// The least and the greatest flux.
    pub(super) fn reach(&self) -> [f32; 2] {
        let (low, high) = match &self.shape {
            Form::Corners(corners) => bounds(corners.iter().map(|corner| corner.1.into())),
            Form::Samples(samples) => bounds(samples.iter().map(|&flux| flux.into())),
        };
        [low as f32, high as f32]
    }

    /// How often it repeats.
    pub fn frequency_hz(&self) -> f32 {
        (1.0 / self.duration_s) as f32
    }

    /// Evenly spaced flux density: 1024 samples, or for a period without times as many as it came with.
    pub fn flux_t(&self) -> Vec<f32> {
        match &self.shape {
            Form::Samples(samples) => samples.clone(),
            Form::Corners(_) => {
                let mut flux_t = [0.0; SAMPLES];
                self.render(&mut flux_t).map_or_else(|_| vec![f32::NAN; SAMPLES], |()| flux_t.to_vec())
            }
        }
    }
}

impl Waveform for Period {
    fn render(&self, flux_t: &mut [f32; SAMPLES]) -> Result<(), Error> {
        match &self.shape {
            Form::Corners(corners) => Corners(corners).render(flux_t),
            Form::Samples(samples) => samples.render(flux_t),
        }
    }

    fn peak_t(&self) -> Option<f32> {
        if let Form::Corners(corners) = &self.shape { Corners(corners).peak_t() } else { None }
    }

    fn outline(&self, line: &mut dyn FnMut(Line)) -> Result<Outline<'_>, Error> {
        match &self.shape {
            Form::Corners(corners) => {
                Corners(corners).outline(line)?;
                Ok(Outline::Lines { start_t: corners.last().map_or(0.0, |corner| corner.1) })
            }
            Form::Samples(samples) => samples.outline(line),
        }
    }
}

/// The corners without which the lines would be more than `tolerance` off, by Douglas and Peucker's method.
fn essential(corners: &[(f64, f64)], tolerance: f64) -> Vec<(f64, f64)> {
    /// Longer stretches are halved, so that a period of many equal cycles does not take the square of their number.
    const MAX_SEARCHED: usize = 1 << 12;
    let (mut kept, mut start, mut ends) = (vec![corners[0]], 0, vec![corners.len() - 1]);
    while let Some(&end) = ends.last() {
        let (from, to) = (corners[start], corners[end]);
        let slope = (to.1 - from.1) / (to.0 - from.0);
        let off = |index: usize| ((corners[index].1 - from.1 - slope * (corners[index].0 - from.0)).abs(), index);
        let furthest = || (start + 1..end).map(off).max_by(|a, b| a.0.total_cmp(&b.0));
        let split = match end - start {
            ..=MAX_SEARCHED => furthest().filter(|(off, _)| *off > tolerance).map(|(_, index)| index),
            _ => Some(start.midpoint(end)),
        };
        match split {
            Some(index) => ends.push(index),
            None => {
                kept.push(to);
                start = end;
                ends.pop();
            }
        }
    }
    kept
}
