//! What was measured, and how wide the fit band is there.

use super::marquardt::from_numbers;
use crate::survey::{Sample, span};
use cahr_core::compact::doubt::{likeness, scatter_inputs, shape_coordinates};
use cahr_core::compact::law::correction_inputs;
use cahr_core::compact::site::WARMTH_K;
use cahr_core::compact::table::{Coverage, Doubt, KNOWN_SHAPES, Span};
use cahr_core::loops::Form;
use cahr_core::perceptron::Dense;
use cahr_core::range::Interval;
use cahr_model::algebra::{Cholesky, dot};
use cahr_model::statistics::{mean, quantile};

/// The share of the measured core's rows that the fit band covers.
pub(crate) const COVERAGE: f64 = 0.95;

/// How far past the last row a site still counts as measured: 6 % in frequency and peak, and 5 K. That is well under
/// the step of a usual grid. For the slew it is 20 %.
const MARGINS: [f32; 3] = [0.06, 0.06, 5.0 / WARMTH_K];
const SLEW_MARGIN: f32 = 0.18;

/// The pull of each of the scatter's weights towards zero, in rows.
const RIDGE: f64 = 30.0;
const TERMS: usize = 19;

/// Added to each known shape's likeness to itself. It keeps the whitening small enough for `f32`.
const JITTER: f64 = 2e-4;

/// The known shapes are picked from this many rows.
const CANDIDATES: usize = 2000;

/// The samples' span along each of a site's coordinates, with the margins.
pub(crate) fn spans(samples: &[Sample]) -> [Interval; 3] {
    std::array::from_fn(|axis| {
        let Interval { min, max } = span(samples, |sample| sample.site.coordinates()[axis]);
        Interval::new(min - MARGINS[axis], max + MARGINS[axis])
    })
}

/// Records where the samples lie and what shapes they have. `ideal` are their ideal copies, in random order.
pub(crate) fn describe(doubt: &mut Doubt, ideal: &[Sample], measured: &[Sample]) {
    let all = [ideal, measured].concat();
    for (axis, (coverage, span)) in doubt.coverage.iter_mut().zip(spans(&all)).enumerate() {
        let mut values: Vec<f32> = ideal.iter().map(|sample| sample.site.coordinates()[axis]).collect();
        values.sort_by(f32::total_cmp);
        let mut gaps: Vec<Interval> = values.array_windows().map(|&[low, high]| Interval::new(low, high)).collect();
        gaps.sort_by(|a, b| b.width().total_cmp(&a.width()));
        let gaps = std::array::from_fn(|index| Span::from(gaps.get(index).copied().unwrap_or(Interval::new(0.0, 0.0))));
        *coverage = Coverage { span: span.into(), gaps };
    }
    let slew = span(&all, |sample| sample.site.pace + sample.site.size + sample.form.first);
    doubt.slew = Interval::new(slew.min - SLEW_MARGIN, slew.max + SLEW_MARGIN).into();
    know_shapes(doubt, &ideal.iter().take(CANDIDATES).map(|sample| sample.form).collect::<Vec<_>>());
    // A rig's waveforms scatter around the ideal ones, and that is in the errors already.
    let unfamiliarities = all.iter().map(|sample| f64::from(doubt.unfamiliarity(&sample.form)));
    doubt.familiar = (quantile(unfamiliarities, 0.98) as f32).into();
}

/// Picks shapes one at a time, each the one that those before leave least familiar.
fn know_shapes(doubt: &mut Doubt, forms: &[Form]) {
    (doubt.shapes, doubt.whitening) = (from_numbers([]), from_numbers([]));
    let mut known: Vec<[f32; 5]> = Vec::new();
    for index in 0..KNOWN_SHAPES {
        let by_unfamiliarity = forms.iter().map(|form| (doubt.unfamiliarity(form), form));
        let next = by_unfamiliarity.max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, form)) = next.filter(|(unfamiliarity, _)| f64::from(*unfamiliarity) > 1.5 * JITTER) else { break };
        known.push(shape_coordinates(form));
        let alike =
            |a: &[f32; 5], b: &[f32; 5]| f64::from(likeness(a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()));
        let lower = (0..=index).map(|row| {
            (0..=row).map(|column| alike(&known[row], &known[column]) + f64::from(row == column) * JITTER).collect()
        });
        let Some(factor) = Cholesky::new(lower.collect()) else { break };
        doubt.shapes.iter_mut().zip(known[index]).for_each(|(axis, value)| axis[index] = value.into());
        for (weights, column) in doubt.whitening.weights.iter_mut().zip(factor.inverse_columns()) {
            weights.iter_mut().zip(column).for_each(|(weight, value)| *weight = (value as f32).into());
        }
    }
}

/// The half-width that would cover [`COVERAGE`] of new errors like these, which count as `count` independent ones.
pub(crate) fn covering(sizes: impl Iterator<Item = f64> + Clone, count: usize) -> f64 {
    // Their own 95th percentile would cover a little less than 95 % of new ones.
    let (count, share) = (count as f64, COVERAGE * (count as f64 + 1.0) / count as f64);
    // With fewer than 19 even the largest falls short, so the width comes from the exponential distribution.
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
    if let Some(normal) =
        Cholesky::new((0..TERMS).map(|row| (0..=row).map(|column| entry(row, column)).collect()).collect())
    {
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
