//! Estimates a transformer's core loss through a load step. `cargo run --release` runs it under QEMU.

#![no_std]
#![no_main]

mod converter;
mod monitor;

use cahr_core::Workspace;
use semihosting::process::exit;

#[cortex_m_rt::entry]
fn main() -> ! {
    // `entry` turns this into a `&'static mut`. It is all zeros, so it takes no flash.
    static mut WORKSPACE: Workspace = Workspace::new();

    exit(if monitor::run(WORKSPACE).is_ok() { 0 } else { 1 })
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(2)
}
