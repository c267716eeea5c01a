//! The two ways of training the network.

use super::example::{Draw, Example, Twin};
use super::knob;
use super::objective::{Constants, Errors, Objective};
use super::optimiser::{Gradient, Problem, Schedule};
use super::survey::Surveyed;
use super::synthetic::Taught;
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
    pub(super) fn alpha(self) -> f32 {
        match self {
            Self::Default => 1.0,
            Self::Paper => 0.1,
        }
    }

    /// The schedule for a number of rows. An epoch shows the network as many waveforms as there are rows.
    pub(super) fn schedule(self, rows: usize, epochs: Option<usize>) -> Schedule {
        match self {
            Self::Default => {
                let draws =
                    epochs.map_or((rows * 5000).min(knob("DRAWS", 4e6) as usize), |epochs| epochs.saturating_mul(rows));
                Schedule {
                    steps: draws.div_ceil(knob("BATCH", BATCH as f32) as usize),
                    rate: knob("RATE", 7e-3).into(),
                    decay: knob("DECAY", 0.003).into(),
                    rotate: knob("ROTATE", 1.0) > 0.0,
                }
            }
            Self::Paper => {
                let steps = epochs.unwrap_or(10_000).saturating_mul(rows.div_ceil(PAPER_BATCH));
                Schedule { steps, rate: 2e-3, decay: 1e-4, rotate: false }
            }
        }
    }
}

pub(super) const BATCH: usize = 128;
const PAPER_BATCH: usize = 512;

/// The paper's recipe: shuffled epochs, with the objective moving from the error of H to that of ln P.
pub(super) struct Paper<'a> {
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
pub(super) struct Robust<'a> {
    constants: Constants,
    rows: &'a [Surveyed],
    taught: Taught,
    batch: usize,
    random: Rng,
    field_weight: f32,
    /// The running 95th percentile of the error of ln P.
    tail: f32,
}

impl<'a> Robust<'a> {
    pub fn new(constants: Constants, rows: &'a [Surveyed], taught: Taught, batch: usize, random: Rng) -> Self {
        Self { constants, rows, taught, batch, random, field_weight: 0.02, tail: 0.1 }
    }

    /// H and the loss compete for the same weights, so H gets just enough weight to keep its median error on target.
    fn steer(&mut self, errors: &[Errors]) {
        let target = knob("HT", 0.055);
        let mean = |term: &dyn Fn(&Errors) -> f32| errors.iter().map(term).sum::<f32>() / self.batch as f32;
        let field_balance = mean(&|errors| errors.field.map_or(0.0, |error| (error - target).signum()));
        let tail_balance = mean(&|errors| f32::from(errors.ln_loss.abs() > self.tail) - 0.05);
        self.field_weight = (self.field_weight * (1.0 + 0.01 * field_balance)).clamp(0.002, knob("FMAX", 0.06));
        self.tail = (self.tail * (1.0 + 0.1 * tail_balance)).clamp(0.005, 0.5);
    }
}

impl Problem for Robust<'_> {
    fn gradient(&mut self, _: usize, weights: &[f32]) -> Gradient {
        // The teacher counts for as much as this many measured rows, within limits.
        let teacher_rows = knob("TROWS", 1000.0);
        let taught_share = (teacher_rows / (teacher_rows + self.rows.len() as f32)).clamp(knob("SMIN", 0.12), 0.7);
        let Self { rows, taught: Taught { general, upright }, random, .. } = self;
        let measured_share = knob("MEAS", 0.5);
        let draws = (0..self.batch).map(|_| {
            let choice = random.f32();
            if let Some(example) = random.choice(&*upright).filter(|_| choice > 0.98) {
                Draw { twin: Some(Twin::Inverted), ..Draw::plain(example, random) }
            } else if let Some(example) = random.choice(&*general).filter(|_| choice < taught_share) {
                let twin = [Twin::Slower, Twin::Slower, Twin::Smaller].get(random.usize(..6)).copied();
                Draw { twin, ..Draw::disturbed(example, random) }
            } else {
                let row = &rows[random.usize(..rows.len())];
                Draw::disturbed(if random.f32() < measured_share { &row.measured } else { &row.ideal }, random)
            }
        });
        let objective = Objective::Robust { field_weight: self.field_weight, tail: self.tail };
        let (gradient, errors) = objective.gradient(&self.constants, weights, &draws.collect::<Vec<_>>());
        self.steer(&errors);
        gradient
    }
}
