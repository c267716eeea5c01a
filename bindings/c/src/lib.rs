//! The C interface of cahr-core. `include/cahr.h` is generated from these files, comments included.

#![no_std]

mod model;
mod predict;
mod result;
mod status;
mod workspace;

/// Nothing in a release build reaches this, but a `no_std` library must have one.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

/// A C array as a slice. A null pointer is fine for an empty one.
///
/// # Safety
/// A non-null `start` must point to `count` values that do not change during `'a`.
unsafe fn slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T], status::CahrStatus> {
    match (start.is_null(), count) {
        (_, 0) => Ok(&[]),
        (true, _) => Err(status::CahrStatus::NullPointer),
        // SAFETY: the caller's promise.
        (false, _) => Ok(unsafe { core::slice::from_raw_parts(start, count) }),
    }
}
