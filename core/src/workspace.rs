//! The buffers that a prediction works in.

use crate::lanes::Backend;
use crate::network::fir::Scratch;
use crate::rows::{EMPTY, PaddedRow};

/// Scratch memory for one prediction at a time. It carries nothing from one call to the next.
///
/// [`Workspace::new`] is `const` and all zeros, so a `static` workspace takes no flash.
#[repr(C)]
#[cfg_attr(any(target_arch = "x86_64", target_arch = "aarch64"), repr(align(64)))]
pub struct Workspace {
    /// The flux in rows, then the same smoothed and scaled to ±1.
    pub(crate) signal: [PaddedRow; 32],
    /// The flux in time order, then the smoothing window's samples, then each layer of a phase in turn.
    pub(crate) channels: [[PaddedRow; 4]; 12],
    pub(crate) fir: Scratch,
    pub(crate) backend: Backend,
}

impl Workspace {
    /// A workspace that runs on the widest vectors that the processor has.
    pub const fn new() -> Self {
        Self::with_backend(Backend::Widest)
    }

    /// A workspace that runs on one of [`Backend::available`], for tests and benchmarks.
    pub const fn with_backend(backend: Backend) -> Self {
        Self { signal: [EMPTY; 32], channels: [[EMPTY; 4]; 12], fir: Scratch::new(), backend }
    }
}

impl Default for Workspace {
    fn default() -> Self {
        Self::new()
    }
}
