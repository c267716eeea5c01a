//! A core, and the voltage across its winding.

use crate::pointers::slice;
use crate::result::Fault;
use crate::status::CahrStatus;
use cahr_core::controller::{Core, Segment};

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

pub(crate) unsafe fn wound_core(core: *const CahrCore) -> Result<Core, Fault> {
    let CahrCore { turns, area_m2, volume_m3 } = *unsafe { core.as_ref() }.ok_or(CahrStatus::NullPointer)?;
    Ok(Core::new(turns, area_m2, volume_m3)?)
}

pub(crate) unsafe fn period<'a>(segments: *const CahrSegment, count: usize) -> Result<&'a [Segment], CahrStatus> {
    unsafe { slice(segments.cast(), count) }
}
