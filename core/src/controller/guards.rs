//! What both estimators do around a model: the bias, the guards, and the allowance for bursts and transients.

use super::estimate::Estimate;
use super::state::CoreState;
use super::switching::Switching;
use super::wound_core::Core;
use crate::compact::Compact;
use crate::error::{Error, Quantity, Violation};
use crate::evidence::Reason;
use crate::interval::{Interval, finite};
use crate::lanes::Lanes;
use crate::point::{OperatingPoint, Options};
use crate::prediction::Prediction;

/// A soft start passes through pulses that are briefer than a model's range allows. They are answered up to this peak,
/// where the loss is small; a brief pulse with a large swing is a fault in the volts or the times.
const BRIEF_PULSE_PEAK_T: f32 = 0.02;

/// How far the loss may lie below and above its share of the running loss, in ln P, if every period is followed by a
/// rest. The ferrite relaxes in each, which can add more than half to the energy of a lone period.
const BURST_WIDTH: [f32; 2] = [0.05, 0.6];

/// A model's prediction for the period in hand.
pub(super) type Predict<'a> = &'a mut dyn FnMut(OperatingPoint, Options) -> Result<Prediction, Error>;

/// An estimator's settings, and the state that it was asked about.
pub(super) struct Guards<'a> {
    /// `None` for a model file of version 1.
    pub compact: Option<Compact<'a>>,
    pub core: &'a Core,
    pub options: Options,
    pub extrapolate_temperature: bool,
    pub state: CoreState,
}

impl Guards<'_> {
    /// The estimate for a period that `predict` scores at `frequency_hz`.
    pub fn estimate(&self, switching: &Switching, frequency_hz: f32, predict: Predict) -> Result<Estimate, Error> {
        let CoreState { temperature_c, mut bias_a_per_m, current_a, running_share } = self.state;
        Interval::new(0.0, 1.0).require(Quantity::RunningShare, running_share)?;
        finite(Quantity::Temperature, temperature_c)?;
        if current_a != 0.0 {
            let curve = self.compact.ok_or(Error::NeedsRetraining)?.magnetisation(temperature_c);
            bias_a_per_m += self.core.bias_a_per_m(current_a, curve)?;
        }
        let point = OperatingPoint { frequency_hz, temperature_c, bias_a_per_m };
        let prediction = match self.in_range(point, predict) {
            Err(Error::OutOfRange(Violation { quantity: Quantity::Temperature, min, max, .. }))
                if self.extrapolate_temperature =>
            {
                // The other guards have their say at the nearest valid temperature.
                let nearest_c = Interval::new(min, max).nearest(temperature_c);
                self.in_range(OperatingPoint { temperature_c: nearest_c, ..point }, predict)?;
                predict(point, Options { extrapolate: true, ..self.options })
            }
            result => result,
        }?;
        let mut prediction = Prediction { frequency_hz: switching.frequency_hz, ..prediction };
        let running_share = running_share * switching.kept_share;
        if running_share < 1.0 || switching.width() > 0.0 {
            self.make_unsteady(&mut prediction, switching, running_share)?;
        }
        if self.options.measured_only && !prediction.estimated_because.is_empty() {
            return Err(Error::Estimated { because: prediction.estimated_because, beyond: None });
        }
        Ok(Estimate::new(prediction, self.core.volume_m3))
    }

    /// A prediction with every guard that the options leave on.
    #[inline(never)]
    fn in_range(&self, point: OperatingPoint, predict: Predict) -> Result<Prediction, Error> {
        match predict(point, self.options) {
            // The sharpness is checked last, so the other quantities are in range.
            Err(refusal @ Error::OutOfRange(Violation { quantity: Quantity::Sharpness, .. }))
                if self.compact.is_some() =>
            {
                let brief = predict(point, Options { extrapolate: true, ..self.options })?;
                let estimated_because = brief.estimated_because | Reason::Slew;
                let is_small = brief.peak_flux_t <= BRIEF_PULSE_PEAK_T;
                is_small.then_some(Prediction { extrapolated: false, estimated_because, ..brief }).ok_or(refusal)
            }
            result => result,
        }
    }

    /// From the prediction for a closed period that repeats for ever, to that for a transient or a burst.
    #[inline(never)]
    fn make_unsteady(
        &self,
        prediction: &mut Prediction,
        switching: &Switching,
        running_share: f32,
    ) -> Result<(), Error> {
        *prediction = prediction.scaled(running_share * switching.gain());
        // The longer stroke reaches further than those of the closed period.
        let further_t = prediction.peak_flux_t * switching.lean;
        prediction.peak_flux_t += further_t;
        if let (Some(compact), Some(margin)) = (self.compact, &mut prediction.saturation_margin) {
            let curve = compact.magnetisation(self.state.temperature_c);
            *margin -= further_t / curve.saturation_t;
            curve.require_unsaturated((1.0 - *margin) * curve.saturation_t)?;
        }
        if prediction.loss_w_per_m3 > 0.0 {
            // A rest lasts at least a period, which limits how many there are for each period that runs.
            let rests = (1.0 / running_share - 1.0).lesser(1.0);
            let [below, above] = BURST_WIDTH.map(|width| width * rests + switching.width());
            *prediction = prediction.widened(below, above);
            prediction.estimated_because |= Reason::Shape;
        }
        Ok(())
    }
}
