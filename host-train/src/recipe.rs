//! The two ways of training the network.

use crate::example::{Draw, Example, Twin};
use crate::objective::{Constants, Errors, Objective};
use crate::optimiser::{Gradient, Problem, Schedule};
use crate::survey::Surveyed;
use crate::synthetic::Taught;
use cahr_core::network::{ENCODER, OUTPUT, PARAMETERS, RECONSTRUCTION};
use cahr_core::weights::Layer;
use fastrand::Rng;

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
    pub(crate) fn schedule(self, rows: usize, epochs: Option<usize>) -> Schedule {
        match self {
            Self::Default => {
                let draws = epochs.map_or((rows * 5000).min(MOST_DRAWS), |epochs| epochs.saturating_mul(rows));
                Schedule { steps: draws.div_ceil(BATCH), rate: 6e-3, decay: 0.01, rotate: true }
            }
            Self::Paper => {
                let steps = epochs.unwrap_or(10_000).saturating_mul(rows.div_ceil(PAPER_BATCH));
                Schedule { steps, rate: 2e-3, decay: 1e-4, rotate: false }
            }
        }
    }
}

pub(crate) const BATCH: usize = 128;
/// The default recipe's length, unless there are few rows. Past this, the error hardly falls.
const MOST_DRAWS: usize = 5_000_000;
const PAPER_BATCH: usize = 512;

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

/// The default recipe: random draws of measured rows, their ideal twins, and model-labelled examples.
pub(crate) struct Robust<'a> {
    constants: Constants,
    rows: &'a [Surveyed],
    taught: Taught,
    batch: usize,
    random: Rng,
    field_weight: f32,
    /// The running 95th percentile of the error of ln P.
    tail: f32,
    /// From this step on the convolutions stay fixed at values that `f16` holds exactly, and the other layers make up
    /// for the rounding. The loop's area is a small difference, so rounding them afterwards could move it by 0.5 %.
    pub round_from_step: usize,
    rounded: Vec<(usize, f32)>,
}

impl<'a> Robust<'a> {
    pub fn new(constants: Constants, rows: &'a [Surveyed], taught: Taught, batch: usize, random: Rng) -> Self {
        Self {
            constants,
            rows,
            taught,
            batch,
            random,
            field_weight: 0.02,
            tail: 0.1,
            round_from_step: usize::MAX,
            rounded: Vec::new(),
        }
    }

    /// The optimiser's weights, with the rounded convolutions once there are any.
    pub fn in_use(&self, weights: &[f32]) -> [f32; PARAMETERS] {
        let mut weights = std::array::from_fn(|index| weights[index]);
        self.rounded.iter().for_each(|&(index, rounded)| weights[index] = rounded);
        weights
    }

    /// H and the loss compete for the same weights, so H gets just enough weight to keep its median error on target.
    fn steer(&mut self, errors: &[Errors]) {
        const FIELD_TARGET: f32 = 0.054;
        let mean = |term: &dyn Fn(&Errors) -> f32| errors.iter().map(term).sum::<f32>() / self.batch as f32;
        let field_balance = mean(&|errors| errors.field.map_or(0.0, |error| (error - FIELD_TARGET).signum()));
        let tail_balance = mean(&|errors| f32::from(errors.ln_loss.abs() > self.tail) - 0.05);
        self.field_weight = (self.field_weight * (1.0 + 0.01 * field_balance)).clamp(0.002, 0.06);
        self.tail = (self.tail * (1.0 + 0.1 * tail_balance)).clamp(0.005, 0.5);
    }
}

impl Problem for Robust<'_> {
    fn gradient(&mut self, step: usize, weights: &[f32]) -> Gradient {
        if step == self.round_from_step {
            let convolutions = [ENCODER, RECONSTRUCTION, OUTPUT].into_iter().flat_map(Layer::all);
            self.rounded = convolutions.map(|index| (index, half::f16::from_f32(weights[index]).to_f32())).collect();
        }
        let in_use = self.in_use(weights);
        // The teacher counts for as much as this many measured rows, within limits.
        const TEACHER_ROWS: f32 = 1000.0;
        let taught_share = (TEACHER_ROWS / (TEACHER_ROWS + self.rows.len() as f32)).clamp(0.12, 0.7);
        let Self { rows, taught: Taught { general, upright }, random, .. } = self;
        let draws = (0..self.batch).map(|_| {
            let choice = random.f32();
            if let Some(example) = random.choice(&*upright).filter(|_| choice > 0.975) {
                Draw { twin: Some(Twin::Inverted), ..Draw::plain(example, random) }
            } else if let Some(example) = random.choice(&*general).filter(|_| choice < taught_share) {
                let twin = [Twin::Slower, Twin::Slower, Twin::Smaller].get(random.usize(..4)).copied();
                Draw { twin, ..Draw::disturbed(example, random) }
            } else {
                let row = &rows[random.usize(..rows.len())];
                Draw::disturbed(if random.u8(..5) < 2 { &row.measured } else { &row.ideal }, random)
            }
        });
        let objective = Objective::Robust { field_weight: self.field_weight, tail: self.tail };
        let draws: Vec<Draw> = draws.collect();
        let (mut gradient, errors) = objective.gradient(&self.constants, &in_use, &draws);
        self.rounded.iter().for_each(|&(index, _)| gradient.slopes[index] = 0.0);
        self.steer(&errors);
        gradient
    }
}
