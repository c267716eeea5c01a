//! Replays the committed vectors on both paths, and counts instructions. It prints `name value` lines.

#![no_std]
#![no_main]

#[path = "../../../../tests/vectors/mod.rs"]
mod vectors;

use cahr_core::{Model, Options, Path, SAMPLES, Workspace};
use cahr_harness::{entry, instructions};
use core::hint::black_box;
use semihosting::{eprintln, println, process::exit};
use vectors::{CASES, F16, F32, Input};

#[entry]
fn main() -> ! {
    let (workspace, field) = (&mut Workspace::new(), &mut [0.0; SAMPLES]);
    let (mut checked, mut mismatches) = (0, 0);
    for case in black_box(CASES) {
        for path in [Path::Fast, Path::Full] {
            let found = case.replay(workspace, path, field);
            checked += 1;
            if found != Some(case.expected(path)) {
                mismatches += 1;
                eprintln!("{}, {path:?}: {found:?}, expected {:?}", case.name, case.expected(path));
            }
        }
    }
    println!("checked {checked}\nmismatches {mismatches}");

    let raw = CASES.iter().find(|case| matches!(case.input, Input::Samples(samples) if samples.len() == SAMPLES));
    let case = black_box(raw.expect("a vector of 1024 samples"));
    for (name, file, path, bias_a_per_m) in [
        ("fast", F32, Path::Fast, 0.0),
        ("full", F32, Path::Full, 0.0),
        ("fast_bias", F32, Path::Fast, 20.0),
        ("fast_f16", F16, Path::Fast, 0.0),
        ("full_f16", F16, Path::Full, 0.0),
    ] {
        let (point, options) = (case.point.with_bias(bias_a_per_m), Options { path, extrapolate: false });
        let model = Model::from_bytes(black_box(file)).expect("a valid model");
        let count = instructions(|| model.predict(workspace, &case.input, point, options).expect("a loss"));
        println!("instructions_{name} {count}");
    }
    println!("instructions_load {}", instructions(|| Model::from_bytes(black_box(F32))));
    exit(0)
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    eprintln!("{info}");
    exit(1)
}
