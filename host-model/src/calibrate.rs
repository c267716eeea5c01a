//! Moves a model to another core, from one to a few hundred measured points.
//!
//! The points' losses over the model's are fitted by a smooth factor, whose terms are held to zero by what is known of
//! how cores differ. So one point moves the level, ten tilt it, and the factor bends only as far as many points agree.

use crate::algebra::{Cholesky, dot};
use crate::batch::predict_row;
use crate::coverage;
use crate::dataset::{Dataset, Row};
use crate::error::{Error, Result};
use crate::evaluate::Errors;
use crate::statistics::quantile;
use crate::store::{self, OwnedModel};
use cahr_core::compact::site::Site;
use cahr_core::compact::table::{CALIBRATION_TERMS, Calibration};
use cahr_core::compact::{bias, calibration};
use cahr_core::loops::Form;
use cahr_core::range::Interval;
use cahr_core::{Compact, Info, Name, Options, Path, Workspace};
use rayon::prelude::*;
use serde::Serialize;

/// The most points. With more, training a model pays.
pub const MAX_POINTS: usize = 100_000;

/// The measured range is kept for each quantity apart, so one hot point would vouch for every frequency and peak at its
/// temperature. With fewer points than this, what counts as measured stays as it was.
const FEWEST_FOR_RANGE: usize = 5;

/// The standard deviation of each term's coefficient from core to core. They are about what fits of all the rows of
/// MagNet's earlier campaign give for ten materials, and for temperature and bias, which it lacks, what makers' curves do.
const USUAL_SIZES: [f64; CALIBRATION_TERMS] = [0.2, 0.05, 0.05, 0.07, 0.04, 0.04, 0.12, 0.015, 0.015, 0.02, 0.03, 0.02];

/// What points usually scatter by around the best factor, as a standard deviation of ln P.
const USUAL_SCATTER: f64 = 0.03;

/// The points may show that they scatter more or less than that, and that the core differs more than usual. These
/// factors are tried, and each pays the square of its logarithm times `UNUSUAL_COST` in ln likelihood.
const SCATTER_FACTORS: [f64; 9] = [0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0, 8.0];
const SIZE_FACTORS: [f64; 4] = [1.0, 1.7, 3.0, 5.0];
const UNUSUAL_COST: f64 = 3.0;

/// A point that is off by more than this many standard deviations when it is left out counts for less, over this many
/// rounds. Beyond the second number it is named.
const KNEE: f64 = 2.5;
const OUTLYING: f64 = 6.0;
const ROUNDS: usize = 4;

/// Standard deviations that cover 95 %, with a little more for the doubt in the scatter itself.
const DEVIATIONS: f64 = 2.1;

/// Cores of one material are within this factor of its model. More is a slip of units, or another material.
const LARGEST_RATIO: f64 = 8.0;

/// A calibrated model, and what the points say of it.
#[derive(Clone, Debug, Serialize)]
pub struct Calibrated {
    /// The model for the measured core.
    #[serde(skip)]
    pub model: OwnedModel,
    /// How many points there were.
    pub points: usize,
    /// The median of their losses over the original model's.
    pub ratio: f64,
    /// The original model's error on them.
    pub before: Errors,
    /// The error on each when the others alone were fitted. One point cannot show it.
    pub after: Option<Errors>,
    /// Where the points are that disagree with the others, and so counted for little.
    pub outliers: Vec<String>,
}

struct Point {
    site: Site,
    form: Form,
    terms: [f64; CALIBRATION_TERMS],
    /// ln of the measured loss over the model's.
    gap: f64,
}

impl Point {
    fn new(
        model: &OwnedModel,
        compact: Compact,
        workspace: &mut Workspace,
        row: &Row,
    ) -> Result<Self, cahr_core::Error> {
        let predicted = predict_row(model, &row.flux, row.point, Options::default(), &mut [])?;
        let whole = workspace.load_period(&row.flux, Path::Compact)?.period.whole;
        if predicted.loss_w_per_m3 == 0.0 {
            return Err(cahr_core::Error::Flat);
        }
        let (curve, site) = (
            compact.magnetisation(row.point.temperature_c),
            Site::new(row.point.frequency_hz / whole.time, whole.peak_t, row.point.temperature_c),
        );
        let terms = calibration::terms(
            site,
            &whole.form,
            bias::strength(curve.flux_t(predicted.bias_a_per_m).abs() / curve.saturation_t),
        );
        let gap = cahr_core::math::ln(row.loss_w_per_m3 / predicted.loss_w_per_m3).into();
        Ok(Self { site, form: whole.form, terms: terms.map(f64::from), gap })
    }
}

/// Bayesian linear regression of the gaps on the terms.
struct Regression {
    scatter: f64,
    precision: Cholesky,
    coefficients: Vec<f64>,
    /// The negative logarithm of the points' likelihood, but for a constant.
    cost: f64,
}

impl Regression {
    fn new(points: &[Point], weights: &[f64], scatter_factor: f64, size_factor: f64) -> Option<Self> {
        let (scatter, sizes) = (USUAL_SCATTER * scatter_factor, USUAL_SIZES.map(|size| size * size_factor));
        let sum = |term: &dyn Fn(&Point) -> f64| {
            points.iter().zip(weights).map(|(point, weight)| weight * term(point)).sum::<f64>() / (scatter * scatter)
        };
        let entry = |row: usize, column: usize| {
            sum(&|point| point.terms[row] * point.terms[column]) + f64::from(row == column) / (sizes[row] * sizes[row])
        };
        let precision = Cholesky::of(CALIBRATION_TERMS, entry)?;
        let pulls: Vec<f64> = (0..CALIBRATION_TERMS).map(|term| sum(&|point| point.terms[term] * point.gap)).collect();
        let coefficients = precision.solve(&pulls);
        let misfit = (sum(&|point| point.gap * point.gap) - dot(&pulls, &coefficients)) / 2.0;
        let spread = points.len() as f64 * scatter.ln()
            + CALIBRATION_TERMS as f64 * size_factor.ln()
            + precision.ln_determinant();
        let unusual = UNUSUAL_COST * (scatter_factor.ln().powi(2) + size_factor.ln().powi(2));
        Some(Self { scatter, precision, coefficients, cost: misfit + spread + unusual })
    }

    fn likeliest(points: &[Point], weights: &[f64]) -> Option<Self> {
        let fits = SCATTER_FACTORS.into_iter().flat_map(|scatter| {
            SIZE_FACTORS.into_iter().filter_map(move |size| Self::new(points, weights, scatter, size))
        });
        fits.min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// The error of ln P at a point of this weight had it been left out, and the same in standard deviations.
    fn left_out(&self, point: &Point, weight: f64) -> (f64, f64) {
        let doubt = dot(&point.terms, &self.precision.solve(&point.terms)) / (self.scatter * self.scatter);
        let kept = 1.0 - weight * doubt;
        let error = (dot(&point.terms, &self.coefficients) - point.gap) / kept;
        (error, error.abs() / (self.scatter * (1.0 + doubt / kept).sqrt()))
    }

    fn onto(&self, calibration: &mut Calibration) {
        calibration.scatter = ((DEVIATIONS * self.scatter) as f32).into();
        calibration.coefficients.iter_mut().zip(&self.coefficients).for_each(|(sum, more)| *sum += *more as f32);
        let columns: Vec<_> = self.precision.inverse_columns().collect();
        let entries =
            (0..CALIBRATION_TERMS).flat_map(|row| columns[..=row].iter().map(move |column| DEVIATIONS * column[row]));
        calibration.doubt.iter_mut().zip(entries).for_each(|(stored, entry)| *stored = (entry as f32).into());
    }
}

/// Fits `model` to the rows, which must be inside its valid range. Its shapes, range and bias stay.
///
/// An empty `name` keeps the model's.
pub fn calibrate(model: &OwnedModel, dataset: &Dataset, name: &str) -> Result<Calibrated> {
    let (rows, unusable) = (&dataset.rows, |cause: String| Error::Unusable(cause));
    let compact = model.compact().ok_or_else(|| unusable(cahr_core::Error::NeedsRetraining.to_string()))?;
    if !(1..=MAX_POINTS).contains(&rows.len()) {
        return Err(unusable(format!("there are {} points, outside the valid range 1 to {MAX_POINTS}", rows.len())));
    }
    let name: Name = if name.is_empty() { model.info().name.clone() } else { store::checked_name(name)? };
    let points = rows.par_iter().map_init(Box::default, |workspace, row| {
        Point::new(model, compact, workspace, row).map_err(|cause| row.place.error(cause))
    });
    // In two steps, so that the error is the first row's at any thread count.
    let points = points.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let ln_ratio = quantile(points.iter().map(|point| point.gap), 0.5);
    if ln_ratio.abs() > LARGEST_RATIO.ln() {
        return Err(unusable(format!(
            "the losses are {:.3e} times the model's (median), outside the valid range {} to {LARGEST_RATIO}; check the \
             material, and that the loss is in W/m³ or that its heading gives the unit",
            ln_ratio.exp(),
            1.0 / LARGEST_RATIO
        )));
    }

    // A gross error would inflate the scatter and so hide itself, unless it counts for little from the start.
    let mut weights: Vec<f64> =
        points.iter().map(|point| (KNEE * USUAL_SIZES[0] / (point.gap - ln_ratio).abs()).min(1.0).powi(8)).collect();
    let fit = |weights: &[f64]| {
        Regression::likeliest(&points, weights).ok_or_else(|| unusable("the points cannot be fitted".into()))
    };
    let left_out = |fit: &Regression, weights: &[f64]| {
        points.iter().zip(weights).map(|(point, &weight)| fit.left_out(point, weight)).collect::<Vec<_>>()
    };
    for _ in 0..ROUNDS {
        weights = left_out(&fit(&weights)?, &weights)
            .iter()
            .map(|(_, deviations)| (KNEE / deviations).min(1.0).powi(2))
            .collect();
    }
    let fit = fit(&weights)?;
    let left_out = left_out(&fit, &weights);
    let is_outlying = |index: &usize| points.len() > 2 && left_out[*index].1 > OUTLYING;

    let mut table = *compact.table();
    fit.onto(&mut table.calibration);
    let measured: Vec<_> = (0..points.len())
        .filter(|index| points.len() >= FEWEST_FOR_RANGE && !is_outlying(index))
        .map(|index| (points[index].site, points[index].form))
        .collect();
    if !measured.is_empty() {
        coverage::record(&mut table.doubt, &measured);
    }
    let sharpness = Interval::spanning(measured.iter().map(|(_, form)| cahr_core::math::exp(form.first)))
        .map_or(model.info().measured.sharpness, |new| new.joined(model.info().measured.sharpness));
    let info = Info {
        name,
        measured: coverage::measured_range(&table.doubt, sharpness),
        maker_ratio: None,
        ..model.info().clone()
    };
    Ok(Calibrated {
        model: store::assemble(&info, &table, &model.weights())?,
        points: points.len(),
        ratio: ln_ratio.exp(),
        before: Errors::of_logarithms(points.iter().map(|point| -point.gap)),
        after: (points.len() > 1).then(|| Errors::of_logarithms(left_out.iter().map(|(error, _)| *error))),
        outliers: (0..points.len()).filter(is_outlying).map(|index| rows[index].place.to_string()).collect(),
    })
}
