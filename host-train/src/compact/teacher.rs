//! A Gaussian process that fills the gaps in a data set.
//!
//! A few hundred rows leave a perceptron free to do anything between them. The process interpolates ln P smoothly, around
//! the best mix of the base materials or around a parent model, and so can label what was not measured.

use super::prior::{BASE_MATERIALS, Prior};
use crate::compact::law::ln_unbiased;
use crate::progress::Monitor;
use crate::survey::Sample;
use cahr_core::Compact;
use cahr_core::compact::site::Site;
use cahr_core::loops::Form;
use cahr_model::algebra::{Cholesky, dot};
use cahr_model::{Error, Result};
use rayon::prelude::*;

/// The coordinates along which ln P varies smoothly.
const AXES: usize = 8;

/// A solve takes the cube of its rows, so the tuning uses a few hundred and the fit some more. A larger data set needs
/// the teacher only in its empty corners.
const TUNING_ROWS: usize = 400;
pub(crate) const FITTING_ROWS: usize = 1500;

/// Each number of a [`Tuning`] is tried this much higher and lower, in turn.
const TUNING_STEPS: [f64; 5] = [0.8, 0.8, 0.4, 0.4, 0.2];

/// What a [`Tuning`] pays for the square of its distance from the usual one, in units of ln likelihood.
const UNUSUAL_COST: f64 = 5.0;

/// How far the level and the slopes of ln P may be from those of the base materials, and from a parent's.
const TREND_SPREAD: f64 = 1.0;
const TREND_SPREAD_FROM_PARENT: f64 = 0.15;

/// A parent is much nearer the truth than the base materials are: ln of how much less is expected to differ.
const NEARER_PARENT: f64 = -1.5;

/// ln P of a typical ferrite at the origin of a site's coordinates.
const LN_TYPICAL_LOSS: f64 = 11.0;

/// Logarithms of: a length scale for each axis; the size of the smooth part; the spread of the mix; the noise. Last, four
/// times how the noise's logarithm changes with ln P.
pub(crate) type Tuning = [f64; AXES + 4];
const SIZE: usize = AXES;
const MIX: usize = AXES + 1;
const NOISE: usize = AXES + 2;
const NOISE_TREND: usize = AXES + 3;

/// Where the search for the base materials' tuning starts: smooth over a few units, with a noise of 2 %.
const FIRST_GUESS: Tuning = [1.3, 1.3, 1.5, 2.0, 2.0, 1.5, 1.5, 0.5, -0.7, -0.7, -4.0, -0.8];

/// What is expected before any row is seen.
#[derive(Clone, Copy)]
pub(crate) struct Expectation<'a> {
    pub prior: &'a Prior,
    pub parent: Option<Compact<'a>>,
}

/// A site and a form, with what is expected there.
struct Point {
    /// The site, the base materials' mean ln P, and four numbers of the form.
    axes: [f64; AXES],
    /// How each base material differs from their mean.
    differences: [f64; BASE_MATERIALS],
    expected: f64,
    trend_spread: f64,
}

impl Expectation<'_> {
    fn at(self, site: Site, form: &Form) -> Point {
        let ln_losses = self.prior.ln_losses(site, form).map(f64::from);
        let mean = cahr_model::statistics::mean(ln_losses);
        let level = (mean - LN_TYPICAL_LOSS) as f32;
        let axes =
            [site.pace, site.size, site.warmth, level, form.first, form.dwell, form.asymmetry, form.unevenness()];
        Point {
            axes: axes.map(f64::from),
            differences: ln_losses.map(|ln_loss| ln_loss - mean),
            expected: self.parent.map_or(mean, |parent| ln_unbiased(parent, site, form).into()),
            trend_spread: if self.parent.is_some() { TREND_SPREAD_FROM_PARENT } else { TREND_SPREAD },
        }
    }

    fn rows(self, samples: &[Sample]) -> Vec<(Point, f64)> {
        let points =
            samples.iter().take(FITTING_ROWS).map(|sample| (self.at(sample.site, &sample.form), sample.ln_loss));
        points
            .map(|(point, ln_loss)| (f64::from(ln_loss) - point.expected, point))
            .map(|(gap, point)| (point, gap))
            .collect()
    }
}

impl Point {
    fn scaled(&self, tuning: &Tuning) -> Scaled {
        let mut linear = [0.0; 16];
        // The level is less certain than the slopes.
        let trend = [3.0, self.axes[0], self.axes[1], 0.3 * self.axes[2]].map(|value| value * self.trend_spread);
        let mix = self.differences.map(|difference| difference * tuning[MIX].exp());
        linear.iter_mut().zip(trend.into_iter().chain(mix)).for_each(|(slot, value)| *slot = value);
        let axes = std::array::from_fn(|axis| self.axes[axis] * 5f64.sqrt() / tuning[axis].exp());
        Scaled { axes, linear, size: tuning[SIZE].exp() }
    }
}

/// A point in the units of the covariance.
struct Scaled {
    axes: [f64; AXES],
    linear: [f64; 16],
    size: f64,
}

impl Scaled {
    /// Matérn's 5/2 covariance along the axes, plus a linear one for the Steinmetz trend and the mix.
    fn covariance(&self, other: &Self) -> f64 {
        let square: f64 = self.axes.iter().zip(other.axes).map(|(a, b)| (a - b) * (a - b)).sum();
        let distance = square.sqrt();
        self.size * other.size * (1.0 + distance + square * (1.0 / 3.0)) * (-distance).exp()
            + dot(&self.linear, &other.linear)
    }
}

/// The process, conditioned on some rows.
struct Conditioned {
    tuning: Tuning,
    points: Vec<Scaled>,
    factor: Cholesky,
    coefficients: Vec<f64>,
    /// The negative logarithm of the rows' likelihood.
    cost: f64,
}

impl Conditioned {
    fn new(rows: &[(Point, f64)], tuning: Tuning) -> Option<Self> {
        /// Keeps the covariance definite if the noise is tuned down to nothing.
        const LEAST_NOISE: f64 = 1e-6;
        let points: Vec<Scaled> = rows.iter().map(|(point, _)| point.scaled(&tuning)).collect();
        let lower = (0..rows.len()).into_par_iter().map(|index| {
            let mut row: Vec<f64> = points[..=index].iter().map(|other| points[index].covariance(other)).collect();
            row[index] +=
                (2.0 * (tuning[NOISE] + tuning[NOISE_TREND] / 4.0 * rows[index].0.axes[3])).exp() + LEAST_NOISE;
            row
        });
        let factor = Cholesky::new(lower.collect())?;
        let gaps: Vec<f64> = rows.iter().map(|row| row.1).collect();
        let coefficients = factor.solve(&gaps);
        let cost = dot(&gaps, &coefficients) / 2.0 + factor.ln_determinant();
        Some(Self { tuning, points, factor, coefficients, cost })
    }
}

/// The tuning near `usual` that makes the sets of rows most likely.
fn tune(sets: &[Vec<(Point, f64)>], usual: Tuning, monitor: &mut Monitor) -> Result<Tuning> {
    let cost = |tuning: Tuning| {
        let of_set = |rows: &Vec<_>| {
            Conditioned::new(&rows[..rows.len().min(TUNING_ROWS)], tuning).map_or(f64::INFINITY, |fit| fit.cost)
        };
        let unusual: f64 = tuning.iter().zip(usual).map(|(own, usual)| (own - usual) * (own - usual)).sum();
        (sets.iter().map(of_set).sum::<f64>() + UNUSUAL_COST * unusual, tuning)
    };
    let mut best = cost(usual);
    for (step, index) in TUNING_STEPS.into_iter().flat_map(|step| (0..usual.len()).map(move |index| (step, index))) {
        monitor.poll()?;
        let trial = |step: f64| cost(std::array::from_fn(|at| best.1[at] + if at == index { step } else { 0.0 }));
        let (up, down) = rayon::join(|| trial(step), || trial(-step));
        best = [up, down].into_iter().fold(best, |best, trial| if trial.0 < best.0 { trial } else { best });
    }
    Ok(best.1)
}

/// The tuning that makes the base materials most likely, each around the nine others' mix.
pub(crate) fn usual_tuning(prior: &Prior, materials: &[Vec<Sample>]) -> Result<Tuning> {
    let sets = materials.iter().enumerate().map(|(material, samples)| {
        let mut rows = Expectation { prior, parent: None }.rows(&samples[..samples.len().min(TUNING_ROWS)]);
        for (point, gap) in &mut rows {
            let shift = std::mem::take(&mut point.differences[material]) / (BASE_MATERIALS - 1) as f64;
            *gap += shift;
            point
                .differences
                .iter_mut()
                .enumerate()
                .filter(|(other, _)| *other != material)
                .for_each(|(_, other)| *other += shift);
        }
        rows
    });
    tune(&sets.collect::<Vec<_>>(), FIRST_GUESS, &mut Monitor::silent())
}

/// Labels any site and form with a loss.
pub(crate) struct Teacher<'a> {
    expectation: Expectation<'a>,
    process: Conditioned,
}

impl<'a> Teacher<'a> {
    /// Fits samples, which must come in random order.
    pub fn fit(
        expectation: Expectation<'a>,
        mut usual: Tuning,
        samples: &[Sample],
        monitor: &mut Monitor,
    ) -> Result<Self> {
        if expectation.parent.is_some() {
            [SIZE, MIX].into_iter().for_each(|index| usual[index] += NEARER_PARENT);
        }
        let rows = [expectation.rows(samples)];
        let process = Conditioned::new(&rows[0], tune(&rows, usual, monitor)?);
        let singular = || Error::Unusable("the rows are too far from any ferrite's to be interpolated".into());
        Ok(Self { expectation, process: process.ok_or_else(singular)? })
    }

    pub fn ln_loss(&self, site: Site, form: &Form) -> f32 {
        let point = self.expectation.at(site, form);
        let scaled = point.scaled(&self.process.tuning);
        let terms = self.process.points.iter().zip(&self.process.coefficients);
        (point.expected + terms.map(|(other, coefficient)| coefficient * scaled.covariance(other)).sum::<f64>()) as f32
    }

    /// The error of ln P at each of the first `count` samples, had that one been left out.
    pub fn left_out_errors(&self, count: usize) -> Vec<f32> {
        let Conditioned { factor, coefficients, .. } = &self.process;
        let error = |index: usize| {
            let unit: Vec<f64> = (0..coefficients.len()).map(|at| f64::from(at == index)).collect();
            (-coefficients[index] / factor.solve(&unit)[index]) as f32
        };
        (0..count.min(coefficients.len())).into_par_iter().map(error).collect()
    }
}
