extern crate std;

use super::*;
use crate::compact::words;
use crate::range::Interval;
use crate::{Compact, Error, Evidence, FormatError, Model, OperatingPoint, Options, Path, Quantity, Reason};
use crate::{SAMPLES, Shape, Violation, Waveform, Workspace, materials};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::vec::Vec;

const STATE: CoreState = CoreState::at(50.0);

/// Ten turns on 1 cm², so that 1 mV·s is 1 T.
fn estimator() -> Estimator {
    Estimator::new(materials::N87.load().unwrap(), Core::new(10.0, 1e-4, 1e-5).unwrap())
}

fn segments(period: &[(f32, f32)]) -> Result<Estimate, Error> {
    estimator().segments(&mut Workspace::new(), &to_segments(period), STATE)
}

fn to_segments(period: &[(f32, f32)]) -> Vec<Segment> {
    period.iter().map(|&(duration_s, volts)| Segment::new(duration_s, volts)).collect()
}

fn compact_estimator() -> CompactEstimator<'static> {
    CompactEstimator::new(materials::compact::N87, estimator().core)
}

fn compact(period: &[(f32, f32)], state: CoreState) -> Result<Estimate, Error> {
    compact_estimator().segments(&to_segments(period), state)
}

/// 100 mT at 100 kHz.
const SQUARE: [(f32, f32); 2] = [(5e-6, 40.0), (5e-6, -40.0)];

#[track_caller]
fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found / expected - 1.0).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
fn assert_covers(estimate: &Estimate, loss_w: f32) {
    assert!((estimate.fit_low_w..=estimate.fit_high_w).contains(&loss_w), "{estimate:?} misses {loss_w}");
}

/// 100 mT at 100 kHz.
fn triangle_w(duty: f32) -> f32 {
    let (shape, point) = (Shape::Triangle { peak_t: 0.1, duty }, OperatingPoint::new(1e5, STATE.temperature_c));
    estimator().model.predict(&mut Workspace::new(), &shape, point, Options::FAST).unwrap().loss_w_per_m3 * 1e-5
}

fn pulse(count: usize, high: usize) -> Vec<f32> {
    let duty = high as f32 / count as f32;
    (0..count).map(|at| if at < high { 20.0 / duty } else { -20.0 / (1.0 - duty) }).collect()
}

fn invalid<T: core::fmt::Debug>(result: Result<T, Error>) -> Violation {
    match result {
        Err(Error::Invalid(violation)) => violation,
        other => panic!("{other:?}"),
    }
}

#[test]
fn segments_give_the_textbook_shape() {
    let estimate = segments(&[(2e-6, 100.0), (0.0, 7.0), (8e-6, -25.0)]).unwrap();
    assert!((estimate.loss_w / triangle_w(0.2) - 1.0).abs() < 1e-3);
    assert!((estimate.prediction.peak_flux_t - 0.1).abs() < 1e-6);
    assert!((estimate.prediction.frequency_hz - 1e5).abs() < 0.1);
    assert!(estimate.loss_low_w < estimate.loss_w && estimate.loss_w < estimate.loss_high_w);
}

#[test]
fn the_compact_model_alone_is_the_one_in_the_file() {
    let whole = Estimator { options: Options::COMPACT, ..estimator() };
    let (period, state) = (to_segments(&[(2e-6, 60.0), (3e-6, 0.0), (4e-6, -30.5)]), STATE.with_bias(15.0));
    let expected = compact_estimator().segments(&period, state).unwrap();
    assert_eq!(whole.segments(&mut Workspace::new(), &period, state), Ok(expected));
    let flux = Winding::new(10.0, 1e-4).unwrap().segments(&period).unwrap();
    let point = OperatingPoint::new(flux.frequency_hz(), STATE.temperature_c).with_bias(15.0);
    assert_eq!(materials::compact::find("n87").unwrap().predict(&flux, point, whole.options), Ok(expected.prediction));

    let mut words = words::encode(materials::compact::N87.table());
    let loaded = CompactEstimator::new(Compact::from_words(&words).unwrap(), whole.core);
    assert_eq!(loaded.segments(&period, state), Ok(expected));
    assert!(matches!(Compact::from_words(&words[..100]), Err(FormatError::Truncated { .. })));
    assert_eq!(Compact::from_words(&words[1..]).err(), Some(FormatError::Foreign));
    words[500] ^= 1;
    assert_eq!(Compact::from_words(&words).err(), Some(FormatError::Corrupt));
}

#[test]
fn an_idle_core_loses_nothing_on_any_path_or_version() {
    let version_1 = Model::from_bytes(&include_bytes!("../../../tests/vectors/version-1.cahr")[..]).unwrap();
    let estimators = [Path::Full, Path::Fast, Path::Compact]
        .map(|path| Estimator { options: Options { path, ..Options::FAST }, ..estimator() });
    let workspace = &mut Workspace::new();
    for estimator in estimators.iter().chain([&Estimator::new(version_1, estimator().core)]) {
        for period in [&[(0.0, 48.0), (5e-6, 0.0), (0.0, -48.0)][..], &[(0.1, 0.0)], &[(0.0, 1.0), (0.0, -1.0)]] {
            workspace.flux_t().unwrap().fill(f32::NAN);
            let estimate = estimator.segments(workspace, &to_segments(period), STATE).unwrap();
            assert_eq!((estimate.loss_w, estimate.loss_high_w), (0.0, 0.0));
        }
        assert_eq!(estimator.voltage_samples(workspace, &[0.0; 64], 1e5, STATE).unwrap().loss_w, 0.0);
    }
    let noise: Vec<_> = (0..64).map(|at| ((at * at * 7) % 11) as f32 * 0.02 - 0.07).collect();
    assert!(estimator().voltage_samples(workspace, &noise, 1e5, STATE).unwrap().loss_w < 1e-4);
    assert!(matches!(compact(&[(1e-5, 0.0)], CoreState::at(330.0)), Err(Error::UnitSlip(..))));
}

#[test]
fn a_soft_start_is_answered_from_the_first_nanosecond() {
    let mut before_w = 0.0;
    for on_s in (0..36).map(|step| 1e-9 * libm::powf(1.25, step as f32)) {
        let bridge = [(on_s, 48.0), (5e-6 - on_s, 0.0), (on_s, -48.0), (5e-6 - on_s, 0.0)];
        let estimate = compact(&bridge, CoreState::at(-40.0)).unwrap();
        assert!(estimate.loss_w > before_w && estimate.evidence() == Evidence::Estimated, "{on_s}");
        assert_near(segments(&bridge).unwrap().loss_w, compact(&bridge, STATE).unwrap().loss_w, 0.4);
        before_w = estimate.loss_w;
    }
    let fault = compact(&[(5e-9, 4e4), (9.995e-6, -20.0)], STATE);
    assert!(matches!(fault, Err(Error::OutOfRange(Violation { quantity: Quantity::Sharpness, .. }))));
}

#[test]
fn a_burst_agrees_with_its_cycles_written_out() {
    let running_w = compact(&SQUARE, STATE).unwrap().loss_w;
    for (cycles, rest_s) in [(1, 20e-6), (3, 100e-6), (1, 1e-3), (8, 0.5)] {
        let share = cycles as f32 * 1e-5 / (cycles as f32 * 1e-5 + rest_s);
        let burst = compact(&SQUARE, STATE.in_bursts(share)).unwrap();
        assert_near(burst.loss_w, running_w * share, 1e-6);
        assert!(burst.prediction.estimated_because.contains(Reason::Shape));
        let mut period = SQUARE.repeat(cycles);
        period.push((rest_s, 0.0));
        let written_out = compact(&period, STATE).unwrap();
        assert_covers(&burst, written_out.loss_w);
        assert_near(written_out.prediction.frequency_hz, share * 1e5 / cycles as f32, 1e-5);
    }
    assert_eq!(compact(&SQUARE, STATE.in_bursts(0.0)).unwrap().loss_w, 0.0);
    let strict = Options { measured_only: true, ..Options::COMPACT };
    let strict = CompactEstimator { options: strict, ..compact_estimator() };
    assert!(matches!(strict.segments(&to_segments(&SQUARE), STATE.in_bursts(0.5)), Err(Error::Estimated { .. })));
}

#[test]
fn steps_of_the_duty_add_up_to_the_period_that_they_close() {
    for (long_s, short_s) in [(3e-6, 2.8e-6), (3e-6, 2e-6), (4e-6, 1e-6), (4e-6, 0.0)] {
        let bridge = |up_s: f32, down_s: f32| [(up_s, 48.0), (5e-6 - up_s, 0.0), (down_s, -48.0), (5e-6 - down_s, 0.0)];
        // A long rise, a short fall and rise, and a long fall make one large loop and one small one.
        let (there, back) = (bridge(long_s, short_s), bridge(short_s, long_s));
        let closed_w = compact(&[there, back].concat(), STATE).unwrap().loss_w;
        for estimate in [compact(&there, STATE), compact(&back, STATE), segments(&there)].map(Result::unwrap) {
            assert_near(estimate.loss_w, closed_w, 0.25);
            assert_covers(&estimate, closed_w);
            assert_near(estimate.prediction.peak_flux_t, 24e3 * long_s, 0.04);
            assert_eq!(estimate.evidence(), Evidence::Estimated);
        }
    }
    assert!(matches!(compact(&[(3e-5, 40.0)], STATE), Err(Error::Saturated(_))));
}

#[test]
fn a_lone_stroke_loses_what_it_does_with_its_return() {
    for (on_s, volts) in [(4e-6, 25.0), (1e-6, 48.0), (0.5e-6, 100.0), (0.25e-6, 200.0)] {
        let lone = compact(&[(on_s, volts), (5.0 * on_s, 0.0)], STATE).unwrap();
        let both = compact(&[(on_s, volts), (5.0 * on_s, 0.0), (on_s, -volts), (5.0 * on_s, 0.0)], STATE).unwrap();
        assert_near(lone.loss_w, both.loss_w, 0.6);
        assert_covers(&lone, both.loss_w);
    }
}

#[test]
fn flux_samples_may_walk_or_be_idle() {
    let estimate = |flux_t: &[f32]| estimator().flux_samples(&mut Workspace::new(), flux_t, 1e5, STATE);
    for (on, count) in [(0.5075, 256), (0.525, 256), (0.6, 100), (0.6, 1500)] {
        let mut flux_t = [0.0; 1500];
        let flux_t = &mut flux_t[..count];
        for (index, sample) in flux_t.iter_mut().enumerate() {
            let phase = index as f32 / count as f32;
            *sample = 0.4 * (phase.min(2.0 * on - phase) - (2.0 * on - on * on - 0.5));
        }
        let expected_w = segments(&[(on * 1e-5, 40.0), ((1.0 - on) * 1e-5, -40.0)]).unwrap().loss_w;
        assert_near(estimate(flux_t).unwrap().loss_w, expected_w, 0.1);
        let point = crate::OperatingPoint::new(1e5, 25.0);
        let plain = estimator().model.predict(&mut Workspace::new(), &*flux_t, point, Options::FAST);
        assert!(on < 0.52 || matches!(plain, Err(Error::Imbalance(_))), "{plain:?}");
    }
    let noise: [f32; 256] = core::array::from_fn(|index| 1e-5 * libm::sinf((index * index) as f32));
    assert!([32, 256].iter().all(|&count| estimate(&noise[..count]).unwrap().loss_w < 1e-6));
    assert!(estimate(&[f32::NAN; 64]).is_err());
}

#[test]
fn a_long_rest_need_not_be_exactly_zero_volts_and_may_follow_many_cycles() {
    let rested_w = |volts| compact(&[(3e-6, 48.0), (6e-6, -24.0), (1e-3, volts)], STATE).unwrap().loss_w;
    assert_near(rested_w(1e-4), rested_w(0.0), 0.01);
    let mut burst = [Segment::new(1e-6, 60.0); 81];
    burst.iter_mut().skip(1).step_by(2).for_each(|segment| segment.volts = -60.0);
    burst[80] = Segment::new(1e-3, 0.0);
    let running_w = compact(&[(1e-6, 60.0), (1e-6, -60.0)], STATE).unwrap().loss_w;
    assert_near(compact_estimator().segments(&burst, STATE).unwrap().loss_w, running_w * 80.0 / 1080.0, 0.3);
}

#[test]
fn the_loss_does_not_jump_where_an_offset_becomes_a_step() {
    assert_near(segments(&[(5e-6, 40.9), (5e-6, -39.1)]).unwrap().loss_w, triangle_w(0.5), 1e-3);
    let loss_w = |step: u16| compact(&[(2e-6, 80.0 + f32::from(step) * 0.1), (8e-6, -20.0)], STATE).unwrap().loss_w;
    (0..400).for_each(|step| assert_near(loss_w(step + 1), loss_w(step), 0.004));
    let unsteady = to_segments(&[(5e-6, 41.1), (5e-6, -38.9)]);
    assert!(matches!(Winding::new(10.0, 1e-4).unwrap().segments(&unsteady), Err(Error::Imbalance(_))));
}

#[test]
fn extrapolating_the_temperature_leaves_the_other_guards_on() {
    let (arctic, lenient) =
        (CoreState::at(-55.0), CompactEstimator { extrapolate_temperature: true, ..compact_estimator() });
    let refused = |result: Result<Estimate, Error>| match result {
        Err(Error::OutOfRange(violation)) => violation.quantity,
        other => panic!("{other:?}"),
    };
    assert_eq!(refused(compact(&SQUARE, arctic)), Quantity::Temperature);
    let answer = |period: &[(f32, f32)]| lenient.segments(&to_segments(period), arctic);
    assert_eq!(answer(&SQUARE).unwrap().evidence(), Evidence::Extrapolated);
    assert_eq!(refused(answer(&[(5e-8, 40.0), (5e-8, -40.0)])), Quantity::Frequency);
    assert_eq!(refused(answer(&[(5e-9, 4e4), (9.995e-6, -20.0)])), Quantity::Sharpness);
}

#[test]
fn a_current_sets_the_bias_through_a_gap_or_an_inductance() {
    let (core, curve) = (estimator().core, materials::compact::N87.magnetisation(STATE.temperature_c));
    let field = |core: Core, current_a| core.bias_a_per_m(current_a, curve);
    assert_near(field(core, 0.2).unwrap(), 10.0 * 0.2 / 0.1, 1e-5);
    for current_a in [0.01, -3.0, 12.0, 40.0] {
        let field_a_per_m = field(core.with_gap(5e-4).unwrap(), current_a).unwrap();
        let gap_ampere_turns = curve.flux_t(field_a_per_m) * 5e-4 / crate::Magnetisation::MU_0;
        assert_near(field_a_per_m * 0.1 + gap_ampere_turns, 10.0 * current_a, 1e-5);
    }
    let choke = CompactEstimator { core: core.with_inductance(50e-6).unwrap(), ..compact_estimator() };
    let loaded = |current_a| choke.segments(&to_segments(&SQUARE), STATE.with_current(current_a));
    assert_near(curve.flux_t(loaded(3.0).unwrap().prediction.bias_a_per_m), 0.15, 1e-4);
    assert!(loaded(3.0).unwrap().loss_w > loaded(0.0).unwrap().loss_w);
    assert!(matches!(loaded(8.0), Err(Error::Saturated(_))) && matches!(loaded(-80.0), Err(Error::Saturated(_))));
}

#[test]
fn the_observer_follows_the_exponential_at_any_step() {
    for steps in [1, 7, 60, 3_000_000] {
        let mut observer = ThermalObserver::new(20.0, 300.0, 80.0).unwrap();
        (0..steps).for_each(|_| _ = observer.update(1.0, 80.0, 300.0 / steps as f32).unwrap());
        assert_near(observer.temperature_c() - 80.0, 20.0 * (1.0 - libm::expf(-1.0)), 1e-4);
        let before = observer;
        assert!(observer.update(f32::NAN, 25.0, 1.0).is_err() && observer == before);
    }
    assert_near(still_air_resistance_k_per_w(10e-6), 53.0 * libm::powf(10.0, -0.54), 1e-5);
}

#[test]
fn nonsense_is_named() {
    assert_eq!(invalid(segments(&[])).quantity, Quantity::Segments);
    assert_eq!(invalid(segments(&[(-5e-6, 40.0), (5e-6, 40.0)])).quantity, Quantity::Duration);
    assert_eq!(invalid(segments(&[(5e-6, 4e4), (5e-6, -4e4)])).quantity, Quantity::PeakFlux);
    assert_eq!(segments(&[(5e-6, f32::NAN), (5e-6, 1.0)]), Err(Error::NotFinite(Quantity::Voltage)));
    assert_eq!(invalid(compact(&SQUARE, STATE.in_bursts(20.0))).quantity, Quantity::RunningShare);
    assert_eq!(compact(&SQUARE, STATE.with_current(f32::NAN)), Err(Error::NotFinite(Quantity::Current)));
    assert_eq!(invalid(estimator().core.with_inductance(33.0)).quantity, Quantity::Inductance);
    assert_eq!(invalid(estimator().core.with_gap(0.5)).quantity, Quantity::Gap);
    assert_eq!(invalid(ThermalObserver::new(20.0, 0.0, 25.0)).quantity, Quantity::TimeConstant);
    assert_eq!(invalid(ThermalObserver::new(20.0, 60.0, 298.0)).quantity, Quantity::Temperature);
    assert_eq!(invalid(Core::new(0.0, 1e-4, 1e-5)).quantity, Quantity::Turns);
    assert_eq!(invalid(Core::new(10.0, 32.6, 1e-5)).quantity, Quantity::Area);
    assert_eq!(invalid(Core::new(10.0, 5e-6, 0.05)).quantity, Quantity::Volume);
}

#[test]
fn voltage_samples_must_resolve_the_pulse() {
    let estimate = |volts: &[f32]| estimator().voltage_samples(&mut Workspace::new(), volts, 1e5, STATE);
    for (count, high) in [(32, 16), (80, 16), (5000, 1000), (MAX_STEPS, MAX_STEPS / 4)] {
        let expected_w = triangle_w(high as f32 / count as f32);
        assert!((estimate(&pulse(count, high)).unwrap().loss_w / expected_w - 1.0).abs() < 5e-3, "{count}");
    }
    assert_eq!(invalid(estimate(&pulse(30, 15))).min, 32.0);
    assert_eq!(invalid(estimate(&pulse(40, 8))).min, 80.0);
}

#[test]
fn flux_samples_must_resolve_the_ramp() {
    let estimate = |count: usize, duty: f32| {
        let ramps = (0..count).map(|at| at as f32 / count as f32).map(|t| (t / duty).min((1.0 - t) / (1.0 - duty)));
        let flux_t: Vec<_> = ramps.map(|share| 0.2 * share - 0.1).collect();
        estimator().flux_samples(&mut Workspace::new(), &flux_t, 1e5, STATE)
    };
    assert!((estimate(32, 0.25).unwrap().loss_w / triangle_w(0.25) - 1.0).abs() < 1e-3);
    assert_eq!(invalid(estimate(16, 0.5)).min, 32.0);
    assert_eq!(invalid(estimate(32, 0.125)).min, 64.0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_period_below_saturation_is_answered_whichever_way_it_is_wound(
        steps in prop::collection::vec((2e-6..4e-6_f32, prop_oneof![Just(0.0), -12.0..12.0_f32]), 1..7),
        temperature_c in -40.0..140.0_f32,
    ) {
        let state = CoreState::at(temperature_c);
        let estimate = compact(&steps, state).unwrap();
        prop_assert!(0.0 <= estimate.loss_low_w && estimate.loss_low_w <= estimate.loss_w);
        prop_assert!(estimate.loss_w <= estimate.loss_high_w && estimate.loss_high_w < 100.0);
        let reversed: Vec<_> = steps.iter().map(|&(duration_s, volts)| (duration_s, -volts)).collect();
        let other_w = compact(&reversed, state).unwrap().loss_w;
        prop_assert!((estimate.fit_low_w..=estimate.fit_high_w).contains(&other_w));
    }

    #[test]
    fn flux_from_volts_fills_the_period_around_zero(steps in prop::collection::vec((1e-7..1e-6_f32, -50.0..50.0_f32), 1..8)) {
        let mut period: Vec<_> = steps.iter().map(|&(duration_s, volts)| Segment::new(duration_s, volts)).collect();
        let net: f32 = steps.iter().map(|(duration_s, volts)| duration_s * volts).sum();
        period.push(Segment::new(2e-6, -1.03 * net / 2e-6));
        let flux = Winding::new(10.0, 1e-4).unwrap().segments(&period).unwrap();
        let (mut flux_t, peak_t) = ([f32::NAN; SAMPLES], flux.peak_t().unwrap());
        flux.render(&mut flux_t).unwrap();
        prop_assert!((flux_t.iter().sum::<f32>() / SAMPLES as f32).abs() < 1e-3 * peak_t);
        prop_assert!((flux.corners().last().unwrap().1 - flux_t[0]).abs() < 1e-4 * peak_t);
        prop_assert!((Interval::spanning(flux_t).unwrap().width() / (2.0 * peak_t) - 1.0).abs() < 0.06);
    }
}
