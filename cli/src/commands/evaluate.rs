//! `cahr evaluate`.

use crate::arguments::{ModelArguments, SelectionArguments};
use crate::failure::Result;
use crate::output::{self, row};
use cahr_core::Path;
use cahr_design::Unit;
use cahr_design::plot::{self, Slices};
use cahr_model::Dataset;
use cahr_model::baselines::{Baselines, baselines};
use cahr_model::evaluate::{Errors, Evaluation, Quartile, Scorer};
use serde::Serialize;
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cahr evaluate --material N87 data/N87/check
  cahr evaluate --model mine.cahr data/check --baselines --fit-on data/train --plot errors.png
  cahr evaluate --material N49 bias-check.csv --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// MagNet folders, or tables of operating points with a loss_w_per_m3 column
    #[arg(value_name = "FOLDER", required = true)]
    data: Vec<PathBuf>,
    /// Score the fast path
    #[arg(long)]
    fast: bool,
    /// Score the compact model
    #[arg(long, conflicts_with = "fast")]
    compact: bool,
    /// Also fit and score SE, MSE, GSE and iGSE
    #[arg(long)]
    baselines: bool,
    /// Fit those equations on these rows; may be repeated [default: cross-validate]
    #[arg(long, value_name = "FOLDER", requires = "baselines")]
    fit_on: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Draw the distribution of the errors and their quartiles, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    selection: SelectionArguments,
}

#[derive(Serialize)]
struct Json<'a> {
    material: &'a str,
    #[serde(flatten)]
    evaluation: &'a Evaluation,
    #[serde(skip_serializing_if = "Option::is_none")]
    baselines: Option<&'a Baselines>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let model = arguments.model.load()?;
    let material = model.info().name.as_str();
    let plot_file = output::plot_file(arguments.plot.as_ref())?;
    let selection = arguments.selection.selection();
    let path = match (arguments.compact, arguments.fast) {
        (true, _) => Path::Compact,
        (_, true) => Path::Fast,
        _ => Path::Full,
    };
    // Only the baselines need the waveforms again.
    let (mut scorer, mut dataset) = (Scorer::new(&model, path), Dataset::default());
    Dataset::read_in_parts(&arguments.data, &selection, |part| {
        scorer.add(&part);
        dataset.rows.extend(part.rows.into_iter().filter(|_| arguments.baselines));
    })?;
    let evaluation = scorer.finish()?;
    let fitting =
        (!arguments.fit_on.is_empty()).then(|| Dataset::read_selected(&arguments.fit_on, &selection)).transpose()?;
    let baselines = arguments.baselines.then(|| baselines(&dataset, fitting.as_ref())).transpose()?;

    if let Some(file) = plot_file {
        let part = |at: &Quartile| ([at.from, at.to].map(f64::from), [at.errors.mean_percent, at.errors.p95_percent]);
        let slices = quartiles(&evaluation).map(|(name, unit, parts)| Slices {
            name: name.into(),
            unit,
            parts: parts.iter().map(part).collect(),
        });
        let errors: Vec<f64> = evaluation.scores.iter().map(|score| score.error_percent).collect();
        let [mean, p95, p99, max] = percents(&evaluation.errors);
        let (title, subtitle) = (
            format!("{material}: error on {} rows", evaluation.rows),
            format!("mean {mean}, p95 {p95}, p99 {p99}, maximum {max}"),
        );
        file.save(&plot::errors(&title, &subtitle, &errors, &slices.collect::<Vec<_>>()))?;
    }
    if arguments.json {
        return Ok(output::json(out, &Json { material, evaluation: &evaluation, baselines: baselines.as_ref() })?);
    }
    print(out, material, &evaluation)?;
    Ok(baselines.map_or(Ok(()), |baselines| print_baselines(out, &baselines))?)
}

fn quartiles(evaluation: &Evaluation) -> impl Iterator<Item = (&str, Unit, &Vec<Quartile>)> {
    let by = &evaluation.quartiles;
    let all = [
        ("temperature", Unit::Celsius, &by.temperature_c),
        ("frequency", Unit::Hertz, &by.frequency_hz),
        ("peak flux", Unit::Tesla, &by.peak_flux_t),
        ("loss", Unit::WattPerCubicMetre, &by.loss_w_per_m3),
        ("DC bias", Unit::AmperePerMetre, &by.bias_a_per_m),
    ];
    all.into_iter().filter(|(_, _, parts)| !parts.is_empty())
}

fn percents(errors: &Errors) -> [String; 4] {
    [errors.mean_percent, errors.p95_percent, errors.p99_percent, errors.max_percent]
        .map(|error| format!("{error:.2} %"))
}

fn print(out: &mut impl Write, material: &str, evaluation: &Evaluation) -> io::Result<()> {
    let [mean, p95, p99, max] = percents(&evaluation.errors);
    let mut rows = vec![
        row!["material", material],
        row!["rows", evaluation.rows],
        row!["mean error", mean],
        row!["p95 error", p95],
        row!["p99 error", p99],
        row!["max error", max],
        row!["out of range", format!("{} rows, scored by extrapolation", evaluation.out_of_range)],
        row!["inside the band", format!("{:.1} % of rows", evaluation.band_coverage_percent)],
        row!["inside the fit band", format!("{:.1} % of rows", evaluation.fit_coverage_percent)],
    ];
    rows.extend(
        evaluation.field_median_percent.map(|error| row!["error of H", format!("{error:.2} % (median relative RMS)")]),
    );
    rows.extend(
        evaluation.loop_mismatch_p95_percent.map(|error| row!["loop against loss", format!("{error:.2} % (p95)")]),
    );
    if evaluation.unanswered > 0 {
        rows.push(row!["unanswered", format!("{} rows, each counted as an error of 100 %", evaluation.unanswered)]);
        rows.extend(evaluation.refusals.iter().map(|refusal| row!["", refusal]));
    }
    output::table(out, &rows)?;

    let mut rows = vec![row![], row!["by quartile of", "", "rows", "mean", "p95", "p99", "max"]];
    for (name, unit, parts) in quartiles(evaluation) {
        for (index, part) in parts.iter().enumerate() {
            let label = row![if index == 0 { name } else { "" }, unit.span(part.from, part.to), part.rows];
            rows.push([label, percents(&part.errors).into()].concat());
        }
    }
    output::table(out, &rows)
}

fn print_baselines(out: &mut impl Write, baselines: &Baselines) -> io::Result<()> {
    writeln!(out, "\nP = k·f^α·B^β·(shape factor), in W/m³, Hz and T, {}", baselines.fitting)?;
    let mut rows = vec![row!["equation", "k", "α", "β", "mean", "p95", "p99", "max"]];
    rows.extend(baselines.equations.iter().map(|fit| {
        let label = row![
            fit.equation.name(),
            format!("{:.4e}", fit.k),
            format!("{:.5}", fit.alpha),
            format!("{:.5}", fit.beta)
        ];
        [label, percents(&fit.errors).into()].concat()
    }));
    output::table(out, &rows)
}
