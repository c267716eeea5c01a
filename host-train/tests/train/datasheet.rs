//! Models from a datasheet.

use crate::ferrite::{compact_only, predict, run};
use cahr_core::{Error, Evidence, OperatingPoint, Options, Origin, Reason, Shape};
use cahr_train::{Properties, Settings, Steinmetz};

const EQUATION: Steinmetz = Steinmetz {
    k: 3.2,
    alpha: 1.46,
    beta: 2.75,
    temperature_terms: [2.45, 3.1e-2, 1.65e-4],
    frequency_hz: [20e3, 200e3],
    peak_flux_t: [0.05, 0.25],
    temperature_c: [25.0, 120.0],
};

#[test]
fn steinmetz_coefficients_give_a_model_for_every_shape() {
    let properties = Properties {
        saturation_t: vec![(25.0, 0.45), (100.0, 0.33)],
        permeability: vec![(25.0, 900.0)],
        curie_c: None,
    };
    let model = run(
        &EQUATION.rows().unwrap(),
        &Settings { is_datasheet: true, properties, epochs: Some(160), ..compact_only() },
    )
    .unwrap()
    .model;
    assert_eq!(model.info().origin, Origin::Datasheet);
    let point = OperatingPoint::new(80e3, 100.0);
    let sine = predict(&model, Shape::Sine { peak_t: 0.12 }, point);
    assert!((sine.loss_w_per_m3 / (3.2 * 80e3f32.powf(1.46) * 0.12f32.powf(2.75)) - 1.0).abs() < 0.05, "{sine:?}");
    assert!(sine.evidence() == Evidence::Estimated && sine.estimated_because == Reason::Material.into());
    assert!(sine.loss_high_w_per_m3 > 2.0 * sine.loss_low_w_per_m3);

    let [even, sharp] = [0.5, 0.1].map(|duty| predict(&model, Shape::Triangle { peak_t: 0.12, duty }, point));
    assert!((0.75..1.0).contains(&(even.loss_w_per_m3 / sine.loss_w_per_m3)), "{even:?}");
    assert!(
        (1.1..2.0).contains(&(sharp.loss_w_per_m3 / even.loss_w_per_m3))
            && sharp.estimated_because.contains(Reason::Shape)
    );
    let compact = model.compact().unwrap();
    assert_eq!(compact.magnetisation(100.0).permeability, 900.0);
    assert!(matches!(
        compact.predict(&Shape::Sine { peak_t: 0.34 }, point, Options::COMPACT),
        Err(Error::Saturated(_))
    ));
}

#[test]
fn swapped_exponents_and_a_slip_of_units_are_refused() {
    assert!(Steinmetz { alpha: 2.75, beta: 1.46, ..EQUATION }.rows().unwrap_err().to_string().contains("beta is 1.46"));
    let in_kilowatts = Steinmetz { k: 3.2e-3, ..EQUATION }.rows().unwrap();
    assert!(
        run(&in_kilowatts, &Settings { is_datasheet: true, ..compact_only() })
            .unwrap_err()
            .to_string()
            .contains("slip of units")
    );
}
