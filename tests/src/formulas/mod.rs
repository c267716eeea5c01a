//! The whole model but its convolutions, in the precision `Real` of the module that includes this folder.
//!
//! It reads stored numbers and named constants from `cahr-core`, and does all of the arithmetic itself.

mod compact;
mod field;
pub mod network;
mod period;
mod rainflow;

use super::{Real, run_network, series_exp, series_ln, tanh};
use crate::{Answer, synthetic::render};
use cahr_core::model::{DISTANT_LEEWAY, HALF_LEEWAY_DISTANCE};
use cahr_core::noise::HASTE_WIDTH;
use cahr_core::{Model, OperatingPoint, Path, Waveform};
use network::Signal;
use period::Period;

/// Predicts with a version 2 model, without any check of the input.
pub fn predict(model: &Model<Vec<u8>>, waveform: &impl Waveform, point: OperatingPoint, path: Path) -> Answer<Real> {
    let table = model.compact().expect("the model is of version 2").table();
    let (frequency_hz, temperature_c) = (point.frequency_hz as Real, point.temperature_c as Real);
    let flux_t = render(waveform).map(|flux| flux as Real);
    let signal = Signal::new(&flux_t, path);
    let period = Period::new(waveform, &flux_t, &signal);
    let (mut score, main) = compact::score_period(table, &period, point);
    score.doubt -= score.loss * (HASTE_WIDTH as Real * series_ln(period.haste));
    let estimated_because = score.estimated_because;
    if path == Path::Compact {
        return Answer { losses: score.losses(table), estimated_because, field_a_per_m: Vec::new() };
    }

    // The network runs at the nearest fitted point, where it is held within a leeway of the compact model.
    let [faster, larger] = [0, 1].map(|axis| series_exp(main.fitted[axis] - main.site[axis]));
    let fitted_c = compact::celsius(main.fitted[2]);
    let scaled = Signal { peak_t: signal.peak_t * larger, ..signal.clone() };
    let (ln_loss, field) = run_network(model, &scaled, frequency_hz * faster, fitted_c);
    let (distant, half) = (DISTANT_LEEWAY as Real, HALF_LEEWAY_DISTANCE as Real);
    let leeway = table.law.leeway.get() as Real * (distant + (1.0 - distant) * (half / (half + main.distance)));
    let gap = ln_loss - (series_ln(score.loss) - main.ln_additions);
    let losses = score.times(series_exp(leeway * tanh(gap / leeway))).losses(table);

    let permeability = |at_c| compact::at_temperature(&table.limits.permeability, at_c).max(10.0);
    let gain = permeability(fitted_c) / permeability(temperature_c) / larger;
    let peak_t = waveform.peak_t().map_or(half_swing(&flux_t, 1), |peak_t| peak_t as Real);
    let b = flux_t.iter().step_by(1024 / field.len()).map(|flux| (flux - signal.middle_t) * (1.0 / peak_t));
    let area = 2.0 * (losses[0] / frequency_hz) * (1.0 / peak_t);
    Answer { losses, estimated_because, field_a_per_m: field::enclose(&b.collect::<Vec<_>>(), &field, gain, area) }
}

/// The least and the greatest of every `stride`th value.
fn span(values: &[Real], stride: usize) -> [Real; 2] {
    values.iter().step_by(stride).fold([Real::MAX, Real::MIN], |[low, high], &value| [low.min(value), high.max(value)])
}

fn half_swing(values: &[Real], stride: usize) -> Real {
    let [low, high] = span(values, stride);
    (high - low) * 0.5
}

/// Adds the second half to the first until one value is left.
pub fn pairwise(values: &[Real]) -> Real {
    match values.split_at(values.len() / 2) {
        ([], [total]) => *total,
        (first, second) => pairwise(&first.iter().zip(second).map(|(a, b)| a + b).collect::<Vec<_>>()),
    }
}

/// The mean over every `stride`th sample. It sums 32 stretches of 32 samples from sample `first`, then the stretches.
fn mean_over_period(first: isize, stride: usize, term: impl Fn(isize) -> Real) -> Real {
    let stretch = |start: isize| (start..start + 32).step_by(stride).fold(0.0, |sum, n| sum + term(n));
    pairwise(&(0..32).map(|index| stretch(first + 32 * index)).collect::<Vec<_>>()) * (stride as Real / 1024.0)
}
