use cahr_core::{Error, OperatingPoint, Options, Quantity, Workspace, materials};
use cahr_design::capture::{MAX_OUTSIDE_SHARE, Score};

use crate::{VOLTS, assert_near, pwm, simulated};

fn score(sizes: impl Iterator<Item = f64>, options: Options) -> Result<Score, Error> {
    let capture = simulated(&sizes.flat_map(pwm).collect::<Vec<_>>(), &VOLTS).unwrap();
    capture.score(&materials::N87.load().unwrap(), 25.0, 0.0, options)
}

/// The loss of the triangle that `pwm(size)` drives, straight from the model.
fn triangle_w_per_m3(size: f64) -> f64 {
    let at = |phase: f64| 0.12 * size * (2.0 * (phase / 0.4).min((1.0 - phase) / 0.6) - 1.0);
    let flux_t: Vec<f32> = (0..1024).map(|n| at(f64::from(n) / 1024.0) as f32).collect();
    let (model, options) = (materials::N87.load().unwrap(), Options { extrapolate: true, ..Options::default() });
    model
        .predict(&mut Workspace::new(), &flux_t[..], OperatingPoint::new(1e5, 25.0), options)
        .unwrap()
        .loss_w_per_m3
        .into()
}

fn line_cycle() -> impl Iterator<Item = f64> {
    (0..300).map(|n| (std::f64::consts::PI * (f64::from(n) + 0.5) / 300.0).sin())
}

#[test]
fn steady_periods_score_as_their_waveform() {
    let score = score([1.0; 8].into_iter(), Options::default()).unwrap();
    assert_near(score.prediction.loss_w_per_m3.into(), triangle_w_per_m3(1.0), 0.01);
    assert_eq!(score.outside_share, 0.0);
}

#[test]
fn a_line_cycle_scores_as_the_mean_of_its_cycles_although_the_smallest_are_out_of_range() {
    let score = score(line_cycle(), Options::default()).unwrap();
    let expected = line_cycle().filter(|&size| size > 0.03).map(triangle_w_per_m3).sum::<f64>() / 300.0;
    assert_near(score.prediction.loss_w_per_m3.into(), expected, 0.02);
    assert!(!score.prediction.extrapolated && score.outside_share > 0.0 && score.outside_share < MAX_OUTSIDE_SHARE);
}

#[test]
fn cycles_out_of_range_that_matter_are_refused_or_marked() {
    let saturating = || line_cycle().map(|size| 3.2 * size);
    let refusal = score(saturating(), Options::default());
    assert!(matches!(refusal, Err(Error::OutOfRange(violation)) if violation.quantity == Quantity::PeakFlux));
    assert!(score(saturating(), Options { extrapolate: true, ..Options::default() }).unwrap().prediction.extrapolated);
}

#[test]
fn too_few_turns_are_not_blamed_on_millitesla() {
    assert!(matches!(score([100.0; 4].into_iter(), Options::default()), Err(Error::Invalid(_))));
}
