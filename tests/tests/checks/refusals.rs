//! Input that a model cannot answer gets the right error, and no input gives a panic or a NaN.

use crate::{PATHS, built_in};
use cahr_core::{Backend, Corners, Error, Model, OperatingPoint, Options, Prediction, Quantity, SAMPLES, Shape, Slip};
use cahr_core::{Info, Precision, Waveform, Workspace, format};
use cahr_tests::synthetic::{self, render};
use cahr_tests::vectors::{self, Input};
use fastrand::Rng;

const POINT: OperatingPoint = OperatingPoint::new(100e3, 25.0);
const SINE: Shape = Shape::Sine { peak_t: 0.1 };

/// The results without and with extrapolation, on each back end and path.
fn results(waveform: &(impl Waveform + ?Sized), point: OperatingPoint) -> Vec<[Result<Prediction, Error>; 2]> {
    let model = Model::from_bytes(vectors::F32).unwrap();
    let run = |backend, options| model.predict(&mut Workspace::with_backend(backend), waveform, point, options);
    let both = |backend, path| [false, true].map(|extrapolate| run(backend, Options { path, extrapolate }));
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
fn flat_flux_is_refused() {
    for level_t in [0.0, 0.1, -3.0] {
        assert_refused!(&[level_t; SAMPLES], POINT, Error::Flat);
        assert_refused!(&[level_t; 3000], POINT, Error::Flat);
        assert_refused!(&Corners(&[(0.5, level_t)]), POINT, Error::Flat);
    }
    assert_refused!(&Shape::Sine { peak_t: 0.0 }, POINT, Error::Flat);
    assert_refused!(&Corners(&[]), POINT, Error::Flat);
}

#[test]
fn a_small_offset_is_removed_and_a_large_one_refused() {
    let loss = |offset_t: f32| results(&render(&SINE).map(|flux| flux + offset_t), POINT)[0][0].unwrap().loss_w_per_m3;
    for sign in [1.0, -1.0] {
        assert!((loss(sign * 0.0049) / loss(0.0) - 1.0).abs() < 1e-4);
        assert_refused!(&render(&SINE).map(|flux| flux + sign * 0.0051), POINT, Error::DcOffset(_));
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
    assert_refused!(&[0.1, 0.0, -0.1, 0.0], POINT, Error::Invalid(_));
    let model = Model::from_bytes(vectors::F32).unwrap();
    let short = model.predict_with_field(&mut Workspace::new(), &SINE, POINT, Options::default(), &mut [0.0; 128]);
    assert!(matches!(short, Err(Error::Invalid(violation)) if violation.quantity == Quantity::FieldSamples));
}

#[test]
fn each_range_is_refused_or_marked() {
    assert_answered(&SINE, OperatingPoint::new(45e3, 20.0));
    assert_answered(&SINE, OperatingPoint::new(550e3, 95.0));
    for (frequency_hz, temperature_c, peak_t, quantity) in [
        (44e3, 25.0, 0.1, Quantity::Frequency),
        (560e3, 25.0, 0.1, Quantity::Frequency),
        (100e3, 19.0, 0.1, Quantity::Temperature),
        (100e3, 96.0, 0.1, Quantity::Temperature),
        (100e3, 25.0, 0.007, Quantity::PeakFlux),
        (100e3, 25.0, 0.33, Quantity::PeakFlux),
    ] {
        assert_out_of_range(&Shape::Sine { peak_t }, OperatingPoint::new(frequency_hz, temperature_c), quantity);
    }
    let steep = |peak_t, duty| Shape::Triangle { peak_t, duty };
    assert_out_of_range(&steep(0.1, 0.02), POINT, Quantity::Sharpness);
    assert_out_of_range(&steep(0.3, 0.1), OperatingPoint::new(500e3, 25.0), Quantity::Slew);
    let mut spiked = render(&SINE);
    (spiked[256], spiked[768]) = (0.2, -0.2);
    assert_out_of_range(&spiked, POINT, Quantity::Ripple);
}

#[test]
fn minor_loops_and_repeated_periods_are_refused() {
    let notched = |depth_t: f32| [(0.0, -0.1), (0.2, depth_t / 2.0), (0.3, -depth_t / 2.0), (0.5, 0.1)];
    assert_answered(&Corners(&notched(0.03)), POINT);
    assert_out_of_range(&Corners(&notched(0.06)), POINT, Quantity::MinorLoops);
    let sine = render(&SINE);
    for periods in [2, 3, 10] {
        let repeated: [f32; SAMPLES] = std::array::from_fn(|n| sine[periods * n % SAMPLES]);
        for [strict, _] in results(&repeated, POINT) {
            assert!(strict.unwrap_err().to_string().contains("must be one period"));
        }
    }
}

#[test]
fn every_built_in_model_names_a_slip_of_units() {
    let (rng, mut workspace) = (&mut Rng::with_seed(2), Workspace::new());
    for (model, extrapolate) in built_in().iter().flat_map(|model| (0..100).map(move |trial| (model, trial % 2 == 0))) {
        let (shape, OperatingPoint { frequency_hz, temperature_c, .. }) =
            synthetic::in_range(rng, model.info(), synthetic::shape);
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
    let error = results(&SINE, OperatingPoint::new(1.25e6, 25.0))[0][0].unwrap_err();
    assert_eq!(error.to_string(), "frequency is 1.25 MHz, outside the valid range 45 kHz to 550 kHz");
}

#[test]
fn a_bias_has_its_own_ranges() {
    assert_answered(&SINE, POINT.with_bias(-60.0));
    assert_out_of_range(&SINE, POINT.with_bias(-61.0), Quantity::Bias);
    assert_out_of_range(&SINE, OperatingPoint::new(520e3, 25.0).with_bias(1.0), Quantity::FrequencyUnderBias);
    assert_out_of_range(&SINE, OperatingPoint::new(100e3, 94.0).with_bias(1.0), Quantity::TemperatureUnderBias);
    assert_answered(&Shape::Sine { peak_t: 0.21 }, POINT.with_bias(30.0));
    assert_out_of_range(&Shape::Sine { peak_t: 0.23 }, POINT.with_bias(30.0), Quantity::PeakFluxUnderBias);
}

#[test]
fn without_its_bias_section_a_model_refuses_a_bias_and_is_otherwise_the_same() {
    let (with, buffer) = (synthetic::model(3, Precision::F32, true), &mut [0; format::MAX_FILE_BYTES]);
    let file = format::encode(&Info { bias: None, ..with.info().clone() }, &with.weights(), None, buffer).unwrap();
    let (without, workspace) = (Model::from_bytes(file).unwrap(), &mut Workspace::new());
    let options = Options { extrapolate: true, ..Options::default() };
    let refusal = without.predict(workspace, &SINE, POINT.with_bias(5.0), options);
    assert_eq!(refusal, Err(Error::NoBiasData { bias_a_per_m: 5.0 }));
    assert_eq!(
        without.predict(workspace, &SINE, POINT, options).unwrap(),
        with.predict(workspace, &SINE, POINT, options).unwrap()
    );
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
        let input = [Input::Shape(trapezoid), Input::Corners(&corners), Input::Samples(&samples)][rng.usize(..3)];
        let model = &models[rng.usize(..models.len())];
        let bias_a_per_m = if model.info().bias.is_some() { wild(rng, 20.0) } else { 0.0 };
        let point = OperatingPoint::new(wild(rng, 200e3), wild(rng, 50.0)).with_bias(bias_a_per_m);
        let options = Options { path: PATHS[usize::from(rng.u32(..8) > 0)], extrapolate: true };

        let mut outcomes = workspaces.iter_mut().map(|workspace| {
            let mut field = vec![0.0; options.path.field_samples()];
            let result = model.predict_with_field(workspace, &input, point, options, &mut field);
            result.map(|prediction| (prediction, field)).map_err(|error| error.to_string())
        });
        let first = outcomes.next().unwrap();
        outcomes.for_each(|other| assert_eq!(other, first, "{input:?} at {point:?}"));
        if let Ok((found, field)) = first {
            assert!(found.loss_w_per_m3 > 0.0 && found.loss_high_w_per_m3.is_finite(), "{input:?} at {point:?}");
            assert!(field.iter().all(|sample| sample.is_finite()), "{input:?} at {point:?}");
            answered += 1;
        }
    }
    assert!(answered > 1000, "only {answered} inputs reached the network");
}
