//! Every built-in model is invariant and smooth where it was measured, on the full path and the compact one.
//! No trained value is pinned.

use crate::{Owned, PATHS, anywhere, built_in, quantile, reloaded};
use cahr_core::waveform::remove_mean;
use cahr_core::{Corners, Error, OperatingPoint, Options, Path, Precision, SAMPLES, Shape, Waveform, Workspace};
use cahr_tests::synthetic::{self, render, uniform};
use fastrand::Rng;
use std::cell::RefCell;

type Flux = [f32; SAMPLES];

/// One model, and one random shape and point in its range.
struct Trial<'a> {
    model: &'a Owned,
    workspace: &'a RefCell<Workspace>,
    flux_t: Flux,
    peak_t: f32,
    point: OperatingPoint,
    path: Path,
}

impl Trial<'_> {
    fn predict(&self, waveform: &(impl Waveform + ?Sized), point: OperatingPoint, options: Options) -> Option<f32> {
        match self.model.predict(&mut self.workspace.borrow_mut(), waveform, point, options) {
            Ok(prediction) => Some(prediction.loss_w_per_m3),
            Err(Error::OutOfRange(_) | Error::Saturated(_)) => None,
            Err(error) => panic!("{} at {point:?}: {error}", self.model.info().name),
        }
    }

    /// The loss, unless the input is out of range.
    fn loss(&self, waveform: &(impl Waveform + ?Sized), point: OperatingPoint) -> Option<f32> {
        self.predict(waveform, point, Options { path: self.path, ..Options::default() })
    }

    /// How far `loss` is from this trial's, as a share.
    fn change_to(&self, loss: f32) -> Option<f32> {
        Some((loss / self.loss(&self.flux_t, self.point)? - 1.0).abs())
    }

    fn change_with(&self, flux_t: &[f32]) -> Option<f32> {
        self.change_to(self.loss(flux_t, self.point)?)
    }
}

/// Asserts that the `share` quantile of `measure` is at most `limit` for each model. A trial that leaves the range gives `None`.
fn assert_quantile(
    models: &[Owned],
    trials: usize,
    share: f32,
    limit: f32,
    measure: impl Fn(&Trial, &mut Rng) -> Option<f32>,
) {
    let (workspace, mut passed) = (&RefCell::new(Workspace::new()), true);
    for path in [Path::Full, Path::Compact] {
        let of_model = |model: &Owned| {
            let rng = &mut Rng::with_seed(1);
            let values = (0..50 * trials).filter_map(|_| {
                let (shape, point) = synthetic::in_measured_range(rng, model.info(), synthetic::shape);
                measure(&Trial { model, workspace, flux_t: render(&shape), peak_t: shape.peak_t()?, point, path }, rng)
            });
            let mut values: Vec<f32> = values.take(trials).collect();
            assert_eq!(values.len(), trials, "too few trials of {} are in range", model.info().name);
            (100.0 * quantile(&mut values, share), model.info().name.clone())
        };
        let mut found: Vec<_> = models.iter().map(of_model).collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let worst: Vec<_> = found.iter().take(6).map(|(value, name)| format!("{name} {value:.3}")).collect();
        println!("{path:?}, % (limit {:.3}): {}", 100.0 * limit, worst.join(", "));
        passed &= found[0].0 <= 100.0 * limit;
    }
    assert!(passed);
}

fn assert_p95(limit: f32, measure: impl Fn(&Trial, &mut Rng) -> Option<f32>) {
    assert_quantile(&built_in(), 200, 0.95, limit, measure);
}

fn assert_always(trials: usize, limit: f32, measure: impl Fn(&Trial, &mut Rng) -> Option<f32>) {
    assert_quantile(&built_in(), trials, 1.0, limit, measure);
}

#[test]
fn the_starting_sample_does_not_matter() {
    assert_p95(0.0005, |trial, rng| {
        let mut shifted = trial.flux_t;
        shifted.rotate_left(rng.u32(1..1024) as usize);
        trial.change_with(&shifted)
    });
}

#[test]
fn polarity_does_not_matter() {
    assert_p95(0.005, |trial, _| trial.change_with(&trial.flux_t.map(|flux| -flux)));
}

fn change_with_noise(trial: &Trial, rng: &mut Rng, share_of_peak: f32) -> Option<f32> {
    let mut noisy = trial.flux_t;
    synthetic::add_noise(rng, &mut noisy, share_of_peak * trial.peak_t);
    trial.change_with(&noisy)
}

#[test]
fn faint_noise_does_not_matter() {
    assert_p95(0.0055, |trial, rng| change_with_noise(trial, rng, 0.001));
}

#[test]
fn one_per_cent_of_noise_matters_little() {
    assert_p95(0.05, |trial, rng| change_with_noise(trial, rng, 0.01));
}

#[test]
fn every_eighth_sample_is_enough() {
    assert_p95(0.03, |trial, rng| {
        let coarse: Vec<f32> = trial.flux_t.into_iter().skip(rng.u32(..8) as usize).step_by(8).collect();
        trial.change_with(&coarse)
    });
}

#[test]
fn the_fast_path_agrees_with_the_full_one() {
    assert_p95(0.01, |trial, _| {
        let [full, fast] =
            [Options::default(), Options::FAST].map(|options| trial.predict(&trial.flux_t, trial.point, options));
        Some((fast? / full? - 1.0).abs())
    });
}

#[test]
fn f16_weights_agree_with_f32() {
    let halves: Vec<_> = built_in().iter().map(|model| reloaded(model, Precision::F16)).collect();
    assert_p95(0.005, |trial, _| {
        let model = halves.iter().find(|half| half.info().name == trial.model.info().name)?;
        trial.change_to(Trial { model, ..*trial }.loss(&trial.flux_t, trial.point)?)
    });
}

#[test]
fn the_loss_is_positive_and_inside_both_bands() {
    let mut workspace = Workspace::new();
    for (model, seed) in built_in().iter().flat_map(|model| (0..50).map(move |seed| (model, seed))) {
        let (flux_t, point) = synthetic::in_measured_range(&mut Rng::with_seed(seed), model.info(), synthetic::capture);
        for path in PATHS {
            let found = match model.predict(&mut workspace, &flux_t, point, anywhere(path)) {
                Err(Error::Saturated(_)) => continue,
                found => found.unwrap(),
            };
            let [loss, low, high, fit_low, fit_high] = found.losses();
            let rising = [0.0, low, fit_low, loss, fit_high, high, f32::INFINITY];
            assert!(rising.is_sorted_by(|a, b| a < b), "{}: {found:?}", model.info().name);
        }
    }
}

#[test]
fn the_loss_rises_with_the_peak() {
    assert_always(200, -1e-6, |trial, _| {
        let higher = trial.loss(&trial.flux_t.map(|flux| flux * 1.02), trial.point)?;
        Some(trial.loss(&trial.flux_t, trial.point)? / higher - 1.0)
    });
}

#[test]
fn the_loss_rises_with_the_frequency() {
    assert_always(200, -1e-6, |trial, _| {
        let faster = OperatingPoint { frequency_hz: trial.point.frequency_hz * 1.02, ..trial.point };
        Some(trial.loss(&trial.flux_t, trial.point)? / trial.loss(&trial.flux_t, faster)? - 1.0)
    });
}

/// The largest change in loss over a ten-thousandth of a family of waveforms.
fn largest_jump(trial: &Trial, family: impl Fn(f32) -> Flux) -> Option<f32> {
    crate::largest_jump(JUMP_LIMIT, |share| trial.loss(&family(share), trial.point))
}

const JUMP_LIMIT: f32 = 0.005;

#[test]
fn the_loss_has_no_jump_as_the_duty_changes() {
    assert_always(2, JUMP_LIMIT, |trial, _| {
        largest_jump(trial, |share| render(&Shape::Triangle { peak_t: trial.peak_t, duty: 0.1 + 0.8 * share }))
    });
}

#[test]
fn the_loss_has_no_jump_as_a_pause_opens() {
    assert_always(2, JUMP_LIMIT, |trial, rng| {
        let (peak_t, duty) = (trial.peak_t, uniform(rng, 0.3, 0.7));
        let ramps = |share: f32| 1.0 - 0.6 * share;
        largest_jump(trial, |share| {
            render(&Shape::Trapezoid { peak_t, rise: duty * ramps(share), fall: (1.0 - duty) * ramps(share) })
        })
    });
}

#[test]
fn the_loss_has_no_jump_as_a_shape_turns_into_a_sine() {
    assert_always(2, JUMP_LIMIT, |trial, _| {
        let mut sine = render(&Shape::Sine { peak_t: trial.peak_t });
        let top = |flux_t: &Flux| (0..SAMPLES).max_by(|&a, &b| flux_t[a].total_cmp(&flux_t[b])).unwrap();
        sine.rotate_right((top(&trial.flux_t) + SAMPLES - SAMPLES / 4) % SAMPLES);
        largest_jump(trial, |share| std::array::from_fn(|n| trial.flux_t[n] + share * (sine[n] - trial.flux_t[n])))
    });
}

#[test]
fn the_loss_barely_steps_where_a_single_pause_turns_the_polarity() {
    assert_quantile(&built_in(), 12, 0.95, 0.01, |trial, rng| {
        let (ramps, peak_t) = (uniform(rng, 0.4, 0.95), trial.peak_t);
        largest_jump(trial, |share| {
            let rise = ramps * (0.35 + 0.3 * share);
            let mut flux_t = render(&Corners(&[(0.0, -peak_t), (rise, peak_t), (ramps, -peak_t)]));
            remove_mean(&mut flux_t);
            flux_t
        })
    });
}

#[test]
fn a_single_pause_lies_between_no_pause_and_two() {
    let departure = |trial: &Trial, rng: &mut Rng| {
        let (rise, fall, peak_t) = (uniform(rng, 0.1, 0.45), uniform(rng, 0.1, 0.45), trial.peak_t);
        // The ramps keep their times, so a period without pauses is shorter.
        let energy = |top: f32, bottom: f32| {
            let period = rise + top + fall + bottom;
            let corners = [(0.0, -peak_t), (rise, peak_t), (rise + top, peak_t), (rise + top + fall, -peak_t)];
            let mut flux_t = render(&Corners(&corners.map(|(time, flux)| (time / period, flux))));
            remove_mean(&mut flux_t);
            let frequency_hz = trial.point.frequency_hz / period;
            let loss = trial.loss(&flux_t, OperatingPoint { frequency_hz, ..trial.point })?;
            trial.model.info().measured.frequency_hz.contains(frequency_hz).then_some(loss / frequency_hz)
        };
        let pause = 1.0 - rise - fall;
        let (none, one, two) = (energy(0.0, 0.0)?, energy(0.0, pause)?, energy(pause / 2.0, pause / 2.0)?);
        Some((one / one.clamp(none.min(two), none.max(two)) - 1.0).abs())
    };
    // The rows of 79 scatter most, which leaves its correction the least smooth.
    let (loose, rest): (Vec<_>, Vec<_>) = built_in().into_iter().partition(|model| model.info().name == "79");
    assert_quantile(&rest, 100, 1.0, 0.1, departure);
    assert_quantile(&loose, 100, 1.0, 0.16, departure);
}

#[test]
fn the_loss_barely_steps_as_a_minor_loop_opens() {
    // A loop below 2 % of the swing is left out, which makes a small step.
    assert_always(2, 2.0 * JUMP_LIMIT, |trial, rng| {
        let (peak_t, at) = (trial.peak_t, uniform(rng, -0.6, 0.6));
        largest_jump(trial, |share| {
            let notch = [(0.2, peak_t * (at + 0.1 * share)), (0.3, peak_t * (at - 0.1 * share))];
            render(&Corners(&[(0.0, -peak_t), notch[0], notch[1], (0.5, peak_t)]))
        })
    });
}

#[test]
fn the_loss_has_no_jump_as_an_offset_becomes_a_bias() {
    assert_always(2, JUMP_LIMIT, |trial, _| {
        largest_jump(trial, |share| trial.flux_t.map(|flux| flux + 0.3 * share * trial.peak_t))
    });
}

#[test]
fn the_loss_is_continuous_as_the_bias_vanishes() {
    assert_always(50, 0.001, |trial, _| trial.change_to(trial.loss(&trial.flux_t, trial.point.with_bias(0.02))?));
}

#[test]
fn the_sign_of_the_bias_does_not_matter() {
    assert_always(50, 0.0, |trial, rng| {
        let bias_a_per_m = uniform(rng, 0.0, 60.0);
        let [plus, minus] =
            [1.0, -1.0].map(|sign| trial.loss(&trial.flux_t, trial.point.with_bias(sign * bias_a_per_m)));
        assert_eq!(plus.is_some(), minus.is_some());
        Some((plus? / minus? - 1.0).abs())
    });
}
