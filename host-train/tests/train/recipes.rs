//! The recipes learn, repeat themselves, stop, and start from a parent.

use crate::ferrite::{compact_only, made_up, p95, predict, rows_with, run, settings};
use cahr_core::{Model, OperatingPoint, Path, Shape};
use cahr_model::evaluate::evaluate;
use cahr_model::{Dataset, Error, store};
use cahr_train::{Recipe, Settings, Stage, train};
use std::ops::ControlFlow;

const TRIANGLE: Shape = Shape::Triangle { peak_t: 0.1, duty: 0.3 };

#[test]
fn the_default_recipe_learns_a_new_ferrite_and_then_its_bias() {
    let trained = run(&made_up(1, 300, 0.0), &settings(200)).unwrap();
    let model = trained.model;
    for path in [Path::Full, Path::Compact] {
        let score = evaluate(&model, &made_up(2, 400, 0.0), path).unwrap();
        assert!(score.errors.p95_percent < 4.0 && score.out_of_range == 0, "{:?}", score.errors);
        assert!(score.fit_coverage_percent > 88.0, "{}", score.fit_coverage_percent);
    }
    assert!(!model.info().field_is_calibrated() && trained.errors[0].unwrap().p95_percent < 4.0);
    assert!(trained.advice.iter().any(|advice| advice.what == "under DC bias"), "{:?}", trained.advice);

    let biased = run(&made_up(3, 600, 50.0), &Settings { from: Some(model.clone()), ..settings(160) }).unwrap().model;
    assert!(p95(&biased, &made_up(4, 400, 50.0)) < 5.0);
    let point = OperatingPoint::new(100e3, 50.0);
    assert_eq!(predict(&biased, TRIANGLE, point), predict(&model, TRIANGLE, point));
}

#[test]
fn a_seed_gives_the_same_file_on_any_number_of_threads() {
    let mut dataset = made_up(1, 80, 0.0);
    dataset.rows.extend(made_up(2, 40, 50.0).rows);
    for recipe in [Recipe::Default, Recipe::Paper] {
        let file = |threads, seed| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let settings = Settings { recipe, seed, from: Some(store::built_in("N87").unwrap()), ..settings(8) };
            pool.install(|| run(&dataset, &settings)).unwrap().model.as_bytes().to_vec()
        };
        let first = file(1, 7);
        assert!(first == file(3, 7) && first != file(1, 8));
    }
}

#[test]
fn the_papers_recipe_learns_from_scratch() {
    let trained = run(&made_up(1, 100, 0.0), &Settings { recipe: Recipe::Paper, ..settings(1000) }).unwrap();
    assert_eq!(trained.model.info().alpha, 0.1);
    assert!(p95(&trained.model, &made_up(2, 200, 0.0)) < 25.0);
}

#[test]
fn a_stop_leaves_a_usable_model_once_the_compact_one_is_fitted_and_nothing_before() {
    let stopped_at = |stage, epochs| {
        let stop = |progress: cahr_train::Progress| {
            if progress.stage == stage && progress.objective.is_finite() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        train(&made_up(1, 200, 0.0), &settings(epochs), stop)
    };
    assert!(matches!(stopped_at(Stage::Compact, 1_000_000), Err(Error::Stopped)));
    let trained = stopped_at(Stage::Network, 200).unwrap();
    assert!(trained.interrupted && p95(&trained.model, &made_up(2, 200, 0.0)) < 5.0);
}

#[test]
fn a_parent_fills_the_gaps_and_keeps_its_bias() {
    let parent = store::built_in("N49").unwrap();
    // A core that loses a fifth more, measured at one temperature and over a narrow range.
    let mut rows = rows_with(1, 40, |_, point, share| *point = OperatingPoint::new(100e3 + 100e3 * share, 25.0));
    for row in &mut rows.rows {
        let cahr_model::dataset::Flux::Shape(shape) = row.flux else { unreachable!() };
        row.loss_w_per_m3 = 1.2 * predict(&parent, shape, row.point).loss_w_per_m3;
    }
    let child =
        run(&rows, &Settings { from: Some(parent.clone()), name: String::new(), ..compact_only() }).unwrap().model;
    assert_eq!((child.info().name.as_str(), child.info().bias), ("N49", parent.info().bias));
    assert!(child.weights() == parent.weights());
    let sine = Shape::Sine { peak_t: 0.05 };
    for (shape, frequency_hz, celsius, bias) in
        [(TRIANGLE, 150e3, 90.0, 0.0), (sine, 700e3, 60.0, 0.0), (sine, 200e3, 120.0, 40.0)]
    {
        let point = OperatingPoint::new(frequency_hz, celsius).with_bias(bias);
        let ratio = predict(&child, shape, point).loss_w_per_m3 / predict(&parent, shape, point).loss_w_per_m3;
        assert!((ratio / 1.2 - 1.0).abs() < 0.08, "{ratio} at {point:?}");
    }
}

#[test]
fn a_version_1_file_is_upgraded_with_no_rows() {
    // Its weights are random, so only the level of its losses is a ferrite's.
    let file = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/vectors/version-1.cahr")).unwrap();
    let old = Model::from_bytes(file.into()).unwrap();
    let new = run(&Dataset::default(), &Settings { from: Some(old.clone()), ..settings(120) }).unwrap().model;
    assert!(new.compact().is_some() && new.weights() == old.weights() && new.info().bias.is_some());
    for point in [OperatingPoint::new(100e3, 50.0), OperatingPoint::new(200e3, 80.0).with_bias(30.0)] {
        let ratio = predict(&new, TRIANGLE, point).loss_w_per_m3 / predict(&old, TRIANGLE, point).loss_w_per_m3;
        assert!((ratio - 1.0).abs() < 0.1, "{ratio} at {point:?}");
    }
}
