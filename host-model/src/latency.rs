//! How long one prediction takes, from 1024 raw samples of B to the loss, on the calling thread.

use cahr_core::{Error, Model, OperatingPoint, Options, Path, SAMPLES, Shape, Waveform, Workspace};
use std::hint::black_box;
use std::time::Instant;

/// The latency in the CAHR-Net paper: the network alone, under ONNX Runtime on one Xeon thread.
pub const PAPER_US: f64 = 190.0;

/// How many calls are timed. The full path takes about a quarter of a second for them.
pub const CALLS: usize = 10_000;

/// The times of single calls, each including one reading of the clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Latency {
    /// Half of the calls took no longer.
    pub median_us: f64,
    /// 99 % of the calls took no longer.
    pub p99_us: f64,
}

/// The input that is timed: a sampled trapezoid in the middle of the model's range.
pub fn input(model: &Model<impl AsRef<[u8]>>) -> Result<([f32; SAMPLES], OperatingPoint), Error> {
    let (scales, mut flux_t) = (model.info().scales, [0.0; SAMPLES]);
    Shape::Trapezoid { peak_t: scales.flux_t / 4.0, rise: 0.3, fall: 0.5 }.render(&mut flux_t)?;
    Ok((flux_t, OperatingPoint::new(scales.frequency_hz, scales.temperature_c)))
}

/// Times [`CALLS`] predictions of [`input`] on one path.
pub fn measure(model: &Model<impl AsRef<[u8]>>, workspace: &mut Workspace, path: Path) -> Result<Latency, Error> {
    // The range check still runs, but a model with a narrow range can be timed too.
    let ((flux_t, point), options) = (input(model)?, Options { path, extrapolate: true });
    let mut times_us = Vec::with_capacity(CALLS);
    for _ in 0..CALLS {
        let start = Instant::now();
        black_box(model.predict(workspace, black_box(&flux_t), black_box(point), options)?);
        times_us.push(start.elapsed().as_secs_f64() * 1e6);
    }
    times_us.sort_unstable_by(f64::total_cmp);
    Ok(Latency { median_us: times_us[CALLS / 2], p99_us: times_us[CALLS * 99 / 100] })
}
