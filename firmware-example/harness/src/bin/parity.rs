//! Replays the committed vectors on every path, and counts instructions. It prints `name value` lines.

#![no_std]
#![no_main]

#[allow(dead_code, reason = "the host's tests use the rest")]
#[path = "../../../../tests/vectors/mod.rs"]
mod vectors;

use cahr_core::{Path, SAMPLES, Workspace};
use cahr_harness::{entry, instructions, workloads};
use core::hint::black_box;
use semihosting::{eprintln, println, process::exit};
use vectors::CASES;

#[entry]
fn main() -> ! {
    let (workspace, field) = (&mut Workspace::new(), &mut [0.0; SAMPLES]);
    let (mut checked, mut mismatches) = (0, 0);
    for case in black_box(CASES) {
        for path in [Path::Compact, Path::Fast, Path::Full] {
            let found = case.replay(workspace, path, field);
            checked += 1;
            if found != Some(case.expected(path)) {
                mismatches += 1;
                eprintln!("{}, {path:?}: {found:?}, expected {:?}", case.name, case.expected(path));
            }
        }
    }
    println!("checked {checked}\nmismatches {mismatches}");

    let counted = workloads::each(&mut |name, work| {
        println!("bits_{name} {}", work().expect("an answer").to_bits());
        println!("instructions_{name} {}", instructions(work));
    });
    exit(if counted.is_ok() { 0 } else { 1 })
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    eprintln!("{info}");
    exit(1)
}
