//! Loading a model into memory that the caller owns.

use crate::pointers::{slice, text};
use crate::status::CahrStatus;
use cahr_core::range::Interval;
use cahr_core::{Model, materials};
use core::ffi::c_char;

/// Marks a loaded model, so that a zeroed or failed one is refused.
const LOADED: u64 = u64::from_le_bytes(*b"cahr:yes");

/// A checked model. It points to its file, which must outlive it unchanged. It may be copied, and shared by threads.
#[repr(C)]
pub struct CahrModel {
    mark: u64,
    opaque: [u64; 63],
}

const _: () = assert!(size_of::<Model>() <= size_of::<[u64; 63]>() && align_of::<Model>() <= align_of::<u64>());

/// # Safety
/// A non-null `slot` must be readable and unchanged during `'a`.
pub(crate) unsafe fn loaded<'a>(slot: *const CahrModel) -> Result<&'a Model, CahrStatus> {
    if slot.is_null() {
        return Err(CahrStatus::NullPointer);
    }
    // SAFETY: the caller's promise, and only `store` sets the mark, after it has written a `Model`.
    unsafe { ((*slot).mark == LOADED).then(|| &*(&raw const (*slot).opaque).cast()).ok_or(CahrStatus::NotLoaded) }
}

/// # Safety
/// A non-null `slot` must be writable.
unsafe fn store(slot: *mut CahrModel, model: Result<Model, CahrStatus>) -> CahrStatus {
    if slot.is_null() {
        return CahrStatus::NullPointer;
    }
    // SAFETY: the caller's promise, and a `Model` fits, as asserted above.
    unsafe {
        (*slot).mark = 0;
        match model {
            Ok(model) => (&raw mut (*slot).opaque).cast::<Model>().write(model),
            Err(status) => return status,
        }
        (*slot).mark = LOADED;
    }
    CahrStatus::Ok
}

/// Checks a model file, such as the array from `cahr export --format c`. The weights are not copied.
///
/// # Safety
/// `file` must point to `length` bytes, which stay as they are while `model` is in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_model_load(model: *mut CahrModel, file: *const u8, length: usize) -> CahrStatus {
    // SAFETY: the caller's promise.
    unsafe { store(model, slice(file, length).and_then(|file| Ok(Model::from_bytes(file)?))) }
}

/// Loads a material whose cargo feature was on when the library was built. `name` may be in any letter case.
///
/// # Safety
/// `name` must end in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_model_built_in(model: *mut CahrModel, name: *const c_char) -> CahrStatus {
    // SAFETY: the caller's promise.
    let found = unsafe { text(name) }.and_then(|name| {
        let material = materials::ALL.iter().find(|material| material.name.as_bytes().eq_ignore_ascii_case(name));
        Ok(material.ok_or(CahrStatus::UnknownMaterial)?.load()?)
    });
    // SAFETY: the caller's promise.
    unsafe { store(model, found) }
}

/// The main limits of a model's valid range, each as `{least, greatest}`.
#[repr(C)]
pub struct CahrRange {
    /// The frequency.
    pub frequency_hz: [f32; 2],
    /// The temperature.
    pub temperature_c: [f32; 2],
    /// Half the swing of the flux density. Saturation limits it further when hot or under bias.
    pub peak_flux_t: [f32; 2],
    /// The magnitude of the DC field that was measured. Both are zero for a model without bias data. A larger field is
    /// estimated, up to saturation, except by a model file of version 1.
    pub bias_a_per_m: [f32; 2],
}

/// Writes a model's valid range.
///
/// # Safety
/// Each pointer must be null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_model_range(model: *const CahrModel, range: *mut CahrRange) -> CahrStatus {
    // SAFETY: the caller's promise.
    let info = match unsafe { loaded(model) } {
        Ok(_) if range.is_null() => return CahrStatus::NullPointer,
        Ok(model) => model.info(),
        Err(status) => return status,
    };
    let ends = |Interval { min, max }| [min, max];
    let limits = CahrRange {
        frequency_hz: ends(info.range.frequency_hz),
        temperature_c: ends(info.range.temperature_c),
        peak_flux_t: ends(info.range.peak_flux_t),
        bias_a_per_m: [0.0, info.bias.map_or(0.0, |bias| bias.max_a_per_m)],
    };
    // SAFETY: the caller's promise.
    unsafe { range.write(limits) };
    CahrStatus::Ok
}
