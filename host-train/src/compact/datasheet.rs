//! The law of a ferrite that is known from its maker's curves alone.
//!
//! They are noisy, lie along a few lines, and are for sines. So the sum carries most of the fit, the correction is stiff,
//! and other shapes differ from a sine as a typical ferrite's do.

use super::law::{Weighted, anchors, correction_as_steep, fit_correction, fit_sum, ln_loss, random_site};
use super::prior::BASE_SPANS;
use super::{doubt, trend};
use crate::progress::Monitor;
use crate::shapes;
use crate::survey::{Sample, Surveyed};
use cahr_core::compact::law::{SINE_SHARPNESS, correction_inputs};
use cahr_core::compact::site::Site;
use cahr_core::compact::table::{Law, Span, Table};
use cahr_model::Result;
use fastrand::Rng;

/// A datasheet counts for this many rows at most, since points read off one curve share its error.
const MOST_WEIGHT: f32 = 200.0;

/// For the sum it counts for fewer still, so that away from the curves a ferrite behaves as measured ones do.
const SUM_WEIGHT: f32 = 10.0;

/// The pull of the correction's weights towards zero, while it follows the curves and once it has been taught shapes.
const RIDGES: [f64; 2] = [4e-3, 5e-4];

/// Between the curves the correction is drawn back to zero, by this many sites that together count for so many rows.
const EMPTY_SITES: usize = 600;
const EMPTY_WEIGHT: f32 = 6.0;

/// How many rows teach the other shapes, and how many of the curves' each counts for.
const TAUGHT: usize = 2000;
const TAUGHT_WEIGHT: f32 = 0.3;

/// No curve is read, or drawn, better than this half-width in ln P.
const LEAST_SCATTER: f32 = 0.15;

/// Errors on the rows themselves understate those between the curves by about this factor.
const BETWEEN_CURVES: f32 = 1.5;

/// Fits the sum and the correction for sines, and the trend. `typical` is a typical ferrite's law.
pub(crate) fn fit_sines(
    typical: &Law,
    rows: &[Surveyed],
    steps: [usize; 2],
    random: &mut Rng,
    monitor: &mut Monitor,
) -> Result<Law> {
    let (samples, sine) = (rows.iter().map(|row| row.ideal).collect::<Vec<_>>(), shapes::sine());
    let spans = doubt::spans(&samples);
    let mut law = Law { fitted: spans.map(Span::from), fastest: (spans[0].max + SINE_SHARPNESS).into(), ..*typical };
    let weight = (MOST_WEIGHT / samples.len() as f32).min(1.0);
    let mut all: Vec<Weighted> = samples.iter().map(|&sample| (sample, weight)).collect();
    let for_sum = SUM_WEIGHT.min(samples.len() as f32) / samples.len() as f32;
    fit_sum(&mut law, &samples.iter().map(|&sample| (sample, for_sum)).collect::<Vec<_>>())?;
    for _ in 0..EMPTY_SITES {
        let site = random_site(random, &law.fitted);
        all.push((Sample { site, form: sine, ln_loss: law.ln_sum(site, &sine) }, EMPTY_WEIGHT / EMPTY_SITES as f32));
    }
    fit_correction(&mut law, &all, RIDGES[0], steps, monitor)?;
    // At temperatures that the curves lack, the sum follows the typical ferrite that it was held to.
    let ln_loss =
        |site: Site| law.ln_sum(site, &sine) + law.ln_correction(&correction_inputs(site.within(&law.fitted), &sine));
    law.trend = trend::tabulate(ln_loss, [spans[0], spans[1], spans[2].joined(BASE_SPANS[2])]);
    Ok(law)
}

/// Fits `table`'s law, trend and doubt, starting from the typical law that it has. Returns the rows' errors of ln P.
pub(crate) fn fit(
    table: &mut Table,
    rows: &[Surveyed],
    [steps, worth]: [usize; 2],
    random: &mut Rng,
    monitor: &mut Monitor,
) -> Result<Vec<f32>> {
    let (typical, sine) = (table.law, shapes::sine());
    let mut law = fit_sines(&typical, rows, [steps.div_ceil(2), worth], random, monitor)?;
    let taught = (0..TAUGHT).map(|index| {
        let form = if index % 3 == 0 { sine } else { shapes::form_of(shapes::textbook(random, 1.0)) };
        let site = law.nearest_fitted(random_site(random, &law.fitted), &form);
        let usual = site.within(&typical.fitted);
        let of_shape = typical.ln_correction(&correction_inputs(usual, &form))
            - correction_as_steep(&typical, usual, &form, &sine);
        let ln_loss = law.ln_sum(site, &form) + correction_as_steep(&law, site, &form, &sine) + of_shape;
        (Sample { site, form, ln_loss }, TAUGHT_WEIGHT)
    });
    let mut all: Vec<Weighted> = taught.collect();
    let known: Vec<_> = all.iter().map(|(sample, _)| sample.form).take(TAUGHT / 4).collect();
    fit_correction(&mut law, &all, RIDGES[1], [steps.div_ceil(4), worth], monitor)?;
    all.extend(anchors(&law, &known, random));
    fit_correction(&mut law, &all, RIDGES[1], [steps.div_ceil(8), worth], monitor)?;

    let samples: Vec<Sample> = rows.iter().map(|row| row.ideal).collect();
    let errors: Vec<f32> =
        samples.iter().map(|sample| ln_loss(&law, sample.site, &sample.form) - sample.ln_loss).collect();
    let scatter = doubt::covering(errors.iter().map(|error| f64::from(error.abs())), errors.len()) as f32;
    doubt::describe(&mut table.doubt, &samples, &[]);
    table.doubt.scatter = doubt::even_scatter((BETWEEN_CURVES * scatter).max(LEAST_SCATTER));
    (table.law, table.doubt.from_datasheet) = (law, 1.0.into());
    Ok(errors)
}
