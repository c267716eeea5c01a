//! The loss of one element, whose flux density may be a vector, and of many together.

use super::axes::principal;
use crate::error::{Error, Result};
use crate::field::Field;
use crate::inputs::within;
use cahr_core::compact::OFFSET_SHARES;
use cahr_core::controller::geometry::VOLUME_M3;
use cahr_core::range::Interval;
use cahr_core::{OperatingPoint, Options, Prediction, Quantity, Reason, Reasons};
use cahr_model::{OwnedModel, batch};
use serde::Serialize;

/// Below this peak the loss is a millionth of a usual one, and a solver's noise is no reason to refuse it.
const TINY_PEAK_T: f64 = 1e-3;
/// An axis with less than this share of the main one's swing is left out: it would add under a millionth.
const NEGLIGIBLE_AXIS: f64 = 1e-3;
/// The flux counts as rotating once the lesser axes carry this share of the loss.
const ROTATING_SHARE: f32 = 0.005;
/// What a circle of flux adds to the bands in ln P. It is a judgement, as no rotating flux was measured.
const CIRCLE_DOUBT: f32 = 0.4;
/// The same for a mean across the motion, as a share of the largest |B|. Bias was measured only along it.
const CROSSED_BIAS_DOUBT: f32 = 0.5;

/// One element of a mesh.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a, T> {
    /// One evenly sampled period of B, with the components of each sample side by side.
    pub flux_t: &'a [T],
    /// One for a scalar, or two or three for a vector.
    pub components: usize,
    /// Its temperature.
    pub temperature_c: f32,
}

/// The loss per volume in an element. Its mean flux density is its DC bias.
///
/// A vector is split along the principal axes of its motion. Each part is scored as an alternating flux under the
/// bias of the mean's magnitude, and the losses add.
pub fn predict<T: Copy + Into<f64>>(
    model: &OwnedModel,
    element: Element<T>,
    frequency_hz: f32,
    options: Options,
) -> Result<Prediction> {
    let Element { flux_t, components, temperature_c } = element;
    if !(1..=3).contains(&components) || !flux_t.len().is_multiple_of(components) {
        return Err(Error::input(
            Field::Flux,
            format!("{} values are not samples of 1, 2 or 3 components", flux_t.len()),
        ));
    }
    let point = OperatingPoint::new(frequency_hz, temperature_c);
    let is_tiny = |samples: &[f32]| {
        Interval::spanning(samples.iter().copied()).is_some_and(|span| f64::from(span.width()) < 2.0 * TINY_PEAK_T)
    };
    let score = |samples: &[f32], is_lesser: bool| match batch::predict_row(model, samples, point, options, &mut []) {
        // Smoothing leaves nothing of this noise, so the flux stands still.
        Err(cahr_core::Error::Invalid(found)) if found.quantity == Quantity::Ripple && is_tiny(samples) => {
            batch::predict_row(model, &vec![samples[0]; samples.len()][..], point, options, &mut [])
        }
        // So little of the loss is no reason to refuse a solution that has not quite settled.
        Err(cahr_core::Error::Imbalance(_)) if is_lesser || is_tiny(samples) => {
            let drift = (samples[samples.len() - 1] - samples[0]) / (samples.len() - 1) as f32;
            let closed: Vec<f32> = samples.iter().enumerate().map(|(at, flux)| flux - drift * at as f32).collect();
            let found =
                batch::predict_row(model, &closed[..], point, Options { extrapolate: true, ..options }, &mut [])?;
            Ok(Prediction { extrapolated: false, estimated_because: found.estimated_because | Reason::Shape, ..found })
        }
        Err(cahr_core::Error::OutOfRange(found))
            if matches!(found.quantity, Quantity::Ripple | Quantity::Sharpness) =>
        {
            let lenient = Options { extrapolate: is_lesser || is_tiny(samples), ..options };
            let noisy = batch::predict_row(model, samples, point, lenient, &mut [])?;
            Ok(Prediction { extrapolated: false, estimated_because: noisy.estimated_because | Reason::Shape, ..noisy })
        }
        outcome => outcome,
    };
    if components == 1 {
        return Ok(score(&flux_t.iter().map(|&sample| sample.into() as f32).collect::<Vec<_>>(), false)?);
    }

    let vector = |sample: &[T]| std::array::from_fn(|part| sample.get(part).map_or(0.0, |&flux| flux.into()));
    let vectors: Vec<[f64; 3]> = flux_t.chunks_exact(components).map(vector).collect();
    let dot = |a: &[f64; 3], b: &[f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let (mut mean, mut covariance, mut most_squared) = ([0.0; 3], [[0.0; 3]; 3], 0.0_f64);
    vectors.iter().for_each(|at| (0..3).for_each(|part| mean[part] += at[part]));
    let mean = mean.map(|sum| sum / vectors.len() as f64);
    for at in &vectors {
        let off: [f64; 3] = std::array::from_fn(|part| at[part] - mean[part]);
        covariance.iter_mut().zip(off).for_each(|(row, by)| (0..3).for_each(|part| row[part] += by * off[part]));
        most_squared = most_squared.max(dot(at, at));
    }
    if !dot(&mean, &mean).is_finite() {
        return Err(cahr_core::Error::NotFinite(Quantity::Flux).into());
    }

    let along = |axis: &[f64; 3]| {
        let axis = if dot(&mean, axis) < 0.0 { axis.map(|part| -part) } else { *axis };
        let centre_t = dot(&mean, &axis);
        let moves: Vec<f64> = vectors.iter().map(|at| dot(at, &axis) - centre_t).collect();
        let (low_t, high_t) = moves.iter().fold((0.0_f64, 0.0_f64), |(low, high), &at| (low.min(at), high.max(at)));
        // A mean across the axis biases the ferrite too, but must not seem to take it past the largest |B|.
        let offset_t = dot(&mean, &mean).sqrt().min(most_squared.sqrt() - high_t);
        (high_t - low_t, moves.iter().map(|at| (at + offset_t) as f32).collect::<Vec<_>>())
    };
    let [first, lesser @ ..] = principal(covariance);
    let (swing_t, samples) = along(&first);
    let mut whole = score(&samples, false)?;
    let (main_w_per_m3, mut losses) = (whole.loss_w_per_m3, whole.losses());
    for (_, samples) in lesser[..components - 1].iter().map(along).filter(|found| found.0 > NEGLIGIBLE_AXIS * swing_t) {
        let part = score(&samples, true)?;
        losses.iter_mut().zip(part.losses()).for_each(|(sum, loss)| *sum += loss);
        whole.saturation_margin =
            [whole.saturation_margin, part.saturation_margin].into_iter().flatten().reduce(f32::min);
    }
    let lesser_share = if losses[0] > 0.0 { 1.0 - main_w_per_m3 / losses[0] } else { 0.0 };
    whole.estimated_because |= Reasons::when(lesser_share > ROTATING_SHARE, Reason::Rotation);
    let across_t = (dot(&mean, &mean) - dot(&mean, &first) * dot(&mean, &first)).max(0.0).sqrt();
    let is_crossed = across_t > f64::from(OFFSET_SHARES.max) * 0.5 * swing_t && losses[0] > 0.0;
    whole.estimated_because |= Reasons::when(is_crossed, Reason::Bias);
    if options.measured_only && !whole.estimated_because.is_empty() {
        return Err(cahr_core::Error::Estimated { because: whole.estimated_because, beyond: None }.into());
    }
    let crossed = if is_crossed { CROSSED_BIAS_DOUBT * (across_t / most_squared.sqrt()) as f32 } else { 0.0 };
    let doubt = 2.0 * CIRCLE_DOUBT * lesser_share + crossed;
    Ok(whole.with_losses(losses).widened(doubt, doubt))
}

/// The sum over elements. They are all of one core, so the ends of their bands add as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Total {
    /// The loss.
    pub loss_w: f64,
    /// The lower end of its band.
    pub loss_low_w: f64,
    /// The upper end of its band.
    pub loss_high_w: f64,
    /// The part of the loss that is in elements whose answers are estimated or extrapolated.
    pub estimated_w: f64,
    /// The volume.
    pub volume_m3: f64,
}

impl Total {
    /// Adds an element. A volume that is negative, or that makes the whole larger than any core, is refused.
    pub fn add(&mut self, prediction: &Prediction, volume_m3: f64) -> Result<()> {
        let valid = Interval::new(0.0, VOLUME_M3.max);
        self.volume_m3 += within(Field::Volume, volume_m3, valid, "")?;
        within(Field::Volume, self.volume_m3, valid, " for all elements together")?;
        let [loss_w, low_w, high_w, ..] = prediction.losses().map(|loss| f64::from(loss) * volume_m3);
        self.loss_w += loss_w;
        self.loss_low_w += low_w;
        self.loss_high_w += high_w;
        self.estimated_w += if prediction.evidence() == cahr_core::Evidence::Measured { 0.0 } else { loss_w };
        Ok(())
    }
}
