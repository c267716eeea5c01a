//! What a version 1 file means. These bits are those of release 0.1.0, and are never regenerated.

use crate::{NETWORK_PATHS, anywhere};
use cahr_core::waveform::remove_mean;
use cahr_core::{
    Backend, Corners, Error, Model, OperatingPoint, Options, Path, Prediction, Quantity, Shape, Waveform, Workspace,
};
use cahr_tests::converters::{curve, integrate, mirrored, mirrored_curve, ring, scaled};
use cahr_tests::synthetic::{self, render, uniform};
use fastrand::Rng;
use std::f32::consts::TAU;

/// Written once by the first release, and never again.
pub static FILE: &[u8] = include_bytes!("../../vectors/version-1.cahr");

const fn at(frequency_hz: f32, temperature_c: f32, bias_a_per_m: f32) -> OperatingPoint {
    OperatingPoint::new(frequency_hz, temperature_c).with_bias(bias_a_per_m)
}

/// The loss and the two ends of the fit band, on the full path and on the fast one.
const PINNED: [(Shape, OperatingPoint, [[u32; 3]; 2]); 6] = [
    (
        Shape::Sine { peak_t: 0.1 },
        at(100000.0, 25.0, 0.0),
        [[1226325524, 1225806317, 1226873233], [1226325524, 1225806317, 1226873233]],
    ),
    (
        Shape::Triangle { peak_t: 0.3, duty: 0.1 },
        at(50000.0, 90.0, 0.0),
        [[1242227933, 1241948347, 1242516379], [1242205235, 1241926234, 1242493081]],
    ),
    (
        Shape::Trapezoid { peak_t: 0.05, rise: 0.15, fall: 0.45 },
        at(300000.0, 60.0, 0.0),
        [[1223094527, 1222249331, 1223989714], [1223095133, 1222249911, 1223990346]],
    ),
    (
        Shape::Sine { peak_t: 0.01 },
        at(450000.0, 85.0, -12.5),
        [[1191223529, 1190222132, 1191779185], [1191223529, 1190222132, 1191779185]],
    ),
    (
        Shape::Triangle { peak_t: 0.08, duty: 0.7 },
        at(125000.0, 40.0, 60.0),
        [[1224543404, 1223675239, 1225098148], [1224533790, 1223665977, 1225093160]],
    ),
    (
        Shape::Trapezoid { peak_t: 0.12, rise: 0.25, fall: 0.25 },
        at(80000.0, 30.0, 35.0),
        [[1227688896, 1226980435, 1228444564], [1227688928, 1226980465, 1228444599]],
    ),
];

#[test]
fn textbook_shapes_keep_their_bits() {
    let model = Model::from_bytes(FILE).unwrap();
    for mut workspace in Backend::available().map(Workspace::with_backend) {
        for (shape, point, bits) in PINNED {
            for (path, expected) in NETWORK_PATHS.into_iter().zip(bits) {
                let found =
                    model.predict(&mut workspace, &shape, point, Options { path, ..Options::default() }).unwrap();
                let found = [found.loss_w_per_m3, found.fit_low_w_per_m3, found.fit_high_w_per_m3];
                assert_eq!(found.map(f32::to_bits), expected, "{shape:?} at {point:?}, {path:?}");
            }
        }
    }
}

const POINT: OperatingPoint = at(100e3, 25.0, 0.0);

fn predict(waveform: &impl Waveform, point: OperatingPoint, options: Options) -> Result<Prediction, Error> {
    static MODEL: std::sync::LazyLock<Model> = std::sync::LazyLock::new(|| Model::from_bytes(FILE).unwrap());
    MODEL.predict(&mut Workspace::new(), waveform, point, options)
}

#[test]
fn textbook_shapes_and_single_pauses_are_answered_ideal_noisy_and_coarse() {
    let (rng, mut refused) = (&mut Rng::with_seed(1), Vec::new());
    for _ in 0..500 {
        let (rise, fall) = (uniform(rng, 0.1, 0.5), uniform(rng, 0.1, 0.5));
        let paused = scaled(&integrate(&[(rise, 1.0 / rise), (fall, -1.0 / fall), (1.0 - rise - fall, 0.0)]), 0.1);
        let shape = synthetic::shape(rng, 0.1);
        for (name, ideal) in
            [(format!("{shape:?}"), render(&shape)), (format!("{paused:?}"), render(&Corners(&paused)))]
        {
            let mut noisy = ideal;
            noisy.rotate_left(rng.usize(..1024));
            synthetic::add_noise(rng, &mut noisy, 0.001);
            remove_mean(&mut noisy);
            let coarse: [f32; 128] = std::array::from_fn(|n| ideal[8 * n]);
            for options in NETWORK_PATHS.map(anywhere) {
                let found = [
                    predict(&ideal, POINT, options),
                    predict(&noisy, POINT, options),
                    predict(&coarse, POINT, options),
                ];
                refused.extend(
                    (0..3).filter(|&kind| found[kind].is_err()).map(|kind| format!("{kind} {:?} {name}", options.path)),
                );
            }
        }
        assert!(
            predict(&shape, POINT, Options::FAST).is_ok() && predict(&Corners(&paused), POINT, Options::FAST).is_ok()
        );
    }
    assert!(refused.is_empty(), "{} are refused: {:#?}", refused.len(), &refused[..refused.len().min(10)]);
}

#[test]
fn other_shapes_and_the_compact_path_need_retraining() {
    for (name, outline) in [
        ("resonant", mirrored_curve(|time| if time < 0.012 { 9.0 } else { (1.5 * time - 0.5).cos() })),
        ("two slopes", mirrored(&[(0.139, 720.0), (4.861, 80.0)])),
        ("ringing", mirrored_curve(|time| 1.0 + 2.0 * ring(time, 8.0, 4.0))),
        ("ripple", curve(|time| (TAU * time).cos() + 1.6 * (TAU * 32.0 * time).cos())),
        ("staircase", mirrored(&[(1.0, 1.0), (1.0, 0.0)].repeat(8))),
        ("flyback", curve(|time| if time < 0.15 { 1.0 } else { -0.5 * ring((time - 0.45).max(0.0), 9.0, 2.0) })),
    ] {
        let outline = scaled(&outline, 0.1);
        for options in NETWORK_PATHS.map(anywhere) {
            assert_eq!(predict(&Corners(&outline), POINT, options), Err(Error::NeedsRetraining), "{name}");
            assert_eq!(predict(&render(&Corners(&outline)), POINT, options), Err(Error::NeedsRetraining), "{name}");
        }
    }
    let refusal = predict(&Shape::Sine { peak_t: 0.1 }, POINT, anywhere(Path::Compact)).unwrap_err();
    assert!(refusal == Error::NeedsRetraining && refusal.to_string().contains("retrain"));
}

#[test]
fn the_limits_are_those_of_the_release() {
    let (sine, steep) = (|peak_t| Shape::Sine { peak_t }, |peak_t, duty| Shape::Triangle { peak_t, duty });
    for (shape, point, quantity) in [
        (sine(0.1), at(44e3, 25.0, 0.0), Quantity::Frequency),
        (sine(0.1), at(100e3, 96.0, 0.0), Quantity::Temperature),
        (sine(0.007), POINT, Quantity::PeakFlux),
        (steep(0.1, 0.02), POINT, Quantity::Sharpness),
        (steep(0.3, 0.1), at(500e3, 25.0, 0.0), Quantity::Slew),
        (sine(0.1), at(100e3, 25.0, -61.0), Quantity::Bias),
        (sine(0.1), at(520e3, 25.0, 1.0), Quantity::FrequencyUnderBias),
        (sine(0.1), at(100e3, 94.0, 1.0), Quantity::TemperatureUnderBias),
        (sine(0.23), at(100e3, 25.0, 30.0), Quantity::PeakFluxUnderBias),
    ] {
        let strict = predict(&shape, point, Options::default());
        assert!(matches!(strict, Err(Error::OutOfRange(found)) if found.quantity == quantity), "{strict:?}");
        assert!(predict(&shape, point, anywhere(Path::Full)).unwrap().extrapolated);
    }
    assert!(predict(&sine(0.21), at(100e3, 25.0, 30.0), Options::FAST).is_ok());
    assert_eq!(predict(&sine(0.0), POINT, Options::FAST), Err(Error::Flat));
    let offset = render(&sine(0.1)).map(|flux| flux + 0.0051);
    assert!(matches!(predict(&offset, POINT, Options::FAST), Err(Error::DcOffset(_))));
}
