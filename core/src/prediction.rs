//! What a prediction says.

use crate::evidence::{Evidence, Reasons};
use crate::lanes::Lanes;
use crate::math::{exp, ln};

/// A predicted loss, how far to trust it, and what it was computed for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Prediction {
    /// The best estimate of the loss per volume.
    pub loss_w_per_m3: f32,
    /// The lower end of the band, in which 95 % of cores of this material lie.
    pub loss_low_w_per_m3: f32,
    /// The upper end of the band.
    pub loss_high_w_per_m3: f32,
    /// The lower end of the fit band, which is the same for the very core that was measured.
    pub fit_low_w_per_m3: f32,
    /// The upper end of the fit band.
    pub fit_high_w_per_m3: f32,
    /// Half the swing of the flux density.
    pub peak_flux_t: f32,
    /// The frequency.
    pub frequency_hz: f32,
    /// The DC field: the one that was given, or that of the waveform's mean.
    pub bias_a_per_m: f32,
    /// The share of the saturation flux density that DC and AC together leave unused. Version 1 models do not know it.
    pub saturation_margin: Option<f32>,
    /// The quantities for which the answer is estimated.
    pub estimated_because: Reasons,
    /// Whether the input was outside the valid range.
    pub extrapolated: bool,
}

impl Prediction {
    /// What the answer rests on.
    pub const fn evidence(&self) -> Evidence {
        match (self.extrapolated, self.estimated_because.is_empty()) {
            (true, _) => Evidence::Extrapolated,
            (false, false) => Evidence::Estimated,
            (false, true) => Evidence::Measured,
        }
    }

    /// The loss, the ends of the band and the ends of the fit band.
    pub const fn losses(&self) -> [f32; 5] {
        let Self { loss_w_per_m3, loss_low_w_per_m3, loss_high_w_per_m3, fit_low_w_per_m3, fit_high_w_per_m3, .. } =
            *self;
        [loss_w_per_m3, loss_low_w_per_m3, loss_high_w_per_m3, fit_low_w_per_m3, fit_high_w_per_m3]
    }

    /// The same prediction with other [`losses`](Self::losses).
    pub const fn with_losses(self, losses: [f32; 5]) -> Self {
        let [loss_w_per_m3, loss_low_w_per_m3, loss_high_w_per_m3, fit_low_w_per_m3, fit_high_w_per_m3] = losses;
        Self { loss_w_per_m3, loss_low_w_per_m3, loss_high_w_per_m3, fit_low_w_per_m3, fit_high_w_per_m3, ..self }
    }

    /// The same prediction with the loss and both bands times `factor`.
    pub const fn scaled(self, factor: f32) -> Self {
        let [loss, low, high, fit_low, fit_high] = self.losses();
        self.with_losses([loss * factor, low * factor, high * factor, fit_low * factor, fit_high * factor])
    }

    /// Adds an independent doubt to both bands. `below` and `above` are how far it reaches in ln P, at 95 %.
    pub fn widened(self, below: f32, above: f32) -> Self {
        let [loss, low, high, fit_low, fit_high] = self.losses();
        if loss > 0.0 {
            let (down, up) = (|end| loss / reach(end / loss, below), |end| loss * reach(end / loss, above));
            return self.with_losses([loss, down(low), up(high), down(fit_low), up(fit_high)]);
        }
        self
    }
}

/// The factor from a loss to the end of its band, once `more` is added to the doubt of the `ratio` between them.
#[inline(never)]
fn reach(ratio: f32, more: f32) -> f32 {
    let own = ln(ratio);
    exp((own * own + more * more).square_root())
}
