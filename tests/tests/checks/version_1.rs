//! What a version 1 file means. These bits are those of release 0.1.0, and are never regenerated.

use crate::NETWORK_PATHS;
use cahr_core::{Backend, Model, OperatingPoint, Options, Shape, Workspace};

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
