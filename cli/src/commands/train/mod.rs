//! `cahr train`.

mod datasheet;
mod progress;

use super::materials;
use crate::arguments::SelectionArguments;
use crate::failure::{Failure, Result};
use crate::output::{self, note};
use cahr_design::plot::{self, PlotFile};
use cahr_model::{Dataset, OwnedModel, store};
use cahr_train::{Recipe, Settings, Stage, Trained, train};
use datasheet::DatasheetArguments;
use progress::ProgressBar;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const EXAMPLES: &str = "\
Ctrl-C stops within a second. It never replaces a model: what there is by then is saved beside it.

Examples:
  cahr train data/train --out mine.cahr
  cahr train data/train bias-train.csv --out mine.cahr --plot curve.svg
  cahr train bias-train.csv --from mine.cahr --out biased.cahr
  cahr train curves.csv --datasheet --saturation 510mT@25,400mT@100 --permeability 2300 --out PC44.cahr
  cahr train --steinmetz k=3.2,alpha=1.4,beta=2.6,frequency=25k:200k,peak=50m:250m,temperature=100 --out mine.cahr
  cahr train --from version-1.cahr --out upgraded.cahr";

/// How many outlying rows are named, and how many things to measure.
const MOST_NAMED: usize = 10;
const MOST_ADVICE: usize = 4;

#[derive(Clone, Copy, clap::ValueEnum)]
enum RecipeName {
    Default,
    Paper,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// MagNet folders, or tables of operating points with a loss_w_per_m3 column. Rows with a DC bias fit its effect
    #[arg(value_name = "FOLDER", required_unless_present_any = ["steinmetz", "from"])]
    data: Vec<PathBuf>,
    /// The model file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The material's name [default: the name of --out, without its extension]
    #[arg(long)]
    name: Option<String>,
    /// How to train
    #[arg(long, default_value = "default")]
    recipe: RecipeName,
    /// The strength of FiLM's gain; 0 leaves the conditions as a bias only [default: the recipe's]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    alpha: Option<f32>,
    /// Start from this model file or built-in material, and keep what it knows where the rows have gaps
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// How many times the rows are shown [default: the recipe's]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The same seed and data give the same file
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Draw the learning curve, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    selection: SelectionArguments,
    #[command(flatten)]
    datasheet: DatasheetArguments,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let inputs = arguments.data.iter().chain(&arguments.datasheet.curves);
    output::require_distinct(inputs, &[Some(&arguments.out), arguments.plot.as_ref()])?;
    // Find out now whether the files can be written, but leave nothing behind if the run is killed.
    drop((cahr_io::atomic::Writer::create(&arguments.out)?, output::plot_file(arguments.plot.as_ref())?));
    let selection = arguments.selection.selection();
    let settings = Settings {
        name: arguments.name.clone().unwrap_or_else(|| store::name_of(&arguments.out)),
        recipe: match arguments.recipe {
            RecipeName::Default => Recipe::Default,
            RecipeName::Paper => Recipe::Paper,
        },
        alpha: arguments.alpha,
        from: arguments.from.as_deref().map(file_or_built_in).transpose()?,
        epochs: arguments.epochs,
        seed: arguments.seed,
        is_datasheet: arguments.datasheet.is_datasheet(),
        curves: arguments
            .datasheet
            .curves
            .as_ref()
            .map(|path| Dataset::read_selected([path], &selection))
            .transpose()?,
        properties: arguments.datasheet.properties(),
        ..Settings::default()
    };
    let mut dataset = Dataset::read_selected(&arguments.data, &selection)?;
    for equation in &arguments.datasheet.steinmetz {
        dataset.rows.extend(equation.rows()?.rows);
    }

    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    note(format_args!("training on {} rows", dataset.rows.len()));
    let mut bar = ProgressBar::new();
    let trained = train(&dataset, &settings, |progress| {
        bar.show(progress);
        if stop.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    bar.finish();
    let trained = match trained {
        Err(stopped @ cahr_model::Error::Stopped) => {
            note(stopped);
            return Err(Failure::Interrupted);
        }
        trained => trained?,
    };
    let is_stopped = trained.interrupted || stop.load(Ordering::Relaxed);
    let path = if is_stopped { unused_beside(&arguments.out) } else { arguments.out.clone() };
    store::save(&trained.model, &path)?;
    if let Some(path) = &arguments.plot {
        PlotFile::create(path)?.save(&learning_curve(&trained, dataset.rows.len()))?;
    }
    writeln!(out, "Saved {}.\n", path.display())?;
    materials::print(out, &[cahr_design::materials::Description::of(&trained.model)])?;
    report(out, &trained, settings.is_datasheet)?;
    if is_stopped {
        note("stopped early: the loss is nearly as accurate as a finished model's, but H is less so");
        return Err(Failure::Interrupted);
    }
    Ok(())
}

/// `file` if there is none yet, or else the first free name such as `mine.stopped-1.cahr`.
fn unused_beside(file: &Path) -> PathBuf {
    let extension = file.extension().unwrap_or("cahr".as_ref()).to_string_lossy();
    let beside = (1..).map(|number| file.with_extension(format!("stopped-{number}.{extension}")));
    [file.to_owned()].into_iter().chain(beside).find(|path| !path.is_file()).unwrap_or_default()
}

fn report(out: &mut impl Write, trained: &Trained, is_datasheet: bool) -> io::Result<()> {
    writeln!(out)?;
    let unbiased = if is_datasheet { "Misfit of the datasheet's points" } else { "Error on held-out rows" };
    for (what, errors) in [unbiased, "Error on held-out rows under DC bias"].into_iter().zip(trained.errors) {
        errors.iter().try_for_each(|errors| {
            writeln!(out, "{what}: mean {:.1} %, p95 {:.1} %.", errors.mean_percent, errors.p95_percent)
        })?;
    }
    if !trained.outliers.is_empty() {
        writeln!(out, "Outlying rows that were left out: {}.", trained.outliers.len())?;
        trained.outliers.iter().take(MOST_NAMED).try_for_each(|outlier| writeln!(out, "  {outlier}"))?;
    }
    if is_datasheet {
        return writeln!(
            out,
            "Every answer is estimated. Measuring a few points and `cahr calibrate` would narrow the band most."
        );
    } else if !trained.advice.is_empty() {
        writeln!(out, "More measurements would help most:")?;
    }
    let mut advice = trained.advice.iter().take(MOST_ADVICE);
    advice.try_for_each(|advice| {
        writeln!(out, "  {}, where their lack adds {:.0} % to the fit band", advice.what, advice.doubt_percent)
    })
}

fn file_or_built_in(path: &Path) -> cahr_model::Result<OwnedModel> {
    let built_in = path.to_str().filter(|_| !path.is_file()).and_then(|name| store::built_in(name).ok());
    built_in.map_or_else(|| store::load(path), Ok)
}

fn learning_curve(trained: &Trained, rows: usize) -> plot::Figure {
    let curve = |stage: Stage| {
        let part = trained.curve.iter().filter(|progress| progress.stage == stage);
        (stage.name(), part.map(|progress| (progress.step as f64, f64::from(progress.objective))).collect::<Vec<_>>())
    };
    let mut curves = [Stage::Compact, Stage::Bias, Stage::Network].map(curve).to_vec();
    curves.retain(|(_, points)| !points.is_empty());
    let subtitle = format!("{rows} rows{}", if trained.interrupted { ", stopped early" } else { "" });
    plot::learning_curve(&format!("Training {}", trained.model.info().name), &subtitle, &curves)
}
