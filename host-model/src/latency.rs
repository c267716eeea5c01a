//! How long one prediction takes, on the calling thread: from 1024 raw samples of B to the loss, or on the compact
//! path from a period of four segments.

use cahr_core::controller::{Segment, Winding};
use cahr_core::{Error, Model, OperatingPoint, Options, Path, Prediction, SAMPLES, Shape, Waveform, Workspace};
use std::hint::black_box;
use std::time::Instant;

/// The latency in the CAHR-Net paper: the network alone, under ONNX Runtime on one Xeon thread.
pub const PAPER_US: f64 = 190.0;

/// How many calls are timed. The full path takes about a quarter of a second for them.
pub const CALLS: usize = 10_000;

/// Reading the clock takes a tenth as long as a compact call, so so many are timed together.
const COMPACT_CALLS_PER_READING: usize = 8;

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

/// The same trapezoid as the volts across a winding.
pub fn segments(model: &Model<impl AsRef<[u8]>>) -> Result<(Winding, [Segment; 4]), Error> {
    let (scales, (turns, area_m2)) = (model.info().scales, (10.0, 1e-4));
    let volts = turns * area_m2 * scales.flux_t / 2.0 * scales.frequency_hz / 0.4;
    let levels = [(0.3, 1.2), (0.1, 0.2), (0.5, -0.8), (0.1, 0.2)];
    Ok((
        Winding::new(turns, area_m2)?,
        levels.map(|(share, level)| Segment::new(share / scales.frequency_hz, level * volts)),
    ))
}

/// Times [`CALLS`] predictions on one path.
pub fn measure(model: &Model<impl AsRef<[u8]>>, workspace: &mut Workspace, path: Path) -> Result<Latency, Error> {
    // The range check still runs, but a model with a narrow range can be timed too.
    let ((flux_t, point), options) = (input(model)?, Options { path, extrapolate: true, measured_only: false });
    if path != Path::Compact {
        return time(1, || model.predict(workspace, black_box(&flux_t), black_box(point), options));
    }
    let ((winding, period), compact) = (segments(model)?, model.compact().ok_or(Error::NeedsRetraining)?);
    time(COMPACT_CALLS_PER_READING, || {
        compact.predict(&winding.segments(black_box(&period))?, black_box(point), options)
    })
}

fn time(calls_per_reading: usize, mut call: impl FnMut() -> Result<Prediction, Error>) -> Result<Latency, Error> {
    let mut times_us = Vec::with_capacity(CALLS);
    for _ in 0..CALLS {
        let start = Instant::now();
        (0..calls_per_reading).try_for_each(|_| call().map(|prediction| _ = black_box(prediction)))?;
        times_us.push(start.elapsed().as_secs_f64() * 1e6 / calls_per_reading as f64);
    }
    times_us.sort_unstable_by(f64::total_cmp);
    Ok(Latency { median_us: times_us[CALLS / 2], p99_us: times_us[CALLS * 99 / 100] })
}
