//! CAHR-Net: features → encoder → FiLM → reconstruction → loop area → residual → loss.
//!
//! [`Model::predict`](crate::Model::predict) is the way to use it. What is public here serves training and export.

pub mod features;
pub(crate) mod fir;
mod layers;
mod phase;
mod trace;

pub use layers::{ENCODER, FILM, OUTPUT, PARAMETERS, RECONSTRUCTION, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT};
pub use trace::Trace;

use crate::conditions::{CONDITIONS, Conditions, Scales};
use crate::point::{PHASES, Path};
use crate::signal::Summary;
use crate::weights::Weights;
use crate::workspace::Workspace;

/// The least loop area that counts as a loop, with both axes scaled to about ±1. Real loops are 300 times larger.
pub const LEAST_AREA: f32 = 1e-4;

/// The residual reads ln(P₀ / typical loss) times this.
pub const LN_LOSS_SCALE: f32 = 0.5;

/// The weights, and the constants that go with them.
#[derive(Clone, Copy, Debug)]
pub struct Network<'a> {
    /// Laid out as the layers of this module say.
    pub weights: Weights<'a, PARAMETERS>,
    /// The strength of FiLM's gain.
    pub alpha: f32,
    /// The scales of inputs and outputs.
    pub scales: &'a Scales,
}

/// The result of a forward pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Output {
    /// ∮ h db of the scaled loop. Below [`LEAST_AREA`], the losses are those of that area.
    pub area: f32,
    /// The field in A/m for an h of one. It is negative if the network saw the waveform upside down.
    pub field_scale_a_per_m: f32,
    /// ln P₀: the loop's area times the frequency, in W/m³.
    pub ln_loop_loss: f32,
    /// ln P: the same with the residual.
    pub ln_loss: f32,
    /// The residual's inputs.
    pub residual_inputs: [f32; CONDITIONS + 1],
}

impl Network<'_> {
    /// Runs the network on the signal that [`Workspace::load`] left and summarised.
    ///
    /// H is written to `field_a_per_m` if that is [`Path::field_samples`] long.
    pub fn forward(
        &self,
        workspace: &mut Workspace,
        summary: &Summary,
        conditions: &Conditions,
        frequency_hz: f32,
        field_a_per_m: &mut [f32],
        trace: Option<&mut Trace>,
    ) -> Output {
        let relative_peak = summary.smooth_peak_t / self.scales.flux_t;
        let field_scale_a_per_m = self.scales.field_a_per_m * relative_peak * summary.polarity;
        let phases = if summary.path == Path::Fast { 1 } else { PHASES };
        let area = workspace.backend.run(phase::Phases {
            weights: self.weights,
            alpha: self.alpha,
            workspace,
            conditions,
            relative_peak,
            phases,
            field_scale_a_per_m,
            field_a_per_m,
            trace,
        });

        let loop_area = if area > LEAST_AREA { area } else { LEAST_AREA };
        let loop_loss = frequency_hz * field_scale_a_per_m.abs() * summary.smooth_peak_t * loop_area;
        let ln_loop_loss = libm::logf(loop_loss);
        let mut residual_inputs = [libm::logf(loop_loss / self.scales.loss_w_per_m3) * LN_LOSS_SCALE; CONDITIONS + 1];
        residual_inputs[..CONDITIONS].copy_from_slice(conditions);
        let residual_hidden: [f32; 8] = RESIDUAL_HIDDEN.squashed(self.weights, &residual_inputs);
        let [residual] = RESIDUAL_OUTPUT.linear(self.weights, &residual_hidden);
        let ln_loss = ln_loop_loss + residual;
        Output { area, field_scale_a_per_m, ln_loop_loss, ln_loss, residual_inputs }
    }
}
