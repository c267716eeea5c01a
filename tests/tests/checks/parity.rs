//! Every back end gives the `f32` reference's bits, and stays close to the `f64` pass.

use crate::{Owned, PATHS, anywhere, built_in, predict_with_field, reloaded};
use cahr_core::network::{Network, Trace};
use cahr_core::range::Interval;
use cahr_core::rows::COLUMNS;
use cahr_core::weights::Weights;
use cahr_core::{
    Backend, Corners, OperatingPoint, Path, Precision, Reason, Reasons, SAMPLES, Shape, Workspace, waveform,
};
use cahr_tests::synthetic::{self, log_uniform, render, uniform};
use cahr_tests::vectors::Input;
use cahr_tests::{exact, reference, seeded_model};
use fastrand::Rng;

type Question = (Input<'static>, OperatingPoint);

fn synthetic_models() -> [Owned; 4] {
    let kinds = [
        (10, Precision::F32, false),
        (11, Precision::F32, true),
        (12, Precision::F16, false),
        (13, Precision::F16, true),
    ];
    kinds.map(|(seed, precision, is_calibrated)| seeded_model::new(seed, precision, is_calibrated))
}

fn samples(flux_t: &[f32]) -> Input<'static> {
    Input::Samples(flux_t.to_vec().leak())
}

/// Shapes, captures of any length and ringing take turns. Every second lies anywhere, and every third has a bias.
fn random_inputs(model: &Owned, count: u64) -> impl Iterator<Item = Question> {
    let seed = u64::from(model.weights()[0].to_bits());
    (0..count).map(move |index| {
        let rng = &mut Rng::with_seed(seed + index);
        let (frequency_hz, temperature_c, peak_t) = if index % 2 == 0 {
            (Interval::new(50e3, 500e3), Interval::new(25.0, 90.0), Interval::new(0.01, 0.06))
        } else {
            (Interval::new(5e3, 5e6), Interval::new(-60.0, 100.0), Interval::new(0.001, 0.06))
        };
        let point =
            OperatingPoint::new(log_uniform(rng, frequency_hz), uniform(rng, temperature_c.min, temperature_c.max));
        let (peak_t, mut resampled) = (log_uniform(rng, peak_t), vec![0.0; rng.u32(40..1500) as usize]);
        let input = match index % 5 {
            0 => samples(&synthetic::capture(rng, peak_t)),
            1 => Input::Corners(Corners(synthetic::ringing(rng, peak_t).leak())),
            2 => Input::Shape(synthetic::shape(rng, peak_t)),
            kind => {
                let ringing = render(&Corners(&synthetic::ringing(rng, peak_t)));
                waveform::resample(&if kind == 3 { ringing } else { synthetic::capture(rng, peak_t) }, &mut resampled);
                synthetic::add_noise(rng, &mut resampled, 0.002 * peak_t);
                samples(&resampled)
            }
        };
        (input, point.with_bias(if index % 3 == 2 { uniform(rng, -12.0, 12.0) } else { 0.0 }))
    })
}

fn edge_inputs() -> Vec<Question> {
    let (sine, point) = (render(&Shape::Sine { peak_t: 0.1 }), OperatingPoint::new(100e3, 25.0));
    let ripple: [f32; SAMPLES] = std::array::from_fn(|n| sine[n] + 0.3 * sine[7 * n % SAMPLES]);
    let nyquist = std::array::from_fn(|n| sine[n] + [0.05, -0.05][n % 2]);
    let subnormal_pauses =
        sine.map(|flux| if flux.abs() < 0.05 { flux * 1e-39 } else { flux - 0.05f32.copysign(flux) });
    let sampled = [
        (sine.map(|flux| 0.1f32.copysign(flux)), point),
        (sine.map(|flux| (flux * 20.0).round() / 20.0), point),
        (sine.map(|flux| flux + 0.0049), point),
        (sine.map(|flux| flux + 0.007), point),
        (sine.map(|flux| flux - 0.3), point),
        (sine.map(|flux| flux * 1e-9), point),
        (sine.map(|flux| flux * 4.5), point),
        (render(&Shape::Triangle { peak_t: 0.1, duty: 0.001 }), point),
        (render(&Shape::Trapezoid { peak_t: 0.1, rise: 0.01, fall: 0.01 }), point),
        (ripple, point),
        (nyquist, point),
        (subnormal_pauses, point),
        (sine, OperatingPoint::new(2.1e3, -200.0).with_bias(-0.0)),
        (sine, OperatingPoint::new(20e6, 200.0)),
        (sine, point.with_bias(1e-30)),
        (sine.map(|flux| flux * 0.01), point.with_bias(-500.0)),
    ];
    let corners: [&[(f32, f32)]; 4] = [
        // A step, a notch on the way to being split out, two equal cycles, and a long pause.
        &[(0.0, -0.1), (0.0, 0.1)],
        &[(0.0, -0.1), (0.2, 0.002), (0.3, -0.002), (0.5, 0.1)],
        &[(0.0, -0.1), (0.1, 0.1), (0.2, -0.1), (0.3, 0.1), (0.4, -0.1)],
        &[(0.0, 0.0), (0.01, 0.1), (0.02, 0.0)],
    ];
    let sampled = sampled.iter().map(|(flux_t, point)| (samples(flux_t), *point));
    sampled.chain(corners.map(|corners| (Input::Corners(Corners(corners)), point))).collect()
}

/// Returns every reason for which an answer was estimated.
fn assert_same_bits(model: &Owned, inputs: impl Iterator<Item = Question>) -> Reasons {
    let mut reasons = Reasons::NONE;
    // Workspaces are reused, so anything carried over from an earlier call would show.
    let mut workspaces: Vec<_> =
        Backend::available().map(|backend| (backend, Workspace::with_backend(backend))).collect();
    for (index, (input, point)) in inputs.enumerate() {
        for path in PATHS {
            let expected = reference::predict(model, &input, point, path);
            reasons |= expected.estimated_because;
            for (backend, workspace) in &mut workspaces {
                let context = format!("{}, input {index}, {path:?}, {backend:?}", model.info().name);
                let (found, field) = predict_with_field(model, workspace, &input, point, path).expect(&context);
                assert_eq!(found.losses(), expected.losses, "{context}");
                assert_eq!(found.estimated_because, expected.estimated_because, "{context}");
                assert_eq!(field.len(), expected.field_a_per_m.len());
                for (n, (found, expected)) in field.iter().zip(&expected.field_a_per_m).enumerate() {
                    assert_eq!(found.to_bits(), expected.to_bits(), "H[{n}] is {found}, not {expected}: {context}");
                }
                assert_eq!(model.predict(workspace, &input, point, anywhere(path)), Ok(found), "{context}");
                if path == Path::Compact && !matches!(input, Input::Samples(_)) {
                    assert_eq!(model.compact().unwrap().predict(&input, point, anywhere(path)), Ok(found), "{context}");
                }
            }
        }
    }
    reasons
}

/// `bound` holds for the loss and its bands as a relative error, and for each sample of H as a share of its peak.
fn assert_close_to_exact(models: &[Owned], count: u64, bound: f64) {
    let (mut workspace, mut loss_error, mut field_error) = (Workspace::new(), 0.0, 0.0);
    for model in models {
        for ((flux_t, point), path) in random_inputs(model, count).flat_map(|input| PATHS.map(|path| (input, path))) {
            let exact = exact::predict(model, &flux_t, point, path);
            let (found, field) = predict_with_field(model, &mut workspace, &flux_t, point, path).unwrap();
            for (found, exact) in found.losses().into_iter().zip(exact.losses) {
                assert!(exact.is_finite());
                loss_error = (f64::from(found) / exact - 1.0).abs().max(loss_error);
            }
            let peak = exact.field_a_per_m.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
            for (&found, exact) in field.iter().zip(&exact.field_a_per_m) {
                field_error = ((f64::from(found) - exact).abs() / peak).max(field_error);
            }
        }
    }
    println!("largest errors: loss {loss_error:.1e}, H {field_error:.1e}");
    assert!(loss_error < bound && field_error < bound);
}

#[test]
fn the_vector_back_end_of_this_processor_is_tested() {
    let available: Vec<_> = Backend::available().collect();
    assert!(available.contains(&Backend::Scalar));
    assert_eq!(available.contains(&Backend::Neon), cfg!(target_arch = "aarch64"));
    #[cfg(target_arch = "x86_64")]
    assert_eq!(available.contains(&Backend::Avx2), is_x86_feature_detected!("avx2"));
}

#[test]
fn random_inputs_give_the_reference_bits() {
    let models = synthetic_models();
    let reasons =
        models.iter().fold(Reasons::NONE, |all, model| all | assert_same_bits(model, random_inputs(model, 15)));
    for reason in [Reason::Frequency, Reason::PeakFlux, Reason::Temperature, Reason::Slew, Reason::Shape, Reason::Bias]
    {
        assert!(reasons.contains(reason), "no input is estimated for its {reason:?}");
    }
}

#[test]
fn edge_cases_give_the_reference_bits() {
    let [plain, .., half] = synthetic_models();
    assert_same_bits(&plain, edge_inputs().into_iter());
    assert_same_bits(&half, edge_inputs().into_iter().skip(1).step_by(2));
}

#[test]
fn built_in_models_give_the_reference_bits_at_both_precisions() {
    for model in built_in() {
        assert_same_bits(&model, random_inputs(&model, 2));
        assert_same_bits(&reloaded(&model, Precision::F16), random_inputs(&model, 1));
    }
}

#[test]
fn a_trace_for_training_records_the_pass_without_changing_it() {
    let [model, ..] = synthetic_models();
    let (info, stored) = (model.info(), model.weights().map(f32::to_le_bytes));
    let network = Network { weights: Weights::F32(&stored), alpha: info.alpha, scales: &info.scales };
    let (flux_t, point) = (synthetic::capture(&mut Rng::with_seed(1), 0.1), OperatingPoint::new(200e3, 40.0));
    let expected = reference::network_alone(&model, &flux_t, point, Path::Fast);
    for mut workspace in Backend::available().map(Workspace::with_backend) {
        let (summary, mut field, mut trace) =
            (workspace.load(&flux_t, Path::Fast).unwrap(), [0.0; 128], Trace::default());
        let conditions = info.scales.conditions(&summary, point);
        let output =
            network.forward(&mut workspace, &summary, &conditions, point.frequency_hz, &mut field, Some(&mut trace));
        assert_eq!((output.ln_loss, field.to_vec()), expected);
        for (row, column) in (4..48).flat_map(|row| (0..COLUMNS).map(move |column| (row, column))) {
            let (gain, offset) = (1.0 + info.alpha * trace.film[row / 4 - 1], trace.film[row / 4 + 10]);
            assert_eq!(trace.modulated[row][column], trace.encoded[row][column] * gain + offset);
        }
    }
}

#[test]
fn built_in_models_stay_close_to_f64() {
    assert_close_to_exact(&built_in(), 3, 5e-3);
}

#[test]
fn synthetic_models_stay_close_to_f64() {
    assert_close_to_exact(&synthetic_models(), 10, 3e-4);
}
