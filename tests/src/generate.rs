//! Makes the files of [`vectors`](crate::vectors) from the reference.

use crate::vectors::{Bits, Input};
use crate::{reference, synthetic};
use cahr_core::{OperatingPoint, Path, Precision, Shape, waveform};
use fastrand::Rng;

/// Where the files are committed.
pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/vectors");

/// The name and contents of each file.
pub fn files() -> Vec<(String, Vec<u8>)> {
    let models =
        [("F32", synthetic::model(1, Precision::F32, true)), ("F16", synthetic::model(2, Precision::F16, true))];
    let rng = &mut Rng::with_seed(3);
    let [coarse, captured, fine] = [64, 1024, 1100].map(|length| {
        let mut samples = vec![0.0; length];
        waveform::resample(&synthetic::capture(rng, 0.08), &mut samples);
        // Steps of 0.1 mT, as from a converter, keep the file short.
        samples.iter().map(|sample| libm::roundf(sample * 1e4) / 1e4).collect::<Vec<_>>()
    });
    let point = OperatingPoint::new;
    let trapezoid = Input::Shape(Shape::Trapezoid { peak_t: 0.05, rise: 0.15, fall: 0.45 });
    let single_pause = Input::Corners(&[(0.1, -0.04), (0.35, 0.12), (0.6, -0.04)]);
    let cases = [
        ("sine", 0, Input::Shape(Shape::Sine { peak_t: 0.1 }), point(100e3, 25.0)),
        ("triangle", 0, Input::Shape(Shape::Triangle { peak_t: 0.3, duty: 0.1 }), point(50e3, 90.0)),
        ("trapezoid, bias", 0, trapezoid, point(300e3, 60.0).with_bias(35.0)),
        ("1024 samples", 0, Input::Samples(&captured), point(200e3, 50.0)),
        ("1100 samples", 0, Input::Samples(&fine), point(500e3, 70.0)),
        ("f16, 64 samples", 1, Input::Samples(&coarse), point(125e3, 40.0)),
        ("f16, small sine", 1, Input::Shape(Shape::Sine { peak_t: 0.01 }), point(450e3, 85.0)),
        ("f16, corners, bias", 1, single_pause, point(80e3, 30.0).with_bias(-12.5)),
    ];

    let mut files = Vec::new();
    let mut source = String::from("// Generated; see mod.rs.\n\n");
    for (name, model) in &models {
        let file = format!("synthetic-{}.cahr", name.to_lowercase());
        source += &format!("/// A model of seeded weights, with a bias section.\npub static {name}: &[u8] = ");
        source += &format!("include_bytes!({file:?});\n");
        files.push((file, model.as_bytes().to_vec()));
    }
    source += "\n/// Every vector.\n#[allow(clippy::approx_constant)]\npub static CASES: &[Case] = &[\n";
    for (name, model, input, point) in cases {
        let (model_name, model) = &models[model];
        let [full, fast] = [Path::Full, Path::Fast].map(|path| {
            let answer = reference::predict(model, &synthetic::render(&input), point, path);
            Bits::new(
                [answer.loss_w_per_m3, answer.loss_low_w_per_m3, answer.loss_high_w_per_m3],
                &answer.field_a_per_m,
            )
        });
        let input = format!("Input::{input:?}").replace("([", "(&[").replace("Shape(", "Shape(Shape::");
        source +=
            &format!("    Case {{\n        name: {name:?},\n        model: {model_name},\n        input: {input},\n");
        source += &format!("        point: {point:?},\n        full: {full:?},\n        fast: {fast:?},\n    }},\n");
    }
    files.push(("cases.rs".into(), (source + "];\n").into_bytes()));
    files
}
