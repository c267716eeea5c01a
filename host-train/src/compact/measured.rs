//! The law of a measured ferrite.

use super::law::{Weighted, anchors, fit_correction, fit_sum, ln_loss, random_site};
use super::prior::BASE_SPANS;
use super::teacher::{Expectation, FITTING_ROWS, Teacher, Tuning};
use super::{doubt, trend};
use crate::progress::Monitor;
use crate::shapes;
use crate::survey::{Sample, Surveyed, span};
use cahr_core::compact::site::Site;
use cahr_core::compact::table::{Span, Table};
use cahr_core::loops::Form;
use cahr_core::range::Interval;
use cahr_model::Result;
use fastrand::Rng;
use rayon::prelude::*;

/// The pull of the correction's weights towards zero. On four MagNet ferrites, five times more raised the error on
/// unseen rows by a tenth, and less did not lower it.
const RIDGE: f64 = 2e-4;

/// More rows than this hardly lower the error.
const MOST_ROWS: usize = 10_000;

/// From this many rows on, a tenth is held out to set the band. Fewer cannot spare any, and the teacher's errors when it
/// leaves one out stand in.
const HOLD_OUT_FROM: usize = 500;
const HELD_OUT_ONE_IN: usize = 10;

/// The teacher leaves out this many rows at most.
const MOST_LEFT_OUT: usize = 600;

/// The compact model follows its teacher closely but not exactly, and the teacher was tuned on the rows that it leaves
/// out. Its errors count this much larger.
const LEFT_OUT_FACTOR: f32 = 1.15;

/// How many rows the teacher labels. Each counts for `TAUGHT_WEIGHT` measured rows up to `TAUGHT_BELOW` of those, and for
/// less as more of them make the teacher the weaker model.
const TAUGHT: usize = 3000;
const TAUGHT_WEIGHT: f32 = 0.3;
const TAUGHT_BELOW: f32 = 600.0;

/// ln of the sharpness of the sharpest shape that the teacher labels.
const SHARPEST_TAUGHT: f32 = 1.72;

/// Of the correction's steps, these shares come before the anchors are set, and before the held-out rows join.
const STAGES: [f32; 2] = [0.55, 0.92];

/// The anchors look for the nearest among this many forms of each kind, taught and measured.
const KNOWN_FORMS: usize = 300;

/// How a law is fitted.
pub(crate) struct Plan<'a> {
    pub expectation: Expectation<'a>,
    pub tuning: Tuning,
    /// The correction's steps, and what each counts for in progress.
    pub steps: [usize; 2],
}

/// Each row as measured and as ideal. Users give ideal shapes both in closed form and as samples, so rows take turns.
fn both_ways(rows: &[Surveyed]) -> impl Iterator<Item = [Sample; 2]> {
    rows.iter().enumerate().map(|(index, row)| [row.measured, if index % 2 == 0 { row.sampled } else { row.ideal }])
}

/// A row counts once, half each way.
fn weighted(rows: &[Surveyed]) -> Vec<Weighted> {
    let shares = |[measured, ideal]: [Sample; 2]| {
        if measured.form == ideal.form { vec![(ideal, 1.0)] } else { vec![(ideal, 0.5), (measured, 0.5)] }
    };
    both_ways(rows).flat_map(shares).collect()
}

/// Half the time `form` itself, and otherwise the same moved as far as a row of a like shape lies from its ideal one.
fn as_a_rig_draws(form: &Form, rows: &[Surveyed], random: &mut Rng) -> Form {
    const CANDIDATES: usize = 8;
    let distance =
        |row: &&Surveyed| (row.ideal.form.first - form.first).abs() + (row.ideal.form.dwell - form.dwell).abs();
    let like = (0..CANDIDATES).filter_map(|_| random.choice(rows)).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let Some(Surveyed { measured, ideal, .. }) = like.filter(|_| random.bool()) else { return *form };
    let moved = |value: fn(&Form) -> f32| value(form) + value(&measured.form) - value(&ideal.form);
    Form {
        root: moved(|form| form.root),
        first: moved(|form| form.first),
        second: moved(|form| form.second),
        dwell: moved(|form| form.dwell),
        asymmetry: moved(|form| form.asymmetry).max(0.0),
        ..*form
    }
}

/// Fits `table`'s law, trend and doubt to rows in random order, starting from the law that it has.
///
/// Returns errors of ln P on rows that were not fitted.
pub(crate) fn fit(
    table: &mut Table,
    rows: &[Surveyed],
    plan: &Plan,
    random: &mut Rng,
    monitor: &mut Monitor,
) -> Result<Vec<f32>> {
    let (ideal, measured): (Vec<Sample>, Vec<Sample>) = rows.iter().map(|row| (row.ideal, row.measured)).unzip();
    doubt::describe(&mut table.doubt, &ideal, &measured);
    let (law, parent) = (&mut table.law, plan.expectation.parent.map(|parent| &parent.table().law));
    let own = table.doubt.coverage.map(|coverage| coverage.span.get());
    let spans: [Interval; 3] =
        std::array::from_fn(|axis| parent.map_or(own[axis], |parent| own[axis].joined(parent.fitted[axis].get())));
    law.fitted = spans.map(Span::from);
    law.fastest = (spans[0].max + span(&ideal, |sample| sample.form.first).max.max(SHARPEST_TAUGHT)).into();

    let held = if rows.len() < HOLD_OUT_FROM { 0 } else { rows.len().min(MOST_ROWS).div_ceil(HELD_OUT_ONE_IN) };
    let (held_out, training) = rows[..rows.len().min(MOST_ROWS + held)].split_at(held);
    let teacher = Teacher::fit(plan.expectation, plan.tuning, &ideal[held..], monitor)?;
    let weight = TAUGHT_WEIGHT * (TAUGHT_BELOW / rows.len() as f32).min(1.0).powf(1.5);
    let places: Vec<_> = (0..TAUGHT)
        .map(|_| (random_site(random, &law.fitted), shapes::form_of(shapes::textbook(random, 1.0))))
        .collect();
    let drawn: Vec<Form> = places.iter().map(|(_, form)| as_a_rig_draws(form, rows, random)).collect();
    let taught = places
        .par_iter()
        .zip(drawn)
        .map(|(&(site, form), drawn)| (Sample { site, form: drawn, ln_loss: teacher.ln_loss(site, &form) }, weight));
    let mut all = [weighted(training), taught.collect()].concat();
    monitor.poll()?;
    law.trend = match parent {
        Some(parent) => parent.trend,
        // The teacher knows how ferrites behave wherever the base materials were measured.
        None => trend::tabulate(
            |site: Site| teacher.ln_loss(site, &shapes::sine()),
            std::array::from_fn(|axis| own[axis].joined(BASE_SPANS[axis])),
        ),
    };

    let [steps, worth] = plan.steps;
    let [free, anchored] = STAGES.map(|share| (steps as f32 * share).ceil() as usize);
    fit_sum(law, &all)?;
    fit_correction(law, &all, RIDGE, [free, worth], monitor)?;
    let known = places
        .iter()
        .map(|place| place.1)
        .take(KNOWN_FORMS)
        .chain(ideal.iter().map(|sample| sample.form).take(KNOWN_FORMS));
    all.extend(anchors(law, &known.collect::<Vec<_>>(), random));
    fit_correction(law, &all, RIDGE, [anchored - free, worth], monitor)?;

    let errors = |rows: &[Surveyed]| -> Vec<(Sample, f32)> {
        both_ways(rows)
            .flatten()
            .map(|sample| (sample, ln_loss(law, sample.site, &sample.form) - sample.ln_loss))
            .collect()
    };
    let (mut unseen, mut unseen_rows) = (errors(held_out), held);
    if training.len() <= FITTING_ROWS {
        let left_out = teacher.left_out_errors(MOST_LEFT_OUT);
        unseen_rows += left_out.len();
        unseen.extend(
            ideal[held..].iter().zip(left_out).flat_map(|(sample, error)| [(*sample, error * LEFT_OUT_FACTOR); 2]),
        );
    }
    let seen = if training.len() > FITTING_ROWS { errors(training) } else { Vec::new() };
    doubt::fit_scatter(&mut table.doubt, &seen, &unseen, unseen_rows);
    all.extend(weighted(held_out));
    fit_correction(law, &all, RIDGE, [steps - anchored.min(steps), worth], monitor)?;
    Ok(unseen.into_iter().map(|(_, error)| error).collect())
}
