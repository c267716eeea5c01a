//! Rows that no ferrite would give: a slip of units in all of them, or a typing error in a few.

use crate::compact::prior::Prior;
use crate::compact::sum;
use crate::survey::{Sample, Surveyed};
use cahr_core::compact::table::Sum;
use cahr_model::statistics::quantile;
use cahr_model::{Error, Result};
use std::fmt;

/// Ferrites lie within a factor of ten of the typical one, and a slip of units is a factor of a thousand.
const SLIP_FACTOR: f64 = 60.0;

/// A row is left out if the sum of positive terms misses it by more than this in ln P, a factor of two, and by more than
/// this many times the median miss. The sum alone is within a factor of 1.4 of all MagNet's rows but a handful.
const LEAST_MISS: f64 = 0.7;
const MEDIAN_MISSES: f64 = 12.0;

/// With a larger share of such rows, it is not they that are wrong.
const MOST_OUTLYING: f64 = 0.2;

/// The first fit is repeated without the rows that it misses, since they pull it towards themselves.
const ROUNDS: usize = 2;

/// A row that was left out of training.
#[derive(Clone, Debug, PartialEq)]
pub struct Outlier {
    /// Its file, and its row or line there.
    pub place: String,
    /// Its loss over what the other rows lead one to expect.
    pub ratio: f32,
}

impl fmt::Display for Outlier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (times, way) = if self.ratio > 1.0 { (self.ratio, "higher") } else { (1.0 / self.ratio, "lower") };
        write!(f, "{}: its loss is {times:.1} times {way} than the other rows suggest", self.place)
    }
}

/// ln of the median of the rows' losses over a typical ferrite's, unless that is a slip of units.
pub(crate) fn ln_level(prior: &Prior, rows: &[Surveyed]) -> Result<f32> {
    let gaps =
        rows.iter().map(|Surveyed { ideal, .. }| f64::from(ideal.ln_loss - prior.ln_typical(ideal.site, &ideal.form)));
    match quantile(gaps, 0.5) {
        gap if gap.abs() > SLIP_FACTOR.ln() => Err(Error::Unusable(format!(
            "the losses are {:.3e} times a typical ferrite's (median), outside the valid range {:.3} to {SLIP_FACTOR}; it \
             looks like a slip of units: the loss is in W/m³, which is 1000 for each kW/m³ or mW/cm³",
            gap.exp(),
            1.0 / SLIP_FACTOR
        ))),
        gap => Ok(gap as f32),
    }
}

/// Takes out the rows that a sum fitted from `typical` misses by far.
pub(crate) fn remove(typical: &Sum, rows: &mut Vec<Surveyed>) -> Result<Vec<Outlier>> {
    let miss = |fitted: &Sum, Sample { site, form, ln_loss }: &Sample| ln_loss - sum::ln_loss(fitted, *site, form);
    let (mut fitted, mut limit) = (*typical, f32::INFINITY);
    for _ in 0..ROUNDS {
        // The typical sum judges first, so that a lone row far from the others cannot bend the fit to itself.
        let median = quantile(rows.iter().map(|row| f64::from(miss(&fitted, &row.ideal).abs())), 0.5);
        let trusted = |row: &Surveyed| {
            f32::from(
                f64::from(miss(&fitted, &row.ideal).abs()) <= (2.0 * LEAST_MISS).max(MEDIAN_MISSES / 3.0 * median),
            )
        };
        let weighted: Vec<_> = rows.iter().map(|row| (row.ideal, trusted(row))).collect();
        fitted = *typical;
        sum::fit(&mut fitted, &sum::thinned(&weighted))?;
        let median = quantile(rows.iter().map(|row| f64::from(miss(&fitted, &row.ideal).abs())), 0.5);
        limit = LEAST_MISS.max(MEDIAN_MISSES * median) as f32;
    }
    let count = rows.len();
    let outlying = rows.extract_if(.., |row| miss(&fitted, &row.ideal).abs() > limit);
    let mut outliers: Vec<_> = outlying
        .map(|row| Outlier { place: row.row.place.to_string(), ratio: miss(&fitted, &row.ideal).exp() })
        .collect();
    outliers.sort_by(|a, b| b.ratio.ln().abs().total_cmp(&a.ratio.ln().abs()));
    if outliers.len() as f64 > MOST_OUTLYING * count as f64 {
        return Err(Error::Unusable(format!(
            "{} of {count} rows do not fit the others, as when files of different materials or units are mixed; the \
             worst is {}",
            outliers.len(),
            outliers[0]
        )));
    }
    Ok(outliers)
}
