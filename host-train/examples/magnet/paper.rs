//! The paper's benchmark.

use crate::data::{Data, PAPER, fit, for_each};
use crate::report::{Result, print_row};
use cahr_core::Path;
use cahr_model::baselines::baselines;
use cahr_model::evaluate::{Errors, evaluate};
use cahr_model::statistics::mean;
use cahr_train::{Recipe, Settings};

/// Prints each material's p95, then the means of p95, of the mean error and of p99.
fn print_scores(label: &str, scores: &[&Errors]) {
    let mean_of = |figure: fn(&Errors) -> f64| mean(scores.iter().copied().map(figure));
    let means = [mean_of(|e| e.p95_percent), mean_of(|e| e.mean_percent), mean_of(|e| e.p99_percent)];
    print_row(label, scores.iter().map(|errors| errors.p95_percent).chain(means));
}

pub fn recipe(data: &Data, materials: &[&'static str], recipe: Recipe, alpha: Option<f32>) -> Result<()> {
    let trials = [("check", Path::Full), ("check-ideal", Path::Full), ("check", Path::Compact)];
    let scores = for_each(materials, |material| {
        let model = fit(material, &data.read(material, "train")?, Settings { recipe, alpha, ..Settings::default() })?;
        trials
            .iter()
            .map(|&(part, path)| Ok(evaluate(&model, &data.read(material, part)?, path)?.errors))
            .collect::<Result<Vec<_>>>()
    })?;
    for (index, (part, path)) in trials.into_iter().enumerate() {
        print_scores(
            &format!("{recipe:?}, {part}, {path:?}"),
            &scores.iter().map(|all| &all[index]).collect::<Vec<_>>(),
        );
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
