//! `cahr elements`.

use crate::arguments::{RequestArguments, Scope};
use crate::failure::{Failure, Result};
use crate::output::{self, row};
use cahr_design::elements::{Mesh, Total, read};
use cahr_design::{Field, Unit};
use cahr_io::table::Table;
use cahr_model::batch::Tally;
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Example:
  cahr elements mesh.csv --material N87 --frequency 100k --components 3 --compact --out losses.txt";

/// The fields that all elements share.
pub struct Shared;

impl Scope for Shared {
    fn has(field: Field) -> bool {
        field == Field::Frequency || Field::METHOD.contains(&field)
    }
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A row for each element: its volume in m³, its temperature in °C, and one evenly sampled period of B in T
    table: PathBuf,
    /// 1 for a scalar B, or 2 or 3 for a vector with the components of each sample side by side
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=3))]
    components: u8,
    /// Write each element's loss in W/m³, one a line
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    request: RequestArguments<Shared>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let request = &arguments.request.0;
    output::require_distinct(request.files().chain([&arguments.table]), &[arguments.out.as_ref()])?;
    let &[frequency_hz] = request.numbers(Field::Frequency) else {
        return Err(Failure::Usage("give one --frequency".into()));
    };
    let (model, options) = (&request.model()?, request.options()?);
    let mesh = Mesh { model, components: arguments.components.into(), frequency_hz: frequency_hz as f32, options };
    let (mut total, mut tally, mut losses) = (Total::default(), Tally::default(), Vec::new());
    read(Table::open(&arguments.table)?, mesh, |line, volume_m3, outcome| {
        tally.count(outcome.as_ref(), || format!("line {line}"));
        losses.push(outcome.as_ref().map_or(f32::NAN, |prediction| prediction.loss_w_per_m3));
        let added = outcome.map_or(Ok(()), |prediction| total.add(&prediction, volume_m3));
        Ok(added.map_err(|cause| cahr_io::Error::at_line(&arguments.table, line, cause.to_string()))?)
    })?;
    if let Some(path) = &arguments.out {
        cahr_io::atomic::write(path, cahr_io::csv::lines(&losses, 1))?;
    }
    if tally.refused > 0 {
        return Err(Failure::advised(tally.to_string(), tally.refusals.iter().map(|refusal| &refusal.cause)));
    } else if arguments.json {
        return Ok(output::json(out, &total)?);
    }
    let band = Unit::Watt.span(total.loss_low_w, total.loss_high_w);
    let rows = [
        row!["power", format!("{} (95 % band {band})", Unit::Watt.format(total.loss_w))],
        row!["estimated", format!("{} of it", Unit::Watt.format(total.estimated_w))],
        row!["volume", format!("{} in {} elements", Unit::CubicMetre.format(total.volume_m3), tally.rows)],
    ];
    Ok(output::table(out, &rows)?)
}
