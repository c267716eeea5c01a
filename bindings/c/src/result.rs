//! What a prediction writes for the caller.

use crate::status::CahrStatus;
use cahr_core::controller::Estimate;
use cahr_core::{Error, Prediction, Quantity, Violation};
use core::ffi::c_char;

/// The value that a refusal is about, and the range that it should have been in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CahrViolation {
    /// What was wrong.
    pub quantity: Quantity,
    /// Its value, in SI units or degrees Celsius.
    pub value: f32,
    /// The least valid value.
    pub min: f32,
    /// The greatest valid value.
    pub max: f32,
    /// The quantity's name, in UTF-8. It is empty if the call names no quantity.
    pub name: [c_char; 80],
    /// Its unit, in UTF-8.
    pub unit: [c_char; 8],
}

/// A prediction. After a refusal its numbers are NaN, so that a stale loss cannot be taken for a new one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CahrResult {
    /// The whole core's loss. Only the `cahr_estimate_` calls know a volume; the others leave NaN.
    pub loss_w: f32,
    /// The lower end of its 95 % error band.
    pub loss_low_w: f32,
    /// The upper end.
    pub loss_high_w: f32,
    /// The loss per volume.
    pub loss_w_per_m3: f32,
    /// The lower end of its 95 % error band.
    pub loss_low_w_per_m3: f32,
    /// The upper end.
    pub loss_high_w_per_m3: f32,
    /// Half the swing of the flux density.
    pub peak_flux_t: f32,
    /// The frequency.
    pub frequency_hz: f32,
    /// The DC field that the loss is for.
    pub bias_a_per_m: f32,
    /// Whether the input was outside the valid range.
    pub extrapolated: bool,
    /// The details, if the status says so.
    pub violation: CahrViolation,
}

impl CahrResult {
    const EMPTY: Self = Self {
        loss_w: f32::NAN,
        loss_low_w: f32::NAN,
        loss_high_w: f32::NAN,
        loss_w_per_m3: f32::NAN,
        loss_low_w_per_m3: f32::NAN,
        loss_high_w_per_m3: f32::NAN,
        peak_flux_t: f32::NAN,
        frequency_hz: f32::NAN,
        bias_a_per_m: f32::NAN,
        extrapolated: false,
        violation: CahrViolation {
            quantity: Quantity::Flux,
            value: f32::NAN,
            min: f32::NAN,
            max: f32::NAN,
            name: [0; _],
            unit: [0; _],
        },
    };
}

impl From<Prediction> for CahrResult {
    fn from(prediction: Prediction) -> Self {
        Self {
            loss_w_per_m3: prediction.loss_w_per_m3,
            loss_low_w_per_m3: prediction.loss_low_w_per_m3,
            loss_high_w_per_m3: prediction.loss_high_w_per_m3,
            peak_flux_t: prediction.peak_flux_t,
            frequency_hz: prediction.frequency_hz,
            bias_a_per_m: prediction.bias_a_per_m,
            extrapolated: prediction.extrapolated,
            ..Self::EMPTY
        }
    }
}

impl From<Estimate> for CahrResult {
    fn from(Estimate { loss_w, loss_low_w, loss_high_w, prediction }: Estimate) -> Self {
        Self { loss_w, loss_low_w, loss_high_w, ..prediction.into() }
    }
}

/// A status other than `Ok`, with its details if it has any.
pub(crate) struct Refusal(CahrStatus, Option<Violation>);

impl Refusal {
    pub(crate) fn report(self) -> (CahrStatus, CahrResult) {
        let Self(status, Some(Violation { quantity, value, min, max })) = self else {
            return (self.0, CahrResult::EMPTY);
        };
        let (name, unit) = quantity.name_and_unit();
        let violation = CahrViolation { quantity, value, min, max, name: terminated(name), unit: terminated(unit) };
        (status, CahrResult { violation, ..CahrResult::EMPTY })
    }
}

fn terminated<const N: usize>(text: &str) -> [c_char; N] {
    let mut characters = [0; N];
    characters.iter_mut().take(N - 1).zip(text.bytes()).for_each(|(character, byte)| *character = byte as c_char);
    characters
}

impl From<CahrStatus> for Refusal {
    fn from(status: CahrStatus) -> Self {
        Self(status, None)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let only = |quantity, value, valid| Some(Violation { quantity, value, min: valid, max: valid });
        match error {
            Error::NotFinite(quantity) => Self(CahrStatus::NotFinite, only(quantity, f32::NAN, f32::NAN)),
            Error::Flat => Self(CahrStatus::Flat, None),
            Error::DcOffset(violation) => Self(CahrStatus::DcOffset, Some(violation)),
            Error::Imbalance(violation) => Self(CahrStatus::Imbalance, Some(violation)),
            Error::Invalid(violation) => Self(CahrStatus::Invalid, Some(violation)),
            Error::OutOfRange(violation) => Self(CahrStatus::OutOfRange, Some(violation)),
            Error::UnitSlip(violation, _) => Self(CahrStatus::UnitSlip, Some(violation)),
            Error::NoBiasData { bias_a_per_m } => Self(CahrStatus::NoBiasData, only(Quantity::Bias, bias_a_per_m, 0.0)),
            Error::NoLoop => Self(CahrStatus::NoLoop, None),
            _ => Self(CahrStatus::Invalid, None),
        }
    }
}
