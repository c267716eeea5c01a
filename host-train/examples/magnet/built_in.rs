//! Making and scoring the built-in models.

use crate::data::{BASE_FILE, Data, OTHERS, PAPER, fit, for_each, source};
use crate::{Result, print_table};
use cahr_core::Path;
use cahr_model::evaluate::{Evaluation, evaluate};
use cahr_model::{Dataset, store};
use cahr_train::Base;
use cahr_train::Settings;
use std::path::PathBuf;

const BASE_STEPS: usize = 30_000;

pub fn model_file(material: &str) -> PathBuf {
    source(&format!("core/models/{material}.cahr"))
}

pub fn rebuild(data: &Data) -> Result<()> {
    let datasets = for_each(&OTHERS, |material| data.read(material, "train"))?;
    let base = Base::train(datasets.as_slice().try_into()?, BASE_STEPS)?;
    drop(datasets);
    cahr_io::atomic::write(source(BASE_FILE), base.to_bytes())?;
    eprintln!("trained the base");
    train_all(data, |_| Ok(Settings::default()))
}

pub fn refine(data: &Data) -> Result<()> {
    train_all(data, |material| {
        Ok(Settings { from: Some(store::load(model_file(material))?), seed: 1, ..Settings::default() })
    })
}

fn train_all(data: &Data, settings: impl Fn(&str) -> Result<Settings> + Sync) -> Result<()> {
    for_each(&[&OTHERS[..], &PAPER].concat(), |material| {
        Ok(store::save(&fit(material, &data.for_built_in(material)?, settings(material)?)?, model_file(material))?)
    })?;
    Ok(())
}

fn refused_percent(score: &Evaluation) -> f64 {
    100.0 * (score.out_of_range + score.unanswered) as f64 / score.rows as f64
}

pub fn score(data: &Data) -> Result<()> {
    let (mut unbiased, mut biased) = (Vec::new(), Vec::new());
    for material in OTHERS.into_iter().chain(PAPER) {
        let model = store::load(model_file(material))?;
        let score = |dataset: Dataset| evaluate(&model, &dataset, Path::Full);
        let (measured, ideal) =
            (score(data.unseen(material, "check")?)?, score(data.unseen(material, "check-ideal")?)?);
        let full_rate = data.read_if_there(material, "full-rate")?.map(score).transpose()?;
        let figures = [
            measured.errors.mean_percent,
            measured.errors.p95_percent,
            measured.errors.p99_percent,
            ideal.errors.p95_percent,
            full_rate.map_or(f64::NAN, |score| score.errors.mean_percent),
            measured.field_median_percent.unwrap_or(f64::NAN),
            measured.loop_mismatch_p95_percent.unwrap_or(f64::NAN),
            measured.band_coverage_percent,
            ideal.band_coverage_percent,
            refused_percent(&measured).max(refused_percent(&ideal)),
        ];
        unbiased.push((material, figures));

        if let Some(mut dataset) = data.read_if_there(material, "bias-check.csv")? {
            let with = score(dataset.clone())?;
            dataset.rows.iter_mut().for_each(|row| row.point.bias_a_per_m = 0.0);
            let largest = model.info().bias.map_or(f64::NAN, |bias| bias.max_a_per_m.into());
            let (errors, ignored) = (&with.errors, score(dataset)?.errors.p95_percent);
            let (coverage, refused) = (with.band_coverage_percent, refused_percent(&with));
            biased.push((material, [largest, errors.mean_percent, errors.p95_percent, ignored, coverage, refused]));
        }
    }
    let headings =
        ["Mean", "p95", "p99", "p95, ideal", "Mean, full rate", "H", "Loop", "In band", "In band, ideal", "Refused"];
    print_table(headings, &unbiased[..OTHERS.len()]);
    print_table(headings, &unbiased);
    print_table(["Largest bias, A/m", "Mean", "p95", "p95, bias ignored", "In band", "Refused"], &biased);
    Ok(())
}
