//! Fitting the loss without DC bias: the sum of positive terms, then the correction.

use super::marquardt::{Fit, Labelled, Regression, numbers};
use crate::progress::Monitor;
use crate::shapes::{self, between};
use crate::survey::Sample;
use cahr_core::compact::law::{CORRECTION_LIMIT, POWERS, correction_inputs, sum_inputs};
use cahr_core::compact::score::Surroundings;
use cahr_core::compact::site::{ORIGIN, Site};
use cahr_core::compact::table::{Law, Span};
use cahr_core::loops::{Form, Loop};
use cahr_core::perceptron::Dense;
use cahr_core::{Compact, Corners, Shape};
use cahr_model::Result;
use fastrand::Rng;
use rayon::prelude::*;

/// A sample, and how many measured rows it counts for.
pub(crate) type Weighted = (Sample, f32);

const TERMS: usize = POWERS[0].len();

/// The sum's fit has converged by then, and is as good on this many rows as on more.
const SUM_STEPS: usize = 30;
const SUM_ROWS: usize = 4000;

/// Errors of ln P beyond this count in proportion, not as their square. A smaller knee gave a higher 95th percentile.
const KNEE: f32 = 0.1;

/// How firmly a coefficient of the sum is held to the typical ferrite's, in units of one row's squared error: for all
/// terms together, for each term against the others, and against those of the same power of frequency. Sines cannot tell
/// the last apart, so their shares stay the typical ones unless other shapes were measured.
const SUM_PULLS: [f64; 3] = [1e-3, 1e-2, 0.1];

/// The same for each kind of coefficient, over that of a slope: two slopes, three curvatures, and the level.
const KIND_PULLS: [f64; 6] = [1.0, 1.0, 4.0, 4.0, 4.0, 0.1];

/// How many unfamiliar shapes anchor the correction, and how many measured rows each counts for.
const ANCHORS: usize = 3000;
const ANCHOR_WEIGHT: f32 = 0.03;

/// The same for shapes with a single pause, as in discontinuous mode.
const PAUSES: usize = 800;
const PAUSE_WEIGHT: f32 = 0.05;

/// The least exponents of frequency and peak that the fit allows. No ferrite is below 1 and 2 but by its scatter, which
/// the correction would follow where rows are few.
pub(crate) const LEAST_EXPONENTS: [f32; 2] = [0.85, 1.7];

/// They are demanded over this many steps of this length, and a shortfall counts for this many measured rows.
const STEPS_CHECKED: usize = 6000;
pub(crate) const STEP: f32 = 0.05;
pub(crate) const RISE_WEIGHT: f32 = 5.0;

/// The anchors look for the nearest form with the sharpness counting this little, since a change of frequency makes up for it.
const SHARPNESS_WEIGHT: f32 = 0.3;

/// A site anywhere in the spans, and often at their ends, where a model goes wrong first.
pub(crate) fn random_site(random: &mut Rng, spans: &[Span; 3]) -> Site {
    site_with_margin(random, spans, 0.05)
}

/// The same for a site that is drawn this share of each span beyond its ends, and moved back to them.
fn site_with_margin(random: &mut Rng, spans: &[Span; 3], margin: f32) -> Site {
    let [pace, size, warmth] = spans.each_ref().map(|span| {
        let span = span.get();
        span.nearest(between(random, span.min - margin * span.width(), span.max + margin * span.width()))
    });
    Site { pace, size, warmth }
}

/// Two sites that are [`STEP`] apart in pace (axis 0) or in size (axis 1), and a form.
pub(crate) struct Step {
    pub lower: Site,
    pub upper: Site,
    pub form: Form,
    pub axis: usize,
}

/// Random steps across the spans, over which the loss must rise. Every site beyond the spans is read at their ends, so
/// many steps lie there.
pub(crate) fn small_steps(spans: &[Span; 3], random: &mut Rng) -> Vec<Step> {
    let step = |index: usize| {
        let (site, axis) = (site_with_margin(random, spans, 0.2), index % 2);
        let form =
            if index % 8 < 2 { shapes::any_form(random) } else { shapes::form_of(shapes::textbook(random, 1.0)) };
        let [lower, upper] = [-0.5 * STEP, 0.5 * STEP].map(|by| {
            if axis == 0 { Site { pace: site.pace + by, ..site } } else { Site { size: site.size + by, ..site } }
        });
        Step { lower, upper, form, axis }
    };
    (0..STEPS_CHECKED).map(step).collect()
}

/// ln P at a site inside the fitted spans.
pub(crate) fn ln_loss(law: &Law, site: Site, form: &Form) -> f32 {
    law.ln_sum(site, form) + law.ln_correction(&correction_inputs(site, form))
}

/// A compact model's ln P at any site, without DC bias.
pub(crate) fn ln_unbiased(compact: Compact, site: Site, form: &Form) -> f32 {
    let one = Loop { peak_t: ORIGIN[1] * site.size.exp(), mean_t: 0.0, time: 1.0, form: *form };
    let (frequency_hz, temperature_c) = (ORIGIN[0] * site.pace.exp(), site.temperature_c());
    let around = Surroundings { frequency_hz, temperature_c, saturation_t: 1.0, dc_flux_t: 0.0 };
    compact.score(&one, &around).score.loss_w_per_m3.ln()
}

/// Fits the sum, held to the one that `law` has.
pub(crate) fn fit_sum(law: &mut Law, rows: &[Weighted]) -> Result<()> {
    let rows: Vec<Weighted> = rows.iter().step_by(rows.len().div_ceil(SUM_ROWS).max(1)).copied().collect();
    let error =
        |sum: &Dense<5, TERMS>, (Sample { site, form, ln_loss }, weight): &Weighted, derivatives: &mut [f32]| {
            let terms = cahr_core::compact::law::terms(sum, *site, form);
            let total: f32 = terms.iter().sum();
            for (row, input) in
                derivatives.as_chunks_mut::<TERMS>().0.iter_mut().zip(sum_inputs(*site).iter().chain(&[1.0]))
            {
                *row = terms.map(|term| term / total * input);
            }
            (site.pace + 2.0 * site.size + total.ln() - ln_loss, *weight)
        };
    let penalty = |row: usize, column: usize| {
        let (own, other) = (row % TERMS, column % TERMS);
        let is_alike = |term: usize| POWERS[0][term] == POWERS[0][own];
        let (same, alike) = (
            f64::from(own == other),
            f64::from(is_alike(other)) / (0..TERMS).filter(|&term| is_alike(term)).count() as f64,
        );
        let pull = SUM_PULLS[0] * same + SUM_PULLS[1] * (same - 1.0 / TERMS as f64) + SUM_PULLS[2] * (same - alike);
        if row / TERMS == column / TERMS { pull * KIND_PULLS[row / TERMS] } else { 0.0 }
    };
    let centre = numbers(&law.sum);
    law.sum = Fit { rows: &rows, error, knee: KNEE, penalty, centre: &centre }.run(law.sum, SUM_STEPS, |_| Ok(()))?;
    Ok(())
}

/// Fits the correction to what the sum leaves, from where it is. Each step counts for `worth` of progress.
pub(crate) fn fit_correction(
    law: &mut Law,
    rows: &[Weighted],
    ridge: f64,
    [steps, worth]: [usize; 2],
    monitor: &mut Monitor,
) -> Result<()> {
    let label = |(Sample { site, form, ln_loss }, weight): &Weighted| Labelled {
        inputs: correction_inputs(*site, form),
        gain: CORRECTION_LIMIT,
        target: ln_loss - law.ln_sum(*site, form),
        weight: *weight,
        below: None,
    };
    let rise = |Step { lower, upper, form, axis }: Step| Labelled {
        inputs: correction_inputs(upper, &form),
        gain: CORRECTION_LIMIT,
        target: LEAST_EXPONENTS[axis] * STEP - (law.ln_sum(upper, &form) - law.ln_sum(lower, &form)),
        weight: RISE_WEIGHT,
        below: Some(correction_inputs(lower, &form)),
    };
    let rises = small_steps(&law.fitted, &mut Rng::with_seed(rows.len() as u64)).into_iter().map(rise);
    let rows: Vec<_> = rows.iter().map(label).chain(rises).collect();
    let regression = Regression { is_bounded: true, ridge, knee: KNEE, steps };
    law.correction = regression.fit(law.correction, &rows, |cost| monitor.advance(worth, cost))?;
    Ok(())
}

/// The correction that `law` has for a `known` form, at the frequency where that is as steep as `form` is at `site`.
pub(crate) fn correction_as_steep(law: &Law, site: Site, form: &Form, known: &Form) -> f32 {
    let site = Site { pace: site.pace + form.first - known.first, ..site }.within(&law.fitted);
    law.ln_correction(&correction_inputs(site, known))
}

/// Model-labelled rows that keep the correction tame on shapes that it was not fitted to: each of a wide family of
/// converter shapes takes the correction of the nearest of the `known` forms.
pub(crate) fn anchors(law: &Law, known: &[Form], random: &mut Rng) -> Vec<Weighted> {
    let place = |form: &Form| {
        let [.., first, unevenness, dwell, asymmetry, second] = correction_inputs(Site::default(), form);
        [SHARPNESS_WEIGHT * first, unevenness, dwell, asymmetry, second]
    };
    let places: Vec<_> = known.iter().map(place).collect();
    let randoms: Vec<Rng> = (0..ANCHORS).map(|_| random.fork()).collect();
    let anchors = randoms.into_par_iter().filter_map(|mut random| {
        let outline = shapes::converter(&mut random);
        let period = shapes::period_of(&Corners(&outline))?;
        // The loops are scored one by one, so each is a form that the correction will meet.
        let mut loops = Vec::new();
        let lines = |line: &mut dyn FnMut(_)| _ = cahr_core::Waveform::outline(&Corners(&outline), line);
        let main = period.split(&lines, &mut |minor| loops.push(*minor));
        let form = if random.u8(..3) == 0 { random.choice(loops).unwrap_or(main) } else { main }.form;
        let (site, own) = (law.nearest_fitted(random_site(&mut random, &law.fitted), &form), place(&form));
        let distance =
            |other: &[f32; 5]| other.iter().zip(own).map(|(other, own)| (other - own) * (other - own)).sum::<f32>();
        let (nearest, _) = known.iter().zip(places.iter().map(distance)).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let ln_loss = law.ln_sum(site, &form) + correction_as_steep(law, site, &form, nearest);
        Some((Sample { site, form, ln_loss }, ANCHOR_WEIGHT))
    });
    anchors.collect::<Vec<_>>().into_iter().chain((0..PAUSES).filter_map(|_| single_pause(law, random))).collect()
}

/// A shape with one pause, whose energy is the geometric mean of those with none and with two, at the same ramp times.
fn single_pause(law: &Law, random: &mut Rng) -> Option<Weighted> {
    let (rise, fall, site) =
        (between(random, 0.08, 0.48), between(random, 0.08, 0.48), random_site(random, &law.fitted));
    let ramps = rise + fall;
    let paused = |on_top| Some(shapes::period_of(&Corners(&shapes::paused(rise, fall, on_top)))?.whole.form);
    let (faster, triangle) =
        (Site { pace: site.pace - ramps.ln(), ..site }, Shape::Triangle { peak_t: 1.0, duty: rise / ramps });
    let ln_loss =
        (ln_loss(law, faster, &shapes::form_of(triangle)) + ramps.ln() + ln_loss(law, site, &paused(0.5)?)) / 2.0;
    law.fitted[0].get().contains(faster.pace).then_some((Sample { site, form: paused(0.0)?, ln_loss }, PAUSE_WEIGHT))
}
