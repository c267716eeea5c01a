//! The two ways of training the network.

use super::example::{Draw, Example, Variant};
use super::objective::{Constants, Objective};
use super::optimiser::{Gradient, Problem, Schedule};
use super::taught::Taught;
use crate::survey::{Surveyed, peak_fields, permeability, span};
use cahr_core::compact::table::Table;
use cahr_core::conditions::Scales;
use cahr_core::network::{ENCODER, OUTPUT, PARAMETERS, RECONSTRUCTION};
use cahr_core::range::Interval;
use cahr_core::weights::Layer;
use cahr_core::{Compact, Magnetisation};
use cahr_model::dataset::{Flux, Row, period};
use cahr_model::statistics::mean;
use fastrand::Rng;
use rayon::prelude::*;

/// How to train.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recipe {
    /// From the built-in base model, on measured, idealised and model-labelled rows. The result is accurate on ideal
    /// shapes too, and does not depend on noise, sample rate, polarity or phase.
    #[default]
    Default,
    /// The paper's settings: from scratch, on the measured rows as they are, for 10 000 epochs.
    Paper,
}

impl Recipe {
    /// FiLM's α, unless it is given or inherited.
    pub(crate) fn alpha(self) -> f32 {
        match self {
            Self::Default => 1.0,
            Self::Paper => 0.1,
        }
    }

    /// The schedule for a number of rows. An epoch shows the network as many waveforms as there are rows.
    pub(crate) fn schedule(self, rows: usize, epochs: Option<usize>, is_datasheet: bool) -> Schedule {
        match self {
            Self::Default => {
                let usual = if is_datasheet {
                    DATASHEET_DRAWS
                } else {
                    (rows * DRAWS_PER_ROW).clamp(DATASHEET_DRAWS, MOST_DRAWS)
                };
                let draws = epochs.map_or(usual * rows.min(1), |epochs| epochs.saturating_mul(rows));
                Schedule { steps: draws.div_ceil(BATCH), rate: RATE, decay: DECAY, rotate: true }
            }
            Self::Paper => {
                let steps = epochs.unwrap_or(10_000).saturating_mul(rows.div_ceil(PAPER_BATCH));
                Schedule { steps, rate: 2e-3, decay: 1e-4, rotate: false }
            }
        }
    }
}

/// The default recipe's batch, rate and weight decay. The error changes little within a factor of two of each.
pub(crate) const BATCH: usize = 128;
const RATE: f64 = 6e-3;
const DECAY: f64 = 0.01;

/// Its length. Past the most, the error hardly falls. A datasheet's network only has to draw a plausible loop.
const DRAWS_PER_ROW: usize = 1000;
const MOST_DRAWS: usize = 1_400_000;
const DATASHEET_DRAWS: usize = 200_000;

/// The weight of the relative RMS error of H. It competes with the loss for the same weights, and more does not lower it.
const FIELD_WEIGHT: f32 = 0.1;

/// The model-labelled examples count for as much as this many measured rows, but make up at least this share of a batch.
const TAUGHT_ROWS: f32 = 1000.0;
const LEAST_TAUGHT_SHARE: f32 = 0.3;

/// The share of draws that hold the two polarities together, and of a row's that are as measured rather than ideal.
const UPRIGHT_SHARE: f32 = 0.025;
const MEASURED_SHARE: f32 = 0.4;

/// The paper's batch, and its cap on the H bound.
const PAPER_BATCH: usize = 512;
const PAPER_FIELD_CAP_A_PER_M: f32 = 150.0;

/// Each row as measured, and as ideal with a loop that does not ring.
pub(crate) fn examples(rows: &[Surveyed]) -> Vec<[Example; 2]> {
    let both = rows.par_iter().map(|Surveyed { row, summary, ideal_flux, loop_shape, .. }| {
        let Row { flux, field_a_per_m, point, loss_w_per_m3, .. } = (*row).clone();
        let (is_ideal, ln_loss) = (matches!(flux, Flux::Shape(_)), loss_w_per_m3.ln());
        let measured = Example { flux, is_ideal, peak_t: summary.peak_t, field_a_per_m, point, ln_loss, weight: 1.0 };
        let field_a_per_m =
            loop_shape.and_then(|shape| shape.draw(&*period(ideal_flux).ok()?, loss_w_per_m3 / point.frequency_hz));
        let ideal = Example { flux: ideal_flux.clone(), is_ideal: true, field_a_per_m, ..measured.clone() };
        [measured, ideal]
    });
    both.collect()
}

/// Scales that put the middle of the rows at zero, and their H at about ±1.
pub(crate) fn scales(recipe: Recipe, rows: &[Surveyed], table: &Table) -> Scales {
    let typical = |value: fn(&Surveyed) -> f32| mean(rows.iter().map(|row| f64::from(value(row)).ln())).exp() as f32;
    let (flux_t, celsius) = (span(rows, |row| row.summary.peak_t).max, span(rows, |row| row.row.point.temperature_c));
    let temperature_c = celsius.min + celsius.width() / 2.0;
    let permeability = permeability(rows).unwrap_or(Compact::new(table).magnetisation(temperature_c).permeability);
    let papers = peak_fields(rows).map(|(field, _)| field.min(PAPER_FIELD_CAP_A_PER_M)).reduce(f32::max);
    Scales {
        frequency_hz: typical(|row| row.row.point.frequency_hz),
        temperature_c,
        flux_t,
        field_a_per_m: papers
            .filter(|_| recipe == Recipe::Paper)
            .unwrap_or(flux_t / (Magnetisation::MU_0 * permeability)),
        slew_t_per_s: typical(|row| row.summary.slew_t_per_s(row.row.point.frequency_hz)),
        loss_w_per_m3: typical(|row| row.row.loss_w_per_m3),
    }
}

/// The paper's recipe: shuffled epochs, with the objective moving from the error of H to that of ln P.
pub(crate) struct Paper<'a> {
    pub constants: Constants,
    pub examples: Vec<&'a Example>,
    pub steps: usize,
    pub random: Rng,
}

impl Problem for Paper<'_> {
    fn gradient(&mut self, step: usize, weights: &[f32]) -> Gradient {
        let batches = self.examples.len().div_ceil(PAPER_BATCH);
        if step.is_multiple_of(batches) {
            self.random.shuffle(&mut self.examples);
        }
        let batch = self.examples.iter().skip(step % batches * PAPER_BATCH).take(PAPER_BATCH);
        let draws: Vec<Draw> = batch.map(|example| Draw::plain(example, &mut self.random)).collect();
        let has_field = self.examples.iter().any(|example| example.field_a_per_m.is_some());
        let loss_weight = if has_field { (step / batches) as f32 / (self.steps / batches) as f32 } else { 1.0 };
        Objective::Paper { loss_weight }.gradient(&self.constants, weights, &draws).0
    }
}

/// The default recipe: random draws of measured rows, their ideal copies, and model-labelled examples.
pub(crate) struct Robust<'a> {
    constants: Constants,
    rows: &'a [[Example; 2]],
    taught: Taught,
    batch: usize,
    random: Rng,
    /// The running 95th percentile of the error of ln P.
    tail: f32,
    /// From this step on the convolutions stay fixed at values that `f16` holds exactly, and the other layers make up
    /// for the rounding. The loop's area is a small difference, so rounding them afterwards could move it by 0.5 %.
    pub round_from_step: usize,
    rounded: Vec<(usize, f32)>,
}

impl<'a> Robust<'a> {
    pub fn new(constants: Constants, rows: &'a [[Example; 2]], taught: Taught, batch: usize, random: Rng) -> Self {
        Self { constants, rows, taught, batch, random, tail: 0.1, round_from_step: usize::MAX, rounded: Vec::new() }
    }

    /// The optimiser's weights, with the rounded convolutions once there are any.
    pub fn in_use(&self, weights: &[f32]) -> [f32; PARAMETERS] {
        let mut weights = std::array::from_fn(|index| weights[index]);
        self.rounded.iter().for_each(|&(index, rounded)| weights[index] = rounded);
        weights
    }

    /// Moves the running 95th percentile towards that of a batch's errors.
    fn follow_tail(&mut self, errors: &[f32]) {
        const PACE: f32 = 0.1;
        const TAILS: Interval = Interval::new(0.005, 0.5);
        let balance =
            errors.iter().map(|error| f32::from(error.abs() > self.tail) - 0.05).sum::<f32>() / self.batch as f32;
        self.tail = TAILS.nearest(self.tail * (1.0 + PACE * balance));
    }
}

impl Problem for Robust<'_> {
    fn gradient(&mut self, step: usize, weights: &[f32]) -> Gradient {
        if step == self.round_from_step {
            let convolutions = [ENCODER, RECONSTRUCTION, OUTPUT].into_iter().flat_map(Layer::all);
            self.rounded = convolutions.map(|index| (index, half::f16::from_f32(weights[index]).to_f32())).collect();
        }
        let in_use = self.in_use(weights);
        let taught_share = (TAUGHT_ROWS / (TAUGHT_ROWS + self.rows.len() as f32)).max(LEAST_TAUGHT_SHARE);
        let Self { rows, taught: Taught { general, upright }, random, .. } = self;
        let draws = (0..self.batch).filter_map(|_| {
            let choice = random.f32();
            Some(if let Some(example) = random.choice(&*upright).filter(|_| choice > 1.0 - UPRIGHT_SHARE) {
                Draw { variant: Some(Variant::Inverted), ..Draw::plain(example, random) }
            } else if let Some(example) = random.choice(&*general).filter(|_| choice < taught_share) {
                // Half of them check that the loss rises, mostly with the frequency.
                let variant = [Variant::Slower, Variant::Slower, Variant::Smaller].get(random.usize(..6)).copied();
                Draw { variant, ..Draw::disturbed(example, random) }
            } else {
                let [measured, ideal] = random.choice(*rows)?;
                Draw::disturbed(if random.f32() < MEASURED_SHARE { measured } else { ideal }, random)
            })
        });
        let objective = Objective::Robust { field_weight: FIELD_WEIGHT, tail: self.tail };
        let draws: Vec<Draw> = draws.collect();
        let (mut gradient, errors) = objective.gradient(&self.constants, &in_use, &draws);
        self.rounded.iter().for_each(|&(index, _)| gradient.derivatives[index] = 0.0);
        self.follow_tail(&errors);
        gradient
    }
}
