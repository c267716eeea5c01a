//! `cahr calibrate`.

use crate::arguments::{ModelArguments, SelectionArguments};
use crate::failure::Result;
use crate::output::{self, note, row};
use cahr_model::calibrate::calibrate;
use cahr_model::evaluate::Errors;
use cahr_model::{Dataset, store};
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "\
One point moves the level, and about ten that span your range bring the error down to a few per cent.

Examples:
  cahr calibrate --material N87 my-points.csv --out mine.cahr
  cahr calibrate --model from-datasheet.cahr measured --name 'Batch 7' --out batch-7.cahr";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Tables of operating points with a column of losses, or folders from `cahr measure`
    #[arg(value_name = "TABLE", required = true)]
    data: Vec<PathBuf>,
    /// The model file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The material's name [default: the name of --out, without its extension]
    #[arg(long)]
    name: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    selection: SelectionArguments,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    output::require_distinct(arguments.data.iter().chain(&arguments.model.model), &[Some(&arguments.out)])?;
    let model = arguments.model.load()?;
    let dataset = Dataset::read_selected(&arguments.data, &arguments.selection.selection())?;
    let name = arguments.name.clone().unwrap_or_else(|| store::name_of(&arguments.out));
    let calibrated = calibrate(&model, &dataset, &name)?;
    store::save(&calibrated.model, &arguments.out)?;
    for place in &calibrated.outliers {
        note(format_args!("note: {place} disagrees with the other points, and counts for little"));
    }
    if arguments.json {
        return Ok(output::json(out, &calibrated)?);
    }
    let (points, ratio) = (calibrated.points, calibrated.ratio);
    let counted = if points == 1 { "The point has".into() } else { format!("The median of {points} points has") };
    writeln!(out, "Saved {}. {counted} {ratio:.3} times the original model's loss.\n", arguments.out.display())?;
    let cells = |name: &str, errors: Errors| {
        let [mean, p95, max] =
            [errors.mean_percent, errors.p95_percent, errors.max_percent].map(|error| format!("{error:.1} %"));
        row![name, mean, p95, max]
    };
    let mut rows = vec![row!["error", "mean", "p95", "max"], cells("before", calibrated.before)];
    rows.extend(calibrated.after.map(|errors| cells("after, each point left out", errors)));
    Ok(output::table(out, &rows)?)
}
