//! The thermal observer.

use crate::result::{CahrViolation, Fault};
use crate::status::CahrStatus;
use cahr_core::controller::ThermalObserver;

/// Marks an observer that was started, so that a zeroed one is refused.
const STARTED: u32 = u32::from_le_bytes(*b"cahr");

/// A first-order thermal model of a core: time constant * dT/dt = ambient + resistance * loss - T.
#[repr(C)]
pub struct CahrThermal {
    /// The core's temperature, for you to read. It is NaN if the start was refused.
    pub temperature_c: f32,
    mark: u32,
    opaque: [f32; 4],
}

const _: () = assert!(size_of::<ThermalObserver>() == size_of::<[f32; 4]>() && align_of::<ThermalObserver>() <= 4);

impl CahrThermal {
    fn of(observer: ThermalObserver) -> Self {
        // SAFETY: an observer is four `f32`s.
        let opaque = unsafe { core::mem::transmute::<ThermalObserver, [f32; 4]>(observer) };
        Self { temperature_c: observer.temperature_c(), mark: STARTED, opaque }
    }

    fn observer(&self) -> Result<ThermalObserver, CahrStatus> {
        // SAFETY: as above.
        let observer = unsafe { core::mem::transmute::<[f32; 4], ThermalObserver>(self.opaque) };
        (self.mark == STARTED).then_some(observer).ok_or(CahrStatus::NotLoaded)
    }
}

unsafe fn store(
    thermal: *mut CahrThermal,
    violation: *mut CahrViolation,
    work: impl FnOnce() -> Result<ThermalObserver, Fault>,
) -> CahrStatus {
    let outcome = if thermal.is_null() { Err(CahrStatus::NullPointer.into()) } else { work() };
    let stored = outcome.map(|observer| unsafe { thermal.write(CahrThermal::of(observer)) });
    let fault = stored.err().unwrap_or(CahrStatus::Ok.into());
    if !violation.is_null() {
        unsafe { violation.write(fault.details()) };
    }
    fault.status
}

/// Starts an observer at `temperature_c`. The resistance is from the core to the ambient. `violation` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_thermal_start(
    thermal: *mut CahrThermal,
    resistance_k_per_w: f32,
    time_constant_s: f32,
    temperature_c: f32,
    violation: *mut CahrViolation,
) -> CahrStatus {
    unsafe {
        store(thermal, violation, || {
            thermal.write(CahrThermal { temperature_c: f32::NAN, mark: 0, opaque: [0.0; 4] });
            Ok(ThermalObserver::new(resistance_k_per_w, time_constant_s, temperature_c)?)
        })
    }
}

/// Advances an observer by `elapsed_s`, in which `loss_w` heated the core. A refusal leaves it as it was. `violation`
/// may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cahr_thermal_update(
    thermal: *mut CahrThermal,
    loss_w: f32,
    ambient_c: f32,
    elapsed_s: f32,
    violation: *mut CahrViolation,
) -> CahrStatus {
    unsafe {
        store(thermal, violation, || {
            let mut observer = (*thermal).observer()?;
            observer.update(loss_w, ambient_c, elapsed_s)?;
            Ok(observer)
        })
    }
}
