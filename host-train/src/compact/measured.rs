//! The law of a measured ferrite.

use super::doubt;
use super::law::{Correction, fit_sum};
use super::prior::BASE_SPANS;
use super::rules::{Anchors, KNOWN_FORMS};
use super::sites::{ln_loss, random_site};
use super::teacher::{Expectation, FITTING_ROWS, Teacher, Tuning};
use super::trend::Trend;
use crate::progress::Monitor;
use crate::shapes;
use crate::survey::{Sample, Surveyed, Weighted};
use cahr_core::compact::site::Site;
use cahr_core::compact::table::{Law, Span, Table};
use cahr_core::loops::Form;
use cahr_core::range::Interval;
use cahr_model::Result;
use cahr_model::statistics::quantile;
use fastrand::Rng;
use rayon::prelude::*;

/// The pull of the correction's weights towards zero, for rows that the teacher misses by the second number in ln P at the
/// median. It goes with the square of that scatter, within these factors. The error changes little within a factor of three.
const RIDGE: [f64; 2] = [3e-4, 0.012];
const RIDGE_FACTORS: Interval = Interval::new(0.2, 4.0);

/// The share of a row that counts as its ideal shape. The rest counts as measured.
const IDEAL_SHARE: f32 = 0.6;

/// What the sines beyond the measured frequencies count for in the sum, as a share of the rows.
const BEYOND_SHARE: f32 = 0.05;

/// More rows than this hardly lower the error.
const MOST_ROWS: usize = 10_000;

/// From this many rows on, a tenth is held out to set the band. Fewer cannot spare any, and the teacher's errors when it
/// leaves one out stand in.
const HOLD_OUT_FROM: usize = 500;
const HELD_OUT_ONE_IN: usize = 10;

/// The teacher leaves out this many rows at most: where their errors set the band, and where only their median is needed.
const MOST_LEFT_OUT: [usize; 2] = [600, 200];

/// The compact model follows its teacher closely but not exactly, and the teacher was tuned on the rows that it leaves
/// out. Its errors count this much larger.
const LEFT_OUT_FACTOR: f32 = 1.15;

/// How many rows the teacher labels. Each counts for `TAUGHT_WEIGHT` measured rows up to `TAUGHT_BELOW` of those, and for
/// less as more of them make the teacher the weaker model.
const TAUGHT: usize = 3000;
const TAUGHT_WEIGHT: f32 = 0.3;
const TAUGHT_BELOW: f32 = 600.0;

/// Of the correction's steps, these shares come before the demands on other shapes are set anew, and before the held-out
/// rows join.
const STAGES: [f32; 2] = [0.2, 0.75];

/// How a law is fitted.
pub(crate) struct Plan<'a> {
    pub expectation: Expectation<'a>,
    pub tuning: Tuning,
    /// What a maker's curves or a parent say of sines beyond the rows.
    pub trend: Option<Trend<'a>>,
    /// The correction's steps, and what each counts for in progress.
    pub steps: [usize; 2],
}

/// Each row as measured and as ideal. Users give ideal shapes both in closed form and as samples, so rows take turns.
fn both_ways(rows: &[Surveyed]) -> impl Iterator<Item = [Sample; 2]> {
    rows.iter().enumerate().map(|(index, row)| [row.measured, if index % 2 == 0 { row.sampled } else { row.ideal }])
}

/// A row counts once, in part each way.
fn weighted(rows: &[Surveyed]) -> Vec<Weighted> {
    let shares = |[measured, ideal]: [Sample; 2]| {
        if measured.form == ideal.form {
            vec![(ideal, 1.0)]
        } else {
            vec![(ideal, IDEAL_SHARE), (measured, 1.0 - IDEAL_SHARE)]
        }
    };
    both_ways(rows).flat_map(shares).collect()
}

/// Models are judged by their 95th percentile, so rows that `law` misses by about that much count for more, and rows that
/// it misses by far for less.
fn towards_the_tail(law: &Law, mut rows: Vec<Weighted>) -> Vec<Weighted> {
    /// The weight grows with this times the square of a miss over the percentile, and fades past the second number.
    const TAIL: [f32; 2] = [3.0, 1.2];
    let miss = |Sample { site, form, ln_loss: measured }: &Sample| (ln_loss(law, *site, form) - measured).abs();
    let percentile = (quantile(rows.iter().map(|row| f64::from(miss(&row.0))), 0.95) as f32).max(f32::EPSILON);
    for (sample, weight) in &mut rows {
        let share = miss(sample) / percentile;
        // A usual miss is half the percentile, and keeps its weight.
        *weight *= (1.0 + TAIL[0] * share * share) / (1.0 + TAIL[0] / 4.0) / (1.0 + (share / TAIL[1]).powi(4));
    }
    rows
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
    let taught: Vec<Weighted> = taught.collect();
    let all = [weighted(training), taught.clone()].concat();
    monitor.poll()?;
    let of_teacher = |site: Site| teacher.ln_loss(site, &shapes::sine());
    // The teacher knows how ferrites behave wherever the base materials were measured.
    let known = std::array::from_fn(|axis| own[axis].joined(BASE_SPANS[axis]));
    let trend = plan.trend.unwrap_or(Trend { ln_loss: &of_teacher, known });

    let forms = places.iter().map(|place| place.1).take(KNOWN_FORMS);
    let forms: Vec<Form> = forms.chain(ideal.iter().map(|sample| sample.form).take(KNOWN_FORMS)).collect();
    let anchors = Anchors::new(law.fitted, &forms, table.doubt.slew.get().max);
    monitor.poll()?;
    let total: f32 = all.iter().map(|row| row.1).sum();
    let beyond = trend.beyond_in_pace(&law.fitted, of_teacher, BEYOND_SHARE * total, random);
    fit_sum(law, &[&all[..], &beyond].concat(), &anchors)?;
    monitor.poll()?;
    trend.tabulate(law, random)?;
    monitor.poll()?;

    let left_out = teacher.left_out_errors(MOST_LEFT_OUT[usize::from(training.len() > FITTING_ROWS)]);
    let scatter = quantile(left_out.iter().map(|error| f64::from(error.abs())), 0.5) / RIDGE[1];
    let ([steps, worth], ridge) = (plan.steps, RIDGE[0] * f64::from(RIDGE_FACTORS.nearest(scatter.powi(2) as f32)));
    let [free, anchored] = STAGES.map(|share| (steps as f32 * share).ceil() as usize);
    let mut correction = Correction { law, anchors: Some((&anchors, 1.0)), falls: Vec::new(), ridge, worth, monitor };
    correction.fit(&all, free, random)?;
    correction.fit(&all, anchored - free, random)?;

    let errors = |rows: &[Surveyed]| -> Vec<(Sample, f32)> {
        both_ways(rows)
            .flatten()
            .map(|sample| (sample, ln_loss(correction.law, sample.site, &sample.form) - sample.ln_loss))
            .collect()
    };
    let (mut unseen, mut unseen_rows) = (errors(held_out), held);
    if training.len() <= FITTING_ROWS {
        unseen_rows += left_out.len();
        unseen.extend(
            ideal[held..].iter().zip(left_out).flat_map(|(sample, error)| [(*sample, error * LEFT_OUT_FACTOR); 2]),
        );
    }
    let seen = if training.len() > FITTING_ROWS { errors(training) } else { Vec::new() };
    doubt::fit_scatter(&mut table.doubt, &seen, &unseen, unseen_rows);
    let all = [towards_the_tail(correction.law, weighted(&rows[..held + training.len()])), taught].concat();
    correction.fit(&all, steps - anchored.min(steps), random)?;
    correction.finish(&all, random)?;
    Ok(unseen.into_iter().map(|(_, error)| error).collect())
}
