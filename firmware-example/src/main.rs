//! Runs a buck converter at the frequency of least total loss. `cargo run --release` runs it under QEMU.

#![no_std]
#![no_main]

mod console;
mod converter;
mod task;

use semihosting::process::exit;

#[cortex_m_rt::entry]
fn main() -> ! {
    exit(if task::run().is_ok() { 0 } else { 1 })
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(2)
}
