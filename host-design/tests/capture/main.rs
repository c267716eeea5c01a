//! Captures: reading them, cutting them into cycles, and scoring those.

mod faults;
mod formats;
mod periods;
mod population;
mod robustness;
mod scoring;

use cahr_core::{Corners, Model, OperatingPoint, Options, Prediction, Workspace, materials};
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

fn n87() -> Model {
    materials::N87.load().unwrap()
}

/// N87 at 60 °C.
fn scored(capture: &Capture, bias_a_per_m: Option<f32>) -> Prediction {
    capture.score(&n87(), 60.0, bias_a_per_m, Options::default()).unwrap()
}

/// The loss with no bias.
fn loss(capture: &Capture) -> f64 {
    scored(capture, Some(0.0)).loss_w_per_m3.into()
}

/// The same for one period of corners, straight from the model.
fn loss_of_corners(corners: &[(f32, f32)], frequency_hz: f64) -> f64 {
    let point = OperatingPoint::new(frequency_hz as f32, 60.0);
    let options = Options { extrapolate: true, ..Options::default() };
    n87().predict(&mut Workspace::new(), &Corners(corners), point, options).unwrap().loss_w_per_m3.into()
}

/// The same for the triangle that `pwm(size)` drives.
fn loss_of_pwm(size: f64) -> f64 {
    loss_of_corners(&[(0.0, -0.12 * size as f32), (0.4, 0.12 * size as f32)], 1e5)
}

/// Numbers from a seed.
struct Random(u64);

impl Random {
    fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.share()
    }

    fn chance(&mut self, share: f64) -> bool {
        self.share() < share
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.share()).ln()).sqrt() * (std::f64::consts::TAU * self.share()).cos()
    }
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
