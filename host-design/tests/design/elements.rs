use cahr_core::{Options, Prediction, Reason};
use cahr_design::Result;
use cahr_design::elements::{Element, Total, predict};
use proptest::prelude::*;
use std::f64::consts::TAU;

/// `flux_t` gives the components at an angle.
fn loss<const N: usize>(flux_t: impl Fn(f64) -> [f64; N]) -> Result<Prediction> {
    let samples: Vec<f64> = (0..128).flat_map(|index| flux_t(TAU * f64::from(index) / 128.0)).collect();
    let element = Element { flux_t: &samples, components: N, temperature_c: 60.0 };
    predict(&cahr_model::store::built_in("N87").unwrap(), element, 100e3, Options::COMPACT)
}

fn ratio(a: Result<Prediction>, b: Result<Prediction>) -> f32 {
    a.unwrap().loss_w_per_m3 / b.unwrap().loss_w_per_m3
}

#[test]
fn no_flux_noise_and_an_offset_are_ordinary() {
    assert_eq!(loss(|_| [0.0]).unwrap().loss_w_per_m3, 0.0);
    assert_eq!(loss(|_| [0.1, -0.2, 0.0]).unwrap().loss_w_per_m3, 0.0);
    let noise = |angle: f64| (angle * 1e4).sin();
    for size_t in [1e-30, 1e-12, 1e-7, 1e-5] {
        assert!(loss(|angle| [size_t * noise(angle)]).unwrap().loss_w_per_m3 < 1.0);
        assert!(loss(|angle| [0.2 + size_t * angle.sin(), size_t * noise(angle)]).unwrap().loss_w_per_m3 < 1.0);
    }
    assert!(ratio(loss(|angle| [0.2 + 0.05 * angle.sin()]), loss(|angle| [0.05 * angle.sin()])) > 1.1);
    assert!(loss(|angle| [0.05 * angle.sin(), 0.6]).is_err() && loss(|_| [0.0, f64::NAN]).is_err());
}

#[test]
fn an_unsettled_period_is_refused_where_it_matters_and_a_crossed_bias_is_marked() {
    assert!(loss(|angle| [0.1 * angle.sin() + 0.005 * angle]).unwrap_err().to_string().contains("steady period"));
    assert!(loss(|angle| [1e-5 * angle]).unwrap().loss_w_per_m3 < 1.0);
    assert!(loss(|angle| [0.1 * (2.0 * angle).cos(), 0.001 * angle]).is_ok());
    let is_marked = |found: Result<Prediction>| found.unwrap().estimated_because.contains(Reason::Bias);
    assert!(
        is_marked(loss(|angle| [0.1 * angle.sin(), 0.1])) && !is_marked(loss(|angle| [0.1 * angle.sin() + 0.1, 0.0]))
    );
}

#[test]
fn a_circle_loses_twice_a_line_and_is_marked() {
    let (circle, line) = (loss(|angle| [0.1 * angle.sin(), 0.1 * angle.cos()]), loss(|angle| [0.1 * angle.sin(), 0.0]));
    assert_eq!(
        [&circle, &line].map(|found| found.as_ref().unwrap().estimated_because.contains(Reason::Rotation)),
        [true, false]
    );
    assert!((ratio(circle, line) - 2.0).abs() < 0.02);
}

#[test]
fn volumes_in_another_unit_are_refused() {
    let (mut total, prediction) = (Total::default(), loss(|angle| [0.1 * angle.sin()]).unwrap());
    assert!(total.add(&prediction, -1e-9).is_err());
    assert!((0..100).try_for_each(|_| total.add(&prediction, 1e-3)).is_err());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn turning_the_mesh_changes_nothing(yaw in 0.0..TAU, pitch in 0.0..TAU, minor_t in 0.0..0.07, mean_t in -0.15..0.15) {
        let flat = |angle: f64| [mean_t + 0.1 * angle.sin(), minor_t * angle.cos()];
        let turned = |angle| {
            let [x, y] = flat(angle);
            let (x, y) = (x * yaw.cos() - y * yaw.sin(), x * yaw.sin() + y * yaw.cos());
            [x, y * pitch.cos(), y * pitch.sin()]
        };
        prop_assert!((ratio(loss(turned), loss(flat)) - 1.0).abs() < 0.005);
        prop_assert!((ratio(loss(|angle| [yaw.cos(), yaw.sin()].map(|part| part * flat(angle)[0])), loss(|angle| [flat(angle)[0]])) - 1.0).abs() < 0.005);
    }
}
