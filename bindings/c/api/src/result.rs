//! What a prediction writes for the caller.

use crate::status::CahrStatus;
use cahr_core::controller::Estimate;
use cahr_core::{Error, Evidence, Prediction, Quantity, Reason, Reasons, Violation};
use core::ffi::c_char;

/// A bit of `estimated_because`: the material is known from its datasheet alone.
pub const CAHR_BECAUSE_MATERIAL: u32 = 1;

/// A bit of `estimated_because`: no such frequency was measured.
pub const CAHR_BECAUSE_FREQUENCY: u32 = 2;

/// A bit of `estimated_because`: no such peak flux density was measured.
pub const CAHR_BECAUSE_PEAK_FLUX: u32 = 4;

/// A bit of `estimated_because`: no such temperature was measured.
pub const CAHR_BECAUSE_TEMPERATURE: u32 = 8;

/// A bit of `estimated_because`: no slope so steep or so slow was measured.
pub const CAHR_BECAUSE_SLEW: u32 = 16;

/// A bit of `estimated_because`: no such shape was measured, as in a burst or a transient.
pub const CAHR_BECAUSE_SHAPE: u32 = 32;

/// A bit of `estimated_because`: no such DC bias was measured.
pub const CAHR_BECAUSE_BIAS: u32 = 64;

const _: () = {
    const fn bit(reason: Reason) -> u32 {
        Reasons::when(true, reason).bits() as u32
    }
    assert!(CAHR_BECAUSE_MATERIAL == bit(Reason::Material) && CAHR_BECAUSE_FREQUENCY == bit(Reason::Frequency));
    assert!(CAHR_BECAUSE_PEAK_FLUX == bit(Reason::PeakFlux) && CAHR_BECAUSE_TEMPERATURE == bit(Reason::Temperature));
    assert!(CAHR_BECAUSE_SLEW == bit(Reason::Slew) && CAHR_BECAUSE_SHAPE == bit(Reason::Shape));
    assert!(CAHR_BECAUSE_BIAS == bit(Reason::Bias));
};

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

const NO_VIOLATION: CahrViolation = CahrViolation {
    quantity: Quantity::Flux,
    value: f32::NAN,
    min: f32::NAN,
    max: f32::NAN,
    name: [0; _],
    unit: [0; _],
};

/// A prediction. After a refusal its numbers are NaN, so that a stale loss cannot be taken for a new one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CahrResult {
    /// The whole core's loss. The `cahr_predict_` calls know no volume, and leave NaN.
    pub loss_w: f32,
    /// The lower end of its band, in which 95 % of cores of this material lie.
    pub loss_low_w: f32,
    /// The upper end.
    pub loss_high_w: f32,
    /// The loss per volume.
    pub loss_w_per_m3: f32,
    /// The lower end of its band, in which 95 % of cores of this material lie.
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
    /// The lower end of the whole core's fit band, which is the band for the very core that was measured.
    pub fit_low_w: f32,
    /// The upper end.
    pub fit_high_w: f32,
    /// The lower end of the fit band per volume.
    pub fit_low_w_per_m3: f32,
    /// The upper end.
    pub fit_high_w_per_m3: f32,
    /// The share of the saturation flux density that DC and AC together leave unused. NaN for a model file of version 1.
    pub saturation_margin: f32,
    /// The `CAHR_BECAUSE_` bits of the quantities for which the answer is estimated, or was refused for being so.
    pub estimated_because: u32,
    /// What the answer rests on. After a refusal it is the worst.
    pub evidence: Evidence,
}

/// An answer before it is written out. Only a whole core's has watts.
pub(crate) struct Answer(Estimate);

impl From<Estimate> for Answer {
    fn from(estimate: Estimate) -> Self {
        Self(estimate)
    }
}

impl From<Prediction> for Answer {
    fn from(prediction: Prediction) -> Self {
        let [loss_w, loss_low_w, loss_high_w, fit_low_w, fit_high_w] = [f32::NAN; 5];
        Self(Estimate { loss_w, loss_low_w, loss_high_w, fit_low_w, fit_high_w, prediction })
    }
}

pub(crate) type Outcome = Result<Answer, Fault>;

/// Does `work`, unless there is nowhere to write its outcome.
#[inline(always)]
pub(crate) unsafe fn write(out: *mut CahrResult, work: impl FnOnce() -> Outcome) -> CahrStatus {
    if out.is_null() { CahrStatus::NullPointer } else { unsafe { write_outcome(out, &work()) } }
}

#[inline(never)]
unsafe fn write_outcome(out: *mut CahrResult, outcome: &Outcome) -> CahrStatus {
    let (Answer(estimate), fault) = match outcome {
        Ok(answer) => (answer, &Fault::from(CahrStatus::Ok)),
        Err(fault) => {
            let [peak_flux_t, frequency_hz, bias_a_per_m] = [f32::NAN; 3];
            let estimated_because = fault.because;
            let none =
                Prediction { peak_flux_t, frequency_hz, bias_a_per_m, estimated_because, ..Prediction::default() };
            (&none.with_losses([f32::NAN; 5]).into(), fault)
        }
    };
    let prediction = &estimate.prediction;
    let result = CahrResult {
        loss_w: estimate.loss_w,
        loss_low_w: estimate.loss_low_w,
        loss_high_w: estimate.loss_high_w,
        loss_w_per_m3: prediction.loss_w_per_m3,
        loss_low_w_per_m3: prediction.loss_low_w_per_m3,
        loss_high_w_per_m3: prediction.loss_high_w_per_m3,
        peak_flux_t: prediction.peak_flux_t,
        frequency_hz: prediction.frequency_hz,
        bias_a_per_m: prediction.bias_a_per_m,
        extrapolated: prediction.extrapolated,
        violation: NO_VIOLATION,
        fit_low_w: estimate.fit_low_w,
        fit_high_w: estimate.fit_high_w,
        fit_low_w_per_m3: prediction.fit_low_w_per_m3,
        fit_high_w_per_m3: prediction.fit_high_w_per_m3,
        saturation_margin: prediction.saturation_margin.unwrap_or(f32::NAN),
        estimated_because: prediction.estimated_because.bits().into(),
        evidence: if outcome.is_ok() { prediction.evidence() } else { Evidence::Extrapolated },
    };
    unsafe { out.write(result) };
    if fault.violation.is_some() {
        unsafe { (*out).violation = fault.details() };
    }
    fault.status
}

/// A status, with its details if it has any.
pub(crate) struct Fault {
    pub status: CahrStatus,
    violation: Option<Violation>,
    because: Reasons,
}

impl Fault {
    #[inline(never)]
    pub fn details(&self) -> CahrViolation {
        let Some(Violation { quantity, value, min, max }) = self.violation else { return NO_VIOLATION };
        let (name, unit) = quantity.name_and_unit();
        CahrViolation { quantity, value, min, max, name: terminated(name), unit: terminated(unit) }
    }
}

fn terminated<const N: usize>(text: &str) -> [c_char; N] {
    let mut characters = [0; N];
    characters.iter_mut().take(N - 1).zip(text.bytes()).for_each(|(character, byte)| *character = byte as c_char);
    characters
}

impl From<CahrStatus> for Fault {
    fn from(status: CahrStatus) -> Self {
        Self { status, violation: None, because: Reasons::NONE }
    }
}

impl From<Error> for Fault {
    #[inline(never)]
    fn from(error: Error) -> Self {
        let only = |quantity, value, valid| Some(Violation { quantity, value, min: valid, max: valid });
        let (status, violation) = match error {
            Error::NotFinite(quantity) => (CahrStatus::NotFinite, only(quantity, f32::NAN, f32::NAN)),
            Error::Flat => (CahrStatus::Flat, None),
            Error::DcOffset(violation) => (CahrStatus::DcOffset, Some(violation)),
            Error::Imbalance(violation) => (CahrStatus::Imbalance, Some(violation)),
            Error::Invalid(violation) => (CahrStatus::Invalid, Some(violation)),
            Error::OutOfRange(violation) => (CahrStatus::OutOfRange, Some(violation)),
            Error::UnitSlip(violation, _) => (CahrStatus::UnitSlip, Some(violation)),
            Error::NoBiasData { bias_a_per_m } => (CahrStatus::NoBiasData, only(Quantity::Bias, bias_a_per_m, 0.0)),
            Error::NoLoop => (CahrStatus::NoLoop, None),
            Error::Saturated(violation) => (CahrStatus::Saturated, Some(violation)),
            Error::Estimated { because, beyond } => {
                return Self { status: CahrStatus::Estimated, violation: beyond, because };
            }
            Error::NeedsRetraining => (CahrStatus::NeedsRetraining, None),
            _ => (CahrStatus::Internal, None),
        };
        Self { violation, ..status.into() }
    }
}
