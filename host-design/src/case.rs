//! A core in operation, and its loss in a material.

use crate::answer::Answer;
use crate::bias::Bias;
use crate::drive::Drive;
use crate::error::Result;
use crate::geometry::Geometry;
use crate::thermal::Cooling;
use cahr_core::range::Interval;
use cahr_core::{Info, OperatingPoint, Options, Workspace};
use cahr_model::OwnedModel;

/// Where an extrapolated thermal balance is looked for. Power ferrites reach their Curie points not far above.
const EXTRAPOLATED_C: Interval = Interval::new(-55.0, 180.0);

/// What sets the core's temperature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Temperature {
    /// It is known.
    Core {
        /// The temperature of the ferrite.
        celsius: f32,
    },
    /// It follows from the loss in a core of this volume, in m³.
    Cooled(Cooling, f64),
}

/// A core in operation: one point of a request, checked and worked out.
#[derive(Clone, Debug)]
pub struct Case {
    /// What moves the flux.
    pub drive: Drive,
    /// What sets the temperature.
    pub temperature: Temperature,
    pub(crate) bias: Bias,
    /// The relative permeability for working out the bias.
    pub(crate) permeability: Option<f64>,
    pub(crate) geometry: Geometry,
}

impl Case {
    /// Works out the bias and the temperature, and predicts the loss there.
    pub(crate) fn solve(&self, model: &OwnedModel, workspace: &mut Workspace, options: Options) -> Result<Answer> {
        let (bias_a_per_m, permeability) = self.bias.field_a_per_m(self.permeability)?;
        let bias_a_per_m = bias_a_per_m as f32;
        let mut predict = |temperature_c| match &self.drive {
            Drive::Capture(capture) => Ok(capture.score(model, temperature_c, bias_a_per_m, options)?.prediction),
            drive => drive.with_period(|period, frequency_hz| {
                model.predict(workspace, period, OperatingPoint { frequency_hz, temperature_c, bias_a_per_m }, options)
            }),
        };
        let (temperature_c, estimated_resistance_k_per_w) = match self.temperature {
            Temperature::Core { celsius } => (celsius, None),
            Temperature::Cooled(cooling, volume_m3) => {
                let valid_c =
                    if options.extrapolate { EXTRAPOLATED_C } else { valid_c(model.info(), bias_a_per_m != 0.0) };
                let loss_w = |at_c| Ok(f64::from(predict(at_c)?.loss_w_per_m3) * volume_m3);
                (
                    cooling.steady_temperature_c(valid_c, loss_w)?,
                    cooling.is_estimated.then_some(cooling.resistance_k_per_w as f32),
                )
            }
        };
        Ok(Answer {
            prediction: predict(temperature_c)?,
            temperature_c,
            permeability: permeability.map(|relative| relative as f32),
            estimated_resistance_k_per_w,
            volume_m3: self.geometry.volume_m3,
        })
    }
}

fn valid_c(info: &Info, biased: bool) -> Interval {
    let all = info.range.temperature_c;
    let under_bias = info.bias.filter(|_| biased).map_or(all, |bias| bias.temperature_c);
    Interval::new(all.min.max(under_bias.min), all.max.min(under_bias.max))
}
