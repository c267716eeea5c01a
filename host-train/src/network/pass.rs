//! The convolutions and the loop as one custom operation: core's own fast path forwards, and written by hand backwards.
//!
//! dfdx has no one-dimensional convolution. What this gives it for each waveform is three numbers: the loop's loss, the
//! error of H, and the loss of the loop that users see.

use super::backward::{Convolutions, RowPass};
use super::example::{Drawn, Variant};
use cahr_core::conditions::Conditions;
use cahr_core::network::{FILM, Network, Output, PARAMETERS, Trace};
use cahr_core::rows::{PADDING, wrap};
use cahr_core::{FAST_SAMPLES, OperatingPoint, Path, Workspace};
use cahr_model::algebra::dot;

/// A [`Variant`]'s frequency or peak, over its draw's.
pub(super) const VARIANT_RATIO: f32 = 0.97;

/// Below this area the logarithm's derivative stops growing, so that one collapsed loop does not swamp its batch.
const SMALL_AREA: f32 = 0.01;

/// The loops with the raw and the smoothed flux part by this much in ln P only when they have collapsed.
const COLLAPSED: f32 = 0.5;

/// A number that is made from H, and its derivative on each sample of H.
pub(super) struct OfField {
    pub value: f32,
    derivatives: [f32; FAST_SAMPLES],
}

/// How the error of H is measured.
#[derive(Clone, Copy)]
pub(super) enum FieldError {
    /// The mean square, in the network's own units.
    Plain,
    /// The same over the mean square of H. On ideal shapes the error's change from step to step counts too, with this
    /// weight, since a spike that is small in the mean still makes a plot look broken.
    Relative { roughness: f32 },
}

/// One forward pass.
pub(super) struct Pass {
    pub conditions: Conditions,
    pub output: Output,
    /// The error of H, if there is one to compare with.
    pub field_error: Option<OfField>,
    /// ln of the loss of the loop that H makes with the unsmoothed flux, unless that has collapsed or is noisy.
    pub ln_seen_loss: Option<OfField>,
    relative_peak: f32,
}

impl Pass {
    /// Runs the network on a waveform or on a variant of it. Only a flat one is refused, and it has nothing to teach.
    pub fn forward(
        (network, workspace, trace): (Network, &mut Workspace, &mut Trace),
        (drawn, mut point, variant): (&Drawn, OperatingPoint, Option<Variant>),
        error: FieldError,
    ) -> Option<Self> {
        let mut summary = workspace.load(&drawn.flux_t, Path::Fast).ok()?;
        match variant {
            Some(Variant::Inverted) => workspace.invert(&mut summary),
            Some(Variant::Slower) => point.frequency_hz *= VARIANT_RATIO,
            Some(Variant::Smaller) => summary.smooth_peak_t *= VARIANT_RATIO,
            None => {}
        }
        let (conditions, mut field) = (network.scales.conditions(&summary, point), [0.0; FAST_SAMPLES]);
        let output = network.forward(workspace, &summary, &conditions, point.frequency_hz, &mut field, Some(trace));
        let labelled = variant.is_none().then_some(drawn);
        let seen = labelled.and_then(Drawn::flux_changes).map(|changes| {
            let energy = dot(&field, &changes);
            OfField { value: (point.frequency_hz * energy).ln(), derivatives: changes.map(|change| change / energy) }
        });
        Some(Self {
            conditions,
            output,
            field_error: labelled.and_then(|drawn| field_error(drawn, &field, output.field_scale_a_per_m, error)),
            ln_seen_loss: seen
                .filter(|seen| output.area > SMALL_AREA && (seen.value - output.ln_loop_loss).abs() < COLLAPSED),
            relative_peak: summary.smooth_peak_t / network.scales.flux_t,
        })
    }

    /// Adds to the convolutions' gradients, given the derivatives on ln of the loop's loss, on the error of H and on ln
    /// of the seen loss. Returns those on FiLM's outputs.
    pub fn backward(
        &self,
        (weights, alpha, trace): (&[f32; PARAMETERS], f32, &mut Trace),
        [on_loop, on_error, on_seen]: [f32; 3],
        convolutions: &mut Convolutions,
    ) -> [f32; FILM.outputs] {
        // Most variants obey their rule.
        if [on_loop, on_error, on_seen] == [0.0; 3] {
            return [0.0; FILM.outputs];
        }
        let on_area = on_loop / self.output.area.max(SMALL_AREA);
        let mut on_field = std::array::from_fn(|step| on_area * 0.5 * trace.flux_change[step % 4][step / 4]);
        for (of_field, upstream) in [(&self.field_error, on_error), (&self.ln_seen_loss, on_seen)] {
            let derivatives = of_field.as_ref().map_or(&[][..], |of_field| &of_field.derivatives);
            cahr_model::algebra::add_scaled(&mut on_field, upstream * self.output.field_scale_a_per_m, derivatives);
        }
        // The fast filter needs less padding than the direct form that the gradient takes.
        trace.modulated.iter_mut().for_each(wrap::<PADDING>);
        let row = RowPass { weights, trace, alpha, relative_peak: self.relative_peak };
        let [on_gains, on_offsets] = convolutions.add(&row, &on_field);
        // FiLM leaves the first channel alone.
        let count = on_gains.len() - 1;
        std::array::from_fn(|at| if at < count { alpha * on_gains[at + 1] } else { on_offsets[at - count + 1] })
    }
}

fn field_error(drawn: &Drawn, field: &[f32; FAST_SAMPLES], scale_a_per_m: f32, error: FieldError) -> Option<OfField> {
    let (wanted, by_scale) = (drawn.field_a_per_m.as_ref()?, scale_a_per_m.powi(2) * FAST_SAMPLES as f32);
    let (norm, roughness) = match error {
        FieldError::Plain => (by_scale, 0.0),
        FieldError::Relative { roughness } => {
            (dot(wanted, wanted).max(1e-4 * by_scale), if drawn.is_ideal { roughness } else { 0.0 })
        }
    };
    let misses: [f32; FAST_SAMPLES] = std::array::from_fn(|step| field[step] - wanted[step]);
    let derivatives = std::array::from_fn(|step| {
        let beside = misses[(step + 1) % FAST_SAMPLES] + misses[(step + FAST_SAMPLES - 1) % FAST_SAMPLES];
        (misses[step] + roughness * (2.0 * misses[step] - beside)) * (2.0 / norm)
    });
    Some(OfField { value: dot(&misses, &derivatives) / 2.0, derivatives })
}
