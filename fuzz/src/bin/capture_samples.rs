//! Any samples through the period finder, which few fuzzed files reach.
#![no_main]

use cahr_design::capture::Capture;

const STEPS_S: [f64; 8] = [1e-7, 1e-6, 0.0, 3e-8, 1e-5, 1e-20, 1e-300, 1e3];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&bits, samples)) = bytes.split_first() else { return };
    let mut now_s = if bits & 16 == 0 { 0.0 } else { 1e6 };
    let sample = |&[step, value]: &[u8; 2]| {
        now_s += STEPS_S[if bits & 32 == 0 { usize::from(step & 7) } else { 0 }];
        (now_s, f64::from(value.cast_signed()) * [1.0, 1e-3, 1e-310, 7e12][usize::from(bits >> 6)])
    };
    let (time_s, values): (Vec<f64>, Vec<f64>) = samples.as_chunks().0.iter().map(sample).unzip();
    cahr_fuzz::check(Capture::from_samples(Some(&time_s), &values, &cahr_fuzz::setup(bits)));
});
