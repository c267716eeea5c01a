//! The C interface of cahr-core. `include/cahr.h` is generated from these files, comments included.
//!
//! In every call, each pointer must be null or valid for its length, and no buffer that is written may overlap another.
//! Each `unsafe` block without a comment of its own rests on that.

#![no_std]

mod compact;
mod flags;
mod model;
mod network;
mod pointers;
mod result;
mod status;
mod thermal;
mod winding;
mod workspace;

/// Nothing in a release build reaches this, but a `no_std` library must have one.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
