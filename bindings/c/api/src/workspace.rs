//! Scratch memory that the caller owns.

use cahr_core::Workspace;

/// The size of a workspace, with room to align it for vector instructions.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub const CAHR_WORKSPACE_BYTES: usize = 65536;

/// The size of a workspace.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub const CAHR_WORKSPACE_BYTES: usize = 20112;

/// Scratch memory for one call at a time. It needs no initialising and carries nothing between calls.
#[repr(C)]
pub struct CahrWorkspace {
    opaque: [u8; CAHR_WORKSPACE_BYTES],
}

const _: () = assert!(size_of::<Workspace>() + align_of::<Workspace>() - 1 <= CAHR_WORKSPACE_BYTES);

/// A fresh `Workspace` inside the caller's bytes.
///
/// # Safety
/// A non-null `bytes` must be writable, and not otherwise used during `'a`.
pub(crate) unsafe fn prepare<'a>(bytes: *mut CahrWorkspace) -> Option<&'a mut Workspace> {
    if bytes.is_null() {
        return None;
    }
    let workspace = bytes.map_addr(|address| address.next_multiple_of(align_of::<Workspace>())).cast::<Workspace>();
    // SAFETY: it fits once aligned, as asserted above, and `Workspace::new` is all zeros.
    unsafe {
        workspace.write_bytes(0, 1);
        workspace.as_mut()
    }
}
