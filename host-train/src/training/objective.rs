//! The network's objective and gradient on a batch. The forward pass is core's own fast path.

use super::algebra::{add_scaled, dot};
use super::backward::{Convolutions, RowPass};
use super::example::{Draw, Drawn};
use super::optimiser::Gradient;
use super::perceptron::{huber, linear_backward};
use cahr_core::conditions::{CONDITIONS, Scales};
use cahr_core::network::{self, FILM, LN_LOSS_SCALE, Network, Output, PARAMETERS, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT};
use cahr_core::weights::{Layer, Weights};
use cahr_core::{FAST_SAMPLES, Path, Workspace};
use rayon::prelude::*;
use std::cell::RefCell;

/// The network's layers, in the order of their weights.
pub(super) const LAYERS: [Layer; 6] =
    [network::ENCODER, FILM, network::RECONSTRUCTION, network::OUTPUT, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT];

/// Rows are summed in groups of this size, whatever the number of threads.
const GROUP: usize = 16;

/// Below this area the logarithm's slope stops growing, so that one collapsed loop does not swamp its batch.
const SMALL_AREA: f32 = 0.01;

/// How far ln P may lie from the loop's own before the tie pulls.
const TIE_SLACK: f32 = 0.012;

/// A weighted sum of the errors of ln P, of H, and between the loss and the loop's area.
#[derive(Clone, Copy)]
pub(super) struct Objective {
    pub loss_weight: f32,
    /// Where Huber's loss on ln P turns from a square into a straight line.
    pub knee: f32,
    pub field_weight: f32,
    /// Whether the error of H is relative to each row's H, rather than to the network's scale for it.
    pub relative_field: bool,
    pub tie_weight: f32,
}

/// The weights and constants of the network for one batch.
pub(super) struct Candidate<'a> {
    pub weights: &'a [f32; PARAMETERS],
    pub alpha: f32,
    pub scales: &'a Scales,
}

/// One thread's buffers.
struct Worker {
    workspace: Workspace,
    trace: network::Trace,
    convolutions: Box<Convolutions>,
}

thread_local! {
    static WORKER: RefCell<Box<Worker>> = RefCell::new(Box::new(Worker {
        workspace: Workspace::new(),
        trace: network::Trace::default(),
        convolutions: Convolutions::new(),
    }));
}

impl Objective {
    /// The mean over `draws`, on all cores.
    pub fn gradient(&self, candidate: &Candidate, draws: &[Draw]) -> Gradient {
        let stored = candidate.weights.map(f32::to_le_bytes);
        let network = Network { weights: Weights::F32(&stored), alpha: candidate.alpha, scales: candidate.scales };
        let groups = draws.par_chunks(GROUP).map(|draws| {
            WORKER.with_borrow_mut(|worker| {
                let mut sum = Gradient::zero(PARAMETERS);
                draws.iter().for_each(|draw| self.add_row(worker, &network, candidate.weights, draw, &mut sum));
                worker.convolutions.drain_into(&mut sum.slopes);
                sum
            })
        });
        Gradient::mean(groups.collect(), draws.len())
    }

    fn add_row(
        &self,
        worker: &mut Worker,
        network: &Network,
        weights: &[f32; PARAMETERS],
        draw: &Draw,
        sum: &mut Gradient,
    ) {
        let Worker { workspace, trace, convolutions } = worker;
        let drawn = draw.render();
        // Rows were checked as measured. A disturbed copy of one on the very edge of an offset or flatness is skipped.
        let Ok(summary) = workspace.load(&drawn.flux_t, Path::Fast) else { return };
        let point = draw.example.point;
        let conditions = network.scales.conditions(&summary, point);
        let mut field = [0.0; FAST_SAMPLES];
        let output = network.forward(workspace, &summary, &conditions, point.frequency_hz, &mut field, Some(trace));

        let mut on_field = [0.0; FAST_SAMPLES];
        let (value, slope) = huber(output.ln_loss - draw.example.ln_loss, self.knee);
        let (tie_value, tie_slope) = self.tie(&drawn, point.frequency_hz, &output, &field, &mut on_field);
        sum.value += self.loss_weight * value + tie_value + self.field_error(&drawn, &output, &field, &mut on_field);
        let on_ln_loss = self.loss_weight * slope + tie_slope;

        let slopes = &mut sum.slopes;
        let mut on_hidden = linear_backward(RESIDUAL_OUTPUT, weights, &output.residual_hidden, &[on_ln_loss], slopes);
        on_hidden.iter_mut().zip(output.residual_hidden).for_each(|(slope, value)| *slope *= 1.0 - value * value);
        let on_inputs = linear_backward(RESIDUAL_HIDDEN, weights, &output.residual_inputs, &on_hidden, slopes);
        let on_area = (on_ln_loss + on_inputs[CONDITIONS] * LN_LOSS_SCALE) / output.area.max(SMALL_AREA);
        for (step, slope) in on_field.iter_mut().enumerate() {
            *slope = *slope * output.field_scale_a_per_m + on_area * 0.5 * trace.flux_change[step % 4][step / 4];
        }

        let relative_peak = summary.smooth_peak_t / network.scales.flux_t;
        let [on_gains, on_offsets] =
            convolutions.add(&RowPass { weights, trace, alpha: network.alpha, relative_peak }, &on_field);
        let on_film: [f32; 22] = std::array::from_fn(|index| {
            let slope = if index < 11 { network.alpha * on_gains[index + 1] } else { on_offsets[index - 10] };
            slope * (1.0 - trace.film[index] * trace.film[index])
        });
        linear_backward(FILM, weights, &conditions, &on_film, slopes);
    }

    /// The weighted error of H. Adds its slopes to `on_field`.
    fn field_error(&self, drawn: &Drawn, output: &Output, field: &[f32], on_field: &mut [f32]) -> f32 {
        let Some(measured) = &drawn.field_a_per_m else { return 0.0 };
        let by_scale = output.field_scale_a_per_m.powi(2) * FAST_SAMPLES as f32;
        let norm = if self.relative_field { dot(measured, measured).max(1e-4 * by_scale) } else { by_scale };
        let weight = self.field_weight / norm;
        let errors: [f32; FAST_SAMPLES] = std::array::from_fn(|step| field[step] - measured[step]);
        add_scaled(on_field, 2.0 * weight, &errors);
        weight * dot(&errors, &errors)
    }

    /// The weighted gap between ln P and the loop that H makes with the unsmoothed flux, which is the loop that users
    /// see. Without this term, the residual would hide a wrong loop. Returns its slope on ln P too.
    fn tie(
        &self,
        drawn: &Drawn,
        frequency_hz: f32,
        output: &Output,
        field: &[f32],
        on_field: &mut [f32],
    ) -> (f32, f32) {
        let Some(changes) = drawn.flux_changes().filter(|_| self.tie_weight > 0.0) else { return (0.0, 0.0) };
        let energy = dot(field, &changes);
        let ln_loop_loss = (frequency_hz * energy).ln();
        // The two loops part only when they have collapsed, and then the error of ln P is the better guide.
        if !(output.area > SMALL_AREA && (ln_loop_loss - output.ln_loop_loss).abs() < 0.5) {
            return (0.0, 0.0);
        }
        let gap = output.ln_loss - ln_loop_loss;
        let (value, slope) = huber(gap - gap.clamp(-TIE_SLACK, TIE_SLACK), self.knee);
        add_scaled(on_field, -self.tie_weight * slope / energy, &changes);
        (self.tie_weight * value, self.tie_weight * slope)
    }
}
