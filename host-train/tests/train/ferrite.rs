//! A made-up ferrite, and short trainings on it.

use cahr_core::{OperatingPoint, Options, Path, Prediction, Shape};
use cahr_model::dataset::{Flux, Place, Row};
use cahr_model::evaluate::evaluate;
use cahr_model::{Dataset, OwnedModel};
use cahr_train::{Settings, Trained, train};
use std::ops::ControlFlow;

/// A Steinmetz law with terms for duty, temperature and bias. A sine loses as much as a triangle of duty 0.2.
pub fn loss(shape: Shape, point: OperatingPoint) -> f32 {
    let (Shape::Sine { peak_t } | Shape::Triangle { peak_t, .. } | Shape::Trapezoid { peak_t, .. }) = shape;
    let duty = if let Shape::Triangle { duty, .. } = shape { duty } else { 0.2 };
    let steinmetz = 2.0 * point.frequency_hz.powf(1.4) * peak_t.powf(2.5) * (duty.powf(-0.4) + (1.0 - duty).powf(-0.4));
    steinmetz * (1.0 + ((point.temperature_c - 80.0) / 80.0).powi(2)) * (1.0 + (point.bias_a_per_m / 50.0).powi(2))
}

/// Triangles that scatter by ±1 %, after `change` has had its way with each.
pub fn rows_with(seed: u64, rows: usize, change: impl Fn(&mut Shape, &mut OperatingPoint, f32)) -> Dataset {
    let mut random = fastrand::Rng::with_seed(seed);
    let row = |index| {
        let mut point = OperatingPoint::new(50e3 * 8f32.powf(random.f32()), 25.0 + 65.0 * random.f32());
        let mut shape = Shape::Triangle { peak_t: 0.02 * 8f32.powf(random.f32()), duty: 0.2 + 0.6 * random.f32() };
        change(&mut shape, &mut point, random.f32());
        let loss_w_per_m3 = loss(shape, point) * (0.99 + 0.02 * random.f32());
        Row { flux: Flux::Shape(shape), field_a_per_m: None, point, loss_w_per_m3, place: Place::in_arrays(index) }
    };
    Dataset { rows: (0..rows).map(row).collect() }
}

pub fn made_up(seed: u64, rows: usize, largest_bias_a_per_m: f32) -> Dataset {
    rows_with(seed, rows, |_, point, share| point.bias_a_per_m = largest_bias_a_per_m * (0.2 + 0.8 * share))
}

pub fn settings(epochs: usize) -> Settings {
    Settings { name: "made up".into(), epochs: Some(epochs), ..Settings::default() }
}

/// For a short fit of the compact model alone.
pub fn compact_only() -> Settings {
    Settings { skips_network: true, ..settings(60) }
}

pub fn run(dataset: &Dataset, settings: &Settings) -> cahr_model::Result<Trained> {
    train(dataset, settings, |_| ControlFlow::Continue(()))
}

pub fn p95(model: &OwnedModel, dataset: &Dataset) -> f64 {
    evaluate(model, dataset, Path::Full).unwrap().errors.p95_percent
}

pub fn predict(model: &OwnedModel, shape: Shape, point: OperatingPoint) -> Prediction {
    cahr_model::batch::predict_row(model, &shape, point, Options::default(), &mut []).unwrap()
}
