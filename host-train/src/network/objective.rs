//! The network's objective on a batch. dfdx differentiates it and the dense layers, on either side of a [`Pass`].

use super::backward::Convolutions;
use super::dense::{Column, Dense, Taped, column, huber, matrix, pick};
use super::example::{Draw, Variant};
use super::optimiser::Gradient;
use super::pass::{FieldError, OfField, Pass, VARIANT_RATIO};
use cahr_core::Workspace;
use cahr_core::conditions::{CONDITIONS, Scales};
use cahr_core::network::{self, FILM, LN_LOSS_SCALE, Network, PARAMETERS, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT};
use cahr_core::weights::{Layer, Weights};
use dfdx::prelude::*;
use rayon::prelude::*;
use std::cell::RefCell;

/// The network's layers, in the order of their weights.
pub(crate) const LAYERS: [Layer; 6] =
    [network::ENCODER, FILM, network::RECONSTRUCTION, network::OUTPUT, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT];

/// Draws share a tape in groups of this size, whatever the number of threads. With fewer the tape itself costs too much.
const GROUP: usize = 32;

/// How far ln P may lie from that of the loop that users see before the tie pulls. Without the tie, the residual would
/// hide a wrong loop.
const TIE_SLACK: f32 = 0.04;
/// How hard it then pulls, and the gap past which it pulls no harder.
const TIE_WEIGHT: f32 = 3.0;
const TIE_KNEE: f32 = 0.05;

/// Models are judged by their 95th percentile, so errors past this share of it count this many times more. They stop
/// growing in weight at the last share, since outliers are the data's.
const NEAR_TAIL: f32 = 0.6;
const TAIL_WEIGHT: f32 = 3.0;
const PAST_TAIL: f32 = 1.6;

/// The weights of a [`Variant`]'s penalty: for unequal polarities, and for too little rise. The second is a constraint, and
/// so is large. Both grow in proportion past the knee.
const POLARITY_WEIGHT: f32 = 30.0;
const RISE_WEIGHT: f32 = 300.0;
const VARIANT_KNEE: f32 = 0.02;

/// Ferrites' losses rise at least in proportion to frequency, and as the square of the peak. Measurements scatter, so
/// only these exponents are demanded.
const LEAST_FREQUENCY_EXPONENT: f32 = 0.7;
const LEAST_PEAK_EXPONENT: f32 = 1.0;

/// See [`FieldError::Relative`]. With it a spike two steps wide counts about thirteen times as much as a slow error.
const ROUGHNESS: f32 = 12.0;

/// What is minimised.
#[derive(Clone, Copy)]
pub(crate) enum Objective {
    /// The mean squares of the errors of ln P and of H, the first with this weight and the second with the rest.
    Paper { loss_weight: f32 },
    /// The error of ln P with stress on errors of about `tail`, the relative RMS error of H with this weight, and the gap
    /// between the loss and the loop's area.
    Robust { field_weight: f32, tail: f32 },
}

/// The constants of the network that is being trained.
#[derive(Clone, Copy)]
pub(crate) struct Constants {
    pub alpha: f32,
    pub scales: Scales,
}

/// One thread's buffers.
struct Worker {
    workspace: Workspace,
    traces: Vec<network::Trace>,
    convolutions: Box<Convolutions>,
}

thread_local! {
    static WORKER: RefCell<Box<Worker>> = RefCell::new(Box::new(Worker {
        workspace: Workspace::new(),
        traces: vec![network::Trace::default(); 2 * GROUP],
        convolutions: Convolutions::new(),
    }));
}

/// A pass over a draw, or over its variant, which then comes right after it.
struct Row {
    pass: Pass,
    variant: Option<Variant>,
    ln_loss: f32,
    weight: f32,
}

fn each(rows: &[Row], value: impl Fn(&Row) -> f32) -> Column {
    column(rows.iter().map(value))
}

/// How far `values` lie outside ±`slack`.
fn excess(values: Column<Taped>, slack: f32) -> Column<Taped> {
    let inside = values.with_empty_tape().clamp(-slack, slack);
    values - inside
}

/// The penalty on each variant, for how its draw's ln P compares with its own.
fn of_variants(rows: &[Row], ln_losses: &Column) -> Column<Taped> {
    let draws = (0..rows.len()).map(|at| at - usize::from(rows[at].variant.is_some())).collect();
    // The weight, the least gap, and the excess over that from which there is no penalty.
    let rule = |row: &Row| match row.variant {
        Some(Variant::Slower) => [RISE_WEIGHT, -LEAST_FREQUENCY_EXPONENT * VARIANT_RATIO.ln(), 0.0],
        Some(Variant::Smaller) => [RISE_WEIGHT, -LEAST_PEAK_EXPONENT * VARIANT_RATIO.ln(), 0.0],
        _ => [POLARITY_WEIGHT, 0.0, f32::MAX],
    };
    let [weights, least, most] = [0, 1, 2].map(|index| each(rows, |row| rule(row)[index]));
    huber((pick(ln_losses.leaky_trace(), draws) - ln_losses.clone() - least).minimum(most), VARIANT_KNEE) * weights
}

impl Objective {
    /// The mean over `draws`, on all cores, and the error of ln P of each draw that counts in full.
    pub fn gradient(self, constants: &Constants, weights: &[f32], draws: &[Draw]) -> (Gradient, Vec<f32>) {
        let weights: &[f32; PARAMETERS] = &std::array::from_fn(|index| weights[index]);
        let stored = weights.map(f32::to_le_bytes);
        let network = Network { weights: Weights::F32(&stored), alpha: constants.alpha, scales: &constants.scales };
        let groups = draws.par_chunks(GROUP).map(|draws| {
            WORKER.with_borrow_mut(|worker| {
                let rows = self.forward(network, draws, worker);
                let counted = rows.iter().filter(|row| row.weight == 1.0);
                let errors: Vec<f32> = counted.map(|row| row.pass.output.ln_loss - row.ln_loss).collect();
                (self.backward(weights, network.alpha, &rows, worker), errors)
            })
        });
        let (sums, errors): (Vec<_>, Vec<_>) = groups.unzip();
        (Gradient::mean(sums, draws.len()), errors.concat())
    }

    fn forward(self, network: Network, draws: &[Draw], worker: &mut Worker) -> Vec<Row> {
        let error = match self {
            Self::Paper { .. } => FieldError::Plain,
            Self::Robust { .. } => FieldError::Relative { roughness: ROUGHNESS },
        };
        let mut rows = Vec::with_capacity(worker.traces.len());
        for draw in draws {
            let (drawn, example) = (draw.render(), draw.example);
            for variant in [None].into_iter().chain(draw.variant.map(Some)) {
                let buffers = (network, &mut worker.workspace, &mut worker.traces[rows.len()]);
                let Some(pass) = Pass::forward(buffers, (&drawn, example.point, variant), error) else { break };
                let weight = if variant.is_none() { example.weight } else { 0.0 };
                rows.push(Row { pass, variant, ln_loss: example.ln_loss, weight });
            }
        }
        rows
    }

    /// Each row's part in the objective.
    fn terms(self, rows: &[Row], ln_losses: Column<Taped>, field_errors: &Column, ln_seen: &Column) -> Column<Taped> {
        let (ln_losses, tape) = ln_losses.split_tape();
        let errors = ln_losses.clone().put_tape(tape) - each(rows, |row| row.ln_loss);
        let (weights, has_field) =
            (each(rows, |row| row.weight), |row: &Row| f32::from(row.pass.field_error.is_some()));
        let tied = excess(ln_losses.leaky_trace() - ln_seen.clone(), TIE_SLACK);
        let (own, tie_weight) = match self {
            Self::Paper { loss_weight } => {
                (errors.square() * weights * loss_weight + field_errors.leaky_trace() * (1.0 - loss_weight), 0.0)
            }
            Self::Robust { field_weight, tail } => {
                let near_tail = huber(excess(errors.with_empty_tape(), NEAR_TAIL * tail), tail) * TAIL_WEIGHT;
                // The root keeps rows with spikes that no network could follow from outweighing the rest.
                let of_field =
                    (field_errors.leaky_trace() + 1e-4).sqrt() * each(rows, |row| field_weight * has_field(row));
                ((huber(errors, PAST_TAIL * tail) + near_tail) * weights + of_field, TIE_WEIGHT)
            }
        };
        let ties = each(rows, |row| tie_weight * f32::from(row.pass.ln_seen_loss.is_some()));
        own + huber(tied, TIE_KNEE) * ties + of_variants(rows, &ln_losses)
    }

    fn backward(self, weights: &[f32; PARAMETERS], alpha: f32, rows: &[Row], worker: &mut Worker) -> Gradient {
        let mut sum = Gradient::zero(PARAMETERS);
        if rows.is_empty() {
            return sum;
        }
        let value = |of_field: &Option<OfField>| of_field.as_ref().map_or(0.0, |of_field| of_field.value);
        let ln_loop = each(rows, |row| row.pass.output.ln_loop_loss);
        let field_errors = each(rows, |row| value(&row.pass.field_error));
        let ln_seen = each(rows, |row| value(&row.pass.ln_seen_loss));
        let inputs = matrix(RESIDUAL_HIDDEN.inputs, rows.iter().flat_map(|row| row.pass.output.residual_inputs));
        let [hidden, output, film] = [RESIDUAL_HIDDEN, RESIDUAL_OUTPUT, FILM].map(|layer| Dense::new(layer, weights));

        let residuals = output.apply(hidden.apply(inputs.leaky_trace()).tanh()).reshape_like(ln_loop.shape());
        let total = self.terms(rows, residuals + ln_loop.clone(), &field_errors, &ln_seen).sum::<Rank0, _>();
        sum.value = total.array();
        let gradients = total.backward();
        [hidden, output].iter().for_each(|layer| layer.write(&gradients, &mut sum.derivatives));

        let [on_loop, on_error, on_seen] = [ln_loop, field_errors, ln_seen].map(|leaf| gradients.get(&leaf).as_vec());
        let on_inputs = gradients.get(&inputs).as_vec();
        let on_film = rows.iter().zip(&mut worker.traces).enumerate().flat_map(|(at, (row, trace))| {
            // The residual's last input is the loop's loss too.
            let on_loop = on_loop[at] + on_inputs[at * RESIDUAL_HIDDEN.inputs + CONDITIONS] * LN_LOSS_SCALE;
            row.pass.backward((weights, alpha, trace), [on_loop, on_error[at], on_seen[at]], &mut worker.convolutions)
        });
        let on_film = matrix(FILM.outputs, on_film);
        worker.convolutions.drain_into(&mut sum.derivatives);

        // The product with the derivatives on FiLM's outputs carries them back to its weights.
        let conditions = matrix(CONDITIONS, rows.iter().flat_map(|row| row.pass.conditions));
        let modulation = film.apply(conditions.leaky_traced()).tanh();
        film.write(&(modulation * on_film).sum::<Rank0, _>().backward(), &mut sum.derivatives);
        sum
    }
}
