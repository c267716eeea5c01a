//! The Steinmetz equation and its three usual extensions, fitted by least squares on ln P.
//!
//! Each is `P = k · f^α · B^β · S`, in W/m³, Hz and T, where B is the peak and the shape factor `S` is one for a sine.
//! None of them knows of temperature or DC bias.

use crate::dataset::Row;
use crate::evaluate::{Errors, error_percent};
use crate::{Dataset, Error, Result};
use cahr_core::range::Interval;
use cahr_core::{SAMPLES, Shape, Waveform};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::HashSet;
use std::fmt;

/// The straight segments that stand for a period in the shape factors.
const SEGMENTS: usize = 256;
const FOLDS: usize = 5;

/// An equation, by its shape factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Equation {
    /// Steinmetz: one.
    Se,
    /// Modified: the mean of (dB/dt)², to the power α − 1.
    Mse,
    /// Generalised: the mean of |dB/dt|^α · |B(t)|^(β − α).
    Gse,
    /// Improved generalised: the mean of |dB/dt|^α. Minor loops are not split off.
    Igse,
}

impl Equation {
    /// Its usual abbreviation.
    pub fn name(self) -> &'static str {
        match self {
            Self::Se => "SE",
            Self::Mse => "MSE",
            Self::Gse => "GSE",
            Self::Igse => "iGSE",
        }
    }
}

impl From<Equation> for &str {
    fn from(equation: Equation) -> Self {
        equation.name()
    }
}

/// One equation's coefficients and score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Baseline {
    /// Which equation.
    pub equation: Equation,
    /// The loss in W/m³ of a sine of 1 T at 1 Hz.
    pub k: f64,
    /// The exponent of frequency.
    pub alpha: f64,
    /// The exponent of peak flux density.
    pub beta: f64,
    /// The error of the loss, on rows that the fit did not see.
    #[serde(flatten)]
    pub errors: Errors,
}

/// How the scored rows were kept out of the fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "method", rename_all = "snake_case")]
pub enum Fitting {
    /// The equations were fitted on other rows.
    SeparateRows {
        /// How many.
        rows: usize,
    },
    /// Each fold was scored by a fit on the other folds. The coefficients are those of a fit on all rows.
    CrossValidated {
        /// How many folds.
        folds: usize,
    },
}

impl fmt::Display for Fitting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SeparateRows { rows } => write!(f, "fitted on {rows} other rows"),
            Self::CrossValidated { folds } => write!(f, "scored by {folds}-fold cross-validation on these rows"),
        }
    }
}

/// All four equations.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Baselines {
    /// How they were fitted.
    pub fitting: Fitting,
    /// SE, MSE, GSE and iGSE.
    pub equations: Vec<Baseline>,
}

/// Scores the equations on `scored`, having fitted them on those rows of `fitting` that are not also in `scored`.
/// Without such rows, it cross-validates.
pub fn baselines(scored: &Dataset, fitting: Option<&Dataset>) -> Result<Baselines> {
    let key = |row: &Row| [row.point.frequency_hz, row.point.temperature_c, row.loss_w_per_m3].map(f32::to_bits);
    let seen: HashSet<_> = scored.rows.iter().map(key).collect();
    let separate = samples(fitting.iter().flat_map(|set| &set.rows).filter(|row| !seen.contains(&key(row))).collect())?;
    let mut rows: Vec<&Row> = scored.rows.iter().collect();
    // Measurements come in sweeps, which folds must not follow.
    fastrand::Rng::with_seed(0).shuffle(&mut rows);
    let scored = samples(rows)?;
    let sine = Profile::of(&Shape::Sine { peak_t: 1.0 }).map_err(|cause| Error::Unusable(cause.to_string()))?;

    let equations = [Equation::Se, Equation::Mse, Equation::Gse, Equation::Igse].into_par_iter().map(|equation| {
        let start = Fit { equation, sine: &sine, coefficients: [0.0, 1.5, 2.5] };
        let whole = start.refined(if separate.is_empty() { &scored } else { &separate }.iter())?;
        let errors = if separate.is_empty() {
            let folds = (0..FOLDS).into_par_iter().map(|fold| {
                let others = scored.iter().enumerate().filter(|(index, _)| index % FOLDS != fold);
                Ok(whole.refined(others.map(|(_, sample)| sample))?.errors(scored.iter().skip(fold).step_by(FOLDS)))
            });
            folds.collect::<Result<Vec<_>>>()?.concat()
        } else {
            whole.errors(scored.iter())
        };
        let [ln_k, alpha, beta] = whole.coefficients;
        Ok(Baseline { equation, k: ln_k.exp(), alpha, beta, errors: Errors::of(errors) })
    });
    let fitting = match separate.len() {
        0 => Fitting::CrossValidated { folds: FOLDS },
        rows => Fitting::SeparateRows { rows },
    };
    Ok(Baselines { fitting, equations: equations.collect::<Result<_>>()? })
}

/// A waveform as the equations see it.
struct Profile {
    ln_peak: f64,
    ln_mean_square_slope: f64,
    /// For each segment that moves, the logarithms of its change and of its level, both over the peak.
    segments: Vec<[f32; 2]>,
}

impl Profile {
    fn of(waveform: &impl Waveform) -> Result<Self, cahr_core::Error> {
        const STEP: usize = SAMPLES / SEGMENTS;
        let mut flux_t = [0.0; SAMPLES];
        waveform.render(&mut flux_t)?;
        let span = Interval::spanning(flux_t).ok_or(cahr_core::Error::Flat)?;
        let peak_t = waveform.peak_t().unwrap_or(span.width() / 2.0);
        let at = |segment: usize| (flux_t[segment * STEP % SAMPLES] - span.min) / peak_t - 1.0;
        let lines = (0..SEGMENTS).map(|segment| [at(segment + 1) - at(segment), (at(segment + 1) + at(segment)) / 2.0]);
        let moving: Vec<[f32; 2]> = lines.filter(|[change, _]| change.abs() > 0.0).collect();
        if moving.is_empty() {
            return Err(cahr_core::Error::Flat);
        }
        Ok(Self {
            ln_peak: f64::from(peak_t).ln(),
            ln_mean_square_slope: moving.iter().map(|[change, _]| f64::from(change * change)).sum::<f64>().ln(),
            // The floor keeps the GSE finite at a zero crossing when β < α.
            segments: moving.iter().map(|[change, level]| [change.abs().ln(), level.abs().max(1e-3).ln()]).collect(),
        })
    }

    /// ln S, but for a term that is the same for all waveforms, and its derivatives by α and β.
    fn ln_shape(&self, equation: Equation, alpha: f64, beta: f64) -> [f64; 3] {
        let level_power = match equation {
            Equation::Se => return [0.0; 3],
            Equation::Mse => return [(alpha - 1.0) * self.ln_mean_square_slope, self.ln_mean_square_slope, 0.0],
            Equation::Gse => (beta - alpha) as f32,
            Equation::Igse => 0.0,
        };
        let [sum, by_change, by_level] = self.segments.iter().fold([0.0; 3], |sums, &[change, level]| {
            let term = f64::from((alpha as f32 * change + level_power * level).exp());
            [sums[0] + term, sums[1] + term * f64::from(change), sums[2] + term * f64::from(level)]
        });
        let by_level = if equation == Equation::Gse { by_level } else { 0.0 };
        [sum.ln(), (by_change - by_level) / sum, by_level / sum]
    }
}

struct Sample {
    profile: Profile,
    ln_frequency: f64,
    loss_w_per_m3: f32,
}

fn samples(rows: Vec<&Row>) -> Result<Vec<Sample>> {
    let sample = |row: &Row| {
        let frequencies = Interval::new(1.0, 1e9).require(cahr_core::Quantity::Frequency, row.point.frequency_hz);
        let profile = frequencies.and_then(|()| Profile::of(&row.flux)).map_err(|cause| row.place.error(cause))?;
        Ok(Sample { profile, ln_frequency: f64::from(row.point.frequency_hz).ln(), loss_w_per_m3: row.loss_w_per_m3 })
    };
    rows.into_par_iter().map(sample).collect::<Vec<_>>().into_iter().collect()
}

#[derive(Clone, Copy)]
struct Fit<'a> {
    equation: Equation,
    sine: &'a Profile,
    /// ln k, α and β.
    coefficients: [f64; 3],
}

impl Fit<'_> {
    /// A function from a sample to its ln P, and the gradient of that by the coefficients.
    fn predictor(self) -> impl Fn(&Sample) -> (f64, [f64; 3]) {
        let (equation, [ln_k, alpha, beta]) = (self.equation, self.coefficients);
        let sine = self.sine.ln_shape(equation, alpha, beta);
        move |Sample { profile, ln_frequency, .. }| {
            let shape = profile.ln_shape(equation, alpha, beta);
            let [ln_shape, by_alpha, by_beta] = [0, 1, 2].map(|index| shape[index] - sine[index]);
            let ln_loss = ln_k + alpha * ln_frequency + beta * profile.ln_peak + ln_shape;
            (ln_loss, [1.0, ln_frequency + by_alpha, profile.ln_peak + by_beta])
        }
    }

    fn errors<'s>(self, samples: impl Iterator<Item = &'s Sample>) -> Vec<f64> {
        let predict = self.predictor();
        samples.map(|sample| error_percent(predict(sample).0.exp(), sample.loss_w_per_m3)).collect()
    }

    /// Gauss–Newton steps, until the exponents settle. The problem is nearly linear, so a few are enough.
    fn refined<'s>(mut self, samples: impl Iterator<Item = &'s Sample> + Clone) -> Result<Self> {
        for _ in 0..50 {
            let (predict, mut normal) = (self.predictor(), [[0.0; 4]; 3]);
            for sample in samples.clone() {
                let (ln_loss, gradient @ [by_k, by_alpha, by_beta]) = predict(sample);
                let terms = [by_k, by_alpha, by_beta, f64::from(sample.loss_w_per_m3).ln() - ln_loss];
                for (row, factor) in normal.iter_mut().zip(gradient) {
                    row.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
                }
            }
            let Some(step) = solve(normal) else { break };
            self.coefficients.iter_mut().zip(step).for_each(|(coefficient, step)| *coefficient += step);
            if step[1].abs().max(step[2].abs()) < 1e-3 {
                return Ok(self);
            }
        }
        let name = self.equation.name();
        Err(Error::Unusable(format!(
            "the {name} cannot be fitted: it needs more rows, at several frequencies and peaks"
        )))
    }
}

/// Solves three normal equations, each with its right-hand side last. `None` if they do not fix all three unknowns.
fn solve(mut rows: [[f64; 4]; 3]) -> Option<[f64; 3]> {
    let diagonal = [0, 1, 2].map(|index| rows[index][index]);
    for (index, size) in diagonal.into_iter().enumerate() {
        let pivot = Some(rows[index][index]).filter(|&pivot| pivot > 1e-8 * size)?;
        let scaled = rows[index].map(|value| value / pivot);
        rows = rows.map(|row| [0, 1, 2, 3].map(|column| row[column] - row[index] * scaled[column]));
        rows[index] = scaled;
    }
    Some(rows.map(|row| row[3]))
}
