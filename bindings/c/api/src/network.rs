//! The calls that take a whole model. They link the network.

use crate::flags::Flags;
use crate::model::{self, CahrModel};
use crate::pointers::slice;
use crate::result::{self, CahrResult, Fault, Outcome};
use crate::status::CahrStatus;
use crate::winding::{CahrCore, CahrSegment, period, wound_core};
use crate::workspace::{self, CahrWorkspace};
use cahr_core::controller::{CompactEstimator, CoreState, Estimator};
use cahr_core::{Error, Model, OperatingPoint, Path, Shape, Waveform, Workspace};

/// The length of H without `CAHR_FAST`.
pub const CAHR_FIELD_SAMPLES: usize = 1024;

/// The length of H with `CAHR_FAST`.
pub const CAHR_FAST_FIELD_SAMPLES: usize = 128;

const _: () = assert!(CAHR_FIELD_SAMPLES == cahr_core::SAMPLES && CAHR_FAST_FIELD_SAMPLES == cahr_core::FAST_SAMPLES);

/// What a prediction with a whole model needs besides its waveform.
///
/// In every call, each pointer must be null or valid for its length, and no buffer that is written may overlap another.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CahrRequest {
    /// A loaded model.
    pub model: *const CahrModel,
    /// Scratch memory that no other call is using. With `CAHR_COMPACT`, only samples need it.
    pub workspace: *mut CahrWorkspace,
    /// The core's temperature.
    pub temperature_c: f32,
    /// The DC field in the ferrite, or zero.
    pub bias_a_per_m: f32,
    /// Any of the flags, or zero.
    pub flags: u32,
}

/// A request whose model and flags have been checked.
struct Call<'a> {
    model: &'a Model,
    workspace: *mut CahrWorkspace,
    state: CoreState,
    flags: Flags,
}

impl<'a> Call<'a> {
    unsafe fn new(request: *const CahrRequest) -> Result<Self, CahrStatus> {
        let CahrRequest { model, workspace, temperature_c, bias_a_per_m, flags } =
            *unsafe { request.as_ref() }.ok_or(CahrStatus::NullPointer)?;
        let (flags, state) = (Flags::new(flags)?, CoreState::at(temperature_c).with_bias(bias_a_per_m));
        Ok(Self { model: unsafe { model::loaded(model) }?, workspace, state, flags })
    }

    /// It may be called once.
    unsafe fn workspace(&self) -> Result<&'a mut Workspace, CahrStatus> {
        unsafe { workspace::prepare(self.workspace) }.ok_or(CahrStatus::NullPointer)
    }

    fn point(&self, frequency_hz: f32) -> OperatingPoint {
        OperatingPoint::new(frequency_hz, self.state.temperature_c).with_bias(self.state.bias_a_per_m)
    }

    unsafe fn predict(
        self,
        waveform: &(impl Waveform + ?Sized),
        frequency_hz: f32,
        field: Option<&mut [f32]>,
    ) -> Outcome {
        let (workspace, point, options) = (unsafe { self.workspace() }?, self.point(frequency_hz), self.flags.options);
        let prediction = match field {
            None => self.model.predict(workspace, waveform, point, options),
            Some(field) => self.model.predict_with_field(workspace, waveform, point, options, field),
        };
        Ok(prediction?.into())
    }

    unsafe fn predict_shape(self, shape: Shape, frequency_hz: f32) -> Outcome {
        if self.flags.options.path != Path::Compact {
            return unsafe { self.predict(&shape, frequency_hz, None) };
        }
        let compact = self.model.compact().ok_or(Error::NeedsRetraining)?;
        Ok(compact.predict(&shape, self.point(frequency_hz), self.flags.options)?.into())
    }

    unsafe fn estimator(&self, core: *const CahrCore) -> Result<Estimator, Fault> {
        let Flags { options, extrapolate_temperature } = self.flags;
        Ok(Estimator {
            model: self.model.clone(),
            core: unsafe { wound_core(core) }?,
            options,
            extrapolate_temperature,
        })
    }
}

unsafe fn answer(request: *const CahrRequest, out: *mut CahrResult, work: impl FnOnce(Call) -> Outcome) -> CahrStatus {
    unsafe { result::write(out, || work(Call::new(request)?)) }
}

/// The loss per volume for a sine. `peak_t` is half the swing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_predict_sine(
    request: *const CahrRequest,
    peak_t: f32,
    frequency_hz: f32,
    result: *mut CahrResult,
) -> CahrStatus {
    unsafe { answer(request, result, |call| call.predict_shape(Shape::Sine { peak_t }, frequency_hz)) }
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
    unsafe { answer(request, result, |call| call.predict_shape(shape, frequency_hz)) }
}

/// The loss per volume for `count` evenly spaced samples of one period of flux density.
///
/// Unless `field_a_per_m` is null, H is written there, and `field_count` must be `CAHR_FIELD_SAMPLES` or
/// `CAHR_FAST_FIELD_SAMPLES` to suit the flags. Under a bias, H is what is added to it. The compact path has no H.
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

/// A core's loss for the `count` intervals of one switching period. It may be idle, end in a long pause, or not
/// balance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_estimate_segments(
    request: *const CahrRequest,
    core: *const CahrCore,
    segments: *const CahrSegment,
    count: usize,
    result: *mut CahrResult,
) -> CahrStatus {
    unsafe { cahr_estimate_burst(request, core, segments, count, 1.0, result) }
}

/// The same for a period that repeats for `running_share` of the time, from zero to one, with rests in between.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_estimate_burst(
    request: *const CahrRequest,
    core: *const CahrCore,
    segments: *const CahrSegment,
    count: usize,
    running_share: f32,
    result: *mut CahrResult,
) -> CahrStatus {
    unsafe {
        answer(request, result, |call| {
            let (period, state) = (period(segments, count)?, call.state.in_bursts(running_share));
            let estimator = call.estimator(core)?;
            let Estimator { core, options, extrapolate_temperature, .. } = estimator;
            let estimate = match call.model.compact().filter(|_| options.path == Path::Compact) {
                Some(model) => {
                    CompactEstimator { model, core, options, extrapolate_temperature }.segments(period, state)
                }
                None => estimator.segments(call.workspace()?, period, state),
            };
            Ok(estimate?.into())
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
            Ok(call.estimator(core)?.voltage_samples(call.workspace()?, volts, frequency_hz, call.state)?.into())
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
            Ok(call.estimator(core)?.flux_samples(call.workspace()?, flux_t, frequency_hz, call.state)?.into())
        })
    }
}
