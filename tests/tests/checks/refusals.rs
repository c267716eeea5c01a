//! Input that a model cannot answer gets the right error, and no input gives a panic or a NaN.

use crate::{PATHS, anywhere, built_in, material};
use cahr_core::{Backend, Corners, Error, Model, OperatingPoint, Options, Prediction, Quantity, SAMPLES, Shape, Slip};
use cahr_core::{Path, Waveform, Workspace};
use cahr_tests::synthetic::{self, render};
use cahr_tests::vectors::{self, Input};
use fastrand::Rng;

const POINT: OperatingPoint = OperatingPoint::new(100e3, 25.0);
const SINE: Shape = Shape::Sine { peak_t: 0.1 };

/// The results without and with extrapolation, on each back end and path.
fn results(waveform: &(impl Waveform + ?Sized), point: OperatingPoint) -> Vec<[Result<Prediction, Error>; 2]> {
    let model = Model::from_bytes(vectors::F32).unwrap();
    let run = |backend, options| model.predict(&mut Workspace::with_backend(backend), waveform, point, options);
    let both = |backend, path| [false, true].map(|extrapolate| run(backend, Options { extrapolate, ..anywhere(path) }));
    Backend::available().flat_map(|backend| PATHS.map(|path| both(backend, path))).collect()
}

#[track_caller]
fn assert_answered(waveform: &(impl Waveform + ?Sized), point: OperatingPoint) {
    for [strict, lenient] in results(waveform, point) {
        assert!(!strict.unwrap().extrapolated && strict == lenient);
    }
}

/// Asserts a refusal that extrapolation does not lift.
macro_rules! assert_refused {
    ($waveform:expr, $point:expr, $error:pat) => {
        for result in results($waveform, $point).into_iter().flatten() {
            assert!(matches!(result, Err($error)), "{result:?}");
        }
    };
}

#[track_caller]
fn assert_out_of_range(waveform: &impl Waveform, point: OperatingPoint, quantity: Quantity) {
    for [strict, lenient] in results(waveform, point) {
        let Err(Error::OutOfRange(violation)) = strict else { panic!("{strict:?}") };
        assert_eq!(violation.quantity, quantity);
        assert!(!(violation.min..=violation.max).contains(&violation.value));
        assert!(lenient.unwrap().extrapolated);
    }
}

#[test]
fn a_value_that_is_not_finite_is_named() {
    let rng = &mut Rng::with_seed(1);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        for length in [16, 100, 1023, SAMPLES, 1025, 5000] {
            for at in [0, length - 1, rng.usize(..length), rng.usize(..length)] {
                let mut flux_t = vec![0.0; length];
                cahr_core::waveform::resample(&render(&SINE), &mut flux_t);
                flux_t[at] = bad;
                assert_refused!(&flux_t[..], POINT, Error::NotFinite(Quantity::Flux));
            }
        }
        assert_refused!(&Corners(&[(0.0, -0.1), (0.5, bad)]), POINT, Error::NotFinite(Quantity::Flux));
        assert_refused!(&Corners(&[(0.0, -0.1), (bad, 0.1)]), POINT, Error::NotFinite(Quantity::CornerTime));
        assert_refused!(&Shape::Sine { peak_t: bad }, POINT, Error::NotFinite(Quantity::PeakFlux));
        assert_refused!(&Shape::Triangle { peak_t: 0.1, duty: bad }, POINT, Error::NotFinite(Quantity::Rise));
        assert_refused!(&SINE, OperatingPoint::new(bad, 25.0), Error::NotFinite(Quantity::Frequency));
        assert_refused!(&SINE, OperatingPoint::new(100e3, bad), Error::NotFinite(Quantity::Temperature));
        assert_refused!(&SINE, POINT.with_bias(bad), Error::NotFinite(Quantity::Bias));
    }
}

#[test]
fn a_small_offset_is_an_error_of_measurement() {
    let with = |offset_t: f32| results(&render(&SINE).map(|flux| flux + offset_t), POINT)[0][0].unwrap();
    for sign in [1.0, -1.0] {
        assert!((with(sign * 0.0049).loss_w_per_m3 / with(0.0).loss_w_per_m3 - 1.0).abs() < 1e-4);
        assert!(with(sign * 0.0049).bias_a_per_m == 0.0 && sign * with(sign * 0.0051).bias_a_per_m > 0.0);
    }
}

#[test]
fn nonsense_is_refused_even_when_extrapolating() {
    assert_refused!(&SINE, OperatingPoint::new(0.0, 25.0), Error::Invalid(_));
    assert_refused!(&SINE, OperatingPoint::new(-100e3, 25.0), Error::Invalid(_));
    assert_refused!(&SINE, OperatingPoint::new(100e3, -300.0), Error::Invalid(_));
    assert_refused!(&Shape::Sine { peak_t: -0.1 }, POINT, Error::Invalid(_));
    for duty in [0.0, 1.0, 50.0] {
        assert_refused!(&Shape::Triangle { peak_t: 0.1, duty }, POINT, Error::Invalid(_));
    }
    assert_refused!(&Shape::Trapezoid { peak_t: 0.1, rise: 0.6, fall: 0.5 }, POINT, Error::Invalid(_));
    assert_refused!(&Corners(&[(0.6, -0.1), (0.1, 0.1)]), POINT, Error::Invalid(_));
    assert_refused!(&Corners(&[]), POINT, Error::Flat);
    assert_refused!(&[0.1, 0.0, -0.1, 0.0], POINT, Error::Invalid(_));
    let model = Model::from_bytes(vectors::F32).unwrap();
    let short = model.predict_with_field(&mut Workspace::new(), &SINE, POINT, Options::default(), &mut [0.0; 128]);
    assert!(matches!(short, Err(Error::Invalid(violation)) if violation.quantity == Quantity::FieldSamples));
}

#[test]
fn each_range_is_refused_or_marked() {
    assert_answered(&SINE, OperatingPoint::new(10e3, -40.0));
    assert_answered(&SINE, OperatingPoint::new(2e6, 140.0));
    for (frequency_hz, temperature_c, quantity) in [
        (9.9e3, 25.0, Quantity::Frequency),
        (2.1e6, 25.0, Quantity::Frequency),
        (100e3, -41.0, Quantity::Temperature),
        (100e3, 141.0, Quantity::Temperature),
    ] {
        assert_out_of_range(&SINE, OperatingPoint::new(frequency_hz, temperature_c), quantity);
    }
    assert_out_of_range(
        &Shape::Triangle { peak_t: 0.1, duty: 0.002 },
        OperatingPoint::new(1e6, 25.0),
        Quantity::Sharpness,
    );
    let mut noisy = render(&SINE);
    synthetic::add_noise(&mut Rng::with_seed(1), &mut noisy, 0.03);
    assert_out_of_range(&noisy, POINT, Quantity::Ripple);
}

/// The smoothing window takes some rates out altogether, which must not pass for no flux or a small one.
#[test]
fn samples_of_many_periods_are_refused_or_answered_in_full() {
    let (model, workspace) = (material("N87"), &mut Workspace::new());
    for (periods, path) in
        [8, 16, 32, 48, 64, 96, 100, 128, 256, 512].into_iter().flat_map(|n| PATHS.map(|path| (n, path)))
    {
        let wave = |n: usize| 0.1 * (std::f32::consts::TAU * (periods * n % SAMPLES) as f32 / SAMPLES as f32).cos();
        let (flux_t, options) = (std::array::from_fn::<_, SAMPLES, _>(wave), Options { path, ..Options::default() });
        let one = model.predict(workspace, &SINE, OperatingPoint::new(10e3 * periods as f32, 25.0), anywhere(path));
        match model.predict(workspace, &flux_t, OperatingPoint::new(10e3, 25.0), options) {
            Ok(found) => {
                let expected = one.unwrap().loss_w_per_m3;
                let ratio = found.loss_w_per_m3 / expected;
                // With eight samples to a cycle or fewer, the slopes are blunted, and the band must say so.
                let is_covered = (found.fit_low_w_per_m3..found.fit_high_w_per_m3).contains(&expected);
                let is_near = if periods < 128 { (0.7..1.4).contains(&ratio) } else { ratio > 0.5 && is_covered };
                assert!(is_near, "{periods} periods, {path:?}: {ratio}");
            }
            Err(error) => assert!(
                periods > 32 && matches!(error, Error::OutOfRange(_) | Error::Invalid(_)),
                "{periods} periods: {error}"
            ),
        }
    }
}

#[test]
fn every_built_in_model_names_a_slip_of_units() {
    let (rng, mut workspace) = (&mut Rng::with_seed(2), Workspace::new());
    for (model, extrapolate) in built_in().iter().flat_map(|model| (0..30).map(move |trial| (model, trial % 2 == 0))) {
        let (shape, OperatingPoint { frequency_hz, temperature_c, .. }) =
            synthetic::in_measured_range(rng, model.info(), synthetic::shape);
        // Beyond these, a designer's number in the wrong unit is merely out of range.
        let (frequency_hz, temperature_c) = (frequency_hz.min(1.9e6), temperature_c.min(199.0));
        for (scale, point, expected, word) in [
            (1.0, OperatingPoint::new(frequency_hz, temperature_c + 273.15), Slip::Kelvin, "kelvin"),
            (1e3, OperatingPoint::new(frequency_hz, temperature_c), Slip::Millitesla, "millitesla"),
            (1.0, OperatingPoint::new(frequency_hz / 1e3, temperature_c), Slip::Kilohertz, "like kHz"),
        ] {
            let flux = render(&shape).map(|flux| flux * scale);
            let error =
                model.predict(&mut workspace, &flux, point, Options { extrapolate, ..Options::FAST }).unwrap_err();
            assert!(matches!(error, Error::UnitSlip(_, slip) if slip == expected), "{error}");
            assert!(error.to_string().contains(word));
        }
    }
}

#[test]
fn a_message_gives_the_quantity_its_value_and_the_range() {
    let error = results(&SINE, OperatingPoint::new(2.25e6, 25.0))[0][0].unwrap_err();
    assert_eq!(error.to_string(), "frequency is 2.25 MHz, outside the valid range 10 kHz to 2 MHz");
}

/// Mostly a value near `usual`, and otherwise an extreme one or any bit pattern.
fn wild(rng: &mut Rng, usual: f32) -> f32 {
    match rng.u32(..16) {
        0 => f32::from_bits(rng.u32(..)),
        1 => [0.0, -0.0, 1.0, 1e-45, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN][rng.usize(..8)],
        2 => usual * 10f32.powi(rng.i32(-12..12)),
        _ => usual * synthetic::uniform(rng, 0.2, 2.0),
    }
}

#[test]
fn any_input_gives_a_finite_answer_or_an_error_and_the_same_on_every_back_end() {
    let (rng, models, mut answered) = (&mut Rng::with_seed(4), built_in(), 0);
    let mut workspaces: Vec<_> = Backend::available().map(Workspace::with_backend).collect();
    for _ in 0..5000 {
        let peak_t = wild(rng, 0.1);
        let corners = [(wild(rng, 0.1), -peak_t), (wild(rng, 0.4), wild(rng, 0.001)), (wild(rng, 0.5), peak_t)];
        let mut samples = vec![0.0; [SAMPLES, rng.usize(..20), rng.usize(..3000)][rng.usize(..3)]];
        cahr_core::waveform::resample(&synthetic::capture(rng, 1.0).map(|flux| flux * peak_t), &mut samples);
        samples.iter_mut().take(rng.usize(..3)).for_each(|sample| *sample = wild(rng, 0.1));
        let trapezoid = Shape::Trapezoid { peak_t, rise: wild(rng, 0.25), fall: wild(rng, 0.25) };
        let input =
            [Input::Shape(trapezoid), Input::Corners(Corners(&corners)), Input::Samples(&samples)][rng.usize(..3)];
        let model = &models[rng.usize(..models.len())];
        let bias_a_per_m = if rng.bool() { wild(rng, 20.0) } else { 0.0 };
        let point = OperatingPoint::new(wild(rng, 200e3), wild(rng, 50.0)).with_bias(bias_a_per_m);
        let options = anywhere([Path::Full, Path::Fast, Path::Fast, Path::Compact][rng.usize(..4)]);

        let mut outcomes = workspaces.iter_mut().map(|workspace| {
            let mut field = vec![0.0; options.path.field_samples()];
            let result = model.predict_with_field(workspace, &input, point, options, &mut field);
            result.map(|prediction| (prediction, field)).map_err(|error| error.to_string())
        });
        let first = outcomes.next().unwrap();
        outcomes.for_each(|other| assert_eq!(other, first, "{input:?} at {point:?}"));
        if let Ok((found, field)) = first {
            let [loss, low, high, fit_low, fit_high] = found.losses();
            assert!([0.0, low, fit_low, loss, fit_high, high, f32::MAX].is_sorted(), "{input:?} at {point:?}");
            assert!(loss > 0.0 || found.peak_flux_t < 1e-9, "{input:?} at {point:?}");
            assert!(field.iter().all(|sample| sample.is_finite()), "{input:?} at {point:?}");
            answered += 1;
        }
    }
    assert!(answered > 1000, "only {answered} inputs reached the network");
}
