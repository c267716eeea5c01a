//! Flaws of real records: each is repaired, refused, or covered by the fit band.

use std::f64::consts::TAU;

use cahr_core::{Options, Path};
use cahr_design::capture::{Capture, Error, Setup, Source, Span};

use crate::{
    FLUX, Random, VOLTS, assert_near, assert_refused, loss, loss_of_corners, loss_of_pwm, n87, scored, simulated,
};

/// A function of the phase at 100 kHz, with this many samples to a period.
fn scope(periods: f64, samples: f64, mut at: impl FnMut(f64) -> f64) -> (Vec<f64>, Vec<f64>) {
    (0..(periods * samples).round() as u32)
        .map(|n| f64::from(n) / samples)
        .map(|phase| (phase * 1e-5, at(phase)))
        .unzip()
}

fn capture((time_s, values): (Vec<f64>, Vec<f64>), setup: &Setup) -> Result<Capture, Error> {
    Capture::from_samples(Some(&time_s), &values, setup)
}

/// ±40 V, which drives a triangle of 100 mT about zero.
fn square(phase: f64) -> f64 {
    if (phase + 0.25 + 1e-9).fract() < 0.5 { 40.0 } else { -40.0 }
}

fn triangle(duty: f64, phase: f64) -> f64 {
    0.2 * (phase.fract() / duty).min((1.0 - phase.fract()) / (1.0 - duty)) - 0.1
}

fn loss_of_triangle(duty: f32) -> f64 {
    loss_of_corners(&[(0.0, -0.1), (duty, 0.1)], 1e5)
}

#[track_caller]
fn assert_covered(capture: &Capture, truth_w_per_m3: f64) {
    let [_, _, _, low, high] = scored(capture, Some(0.0)).losses().map(f64::from);
    assert!((low..high).contains(&truth_w_per_m3), "{truth_w_per_m3} is outside {low} to {high}");
}

#[test]
fn a_burst_loses_its_share_of_the_steady_loss() {
    let burst = |periods, samples, is_on: fn(f64) -> bool| {
        let volts = scope(periods, samples, |phase| if is_on(phase + 1e-9) { square(phase) } else { 0.0 });
        loss(&capture(volts, &VOLTS).unwrap()) / loss_of_triangle(0.5)
    };
    assert_near(burst(13.0, 100.0, |phase| (5.0..8.0).contains(&phase)), 3.0 / 13.0, 0.03);
    assert_near(burst(48.0, 100.0, |phase| phase % 16.0 >= 14.0), 2.0 / 16.0, 0.03);
    assert_near(burst(90.0, 40.0, |phase| phase % 75.0 < 15.0), 0.2, 0.03);
    assert_near(burst(85.0, 40.0, |phase| (phase + 5.0) % 75.0 < 15.0), 0.2, 0.03);
}

#[test]
fn samples_that_are_averaged_across_an_edge_keep_the_tip() {
    for start in [0.0, 0.01, 0.03] {
        let mean = |phase: f64| (0..100).map(|n| square(start + phase + f64::from(n) / 1600.0)).sum::<f64>() / 100.0;
        assert_near(loss(&capture(scope(12.5, 16.0, mean), &VOLTS).unwrap()), loss_of_triangle(0.5), 0.03);
    }
}

#[test]
fn few_samples_at_the_same_phases_widen_the_fit_band() {
    let volts = |phase: f64| match phase.fract() {
        ..0.27 => 60.0,
        0.5..0.77 => -60.0,
        _ => 0.0,
    };
    let truth = loss_of_corners(&[(0.0, -0.081), (0.27, 0.081), (0.5, 0.081), (0.77, -0.081)], 1e5);
    let [coarse, fine] = [15.0, 1500.0].map(|samples| capture(scope(13.0, samples, volts), &VOLTS).unwrap());
    assert_covered(&coarse, truth);
    assert_near(loss(&fine), truth, 0.01);
    let reach = |capture| scored(capture, Some(0.0)).fit_high_w_per_m3 / scored(capture, Some(0.0)).loss_w_per_m3;
    assert!(reach(&coarse) > 1.2 && reach(&fine) < 1.1);
}

#[test]
fn a_beat_between_the_edges_and_the_samples_averages_out() {
    let volts = |phase: f64| if phase.fract() < 0.16 { 125.0 } else { -20.0 / 0.84 };
    assert_near(loss(&capture(scope(13.4, 53.077, volts), &VOLTS).unwrap()), loss_of_triangle(0.16), 0.04);
}

#[test]
fn a_hole_is_bridged_or_left_out_or_refused() {
    let without = |periods, missing: std::ops::Range<usize>, size: fn(f64) -> f64| {
        let (mut time_s, mut volts) = scope(periods, 200.0, |phase| size(phase) * square(phase));
        time_s.drain(missing.clone());
        volts.drain(missing);
        capture((time_s, volts), &VOLTS)
    };
    for missing in [310..311, 310..312, 310..470, 1200..1510] {
        let capture = without(9.0, missing.clone(), |_| 1.0).unwrap();
        assert_near(loss(&capture), loss_of_triangle(0.5), 0.01);
        assert_eq!(capture.report().has_holes, missing.len() > 2);
    }
    assert_refused(without(3.0, 230..580, |_| 1.0), "samples are missing from");
    assert_refused(without(12.0, 1400..1700, |phase| if phase < 8.0 { 1.0 } else { 0.0 }), "samples are missing");
}

#[test]
fn clipping_is_refused_but_an_ideal_source_is_not() {
    let mut random = Random(1);
    let clipped = scope(5.0, 200.0, |phase| (30.0 * (TAU * phase).sin() + 0.2 * random.normal()).clamp(-24.0, 24.0));
    assert_refused(capture(clipped, &VOLTS), "clipped: 4");
    let square_on_rails = scope(5.0, 200.0, |phase| if phase.fract() < 0.4 { 24.0 } else { -24.0 });
    assert_refused(capture(square_on_rails, &VOLTS), "clipped");
    let slow_edges = scope(5.0, 200.0, |phase| (1000.0 * triangle(0.5, phase)).clamp(-40.0, 40.0));
    assert!(capture(slow_edges, &VOLTS).is_ok());
}

#[test]
fn a_brief_rest_at_one_end_is_not_taken_for_symmetry() {
    let mut random = Random(1);
    let mut bias_a_per_m = |on: f64, pause: f64| {
        let volts = |phase: f64| match (phase + 0.3).fract() {
            at if at < on => 40.0,
            at if (on + pause..2.0 * on + pause).contains(&at) => -40.0,
            _ => 0.0,
        };
        let record = scope(5.0, 1000.3, |phase| volts(phase) + 0.2 * random.normal());
        scored(&capture(record, &VOLTS).unwrap(), None).bias_a_per_m.abs()
    };
    for on in [0.45, 0.46, 0.47, 0.48, 0.49] {
        assert!(bias_a_per_m(on, 0.0) > 10.0, "a forward converter at {on}");
        assert_eq!(bias_a_per_m(on, 0.5 - on), 0.0, "a bridge at {on}");
    }
}

#[test]
fn fast_ringing_on_a_current_is_not_flux() {
    let current = Setup { source: Source::Current { inductance_h: 1e-3, turns: 10.0, area_m2: 1e-4 }, ..VOLTS };
    let ringing = |cycles: f64, size: f64| {
        let ring = |since: f64| size * (TAU * cycles * since).sin() * (-0.6 * cycles * since).exp();
        let amperes = |phase: f64| triangle(0.3, phase) - ring(phase.fract()) + ring((phase + 0.7).fract());
        loss(&capture(scope(5.0, 5000.3, amperes), &current).unwrap())
    };
    for (cycles, size) in [(150.0, 0.02), (400.0, 0.005), (400.0, 0.03)] {
        assert_near(ringing(cycles, size), loss_of_triangle(0.3), 0.06);
    }
    // At 2 MHz it is the inductance itself that rings.
    assert!(ringing(20.0, 0.02) > 1.2 * loss_of_triangle(0.3));
}

#[test]
fn slopes_that_would_overflow_are_refused() {
    let whole = Setup { span: Span::Whole, ..FLUX };
    assert_refused(capture((vec![0.0, 1e-300], vec![-1e12, 1e14]), &whole), "no time passes");
    assert_refused(capture((vec![0.0, 1e-20, 1e-7], vec![-1e27, 1e29, 0.0]), &whole), "not a usable number");
}

#[test]
fn noise_alone_is_refused() {
    let mut random = Random(1);
    assert_refused(capture(scope(5.0, 200.0, |_| random.normal()), &VOLTS), "only noise");
}

#[test]
fn flat_levels_cannot_show_an_offset_in_little_more_than_a_period() {
    let volts = || scope(1.15, 200.0, |phase| 2.0 + square(phase + 0.85));
    assert_refused(capture(volts(), &VOLTS), "give the frequency");
    let given = Setup { frequency_hz: Some(1e5), ..VOLTS };
    assert_near(loss(&capture(volts(), &given).unwrap()), loss_of_triangle(0.5), 0.01);
}

#[test]
fn a_period_without_times_must_be_whole_and_keeps_its_tips() {
    let bare =
        |values: Vec<f64>, setup| Capture::from_samples(None, &values, &Setup { frequency_hz: Some(1e5), ..setup });
    assert_refused(bare(scope(1.5, 200.0, |phase| square(phase + 0.75)).1, VOLTS), "not one whole period");
    assert_near(loss(&bare(scope(1.0, 200.0, square).1, VOLTS).unwrap()), loss_of_triangle(0.5), 0.005);
    let flux_t = scope(1.0, 32.0, |phase| triangle(0.1, phase + 0.5 / 32.0)).1;
    assert_near(loss(&bare(flux_t, FLUX).unwrap()), loss_of_triangle(0.1), 0.01);
}

#[test]
fn noise_on_flux_is_not_taken_for_steep_slopes() {
    let mut random = Random(1);
    for (samples, span) in [(100.0, Span::Auto), (5000.0, Span::Auto), (5000.0, Span::Whole)] {
        let noisy = scope(40.0, samples, |phase| triangle(0.3, phase) + 0.002 * random.normal());
        assert_near(loss(&capture(noisy, &Setup { span, ..FLUX }).unwrap()), loss_of_triangle(0.3), 0.04);
        let mut probe = 0.0;
        let slow_noise = scope(40.0, samples, |phase| {
            probe += (500.0 / samples).min(1.0) * (random.normal() - probe);
            triangle(0.3, phase) + 0.002 * (samples / 500.0).sqrt() * probe
        });
        assert_near(loss(&capture(slow_noise, &Setup { span, ..FLUX }).unwrap()), loss_of_triangle(0.3), 0.07);
        let stairs = scope(40.0, samples, |phase| (500.0 * triangle(0.3, phase)).round() / 500.0);
        assert_near(loss(&capture(stairs, &Setup { span, ..FLUX }).unwrap()), loss_of_triangle(0.3), 0.04);
    }
}

#[test]
fn a_simulators_few_points_on_a_curve_widen_the_fit_band() {
    let at = |n: u32| (f64::from(n) + 0.3 * f64::from(n % 2)) / 8.0;
    let sparse = (0..81).map(|n| (1e-5 * at(n), 60.0 * (TAU * at(n)).sin())).unzip();
    let dense = capture(scope(10.0, 1000.0, |phase| 60.0 * (TAU * phase).sin()), &VOLTS).unwrap();
    assert_covered(&capture(sparse, &VOLTS).unwrap(), loss(&dense));
}

#[test]
fn spread_spectrum_scores_as_its_cycles() {
    let mut random = Random(1);
    let lengths: Vec<f64> = (0..300).map(|_| random.between(0.8, 1.2)).collect();
    let segments: Vec<_> =
        lengths.iter().flat_map(|by| [(2e-6 * by, 60.0), (6e-6 * by, -40.0), (2e-6 * by, 60.0)]).collect();
    let energy = |&by: &f64| by * loss_of_corners(&[(0.0, -0.12 * by as f32), (0.4, 0.12 * by as f32)], 1e5 / by);
    let truth = lengths.iter().map(energy).sum::<f64>() / lengths.iter().sum::<f64>();
    assert_near(loss(&simulated(&segments, &VOLTS).unwrap()), truth, 0.04);
    assert_near(truth, loss_of_pwm(1.0), 0.05);
}

#[test]
fn ringing_adds_loss_on_every_path() {
    let ring = |since: f64| (TAU * 12.0 * since).sin() * (-5.0 * since).exp();
    let flyback = |size: f64| {
        let volts = move |phase: f64| match phase.fract() {
            ..0.15 => 100.0,
            ..0.45 => -50.0,
            late => -size * (ring(late - 0.45 + 1e-4) - ring(late - 0.45)) * 1e4 / (TAU * 12.0),
        };
        capture(scope(5.0, 1000.0, volts), &VOLTS).unwrap()
    };
    let bridge = |size: f64| {
        let volts = move |phase: f64| square(phase) * (1.0 + size * ring((phase + 0.25) % 0.5));
        capture(scope(2.5, 1000.0, volts), &VOLTS).unwrap()
    };
    for path in [Path::default(), Path::Fast, Path::Compact] {
        let score = |capture: &Capture| capture.score(&n87(), 60.0, Some(0.0), Options { path, ..Options::default() });
        for [clean, ringing] in [[0.0, 50.0].map(flyback), [0.0, 1.5].map(bridge)] {
            assert_near(ringing.report().frequency_hz, 1e5, 0.005);
            let [clean, ringing] = [&clean, &ringing].map(|capture| score(capture).unwrap());
            assert!((1.0..2.5).contains(&(ringing.loss_w_per_m3 / clean.loss_w_per_m3)), "{clean:?} {ringing:?}");
        }
    }
}
