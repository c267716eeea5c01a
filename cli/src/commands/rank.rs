//! `cahr rank`.

use crate::arguments::{CaseArguments, MethodArguments, material};
use crate::failure::{Failure, Result};
use crate::output::{self, row};
use crate::record::{self, Record, span};
use cahr_core::materials;
use cahr_design::rank::{Ranking, rank};
use cahr_design::{Case, Temperature, Unit, plot};
use cahr_model::store;
use serde::Serialize;
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cahr rank --triangle 0.3 --frequency 200k --peak 80mT --temperature 80
  cahr rank --material N87,N49,3C95 --sine --frequency 300k --peak 50mT --temperature 60 --plot rank.svg
  cahr rank --converter dab --vin 400 --frequency 100k --turns 40 --area 211mm2 --volume 24cm3 \\
      --ambient 40 --thermal-resistance 8
  cahr rank --model mine.cahr --voltage run.csv --column vp --turns 10 --area 52mm2 --temperature 80";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Only these built-in materials [default: all]
    #[arg(long, value_name = "NAME,...", value_parser = material(), value_delimiter = ',', ignore_case = true)]
    #[arg(help_heading = "Models", alias = "materials")]
    material: Vec<String>,
    /// A model file to rank among them; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Models")]
    model: Vec<PathBuf>,
    #[command(flatten)]
    case: CaseArguments,
    #[command(flatten)]
    method: MethodArguments,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Draw a bar for each material, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,
}

#[derive(Serialize)]
struct Json<'a> {
    ranked: Vec<Record<'a>>,
    refused: Vec<Refused<'a>>,
}

#[derive(Serialize)]
struct Refused<'a> {
    material: &'a str,
    error: String,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    output::require_distinct(arguments.model.iter().chain(arguments.case.file()), &[arguments.plot.as_ref()])?;
    let is_wanted = |name: &&str| {
        arguments.material.is_empty() || arguments.material.iter().any(|given| given.eq_ignore_ascii_case(name))
    };
    let built_in = materials::ALL.iter().map(|material| material.name).filter(is_wanted).map(store::built_in);
    let models = built_in.chain(arguments.model.iter().map(store::load)).collect::<Result<Vec<_>, _>>()?;
    let plot_file = output::plot_file(arguments.plot.as_ref())?;
    let case = arguments.case.require_one_point()?.case()?;
    let ranking = rank(&models, &case, arguments.method.options())?;

    if let Some((file, (_, best))) = plot_file.zip(ranking.ranked.first()) {
        let same_state = ranking.ranked.iter().all(|(_, answer)| record::state(answer) == record::state(best));
        let state = if same_state { record::state(best) } else { "each at its own temperature and DC bias".into() };
        let title = format!("Materials for a {}", record::kind(&case.drive));
        file.save(&plot::ranking(&title, &format!("{}, {state}", record::excitation(best)), &ranking))?;
    }
    if arguments.json {
        let ranked = ranking.ranked.iter().map(|(name, answer)| Record::new(name, answer)).collect();
        let refused = ranking.refused.iter().map(|(material, error)| Refused { material, error: error.to_string() });
        output::json(out, &Json { ranked, refused: refused.collect() })?;
    } else {
        print(out, &case, &ranking)?;
    }
    if ranking.ranked.is_empty() {
        return Err(Failure::advised(
            "no material has an answer".into(),
            ranking.refused.iter().map(|(_, error)| error),
        ));
    }
    Ok(())
}

fn print(out: &mut impl Write, case: &Case, ranking: &Ranking) -> io::Result<()> {
    writeln!(out, "{}", record::waveform(&case.drive))?;
    if let Some((_, best)) = ranking.ranked.first() {
        let temperature = if matches!(case.temperature, Temperature::Cooled(_)) { "steady at" } else { "temperature" };
        let mut rows = vec![row!["", "material", "loss", "95 % band", temperature, "DC bias"]];
        for (place, (name, answer)) in (1..).zip(&ranking.ranked) {
            let (unit, [loss, low, high]) = answer.loss();
            let (at_c, bias) = (
                Unit::Celsius.format(answer.temperature_c),
                Unit::AmperePerMetre.format(answer.prediction.bias_a_per_m),
            );
            let mark = if answer.prediction.extrapolated { "extrapolated" } else { "" };
            rows.push(row![place, name, unit.format(loss), span(unit, low, high), at_c, bias, mark]);
        }
        writeln!(out, "{}\n", record::excitation(best))?;
        output::table(out, &rows)?;
    }
    let lacks_bias =
        |error: &cahr_design::Error| matches!(error, cahr_design::Error::Model(cahr_core::Error::NoBiasData { .. }));
    let (unbiased, others): (Vec<_>, Vec<_>) = ranking.refused.iter().partition(|(_, error)| lacks_bias(error));
    if !others.is_empty() {
        writeln!(out, "\nOut of range:")?;
        output::table(out, &others.iter().map(|(name, error)| row!["", name, error]).collect::<Vec<_>>())?;
    }
    if !unbiased.is_empty() {
        writeln!(out, "\nNo bias data (--bias 0 ranks by the unbiased loss):")?;
        output::table(out, &[row!["", unbiased.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")]])?;
    }
    Ok(())
}
