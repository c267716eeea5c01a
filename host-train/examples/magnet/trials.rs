//! Trials of the bands: part of the data is left out of training, and the compact model is scored on that part.

use crate::data::{self, CURVES, Data, EARLIER, OTHERS, built_in, fit, for_each};
use crate::report::{Answers, Result, means, print_row, print_table};
use cahr_core::loops::Form;
use cahr_core::{Path, Workspace};
use cahr_model::Dataset;
use cahr_model::calibrate::calibrate;
use cahr_model::dataset::Row;
use cahr_train::Settings;

/// How many rows a lab's small data set has, and its smallest.
const FEW: usize = 600;
const VERY_FEW: usize = 60;

/// So few rows differ much from one choice to the next, so the figures are means over this many.
const CHOICES: u64 = 4;

/// The materials with all shapes measured under bias.
pub const FULLY_BIASED: [&str; 6] = ["3F4", "77", "78", "N27", "N30", "N49"];

const HEADINGS: [&str; 5] = ["Answered", "Median error", "p95", "In fit band", "Its top over bottom"];

fn figures(answers: &Answers) -> [f64; 5] {
    let [covered, width] = answers.fit_band();
    [answers.answered_percent(), answers.error_percent(0.5), answers.error_percent(0.95), covered, width]
}

fn compact_only() -> Settings {
    Settings { skips_network: true, ..Settings::default() }
}

fn form(row: &Row) -> Form {
    Workspace::new()
        .load_period(&row.flux, Path::Compact)
        .map_or_else(|_| Form::default(), |loaded| loaded.period.whole.form)
}

/// No other measured shape is so little sharp for its dwell.
fn is_sine(row: &Row) -> bool {
    form(row).dwell - form(row).first > 0.16
}

fn is_triangle(row: &Row) -> bool {
    form(row).dwell < 0.06
}

fn is_at(row: &Row, celsius: f32) -> bool {
    (row.point.temperature_c - celsius).abs() < 1.0
}

fn only(dataset: &Dataset, keep: impl Fn(&Row) -> bool) -> Dataset {
    Dataset { rows: dataset.rows.iter().filter(|row| keep(row)).cloned().collect() }
}

/// At most `count` of the rows, at random.
fn some(mut dataset: Dataset, count: usize, seed: u64) -> Dataset {
    fastrand::Rng::with_seed(seed).shuffle(&mut dataset.rows);
    dataset.rows.truncate(count);
    dataset
}

/// Prints the mean of the materials' figures, and the least coverage.
fn print_trial(name: &str, rows: &[(&str, [f64; 5])]) {
    let least = rows.iter().map(|(_, figures)| figures[3]).fold(f64::INFINITY, f64::min);
    rows.iter().for_each(|(material, figures)| eprintln!("{name}, {material}: {figures:.2?}"));
    print_row(name, means(rows).into_iter().chain([least]));
}

/// Trains without some shapes, temperatures or frequencies. The base must not have seen the materials.
pub fn gaps(data: &Data, materials: &[&'static str]) -> Result<()> {
    type Trial = (&'static str, usize, fn(&Row) -> bool);
    let trials: [Trial; 7] = [
        ("600 rows", FEW, |_| true),
        ("60 rows", VERY_FEW, |_| true),
        ("600 sines", FEW, is_sine),
        ("600 sines and triangles", FEW, |row| is_sine(row) || is_triangle(row)),
        ("600 rows at 25 and 90 °C", FEW, |row| is_at(row, 25.0) || is_at(row, 90.0)),
        ("Without 90 °C", 4 * FEW, |row| !is_at(row, 90.0)),
        ("From 79 to 260 kHz only", 4 * FEW, |row| (79e3..260e3).contains(&row.point.frequency_hz)),
    ];
    let results = for_each(materials, |material| {
        let (training, check) = (data.read(material, "train")?, data.read(material, "check")?);
        let trial = |&(_, count, is_kept): &Trial| {
            let left_out = Some(only(&check, |row| !is_kept(row))).filter(|rows| !rows.rows.is_empty());
            let choice = |seed| {
                let model = fit(material, &some(only(&training, is_kept), count, seed), compact_only())?;
                Ok((material, figures(&Answers::new(&model, left_out.as_ref().unwrap_or(&check), Path::Compact))))
            };
            Ok((
                material,
                means(&(0..if count == VERY_FEW { CHOICES } else { 1 }).map(choice).collect::<Result<Vec<_>>>()?),
            ))
        };
        trials.iter().map(trial).collect::<Result<Vec<_>>>()
    })?;
    println!("\n| Trained on | {} | Least in fit band |\n|---|{}", HEADINGS.join(" | "), "---|".repeat(6));
    for (index, (name, ..)) in trials.iter().enumerate() {
        print_trial(name, &results.iter().map(|rows| rows[index]).collect::<Vec<_>>());
    }
    Ok(())
}

/// Gives a material only its biased sines, or none of its bias, with a base that has seen none of it either.
pub fn bias(data: &Data, materials: &[&'static str]) -> Result<()> {
    let known = for_each(&OTHERS, |material| Ok((built_in(material)?, data.biased(material)?)))?;
    let results = for_each(materials, |material| {
        let (own, others): (Vec<_>, Vec<_>) = known.iter().partition(|(model, _)| model.info().name == material);
        let (_, [check, training]) = own.first().ok_or("the material is not one of the base's")?;
        let others: Vec<_> =
            others.iter().map(|(model, [_, rows])| (model, rows)).filter(|(_, rows)| !rows.rows.is_empty()).collect();
        let base = Some(data::base()?.with_bias_from(&others)?);
        let without =
            fit(material, &data.read(material, "train")?, Settings { base, epochs: Some(160), ..compact_only() })?;
        let with_sines =
            fit(material, &only(training, is_sine), Settings { from: Some(without.clone()), ..compact_only() })?;
        let (shapes, all) = (
            Answers::new(&with_sines, &only(check, |row| !is_sine(row)), Path::Compact),
            Answers::new(&without, check, Path::Compact),
        );
        Ok([shapes, all].map(|answers| (material, figures(&answers))))
    })?;
    for (index, name) in ["Biased sines only", "No bias"].into_iter().enumerate() {
        print_trial(name, &results.iter().map(|rows| rows[index]).collect::<Vec<_>>());
    }
    Ok(())
}

/// Trains measured materials from their makers' curves alone, and scores them on MagNet's two campaigns.
pub fn datasheets(data: &Data, materials: &[&'static str]) -> Result<()> {
    let results = for_each(materials, |material| {
        let Some(curves) = data.rows_of(material, CURVES)? else { return Ok(None) };
        let model = fit(material, &curves, Settings { is_datasheet: true, ..compact_only() })?;
        let earlier = data.rows_of(material, EARLIER)?.unwrap_or_default();
        let [own, later, earlier] = [&curves, &data.read(material, "check-ideal")?, &earlier]
            .map(|rows| Answers::new(&model, rows, Path::Compact));
        let [covered, width] = later.band();
        Ok(Some((
            (
                material,
                [
                    own.error_percent(0.5),
                    later.error_percent(0.5),
                    covered,
                    width,
                    earlier.error_percent(0.5),
                    earlier.band()[0],
                ],
            ),
            [later, earlier],
        )))
    })?;
    let headings = [
        "Median misfit of the curves",
        "Median error",
        "In band",
        "Its top over bottom",
        "Earlier campaign: median error",
        "In band",
    ];
    let (rows, answers): (Vec<_>, Vec<_>) = results.into_iter().flatten().unzip();
    print_table(headings, &rows);
    let [later, earlier] = [0, 1].map(|campaign| Answers::pooled(answers.iter().map(|both| &both[campaign])));
    let [covered, width] = later.band();
    let figures = [f64::NAN, later.error_percent(0.5), covered, width, earlier.error_percent(0.5), earlier.band()[0]];
    print_row("All rows", figures);
    Ok(())
}

/// Calibrates on a few random rows of the earlier campaign, and scores on the rest.
pub fn calibration(data: &Data, materials: &[&'static str]) -> Result<()> {
    const DRAWS: u64 = 10;
    let campaigns = for_each(materials, |material| {
        Ok((material, built_in(material)?, data.rows_of(material, EARLIER)?.unwrap_or_default()))
    })?;
    for count in [0, 1, 3, 10, 30, 100] {
        let mut rows = Vec::new();
        for ((material, model, campaign), seed) in
            campaigns.iter().flat_map(|campaign| (0..DRAWS).map(move |seed| (campaign, seed)))
        {
            let mut rest = campaign.clone();
            fastrand::Rng::with_seed(seed).shuffle(&mut rest.rows);
            let few = Dataset { rows: rest.rows.drain(..count).collect() };
            let model = if count == 0 { model.clone() } else { calibrate(model, &few, "")?.model };
            rows.push((*material, figures(&Answers::new(&model, &rest, Path::Fast))));
        }
        print_row(&format!("{count} points"), means(&rows));
    }
    Ok(())
}
