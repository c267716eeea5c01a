use cahr_core::{OperatingPoint, Options, Path, SAMPLES, Shape, Waveform};
use cahr_io::magnet::Measurements;
use cahr_io::points::PointRow;
use cahr_model::baselines::{Equation, Fitting, baselines};
use cahr_model::batch::predict_row;
use cahr_model::evaluate::evaluate;
use cahr_model::{Dataset, store};
use std::f64::consts::PI;

/// A table over frequency, peak, four temperatures and four shapes, whose losses are `loss(index, row)`.
fn table(rows: usize, seed: u64, loss: impl Fn(usize, &PointRow) -> f64) -> Dataset {
    let mut rng = fastrand::Rng::with_seed(seed);
    let row = |index: usize| {
        let row = PointRow {
            line: index as u64 + 2,
            frequency_hz: 80e3 + 120e3 * rng.f32(),
            peak_flux_t: 0.04 + 0.1 * rng.f32(),
            temperature_c: [25.0, 50.0, 70.0, 90.0][index % 4],
            rise_fall: [None, Some((0.5, 0.5)), Some((0.25, 0.75)), Some((0.25, 0.25))][rng.usize(..4)],
            bias_a_per_m: None,
            loss_w_per_m3: None,
        };
        PointRow { loss_w_per_m3: Some(loss(index, &row) as f32), ..row }
    };
    let mut dataset = Dataset::default();
    dataset.push_points("table", &(0..rows).map(row).collect::<Vec<_>>()).unwrap();
    dataset
}

fn n87_loss(row: &PointRow) -> f64 {
    let (shape, model) = (Shape::from_ramps(row.peak_flux_t, row.rise_fall), store::built_in("N87").unwrap());
    let point = OperatingPoint::new(row.frequency_hz, row.temperature_c);
    predict_row(&model, &shape, point, Options::default(), &mut []).unwrap().loss_w_per_m3.into()
}

/// The iGSE in closed form for k = 3, α = 2 and β = 2.6.
fn igse_loss(row: &PointRow) -> f64 {
    let shape = row.rise_fall.map_or(1.0, |(rise, fall)| f64::from(1.0 / rise + 1.0 / fall) * 2.0 / (PI * PI));
    3.0 * f64::from(row.frequency_hz).powi(2) * f64::from(row.peak_flux_t).powf(2.6) * shape
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn percentiles_are_numpys() {
    let dataset = table(40, 1, |index, row| n87_loss(row) / (1.0 + index as f64 / 100.0));
    let found = evaluate(&store::built_in("N87").unwrap(), &dataset, Path::Full).unwrap();
    assert_near(found.errors.mean_percent, 19.5, 1e-3);
    assert_near(found.errors.p95_percent, 37.05, 1e-3);
    assert_near(found.errors.p99_percent, 38.61, 1e-3);
    assert_near(found.errors.max_percent, 39.0, 1e-3);
    let by_temperature = &found.quartiles.temperature_c;
    assert_eq!(by_temperature.len(), 4);
    assert_eq!((by_temperature[1].from, by_temperature[1].to, by_temperature[1].rows), (50.0, 50.0, 10));
    assert_near(by_temperature[1].errors.max_percent, 37.0, 1e-3);
    assert_eq!((found.field_median_percent, found.quartiles.bias_a_per_m.len()), (None, 0));
}

#[test]
fn every_row_is_scored_or_counted() {
    let (model, mut dataset) = (store::built_in("N87").unwrap(), table(10, 2, |_, row| n87_loss(row)));
    dataset.rows[3].point.temperature_c = model.info().range.temperature_c.max + 1.0;
    dataset.rows[3].loss_w_per_m3 *= 10.0;
    dataset.rows[7].point.temperature_c = 298.0;
    let found = evaluate(&model, &dataset, Path::Full).unwrap();
    assert_eq!((found.rows, found.out_of_range, found.unanswered), (10, 1, 1));
    assert_eq!((found.errors.max_percent, found.band_coverage_percent), (100.0, 80.0));
    assert!(found.refusals[0].to_string().starts_with("table, line 9: temperature is 298"));

    dataset.rows.iter_mut().for_each(|row| row.point.temperature_c = 298.0);
    assert!(evaluate(&model, &dataset, Path::Full).unwrap_err().to_string().contains("kelvin"));
    assert!(evaluate(&model, &Dataset::default(), Path::Full).is_err());
}

#[test]
fn the_field_is_scored_by_its_relative_rms_error() {
    let model = store::built_in("N87").unwrap();
    let [mut flux_t, mut field] = [[0.0; SAMPLES]; 2];
    Shape::Sine { peak_t: 0.1 }.render(&mut flux_t).unwrap();
    predict_row(&model, &flux_t, OperatingPoint::new(1e5, 25.0), Options::default(), &mut field).unwrap();
    let measurements = Measurements {
        samples_per_row: SAMPLES,
        flux_t: flux_t.to_vec(),
        field_samples_per_row: SAMPLES,
        field_a_per_m: Some(field.map(|h| 1.25 * h).to_vec()),
        frequency_hz: vec![1e5],
        temperature_c: vec![25.0],
        bias_a_per_m: None,
        loss_w_per_m3: Some(vec![1e5]),
    };
    for path in [Path::Full, Path::Fast] {
        let found = evaluate(&model, &Dataset::from_measurements("arrays", &measurements).unwrap(), path).unwrap();
        assert_near(found.field_median_percent.unwrap(), 20.0, 0.1);
        assert!(found.loop_mismatch_p95_percent.unwrap() < 10.0);
    }
}

#[test]
fn baselines_recover_the_equation_that_made_the_data() {
    let found = baselines(&table(100, 3, |_, row| igse_loss(row)), None).unwrap();
    assert_eq!(found.fitting, Fitting::CrossValidated { folds: 5 });
    for baseline in found.equations {
        // For α = 2 the MSE and the iGSE are the same.
        if matches!(baseline.equation, Equation::Mse | Equation::Igse) {
            assert_near(baseline.k, 3.0, 0.01);
            assert_near(baseline.alpha, 2.0, 1e-3);
            assert_near(baseline.beta, 2.6, 1e-3);
            assert!(baseline.errors.max_percent < 0.1);
        } else {
            assert!(baseline.errors.max_percent > 2.0);
        }
    }
}

#[test]
fn baselines_are_never_scored_on_their_own_rows() {
    let scored = table(50, 4, |_, row| igse_loss(row));
    let mut fitting = table(60, 5, |_, row| 1.5 * igse_loss(row));
    fitting.rows.extend(scored.rows.clone());
    let found = baselines(&scored, Some(&fitting)).unwrap();
    assert_eq!(found.fitting, Fitting::SeparateRows { rows: 60 });
    assert_near(found.equations[3].errors.mean_percent, 50.0, 0.1);
    assert_eq!(baselines(&scored, Some(&scored)).unwrap().fitting, Fitting::CrossValidated { folds: 5 });

    // A fit that had seen the one doubled row would be pulled towards it.
    let doubled = table(20, 6, |index, row| igse_loss(row) * if index == 7 { 2.0 } else { 1.0 });
    assert_near(baselines(&doubled, None).unwrap().equations[3].errors.max_percent, 50.0, 0.1);
}

#[test]
fn baselines_refuse_data_at_one_frequency() {
    let mut dataset = table(30, 7, |_, row| igse_loss(row));
    dataset.rows.iter_mut().for_each(|row| row.point.frequency_hz = 1e5);
    assert!(baselines(&dataset, None).unwrap_err().to_string().contains("several frequencies"));
}
