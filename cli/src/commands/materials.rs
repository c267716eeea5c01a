//! `cahr materials`.

use crate::arguments::{RequestArguments, Scope};
use crate::failure::Result;
use crate::output::{self, row};
use cahr_core::range::{Interval, ValidRange};
use cahr_design::materials::{Description, describe};
use cahr_design::{Field, Unit};
use std::io::{self, Write};

pub struct Models;

impl Scope for Models {
    fn has(field: Field) -> bool {
        matches!(field, Field::Material | Field::Model)
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cahr materials\n  cahr materials --model mine.cahr --json")]
pub struct Arguments {
    /// Print JSON, which also has the limits of slew and sharpness, and the permeability
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    request: RequestArguments<Models>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let list = describe(&arguments.request.0)?;
    if arguments.json {
        return Ok(output::json(out, &list)?);
    }
    print(out, &list)?;
    Ok(writeln!(
        out,
        "\nBeyond what was measured, answers are estimated, for any flux and bias short of saturation.\n\
         maker/ours is the median of the datasheet's loss over this model's: cores and benches differ."
    )?)
}

/// A row for each model, with what it answers and what was measured.
pub fn print(out: &mut impl Write, list: &[Description]) -> io::Result<()> {
    let of = |unit: Unit, interval: Interval| unit.span(interval.min, interval.max);
    let spans = |range: ValidRange| {
        format!("{}, {}", of(Unit::Hertz, range.frequency_hz), of(Unit::Celsius, range.temperature_c))
    };
    let mut rows = vec![row![
        "material",
        "maker",
        "source",
        "answered",
        "measured",
        "measured bias",
        "measured core",
        "maker/ours"
    ]];
    rows.extend(list.iter().map(|at| {
        let cells = [
            at.measured.map(|range| format!("{}, {}", spans(range), of(Unit::Tesla, range.peak_flux_t))),
            (at.max_bias_a_per_m > 0.0).then(|| Unit::AmperePerMetre.span(0.0, at.max_bias_a_per_m)),
            at.measured_core.map(str::to_owned),
            at.maker_ratio.map(|ratio| format!("{ratio:.2}")),
        ];
        let [measured, bias, core, ratio] = cells.map(|cell| cell.unwrap_or("-".into()));
        row![at.name, at.maker.unwrap_or("-"), at.source, spans(at.range), measured, bias, core, ratio]
    }));
    output::table(out, &rows)
}
