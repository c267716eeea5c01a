//! C's arrays and strings, as Rust's.

use crate::status::CahrStatus;
use core::ffi::{CStr, c_char};

/// A C array as a slice. A null pointer is fine for an empty one.
///
/// # Safety
/// A non-null `start` must point to `count` values that do not change during `'a`.
pub(crate) unsafe fn slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T], CahrStatus> {
    match (start.is_null(), count) {
        (_, 0) => Ok(&[]),
        (true, _) => Err(CahrStatus::NullPointer),
        // SAFETY: the caller's promise.
        (false, _) => Ok(unsafe { core::slice::from_raw_parts(start, count) }),
    }
}

/// The bytes of a C string.
///
/// # Safety
/// A non-null `start` must point to bytes that end in a zero and do not change during `'a`.
pub(crate) unsafe fn text<'a>(start: *const c_char) -> Result<&'a [u8], CahrStatus> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_bytes()).ok_or(CahrStatus::NullPointer)
}
