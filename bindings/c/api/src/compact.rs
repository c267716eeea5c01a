//! The compact model alone. A program that makes only these calls links neither the network nor its weights.

use crate::flags::Flags;
use crate::model::{self, CahrModel};
use crate::pointers::{slice, text};
use crate::result::{self, CahrResult};
use crate::status::CahrStatus;
use crate::winding::{CahrCore, CahrSegment, period, wound_core};
use cahr_core::compact::table::Table;
use cahr_core::controller::{CompactEstimator, CoreState};
use cahr_core::{Compact, materials};
use core::ffi::{c_char, c_void};
use core::ptr;

/// A compact model. It points to its numbers, which must outlive it unchanged. It may be copied, and shared by threads.
#[repr(C)]
pub struct CahrCompact {
    opaque: *const c_void,
}

/// What the compact path needs besides a core and its period. Leave at zero what does not apply.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CahrCompactRequest {
    /// A loaded compact model.
    pub model: *const CahrCompact,
    /// The core's temperature.
    pub temperature_c: f32,
    /// The DC field in the ferrite.
    pub bias_a_per_m: f32,
    /// The winding's mean current; in a transformer, the magnetising current alone. Its field adds to `bias_a_per_m`.
    pub current_a: f32,
    /// The winding's inductance, which ties the DC flux to that current.
    pub inductance_h: f32,
    /// The total length of the core's gaps, which does the same if the inductance is zero.
    pub gap_m: f32,
    /// Any of the flags, or zero. Those that choose a path are not read.
    pub flags: u32,
}

unsafe fn store(slot: *mut CahrCompact, found: Result<Compact, CahrStatus>) -> CahrStatus {
    if slot.is_null() {
        return CahrStatus::NullPointer;
    }
    let opaque = found.map_or(ptr::null(), |compact| ptr::from_ref(compact.table()).cast());
    unsafe { slot.write(CahrCompact { opaque }) };
    found.err().unwrap_or(CahrStatus::Ok)
}

/// Finds the compact model of a material that was built into the library. `name` may be in any letter case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_compact_built_in(compact: *mut CahrCompact, name: *const c_char) -> CahrStatus {
    let find = |name| materials::compact::find(name).map_err(|_| CahrStatus::UnknownMaterial);
    unsafe { store(compact, text(name).and_then(find)) }
}

/// Checks the array of `count` words from `cahr export --format c --compact`. The words are not copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_compact_load(compact: *mut CahrCompact, words: *const u32, count: usize) -> CahrStatus {
    unsafe { store(compact, slice(words, count).and_then(|words| Ok(Compact::from_words(words)?))) }
}

/// Finds the compact model inside a whole one, so that a program that uses both holds it once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_compact_of_model(compact: *mut CahrCompact, model: *const CahrModel) -> CahrStatus {
    unsafe { store(compact, model::loaded(model).and_then(|model| model.compact().ok_or(CahrStatus::NeedsRetraining))) }
}

/// A core's loss for the `count` intervals of one switching period. It may be idle, end in a long pause, or not balance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_compact_segments(
    request: *const CahrCompactRequest,
    core: *const CahrCore,
    segments: *const CahrSegment,
    count: usize,
    result: *mut CahrResult,
) -> CahrStatus {
    unsafe { cahr_compact_burst(request, core, segments, count, 1.0, result) }
}

/// The same for a period that repeats for `running_share` of the time, from zero to one, with rests in between.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn cahr_compact_burst(
    request: *const CahrCompactRequest,
    core: *const CahrCore,
    segments: *const CahrSegment,
    count: usize,
    running_share: f32,
    result: *mut CahrResult,
) -> CahrStatus {
    let work = || unsafe {
        let CahrCompactRequest { model, temperature_c, bias_a_per_m, current_a, inductance_h, gap_m, flags } =
            *request.as_ref().ok_or(CahrStatus::NullPointer)?;
        // SAFETY: only `store` sets the pointer, to a table that has been checked.
        let table = model.as_ref().ok_or(CahrStatus::NullPointer)?.opaque.cast::<Table>().as_ref();
        let (model, core) = (Compact::new(table.ok_or(CahrStatus::NotLoaded)?), wound_core(core)?);
        let core = match (inductance_h, gap_m) {
            (0.0, 0.0) => core,
            (0.0, _) => core.with_gap(gap_m)?,
            _ => core.with_inductance(inductance_h)?,
        };
        let Flags { options, extrapolate_temperature } = Flags::new(flags)?;
        let state = CoreState { temperature_c, bias_a_per_m, current_a, running_share };
        let estimator = CompactEstimator { model, core, options, extrapolate_temperature };
        Ok(estimator.segments(period(segments, count)?, state)?.into())
    };
    unsafe { result::write(result, work) }
}
