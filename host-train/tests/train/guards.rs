//! Bad data and settings are refused or named.

use crate::ferrite::{compact_only, made_up, p95, run, settings};
use cahr_model::Dataset;
use cahr_train::Settings;

fn refusal(dataset: &Dataset, settings: &Settings) -> String {
    run(dataset, settings).unwrap_err().to_string()
}

#[test]
fn unusable_data_and_settings_are_refused_with_the_cause() {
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
    assert!(message.contains("row 6") && message.contains("kelvin"), "{message}");
}

#[test]
fn losses_in_another_unit_are_refused() {
    for (factor, bias_a_per_m) in [(1e-3, 0.0), (1e3, 0.0), (1e-3, 30.0)] {
        let mut dataset = made_up(1, 50, bias_a_per_m);
        dataset.rows.iter_mut().for_each(|row| row.loss_w_per_m3 *= factor);
        let from = Some(cahr_model::store::built_in("N87").unwrap());
        assert!(refusal(&dataset, &Settings { from, ..settings(1) }).contains("slip of units"));
    }
    let mut mixed = made_up(1, 90, 0.0);
    mixed.rows.iter_mut().take(30).for_each(|row| row.loss_w_per_m3 /= 1e3);
    assert!(refusal(&mixed, &settings(1)).contains("30 of 90 rows do not fit the others"));
}

#[test]
fn mistyped_rows_are_named_and_do_not_stretch_the_range() {
    let mut dataset = made_up(1, 120, 0.0);
    dataset.rows[7].point.frequency_hz *= 10.0;
    dataset.rows[8].point.frequency_hz /= 10.0;
    dataset.rows[9].loss_w_per_m3 *= 10.0;
    let trained = run(&dataset, &compact_only()).unwrap();
    let mut places: Vec<_> = trained.outliers.iter().map(|outlier| outlier.place.as_str()).collect();
    places.sort_unstable();
    assert_eq!(places, ["arrays, row 7", "arrays, row 8", "arrays, row 9"]);
    let info = trained.model.info();
    assert!(
        info.measured.frequency_hz.min > 45e3
            && info.measured.frequency_hz.max < 430e3
            && info.range.frequency_hz.max < 860e3
    );
    assert!(p95(&trained.model, &made_up(2, 200, 0.0)) < 6.0);
}
