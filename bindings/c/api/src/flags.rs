//! The flags of a request.

use crate::status::CahrStatus;
use cahr_core::{Options, Path};

/// A flag: compute every eighth sample of the loop, for about a sixth of the work.
pub const CAHR_FAST: u32 = 1;

/// A flag: answer outside the valid range too, and set `extrapolated`. Saturation and slips of units are still refused.
pub const CAHR_EXTRAPOLATE: u32 = 2;

/// A flag: use a whole model's compact path, which gives the loss without H. It overrides `CAHR_FAST`.
pub const CAHR_COMPACT: u32 = 4;

/// A flag: refuse an answer that would be estimated rather than measured.
pub const CAHR_MEASURED_ONLY: u32 = 8;

/// A flag for the calls that take a core: extrapolate in temperature alone, and leave every other range in force.
pub const CAHR_EXTRAPOLATE_TEMPERATURE: u32 = 16;

#[derive(Clone, Copy)]
pub(crate) struct Flags {
    pub options: Options,
    pub extrapolate_temperature: bool,
}

impl Flags {
    pub fn new(bits: u32) -> Result<Self, CahrStatus> {
        let has = |flags: u32| bits & flags != 0;
        if has(!(CAHR_FAST | CAHR_EXTRAPOLATE | CAHR_COMPACT | CAHR_MEASURED_ONLY | CAHR_EXTRAPOLATE_TEMPERATURE)) {
            return Err(CahrStatus::UnknownFlag);
        }
        let path = match (has(CAHR_COMPACT), has(CAHR_FAST)) {
            (true, _) => Path::Compact,
            (false, true) => Path::Fast,
            (false, false) => Path::Full,
        };
        let options = Options { path, extrapolate: has(CAHR_EXTRAPOLATE), measured_only: has(CAHR_MEASURED_ONLY) };
        Ok(Self { options, extrapolate_temperature: has(CAHR_EXTRAPOLATE_TEMPERATURE) })
    }
}
