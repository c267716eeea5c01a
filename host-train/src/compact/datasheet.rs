//! The law of a ferrite that is known from its maker's curves alone.
//!
//! They are noisy, lie along a few lines, and are for sines. So the sum carries most of the fit, the correction is stiff,
//! and other shapes differ from a sine as a typical ferrite's do.

use super::law::{Correction, correction_as_steep};
use super::prior::BASE_SPANS;
use super::rules::{Anchors, KNOWN_FORMS};
use super::sites::{ln_loss, random_site};
use super::trend::Trend;
use super::{doubt, sum};
use crate::progress::Monitor;
use crate::shapes;
use crate::survey::{Sample, Surveyed, Weighted};
use cahr_core::compact::law::correction_inputs;
use cahr_core::compact::site::Site;
use cahr_core::compact::table::{Law, Span, Table};
use cahr_core::range::Interval;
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

/// Those rows are model-labelled too, so the demands on other shapes count this many times as much as against measurements.
const FIRMNESS: f32 = 4.0;

/// No curve is read, or drawn, better than this half-width in ln P.
const LEAST_SCATTER: f32 = 0.15;

/// Errors on the rows themselves understate those between the curves by about this factor.
const BETWEEN_CURVES: f32 = 1.5;

/// Fits the sum and the correction for sines. `typical` is a typical ferrite's law.
pub(crate) fn fit_sines(
    typical: &Law,
    rows: &[Surveyed],
    [steps, worth]: [usize; 2],
    random: &mut Rng,
    monitor: &mut Monitor,
) -> Result<Law> {
    let (samples, sine) = (rows.iter().map(|row| row.ideal).collect::<Vec<_>>(), shapes::sine());
    let spans = doubt::spans(&samples);
    let mut law = Law { fitted: spans.map(Span::from), ..*typical };
    let weight = (MOST_WEIGHT / samples.len() as f32).min(1.0);
    let mut all: Vec<Weighted> = samples.iter().map(|&sample| (sample, weight)).collect();
    let for_sum = SUM_WEIGHT.min(samples.len() as f32) / samples.len() as f32;
    sum::fit(&mut law.sum, &samples.iter().map(|&sample| (sample, for_sum)).collect::<Vec<_>>())?;
    for _ in 0..EMPTY_SITES {
        let site = random_site(random, &law.fitted);
        all.push((
            Sample { site, form: sine, ln_loss: law.ln_sum(site, site, &sine) },
            EMPTY_WEIGHT / EMPTY_SITES as f32,
        ));
    }
    Correction { law: &mut law, anchors: None, falls: Vec::new(), ridge: RIDGES[0], worth, monitor }
        .fit(&all, steps, random)?;
    Ok(law)
}

/// ln P of a sine by such a law, and where that holds. At temperatures that the curves lack, the sum follows the typical
/// ferrite that it was held to.
pub(crate) fn of_sines(law: Law) -> (impl Fn(Site) -> f32, [Interval; 3]) {
    let ([paces, sizes, warmths], sine) = (law.fitted.map(|span| span.get()), shapes::sine());
    let ln_loss = move |site: Site| {
        sum::ln_loss(&law.sum, site, &sine) + law.ln_correction(&correction_inputs(site.within(&law.fitted), &sine))
    };
    (ln_loss, [paces, sizes, warmths.joined(BASE_SPANS[2])])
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
    let mut law = fit_sines(&typical, rows, [steps.div_ceil(3), worth], random, monitor)?;
    Trend::of(&of_sines(law)).tabulate(&mut law, random)?;
    let taught = (0..TAUGHT).map(|index| {
        let form = if index % 3 == 0 { sine } else { shapes::form_of(shapes::textbook(random, 1.0)) };
        let site = random_site(random, &law.fitted);
        let usual = site.within(&typical.fitted);
        let of_shape = typical.ln_correction(&correction_inputs(usual, &form))
            - correction_as_steep(&typical, usual, &form, &sine);
        let ln_loss = law.ln_sum(site, site, &form) + correction_as_steep(&law, site, &form, &sine) + of_shape;
        (Sample { site, form, ln_loss }, TAUGHT_WEIGHT)
    });
    let all: Vec<Weighted> = taught.collect();
    let known: Vec<_> = all.iter().map(|(sample, _)| sample.form).take(KNOWN_FORMS).collect();
    let samples: Vec<Sample> = rows.iter().map(|row| row.ideal).collect();
    doubt::describe(&mut table.doubt, &samples, &[]);
    let anchors = Anchors::new(law.fitted, &known, table.doubt.slew.get().max);
    let mut correction = Correction {
        law: &mut law,
        anchors: Some((&anchors, FIRMNESS)),
        falls: Vec::new(),
        ridge: RIDGES[1],
        worth,
        monitor,
    };
    // The demands follow the fit, so they are set anew twice.
    (0..3).try_for_each(|_| correction.fit(&all, steps.div_ceil(12), random))?;
    correction.finish(&all, random)?;

    let errors: Vec<f32> =
        samples.iter().map(|sample| ln_loss(&law, sample.site, &sample.form) - sample.ln_loss).collect();
    let scatter = doubt::covering(errors.iter().map(|error| f64::from(error.abs())), errors.len()) as f32;
    table.doubt.scatter = doubt::even_scatter((BETWEEN_CURVES * scatter).max(LEAST_SCATTER));
    (table.law, table.doubt.from_datasheet) = (law, 1.0.into());
    Ok(errors)
}
