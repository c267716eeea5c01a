//! What a controller is told.

use crate::evidence::Evidence;
use crate::prediction::Prediction;

/// The loss of a whole core.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Estimate {
    /// The loss. In bursts it is the mean over running and resting.
    pub loss_w: f32,
    /// The lower end of the band, in which 95 % of cores of this material lie.
    pub loss_low_w: f32,
    /// The upper end of the band.
    pub loss_high_w: f32,
    /// The lower end of the fit band, which is the same for the very core that was measured or calibrated.
    pub fit_low_w: f32,
    /// The upper end of the fit band.
    pub fit_high_w: f32,
    /// The same per volume, with the peak flux density, the bias, the saturation margin and what is estimated.
    pub prediction: Prediction,
}

impl Estimate {
    pub(super) fn new(prediction: Prediction, volume_m3: f32) -> Self {
        let [loss_w, loss_low_w, loss_high_w, fit_low_w, fit_high_w] = prediction.scaled(volume_m3).losses();
        Self { loss_w, loss_low_w, loss_high_w, fit_low_w, fit_high_w, prediction }
    }

    /// What the answer rests on.
    pub const fn evidence(&self) -> Evidence {
        self.prediction.evidence()
    }
}
