//! Captures: reading them, cutting them into cycles, and scoring those.

mod formats;
mod periods;
mod robustness;
mod scoring;

use cahr_design::capture::{Capture, Error, Report, Setup, Source, Span};

const VOLTS: Setup =
    Setup { source: Source::Voltage { turns: 10.0, area_m2: 1e-4 }, frequency_hz: None, span: Span::Auto, step: None };
const FLUX: Setup = Setup { source: Source::Flux, ..VOLTS };
/// Of `pwm(1.0)`.
const SWING_V_S: f64 = 240e-6;

/// A winding's voltage as (seconds, volts) segments.
type Segments = Vec<(f64, f64)>;

/// One period at 100 kHz and a duty of 0.4.
fn pwm(size: f64) -> Segments {
    vec![(4e-6, 60.0 * size), (6e-6, -40.0 * size)]
}

/// As a simulator writes it: two samples at each edge, at the same time.
fn corners(segments: &[(f64, f64)]) -> (Vec<f64>, Vec<f64>) {
    let mut time_s = 0.0;
    let ends = |&(duration_s, volts): &(f64, f64)| {
        let start_s = time_s;
        time_s += duration_s;
        [(start_s, volts), (time_s, volts)]
    };
    segments.iter().flat_map(ends).unzip()
}

fn simulated(segments: &[(f64, f64)], setup: &Setup) -> Result<Capture, Error> {
    let (time_s, volts) = corners(segments);
    Capture::from_samples(Some(&time_s), &volts, setup)
}

fn read(bytes: impl Into<Vec<u8>>, column: Option<&str>, setup: &Setup) -> Result<Capture, Error> {
    Capture::from_reader("c.csv".as_ref(), std::io::Cursor::new(bytes.into()), column, setup)
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value / expected - 1.0).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

/// Within 0.5 % in frequency and 2 % in swing.
#[track_caller]
fn assert_steady(report: &Report, frequency_hz: f64, swing_v_s: f64) {
    assert!(!report.cycle_by_cycle, "{report}");
    assert_near(report.frequency_hz, frequency_hz, 0.005);
    assert_near(report.swing_v_s.unwrap(), swing_v_s, 0.02);
}

#[track_caller]
fn assert_refused(result: Result<Capture, Error>, cause: &str) {
    let message = result.map(|capture| capture.report().to_string()).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}
