//! The two ways of training the network.

use super::example::{Draw, Example};
use super::objective::{Candidate, Objective};
use super::optimiser::{Gradient, Problem, Schedule};
use super::prior::{Prior, Site};
use super::survey::Surveyed;
use super::teacher::Teacher;
use super::{knob, symmetry, synthetic};
use crate::{Error, Result};
use cahr_core::conditions::Scales;
use cahr_core::range::ValidRange;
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
                    rate: knob("RATE", 3e-3).into(),
                    decay: knob("DECAY", 0.01).into(),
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

/// The constants of the network that is being trained.
#[derive(Clone, Copy)]
pub(super) struct Constants {
    pub alpha: f32,
    pub scales: Scales,
}

impl Constants {
    fn gradient(&self, objective: Objective, weights: &[f32], draws: &[Draw]) -> Gradient {
        let weights = &std::array::from_fn(|index| weights[index]);
        objective.gradient(&Candidate { weights, alpha: self.alpha, scales: &self.scales }, draws)
    }
}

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
        let objective = Objective {
            loss_weight,
            knee: f32::INFINITY,
            field_weight: 1.0 - loss_weight,
            relative_field: false,
            tie_weight: 0.0,
        };
        self.constants.gradient(objective, weights, &draws)
    }
}

/// The default recipe: random draws of measured rows, their ideal twins, and model-labelled examples.
pub(super) struct Robust<'a> {
    pub constants: Constants,
    pub rows: &'a [Surveyed],
    pub synthetic: Vec<Example>,
    /// Whether the weights are kept [symmetric](symmetry).
    pub symmetric: bool,
    pub batch: usize,
    pub random: Rng,
}

/// Examples across `range`, labelled by a teacher that is fitted to `rows`. A short run needs few.
pub(super) fn teach(
    prior: &Prior,
    rows: &[Surveyed],
    range: &ValidRange,
    steps: usize,
    seed: u64,
) -> Result<Vec<Example>> {
    // The teacher labels ideal shapes, so it learns from them.
    let sites = rows.iter().map(|row| (Site::new(&row.ideal_summary, row.ideal.point), row.ideal.ln_loss));
    let teacher = Teacher::fit(prior, sites)
        .ok_or_else(|| Error::Unusable("the rows are too far from any ferrite's to be interpolated".into()))?;
    Ok(synthetic::examples(&teacher, rows, range, steps.saturating_mul(BATCH / 8).min(30_000), seed))
}

impl Problem for Robust<'_> {
    fn gradient(&mut self, _: usize, weights: &[f32]) -> Gradient {
        // The teacher counts for as much as this many measured rows, within limits.
        let teacher_rows = knob("TROWS", 1500.0);
        let synthetic_share = (teacher_rows / (teacher_rows + self.rows.len() as f32)).clamp(knob("SMIN", 0.25), 0.7);
        let Self { rows, synthetic, random, .. } = self;
        let draws = (0..self.batch).map(|_| {
            let example = if !synthetic.is_empty() && random.f32() < synthetic_share {
                &synthetic[random.usize(..synthetic.len())]
            } else {
                let row = &rows[random.usize(..rows.len())];
                if random.u8(..5) < 3 { &row.measured } else { &row.ideal }
            };
            Draw::disturbed(example, random)
        });
        let objective = Objective {
            loss_weight: 1.0,
            knee: knob("KNEE", 0.05),
            field_weight: knob("FIELD", 0.03),
            relative_field: true,
            tie_weight: knob("TIE", 1.0),
        };
        self.constants.gradient(objective, weights, &draws.collect::<Vec<_>>())
    }

    fn constrain(&self, values: &mut [f32]) {
        if self.symmetric {
            symmetry::symmetrise(values);
        }
    }
}
