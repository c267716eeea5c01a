//! The example's task, on any board, followed by a line with the depth that the stack reached.

#![no_std]
#![no_main]

#[path = "../../../src/converter.rs"]
mod converter;
#[path = "../../../src/task.rs"]
mod task;

use cahr_harness::console;

#[cahr_harness::entry]
fn main() -> ! {
    cahr_harness::report_stack(task::run().is_ok())
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    semihosting::process::exit(2)
}
