//! Training from end to end, on a made-up ferrite.

use cahr_core::{OperatingPoint, Options, Path, Shape, Workspace};
use cahr_io::points::PointRow;
use cahr_model::evaluate::evaluate;
use cahr_model::{Dataset, OwnedModel, store};
use cahr_train::{Recipe, Settings, Trained, train};
use std::ops::ControlFlow;

/// Rows that follow a Steinmetz law with terms for duty, temperature and bias, and scatter by ±1 %.
fn made_up(seed: u64, rows: u64, largest_bias_a_per_m: f32) -> Dataset {
    let mut random = fastrand::Rng::with_seed(seed);
    let row = |line| {
        let (frequency_hz, peak_flux_t) = (50e3 * 8f32.powf(random.f32()), 0.02 * 10f32.powf(random.f32()));
        let (temperature_c, duty) = (25.0 + 65.0 * random.f32(), 0.2 + 0.6 * random.f32());
        let bias = largest_bias_a_per_m * (0.2 + 0.8 * random.f32());
        let steinmetz =
            3.0 * frequency_hz.powf(1.4) * peak_flux_t.powf(2.5) * (duty.powf(-0.4) + (1.0 - duty).powf(-0.4));
        let loss =
            steinmetz * (1.0 - temperature_c / 200.0) * (1.0 + (bias / 50.0).powi(2)) * (0.99 + 0.02 * random.f32());
        let (rise_fall, bias_a_per_m, loss_w_per_m3) = (Some((duty, 1.0 - duty)), Some(bias), Some(loss));
        PointRow { line, frequency_hz, peak_flux_t, temperature_c, rise_fall, bias_a_per_m, loss_w_per_m3 }
    };
    let mut dataset = Dataset::default();
    dataset.push_points("made up", &(1..=rows).map(row).collect::<Vec<_>>()).unwrap();
    dataset
}

fn settings(epochs: usize) -> Settings {
    Settings { name: "made up".into(), epochs: Some(epochs), ..Settings::default() }
}

fn run(dataset: &Dataset, settings: &Settings) -> cahr_model::Result<Trained> {
    train(dataset, settings, |_| ControlFlow::Continue(()))
}

fn p95(model: &OwnedModel, dataset: &Dataset) -> f64 {
    evaluate(model, dataset, Path::Full).unwrap().errors.p95_percent
}

#[test]
fn the_default_recipe_learns_a_new_ferrite_and_then_its_bias() {
    let model = run(&made_up(1, 300, 0.0), &settings(400)).unwrap().model;
    let score = evaluate(&model, &made_up(2, 400, 0.0), Path::Full).unwrap();
    assert!(score.errors.p95_percent < 4.0 && score.out_of_range < 8, "{:?}", score.errors);
    assert!(score.band_coverage_percent > 88.0 && !model.info().field_is_calibrated());

    let biased = run(&made_up(3, 600, 50.0), &Settings { from: Some(model.clone()), ..settings(300) }).unwrap().model;
    assert!(p95(&biased, &made_up(4, 400, 50.0)) < 5.0);
    let unbiased = |model: &OwnedModel| {
        let shape = Shape::Triangle { peak_t: 0.1, duty: 0.3 };
        model.predict(&mut Workspace::new(), &shape, OperatingPoint::new(100e3, 50.0), Options::default()).unwrap()
    };
    assert_eq!(unbiased(&biased), unbiased(&model));
}

#[test]
fn a_seed_gives_the_same_file_on_any_number_of_threads() {
    let mut dataset = made_up(1, 80, 0.0);
    dataset.rows.extend(made_up(2, 40, 50.0).rows);
    for recipe in [Recipe::Default, Recipe::Paper] {
        let file = |threads, seed| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let from = Some(store::built_in("N87").unwrap());
            let settings = Settings { recipe, seed, from, ..settings(60) };
            pool.install(|| run(&dataset, &settings)).unwrap().model.as_bytes().to_vec()
        };
        assert!(file(1, 7) == file(3, 7) && file(1, 7) != file(1, 8));
    }
}

#[test]
fn the_papers_recipe_learns_from_scratch() {
    let trained = run(&made_up(1, 100, 0.0), &Settings { recipe: Recipe::Paper, ..settings(1000) }).unwrap();
    assert_eq!(trained.model.info().alpha, 0.1);
    assert!(p95(&trained.model, &made_up(2, 200, 0.0)) < 25.0);
}

#[test]
fn stopping_early_leaves_a_usable_model() {
    let trained = train(&made_up(1, 200, 0.0), &settings(1_000_000), |_| ControlFlow::Break(())).unwrap();
    assert!(trained.interrupted);
    assert!(p95(&trained.model, &made_up(2, 200, 0.0)) < 10.0);
}

#[test]
fn fine_tuning_starts_from_the_given_model() {
    let parent = store::built_in("N49").unwrap();
    let child =
        run(&made_up(1, 50, 0.0), &Settings { from: Some(parent.clone()), epochs: Some(1), ..Settings::default() });
    let child = child.unwrap().model;
    assert_eq!((child.info().name.as_str(), child.info().scales), ("N49", parent.info().scales));
    assert!(child.weights().iter().zip(parent.weights()).all(|(child, parent)| (child - parent).abs() < 0.01));
}

#[test]
fn unusable_data_and_settings_are_refused_with_the_cause() {
    let refusal = |dataset: &Dataset, settings: &Settings| run(dataset, settings).unwrap_err().to_string();
    assert!(refusal(&made_up(1, 5, 0.0), &settings(1)).contains("at least 10 rows without a DC bias"));
    assert!(refusal(&made_up(1, 50, 20.0), &settings(1)).contains("a model to start from"));
    assert!(refusal(&made_up(1, 50, 0.0), &settings(0)).contains("epochs is 0"));
    assert!(refusal(&made_up(1, 50, 0.0), &Settings { alpha: Some(f32::NAN), ..settings(1) }).contains("alpha is NaN"));
    let mut reversed = made_up(1, 50, 0.0);
    for row in &mut reversed.rows {
        let flux_t = cahr_model::dataset::period(&row.flux).unwrap();
        row.field_a_per_m = Some(std::array::from_fn(|at| -300.0 * flux_t[(at + 30) % 1024]).into());
    }
    assert!(refusal(&reversed, &settings(1)).contains("polarity"));
    let mut in_kelvin = made_up(1, 50, 0.0);
    in_kelvin.rows[6].point.temperature_c = 298.15;
    let message = refusal(&in_kelvin, &settings(1));
    assert!(message.contains("line 7") && message.contains("kelvin"), "{message}");
}
