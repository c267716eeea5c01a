//! Makes the files of [`vectors`](crate::vectors) from the reference.

use crate::vectors::{Bits, Input};
use crate::{reference, seeded_model, synthetic};
use cahr_core::{Corners, OperatingPoint, Path, Precision, Shape, waveform};
use fastrand::Rng;

/// Where the files are committed.
pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/vectors");

/// The name and contents of each file.
pub fn files() -> Vec<(String, Vec<u8>)> {
    let models = [
        ("F32", "", seeded_model::new(1, Precision::F32, false)),
        ("F16", " and a calibration", seeded_model::new(2, Precision::F16, true)),
    ];
    let rng = &mut Rng::with_seed(3);
    let record = |flux_t: &[f32], length| {
        let mut samples = vec![0.0; length];
        waveform::resample(flux_t, &mut samples);
        // Steps of 0.1 mT, as from a converter, keep the file short.
        samples.iter().map(|sample| libm::roundf(sample * 1e4) / 1e4).collect::<Vec<_>>()
    };
    let [coarse, captured, fine] = [64, 1024, 1100].map(|length| record(&synthetic::capture(rng, 0.08), length));
    let ringing = synthetic::ringing(&mut Rng::with_seed(4), 0.06);
    let mut noisy = synthetic::render(&Corners(&synthetic::ringing(rng, 0.05)));
    synthetic::add_noise(rng, &mut noisy, 2e-4);
    let noisy = record(&noisy, 200);
    let point = OperatingPoint::new;
    let trapezoid = Input::Shape(Shape::Trapezoid { peak_t: 0.05, rise: 0.15, fall: 0.45 });
    let single_pause = Input::Corners(Corners(&[(0.1, -0.04), (0.35, 0.12), (0.6, -0.04)]));
    let cases = [
        ("sine", 0, Input::Shape(Shape::Sine { peak_t: 0.1 }), point(100e3, 25.0)),
        ("triangle", 0, Input::Shape(Shape::Triangle { peak_t: 0.3, duty: 0.1 }), point(50e3, 90.0)),
        ("trapezoid, bias", 0, trapezoid, point(300e3, 60.0).with_bias(35.0)),
        ("1024 samples", 0, Input::Samples(&captured), point(200e3, 50.0)),
        ("1100 samples", 0, Input::Samples(&fine), point(500e3, 70.0)),
        ("f16, 64 samples", 1, Input::Samples(&coarse), point(125e3, 40.0)),
        ("f16, small sine", 1, Input::Shape(Shape::Sine { peak_t: 0.01 }), point(450e3, 85.0)),
        ("f16, corners, bias", 1, single_pause, point(80e3, 30.0).with_bias(-12.5)),
        ("minor loops, DC offset", 0, Input::Corners(Corners(&ringing)), point(100e3, 80.0)),
        ("f16, 200 samples, minor loops", 1, Input::Samples(&noisy), point(150e3, 45.0).with_bias(20.0)),
        ("hot and slow", 0, Input::Shape(Shape::Triangle { peak_t: 0.15, duty: 0.4 }), point(15e3, 130.0)),
        (
            "f16, cold, fast, faint, bias",
            1,
            Input::Shape(Shape::Sine { peak_t: 0.003 }),
            point(1.5e6, -30.0).with_bias(90.0),
        ),
    ];

    let mut files = Vec::new();
    let mut source = String::from("// Generated; see mod.rs.\n\n");
    for (name, extra, model) in &models {
        let file = format!("synthetic-{}.cahr", name.to_lowercase());
        source += &format!("/// A model of seeded weights{extra}.\npub static {name}: &[u8] = ");
        source += &format!("include_bytes!({file:?});\n");
        files.push((file, model.as_bytes().to_vec()));
    }
    source += "\n/// Every vector.\n#[allow(clippy::approx_constant)]\npub static CASES: &[Case] = &[\n";
    for (name, model, input, point) in cases {
        let (model_name, _, model) = &models[model];
        let [full, fast, compact] = [Path::Full, Path::Fast, Path::Compact].map(|path| {
            let answer = reference::predict(model, &input, point, path);
            Bits::new(answer.losses, &answer.field_a_per_m)
        });
        let input = format!("Input::{input:?}").replace("([", "(&[").replace("Shape(", "Shape(Shape::");
        source +=
            &format!("    Case {{\n        name: {name:?},\n        model: {model_name},\n        input: {input},\n");
        source += &format!("        point: {point:?},\n        full: {full:?},\n        fast: {fast:?},\n");
        source += &format!("        compact: {compact:?},\n    }},\n");
    }
    files.push(("cases.rs".into(), (source + "];\n").into_bytes()));
    files
}
