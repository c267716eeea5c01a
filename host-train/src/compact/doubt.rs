//! What was measured, and how wide the fit band is there.

use super::marquardt::from_numbers;
use crate::shapes;
use crate::survey::Sample;
use cahr_core::compact::doubt::scatter_inputs;
use cahr_core::compact::law::correction_inputs;
use cahr_core::compact::table::Doubt;
use cahr_core::perceptron::Dense;
use cahr_core::range::Interval;
use cahr_model::algebra::{Cholesky, dot};
use cahr_model::coverage;
use cahr_model::statistics::{mean, quantile};

/// The share of the measured core's rows that the fit band covers on the compact path. The network adds a little error of
/// its own, and its paths then cover about a hundredth less.
pub(crate) const COVERAGE: f64 = 0.955;

/// The pull of each of the scatter's weights towards zero, in rows.
const RIDGE: f64 = 30.0;
const TERMS: usize = 19;

/// The half-width in ln P for a shape like none that was measured, if all MagNet's were: the sum is then well known.
const STRANGE_WIDTH: f32 = 0.4;

/// If a whole kind of textbook shape was not measured, the sum's terms were not told apart. Those shapes then get about
/// the first number as their variance, however near they look. The second is the mean unfamiliarity that counts as that.
const LACKING_SHAPES: [f32; 2] = [0.19, 0.015];
/// A rig makes its sines with another amplifier, so a ferrite that was measured with little else gets this much more for
/// each unit of that mean. `docs/accuracy.md` has what the band then covers in the trial on sines alone.
const SINES_ALONE: f32 = 6.0;
const TEXTBOOK_PROBES: usize = 200;

/// The samples' span along each of a site's coordinates, with a small margin.
pub(crate) fn spans(samples: &[Sample]) -> [Interval; 3] {
    coverage::spans(samples.iter().map(|sample| sample.site))
}

/// Records where the samples lie and what shapes they have. `ideal` are their ideal copies, in random order. A datasheet
/// has no `measured` ones, and a spread that allows for its sines.
pub(crate) fn describe(doubt: &mut Doubt, ideal: &[Sample], measured: &[Sample]) {
    /// A rig's waveforms scatter around the ideal ones, and that is in the errors already. So this share counts as known.
    const FAMILIAR_SHARE: f64 = 0.98;
    coverage::record(doubt, &ideal.iter().map(|sample| (sample.site, sample.form)).collect::<Vec<_>>());
    let unfamiliarities = ideal.iter().chain(measured).map(|sample| f64::from(doubt.unfamiliarity(&sample.form)));
    doubt.familiar = (quantile(unfamiliarities, FAMILIAR_SHARE) as f32).into();

    let random = &mut fastrand::Rng::with_seed(0);
    let textbook = (0..TEXTBOOK_PROBES).map(|_| doubt.unfamiliarity(&shapes::form_of(shapes::textbook(random, 1.0))));
    let lacking = (mean(textbook.map(f64::from)) as f32 - doubt.familiar.get()).max(0.0);
    let [weight, knee] = LACKING_SHAPES;
    let of_rig = if measured.is_empty() { 0.0 } else { SINES_ALONE * lacking };
    doubt.strange_variance =
        (STRANGE_WIDTH.powi(2) + weight * lacking.powi(2) / (lacking.powi(3) + knee.powi(3)) + of_rig).into();
}

/// The half-width that would cover [`COVERAGE`] of new errors like these, which count as `count` independent ones.
pub(crate) fn covering(sizes: impl Iterator<Item = f64> + Clone, count: usize) -> f64 {
    // Their own quantile would cover a little less of new ones.
    let (count, share) = (count as f64, COVERAGE * (count as f64 + 1.0) / count as f64);
    // With very few even the largest falls short, so the width comes from the exponential distribution.
    let from_mean = || mean(sizes.clone()) * count * ((1.0 - COVERAGE).powf(-1.0 / count) - 1.0);
    if share <= 1.0 { quantile(sizes.clone(), share) } else { from_mean() }
}

/// A scatter that has this half-width everywhere.
pub(crate) fn even_scatter(width: f32) -> Dense<18, 1> {
    Dense { weights: from_numbers([]), biases: [width.ln().into()] }
}

/// Fits the half-width where data are dense to errors of ln P, each at a sample.
///
/// All of them show where the model is better or worse. Only the `unseen`, of `unseen_rows` rows, set how wide it is.
pub(crate) fn fit_scatter(doubt: &mut Doubt, seen: &[(Sample, f32)], unseen: &[(Sample, f32)], unseen_rows: usize) {
    const STEPS: usize = 20;
    /// An error counts as at most this many times the usual one.
    const OUTLIER: f64 = 10.0;
    let terms_and_size = |(sample, error): &(Sample, f32)| {
        let inputs = scatter_inputs(&correction_inputs(sample.site, &sample.form));
        let terms: [f64; TERMS] = std::array::from_fn(|index| inputs.get(index).map_or(1.0, |&input| input.into()));
        (terms, f64::from(error.abs()).max(1e-6))
    };
    let misses: Vec<_> = unseen.iter().chain(seen).map(terms_and_size).collect();
    let pull = |index: usize| if index + 1 < TERMS { RIDGE } else { 0.0 };
    let entry = |row: usize, column: usize| {
        misses.iter().map(|(terms, _)| terms[row] * terms[column]).sum::<f64>() + f64::from(row == column) * pull(row)
    };
    let mut weights = [0.0; TERMS];
    weights[TERMS - 1] = mean(misses.iter().map(|miss| miss.1)).ln();
    let relative = |(terms, size): &([f64; TERMS], f64), weights: &[f64]| size * (-dot(terms, weights)).exp();

    // Fisher scoring for sizes that are exponentially distributed about exp(weights · terms).
    if let Some(normal) = Cholesky::of(TERMS, entry) {
        for _ in 0..STEPS {
            let mut score: [f64; TERMS] = std::array::from_fn(|index| -pull(index) * weights[index]);
            for miss in &misses {
                let excess = relative(miss, &weights).min(OUTLIER) - 1.0;
                score.iter_mut().zip(miss.0).for_each(|(sum, term)| *sum += excess * term);
            }
            weights.iter_mut().zip(normal.solve(&score)).for_each(|(weight, step)| *weight += step);
        }
    }
    let fitted = weights;
    weights[TERMS - 1] += covering(misses[..unseen.len()].iter().map(|miss| relative(miss, &fitted)), unseen_rows).ln();
    doubt.scatter = from_numbers(weights.map(|weight| weight as f32));
}
