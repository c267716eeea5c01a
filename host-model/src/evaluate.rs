//! How well a model predicts measured rows.

use crate::batch::{Outcome, Tally, predict_row};
use crate::dataset::Row;
use crate::statistics::{mean, quantile, quantile_of_sorted};
use crate::{Dataset, Error, OwnedModel, Result};
use cahr_core::range::Interval;
use cahr_core::{Evidence, OperatingPoint, Options, Path, Prediction, SAMPLES, Waveform};
use rayon::prelude::*;
use serde::Serialize;

/// Statistics of |predicted − measured| / measured.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Errors {
    /// The mean.
    pub mean_percent: f64,
    /// The 95th percentile, interpolated linearly.
    pub p95_percent: f64,
    /// The 99th percentile.
    pub p99_percent: f64,
    /// The largest.
    pub max_percent: f64,
}

impl Errors {
    /// Summarises errors of ln P.
    pub fn of_logarithms(errors: impl IntoIterator<Item = f64>) -> Self {
        Self::of(errors.into_iter().map(|error| 100.0 * error.exp_m1()))
    }

    /// Summarises errors of either sign.
    pub fn of(errors_percent: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = errors_percent.into_iter().map(f64::abs).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let [p95_percent, p99_percent, max_percent] = [0.95, 0.99, 1.0].map(|share| quantile_of_sorted(&sorted, share));
        Self { mean_percent: mean(sorted), p95_percent, p99_percent, max_percent }
    }
}

/// The errors of the rows in one quarter of a quantity's values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Quartile {
    /// The least value in it.
    pub from: f32,
    /// The greatest value in it.
    pub to: f32,
    /// How many rows it has.
    pub rows: usize,
    /// Their errors.
    #[serde(flatten)]
    pub errors: Errors,
}

/// Errors by quartile. Equal values stay together, so there may be fewer than four.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Quartiles {
    /// By temperature.
    pub temperature_c: Vec<Quartile>,
    /// By frequency.
    pub frequency_hz: Vec<Quartile>,
    /// By peak flux density.
    pub peak_flux_t: Vec<Quartile>,
    /// By measured loss.
    pub loss_w_per_m3: Vec<Quartile>,
    /// By the magnitude of the DC field. Empty if no row has one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bias_a_per_m: Vec<Quartile>,
}

/// The result for one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowScore {
    /// Where the row was measured.
    pub point: OperatingPoint,
    /// Its measured loss.
    pub measured_w_per_m3: f32,
    /// The prediction, extrapolated if need be.
    pub outcome: Outcome,
    /// (predicted − measured) / measured. A row without an answer counts as a prediction of zero: −100 %.
    pub error_percent: f64,
    /// Half the swing of B.
    pub peak_flux_t: f32,
    /// The RMS error of H over the RMS of the measured H, if there is one.
    pub field_error_percent: Option<f64>,
    /// How far the returned loop's area times the frequency is from the returned loss, on a path that gives H.
    pub loop_mismatch_percent: Option<f64>,
}

/// A model's score on a data set. The errors are over every row.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// How many rows there are.
    pub rows: usize,
    /// The error of the loss.
    #[serde(flatten)]
    pub errors: Errors,
    /// Rows outside the valid range, which are scored by extrapolation.
    pub out_of_range: usize,
    /// Rows that even extrapolation cannot answer. Each counts as an error of 100 %.
    pub unanswered: usize,
    /// Why they have no answer.
    pub refusals: Vec<crate::batch::Refusal>,
    /// The share of rows whose measured loss lies in the band, which allows for other cores.
    pub band_coverage_percent: f64,
    /// The same for the fit band, which speaks for the core that the model was trained on.
    pub fit_coverage_percent: f64,
    /// Rows whose answer is estimated.
    pub estimated: usize,
    /// The median of [`RowScore::field_error_percent`]. `None` unless both the data and the model have H.
    pub field_median_percent: Option<f64>,
    /// The 95th percentile of [`RowScore::loop_mismatch_percent`].
    pub loop_mismatch_p95_percent: Option<f64>,
    /// Where the errors are.
    pub quartiles: Quartiles,
    /// Each row's result, in order.
    #[serde(skip)]
    pub scores: Vec<RowScore>,
}

/// Scores `model` on every row, on all cores. Rows with a bias go through its bias section.
///
/// Fails if there is no row that the model can answer.
pub fn evaluate(model: &OwnedModel, dataset: &Dataset, path: Path) -> Result<Evaluation> {
    let mut scorer = Scorer::new(model, path);
    scorer.add(dataset);
    scorer.finish()
}

/// [`evaluate`] for rows that come [in parts](Dataset::read_in_parts). It keeps their scores and not their waveforms.
pub struct Scorer<'a> {
    model: &'a OwnedModel,
    path: Path,
    scores: Vec<RowScore>,
    tally: Tally,
}

impl<'a> Scorer<'a> {
    /// Starts with no rows.
    pub fn new(model: &'a OwnedModel, path: Path) -> Self {
        Self { model, path, scores: Vec::new(), tally: Tally::default() }
    }

    /// Scores more rows.
    pub fn add(&mut self, Dataset { rows }: &Dataset) {
        let Self { model, path, scores, tally } = self;
        let before = scores.len();
        scores.par_extend(rows.par_iter().map(|row| score(model, row, *path)));
        scores[before..].iter().zip(rows).for_each(|(score, row)| tally.add(&score.outcome, || row.place.to_string()));
    }

    /// Sums up all the rows.
    pub fn finish(self) -> Result<Evaluation> {
        let Self { scores, tally, .. } = self;
        if tally.refused == scores.len() {
            return Err(Error::Unusable(format!("there is nothing to score: {tally}")));
        }

        let covered = |band: fn(Prediction) -> Interval| {
            let is_inside = |score: &RowScore| score.outcome.is_ok_and(|at| band(at).contains(score.measured_w_per_m3));
            100.0 * mean(scores.iter().map(is_inside).map(f64::from))
        };
        let percentile = |value: fn(&RowScore) -> Option<f64>, share| {
            Some(quantile(scores.iter().filter_map(value), share)).filter(|found| !found.is_nan())
        };
        let by = |value: fn(&RowScore) -> f32| {
            quartiles(scores.iter().map(|score| (value(score), score.error_percent)).collect())
        };
        let is_biased = scores.iter().any(|score| score.point.bias_a_per_m != 0.0);
        Ok(Evaluation {
            rows: scores.len(),
            errors: Errors::of(scores.iter().map(|score| score.error_percent)),
            out_of_range: tally.extrapolated,
            unanswered: tally.refused,
            refusals: tally.refusals,
            band_coverage_percent: covered(|at| Interval::new(at.loss_low_w_per_m3, at.loss_high_w_per_m3)),
            fit_coverage_percent: covered(|at| Interval::new(at.fit_low_w_per_m3, at.fit_high_w_per_m3)),
            estimated: scores
                .iter()
                .filter(|score| score.outcome.is_ok_and(|at| at.evidence() == Evidence::Estimated))
                .count(),
            field_median_percent: percentile(|score| score.field_error_percent, 0.5),
            loop_mismatch_p95_percent: percentile(|score| score.loop_mismatch_percent, 0.95),
            quartiles: Quartiles {
                temperature_c: by(|score| score.point.temperature_c),
                frequency_hz: by(|score| score.point.frequency_hz),
                peak_flux_t: by(|score| score.peak_flux_t),
                loss_w_per_m3: by(|score| score.measured_w_per_m3),
                bias_a_per_m: if is_biased { by(|score| score.point.bias_a_per_m.abs()) } else { Vec::new() },
            },
            scores,
        })
    }
}

/// (predicted − measured) / measured.
pub(crate) fn error_percent(predicted: f64, measured: f32) -> f64 {
    100.0 * (predicted / f64::from(measured) - 1.0)
}

fn score(model: &OwnedModel, row: &Row, path: Path) -> RowScore {
    let field = &mut [0.0; SAMPLES][..path.field_samples()];
    let outcome =
        predict_row(model, &row.flux, row.point, Options { path, extrapolate: true, measured_only: false }, field);
    let mut flux_t = [0.0; SAMPLES];
    let outcome = row.flux.render(&mut flux_t).and(outcome);
    let measured_field = row
        .field_a_per_m
        .as_ref()
        .filter(|_| !field.is_empty() && outcome.is_ok() && model.info().field_is_calibrated());
    let loop_mismatch_percent = outcome.ok().filter(|_| !field.is_empty()).map(|answer| {
        error_percent(loop_area(&flux_t, field) * f64::from(answer.frequency_hz), answer.loss_w_per_m3).abs()
    });
    let half_swing = |_| Interval::spanning(flux_t).map_or(0.0, |span| span.width() / 2.0);
    RowScore {
        point: row.point,
        measured_w_per_m3: row.loss_w_per_m3,
        outcome,
        error_percent: error_percent(outcome.map_or(0.0, |answer| answer.loss_w_per_m3.into()), row.loss_w_per_m3),
        peak_flux_t: outcome.map_or_else(half_swing, |answer| answer.peak_flux_t),
        field_error_percent: measured_field.and_then(|measured| field_error_percent(field, measured)),
        loop_mismatch_percent,
    }
}

/// ∮ H dB by the trapezoid rule, at the samples of H.
pub fn loop_area(flux_t: &[f32; SAMPLES], field: &[f32]) -> f64 {
    let step = SAMPLES / field.len();
    let change = |at: usize| flux_t[(at + step) % SAMPLES] - flux_t[(at + SAMPLES - step) % SAMPLES];
    field.iter().enumerate().map(|(index, h)| f64::from(h * change(index * step))).sum::<f64>() / 2.0
}

fn field_error_percent(predicted: &[f32], measured: &[f32; SAMPLES]) -> Option<f64> {
    let pairs = predicted.iter().zip(measured.iter().step_by(SAMPLES / predicted.len()));
    let (error, size) = pairs.fold((0.0, 0.0), |(error, size), (&predicted, &measured)| {
        (error + f64::from(predicted - measured).powi(2), size + f64::from(measured).powi(2))
    });
    (size > 0.0).then(|| 100.0 * (error / size).sqrt())
}

/// Splits `(value, error)` pairs by value. A run of equal values goes to the quarter that holds its middle.
fn quartiles(mut pairs: Vec<(f32, f64)>) -> Vec<Quartile> {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut counts, mut start) = ([0; 4], 0);
    for run in pairs.chunk_by(|a, b| a.0 == b.0) {
        counts[(4 * start + 2 * run.len()) / pairs.len()] += run.len();
        start += run.len();
    }
    let mut rest = pairs.as_slice();
    let quarters = counts.into_iter().filter_map(|rows| {
        let quarter = rest.split_off(..rows)?;
        let errors = Errors::of(quarter.iter().map(|pair| pair.1));
        Some(Quartile { from: quarter.first()?.0, to: quarter.last()?.0, rows, errors })
    });
    quarters.collect()
}
