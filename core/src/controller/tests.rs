extern crate std;

use super::*;
use crate::{SAMPLES, Shape, Violation, materials};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::vec::Vec;

const STATE: CoreState = CoreState::at(50.0);

/// Ten turns on 1 cm², so that 1 mV·s is 1 T.
fn estimator() -> Estimator {
    Estimator::new(materials::N87.load().unwrap(), Core::new(10.0, 1e-4, 1e-5).unwrap())
}

fn segments(period: &[(f32, f32)]) -> Result<Estimate, Error> {
    let period: Vec<_> = period.iter().map(|&(duration_s, volts)| Segment::new(duration_s, volts)).collect();
    estimator().segments(&mut Workspace::new(), &period, STATE)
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
fn a_small_imbalance_is_removed_and_a_large_one_refused() {
    let offset = segments(&[(5e-6, 40.9), (5e-6, -39.1)]).unwrap();
    assert!((offset.loss_w / triangle_w(0.5) - 1.0).abs() < 1e-3);
    assert!(matches!(segments(&[(5e-6, 41.1), (5e-6, -38.9)]), Err(Error::Imbalance(_))));
    assert!(matches!(segments(&[(5e-6, 40.0), (5e-6, 40.0)]), Err(Error::Imbalance(_))));
}

#[test]
fn nonsense_is_named() {
    assert_eq!(invalid(segments(&[])).quantity, Quantity::Segments);
    assert_eq!(invalid(segments(&[(-5e-6, 40.0), (5e-6, 40.0)])).quantity, Quantity::Duration);
    assert_eq!(invalid(segments(&[(5e-6, 4e4), (5e-6, -4e4)])).quantity, Quantity::PeakFlux);
    assert_eq!(segments(&[(5e-6, f32::NAN), (5e-6, 1.0)]), Err(Error::NotFinite(Quantity::Voltage)));
    assert_eq!(segments(&[(0.0, 1.0), (0.0, -1.0)]), Err(Error::Flat));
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
