//! `cahr rank`.

use crate::arguments::{Every, RequestArguments};
use crate::failure::{Failure, Result};
use crate::output::{self, row};
use cahr_design::{Field, Ranking, plot, rank};
use cahr_model::batch::Tally;
use std::io::{self, Write};
use std::path::PathBuf;

/// The rows that are printed unless --top says otherwise. Every built-in material fits.
const USUAL_ROWS: usize = 50;
/// More refused pairs of a core and a material are grouped by their reasons.
const MAX_LISTED_PAIRS: usize = 10;

const EXAMPLES: &str = "\
Every built-in material takes part unless --material names some. The loss is the core's: the winding's is yours to add.

Examples:
  cahr rank --triangle 0.3 --frequency 200k --peak 80mT --temperature 80
  cahr rank --material N87,N49,3C95 --sine --frequency 300k --peak 50mT --temperature 60 --plot rank.svg
  cahr rank --converter dab --vin 400 --frequency 100k --turns 40 --area 211mm2 --volume 24cm3 \\
      --ambient 40 --thermal-resistance 8
  cahr rank --converter half-bridge --vin 400 --frequency 100k --core etd --temperature 100 --max-loss 1W \\
      --wire-area 1.5mm2 --material N87,3C95
  cahr rank --model mine.cahr --voltage run.csv --column vp --turns 10 --area 52mm2 --temperature 80";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    request: RequestArguments<Every>,
    /// Show only this many of the best [default: 50, and all in JSON]
    #[arg(long, value_name = "N", help_heading = "Output")]
    top: Option<std::num::NonZeroUsize>,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Draw a bar for each material, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let request = &arguments.request.0;
    output::require_distinct(request.files(), &[arguments.plot.as_ref()])?;
    let plot_file = output::plot_file(arguments.plot.as_ref())?;
    let mut ranking = rank(request)?;
    let answered = ranking.ranked.len();
    ranking.ranked.truncate(arguments.top.map_or(if arguments.json { answered } else { USUAL_ROWS }, usize::from));

    if let Some(file) = plot_file.filter(|_| answered > 0) {
        file.save(&plot::ranking(&ranking))?;
    }
    if arguments.json {
        output::json(out, &ranking)?;
    } else {
        writeln!(out, "{}", ranking.waveform)?;
        print_ranked(out, &ranking, request.has(Field::Ambient), answered)?;
        print_refused(out, &ranking)?;
    }
    match answered {
        0 => {
            Err(Failure::advised("no material has an answer".into(), ranking.refused.iter().map(|entry| &entry.error)))
        }
        _ => Ok(()),
    }
}

fn print_ranked(out: &mut impl Write, ranking: &Ranking, is_cooled: bool, answered: usize) -> io::Result<()> {
    let Some(best) = ranking.ranked.first() else { return Ok(()) };
    writeln!(out, "{}\n", ranking.conditions())?;
    output::table(out, &ranking.table(is_cooled))?;
    if answered > ranking.ranked.len() {
        writeln!(out, "and {} more, which --top and --json show", answered - ranking.ranked.len())?;
    }
    if ranking.ranked.iter().any(|entry| entry.tied) {
        writeln!(out, "\n= marks a tie: the bands are too wide to put these in order.")?;
    }
    if best.answer.estimated_resistance_k_per_w.is_some() {
        writeln!(out, "The thermal resistance is estimated from each core's size.")?;
    }
    Ok(())
}

fn print_refused(out: &mut impl Write, ranking: &Ranking) -> io::Result<()> {
    if ranking.refused.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nNo answer:")?;
    if ranking.refused[0].choice.core.is_none() || ranking.refused.len() <= MAX_LISTED_PAIRS {
        return output::table(
            out,
            &ranking.refused.iter().map(|entry| row!["", entry.choice, entry.error]).collect::<Vec<_>>(),
        );
    }
    let mut tally = Tally::default();
    ranking.refused.iter().for_each(|entry| tally.count(Err(&entry.error), || entry.choice.to_string()));
    output::table(out, &tally.refusals.iter().map(|refusal| row!["", refusal]).collect::<Vec<_>>())
}
