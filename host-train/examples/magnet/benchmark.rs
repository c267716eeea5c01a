//! The paper's benchmark, and how the default recipe fills a gap in the grid.

use crate::data::{Data, PAPER, fit, for_each};
use crate::{Result, print_row};
use cahr_core::{Path, Workspace};
use cahr_model::Dataset;
use cahr_model::baselines::baselines;
use cahr_model::dataset::Row;
use cahr_model::evaluate::{Errors, evaluate};
use cahr_model::statistics::mean;
use cahr_train::{Recipe, Settings};

/// Prints each material's p95, then the means of p95, of the mean error and of p99.
fn print_scores(label: &str, scores: &[&Errors]) {
    let mean_of = |figure: fn(&Errors) -> f64| mean(scores.iter().copied().map(figure));
    let means = [mean_of(|e| e.p95_percent), mean_of(|e| e.mean_percent), mean_of(|e| e.p99_percent)];
    print_row(label, scores.iter().map(|errors| errors.p95_percent).chain(means));
}

pub fn recipe(data: &Data, recipe: Recipe, alpha: Option<f32>) -> Result<()> {
    let scores = for_each(&PAPER, |material| {
        let model = fit(material, &data.read(material, "train")?, Settings { recipe, alpha, ..Settings::default() })?;
        let score = |part| -> Result<Errors> { Ok(evaluate(&model, &data.read(material, part)?, Path::Full)?.errors) };
        Ok([score("check")?, score("check-ideal")?])
    })?;
    for (part, label) in ["measured", "ideal"].into_iter().enumerate() {
        print_scores(&format!("{recipe:?}, {label}"), &scores.iter().map(|both| &both[part]).collect::<Vec<_>>());
    }
    Ok(())
}

pub fn equations(data: &Data) -> Result<()> {
    let fits = for_each(&PAPER, |material| {
        Ok(baselines(&data.read(material, "check")?, Some(&data.read(material, "train")?))?.equations)
    })?;
    for (index, fit) in fits[0].iter().enumerate() {
        print_scores(fit.equation.name(), &fits.iter().map(|fits| &fits[index].errors).collect::<Vec<_>>());
    }
    Ok(())
}

fn is_at_70_c(row: &Row) -> bool {
    (row.point.temperature_c - 70.0).abs() < 1.0
}

/// Whether the row is a triangle with a duty of 0.3, or of 0.7, which is the same one upside down.
fn has_duty_0_3(row: &Row) -> bool {
    const DUTY: f32 = 0.3;
    // No other measured shape comes near this triangle in both its sharpness and its time at the tips.
    let moment = |power: i32| DUTY * (0.5 / DUTY).powi(power) + (1.0 - DUTY) * (0.5 / (1.0 - DUTY)).powi(power);
    Workspace::new().load(&row.flux, Path::Full).is_ok_and(|summary| {
        let near = |value: f32, expected: f32, tolerance: f32| (value / expected - 1.0).abs() < tolerance;
        near(summary.sharpness, moment(2), 0.06) && near(summary.level_squared, 1.0 / 3.0, 0.08)
    })
}

/// Trains without both gaps. Prints p95 on the `check/` rows in each, for the built-in model and for that one.
pub fn gaps(data: &Data) -> Result<()> {
    let gaps = [("70 °C", is_at_70_c as fn(&Row) -> bool), ("duty 0.3 and 0.7", has_duty_0_3)];
    for_each(&["78", "N27"], |material| {
        let (mut training, check) = (data.read(material, "train")?, data.read(material, "check")?);
        training.rows.retain(|row| !gaps.iter().any(|(_, in_gap)| in_gap(row)));
        let without = fit(material, &training, Settings::default())?;
        let whole = cahr_model::store::load(crate::built_in::model_file(material))?;
        for (name, in_gap) in gaps {
            let scored = Dataset { rows: check.rows.iter().filter(|row| in_gap(row)).cloned().collect() };
            let p95 = |model| evaluate(model, &scored, Path::Full).map(|score| score.errors.p95_percent);
            print_row(&format!("{material} | {name} | {}", scored.rows.len()), [p95(&whole)?, p95(&without)?]);
        }
        Ok(())
    })?;
    Ok(())
}
