//! Runs each workload between two calls of `mark`, which `cycles.py` finds in QEMU's trace, and prints its name.

#![no_std]
#![no_main]

use core::hint::black_box;
use semihosting::{println, process::exit};

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn mark() {
    black_box(());
}

#[cahr_harness::entry]
fn main() -> ! {
    let result = cahr_harness::workloads::each(&mut |name, work| {
        mark();
        let is_answered = work().is_ok();
        mark();
        assert!(is_answered);
        println!("{name}");
    });
    exit(if result.is_ok() { 0 } else { 1 })
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(2)
}
