//! The network's objective and gradient on a batch. The forward pass is core's own fast path.

use super::backward::{Convolutions, RowPass};
use super::example::{Draw, Drawn, Variant};
use super::optimiser::{Gradient, linear_backward, through_tanh};
use crate::compact::marquardt::huber;
use cahr_core::conditions::{CONDITIONS, Conditions, Scales};
use cahr_core::network::{self, FILM, LN_LOSS_SCALE, Network, Output, PARAMETERS, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT};
use cahr_core::rows::{PADDING, wrap};
use cahr_core::weights::{Layer, Weights};
use cahr_core::{FAST_SAMPLES, OperatingPoint, Path, Workspace};
use cahr_model::algebra::{add_scaled, dot};
use rayon::prelude::*;
use std::cell::RefCell;

/// The network's layers, in the order of their weights.
pub(crate) const LAYERS: [Layer; 6] =
    [network::ENCODER, FILM, network::RECONSTRUCTION, network::OUTPUT, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT];

/// Rows are summed in groups of this size, whatever the number of threads.
const GROUP: usize = 16;

/// Below this area the logarithm's derivative stops growing, so that one collapsed loop does not swamp its batch.
const SMALL_AREA: f32 = 0.01;

/// How far ln P may lie from the loop's own before the tie pulls.
const TIE_SLACK: f32 = 0.04;
/// How hard it then pulls, and the gap past which it pulls no harder.
const TIE_WEIGHT: f32 = 3.0;
const TIE_KNEE: f32 = 0.05;
/// The loops with the raw and the smoothed flux part by this much in ln P only when they have collapsed.
const COLLAPSED: f32 = 0.5;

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

/// A [`Variant`]'s frequency or peak, over its draw's.
const VARIANT_RATIO: f32 = 0.97;

/// What is minimised.
#[derive(Clone, Copy)]
pub(crate) enum Objective {
    /// The mean squares of the errors of ln P and of H, the first with this weight and the second with the rest.
    Paper { loss_weight: f32 },
    /// The error of ln P with stress on errors of about `tail`, the relative RMS error of H with this weight, and the gap between
    /// the loss and the loop's area.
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
    /// The mean over `draws`, on all cores, and the error of ln P of each draw that counts in full.
    pub fn gradient(self, constants: &Constants, weights: &[f32], draws: &[Draw]) -> (Gradient, Vec<f32>) {
        let weights: &[f32; PARAMETERS] = &std::array::from_fn(|index| weights[index]);
        let stored = weights.map(f32::to_le_bytes);
        let network = Network { weights: Weights::F32(&stored), alpha: constants.alpha, scales: &constants.scales };
        let groups = draws.par_chunks(GROUP).map(|draws| {
            WORKER.with_borrow_mut(|worker| {
                let sum = Gradient::zero(PARAMETERS);
                let mut group = Group { objective: self, network, weights, worker, sum, errors: Vec::new() };
                // Only a flat waveform is refused, and it has nothing to teach.
                draws.iter().for_each(|draw| group.add(draw).unwrap_or_default());
                group.worker.convolutions.drain_into(&mut group.sum.derivatives);
                (group.sum, group.errors)
            })
        });
        let (sums, errors): (Vec<_>, Vec<_>) = groups.unzip();
        (Gradient::mean(sums, draws.len()), errors.concat())
    }

    /// The value and derivative of the term for an error of ln P.
    fn loss_term(self, error: f32) -> (f32, f32) {
        match self {
            Self::Paper { loss_weight } => (loss_weight * error * error, 2.0 * loss_weight * error),
            Self::Robust { tail, .. } => {
                let (all, near_tail) = (huber(error, PAST_TAIL * tail), huber(excess(error, NEAR_TAIL * tail), tail));
                (all.0 + TAIL_WEIGHT * near_tail.0, all.1 + TAIL_WEIGHT * near_tail.1)
            }
        }
    }
}

/// How far `value` lies outside ±`slack`.
fn excess(value: f32, slack: f32) -> f32 {
    value - value.clamp(-slack, slack)
}

/// The value and derivative of the penalty on a draw's ln P less its variant's.
fn variant_term(variant: Variant, gap: f32) -> (f32, f32) {
    let (weight, shortfall) = match variant {
        Variant::Inverted => (POLARITY_WEIGHT, gap),
        Variant::Slower => (RISE_WEIGHT, (gap + LEAST_FREQUENCY_EXPONENT * VARIANT_RATIO.ln()).min(0.0)),
        Variant::Smaller => (RISE_WEIGHT, (gap + LEAST_PEAK_EXPONENT * VARIANT_RATIO.ln()).min(0.0)),
    };
    let (value, derivative) = huber(shortfall, VARIANT_KNEE);
    (weight * value, weight * derivative)
}

/// A forward pass whose trace is still in the worker.
struct Pass {
    conditions: Conditions,
    relative_peak: f32,
    output: Output,
    field: [f32; FAST_SAMPLES],
}

/// The sum over one group of draws.
struct Group<'a> {
    objective: Objective,
    network: Network<'a>,
    weights: &'a [f32; PARAMETERS],
    worker: &'a mut Worker,
    sum: Gradient,
    errors: Vec<f32>,
}

impl Group<'_> {
    fn add(&mut self, draw: &Draw) -> Option<()> {
        let (drawn, point) = (draw.render(), draw.example.point);
        let variant_ln_loss = match draw.variant {
            Some(variant) => Some((variant, self.forward(&drawn, point, Some(variant))?.output.ln_loss)),
            None => None,
        };
        let pass = self.forward(&drawn, point, None)?;
        let mut on_field = [0.0; FAST_SAMPLES];
        let (error, weight) = (pass.output.ln_loss - draw.example.ln_loss, draw.example.weight);
        let (value, derivative) = self.objective.loss_term(error);
        let terms = [
            variant_ln_loss
                .map_or((0.0, 0.0), |(variant, ln_loss)| variant_term(variant, pass.output.ln_loss - ln_loss)),
            (weight * value, weight * derivative),
            self.tie_term(&drawn, point.frequency_hz, &pass, &mut on_field),
            (self.field_term(&drawn, &pass, &mut on_field), 0.0),
        ];
        self.errors.extend((weight == 1.0).then_some(error));
        self.sum.value += terms.iter().map(|term| term.0).sum::<f32>();
        self.backward(&pass, terms.iter().map(|term| term.1).sum(), on_field);
        if terms[0].1 != 0.0 {
            let variant_pass = self.forward(&drawn, point, draw.variant)?;
            self.backward(&variant_pass, -terms[0].1, [0.0; FAST_SAMPLES]);
        }
        Some(())
    }

    fn forward(&mut self, drawn: &Drawn, mut point: OperatingPoint, variant: Option<Variant>) -> Option<Pass> {
        let (Worker { workspace, trace, .. }, network) = (&mut *self.worker, self.network);
        let mut summary = workspace.load(&drawn.flux_t, Path::Fast).ok()?;
        match variant {
            Some(Variant::Inverted) => workspace.invert(&mut summary),
            Some(Variant::Slower) => point.frequency_hz *= VARIANT_RATIO,
            Some(Variant::Smaller) => summary.smooth_peak_t *= VARIANT_RATIO,
            None => {}
        }
        let conditions = network.scales.conditions(&summary, point);
        let mut field = [0.0; FAST_SAMPLES];
        let output = network.forward(workspace, &summary, &conditions, point.frequency_hz, &mut field, Some(trace));
        Some(Pass { conditions, relative_peak: summary.smooth_peak_t / network.scales.flux_t, output, field })
    }

    /// Adds the gradient for the given derivatives on ln P and on H.
    fn backward(&mut self, pass: &Pass, on_ln_loss: f32, mut on_field: [f32; FAST_SAMPLES]) {
        let (Worker { trace, convolutions, .. }, weights, alpha) =
            (&mut *self.worker, self.weights, self.network.alpha);
        let (output, derivatives) = (&pass.output, &mut self.sum.derivatives);
        let on_hidden = linear_backward(RESIDUAL_OUTPUT, weights, &output.residual_hidden, &[on_ln_loss], derivatives);
        let on_hidden = through_tanh(on_hidden, &output.residual_hidden);
        let on_inputs = linear_backward(RESIDUAL_HIDDEN, weights, &output.residual_inputs, &on_hidden, derivatives);
        let on_area = (on_ln_loss + on_inputs[CONDITIONS] * LN_LOSS_SCALE) / output.area.max(SMALL_AREA);
        for (step, derivative) in on_field.iter_mut().enumerate() {
            *derivative =
                *derivative * output.field_scale_a_per_m + on_area * 0.5 * trace.flux_change[step % 4][step / 4];
        }

        // The fast filter needs less padding than the direct form that the gradient takes.
        trace.modulated.iter_mut().for_each(wrap::<PADDING>);
        let row = RowPass { weights, trace, alpha, relative_peak: pass.relative_peak };
        let [on_gains, on_offsets] = convolutions.add(&row, &on_field);
        let on_film: [f32; 22] = std::array::from_fn(|index| {
            let derivative = if index < 11 { alpha * on_gains[index + 1] } else { on_offsets[index - 10] };
            derivative * (1.0 - trace.film[index] * trace.film[index])
        });
        linear_backward(FILM, weights, &pass.conditions, &on_film, derivatives);
    }

    /// The weighted error of H. Adds its derivatives to `on_field`.
    fn field_term(&self, drawn: &Drawn, pass: &Pass, on_field: &mut [f32]) -> f32 {
        let Some(measured) = &drawn.field_a_per_m else { return 0.0 };
        let misses: [f32; FAST_SAMPLES] = std::array::from_fn(|step| pass.field[step] - measured[step]);
        let (squares, by_scale) =
            (dot(&misses, &misses), pass.output.field_scale_a_per_m.powi(2) * FAST_SAMPLES as f32);
        let (value, on_squares) = match self.objective {
            Objective::Paper { loss_weight } => {
                ((1.0 - loss_weight) * squares / by_scale, (1.0 - loss_weight) / by_scale)
            }
            Objective::Robust { field_weight, .. } => {
                let norm = dot(measured, measured).max(1e-4 * by_scale);
                // The root keeps rows with spikes that no network could follow from outweighing the rest.
                let rms = (squares / norm + 1e-4).sqrt();
                (field_weight * rms, field_weight * 0.5 / (rms * norm))
            }
        };
        add_scaled(on_field, 2.0 * on_squares, &misses);
        value
    }

    /// The weighted gap between ln P and the loop that H makes with the unsmoothed flux, which is the loop that users
    /// see. Without this term, the residual would hide a wrong loop. Returns its derivative on ln P too.
    fn tie_term(&self, drawn: &Drawn, frequency_hz: f32, pass: &Pass, on_field: &mut [f32]) -> (f32, f32) {
        let (Objective::Robust { .. }, Some(changes)) = (self.objective, drawn.flux_changes()) else {
            return (0.0, 0.0);
        };
        let (output, energy) = (&pass.output, dot(&pass.field, &changes));
        let ln_loop_loss = (frequency_hz * energy).ln();
        // For a collapsed loop the error of ln P is the better guide.
        if !(output.area > SMALL_AREA && (ln_loop_loss - output.ln_loop_loss).abs() < COLLAPSED) {
            return (0.0, 0.0);
        }
        let (value, derivative) = huber(excess(output.ln_loss - ln_loop_loss, TIE_SLACK), TIE_KNEE);
        add_scaled(on_field, -TIE_WEIGHT * derivative / energy, &changes);
        (TIE_WEIGHT * value, TIE_WEIGHT * derivative)
    }
}
