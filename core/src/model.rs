//! A loaded model, and the prediction from start to end.

use crate::band::Band;
use crate::format::{self, FormatError, Info, MAX_FILE_BYTES};
use crate::network::{LEAST_AREA, Network, PARAMETERS};
use crate::range::{Interval, finite};
use crate::signal::Summary;
use crate::weights::{Precision, Weights};
use crate::{Error, FAST_SAMPLES, Quantity, SAMPLES, Waveform, Workspace, bias};

/// Conditions beyond this are thousands of times outside any training data, and could overflow the network.
const CONDITION_LIMIT: f32 = 1e4;

/// Where the core operates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OperatingPoint {
    /// How often the period repeats.
    pub frequency_hz: f32,
    /// The core's temperature.
    pub temperature_c: f32,
    /// The DC field in the ferrite. Its sign does not matter.
    pub bias_a_per_m: f32,
}

impl OperatingPoint {
    /// A point without DC bias.
    pub const fn new(frequency_hz: f32, temperature_c: f32) -> Self {
        Self { frequency_hz, temperature_c, bias_a_per_m: 0.0 }
    }

    /// The same point under a DC field.
    pub const fn with_bias(self, bias_a_per_m: f32) -> Self {
        Self { bias_a_per_m, ..self }
    }
}

/// How much of the loop is computed. Both paths use the same weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Path {
    /// H at 1024 samples.
    #[default]
    Full,
    /// H at every eighth sample, for about a sixth of the work.
    Fast,
}

impl Path {
    /// The length of H on this path.
    pub const fn field_samples(self) -> usize {
        match self {
            Self::Full => SAMPLES,
            Self::Fast => FAST_SAMPLES,
        }
    }

    /// The step between the samples of the signal that this path reads.
    pub(crate) const fn signal_step(self) -> usize {
        match self {
            Self::Full => 1,
            Self::Fast => 4,
        }
    }
}

/// How to predict. The default is the full path, refusing what is out of range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Full or fast.
    pub path: Path,
    /// Answer outside the valid range too, and mark the result.
    pub extrapolate: bool,
}

impl Options {
    /// The fast path, refusing what is out of range.
    pub const FAST: Self = Self { path: Path::Fast, extrapolate: false };
}

/// A predicted loss, and what it was computed for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The loss per volume.
    pub loss_w_per_m3: f32,
    /// The lower end of the 95 % error band. The band speaks for the measured core, and only inside the valid range.
    pub loss_low_w_per_m3: f32,
    /// The upper end of the band.
    pub loss_high_w_per_m3: f32,
    /// Half the swing of the flux density.
    pub peak_flux_t: f32,
    /// The frequency.
    pub frequency_hz: f32,
    /// The DC field.
    pub bias_a_per_m: f32,
    /// Whether the input was outside the valid range.
    pub extrapolated: bool,
}

/// A checked model file. The weights stay in `B`, which may be a slice of flash or a `Vec<u8>`.
#[derive(Clone, Debug)]
pub struct Model<B = &'static [u8]> {
    file: B,
    info: Info,
}

impl<B: AsRef<[u8]>> Model<B> {
    /// Checks the bytes of a model file, without copying the weights.
    pub fn from_bytes(file: B) -> Result<Self, FormatError> {
        Ok(Self { info: format::decode(file.as_ref())?, file })
    }

    /// The model file.
    pub fn as_bytes(&self) -> &[u8] {
        self.file.as_ref()
    }

    /// The same model over other storage, such as a `Vec<u8>` or a `Cow`.
    pub fn into_storage<C: From<B>>(self) -> Model<C> {
        Model { file: self.file.into(), info: self.info }
    }

    /// The material's name, valid range and the rest.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// The network's weights.
    pub fn weights(&self) -> [f32; PARAMETERS] {
        format::sections(self.as_bytes(), &self.info).map_or([0.0; PARAMETERS], |(weights, _)| weights.to_array())
    }

    /// The bias section's weights, if there is one.
    pub fn bias_weights(&self) -> Option<[f32; bias::PARAMETERS]> {
        format::sections(self.as_bytes(), &self.info)?.1.map(Weights::to_array)
    }

    /// Writes this model's file at another precision into `buffer`, and returns the part that it fills.
    pub fn encode<'a>(
        &self,
        precision: Precision,
        buffer: &'a mut [u8; MAX_FILE_BYTES],
    ) -> Result<&'a [u8], FormatError> {
        format::encode(&Info { precision, ..self.info.clone() }, &self.weights(), self.bias_weights().as_ref(), buffer)
    }

    /// Predicts the loss for one period of flux density.
    pub fn predict(
        &self,
        workspace: &mut Workspace,
        waveform: &(impl Waveform + ?Sized),
        point: OperatingPoint,
        options: Options,
    ) -> Result<Prediction, Error> {
        let summary = workspace.load(waveform, options.path)?;
        finish(self.as_bytes(), &self.info, workspace, &summary, point, options, &mut [])
    }

    /// Predicts the loss, and writes H(t) over the same period. `field_a_per_m` must be [`Path::field_samples`] long.
    ///
    /// H is that of the unbiased loop: a DC bias changes the loss alone.
    pub fn predict_with_field(
        &self,
        workspace: &mut Workspace,
        waveform: &(impl Waveform + ?Sized),
        point: OperatingPoint,
        options: Options,
        field_a_per_m: &mut [f32],
    ) -> Result<Prediction, Error> {
        let samples = options.path.field_samples() as f32;
        Interval::new(samples, samples).require(Quantity::FieldSamples, field_a_per_m.len() as f32)?;
        let summary = workspace.load(waveform, options.path)?;
        finish(self.as_bytes(), &self.info, workspace, &summary, point, options, field_a_per_m)
    }
}

/// The part of a prediction that is the same for every storage and waveform type, and so is compiled once.
fn finish(
    file: &[u8],
    info: &Info,
    workspace: &mut Workspace,
    summary: &Summary,
    point: OperatingPoint,
    options: Options,
    field_a_per_m: &mut [f32],
) -> Result<Prediction, Error> {
    let (weights, bias_weights) = format::sections(file, info).ok_or(Error::NoLoop)?;
    info.range.require_sense(summary, point)?;
    let bias_a_per_m = finite(Quantity::Bias, point.bias_a_per_m)?;
    let bias = match info.bias.as_ref().zip(bias_weights) {
        _ if bias_a_per_m == 0.0 => None,
        None => return Err(Error::NoBiasData { bias_a_per_m }),
        section => section,
    };
    let in_range = info.range.check(summary, point);
    let in_range = in_range.and_then(|()| bias.map_or(Ok(()), |(bias, _)| bias.check(summary.peak_t, point)));
    if !options.extrapolate {
        in_range.map_err(Error::OutOfRange)?;
    }

    let conditions = info.scales.conditions(summary, point);
    if !conditions.iter().all(|condition| condition.abs() < CONDITION_LIMIT) {
        return Err(Error::NoLoop);
    }
    let network = Network { weights, alpha: info.alpha, scales: &info.scales };
    let output = network.forward(workspace, summary, &conditions, point.frequency_hz, field_a_per_m, None);
    let (ln_loss, band, bias_input) = match bias {
        None => (output.ln_loss, &info.band, 0.0),
        Some((bias, weights)) => {
            let input = bias.input(bias_a_per_m);
            (output.ln_loss + bias::ln_factor(weights, &conditions, input), &bias.band, input)
        }
    };
    let loss_w_per_m3 = libm::expf(ln_loss);
    let factor = libm::expf(band.half_width(&Band::terms(&conditions, bias_input)));
    if !(output.area > LEAST_AREA && loss_w_per_m3 > 0.0 && (loss_w_per_m3 * factor).is_finite()) {
        return Err(Error::NoLoop);
    }
    Ok(Prediction {
        loss_w_per_m3,
        loss_low_w_per_m3: loss_w_per_m3 / factor,
        loss_high_w_per_m3: loss_w_per_m3 * factor,
        peak_flux_t: summary.peak_t,
        frequency_hz: point.frequency_hz,
        bias_a_per_m,
        extrapolated: in_range.is_err(),
    })
}
