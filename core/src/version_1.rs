//! Models of format version 1. They have no compact model, so the network answers alone, with the band and the bias
//! section of that version, and only for the shapes that it was trained on.

use crate::compact::score::Score;
use crate::compact::table::Span;
use crate::conditions::{CONDITIONS, Conditions};
use crate::error::{Error, Quantity, Violation};
use crate::evidence::{Reason, Reasons};
use crate::info::{BiasRange, Info};
use crate::interval::Interval;
use crate::lanes::Lanes;
use crate::loops::Form;
use crate::network::{LEAST_AREA, Network};
use crate::perceptron::Number;
use crate::period::Period;
use crate::point::{OperatingPoint, Options};
use crate::prediction::Prediction;
use crate::signal::{SLOPE_SCALE, Summary};
use crate::waveform::{Corners, Shape, Waveform};
use crate::weights::{LARGEST_WEIGHT, Layer, Weights};
use crate::workspace::Workspace;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// How far other cores lie below and above a measured one, in ln P at 95 %, unless more is known.
pub const USUAL_SPREAD: [f32; 2] = [0.33, 0.33];

/// The layers of the bias section, with tanh between them. Its inputs are the conditions, then the bias.
pub const BIAS_LAYERS: [Layer; 3] = {
    let first = Layer { start: 0, taps: 1, inputs: CONDITIONS + 1, outputs: 16 };
    let second = first.then(1, 16, 8);
    [first, second, second.then(1, 8, 1)]
};

/// How many weights the bias section has.
pub const BIAS_PARAMETERS: usize = BIAS_LAYERS[2].all().end;

/// The largest mean that is taken as an error of measurement, as a share of half the swing.
const OFFSET_LIMIT: f32 = 0.05;

/// The largest share of the peak that smoothing may take away.
const RIPPLE_LIMIT: f32 = 0.2;

/// Conditions beyond this are thousands of times outside any training data, and could overflow the network.
const CONDITION_LIMIT: f32 = 1e4;

/// How far a form may lie from a textbook one, without noise and with it. Measured rows stay within two thirds of the first.
const TEXTBOOK_TOLERANCE: [f32; 2] = [0.075, 0.11];

/// The same for the travel in minor loops. Noise of 1 % of the peak on long pauses stays below the second, and does no
/// harm. Ripple that travels as far can halve the loss.
const MINOR_TRAVEL_LIMIT: [f32; 2] = [0.015, 0.1];

/// A period counts as noisy once this share of its peak is taken for noise.
const NOISY: f32 = 0.001;

/// ln ln of the band's factor is linear in one, the bias input, the conditions and their magnitudes.
type Band = [Number; 2 * CONDITIONS + 2];

/// The description of the bias section.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct BiasSection {
    max_a_per_m: Number,
    frequency_hz: Span,
    temperature_c: Span,
    /// The largest valid peak at evenly spaced biases from zero to the largest.
    ceiling_t: [Number; 17],
    band: Band,
}

/// The end of a version 1 description, read where it lies.
#[derive(Clone, Copy)]
pub(crate) struct Tail<'a> {
    band: &'a Band,
    pub permeability: Option<f32>,
    bias: Option<&'a BiasSection>,
}

/// Takes an option in postcard's encoding off the front of `bytes`.
fn take_option<T: FromBytes + KnownLayout + Immutable>(bytes: &[u8]) -> Option<(Option<&T>, &[u8])> {
    match bytes.split_first()? {
        (0, rest) => Some((None, rest)),
        (1, rest) => T::ref_from_prefix(rest).ok().map(|(value, rest)| (Some(value), rest)),
        _ => None,
    }
}

impl<'a> Tail<'a> {
    /// Takes it off the front of `bytes`.
    pub fn take(bytes: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (band, rest) = Band::ref_from_prefix(bytes).ok()?;
        let (permeability, rest) = take_option::<Number>(rest)?;
        let (bias, rest) = take_option(rest)?;
        Some((Self { band, permeability: permeability.map(|value| value.get()), bias }, rest))
    }

    pub fn bias_range(&self) -> Option<BiasRange> {
        self.bias.map(|bias| BiasRange {
            max_a_per_m: bias.max_a_per_m.get(),
            frequency_hz: bias.frequency_hz.get(),
            temperature_c: bias.temperature_c.get(),
        })
    }

    pub fn is_sound(&self) -> bool {
        let is_positive = |value: &Number| value.get() > 0.0 && value.get().is_finite();
        self.band
            .iter()
            .chain(self.bias.iter().flat_map(|bias| &bias.band))
            .all(|value| value.get().abs() <= LARGEST_WEIGHT)
            && self.bias.is_none_or(|bias| bias.ceiling_t.iter().all(is_positive))
    }
}

impl BiasSection {
    fn check(&self, peak_t: f32, point: OperatingPoint) -> Result<(), Violation> {
        let (bias_a_per_m, max_a_per_m) = (point.bias_a_per_m.abs(), self.max_a_per_m.get());
        Interval::new(0.0, max_a_per_m).check(Quantity::Bias, bias_a_per_m)?;
        self.frequency_hz.get().check(Quantity::FrequencyUnderBias, point.frequency_hz)?;
        self.temperature_c.get().check(Quantity::TemperatureUnderBias, point.temperature_c)?;
        let position = bias_a_per_m / max_a_per_m * 16.0;
        let index = (position as usize).min(15);
        let (left, right) = (self.ceiling_t[index].get(), self.ceiling_t[index + 1].get());
        Interval::new(0.0, left + (right - left) * (position - index as f32)).check(Quantity::PeakFluxUnderBias, peak_t)
    }
}

#[inline(never)]
fn bias_network(weights: Weights<BIAS_PARAMETERS>, conditions: &Conditions, bias_input: f32) -> f32 {
    let mut inputs = [bias_input; CONDITIONS + 1];
    inputs[..CONDITIONS].copy_from_slice(conditions);
    let first: [f32; 16] = BIAS_LAYERS[0].squashed(weights, &inputs);
    let second: [f32; 8] = BIAS_LAYERS[1].squashed(weights, &first);
    let [output] = BIAS_LAYERS[2].linear(weights, &second);
    output
}

/// The half-width of the fit band in ln P. It stops at one.
fn half_width(band: &Band, conditions: &Conditions, bias_input: f32) -> f32 {
    let terms = [1.0, bias_input].into_iter().chain(*conditions).chain(conditions.iter().map(|value| value.abs()));
    let sum = band.iter().zip(terms).fold(0.0, |sum, (weight, term)| sum + weight.get() * term);
    if sum < 0.0 { libm::expf(sum) } else { 1.0 }
}

/// The square of the distance from `form` to that of a waveform, wherever their pauses lie between the two tips.
#[inline(never)]
fn distance_to(form: &Form, waveform: &dyn Waveform) -> f32 {
    let Ok(Ok(Period { whole, .. })) = Period::in_closed_form(waveform) else { return f32::MAX };
    let at_tips = |form: &Form| crate::math::ln(crate::math::exp(form.dwell) + 1.5 * form.offset * form.offset);
    let (own, other) = (form, &whole.form);
    let gaps = [
        own.first - other.first,
        at_tips(own) - at_tips(other),
        2.0 * (own.unevenness() - other.unevenness()),
        own.asymmetry - other.asymmetry,
    ];
    gaps.iter().fold(0.0, |sum, gap| sum + gap * gap)
}

/// Whether the period is a sine, a triangle, a trapezoid, or two ramps with flat pauses at their tips.
///
/// The steepest rise and fall suggest the ramps. Noise and droop mislead them, so a short search goes on from there.
fn is_textbook(period: &Period, (rise, fall): (f32, f32)) -> bool {
    const SEARCH_STEPS: usize = 12;
    let form = &period.whole.form;
    let allowed = |[clean, noisy]: [f32; 2]| if period.noise.abs() > NOISY { noisy } else { clean };
    let is_near = |square: f32| square < allowed(TEXTBOOK_TOLERANCE) * allowed(TEXTBOOK_TOLERANCE);
    let to_ramps = |[slow, fast]: [f32; 2], is_flat: bool| {
        let [slow, fast] = [slow, fast].map(|ramp| ramp / (slow + fast).greater(1.0));
        if is_flat {
            distance_to(form, &Corners(&[(0.0, -1.0), (slow, 1.0), ((slow + fast).lesser(1.0), -1.0)]))
        } else {
            distance_to(form, &Shape::Trapezoid { peak_t: 1.0, rise: slow, fall: fast })
        }
    };
    let search = |mut ramps: [f32; 2], is_flat| {
        let (mut least, mut factor) = (to_ramps(ramps, is_flat), 1.12);
        for _ in 0..SEARCH_STEPS {
            if is_near(least) {
                break;
            }
            let [slow, fast] = ramps;
            for trial in [[slow * factor, fast], [slow / factor, fast], [slow, fast * factor], [slow, fast / factor]] {
                let square = to_ramps(trial, is_flat);
                (least, ramps) = if square < least { (square, trial) } else { (least, ramps) };
            }
            factor = if ramps == [slow, fast] { factor.square_root() } else { factor };
        }
        is_near(least)
    };
    let (gentle, steep) = (rise.lesser(fall) * SLOPE_SCALE, rise.greater(fall) * SLOPE_SCALE);
    let (slow, mean_drive) = (0.5 / gentle, (steep - gentle) / (steep + gentle));
    period.minor_travel < allowed(MINOR_TRAVEL_LIMIT)
        && (is_near(distance_to(form, &Shape::Sine { peak_t: 1.0 }))
            || search([slow, (slow - mean_drive).greater(0.2 / steep)], false)
            || search([slow, 0.5 / steep], true))
}

/// A version 1 model.
pub(crate) struct Version1<'a> {
    pub info: &'a Info,
    pub tail: Tail<'a>,
    pub network: Network<'a>,
    pub bias_weights: Option<Weights<'a, BIAS_PARAMETERS>>,
}

impl Version1<'_> {
    fn check(&self, summary: &Summary, point: OperatingPoint) -> Result<(), Violation> {
        let range = &self.info.range;
        range.frequency_hz.check(Quantity::Frequency, point.frequency_hz)?;
        range.temperature_c.check(Quantity::Temperature, point.temperature_c)?;
        range.peak_flux_t.check(Quantity::PeakFlux, summary.peak_t)?;
        let ripple = 1.0 - summary.smooth_peak_t / summary.peak_t;
        Interval::new(0.0, RIPPLE_LIMIT).check(Quantity::Ripple, ripple.abs())?;
        range.sharpness.check(Quantity::Sharpness, summary.sharpness)?;
        range.slew_t_per_s.check(Quantity::Slew, summary.slew_t_per_s(point.frequency_hz))
    }

    /// Predicts for the signal that is in the workspace.
    #[inline(never)]
    pub fn predict(
        &self,
        workspace: &mut Workspace,
        (period, summary): (&Period, &Summary),
        point: OperatingPoint,
        options: Options,
        field_a_per_m: &mut [f32],
    ) -> Result<Prediction, Error> {
        let OperatingPoint { frequency_hz, bias_a_per_m, .. } = point;
        let offsets = Interval::new(-OFFSET_LIMIT * summary.peak_t, OFFSET_LIMIT * summary.peak_t);
        offsets.check(Quantity::MeanFlux, summary.mean_t).map_err(Error::DcOffset)?;
        self.info.range.require_sense(summary.peak_t, point)?;
        let bias = match self.tail.bias.zip(self.bias_weights) {
            _ if bias_a_per_m == 0.0 => None,
            None => return Err(Error::NoBiasData { bias_a_per_m }),
            section => section,
        };
        if !is_textbook(period, workspace.steepest(summary)) {
            return Err(Error::NeedsRetraining);
        }
        let in_range = self
            .check(summary, point)
            .and_then(|()| bias.map_or(Ok(()), |(bias, _)| bias.check(summary.peak_t, point)));
        if !options.extrapolate {
            in_range.map_err(Error::OutOfRange)?;
        }
        // Shapes with one pause were model-labelled.
        let estimated_because = Reasons::when(period.whole.form.offset > OFFSET_LIMIT * 2.0, Reason::Shape);
        if options.measured_only && !estimated_because.is_empty() {
            return Err(Error::Estimated { because: estimated_because, beyond: None });
        }

        let conditions = self.info.scales.conditions(summary, point);
        if !conditions.iter().all(|condition| condition.abs() < CONDITION_LIMIT) {
            return Err(Error::NoLoop);
        }
        let output = self.network.forward(workspace, summary, &conditions, frequency_hz, field_a_per_m, None);
        let (ln_loss, width) = match bias {
            None => (output.ln_loss, half_width(self.tail.band, &conditions, 0.0)),
            Some((bias, weights)) => {
                let share = bias_a_per_m.abs() / bias.max_a_per_m.get();
                let input = 8.0 * share * share / (1.0 + 3.0 * share);
                let ln_factor = bias_network(weights, &conditions, input) - bias_network(weights, &conditions, 0.0);
                (output.ln_loss + ln_factor, half_width(&bias.band, &conditions, input))
            }
        };
        let (loss, factor) = (libm::expf(ln_loss), libm::expf(width));
        let score =
            Score { loss_w_per_m3: loss, uncalibrated_w_per_m3: loss, doubt_w_per_m3: loss * width, estimated_because };
        let [_, low, high, ..] = score.losses(USUAL_SPREAD);
        if !(output.area > LEAST_AREA && loss > 0.0 && high.is_finite()) {
            return Err(Error::NoLoop);
        }
        let prediction = Prediction {
            peak_flux_t: summary.peak_t,
            frequency_hz,
            bias_a_per_m,
            estimated_because,
            extrapolated: in_range.is_err(),
            ..Prediction::default()
        };
        Ok(prediction.with_losses([loss, low, high, loss / factor, loss * factor]))
    }
}
