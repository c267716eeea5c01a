//! The fit band covers what was left out, and the evidence says what that was.

use crate::ferrite::{compact_only, made_up, predict, rows_with, run};
use cahr_core::{Evidence, OperatingPoint, Path, Reason, Shape, Waveform};
use cahr_model::calibrate::calibrate;
use cahr_model::evaluate::evaluate;
use cahr_model::store;

#[test]
fn what_was_left_out_is_estimated_and_covered() {
    type Change = fn(&mut Shape, &mut OperatingPoint, f32);
    let trials: [(Reason, Change); 3] = [
        (Reason::Shape, |shape, _, _| *shape = Shape::Sine { peak_t: shape.peak_t().unwrap() }),
        (Reason::Temperature, |_, point, share| point.temperature_c = if share < 0.5 { 25.0 } else { 90.0 }),
        (Reason::Frequency, |_, point, share| point.frequency_hz = 60e3 + 40e3 * share),
    ];
    for (reason, change) in trials {
        let model = run(&rows_with(1, 150, change), &compact_only()).unwrap().model;
        let score = evaluate(&model, &made_up(2, 300, 0.0), Path::Compact).unwrap();
        assert!(score.fit_coverage_percent > 85.0, "{reason:?}: {}", score.fit_coverage_percent);
        let found = predict(&model, Shape::Triangle { peak_t: 0.05, duty: 0.4 }, OperatingPoint::new(160e3, 55.0));
        assert!(found.evidence() == Evidence::Estimated && found.estimated_because.contains(reason), "{found:?}");
    }
}

#[test]
fn calibrating_moves_a_model_to_another_core() {
    let original = store::built_in("N87").unwrap();
    let other_core = |seed, count| {
        let (mut rows, mut random) = (made_up(seed, count, 0.0), fastrand::Rng::with_seed(seed));
        for row in &mut rows.rows {
            let cahr_model::dataset::Flux::Shape(shape) = row.flux else { unreachable!() };
            let tilt = (row.point.frequency_hz / 150e3).powf(0.08) * (0.98 + 0.04 * random.f32());
            row.loss_w_per_m3 = 0.75 * tilt * predict(&original, shape, row.point).loss_w_per_m3;
        }
        rows
    };
    let unseen = other_core(1, 300);
    for (count, limit) in [(1, 18.0), (10, 6.0), (200, 2.5)] {
        let calibrated = calibrate(&original, &other_core(2, count), "").unwrap();
        let score = evaluate(&calibrated.model, &unseen, Path::Full).unwrap();
        assert!(score.errors.p95_percent < limit && score.fit_coverage_percent > 88.0, "{count}: {:?}", score.errors);
        assert!(calibrated.before.mean_percent > 20.0 && calibrated.after.is_none_or(|after| after.mean_percent < 4.0));
        assert!(calibrated.outliers.is_empty() && calibrated.model.info().range == original.info().range);
    }

    let mut slipped = other_core(2, 12);
    slipped.rows[3].loss_w_per_m3 *= 10.0;
    let calibrated = calibrate(&original, &slipped, "mine").unwrap();
    assert_eq!(calibrated.outliers, ["arrays, row 3"]);
    assert!(evaluate(&calibrated.model, &unseen, Path::Compact).unwrap().errors.p95_percent < 6.0);
    let width = |celsius| {
        let found = predict(
            &calibrated.model,
            Shape::Triangle { peak_t: 0.06, duty: 0.4 },
            OperatingPoint::new(150e3, celsius),
        );
        found.fit_high_w_per_m3 / found.loss_w_per_m3
    };
    assert!(width(55.0) < 1.12 && width(130.0) > 1.25, "{} and {}", width(55.0), width(130.0));
    slipped.rows.iter_mut().for_each(|row| row.loss_w_per_m3 /= 1e3);
    assert!(calibrate(&original, &slipped, "").unwrap_err().to_string().contains("W/m³"));
}

#[test]
fn a_few_hot_points_make_their_temperature_measured_but_one_does_not() {
    let (original, shape) = (store::built_in("N87").unwrap(), Shape::Triangle { peak_t: 0.06, duty: 0.4 });
    for (count, is_measured) in [(1, false), (8, true)] {
        let hot = rows_with(1, count, |_, point, _| point.temperature_c = 120.0);
        let found = predict(&calibrate(&original, &hot, "").unwrap().model, shape, OperatingPoint::new(150e3, 120.0));
        assert_eq!(found.estimated_because.contains(Reason::Temperature), !is_measured, "{count}");
    }
}
