//! `cahr materials`.

use crate::failure::Result;
use crate::output::{self, row};
use cahr_core::range::{Interval, ValidRange};
use cahr_core::{Info, materials};
use cahr_design::Unit;
use cahr_model::store;
use serde::Serialize;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cahr materials\n  cahr materials --model mine.cahr --json")]
pub struct Arguments {
    /// Describe this model file instead; may be repeated
    #[arg(long, value_name = "FILE")]
    model: Vec<PathBuf>,
    /// Print JSON, which also has the limits of slew and sharpness
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Json<'a> {
    name: &'a str,
    #[serde(flatten)]
    range: ValidRange,
    max_bias_a_per_m: f32,
    permeability: Option<f32>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let models: Vec<_> = match &arguments.model[..] {
        [] => materials::ALL.iter().map(|material| store::built_in(material.name)).collect::<Result<_, _>>(),
        files => files.iter().map(store::load).collect(),
    }?;
    let infos = models.iter().map(|model| model.info());
    if !arguments.json {
        return Ok(print(out, infos)?);
    }
    let list = infos.map(|Info { name, range, bias, permeability, .. }| Json {
        name,
        range: *range,
        max_bias_a_per_m: bias.map_or(0.0, |bias| bias.max_a_per_m),
        permeability: *permeability,
    });
    Ok(output::json(out, &list.collect::<Vec<_>>())?)
}

/// A row for each model, with its valid range.
pub fn print<'a>(out: &mut impl Write, infos: impl IntoIterator<Item = &'a Info>) -> std::io::Result<()> {
    let of = |unit: Unit, interval: Interval| unit.span(interval.min, interval.max);
    let mut rows = vec![row!["material", "frequency", "peak flux", "temperature", "DC bias", "permeability"]];
    rows.extend(infos.into_iter().map(|info| {
        row![
            info.name,
            of(Unit::Hertz, info.range.frequency_hz),
            of(Unit::Tesla, info.range.peak_flux_t),
            of(Unit::Celsius, info.range.temperature_c),
            info.bias.map_or("no data".into(), |bias| Unit::AmperePerMetre.span(0.0, bias.max_a_per_m)),
            info.permeability.map_or("H not calibrated".into(), |relative| format!("{relative:.0}")),
        ]
    }));
    output::table(out, &rows)
}
