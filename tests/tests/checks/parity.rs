//! Every back end gives the `f32` reference's bits, and stays close to the `f64` pass.

use crate::{Owned, PATHS, built_in, predict_with_field, reloaded};
use cahr_core::network::{Network, Trace};
use cahr_core::rows::COLUMNS;
use cahr_core::weights::Weights;
use cahr_core::{Backend, OperatingPoint, Options, Path, Precision, SAMPLES, Shape, Workspace};
use cahr_tests::synthetic::{self, render};
use cahr_tests::{exact, reference};
use fastrand::Rng;

type Input = ([f32; SAMPLES], OperatingPoint);

fn synthetic_models() -> [Owned; 4] {
    let kinds = [
        (10, Precision::F32, false),
        (11, Precision::F32, true),
        (12, Precision::F16, false),
        (13, Precision::F16, true),
    ];
    kinds.map(|(seed, precision, with_bias)| synthetic::model(seed, precision, with_bias))
}

/// Every second input has a bias, if the model takes one.
fn random_inputs(model: &Owned, count: u64) -> impl Iterator<Item = Input> {
    let (info, seed) = (model.info(), u64::from(model.weights()[0].to_bits()));
    (0..count).map(move |index| {
        let rng = &mut Rng::with_seed(seed + index);
        let limit = info.bias.filter(|_| index % 2 == 1).map_or(0.0, |bias| bias.max_a_per_m);
        let (flux_t, point) = synthetic::in_range(rng, info, synthetic::capture);
        (flux_t, point.with_bias(synthetic::uniform(rng, -limit, limit)))
    })
}

fn edge_inputs() -> Vec<Input> {
    let (sine, point) = (render(&Shape::Sine { peak_t: 0.1 }), OperatingPoint::new(100e3, 25.0));
    let ripple = std::array::from_fn(|n| sine[n] + 0.3 * sine[7 * n % SAMPLES]);
    let nyquist = std::array::from_fn(|n| sine[n] + [0.05, -0.05][n % 2]);
    let subnormal_pauses =
        sine.map(|flux| if flux.abs() < 0.05 { flux * 1e-39 } else { flux - 0.05f32.copysign(flux) });
    vec![
        (sine.map(|flux| 0.1f32.copysign(flux)), point),
        (sine.map(|flux| (flux * 20.0).round() / 20.0), point),
        (sine.map(|flux| flux + 0.0049), point),
        (sine.map(|flux| flux * 1e-9), point),
        (sine.map(|flux| flux * 24.0), point),
        (render(&Shape::Triangle { peak_t: 0.1, duty: 0.001 }), point),
        (render(&Shape::Trapezoid { peak_t: 0.1, rise: 0.01, fall: 0.01 }), point),
        (ripple, point),
        (nyquist, point),
        (subnormal_pauses, point),
        (sine, OperatingPoint::new(2e3, -200.0).with_bias(-0.0)),
        (sine, OperatingPoint::new(20e6, 200.0)),
    ]
}

fn assert_same_bits(model: &Owned, inputs: impl Iterator<Item = Input>) {
    // Workspaces are reused, so anything carried over from an earlier call would show.
    let mut workspaces: Vec<_> =
        Backend::available().map(|backend| (backend, Workspace::with_backend(backend))).collect();
    for (index, (flux_t, point)) in inputs.enumerate() {
        for path in PATHS {
            let expected = reference::predict(model, &flux_t, point, path);
            for (backend, workspace) in &mut workspaces {
                let context = format!("{}, input {index}, {path:?}, {backend:?}", model.info().name);
                let (found, field) = predict_with_field(model, workspace, &flux_t, point, path).expect(&context);
                assert_eq!(field.len(), expected.field_a_per_m.len());
                for (n, (found, expected)) in field.iter().zip(&expected.field_a_per_m).enumerate() {
                    assert_eq!(found.to_bits(), expected.to_bits(), "H[{n}] is {found}, not {expected}: {context}");
                }
                assert_eq!(
                    [found.loss_w_per_m3, found.loss_low_w_per_m3, found.loss_high_w_per_m3],
                    [expected.loss_w_per_m3, expected.loss_low_w_per_m3, expected.loss_high_w_per_m3],
                    "{context}"
                );
                let without_field = model.predict(workspace, &flux_t, point, Options { path, extrapolate: true });
                assert_eq!(without_field, Ok(found), "{context}");
            }
        }
    }
}

/// `bound` holds for the loss and its band as a relative error, and for each sample of H as a share of its peak.
fn assert_close_to_exact(models: &[Owned], count: u64, bound: f64) {
    let (mut workspace, mut loss_error, mut field_error) = (Workspace::new(), 0.0, 0.0);
    for model in models {
        for ((flux_t, point), path) in random_inputs(model, count).flat_map(|input| PATHS.map(|path| (input, path))) {
            let exact = exact::predict(model, &flux_t, point, path);
            let (found, field) = predict_with_field(model, &mut workspace, &flux_t, point, path).unwrap();
            for (found, exact) in [
                (found.loss_w_per_m3, exact.loss_w_per_m3),
                (found.loss_low_w_per_m3, exact.loss_low_w_per_m3),
                (found.loss_high_w_per_m3, exact.loss_high_w_per_m3),
            ] {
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
    synthetic_models().iter().for_each(|model| assert_same_bits(model, random_inputs(model, 6)));
}

#[test]
fn edge_cases_give_the_reference_bits() {
    let [plain, .., half] = synthetic_models();
    assert_same_bits(&plain, edge_inputs().into_iter());
    let biases = [1e-30, 60.0, -500.0];
    let biased = edge_inputs().into_iter().zip(biases).map(|((flux_t, point), bias)| (flux_t, point.with_bias(bias)));
    assert_same_bits(&half, biased);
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
    let (flux_t, point) = random_inputs(&model, 1).next().unwrap();
    let expected = reference::predict(&model, &flux_t, point, Path::Fast);
    for mut workspace in Backend::available().map(Workspace::with_backend) {
        let (summary, mut field, mut trace) =
            (workspace.load(&flux_t, Path::Fast).unwrap(), [0.0; 128], Trace::default());
        let conditions = info.scales.conditions(&summary, point);
        let output =
            network.forward(&mut workspace, &summary, &conditions, point.frequency_hz, &mut field, Some(&mut trace));
        assert_eq!((libm::expf(output.ln_loss), &field[..]), (expected.loss_w_per_m3, &expected.field_a_per_m[..]));
        for (row, column) in (4..48).flat_map(|row| (0..COLUMNS).map(move |column| (row, column))) {
            let (gain, offset) = (1.0 + info.alpha * trace.film[row / 4 - 1], trace.film[row / 4 + 10]);
            assert_eq!(trace.modulated[row][column], trace.encoded[row][column] * gain + offset);
        }
    }
}

#[test]
fn built_in_models_stay_close_to_f64() {
    assert_close_to_exact(&built_in(), 4, 5e-3);
}

#[test]
fn synthetic_models_stay_close_to_f64() {
    assert_close_to_exact(&synthetic_models(), 6, 3e-4);
}
