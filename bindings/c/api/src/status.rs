//! Status codes.

use cahr_core::FormatError;
use core::ffi::c_char;

/// What became of a call.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum CahrStatus {
    /// It worked.
    Ok = 0,
    /// A pointer that the call needs is null.
    NullPointer = 1,
    /// The model or the observer has not been set up, or that failed.
    NotLoaded = 2,
    /// `flags` has a bit that is no flag.
    UnknownFlag = 3,
    /// No material of this name is compiled in.
    UnknownMaterial = 10,
    /// The bytes are not a model file.
    ForeignFile = 11,
    /// The model file ends early.
    TruncatedFile = 12,
    /// The model file's checksum or contents are wrong.
    CorruptFile = 13,
    /// The model file is of a later version than this library.
    NewerFile = 14,
    /// An input is NaN or infinite. The violation names it.
    NotFinite = 20,
    /// A version 1 model was given a flux density that does not change.
    Flat = 21,
    /// A version 1 model was given flux samples whose mean is too far from zero. See the violation.
    DcOffset = 22,
    /// Samples of the flux density end far from where they start. The `cahr_estimate_` calls answer that as a transient.
    Imbalance = 23,
    /// An input makes no sense for any model, or there are too few samples. See the violation.
    Invalid = 24,
    /// An input is beyond what can be estimated. See the violation. `CAHR_EXTRAPOLATE` overrides this one.
    OutOfRange = 25,
    /// An input seems to be in kelvin, millitesla or kilohertz. See the violation.
    UnitSlip = 26,
    /// A DC bias was given to a version 1 model that has no measurements under bias. See the violation.
    NoBiasData = 27,
    /// The network gives no loop, as can happen far outside the valid range.
    NoLoop = 28,
    /// DC and AC together saturate the core at this temperature. See the violation.
    Saturated = 29,
    /// The answer would be estimated, and `CAHR_MEASURED_ONLY` was set. See `estimated_because`.
    Estimated = 30,
    /// A version 1 model was asked for the compact path, or for a shape that it cannot answer.
    NeedsRetraining = 31,
    /// A model's bytes changed after they were checked, or the library has a bug.
    Internal = 32,
}

impl From<FormatError> for CahrStatus {
    fn from(error: FormatError) -> Self {
        match error {
            FormatError::Foreign => Self::ForeignFile,
            FormatError::Truncated { .. } => Self::TruncatedFile,
            FormatError::Newer { .. } => Self::NewerFile,
            _ => Self::CorruptFile,
        }
    }
}

/// A few words for a `CahrStatus`, in static memory. Any number is safe to pass.
#[unsafe(no_mangle)]
pub extern "C" fn cahr_status_text(status: u32) -> *const c_char {
    const TEXTS: [(CahrStatus, &core::ffi::CStr); 22] = [
        (CahrStatus::Ok, c"ok"),
        (CahrStatus::NullPointer, c"a pointer is null"),
        (CahrStatus::NotLoaded, c"the model is not loaded"),
        (CahrStatus::UnknownFlag, c"unknown flag"),
        (CahrStatus::UnknownMaterial, c"no such material is compiled in"),
        (CahrStatus::ForeignFile, c"not a cahr model file"),
        (CahrStatus::TruncatedFile, c"the model file is truncated"),
        (CahrStatus::CorruptFile, c"the model file is corrupt"),
        (CahrStatus::NewerFile, c"the model file is newer than this library"),
        (CahrStatus::NotFinite, c"not a finite number"),
        (CahrStatus::Flat, c"the flux density is flat"),
        (CahrStatus::DcOffset, c"the flux density has a DC offset"),
        (CahrStatus::Imbalance, c"the volt-seconds do not balance"),
        (CahrStatus::Invalid, c"invalid input"),
        (CahrStatus::OutOfRange, c"outside the model's valid range"),
        (CahrStatus::UnitSlip, c"wrong unit"),
        (CahrStatus::NoBiasData, c"the model has no bias data"),
        (CahrStatus::NoLoop, c"the model gives no hysteresis loop"),
        (CahrStatus::Saturated, c"the core saturates"),
        (CahrStatus::Estimated, c"not measured"),
        (CahrStatus::NeedsRetraining, c"the model file is of version 1; retrain it"),
        (CahrStatus::Internal, c"internal error"),
    ];
    TEXTS.iter().find(|(known, _)| *known as u32 == status).map_or(c"unknown status", |(_, text)| text).as_ptr()
}
