use std::f64::consts::{PI, TAU};

use cahr_design::capture::{Capture, Error, Setup, Source, Span};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{
    FLUX, SWING_V_S, Segments, VOLTS, assert_near, assert_refused, assert_steady, loss, loss_of_corners, loss_of_pwm,
    pwm, scored, simulated,
};

/// `count` samples of a function of the phase, 400 to a period of 10 µs.
fn sampled(count: usize, setup: &Setup, mut at: impl FnMut(f64) -> f64) -> Result<Capture, Error> {
    let (time_s, values): (Vec<f64>, Vec<f64>) = (0..count).map(|n| (n as f64 * 25e-9, at(n as f64 / 400.0))).unzip();
    Capture::from_samples(Some(&time_s), &values, setup)
}

fn sine(phase: f64) -> f64 {
    (TAU * phase).sin()
}

fn sized(count: usize, size: impl Fn(f64) -> f64) -> Segments {
    (0..count).flat_map(|n| pwm(size(n as f64))).collect()
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_noisy_quantised_scope_record_with_an_offset(
        duty in 0.15..0.85f64, start in 0.0..1.0f64, count in 900..5000usize, offset_v in -2.0..2.0f64, mut seed: u32
    ) {
        let capture = sampled(count, &VOLTS, |phase| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let volts = if (phase + start).fract() < duty { 100.0 * (1.0 - duty) } else { -100.0 * duty };
            (volts + offset_v + 3.0 * (f64::from(seed) / f64::from(u32::MAX) - 0.5)).round()
        });
        assert_steady(capture.unwrap().report(), 1e5, 1e-3 * duty * (1.0 - duty));
    }

    #[test]
    fn one_period_of_a_sine_at_any_phase_with_or_without_its_end_point(start in 0.0..1.0f64, count in 400..=401usize) {
        let volts = sampled(count, &VOLTS, |phase| 10.0 * sine(phase + start)).unwrap();
        assert_near(volts.report().frequency_hz, 1e5, 1e-6);
        assert_near(volts.report().swing_v_s.unwrap(), 1e-4 / PI, 1e-3);
        let flux = sampled(count, &FLUX, |phase| 0.1 * sine(phase + start)).unwrap();
        assert_near(flux.report().frequency_hz, 1e5, 1e-6);
    }

    #[test]
    fn less_than_one_period_is_an_error(start in 0.0..1.0f64, count in 40..360usize, given: bool) {
        let setup = Setup { frequency_hz: given.then_some(1e5), ..VOLTS };
        assert_refused(sampled(count, &setup, |phase| sine(phase + start)), "less than one period");
    }
}

#[test]
fn any_number_of_simulated_periods() {
    for count in 1..8 {
        assert_steady(simulated(&pwm(1.0).repeat(count), &VOLTS).unwrap().report(), 1e5, SWING_V_S);
    }
}

#[test]
fn ringing_in_a_pause_is_not_taken_for_the_period() {
    let flyback = |phase: f64| match phase.fract() {
        ..0.2 => 60.0,
        ..0.4 => -60.0,
        late => -60.0 * (TAU * 10.0 * (late - 0.4)).cos() * (0.4 - late).exp(),
    };
    for count in [800, 1300, 8000] {
        assert_steady(sampled(count, &VOLTS, flyback).unwrap().report(), 1e5, 129e-6);
    }
}

#[test]
fn a_large_minor_loop_stays_inside_its_period() {
    let period = [pwm(1.0), pwm(0.4)].concat();
    assert_steady(simulated(&period.repeat(12), &VOLTS).unwrap().report(), 5e4, SWING_V_S);
}

#[test]
fn a_pause_cut_at_both_ends_needs_the_frequency() {
    let pulse = [(2e-6, 0.0), (3e-6, 80.0), (3e-6, -80.0), (2e-6, 0.0)];
    assert_refused(simulated(&pulse, &VOLTS), "give the frequency");
    assert_steady(simulated(&pulse, &Setup { frequency_hz: Some(1e5), ..VOLTS }).unwrap().report(), 1e5, SWING_V_S);
}

#[test]
fn start_up_is_skipped() {
    let inrush =
        (0..60).flat_map(|n| pwm(1.0).into_iter().map(move |(s, v)| (s, v + 40.0 * (-f64::from(n) / 8.0).exp())));
    for segments in [
        sized(120, |n| 1.0 - (-(n + 1.0) / 20.0).exp()),
        sized(200, |n| ((n + 1.0) / 180.0).min(1.0)),
        sized(100, |n| if n < 60.0 { 3.0 } else { 1.0 }),
        [vec![(1e-3, 0.0)], pwm(1.0).repeat(20)].concat(),
        inrush.collect(),
    ] {
        assert_steady(simulated(&segments, &VOLTS).unwrap().report(), 1e5, SWING_V_S);
    }
}

#[test]
fn the_span_can_be_chosen() {
    let ramp = sized(50, |n| (n + 1.0) / 49.0);
    assert_steady(simulated(&ramp, &Setup { span: Span::Last, ..VOLTS }).unwrap().report(), 1e5, SWING_V_S);
    let step = sized(200, |n| if n < 100.0 { 1.0 } else { 0.5 });
    let whole = simulated(&step, &Setup { span: Span::Whole, ..VOLTS }).unwrap();
    assert_near(loss(&whole), 0.5 * (loss_of_pwm(1.0) + loss_of_pwm(0.5)), 0.08);
}

#[test]
fn a_given_frequency_is_honoured_unless_the_record_contradicts_it() {
    let at = |frequency_hz| sampled(2000, &Setup { frequency_hz: Some(frequency_hz), ..VOLTS }, sine);
    for frequency_hz in [101e3, 50e3] {
        let capture = at(frequency_hz).unwrap();
        assert_eq!(capture.report().frequency_hz, frequency_hz);
        assert_near(capture.representative().duration_s, 1.0 / frequency_hz, 1e-6);
    }
    for frequency_hz in [70e3, 200e3] {
        assert_refused(at(frequency_hz), "but at 100000 Hz");
    }
}

#[test]
fn recorded_flux_keeps_its_mean_and_flux_from_volts_has_none() {
    let mean_t = |setup| {
        let capture = sampled(2000, setup, |phase| 0.02 + 0.1 * sine(phase)).unwrap();
        capture.representative().flux_t().iter().sum::<f32>() / 1024.0
    };
    assert_near(mean_t(&FLUX).into(), 0.02, 1e-3);
    assert!(mean_t(&VOLTS).abs() < 1e-6);
}

#[test]
fn a_line_cycle_is_averaged_over_whole_repeats_wherever_it_starts() {
    let top_t = |n: u8| 0.24 * (PI as f32 * (f32::from(n) + 0.5) / 100.0).sin();
    let truth = (0..100).map(|n| loss_of_corners(&[(0.0, 0.0), (0.4, top_t(n))], 1e5)).sum::<f64>() / 100.0;
    for (count, start) in [(500, 0.0), (500, 250.0), (500, 310.0), (1200, 0.0), (5000, 0.0)] {
        let capture = simulated(&sized(count, |n| (PI * (n + start + 0.5) / 500.0).sin().abs()), &VOLTS).unwrap();
        assert!(capture.report().cycle_by_cycle);
        assert_near(capture.report().frequency_hz, 1e5, 0.02);
        assert_near(capture.report().swing_v_s.unwrap(), SWING_V_S, 0.005);
        assert_near(scored(&capture, None).loss_w_per_m3.into(), truth, 0.03);
    }
}

#[test]
fn critical_conduction_gives_the_mean_switching_frequency() {
    let (mut segments, mut time_s, mut energy_j_per_m3) = (Vec::new(), 0.0, 0.0);
    while time_s < 0.01 {
        let line_v = (325.0 * (100.0 * PI * time_s).sin()).max(1.0);
        segments.extend([(3e-6, line_v), (3e-6 * line_v / (400.0 - line_v), line_v - 400.0)]);
        let (period_s, peak_t) = (3e-6 * 400.0 / (400.0 - line_v), line_v as f32 * 3e-6 / 2.0 / 4e-3);
        energy_j_per_m3 +=
            period_s * loss_of_corners(&[(0.0, 0.0), ((3e-6 / period_s) as f32, 2.0 * peak_t)], 1.0 / period_s);
        time_s += period_s;
    }
    let capture = simulated(&segments, &Setup::new(Source::Voltage { turns: 40.0, area_m2: 1e-4 })).unwrap();
    assert_near(capture.report().frequency_hz, segments.len() as f64 / 2.0 / time_s, 0.03);
    assert_near(scored(&capture, None).loss_w_per_m3.into(), energy_j_per_m3 / time_s, 0.04);
}

#[test]
fn the_time_between_bursts_is_idle() {
    let burst = [pwm(1.0).repeat(10), vec![(300e-6, 0.0)]].concat();
    let capture = simulated(&[burst.repeat(4), pwm(1.0).repeat(5)].concat(), &VOLTS).unwrap();
    assert_near(capture.report().frequency_hz, 1e5, 0.005);
    assert_near(capture.report().idle_share, 0.75, 0.01);
    assert_near(loss(&capture), 0.25 * loss_of_pwm(1.0), 0.02);
}

#[test]
fn bursts_may_pause_in_the_middle_of_a_swing() {
    for (sign, cycles) in [(1.0, 10), (-1.0, 10), (1.0, 4), (-1.0, 4)] {
        let cycle = [(2e-6, 60.0 * sign), (6e-6, -40.0 * sign), (2e-6, 60.0 * sign)];
        let burst = [cycle.repeat(cycles), vec![(20e-6 * cycles as f64, 0.0)]].concat();
        let capture = simulated(&burst.repeat(5)[4..], &VOLTS).unwrap();
        assert_near(capture.report().frequency_hz, 1e5, 0.02);
        assert_near(loss(&capture), loss_of_pwm(1.0) / 3.0, 0.03);
    }
}

#[test]
fn an_offset_is_not_taken_for_a_shorter_period() {
    for (count, start) in [(400, 0.16), (400, 0.25), (440, 0.16), (440, 0.25)] {
        assert_refused(sampled(count, &VOLTS, |phase| 2.0 + 50.0 * sine(phase + start)), "give the frequency");
        assert_steady(sampled(count, &VOLTS, |phase| 50.0 * sine(phase + start)).unwrap().report(), 1e5, 5e-4 / PI);
    }
}

#[test]
fn coarse_sampling_keeps_the_tips_of_the_flux_or_is_refused() {
    let time_s: Vec<f64> = (0..200).map(|n| f64::from(n) * 0.5e-6).collect();
    let volts: Vec<f64> = (0..200).map(|n| if n % 20 < 8 { 60.0 } else { -40.0 }).collect();
    let capture = Capture::from_samples(Some(&time_s), &volts, &VOLTS).unwrap();
    assert_near(capture.report().swing_v_s.unwrap(), SWING_V_S, 0.005);
    let flux_t: Vec<f64> = time_s.iter().map(|time_s| 0.1 * sine(1e5 * time_s)).collect();
    assert_near(Capture::from_samples(Some(&time_s), &flux_t, &FLUX).unwrap().report().peak_flux_t, 0.1, 0.03);
    let flux_t: Vec<f64> = time_s.iter().map(|time_s| 0.1 * sine(3e5 * time_s)).collect();
    assert_refused(Capture::from_samples(Some(&time_s), &flux_t, &FLUX), "samples to a period, and needs 8");
}
