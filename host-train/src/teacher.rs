//! A Gaussian process that fills the gaps in a data set.
//!
//! A few hundred rows leave the network free to do anything between them. The process interpolates ln P smoothly, around
//! the best mix of the base materials, and so can label the shapes and operating points that were not measured.

use crate::algebra::{Cholesky, dot};
use crate::prior::{BASE_MATERIALS, Prior, Site};
use rayon::prelude::*;

/// The coordinates along which ln P varies smoothly.
const AXES: usize = 8;

/// A solve takes the cube of its rows, so the settings are tuned on a few and the fit uses a few thousand.
const TUNING_ROWS: usize = 600;
const FITTING_ROWS: usize = 3000;

/// Logarithms of: a length scale for each axis; the size of the smooth part; the spread of the mix; the noise. Last,
/// how the noise's logarithm changes with ln P.
type Settings = [f64; AXES + 4];

/// The settings that make the base materials' own data most likely.
fn usual_settings() -> Settings {
    let mut settings = [3.6, 3.2, 5.3, 9.5, 10.0, 5.1, 27.0, 2.0, 0.52, 0.58, 0.0165, 1.0].map(f64::ln);
    settings[AXES + 3] = -0.22;
    settings
}

/// A site, with what the prior says of it.
struct Point {
    /// ln f, ln B, temperature, the base materials' mean ln P, and the shape indicators.
    axes: [f64; AXES],
    /// How each base material differs from their mean.
    differences: [f64; BASE_MATERIALS],
    mean_ln_loss: f64,
}

impl Point {
    fn new(prior: &Prior, site: &Site) -> Self {
        let ln_losses = prior.ln_losses(site).map(f64::from);
        let mean_ln_loss = cahr_model::statistics::mean(ln_losses);
        let [sine, kurtosis, skew, dwell] = site.shape;
        let level = mean_ln_loss as f32 - 11.0;
        let axes = [site.ln_frequency, site.ln_peak, site.temperature, level, sine, kurtosis, skew, dwell];
        Self { axes: axes.map(f64::from), differences: ln_losses.map(|ln_loss| ln_loss - mean_ln_loss), mean_ln_loss }
    }

    fn scaled(&self, settings: &Settings) -> Scaled {
        const STEINMETZ_SPREAD: f64 = 5.0;
        let mut linear = [0.0; 16];
        let trend = [1.0, self.axes[0], self.axes[1], self.axes[2]].map(|value| value * STEINMETZ_SPREAD);
        let mix = self.differences.map(|difference| difference * settings[AXES + 1].exp());
        linear.iter_mut().zip(trend.into_iter().chain(mix)).for_each(|(slot, value)| *slot = value);
        let axes = std::array::from_fn(|axis| self.axes[axis] * 5f64.sqrt() / settings[axis].exp());
        Scaled { axes, linear, size: settings[AXES].exp() }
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
struct Fit {
    settings: Settings,
    points: Vec<Scaled>,
    coefficients: Vec<f64>,
    /// The negative logarithm of the rows' likelihood, plus a penalty for unusual settings.
    cost: f64,
}

impl Fit {
    fn new(rows: &[(Point, f64)], settings: Settings) -> Option<Self> {
        let points: Vec<Scaled> = rows.iter().map(|(point, _)| point.scaled(&settings)).collect();
        let lower = (0..rows.len()).into_par_iter().map(|index| {
            let mut row: Vec<f64> = points[..=index].iter().map(|other| points[index].covariance(other)).collect();
            row[index] += (2.0 * (settings[AXES + 2] + settings[AXES + 3] * rows[index].0.axes[3])).exp() + 1e-6;
            row
        });
        let factor = Cholesky::new(lower.collect())?;
        let targets: Vec<f64> = rows.iter().map(|(point, ln_loss)| ln_loss - point.mean_ln_loss).collect();
        let coefficients = factor.solve(&targets);
        let unusual: f64 = settings.iter().zip(usual_settings()).map(|(a, b)| (a - b) * (a - b)).sum();
        let cost = dot(&targets, &coefficients) / 2.0 + factor.ln_determinant() + 5.0 * unusual;
        Some(Self { settings, points, coefficients, cost })
    }
}

/// Labels any site with a loss.
pub(crate) struct Teacher<'a> {
    prior: &'a Prior,
    fit: Fit,
}

impl<'a> Teacher<'a> {
    /// Fits sites and their ln P, which must come in random order. `None` if the covariance is singular.
    pub fn fit(prior: &'a Prior, rows: impl Iterator<Item = (Site, f32)>) -> Option<Self> {
        let rows: Vec<_> =
            rows.take(FITTING_ROWS).map(|(site, loss)| (Point::new(prior, &site), loss.into())).collect();
        let few = &rows[..rows.len().min(TUNING_ROWS)];
        let mut best = Fit::new(few, usual_settings())?;
        for step in [0.8, 0.8, 0.4, 0.4, 0.2] {
            for index in 0..best.settings.len() {
                let step = if index == AXES + 3 { step / 4.0 } else { step };
                let trial = |step: f64| {
                    let mut settings = best.settings;
                    settings[index] += step;
                    Fit::new(few, settings)
                };
                let (up, down) = rayon::join(|| trial(step), || trial(-step));
                best = up.into_iter().chain(down).fold(best, |best, fit| if fit.cost < best.cost { fit } else { best });
            }
        }
        Some(Self { prior, fit: Fit::new(&rows, best.settings)? })
    }

    pub fn ln_loss(&self, site: &Site) -> f32 {
        let point = Point::new(self.prior, site);
        let scaled = point.scaled(&self.fit.settings);
        let terms = self.fit.points.iter().zip(&self.fit.coefficients);
        (point.mean_ln_loss + terms.map(|(other, coefficient)| coefficient * scaled.covariance(other)).sum::<f64>())
            as f32
    }
}
