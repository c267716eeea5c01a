//! Fitting the factor for DC bias to what the unbiased model leaves unexplained.

use super::doubt::{covering, spans};
use super::marquardt::{Labelled, Regression, random_perceptron};
use super::prior::BASE_SPANS;
use super::sites::{ln_unbiased, random_site};
use super::steady::{self, Demand};
use crate::progress::Monitor;
use crate::shapes;
use crate::survey::{Sample, Surveyed, span};
use cahr_core::compact::bias::{LARGEST_FITTED_SHARE, presence, strength};
use cahr_core::compact::law::{SINE_SHARPNESS, correction_inputs};
use cahr_core::compact::site::{ORIGIN, Site};
use cahr_core::compact::table::{BiasLaw, Span, Table};
use cahr_core::loops::Form;
use cahr_core::range::Interval;
use cahr_core::{Compact, Magnetisation};
use cahr_model::Result;
use fastrand::Rng;
use zerocopy::FromZeros;

/// More rows than this hardly lower the error.
const MOST_ROWS: usize = 12_000;

/// One row in this many is held out, to set the band.
const HELD_OUT_ONE_IN: usize = 10;

/// A bias does not lower a loss by this much in ln P, so such a row is a fault of measurement.
const IMPLAUSIBLE: f32 = -0.3;

/// Under bias, a sharper shape behaves like a sine at its frequency times this power of its sharpness.
const SHARPNESS_POWER: f32 = 0.6;

/// How many model-labelled rows cover what was not measured, and how many measured rows each counts for there.
const FILLERS: usize = 4000;
const FILLER_WEIGHT: f32 = 0.1;

/// Amid the measurements they keep this share of that weight.
const FILLER_WEIGHT_AMID: f32 = 0.03;

/// The smallest bias of a model-labelled row, as a share of saturation.
const LEAST_SHARE: f32 = 0.03;

/// The factor must leave this share of the least rise with frequency or peak.
const LEAST_LEFT: f32 = 0.35;

/// For a ferrite that is not known, that is demanded at saturation flux densities in this span, from hot to cold.
const SATURATIONS_T: [f32; 2] = [0.25, 0.66];

const KNEE: f32 = 0.08;

/// The fit across ferrites and that of one ferrite's departure from it must stay smooth, so their ridges are stiff.
const ACROSS_FERRITES: Regression = Regression { is_bounded: false, ridge: 3.0, knee: 0.15, steps: 40 };
const DEPARTURE: Regression = Regression { is_bounded: false, ridge: 0.01, knee: KNEE, steps: 40 };
const RIDGE: f64 = 1e-3;

/// A row under bias.
#[derive(Clone, Copy)]
pub(crate) struct Biased {
    /// Its ln P is that of the factor on the unbiased loss.
    sample: Sample,
    share: f32,
    saturation_t: f32,
}

impl Biased {
    /// What the rows add to the unbiased loss of `table`.
    pub fn rows(table: &Table, rows: &[Surveyed]) -> Vec<Self> {
        let compact = Compact::new(table);
        let of_row = |Surveyed { row, measured, .. }: &Surveyed| {
            let curve = compact.magnetisation(row.point.temperature_c);
            let sample =
                Sample { ln_loss: measured.ln_loss - ln_unbiased(compact, measured.site, &measured.form), ..*measured };
            Self {
                sample,
                share: curve.flux_t(row.point.bias_a_per_m).abs() / curve.saturation_t,
                saturation_t: curve.saturation_t,
            }
        };
        rows.iter().take(MOST_ROWS).map(of_row).collect()
    }

    fn error(&self, law: &BiasLaw) -> f32 {
        law.ln_factor(self.sample.site, &self.sample.form, self.share, self.saturation_t) - self.sample.ln_loss
    }

    fn labelled(&self, law: &BiasLaw, weight: f32) -> Labelled<8> {
        let Sample { site, form, ln_loss } = self.sample;
        let weight = if ln_loss < IMPLAUSIBLE { 0.0 } else { weight };
        Labelled::new(law.inputs(site, &form, self.share, self.saturation_t), strength(self.share), ln_loss, weight)
    }

    /// What one ferrite's departure from the others depends on: not the shape, except as a pace.
    fn departure_inputs(&self, measured: &[Span; 3], largest_share: f32) -> [f32; 4] {
        let Sample { site, form, .. } = self.sample;
        let site = Site { pace: site.pace + SHARPNESS_POWER * (form.first - SINE_SHARPNESS), ..site }.within(measured);
        [site.pace, site.size, site.warmth, 6.0 * self.share.min(largest_share) - 2.0]
    }
}

/// The steps over which the loss rises least under a bias, up to saturation, and that rise as a share of the least
/// without one. Where the `unbiased` law is not known, it is taken to rise by that least.
fn falls(law: &BiasLaw, unbiased: Option<Compact>, weight: f32, random: &mut Rng) -> (f32, Vec<Labelled<8>>) {
    steady::worst(random, |random| {
        let step @ Demand { of, less, allowed, .. } = steady::rise(&law.fitted, unbiased.is_some(), random);
        let any_t = shapes::between(random, SATURATIONS_T[0], SATURATIONS_T[1]);
        let saturation_t = unbiased.map_or(any_t, |model| model.magnetisation(of.0.temperature_c()).saturation_t);
        let room = 1.0 - ORIGIN[1] * of.0.size.exp() / saturation_t;
        let share = Some(room * (1.0 - random.f32().powi(2))).filter(|&share| share > 0.0)?;
        let [inputs, less] = [of, less?].map(|(site, form)| law.inputs(site, &form, share, saturation_t));
        let rise = unbiased.map_or(allowed.min, |unbiased| step.value(&unbiased.table().law));
        let (gain, target) = (strength(share), Interval::new(LEAST_LEFT * allowed.min - rise, allowed.max));
        let left = (rise + gain * (law.factor.forward(&inputs) - law.factor.forward(&less))) / allowed.min;
        Some((left, Labelled { inputs, gain, target, weight: step.weight * weight, less: Some(less) }))
    })
}

/// Fits the factor to the rows, and keeps it from falling faster than the unbiased loss rises.
fn fit_rising(
    (law, unbiased): (&mut BiasLaw, Option<Compact>),
    mut rows: Vec<Labelled<8>>,
    (regression, weight): (Regression, f32),
    random: &mut Rng,
    mut watch: impl FnMut(usize, f32) -> Result<()>,
) -> Result<()> {
    /// The falls are sought anew so many times.
    const STAGES: usize = 4;
    let stage = Regression { steps: regression.steps.div_ceil(STAGES), ..regression };
    for _ in 0..STAGES {
        rows.extend(falls(law, unbiased, weight, random).1);
        law.factor = stage.fit(law.factor, &rows, |cost| watch(1, cost))?;
    }
    for mending in 1..=steady::MOST_MENDINGS {
        let (least, steps) = falls(law, unbiased, weight * steady::STRICTER.powi(mending as i32), random);
        if least >= steady::SAFE_RISE / 2.0 {
            break;
        }
        rows.extend(steps);
        law.factor =
            Regression { steps: steady::MENDING_STEPS, ..regression }.fit(law.factor, &rows, |cost| watch(0, cost))?;
    }
    Ok(())
}

/// The law for a ferrite that was not measured under bias, from the rows of several that were.
pub(crate) fn across_ferrites(materials: &[Vec<Biased>]) -> Result<BiasLaw> {
    /// Each ferrite counts for this many rows, or for less if it has sines alone.
    const ROWS_EACH: usize = 3000;
    let law = BiasLaw { fitted: BASE_SPANS.map(Span::from), ..BiasLaw::new_zeroed() };
    let rows = materials.iter().flat_map(|rows| {
        let (rows, has_shapes) =
            (&rows[..rows.len().min(ROWS_EACH)], span(rows, |row| row.sample.form.first).width() > 0.1);
        let weight = ROWS_EACH as f32 / rows.len() as f32 * if has_shapes { 1.0 } else { 0.3 };
        rows.iter().map(move |row| row.labelled(&law, weight))
    });
    let random = &mut Rng::with_seed(0);
    let (rows, mut law) = (rows.collect(), BiasLaw { factor: random_perceptron(random), ..law });
    // These rows scatter ten times as much as one ferrite's.
    fit_rising((&mut law, None), rows, (ACROSS_FERRITES, 100.0), random, |_, _| Ok(()))?;
    Ok(law)
}

/// Fits `table.bias` to the rows, which are in random order. Where they say nothing, it keeps the form that it has.
///
/// Returns the errors of ln P on the rows that were held out. Each of `steps` counts for `worth` of progress.
pub(crate) fn fit(
    table: &mut Table,
    rows: &[Biased],
    [steps, worth]: [usize; 2],
    random: &mut Rng,
    monitor: &mut Monitor,
) -> Result<Vec<f32>> {
    let (before, samples) = (table.bias, rows.iter().map(|row| row.sample).collect::<Vec<_>>());
    let (held_out, training) = rows.split_at(rows.len().div_ceil(HELD_OUT_ONE_IN));
    let (own, compact) = (spans(&samples), Compact::new(table));
    let curve_at = |site: Site| compact.magnetisation(site.temperature_c());
    let largest_a_per_m = span(rows, |row| curve_at(row.sample.site).field_a_per_m(row.share * row.saturation_t)).max;
    let of_form = |value: fn(&Form) -> f32| span(&samples, |sample| value(&sample.form)).into();
    let mut law = BiasLaw {
        fitted: std::array::from_fn(|axis| own[axis].joined(before.fitted[axis].get()).into()),
        largest_a_per_m: largest_a_per_m.into(),
        measured: [own[0].into(), own[2].into(), of_form(|form| form.first), of_form(|form| form.dwell)],
        ..before
    };

    let own = own.map(Span::from);
    let departing = |row: &Biased| {
        let Labelled { gain, weight, .. } = row.labelled(&law, 1.0);
        Labelled::new(
            row.departure_inputs(&own, law.largest_share(curve_at(row.sample.site))),
            gain,
            -row.error(&before),
            weight,
        )
    };
    let departure = DEPARTURE.fit(
        random_perceptron::<4, 8, 4>(random),
        &training.iter().map(departing).collect::<Vec<_>>(),
        |_| monitor.poll(),
    )?;
    let mut labelled: Vec<_> = training.iter().map(|row| row.labelled(&law, 1.0)).collect();
    for _ in 0..FILLERS {
        let form =
            if random.u8(..4) == 0 { shapes::any_form(random) } else { shapes::form_of(shapes::textbook(random, 1.0)) };
        let (site, share) =
            (random_site(random, &law.fitted), shapes::between(random, LEAST_SHARE, LARGEST_FITTED_SHARE));
        let curve @ Magnetisation { saturation_t, .. } = curve_at(site);
        let mut filler = Biased { sample: Sample { site, form, ln_loss: 0.0 }, share, saturation_t };
        // Beyond the measured field the departure is held, so the factor goes on by the other ferrites' ratios.
        let largest_share = law.largest_share(curve);
        let departs =
            strength(share.min(largest_share)) * departure.forward(&filler.departure_inputs(&own, largest_share));
        filler.sample.ln_loss = (filler.error(&before) + departs).max(0.0);
        labelled.push(
            filler.labelled(&law, FILLER_WEIGHT * law.unmeasured(site, &form, share, curve).max(FILLER_WEIGHT_AMID)),
        );
    }
    let regression = Regression { is_bounded: false, ridge: RIDGE, knee: KNEE, steps };
    fit_rising((&mut law, Some(compact)), labelled, (regression, 2.0), random, |steps, cost| {
        monitor.advance(steps * worth, cost)
    })?;

    // The width that each row needs, on top of the band that it would have without a bias.
    let needed = held_out.iter().map(|row| {
        let Sample { site, form, .. } = row.sample;
        let scatter = table.doubt.scatter(&correction_inputs(site.within(&table.law.fitted), &form));
        f64::from((row.error(&law).powi(2) - scatter * scatter).max(0.0).sqrt() / presence(strength(row.share)))
    });
    law.width = (covering(needed, held_out.len()) as f32).into();
    table.bias = law;
    Ok(held_out.iter().map(|row| row.error(&law)).collect())
}
