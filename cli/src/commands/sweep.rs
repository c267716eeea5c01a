//! `cahr sweep`.

use crate::arguments::RequestArguments;
use crate::failure::{Failure, Result};
use crate::output::{self, note};
use cahr_design::sweep::TableFormat;
use cahr_design::{Sweep, plot};
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Any number takes a list (25,60,90) or a range (FROM:TO:COUNT, or FROM:TO:COUNT:log for even ratios), and --material
and --core take lists of names. Every combination gets a row.

Examples:
  cahr sweep --material N87 --sine --frequency 60k:400k:20:log --peak 50m,100m --temperature 80
  cahr sweep --material N87 --triangle 0.2:0.8:25 --frequency 100k --peak 80mT --temperature 25:90:27 \\
      --out map.csv --plot map.png
  cahr sweep --material 3C95 --converter full-bridge --vin 48 --turns 8 --area 97mm2 --frequency 100k:300k:9 \\
      --volume 7.6cm3 --ambient 40 --thermal-resistance 12 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    request: RequestArguments,
    /// Write JSON in place of CSV, as a file name that ends in .json does too
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Write the table here [default: standard output]
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Draw curves or a map of one or two swept quantities, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let request = &arguments.request.0;
    output::require_distinct(request.files(), &[arguments.out.as_ref(), arguments.plot.as_ref()])?;
    let plot_file = output::plot_file(arguments.plot.as_ref())?;
    let mut table_file = arguments.out.as_ref().map(cahr_io::atomic::Writer::create).transpose()?;
    let sweep = Sweep::new(request)?;
    let swept = sweep.varying().count();
    if plot_file.is_some() && !(1..=2).contains(&swept) {
        return Err(Failure::Usage(format!("--plot shows one or two swept quantities, not {swept}")));
    }
    sweep.report().into_iter().for_each(note);

    let extension = arguments.out.as_ref().and_then(|path| path.extension());
    let as_json = arguments.json || extension.is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let format = if as_json { TableFormat::Json } else { TableFormat::Csv };
    let (out, mut plotted) = (table_file.as_mut().map_or(out as &mut dyn Write, |file| file), Vec::new());
    let tally = sweep.write_table(out, format, |answers| {
        if plot_file.is_some() {
            plotted.extend_from_slice(answers);
        }
    })?;
    if let Some(file) = plot_file {
        file.save(&plot::sweep(&sweep, &plotted)?)?;
    }
    table_file.map_or(Ok(()), cahr_io::atomic::Writer::commit)?;
    match tally.refused {
        0 => Ok(()),
        _ => Err(Failure::advised(tally.to_string(), tally.refusals.iter().map(|refusal| &refusal.cause))),
    }
}
