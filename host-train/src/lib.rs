//! Training a cahr model on a data set.

mod algebra;
mod backward;
mod base;
mod bias;
mod calibrate;
mod example;
#[cfg(test)]
mod gradient_tests;
mod idealise;
mod objective;
mod optimiser;
mod perceptron;
mod prior;
mod progress;
mod recipe;
mod rotation;
mod survey;
mod synthetic;
mod teacher;

pub use base::Base;
pub use prior::BASE_MATERIALS;
pub use progress::Progress;
pub use recipe::Recipe;

use cahr_core::band::{Band, TERMS};
use cahr_core::conditions::Scales;
use cahr_core::format::Name;
use cahr_core::network::PARAMETERS;
use cahr_core::{Info, Precision};
use cahr_model::{Dataset, Error, OwnedModel, Result, store};
use objective::{Constants, LAYERS};
use optimiser::{Schedule, diverged, minimise, random_weights};
use progress::Monitor;
use recipe::{Paper, Robust};
use std::ops::ControlFlow;
use survey::{Surveyed, survey};
use synthetic::Taught;

/// The fewest rows that the network, or the bias section, is trained on. A tenth of them calibrates the band.
pub const MIN_ROWS: usize = 10;

/// The paper's cap on the H bound.
const PAPER_FIELD_CAP_A_PER_M: f32 = 150.0;

/// How to train. The same settings and data give the same file, on any number of threads.
#[derive(Clone, Default)]
pub struct Settings {
    /// The material's name, of at most 48 bytes. If empty, that of [`Settings::from`] is kept.
    pub name: String,
    /// The default recipe or the paper's.
    pub recipe: Recipe,
    /// FiLM's α, from 0 to 10. By default it is that of [`Settings::from`], or else the recipe's.
    pub alpha: Option<f32>,
    /// A model to fine-tune. If all rows have a DC bias, its network is kept and only the bias section is fitted.
    pub from: Option<OwnedModel>,
    /// How many times the rows are shown. By default the recipe decides.
    pub epochs: Option<usize>,
    /// The seed of every random choice.
    pub seed: u64,
    /// A base other than the built-in one, for the default recipe.
    pub base: Option<Base>,
}

/// The outcome of training.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The model, with its valid range and a calibrated band.
    pub model: OwnedModel,
    /// The learning curve: the reports so far.
    pub curve: Vec<Progress>,
    /// Whether the caller stopped it early. The model is then usable, but less accurate.
    pub interrupted: bool,
    /// How many rows were kept out of training to calibrate the band.
    pub held_out_rows: usize,
}

/// Trains the network on the rows without a DC bias, then the bias section on those with one.
///
/// `report` is called several times a second, and can stop the training.
pub fn train(
    dataset: &Dataset,
    settings: &Settings,
    mut report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Trained> {
    let name = checked_name(settings)?;
    let rows_with = |bias: bool| survey(dataset.rows.iter().filter(|row| (row.point.bias_a_per_m != 0.0) == bias));
    let (unbiased, biased) = (rows_with(false)?, rows_with(true)?);
    let kept = settings.from.as_ref().filter(|_| unbiased.is_empty() && !biased.is_empty());
    if kept.is_none() {
        require_rows(&unbiased, "without a DC bias (or a model to start from, and only rows with one)")?;
    }
    if kept.is_some() && (settings.alpha.is_some() || settings.recipe == Recipe::Paper) {
        return Err(Error::Unusable(
            "every row has a DC bias, so the network is kept, and alpha and the recipe do not apply".into(),
        ));
    }
    if !biased.is_empty() {
        require_rows(&biased, "with a DC bias, or none")?;
    }

    let schedule = settings.recipe.schedule(training_rows(&unbiased).len(), settings.epochs);
    let bias_steps = if biased.is_empty() { 0 } else { bias::steps(training_rows(&biased).len(), settings.epochs) };
    let mut monitor = Monitor::new(schedule.steps, bias_steps, &mut report);
    let mut model = match kept {
        Some(model) => store::assemble(&Info { name, bias: None, ..model.info().clone() }, &model.weights(), None)?,
        None => fit_network(name, &unbiased, settings, schedule, &mut monitor)?,
    };
    // A bias section that has not been trained at all would answer wrongly, so an early stop leaves it out.
    if !biased.is_empty() && !monitor.interrupted() {
        model = bias::fit(&model, &biased, bias_steps, settings.seed, &mut monitor)?;
    }
    let held_out_rows = unbiased.iter().chain(&biased).filter(|row| row.held_out).count();
    Ok(Trained { model, interrupted: monitor.interrupted(), curve: monitor.into_curve(), held_out_rows })
}

/// Checks the settings, and returns the model's name.
fn checked_name(settings: &Settings) -> Result<Name> {
    if let Some(alpha) = settings.alpha.filter(|alpha| !(0.0..=10.0).contains(alpha)) {
        return Err(Error::Unusable(format!("alpha is {alpha}, outside the valid range 0 to 10")));
    } else if settings.epochs == Some(0) {
        return Err(Error::Unusable("the number of epochs is 0, but must be at least 1".into()));
    }
    match &settings.from {
        Some(from) if settings.name.is_empty() => Ok(from.info().name.clone()),
        _ => settings.name.as_str().try_into().map_err(|_| {
            Error::Unusable(format!(
                "the name has {} bytes, but at most {} fit",
                settings.name.len(),
                Name::new().capacity()
            ))
        }),
    }
}

fn require_rows(rows: &[Surveyed], kind: &str) -> Result<()> {
    match rows.len() {
        count @ ..MIN_ROWS => {
            Err(Error::Unusable(format!("training needs at least {MIN_ROWS} rows {kind}, but there are {count}")))
        }
        _ => Ok(()),
    }
}

fn training_rows(rows: &[Surveyed]) -> &[Surveyed] {
    &rows[rows.partition_point(|row| row.held_out)..]
}

fn fit_network(
    name: Name,
    all: &[Surveyed],
    settings: &Settings,
    schedule: Schedule,
    monitor: &mut Monitor,
) -> Result<OwnedModel> {
    let (rows, range) = (training_rows(all), survey::valid_range(all));
    let parent = settings.from.as_ref().map(|model| model.info());
    let alpha = settings.alpha.or(parent.map(|info| info.alpha)).unwrap_or(settings.recipe.alpha());
    let constants =
        Constants { alpha, scales: parent.map_or_else(|| scales(settings.recipe, rows), |info| info.scales) };
    let inherited = settings.from.as_ref().map(|model| model.weights().to_vec());
    let mut random = fastrand::Rng::with_seed(settings.seed);
    let watch = |objective| monitor.step(objective);

    let weights = match settings.recipe {
        Recipe::Paper => {
            let weights = inherited.unwrap_or_else(|| random_weights(&LAYERS, &mut random));
            let examples = rows.iter().map(|row| &row.measured).collect();
            minimise(
                &mut Paper { constants, examples, steps: schedule.steps, random },
                &LAYERS,
                weights,
                schedule,
                watch,
            )?
        }
        Recipe::Default => {
            let base = settings.base.clone().map_or_else(Base::built_in, Ok)?;
            let taught =
                Taught::new(&base.prior, rows, &range, schedule.steps.saturating_mul(recipe::BATCH), random.u64(..))?;
            let weights = inherited.unwrap_or(base.weights);
            let mut problem = Robust::new(constants, rows, taught, recipe::BATCH, random);
            problem.round_from_step = schedule.steps / 10 * 9;
            let weights = minimise::<PARAMETERS>(&mut problem, &LAYERS, weights, schedule, watch)?;
            problem.in_use(&weights)
        }
    };

    let (scales, permeability) = (constants.scales, survey::permeability(rows));
    let band = Band([0.0; TERMS]);
    let mut info = Info { name, precision: Precision::F32, alpha, scales, range, band, permeability, bias: None };
    let assemble = |info: &Info| store::assemble(info, &weights, None).map_err(|_| diverged(schedule.steps));
    info.band = calibrate::band(&assemble(&info)?, all);
    assemble(&info)
}

fn scales(recipe: Recipe, rows: &[Surveyed]) -> Scales {
    let scales = survey::scales(rows);
    match survey::largest_field_a_per_m(rows).filter(|_| recipe == Recipe::Paper) {
        Some(largest) => Scales { field_a_per_m: largest.min(PAPER_FIELD_CAP_A_PER_M), ..scales },
        None => scales,
    }
}
