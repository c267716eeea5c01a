//! An answer and its case, as JSON and in words.

use cahr_core::Shape;
use cahr_design::units::significant;
use cahr_design::{Answer, Drive, Unit};
use serde::Serialize;

/// The JSON of an answer.
#[derive(Serialize)]
pub struct Record<'a> {
    material: &'a str,
    loss_w_per_m3: f32,
    loss_low_w_per_m3: f32,
    loss_high_w_per_m3: f32,
    #[serde(flatten)]
    watts: Option<Watts>,
    frequency_hz: f32,
    peak_flux_t: f32,
    temperature_c: f32,
    bias_a_per_m: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    permeability: Option<f32>,
    extrapolated: bool,
}

#[derive(Serialize)]
struct Watts {
    loss_w: f32,
    loss_low_w: f32,
    loss_high_w: f32,
}

impl<'a> Record<'a> {
    pub fn new(material: &'a str, answer: &Answer) -> Self {
        let watts = answer.watts().map(|watts| watts.map(|value| value as f32));
        Self {
            material,
            loss_w_per_m3: answer.prediction.loss_w_per_m3,
            loss_low_w_per_m3: answer.prediction.loss_low_w_per_m3,
            loss_high_w_per_m3: answer.prediction.loss_high_w_per_m3,
            watts: watts.map(|[loss_w, loss_low_w, loss_high_w]| Watts { loss_w, loss_low_w, loss_high_w }),
            frequency_hz: answer.prediction.frequency_hz,
            peak_flux_t: answer.prediction.peak_flux_t,
            temperature_c: answer.temperature_c,
            bias_a_per_m: answer.prediction.bias_a_per_m,
            permeability: answer.permeability.map(|value| value as f32),
            extrapolated: answer.prediction.extrapolated,
        }
    }
}

/// Such as `20 to 35 kHz`, with the unit once where both ends share it.
pub fn span(unit: Unit, low: impl Into<f64>, high: impl Into<f64>) -> String {
    let (low, high) = (unit.format(low), unit.format(high));
    match (low.split_once(' '), high.split_once(' ')) {
        _ if low == high => high,
        (Some((number, a)), Some((_, b))) if a == b => format!("{number} to {high}"),
        _ => format!("{low} to {high}"),
    }
}

/// The kind of waveform, in a word or two.
pub fn kind(drive: &Drive) -> &'static str {
    match drive {
        Drive::Shape { shape: Shape::Sine { .. }, .. } => "sine",
        Drive::Shape { shape: Shape::Triangle { .. }, .. } => "triangle",
        Drive::Shape { shape: Shape::Trapezoid { .. }, .. } => "trapezoid",
        Drive::Converter { converter, .. } => converter.topology.name(),
        Drive::Segments { .. } => "voltage segments",
        Drive::Capture(_) => "recorded waveform",
    }
}

/// The waveform, with what was used of a record or worked out for a converter.
pub fn waveform(drive: &Drive) -> String {
    let (kind, share) = (kind(drive), |share: f32| significant(share.into()));
    match drive {
        Drive::Shape { shape: Shape::Triangle { duty, .. }, .. } => format!("{kind}, duty {}", share(*duty)),
        Drive::Shape { shape: Shape::Trapezoid { rise, fall, .. }, .. } => {
            format!("{kind}, rise {}, fall {}", share(*rise), share(*fall))
        }
        Drive::Converter { converter, .. } => {
            converter.pattern().map_or(kind.into(), |levels| format!("{kind}: {levels}"))
        }
        Drive::Capture(capture) => capture.report().to_string(),
        _ => kind.into(),
    }
}

/// The frequency and the peak, which do not depend on the material.
pub fn excitation(answer: &Answer) -> String {
    let at = answer.prediction;
    format!("{}, {} peak", Unit::Hertz.format(at.frequency_hz), Unit::Tesla.format(at.peak_flux_t))
}

/// The temperature and the bias.
pub fn state(answer: &Answer) -> String {
    let bias = Unit::AmperePerMetre.format(answer.prediction.bias_a_per_m);
    format!("{}, DC bias {bias}", Unit::Celsius.format(answer.temperature_c))
}
