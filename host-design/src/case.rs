//! One design question, and its answer for a material.

use crate::error::positive;
use crate::{Bias, Cooling, Drive, Error, Result, Unit};
use cahr_core::range::Interval;
use cahr_core::{Info, Model, Options, Prediction, Workspace};

/// Where an extrapolated thermal balance is looked for. Power ferrites reach their Curie points not far above.
const EXTRAPOLATED_C: Interval = Interval::new(-55.0, 180.0);

/// Five tonnes of ferrite. A larger number is in another unit.
const MAX_VOLUME_M3: f64 = 1.0;

/// What sets the core's temperature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Temperature {
    /// It is known.
    Core {
        /// The temperature of the ferrite.
        celsius: f32,
    },
    /// It follows from the loss, which needs the core's volume.
    Cooled(Cooling),
}

/// A core in operation, whatever its material.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// What moves the flux.
    pub drive: Drive,
    /// What sets the temperature.
    pub temperature: Temperature,
    /// What sets the DC field. Without it, a converter's circuit does where it can, and other drives have none.
    pub bias: Option<Bias>,
    /// The relative permeability for working out the bias, in place of the model's.
    pub permeability: Option<f64>,
    /// The core's effective volume, for a loss in watts.
    pub volume_m3: Option<f64>,
}

/// The loss of a [`Case`] in one material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    /// The loss per volume, its band, and the frequency, peak and bias that it is for.
    pub prediction: Prediction,
    /// The core temperature, as given or as solved for.
    pub temperature_c: f32,
    /// The relative permeability, if the bias was worked out with it.
    pub permeability: Option<f64>,
    /// The case's volume.
    pub volume_m3: Option<f64>,
}

impl Answer {
    /// The loss and the two ends of its band, per volume.
    pub fn watts_per_m3(&self) -> [f64; 3] {
        let Prediction { loss_w_per_m3, loss_low_w_per_m3, loss_high_w_per_m3, .. } = self.prediction;
        [loss_w_per_m3, loss_low_w_per_m3, loss_high_w_per_m3].map(f64::from)
    }

    /// The same in watts, if the case has a volume.
    pub fn watts(&self) -> Option<[f64; 3]> {
        self.volume_m3.map(|volume_m3| self.watts_per_m3().map(|loss| loss * volume_m3))
    }

    /// The same in watts if the case has a volume, and otherwise per volume.
    pub fn loss(&self) -> (Unit, [f64; 3]) {
        self.watts().map_or((Unit::WattPerCubicMetre, self.watts_per_m3()), |watts| (Unit::Watt, watts))
    }
}

impl Case {
    /// A drive at a known core temperature.
    pub fn new(drive: Drive, temperature_c: f32) -> Self {
        let temperature = Temperature::Core { celsius: temperature_c };
        Self { drive, temperature, bias: None, permeability: None, volume_m3: None }
    }

    /// Works out the bias and the temperature, and predicts the loss there.
    pub fn solve<B: AsRef<[u8]> + Sync>(
        &self,
        model: &Model<B>,
        workspace: &mut Workspace,
        options: Options,
    ) -> Result<Answer> {
        let info = model.info();
        let volume_m3 = self.volume_m3.map(checked_volume_m3).transpose()?;
        let bias = self.bias.map_or_else(|| self.drive.inherent_bias(), Ok)?;
        let (bias_a_per_m, permeability) =
            bias.field_a_per_m(self.permeability.or(info.permeability.map(f64::from)))?;
        let mut predict = |at_c| self.drive.predict(model, workspace, at_c, bias_a_per_m as f32, options);
        let temperature_c = match self.temperature {
            Temperature::Core { celsius } => celsius,
            Temperature::Cooled(cooling) => {
                let volume_m3 = volume_m3.ok_or_else(|| Error::Input("a thermal balance needs the volume".into()))?;
                let valid_c = if options.extrapolate { EXTRAPOLATED_C } else { valid_c(info, bias_a_per_m != 0.0) };
                cooling.steady_temperature_c(valid_c, |at_c| Ok(f64::from(predict(at_c)?.loss_w_per_m3) * volume_m3))?
            }
        };
        Ok(Answer { prediction: predict(temperature_c)?, temperature_c, permeability, volume_m3 })
    }
}

fn checked_volume_m3(volume_m3: f64) -> Result<f64> {
    if positive("volume", volume_m3)? > MAX_VOLUME_M3 {
        let cause =
            format!("the volume is {volume_m3} m³, above the limit of {MAX_VOLUME_M3} m³; it looks like cm³ or mm³");
        return Err(Error::Input(cause));
    }
    Ok(volume_m3)
}

fn valid_c(info: &Info, biased: bool) -> Interval {
    let all = info.range.temperature_c;
    let under_bias = info.bias.filter(|_| biased).map_or(all, |bias| bias.temperature_c);
    Interval::new(all.min.max(under_bias.min), all.max.min(under_bias.max))
}
