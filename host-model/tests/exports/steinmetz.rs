//! The Steinmetz fit against the model, at points that it did not see.

use crate::{built_in, by_ratio, evenly, version_1};
use cahr_core::range::Interval;
use cahr_core::{OperatingPoint, Options, Shape, Workspace};
use cahr_model::export::steinmetz::{Region, fit};
use cahr_model::store;

fn region(frequency_hz: [f32; 2], peak_t: [f32; 2], temperature_c: [f32; 2]) -> Region {
    let [frequency_hz, peak_flux_t, temperature_c] =
        [frequency_hz, peak_t, temperature_c].map(|[min, max]| Some(Interval::new(min, max)));
    Region { frequency_hz, peak_flux_t, temperature_c }
}

#[test]
fn the_stated_error_holds_at_other_points() {
    let (mut random, mut workspace) = (fastrand::Rng::with_seed(0), Workspace::new());
    let chosen = region([80e3, 200e3], [0.05, 0.15], [40.0, 100.0]);
    for (model, region) in built_in().flat_map(|model| [(model.clone(), Region::default()), (model, chosen)]) {
        let fit = fit(&model, region).unwrap_or_else(|cause| panic!("{}: {cause}", model.info().name));
        let mut errors = Vec::new();
        while errors.len() < 50 {
            let (hz, peak_t) = (by_ratio(&mut random, fit.frequency_hz), by_ratio(&mut random, fit.peak_flux_t));
            let point = OperatingPoint::new(hz, evenly(&mut random, fit.temperature_c));
            if fit.frequency_times_peak_hz_t.contains(hz * peak_t) {
                let answer = model.predict(&mut workspace, &Shape::Sine { peak_t }, point, Options::default()).unwrap();
                let loss = fit.loss_w_per_m3(hz.into(), peak_t.into(), point.temperature_c.into());
                errors.push(100.0 * (loss / f64::from(answer.loss_w_per_m3) - 1.0).abs());
            }
        }
        assert!(errors.iter().all(|&error| error < 1.1 * fit.errors.max_percent), "{fit}");
        assert!(errors.iter().sum::<f64>() / 50.0 < 1.3 * fit.errors.mean_percent, "{fit}");
        assert!(region != chosen || fit.material != "N87" || fit.errors.mean_percent < 10.0, "{fit}");
    }
}

#[test]
fn a_single_point_gives_the_exponents_there() {
    let model = store::built_in("N87").unwrap();
    let fit = fit(&model, region([1e5, 1e5], [0.1, 0.1], [80.0, 80.0])).unwrap();
    assert_eq!([fit.ct0, fit.ct1, fit.ct2], [1.0, 0.0, 0.0]);
    assert!((1.0..2.0).contains(&fit.alpha) && (2.0..3.2).contains(&fit.beta) && fit.errors.max_percent < 1.0, "{fit}");
}

#[test]
fn the_whole_valid_range_and_a_version_1_file_can_be_fitted() {
    for model in built_in().chain([version_1()]) {
        let range = model.info().range;
        let region = Region {
            frequency_hz: Some(range.frequency_hz),
            peak_flux_t: None,
            temperature_c: Some(range.temperature_c),
        };
        let fit = fit(&model, region).unwrap_or_else(|cause| panic!("{}: {cause}", model.info().name));
        assert!(fit.loss_w_per_m3(1e5, 0.1, range.temperature_c.max.into()) > 0.0, "{fit}");
    }
}

#[test]
fn a_range_that_makes_no_sense_is_refused_by_name() {
    let model = store::built_in("N87").unwrap();
    let (hz, tesla, celsius) = ([1e5, 2e5], [0.05, 0.1], [25.0, 100.0]);
    for (region, word) in [
        (region([100.0, 200.0], tesla, celsius), "frequency"),
        (region([f32::NAN, 2e5], tesla, celsius), "frequency"),
        (region(hz, [50.0, 100.0], celsius), "peak"),
        (region(hz, [0.0, 0.1], celsius), "peak"),
        (region(hz, [0.1, 0.45], celsius), "saturat"),
        (region(hz, tesla, [300.0, 370.0]), "temperature"),
    ] {
        let message = fit(&model, region).unwrap_err().to_string();
        assert!(message.contains(word), "{message}");
    }
}
