//! A loaded model, and the prediction from start to end.

use crate::compact::Compact;
use crate::compact::score::{Score, Scored};
use crate::error::{Error, Quantity};
use crate::field::{self, Enclosure};
use crate::format::{self, Edition, FormatError, MAX_FILE_BYTES, Sections};
use crate::info::Info;
use crate::interval::Interval;
use crate::lanes::expected;
use crate::load::Loaded;
use crate::math::{exp, ln, tanh};
use crate::network::{Network, PARAMETERS};
use crate::noise::HASTE_WIDTH;
use crate::period::Lines;
use crate::point::{OperatingPoint, Options, Path};
use crate::prediction::Prediction;
use crate::signal::Summary;
use crate::version_1::Version1;
use crate::waveform::Waveform;
use crate::weights::Precision;
use crate::workspace::Workspace;

/// Far from the measurements the network has only the compact model's labels to go on, and keeps this share of its
/// leeway.
pub const DISTANT_LEEWAY: f32 = 0.35;

/// The square of the half-width of doubt at which the rest of its leeway is halved.
pub const HALF_LEEWAY_DISTANCE: f32 = 0.04 * 0.04;

/// A checked model file. The weights stay in `B`, which may be a slice of flash or a `Vec<u8>`.
#[derive(Clone, Debug)]
pub struct Model<B = &'static [u8]> {
    file: B,
    info: Info,
    /// Held as a pointer, so that firmware with only built-in models does not link it.
    version_1: Option<AnswerVersion1>,
}

type AnswerVersion1 = fn(&Question, &mut Workspace, &mut [f32]) -> Result<Prediction, Error>;

impl<B: AsRef<[u8]>> Model<B> {
    /// Checks the bytes of a model file, without copying the weights.
    pub fn from_bytes(file: B) -> Result<Self, FormatError> {
        Ok(Self { info: format::decode(file.as_ref())?, file, version_1: Some(answer_version_1) })
    }

    /// The same for a file that must be of the current version.
    pub(crate) fn from_current_bytes(file: B) -> Result<Self, FormatError> {
        Ok(Self { info: format::decode_current(file.as_ref())?, file, version_1: None })
    }

    /// The model file.
    pub fn as_bytes(&self) -> &[u8] {
        self.file.as_ref()
    }

    /// The same model over other storage, such as a `Vec<u8>` or a `Cow`.
    pub fn into_storage<C: From<B>>(self) -> Model<C> {
        Model { file: self.file.into(), info: self.info, version_1: self.version_1 }
    }

    /// The material's name, valid range and the rest.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// The compact model, which also knows the DC curve and saturation. A file of version 1 has none.
    pub fn compact(&self) -> Option<Compact<'_>> {
        format::table(self.as_bytes()).map(Compact::new)
    }

    /// The network's weights.
    #[doc(hidden)]
    pub fn weights(&self) -> [f32; PARAMETERS] {
        let sections = expected(format::sections(self.as_bytes(), &self.info));
        sections.map_or([0.0; PARAMETERS], |sections| sections.network.to_array())
    }

    /// The weights of a version 1 file's bias section.
    #[doc(hidden)]
    pub fn bias_weights(&self) -> Option<[f32; crate::version_1::BIAS_PARAMETERS]> {
        let Edition::One(_, weights) = format::sections(self.as_bytes(), &self.info)?.edition else { return None };
        Some(weights?.to_array())
    }

    /// Writes this model's file at another precision into `buffer`, and returns the part that it fills.
    #[doc(hidden)]
    pub fn encode<'a>(
        &self,
        precision: Precision,
        buffer: &'a mut [u8; MAX_FILE_BYTES],
    ) -> Result<&'a [u8], FormatError> {
        format::reencode(self.as_bytes(), &self.info, precision, buffer)
    }

    /// Predicts the loss for one period of flux density.
    pub fn predict(
        &self,
        workspace: &mut Workspace,
        waveform: &(impl Waveform + ?Sized),
        point: OperatingPoint,
        options: Options,
    ) -> Result<Prediction, Error> {
        Ok(self.answer(workspace, waveform, point, options, &mut [])?.0)
    }

    /// Predicts the loss, and writes H(t) over the same period. `field_a_per_m` must be [`Path::field_samples`] long.
    ///
    /// The loop's area times the frequency is the loss. Under a DC bias, H is what is added to that bias.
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
        let (prediction, enclosure) = self.answer(workspace, waveform, point, options, field_a_per_m)?;
        match enclosure {
            None => field_a_per_m.fill(0.0),
            Some(enclosure) => {
                waveform.render(workspace.flux_t()?)?;
                enclose(workspace, field_a_per_m, enclosure)?;
            }
        }
        Ok(prediction)
    }

    #[inline(always)]
    fn answer(
        &self,
        workspace: &mut Workspace,
        waveform: &(impl Waveform + ?Sized),
        point: OperatingPoint,
        options: Options,
        field_a_per_m: &mut [f32],
    ) -> Result<(Prediction, Option<Enclosure>), Error> {
        let loaded = workspace.load_period(waveform, options.path)?;
        let question = Question { file: self.as_bytes(), info: &self.info, loaded: &loaded, point, options };
        question.answer(workspace, self.version_1, &|line| _ = waveform.outline(line), field_a_per_m)
    }
}

/// Makes the loop enclose the loss, with the flux rendered in the workspace.
fn enclose(workspace: &mut Workspace, field_a_per_m: &mut [f32], enclosure: Enclosure) -> Result<(), Error> {
    let flux_t =
        workspace.channels.as_flattened().as_flattened().get(crate::signal::DELAY..).and_then(<[f32]>::first_chunk);
    let buffers = workspace.signal.as_flattened_mut().first_chunk_mut().zip(workspace.fir.spare().first_chunk_mut());
    let (flux_t, buffers) = expected(flux_t.zip(buffers)).ok_or(Error::Internal)?;
    field::enclose(flux_t, field_a_per_m, enclosure, buffers.into()).ok_or(Error::NoLoop)
}

/// The part of a prediction that is the same for every storage and waveform type, and so is compiled once.
struct Question<'a> {
    file: &'a [u8],
    info: &'a Info,
    loaded: &'a Loaded,
    point: OperatingPoint,
    options: Options,
}

fn answer_version_1(
    question: &Question,
    workspace: &mut Workspace,
    field_a_per_m: &mut [f32],
) -> Result<Prediction, Error> {
    let Question { file, info, loaded: Loaded { period, summary, .. }, point, options } = *question;
    let Some(Sections { network, edition: Edition::One(tail, bias_weights) }) = format::sections(file, info) else {
        return Err(Error::Internal);
    };
    let network = Network { weights: network, alpha: info.alpha, scales: &info.scales };
    let summary = summary.as_ref().ok_or(Error::Flat)?;
    Version1 { info, tail, network, bias_weights }.predict(workspace, (period, summary), point, options, field_a_per_m)
}

impl Question<'_> {
    /// The prediction, and if the network ran, how its H is to be finished. `lines` are the waveform's own.
    fn answer(
        &self,
        workspace: &mut Workspace,
        version_1: Option<AnswerVersion1>,
        lines: Lines,
        field_a_per_m: &mut [f32],
    ) -> Result<(Prediction, Option<Enclosure>), Error> {
        let Self { file, info, loaded: Loaded { period, summary, haste }, point, options } = *self;
        let Sections { network, edition } = expected(format::sections(file, info)).ok_or(Error::Internal)?;
        let network = Network { weights: network, alpha: info.alpha, scales: &info.scales };
        let enclosure = |summary: &Summary, prediction: &Prediction, gain| Enclosure {
            middle_t: summary.middle_t,
            peak_t: summary.peak_t,
            gain,
            energy_j_per_m3: prediction.loss_w_per_m3 / point.frequency_hz,
        };
        let compact = match edition {
            Edition::Two(table) => Compact::new(table).on(workspace.backend),
            Edition::One(..) if options.path == Path::Compact => return Err(Error::NeedsRetraining),
            Edition::One(..) => {
                let prediction = version_1.ok_or(Error::Internal)?(self, workspace, field_a_per_m)?;
                return Ok((prediction, summary.as_ref().map(|summary| enclosure(summary, &prediction, 1.0))));
            }
        };
        let (prediction, mut scored) = match summary.as_ref().zip(*haste) {
            Some((summary, haste)) => compact.assess(period, &workspace.sampled_lines(summary, haste)?, point, options),
            None => compact.assess(period, lines, point, options),
        }?;
        if let Some(haste) = haste.filter(|haste| haste.whole < 1.0) {
            scored.score.doubt_w_per_m3 -= scored.score.loss_w_per_m3 * (HASTE_WIDTH * ln(haste.whole));
        }
        let Some(summary) =
            summary.as_ref().filter(|_| options.path != Path::Compact && scored.score.loss_w_per_m3 > 0.0)
        else {
            return Ok((compact.conclude(prediction, &scored.score)?, None));
        };

        // The network runs at the nearest point that it was trained at, and is compared with the compact model there.
        let (Scored { score, site, form, ln_law, ln_loss, distance }, law) = (scored, &compact.table().law);
        let nearest = site.within(&law.fitted);
        let ln_additions = ln_loss - if nearest == site { ln_law } else { law.ln_loss(nearest, &form).0 };
        let (larger, temperature_c) = (exp(nearest.size - site.size), nearest.temperature_c());
        let fitted = OperatingPoint::new(point.frequency_hz * exp(nearest.pace - site.pace), temperature_c);
        let scaled = Summary { smooth_peak_t: summary.smooth_peak_t * larger, ..*summary };
        let conditions = info.scales.conditions(&scaled, fitted);
        let output = network.forward(workspace, &scaled, &conditions, fitted.frequency_hz, field_a_per_m, None);
        let nearness = HALF_LEEWAY_DISTANCE / (HALF_LEEWAY_DISTANCE + distance);
        let leeway = law.leeway.get() * (DISTANT_LEEWAY + (1.0 - DISTANT_LEEWAY) * nearness);
        let gap = output.ln_loss - (ln(score.loss_w_per_m3) - ln_additions);
        let mut held = Score::default();
        held.add(&score, exp(leeway * tanh(gap / leeway)));
        let prediction = compact.conclude(prediction, &held)?;

        let permeability = |at_c| compact.magnetisation(at_c).permeability;
        let softer = if field_a_per_m.is_empty() {
            1.0
        } else {
            permeability(temperature_c) / permeability(point.temperature_c)
        };
        Ok((prediction, Some(enclosure(summary, &prediction, softer / larger))))
    }
}
