//! From a data set to a model.

use crate::advice::{Advice, advise};
use crate::base::Base;
use crate::network::objective::{Constants, LAYERS};
use crate::network::optimiser::{Schedule, diverged, minimise, random_weights};
use crate::network::recipe::{BATCH, Paper, Recipe, Robust, examples, scales};
use crate::network::taught::Taught;
use crate::outliers::Outlier;
use crate::progress::{Monitor, Progress, Stage};
use crate::settings::Settings;
use crate::survey::{self, Surveyed, span};
use crate::table::{Fitted, Job, Rows};
use crate::upgrade;
use cahr_core::compact::table::Table;
use cahr_core::network::PARAMETERS;
use cahr_core::range::Interval;
use cahr_core::{BiasRange, Compact, Info, Origin, Precision};
use cahr_model::evaluate::Errors;
use cahr_model::statistics::quantile;
use cahr_model::{Dataset, Error, OwnedModel, Result, coverage, store};
use std::borrow::Cow;
use std::ops::ControlFlow;

/// The most by which the network may move ln P away from the compact model's, as a share of the median error of the
/// compact model on unseen rows. That model is the more accurate of the two, and with more leeway their joint error rises.
const LEEWAY_PER_ERROR: f64 = 0.8;
const LEEWAYS: Interval = Interval::new(0.002, 0.012);

/// For the paper's recipe the bound only stops a collapse, so that its figures are the network's own.
const PAPER_LEEWAY: f32 = 0.5;

/// The network's objective is reported after this many steps at most.
const STEPS_PER_REPORT: usize = 50;

/// The outcome of training.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The model, with its valid range and calibrated bands.
    pub model: OwnedModel,
    /// The learning curve: the reports so far.
    pub curve: Vec<Progress>,
    /// Whether the caller stopped it while the network was training. The loss is then as good, but H is less so.
    pub interrupted: bool,
    /// The compact model's error without a bias and with one, on rows that it had not seen. A datasheet's are its own.
    pub errors: [Option<Errors>; 2],
    /// The rows that were left out, the worst first.
    pub outliers: Vec<Outlier>,
    /// Where more measurements would help, the most first.
    pub advice: Vec<Advice>,
}

/// Fits the compact model to the rows without a DC bias, the effect of a bias to those with one, and then the network.
///
/// `report` is called several times a second, and can stop the training. Before the network's turn that gives
/// [`Error::Stopped`], since there is nothing to keep.
pub fn train(
    dataset: &Dataset,
    settings: &Settings,
    mut report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Trained> {
    let name = settings.checked_name()?;
    let base =
        settings.base.as_ref().map_or_else(|| Base::built_in().map(Cow::Owned), |base| Ok(Cow::Borrowed(base)))?;
    let parent = match &settings.from {
        Some(old) if old.compact().is_none() => Some(Cow::Owned(upgraded(old, settings, &mut report)?)),
        from => from.as_ref().map(Cow::Borrowed),
    };
    let job = Job { name: &name, settings, base: &base, parent: parent.as_ref().and_then(|parent| parent.compact()) };
    let unbiased = dataset.rows.iter().filter(|row| row.point.bias_a_per_m == 0.0).count();
    let kept = parent.as_deref().filter(|_| unbiased == 0);
    if kept.is_some() && (settings.alpha.is_some() || settings.recipe == Recipe::Paper) {
        return Err(Error::Unusable(
            "no row is without a DC bias, so the network is kept, and alpha and the recipe do not apply".into(),
        ));
    }
    let mut schedule = settings.recipe.schedule(unbiased, settings.epochs, settings.is_datasheet);
    schedule.steps *= usize::from(!settings.skips_network);
    let work: usize = job.work([unbiased > 0, unbiased < dataset.rows.len()]).iter().sum();
    let mut monitor = Monitor::new(schedule.steps.saturating_add(work), &mut report);
    let mut rows = Rows::new(dataset, &mut monitor)?;
    let Fitted { mut table, errors, outliers, maker_ratio } = job.fit(&mut rows, &mut monitor)?;

    let inherited = parent.as_deref().map(OwnedModel::info);
    let bias = bias_range(&rows.biased).or(inherited.and_then(|info| info.bias));
    let (info, weights) = match kept {
        Some(model) => (Info { name: name.clone(), bias, ..model.info().clone() }, model.weights().to_vec()),
        None => {
            let alpha = settings.alpha.or(inherited.map(|info| info.alpha)).unwrap_or(settings.recipe.alpha());
            let scales = inherited.map_or_else(|| scales(settings.recipe, &rows.unbiased, &table), |info| info.scales);
            let start = parent.as_ref().map(|parent| parent.weights().to_vec());
            monitor.begin(Stage::Network, schedule.steps);
            let weights =
                fit_network(&job, &table, &rows.unbiased, Constants { alpha, scales }, start, schedule, &mut monitor)?;
            table.law.leeway = leeway(settings, &errors[0], monitor.is_stopped()).into();
            let has_curves =
                settings.curves.is_some() || inherited.is_some_and(|info| info.origin != Origin::Measurements);
            let origin = if has_curves { Origin::MeasurementsAndCurves } else { Origin::Measurements };
            let info = Info {
                name: name.clone(),
                precision: Precision::F32,
                alpha,
                scales,
                range: Compact::new(&table).range(),
                measured: coverage::measured_range(
                    &table.doubt,
                    span(&rows.unbiased, |row| row.ideal.form.first.exp()),
                ),
                permeability: survey::permeability(&rows.unbiased).or(inherited.and_then(|info| info.permeability)),
                bias,
                origin: if settings.is_datasheet { Origin::Datasheet } else { origin },
                maker_ratio,
            };
            (info, weights)
        }
    };
    let model = store::assemble(&info, &table, &std::array::from_fn(|index| weights[index]))
        .map_err(|_| diverged(schedule.steps))?;
    let in_percent =
        |errors: Vec<f32>| (!errors.is_empty()).then(|| Errors::of_logarithms(errors.into_iter().map(f64::from)));
    let advice =
        rows.unbiased.iter().chain(&rows.biased).next().map_or_else(Vec::new, |row| advise(&table, row.ideal.form));
    Ok(Trained {
        model,
        interrupted: monitor.is_stopped(),
        curve: monitor.into_curve(),
        errors: errors.map(in_percent),
        outliers,
        advice,
    })
}

fn leeway(settings: &Settings, errors: &[f32], is_stopped: bool) -> f32 {
    match settings.recipe {
        _ if settings.skips_network => f32::EPSILON,
        // This network has seen nothing but the compact model's labels, or not enough.
        _ if is_stopped || settings.is_datasheet => LEEWAYS.min,
        Recipe::Paper => PAPER_LEEWAY,
        Recipe::Default => LEEWAYS
            .nearest((LEEWAY_PER_ERROR * quantile(errors.iter().map(|error| f64::from(error.abs())), 0.5)) as f32),
    }
}

/// A version 1 model with a compact model that was fitted to its own answers.
fn upgraded(
    old: &OwnedModel,
    settings: &Settings,
    report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<OwnedModel> {
    let (dataset, width) = upgrade::rows(old);
    let (name, base) = (old.info().name.to_string(), settings.base.clone());
    let settings = Settings { name, base, epochs: settings.epochs, skips_network: true, ..Settings::default() };
    let waiting = |progress| report(Progress { step: 0, objective: f32::NAN, stage: Stage::Preparing, ..progress });
    let fitted = train(&dataset, &settings, Box::new(waiting) as Box<dyn FnMut(_) -> _>)?.model;
    let mut table = *fitted.compact().ok_or(cahr_core::FormatError::Invalid)?.table();
    // Labels from a model do not scatter as its measurements did.
    table.doubt.scatter = crate::compact::doubt::even_scatter(width);
    (table.bias.width, table.law.leeway) = (table.bias.width.get().max(width).into(), LEEWAYS.max.into());
    let Info { alpha, scales, permeability, .. } = *old.info();
    store::assemble(&Info { alpha, scales, permeability, ..fitted.info().clone() }, &table, &old.weights())
}

fn fit_network(
    job: &Job,
    table: &Table,
    rows: &[Surveyed],
    constants: Constants,
    inherited: Option<Vec<f32>>,
    schedule: Schedule,
    monitor: &mut Monitor,
) -> Result<Vec<f32>> {
    let (shown, mut random) = (examples(rows), fastrand::Rng::with_seed(job.settings.seed));
    let draws = if job.settings.recipe == Recipe::Paper { 0 } else { schedule.steps.saturating_mul(BATCH) };
    let taught = match Taught::new(Compact::new(table), rows, draws, random.u64(..), monitor) {
        Err(Error::Stopped) => return Ok(inherited.unwrap_or_else(|| job.base.weights())),
        taught => taught?,
    };
    let (mut recent, mut done) = (Vec::new(), 0);
    let watch = |objective: f32| {
        recent.push(f64::from(objective));
        done += 1;
        if recent.len() < (schedule.steps / 200).clamp(1, STEPS_PER_REPORT) && done < schedule.steps {
            return ControlFlow::Continue(());
        }
        let reported = monitor.advance(recent.len(), cahr_model::statistics::mean(recent.drain(..)) as f32);
        if reported.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    if job.settings.recipe == Recipe::Paper {
        let weights = inherited.unwrap_or_else(|| random_weights(&LAYERS, &mut random));
        let mut problem = Paper {
            constants,
            examples: shown.iter().map(|[measured, _]| measured).collect(),
            steps: schedule.steps,
            random,
        };
        return minimise::<PARAMETERS>(&mut problem, &LAYERS, weights, schedule, watch);
    }
    // A datasheet's points scatter too much to be shown as they are.
    let mut problem =
        Robust::new(constants, if job.settings.is_datasheet { &[] } else { &shown }, taught, BATCH, random);
    problem.round_from_step = schedule.steps / 10 * 9;
    let weights = minimise::<PARAMETERS>(
        &mut problem,
        &LAYERS,
        inherited.unwrap_or_else(|| job.base.weights()),
        schedule,
        watch,
    )?;
    Ok(problem.in_use(&weights).to_vec())
}

fn bias_range(rows: &[Surveyed]) -> Option<BiasRange> {
    (!rows.is_empty()).then(|| BiasRange {
        max_a_per_m: span(rows, |row| row.row.point.bias_a_per_m.abs()).max,
        frequency_hz: span(rows, |row| row.row.point.frequency_hz),
        temperature_c: span(rows, |row| row.row.point.temperature_c),
    })
}
