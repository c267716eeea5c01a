//! The loss of a record: its DC flux, its range and its history.

use std::f64::consts::{PI, TAU};

use cahr_core::{Corners, Error, OperatingPoint, Options, Reason, Workspace};
use cahr_design::capture::{Capture, Setup, Source, Span};

use crate::{FLUX, Segments, VOLTS, assert_near, loss, loss_of_corners, loss_of_pwm, n87, pwm, scored, simulated};

fn emptying(size: f64) -> Segments {
    [(3e-6, 60.0 * size), (4.5e-6, -40.0 * size), (2.5e-6, 0.0)].repeat(8)
}

/// Half a line cycle of a boost in continuous conduction: the flux density at the start of each period, and its duty.
fn boost() -> impl Iterator<Item = (f64, f64)> {
    (0..=400).map(|n| (PI * f64::from(n) / 400.0).sin()).map(|line| (0.2 * line, 1.0 - 0.5 * line.max(0.01)))
}

/// Its corners, and the mean of its periods' losses, each about its own mean.
fn boost_flux() -> (Vec<f64>, Vec<f64>, f64) {
    let (mut time_s, mut flux_t, mut sum) = (Vec::new(), Vec::new(), 0.0);
    for (n, (start_t, duty)) in boost().enumerate() {
        let top_t = start_t + 0.3 * duty * (1.0 - duty);
        time_s.extend([n as f64 * 1e-5, (n as f64 + duty) * 1e-5]);
        flux_t.extend([start_t, top_t]);
        sum += loss_of_corners(&[(0.0, start_t as f32), (duty as f32, top_t as f32)], 1e5);
    }
    (time_s, flux_t, sum / 401.0)
}

#[test]
fn steady_periods_score_as_their_waveform() {
    assert_near(loss(&simulated(&pwm(1.0).repeat(8), &VOLTS).unwrap()), loss_of_pwm(1.0), 0.002);
}

#[test]
fn an_unknown_bias_raises_the_band_unless_the_drive_is_symmetric() {
    let capture = simulated(&pwm(0.5).repeat(8), &VOLTS).unwrap();
    let [unknown, none, usual] = [None, Some(0.0), Some(30.0)].map(|bias| scored(&capture, bias));
    assert_eq!(unknown.loss_w_per_m3, none.loss_w_per_m3);
    assert!(unknown.estimated_because.contains(Reason::Bias) && none.estimated_because.is_empty());
    assert!(none.fit_high_w_per_m3 < usual.loss_w_per_m3 && usual.loss_w_per_m3 < unknown.loss_high_w_per_m3);
    let strictly = capture.score(&n87(), 60.0, None, Options { measured_only: true, ..Options::default() });
    assert!(matches!(strictly, Err(Error::Estimated { .. })));

    let bridge = simulated(&[(3e-6, 40.0), (2e-6, 0.0), (3e-6, -40.0), (2e-6, 0.0)].repeat(8), &VOLTS).unwrap();
    assert_eq!(scored(&bridge, None), scored(&bridge, Some(0.0)));
}

#[test]
fn flux_that_rests_at_one_end_starts_from_zero_there() {
    let from_zero = loss_of_corners(&[(0.0, 0.0), (0.3, 0.18), (0.75, 0.0)], 1e5);
    for sign in [1.0, -1.0] {
        let capture = simulated(&emptying(sign), &VOLTS).unwrap();
        let answer = scored(&capture, None);
        assert_near(answer.loss_w_per_m3.into(), from_zero, 0.01);
        assert!(answer.bias_a_per_m.abs() > 5.0 && f64::from(answer.fit_low_w_per_m3) < loss(&capture));
        // Half of this swing is far from saturation.
        let saturating = simulated(&emptying(2.7 * sign), &VOLTS).unwrap();
        for bias in [None, Some(0.0)] {
            assert!(matches!(saturating.score(&n87(), 60.0, bias, Options::default()), Err(Error::Saturated(_))));
        }
    }
}

#[test]
fn each_cycle_of_a_line_has_its_own_bias_from_a_current_or_from_volts() {
    let (time_s, flux_t, truth) = boost_flux();
    let amperes: Vec<f64> = flux_t.iter().map(|flux_t| flux_t * 1e-3 / 2e-4).collect();
    let inductor = Setup::new(Source::Current { inductance_h: 2e-4, turns: 10.0, area_m2: 1e-4 });
    let current = scored(&Capture::from_samples(Some(&time_s), &amperes, &inductor).unwrap(), None);
    // The slow loop adds a little to the cycles.
    assert!((0.98..1.1).contains(&(f64::from(current.loss_w_per_m3) / truth)), "{current:?} {truth}");

    for sign in [1e-3, -1e-3] {
        let segment = |(t, b): (&[f64], &[f64])| (t[1] - t[0], sign * (b[1] - b[0]) / (t[1] - t[0]));
        let segments: Segments = time_s.windows(2).zip(flux_t.windows(2)).map(segment).collect();
        let volts = simulated(&segments, &VOLTS).unwrap();
        for bias in [Some(current.bias_a_per_m), None] {
            assert_near(scored(&volts, bias).loss_w_per_m3.into(), current.loss_w_per_m3.into(), 0.03);
        }
        assert!(loss(&volts) < 0.8 * truth);
    }
}

#[test]
fn a_mean_current_that_the_volts_hide_follows_the_line() {
    let cycle = |(_, duty): (f64, f64)| [(1e-5 * duty, 30.0 * (1.0 - duty)), (1e-5 * (1.0 - duty), -30.0 * duty)];
    let volts = simulated(&boost().flat_map(cycle).collect::<Segments>(), &VOLTS).unwrap();
    let (time_s, flux_t, truth) = boost_flux();
    let mean_a_per_m = scored(&Capture::from_samples(Some(&time_s), &flux_t, &FLUX).unwrap(), None).bias_a_per_m;
    assert_near(scored(&volts, Some(mean_a_per_m)).loss_w_per_m3.into(), truth, 0.05);
    let unknown = scored(&volts, None);
    assert!(f64::from(unknown.loss_w_per_m3) < 0.8 * truth && f64::from(unknown.loss_high_w_per_m3) > truth);
}

#[test]
fn nested_loops_score_as_the_model_scores_them_in_one_period() {
    let corners = [(0.0, -0.1), (0.2, 0.06), (0.25, 0.02), (0.35, 0.1), (0.6, -0.05), (0.7, 0.01), (1.0, -0.1)];
    let (time_s, flux_t): (Vec<f64>, Vec<f64>) = corners.iter().map(|&(at, flux)| (2e-5 * at, flux)).unzip();
    let capture = Capture::from_samples(Some(&time_s), &flux_t, &Setup { span: Span::Whole, ..FLUX }).unwrap();
    assert_near(loss(&capture), loss_of_corners(&corners.map(|(at, flux)| (at as f32, flux as f32)), 5e4), 0.05);
}

#[test]
fn equal_cycles_on_a_slow_swing_are_not_steady() {
    let flux = |n: u32| 0.15 * (TAU * f64::from(n) / 400.0).sin() + if n.is_multiple_of(2) { 0.04 } else { -0.04 };
    let (time_s, flux_t): (Vec<f64>, Vec<f64>) =
        (0..=1200).map(|n| (5e-6 * f64::from(n / 2 * 2) + 3e-6 * f64::from(n % 2), flux(n))).unzip();
    let capture = Capture::from_samples(Some(&time_s), &flux_t, &FLUX).unwrap();
    assert!(capture.report().cycle_by_cycle);
    assert!(loss(&capture) > 1.2 * loss_of_corners(&[(0.0, -0.04), (0.3, 0.04)], 1e5));
}

#[test]
fn the_history_shows_when_the_loss_falls_and_averages_to_it() {
    let sizes = (0..20_000).map(|n| if n < 5000 { 1.0 } else { 0.5 });
    let centred = |size: f64| [(2e-6, 60.0 * size), (6e-6, -40.0 * size), (2e-6, 60.0 * size)];
    let whole = Setup { span: Span::Whole, ..VOLTS };
    let step = simulated(&sizes.flat_map(centred).collect::<Vec<_>>(), &whole).unwrap();
    let steady = simulated(&pwm(1.0).repeat(9), &VOLTS).unwrap();
    for (capture, ends) in [(step, [1.0, 0.5]), (steady, [1.0, 1.0])] {
        let slices = capture.history(&n87(), 60.0, Some(0.0), Options::default()).unwrap().slices;
        let losses: Vec<f64> = slices.iter().map(|slice| slice.loss_w_per_m3.into()).collect();
        assert_near(losses.iter().sum::<f64>() / losses.len() as f64, loss(&capture), 1e-3);
        assert_near(losses[losses.len() / 5], loss_of_pwm(ends[0]), 0.04);
        assert_near(losses[losses.len() / 2], loss_of_pwm(ends[1]), 0.04);
    }
}

#[test]
fn other_turns_give_what_reading_with_them_gives() {
    let source = Source::Voltage { turns: 13.0, area_m2: 0.97e-4 };
    let (read, moved) = (simulated(&emptying(1.0), &Setup::new(source)), simulated(&emptying(1.0), &VOLTS));
    assert_eq!(read.unwrap(), moved.unwrap().with_source(source));
}

#[test]
fn a_changing_record_is_refused_where_a_period_would_be() {
    let line = |size: f64| (0..300).flat_map(move |n| pwm(size * (PI * (f64::from(n) + 0.5) / 300.0).sin()));
    let score = |size, celsius| {
        simulated(&line(size).collect::<Segments>(), &VOLTS).unwrap().score(&n87(), celsius, None, Options::default())
    };
    assert!(score(1.0, 60.0).is_ok());
    assert!(matches!(score(2.0, 60.0), Err(Error::Saturated(_))));
    assert!(matches!(score(0.2, 160.0), Err(Error::OutOfRange(_))));
    // Too few turns are not blamed on millitesla.
    assert!(matches!(score(100.0, 60.0), Err(Error::Invalid(_))));
}

#[test]
fn a_version_1_file_scores_steady_periods_and_no_others() {
    let model = cahr_core::Model::from_bytes(&include_bytes!("../../../tests/vectors/version-1.cahr")[..]).unwrap();
    let options = Options { extrapolate: true, ..Options::default() };
    let score = |segments: &[(f64, f64)]| simulated(segments, &VOLTS).unwrap().score(&model, 60.0, None, options);
    let period = Corners(&[(0.0, -0.0675), (0.3, 0.1125), (0.75, -0.0675)]);
    let direct = model.predict(&mut Workspace::new(), &period, OperatingPoint::new(1e5, 60.0), options).unwrap();
    assert_near(score(&emptying(1.0)).unwrap().loss_w_per_m3.into(), direct.loss_w_per_m3.into(), 0.02);
    assert_eq!(score(&[pwm(1.0).repeat(4), vec![(1e-4, 0.0)]].concat().repeat(3)), Err(Error::NeedsRetraining));
}

#[test]
fn a_stated_bias_of_zero_replaces_a_recorded_one() {
    let about = |mean_t: f64| {
        let flux_t: Vec<f64> = (0..256).map(|at| mean_t + 0.1 * (TAU * f64::from(at) / 256.0).sin()).collect();
        Capture::from_samples(None, &flux_t, &Setup { frequency_hz: Some(1e5), ..FLUX }).unwrap()
    };
    let [recorded, stated, centred] =
        [(0.1, None), (0.1, Some(0.0)), (0.0, None)].map(|(mean_t, bias)| scored(&about(mean_t), bias));
    assert_near(stated.loss_w_per_m3.into(), centred.loss_w_per_m3.into(), 1e-3);
    assert!(recorded.loss_w_per_m3 > 1.2 * stated.loss_w_per_m3);
    assert_eq!(stated.saturation_margin, recorded.saturation_margin);
}
