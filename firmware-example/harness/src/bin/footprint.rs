//! The example's task, on any board, followed by a line with the depth that the stack reached.

#![no_std]
#![no_main]

#[path = "../../../src/converter.rs"]
mod converter;
#[path = "../../../src/monitor.rs"]
mod monitor;

use cahr_core::Workspace;
use semihosting::{println, process::exit};

/// What `emulate.py` fills the top of RAM with before the program starts, and how much of it.
const PAINT: u32 = 0xcccc_cccc;
const PAINTED_WORDS: usize = 16 * 1024;

static mut WORKSPACE: Workspace = Workspace::new();

unsafe extern "C" {
    static _stack_start: u32;
}

#[cahr_harness::entry]
fn main() -> ! {
    let workspace = &raw mut WORKSPACE;
    // SAFETY: `main` runs once, and nothing else names the static.
    let result = monitor::run(unsafe { &mut *workspace });
    let top = (&raw const _stack_start).addr();
    // SAFETY: the words below the top of the stack are RAM, and were all painted.
    let is_used = |words: &usize| unsafe { ((top - 4 * words) as *const u32).read_volatile() } != PAINT;
    println!("stack {}", 4 * (1..=PAINTED_WORDS).rfind(is_used).unwrap_or(PAINTED_WORDS) as i32);
    exit(if result.is_ok() { 0 } else { 1 })
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(2)
}
