//! The calls that predict. Each `unsafe` block here rests on the contract that `CahrRequest` states.

use crate::model::{self, CahrModel};
use crate::result::{CahrResult, Refusal};
use crate::slice;
use crate::status::CahrStatus;
use crate::workspace::{self, CahrWorkspace};
use cahr_core::controller::{Core, CoreState, Estimator, Segment};
use cahr_core::{Model, OperatingPoint, Options, Path, Shape, Waveform, Workspace};

/// A flag: compute every eighth sample of the loop, for about a sixth of the work.
pub const CAHR_FAST: u32 = 1;

/// A flag: answer outside the valid range too, and set `extrapolated`.
pub const CAHR_EXTRAPOLATE: u32 = 2;

/// The length of H without `CAHR_FAST`.
pub const CAHR_FIELD_SAMPLES: usize = 1024;

/// The length of H with `CAHR_FAST`.
pub const CAHR_FAST_FIELD_SAMPLES: usize = 128;

const _: () = assert!(CAHR_FIELD_SAMPLES == cahr_core::SAMPLES && CAHR_FAST_FIELD_SAMPLES == cahr_core::FAST_SAMPLES);

/// What every prediction needs besides its waveform.
///
/// In every call, each pointer must be null or valid for its length, and no buffer that is written may overlap another.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CahrRequest {
    /// A loaded model.
    pub model: *const CahrModel,
    /// Scratch memory that no other call is using.
    pub workspace: *mut CahrWorkspace,
    /// The core's temperature.
    pub temperature_c: f32,
    /// The DC field in the ferrite, or zero.
    pub bias_a_per_m: f32,
    /// Any of `CAHR_FAST` and `CAHR_EXTRAPOLATE`, or zero.
    pub flags: u32,
}

/// A wound core.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CahrCore {
    /// The turns of the winding whose voltage is given.
    pub turns: f32,
    /// The effective area.
    pub area_m2: f32,
    /// The effective volume.
    pub volume_m3: f32,
}

/// An interval in which the voltage across a winding is constant.
#[repr(C)]
pub struct CahrSegment {
    /// How long it lasts. It may be zero.
    pub duration_s: f32,
    /// The voltage across the winding.
    pub volts: f32,
}

// `Segment` is `repr(C)` too, so a C array of these is read as it is.
const _: () = assert!(size_of::<Segment>() == size_of::<CahrSegment>() && core::mem::offset_of!(Segment, volts) == 4);

/// A request whose pointers and flags have been checked.
struct Call<'a> {
    model: &'a Model,
    workspace: &'a mut Workspace,
    state: CoreState,
    options: Options,
}

impl Call<'_> {
    unsafe fn new(request: *const CahrRequest) -> Result<Self, CahrStatus> {
        let CahrRequest { model, workspace, temperature_c, bias_a_per_m, flags } =
            *unsafe { request.as_ref() }.ok_or(CahrStatus::NullPointer)?;
        if flags & !(CAHR_FAST | CAHR_EXTRAPOLATE) != 0 {
            return Err(CahrStatus::UnknownFlag);
        }
        let path = if flags & CAHR_FAST == 0 { Path::Full } else { Path::Fast };
        Ok(Self {
            model: unsafe { model::loaded(model) }?,
            workspace: unsafe { workspace::prepare(workspace) }.ok_or(CahrStatus::NullPointer)?,
            state: CoreState { temperature_c, bias_a_per_m },
            options: Options { path, extrapolate: flags & CAHR_EXTRAPOLATE != 0 },
        })
    }

    fn predict(self, waveform: &(impl Waveform + ?Sized), frequency_hz: f32, field: Option<&mut [f32]>) -> Outcome {
        let Self { model, workspace, state, options } = self;
        let point = OperatingPoint::new(frequency_hz, state.temperature_c).with_bias(state.bias_a_per_m);
        let prediction = match field {
            None => model.predict(workspace, waveform, point, options),
            Some(field) => model.predict_with_field(workspace, waveform, point, options, field),
        };
        Ok(prediction?.into())
    }

    unsafe fn estimator(&self, core: *const CahrCore) -> Result<Estimator, Refusal> {
        let CahrCore { turns, area_m2, volume_m3 } = *unsafe { core.as_ref() }.ok_or(CahrStatus::NullPointer)?;
        Ok(Estimator { model: self.model.clone(), core: Core::new(turns, area_m2, volume_m3)?, options: self.options })
    }
}

type Outcome = Result<CahrResult, Refusal>;

unsafe fn answer(request: *const CahrRequest, out: *mut CahrResult, work: impl FnOnce(Call) -> Outcome) -> CahrStatus {
    if out.is_null() {
        return CahrStatus::NullPointer;
    }
    let outcome = unsafe { Call::new(request) }.map_err(Refusal::from).and_then(work);
    let (status, result) = outcome.map_or_else(Refusal::report, |result| (CahrStatus::Ok, result));
    unsafe { out.write(result) };
    status
}

/// The loss per volume for a sine. `peak_t` is half the swing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_predict_sine(
    request: *const CahrRequest,
    peak_t: f32,
    frequency_hz: f32,
    result: *mut CahrResult,
) -> CahrStatus {
    unsafe { answer(request, result, |call| call.predict(&Shape::Sine { peak_t }, frequency_hz, None)) }
}

/// The loss per volume for a rise, a pause, a fall and an equal pause. `rise` and `fall` are shares of the period; if
/// they add up to one, the shape is a triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_predict_trapezoid(
    request: *const CahrRequest,
    peak_t: f32,
    rise: f32,
    fall: f32,
    frequency_hz: f32,
    result: *mut CahrResult,
) -> CahrStatus {
    let shape = Shape::Trapezoid { peak_t, rise, fall };
    unsafe { answer(request, result, |call| call.predict(&shape, frequency_hz, None)) }
}

/// The loss per volume for `count` evenly spaced samples of one period of flux density.
///
/// Unless `field_a_per_m` is null, H is written there, and `field_count` must be `CAHR_FIELD_SAMPLES` or
/// `CAHR_FAST_FIELD_SAMPLES` to suit the flags. H is that of the unbiased loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_predict_flux(
    request: *const CahrRequest,
    flux_t: *const f32,
    count: usize,
    frequency_hz: f32,
    field_a_per_m: *mut f32,
    field_count: usize,
    result: *mut CahrResult,
) -> CahrStatus {
    unsafe {
        answer(request, result, |call| {
            let field = (!field_a_per_m.is_null()).then(|| core::slice::from_raw_parts_mut(field_a_per_m, field_count));
            call.predict(slice(flux_t, count)?, frequency_hz, field)
        })
    }
}

/// A core's loss for the `count` intervals of one switching period. A volt-second imbalance up to 5 % is removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_estimate_segments(
    request: *const CahrRequest,
    core: *const CahrCore,
    segments: *const CahrSegment,
    count: usize,
    result: *mut CahrResult,
) -> CahrStatus {
    unsafe {
        answer(request, result, |call| {
            let segments = slice(segments.cast::<Segment>(), count)?;
            Ok(call.estimator(core)?.segments(call.workspace, segments, call.state)?.into())
        })
    }
}

/// A core's loss for `count` evenly spaced ADC samples of one period of its winding's voltage.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_estimate_voltage_samples(
    request: *const CahrRequest,
    core: *const CahrCore,
    volts: *const f32,
    count: usize,
    frequency_hz: f32,
    result: *mut CahrResult,
) -> CahrStatus {
    unsafe {
        answer(request, result, |call| {
            let volts = slice(volts, count)?;
            Ok(call.estimator(core)?.voltage_samples(call.workspace, volts, frequency_hz, call.state)?.into())
        })
    }
}

/// A core's loss for `count` evenly spaced ADC samples of one period of its flux density.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_estimate_flux_samples(
    request: *const CahrRequest,
    core: *const CahrCore,
    flux_t: *const f32,
    count: usize,
    frequency_hz: f32,
    result: *mut CahrResult,
) -> CahrStatus {
    unsafe {
        answer(request, result, |call| {
            let flux_t = slice(flux_t, count)?;
            Ok(call.estimator(core)?.flux_samples(call.workspace, flux_t, frequency_hz, call.state)?.into())
        })
    }
}
