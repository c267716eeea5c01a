//! Two-winding records of a core whose loss is known: an inductance with a resistance across it.

use std::f64::consts::{PI, TAU};
use std::fs;

use cahr_design::measure::{self, Conditions, Input, Measurement, Plan, REPORT_FILE};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const TURNS: f64 = 8.0;
const SECONDARY_TURNS: f64 = 4.0;
const AREA_M2: f64 = 40e-6;
const PATH_M: f64 = 0.05;
const PEAK_T: f64 = 0.08;
const HENRY_PER_M: f64 = 2500.0 * 4e-7 * PI;
/// The field that each T/s adds, which makes the loss about 4 % of the reactive power at 100 kHz.
const DRAG: f64 = 2e-5;

fn conditions() -> Conditions {
    Conditions {
        temperature_c: Some(60.0),
        turns: Some(TURNS),
        secondary_turns: Some(SECONDARY_TURNS),
        area_m2: Some(AREA_M2),
        path_length_m: Some(PATH_M),
        ..Conditions::default()
    }
}

#[derive(Debug, Clone, Copy)]
struct Scope {
    frequency_hz: f64,
    /// The size of a third harmonic in the flux.
    third: f64,
    periods: f64,
    samples_per_period: f64,
    phase: f64,
    delay_s: f64,
    bias_a_per_m: f64,
    /// As a share of each amplitude.
    noise: f64,
}

const SCOPE: Scope = Scope {
    frequency_hz: 1e5,
    third: 0.0,
    periods: 6.3,
    samples_per_period: 400.7,
    phase: 1.0,
    delay_s: 0.0,
    bias_a_per_m: 0.0,
    noise: 0.002,
};

impl Scope {
    /// B and dB/dt.
    fn flux(&self, time_s: f64) -> (f64, f64) {
        let (rate, angle) = (TAU * self.frequency_hz, TAU * self.frequency_hz * time_s + self.phase);
        let slew = rate * (angle.cos() - 3.0 * self.third * (3.0 * angle).cos());
        (PEAK_T * (angle.sin() - self.third * (3.0 * angle).sin()), PEAK_T * slew)
    }

    fn loss_w_per_m3(&self) -> f64 {
        0.5 * DRAG * (TAU * self.frequency_hz * PEAK_T).powi(2) * (1.0 + 9.0 * self.third * self.third)
    }

    /// Times, volts and amperes, with an offset on each probe. `field` gives H from B and dB/dt.
    fn samples(&self, field: impl Fn(f64, f64) -> f64) -> [Vec<f64>; 3] {
        let count = (self.periods * self.samples_per_period) as usize;
        let time_s: Vec<f64> = (0..count).map(|n| n as f64 / (self.samples_per_period * self.frequency_hz)).collect();
        let mut state = 1_u64;
        let mut probed = |values: Vec<f64>, mean: f64| -> Vec<f64> {
            let size = values.iter().copied().fold(0.0, f64::max);
            let mut noise = || {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                (state >> 40) as f64 / f64::from(1 << 23) - 1.0
            };
            values.iter().map(|value| value + mean + size * (0.02 + self.noise * noise())).collect()
        };
        let volts = probed(time_s.iter().map(|&t| self.flux(t).1 * SECONDARY_TURNS * AREA_M2).collect(), 0.0);
        let ampere =
            |t: &f64| Some(self.flux(t - self.delay_s)).map_or(0.0, |(b, slew)| field(b, slew) * PATH_M / TURNS);
        let amperes = probed(time_s.iter().map(ampere).collect(), self.bias_a_per_m * PATH_M / TURNS);
        [time_s, volts, amperes]
    }

    fn core(&self) -> [Vec<f64>; 3] {
        self.samples(|flux_t, slew| flux_t / HENRY_PER_M + DRAG * slew)
    }
}

fn input([time_s, volts, current]: [Vec<f64>; 3]) -> Input {
    Input::Samples { name: "a".into(), time_s, volts, current }
}

fn measured(samples: [Vec<f64>; 3], conditions: Conditions) -> Result<Measurement, String> {
    measure::run(Plan { records: vec![input(samples)], conditions, ..Plan::default() })
        .map_err(|error| error.to_string())?
        .entries
        .remove(0)
        .outcome
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value / expected - 1.0).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 100, ..Config::default() })]

    #[test]
    fn the_loss_is_right_wherever_the_record_starts_and_ends(
        frequency_hz in 1e5..1e6, third in 0.0..0.11, periods in 2.2..40.0, samples_per_period in 100.0..1500.0,
        phase in 0.0..TAU, delay_s in -2e-8..2e-8,
    ) {
        let scope = Scope { frequency_hz, third, periods, samples_per_period, phase, delay_s, ..SCOPE };
        let found = measured(scope.core(), Conditions { delay_s: Some(delay_s), ..conditions() }).unwrap();
        assert_near(found.loss_w_per_m3, scope.loss_w_per_m3(), 0.01);
        assert_near(found.frequency_hz, frequency_hz, 0.002);
        assert_near(found.peak_flux_t, PEAK_T * (1.0 + third), 0.005);
        prop_assert_eq!(found.bias_a_per_m, 0.0);
        // The loop that is saved encloses the same loss.
        let (b, h) = (&found.flux_t, &found.field_a_per_m);
        let area: f32 = (0..1024).map(|n| 0.5 * h[n] * (b[(n + 1) % 1024] - b[(n + 1023) % 1024])).sum();
        assert_near(f64::from(area) * frequency_hz, scope.loss_w_per_m3(), 0.04);
    }
}

#[test]
fn a_dc_current_is_the_bias_and_an_offset_is_not() {
    let found = measured(Scope { bias_a_per_m: -20.0, ..SCOPE }.core(), conditions()).unwrap();
    assert_near(found.bias_a_per_m, -20.0, 0.03);
    assert_near(found.loss_w_per_m3, SCOPE.loss_w_per_m3(), 0.01);
    assert!(found.field_a_per_m.iter().sum::<f32>().abs() < 0.01);

    let weak = Scope { bias_a_per_m: 1.0, ..SCOPE }.core();
    assert_eq!(measured(weak.clone(), conditions()).unwrap().bias_a_per_m, 0.0);
    let current_offset_a = Some(measured(SCOPE.core(), conditions()).unwrap().current_offset_a);
    assert_near(measured(weak, Conditions { current_offset_a, ..conditions() }).unwrap().bias_a_per_m, 1.0, 0.01);
}

#[test]
fn the_skew_figure_is_what_a_nanosecond_does() {
    let with_delay = |delay_s| measured(SCOPE.core(), Conditions { delay_s: Some(delay_s), ..conditions() }).unwrap();
    let (plain, skewed) = (with_delay(0.0), with_delay(5e-9));
    assert_near(skewed.loss_w_per_m3 / plain.loss_w_per_m3 - 1.0, 0.05 * plain.skew_percent_per_ns, 0.02);
    assert_near(plain.skew_percent_per_ns, 1e-7 / (HENRY_PER_M * DRAG), 0.02);
}

#[test]
fn a_resistor_gives_the_delay_and_a_core_does_not() {
    let find = |samples| measure::run(Plan { resistor: Some(input(samples)), ..Plan::default() });
    for delay_s in [-3e-9, 17e-9, 200e-9] {
        let resistor = Scope { delay_s, third: 0.1, ..SCOPE }.samples(|_, slew| 1e-3 * slew);
        assert!((find(resistor).unwrap().found_delay_s.unwrap() - delay_s).abs() < 2e-10);
    }
    let message = find(SCOPE.core()).unwrap_err().to_string();
    assert!(message.contains("not a resistor"), "{message}");
}

#[test]
fn unfit_records_are_named() {
    let changed = |scope: Scope, channel: usize, change: fn(f64, f64) -> f64| {
        let mut samples = scope.core();
        let count = samples[0].len() as f64;
        samples[channel].iter_mut().enumerate().for_each(|(n, value)| *value = change(*value, n as f64 / count));
        samples
    };
    let clean = Scope { noise: 0.0, ..SCOPE };
    for (samples, cause) in [
        (changed(SCOPE, 1, |volts, _| volts.min(7.5)), "of the voltage's samples lie on the edge"),
        (changed(clean, 1, |volts, _| volts.clamp(-6.0, 6.0)), "of the voltage's samples lie on the edge"),
        (
            changed(Scope { noise: 0.02, ..SCOPE }, 1, |volts, _| volts.clamp(-0.5, 0.5)),
            "of the voltage's samples lie on the edge",
        ),
        (SCOPE.core().map(|samples| [&samples[..900], &samples[960..]].concat()), "samples are missing"),
        (
            changed(Scope { periods: 12.0, ..SCOPE }, 1, |volts, share| volts * (1.0 - (-3.0 * share).exp())),
            "unsettled",
        ),
        (changed(SCOPE, 2, |amperes, _| amperes.max(-0.14)), "of the current's samples lie on the edge"),
        (changed(SCOPE, 1, |volts, share| volts * (1.0 + 0.3 * share)), "unsettled"),
        (changed(SCOPE, 2, |amperes, share| amperes + 0.1 * share), "unsettled"),
        (changed(SCOPE, 2, |amperes, _| -amperes), "reversed polarity"),
        (changed(SCOPE, 2, |_, share| (1e4 * share).sin()), "does not follow the flux"),
        (Scope { delay_s: 1e-7, ..SCOPE }.core(), "negative loss"),
    ] {
        let message = measured(samples, conditions()).map(|found| found.loss_w_per_m3).unwrap_err();
        assert!(message.contains(cause), "{cause}: {message}");
    }
    let start_up = changed(Scope { periods: 60.0, ..SCOPE }, 1, |volts, share| volts * (1.0 - (-20.0 * share).exp()));
    assert_near(measured(start_up, conditions()).unwrap().loss_w_per_m3, SCOPE.loss_w_per_m3(), 0.01);
    // An 8-bit crest stands still too.
    assert!(measured(changed(clean, 1, |volts, _| (volts * 12.0).round() / 12.0), conditions()).is_ok());
    for (conditions, cause) in [
        (Conditions { area_m2: Some(40.0), ..conditions() }, "check the area"),
        (Conditions { path_length_m: Some(50.0), ..conditions() }, "check the path length"),
        (Conditions { temperature_c: Some(333.0), ..conditions() }, "the temperature is 333 °C"),
        (Conditions { temperature_c: None, ..conditions() }, "--temperature is needed"),
        (Conditions { delay_s: Some(5.0), ..conditions() }, "the delay is 5 s"),
    ] {
        let message = measured(SCOPE.core(), conditions).map(|found| found.loss_w_per_m3).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_simulators_corners_give_the_exact_loss() {
    // A square wave of ±10 V, with 1 mA in phase with it beside the magnetising current.
    let corner = |n: usize| {
        let (sign, end) = (if n % 4 < 2 { 1.0 } else { -1.0 }, if n.is_multiple_of(2) { -1.0 } else { 1.0 });
        [n.div_ceil(2) as f64 * 5e-6, 10.0 * sign, sign * (0.2 * end + 1e-3)]
    };
    let found = measured([0, 1, 2].map(|part| (0..22).map(|n| corner(n)[part]).collect()), conditions()).unwrap();
    assert_near(found.loss_w_per_m3, 10.0 * 1e-3 * TURNS / SECONDARY_TURNS / (AREA_M2 * PATH_M), 1e-3);
}

#[test]
fn files_become_a_folder_in_their_order() {
    let directory = tempfile::tempdir().unwrap();
    let file = |name: &str, scope: Scope, ohms: f64| {
        let [time_s, volts, amperes] = scope.core();
        let row = |n: usize| format!("{:e},{:e},{:e}\n", time_s[n], ohms * amperes[n], volts[n]);
        let path = directory.path().join(name);
        fs::write(&path, format!("in s,C1 in V,C2 in V\n{}", (0..time_s.len()).map(row).collect::<String>())).unwrap();
        Input::File(path)
    };
    let (voltage_column, current_column) = (Some("CH2".into()), Some("CH1".into()));
    let conditions = Conditions { voltage_column, current_column, shunt_ohm: Some(0.5), ..conditions() };
    let biased = Scope { frequency_hz: 2e5, bias_a_per_m: 30.0, ..SCOPE };
    let records = vec![file("b.csv", biased, 0.5), file("reversed.csv", SCOPE, -0.5), file("a.csv", SCOPE, 0.5)];
    let out = directory.path().join("set");
    let mut plan = Plan { records, conditions, ..Plan::default() };
    measure::run(plan.clone()).unwrap().save(&out).unwrap();
    let rows = cahr_model::Dataset::read([&out]).unwrap().rows;
    assert_eq!(rows.len(), 2);
    for (row, scope) in rows.iter().zip([biased, SCOPE]) {
        assert_near(row.loss_w_per_m3.into(), scope.loss_w_per_m3(), 0.01);
        assert!((f64::from(row.point.bias_a_per_m) - scope.bias_a_per_m).abs() < 1.0);
    }
    let report = fs::read_to_string(out.join(REPORT_FILE)).unwrap();
    assert!(report.contains("a.csv,2,6,") && report.contains(",,\"reversed polarity"), "{report}");

    // Volts are not amperes, and a run that keeps nothing leaves the folder as it was.
    plan.conditions.shunt_ohm = None;
    let message = measure::run(plan).unwrap().save(&out).unwrap_err().to_string();
    assert!(message.contains("needs the resistance of its shunt"), "{message}");
    assert_eq!(cahr_model::Dataset::read([&out]).unwrap().rows.len(), 2);
}

#[test]
fn edges_between_samples_are_settled_and_a_sweep_is_not() {
    let square = |chirp: f64| {
        let time_s: Vec<f64> = (0..10_000).map(|n| f64::from(n) * 1e-8).collect();
        let volts =
            time_s.iter().map(|t| if (450e3 * t * (1.0 + chirp * t * 1e4)).fract() < 0.3 { 14.0 } else { -6.0 });
        let volts: Vec<f64> = volts.collect();
        let offset_v = volts.iter().sum::<f64>() / 1e4;
        let amperes = volts.iter().scan(0.0, |sum, v| {
            *sum += (v - offset_v) * 1e-4;
            Some(*sum - 0.5e-4 * v + v / 1e3)
        });
        measured([time_s, volts.clone(), amperes.collect()], conditions())
    };
    assert_near(square(0.0).unwrap().loss_w_per_m3, 84e-3 * TURNS / SECONDARY_TURNS / (AREA_M2 * PATH_M), 0.01);
    assert!(square(0.05).map(|found| found.loss_w_per_m3).unwrap_err().contains("unsettled"));
}

#[test]
fn coarse_samples_of_edges_keep_the_peak() {
    let phases = (0..2065).map(|n| (f64::from(n) / 41.3).fract());
    let volts: Vec<f64> = phases.clone().map(|phase| if phase < 0.3 { 14.0 } else { -6.0 }).collect();
    let amperes =
        phases.zip(&volts).map(|(phase, v)| 0.1 * (phase / 0.3).min((1.0 - phase) / 0.7) - 0.05 + v / 1e3).collect();
    let time_s = (0..2065).map(|n| f64::from(n) / 41.3e5).collect();
    let found = measured([time_s, volts, amperes], conditions()).unwrap();
    assert_near(found.peak_flux_t, 0.5 * 14.0 * 3e-6 / (SECONDARY_TURNS * AREA_M2), 0.01);
}
