//! The vector table, start-up and printing that the other footprints share, whose flash is not theirs.

#![no_std]
#![no_main]

#[cahr_harness::entry]
fn main() -> ! {
    cahr_harness::report_stack(true)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    semihosting::process::exit(2)
}
