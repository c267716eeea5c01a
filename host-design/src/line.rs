//! The mean loss of a converter whose periods follow a rectified line.

use crate::converter::{Mode, Pattern};
use crate::error::Result;
use cahr_core::{Options, Prediction, Reason};

/// Near the line's zeros some periods are too quick for any model. They are extrapolated as long as they carry at
/// most this share of the loss, which is less than the model's error.
const MAX_OUTSIDE_SHARE: f32 = 0.05;

/// The mean over periods that each stand for the same time, plus the slow loop that their bias runs at `slow_hz`.
///
/// The frequency is the mean one, and the peak, the bias and the margin are the worst period's.
pub(crate) fn mean(
    patterns: &[Pattern],
    slow_hz: f64,
    lowest_hz: f64,
    options: Options,
    mut predict: impl FnMut(&Pattern, Options) -> Result<Prediction>,
) -> Result<Prediction> {
    let lenient = Options { extrapolate: true, measured_only: false, ..options };
    let each = patterns.iter().map(|pattern| predict(pattern, lenient)).collect::<Result<Vec<_>>>()?;
    let total_w_per_m3: f32 = each.iter().map(|at| at.loss_w_per_m3).sum();
    let share = |applies: &dyn Fn(&Prediction) -> bool| {
        each.iter().filter(|at| applies(at)).map(|at| at.loss_w_per_m3).sum::<f32>() / total_w_per_m3
    };
    let mut mean =
        Prediction { extrapolated: share(&|at| at.extrapolated) > MAX_OUTSIDE_SHARE, ..Prediction::default() };
    if mean.extrapolated && !options.extrapolate {
        let outside = patterns.iter().zip(&each).filter(|(_, at)| at.extrapolated);
        let worst = outside.max_by(|a, b| a.1.loss_w_per_m3.total_cmp(&b.1.loss_w_per_m3));
        worst.map(|(pattern, _)| predict(pattern, options)).transpose()?;
    }
    for &reason in
        Reason::ALL.iter().filter(|&&reason| share(&|at| at.estimated_because.contains(reason)) > MAX_OUTSIDE_SHARE)
    {
        mean.estimated_because |= reason;
    }

    let (weight, mut losses) = (1.0 / patterns.len() as f32, [0.0; 5]);
    let mut add =
        |at: &Prediction, weight: f32| losses.iter_mut().zip(at.losses()).for_each(|(sum, loss)| *sum += weight * loss);
    for at in &each {
        add(at, weight);
        mean.frequency_hz += weight * at.frequency_hz;
        mean.peak_flux_t = mean.peak_flux_t.max(at.peak_flux_t);
        mean.bias_a_per_m = mean.bias_a_per_m.max(at.bias_a_per_m);
        mean.saturation_margin = [mean.saturation_margin, at.saturation_margin].into_iter().flatten().reduce(f32::min);
    }
    if let Some(crest) =
        patterns.last().filter(|crest| matches!(crest.mode, Mode::Raised(_))).and_then(Pattern::linkage_from_zero)
    {
        // Below the model's lowest frequency the energy of a loop no longer falls.
        let slow = Pattern::continuous([2.0 * crest.high * lowest_hz; 2], lowest_hz, Mode::Discontinuous);
        add(&predict(&slow, lenient)?, (slow_hz / lowest_hz) as f32);
        mean.estimated_because |= Reason::Shape;
    }
    Ok(mean.with_losses(losses))
}
