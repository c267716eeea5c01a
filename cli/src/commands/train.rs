//! `cahr train`.

use super::materials;
use crate::failure::{Failure, Result};
use crate::output::{self, note};
use cahr_core::format::Name;
use cahr_design::plot::{self, PlotFile};
use cahr_model::{Dataset, OwnedModel, store};
use cahr_train::{Progress, Recipe, Settings, Trained, train};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

const EXAMPLES: &str = "\
Ctrl-C stops early and saves the model as it then is.

Examples:
  cahr train data/train --out mine.cahr
  cahr train data/train bias-train.csv --out mine.cahr --plot curve.svg
  cahr train bias-train.csv --from mine.cahr --out biased.cahr
  cahr train data/train --recipe paper --epochs 1000 --out paper.cahr";

#[derive(Clone, Copy, clap::ValueEnum)]
enum RecipeName {
    Default,
    Paper,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// MagNet folders, or tables of operating points with a loss_w_per_m3 column. Rows with a DC bias fit the bias section
    #[arg(value_name = "FOLDER", required = true)]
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
    /// Fine-tune this model file or built-in material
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
    selection: crate::arguments::SelectionArguments,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    output::require_distinct(&arguments.data, &[Some(&arguments.out), arguments.plot.as_ref()])?;
    // Find out now whether the files can be written, but leave nothing behind if the run is killed.
    drop((cahr_io::atomic::Writer::create(&arguments.out)?, output::plot_file(arguments.plot.as_ref())?));
    let settings = Settings {
        name: arguments.name.clone().unwrap_or_else(|| name_of(&arguments.out)),
        recipe: match arguments.recipe {
            RecipeName::Default => Recipe::Default,
            RecipeName::Paper => Recipe::Paper,
        },
        alpha: arguments.alpha,
        from: arguments.from.as_deref().map(file_or_built_in).transpose()?,
        epochs: arguments.epochs,
        seed: arguments.seed,
        ..Settings::default()
    };
    let dataset = Dataset::read_selected(&arguments.data, &arguments.selection.selection())?;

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
    let trained = trained?;
    store::save(&trained.model, &arguments.out)?;
    if let Some(path) = &arguments.plot {
        PlotFile::create(path)?.save(&learning_curve(&trained, dataset.rows.len()))?;
    }

    writeln!(out, "Saved {}.\n", arguments.out.display())?;
    materials::print(out, &[cahr_design::materials::Description::of(&trained.model)])?;
    if trained.interrupted {
        note("stopped early: the model is usable, but less accurate than a finished one");
        if trained.model.info().bias.is_none() && dataset.rows.iter().any(|row| row.point.bias_a_per_m != 0.0) {
            note("its bias section was not reached; train on the rows with a bias, --from this model, to add it");
        }
        return Err(Failure::Interrupted);
    }
    Ok(())
}

fn name_of(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    stem[..stem.floor_char_boundary(Name::new().capacity())].to_owned()
}

fn file_or_built_in(path: &Path) -> cahr_model::Result<OwnedModel> {
    let built_in = path.to_str().filter(|_| !path.is_file()).and_then(|name| store::built_in(name).ok());
    built_in.map_or_else(|| store::load(path), Ok)
}

fn learning_curve(trained: &Trained, rows: usize) -> plot::Figure {
    let curve = |bias: bool| {
        let part = trained.curve.iter().filter(|progress| (progress.stage == cahr_train::Stage::Bias) == bias);
        part.map(|progress| (progress.step as f64, f64::from(progress.objective))).collect::<Vec<_>>()
    };
    let mut curves = vec![("network", curve(false)), ("bias section", curve(true))];
    curves.retain(|(_, points)| !points.is_empty());
    let subtitle = format!("{rows} rows{}", if trained.interrupted { ", stopped early" } else { "" });
    plot::learning_curve(&format!("Training {}", trained.model.info().name), &subtitle, &curves)
}

/// One line that is redrawn on a terminal, and a line for each tenth in a log.
struct ProgressBar {
    start: Instant,
    /// The time and step of the first report. The preparation before it would distort the estimate.
    first: Option<(Instant, usize)>,
    on_terminal: bool,
    shown_tenths: usize,
}

impl ProgressBar {
    const WIDTH: usize = 20;

    fn new() -> Self {
        Self { start: Instant::now(), first: None, on_terminal: io::stderr().is_terminal(), shown_tenths: 0 }
    }

    fn show(&mut self, Progress { step, steps, objective, .. }: Progress) {
        let (since, first_step) = *self.first.get_or_insert((Instant::now(), step));
        let done = step as f64 / steps as f64;
        let tenths = 1 + (10.0 * done) as usize;
        if step == first_step || !self.on_terminal && tenths == self.shown_tenths {
            return;
        }
        self.shown_tenths = tenths;
        let left_s = since.elapsed().as_secs_f64() * steps.saturating_sub(step) as f64 / (step - first_step) as f64;
        let (spent, left) = (clock(self.start.elapsed().as_secs_f64()), clock(left_s));
        let (bar, width) = ("#".repeat((done * Self::WIDTH as f64) as usize), Self::WIDTH);
        let end = if self.on_terminal { "  \r" } else { "\n" };
        let _ = write!(
            io::stderr(),
            "[{bar:-<width$}] {:3.0} %  {spent}, ETA {left}  objective {objective:.2e}{end}",
            100.0 * done
        );
    }

    fn finish(self) {
        if self.on_terminal && self.shown_tenths > 0 {
            note("");
        }
    }
}

fn clock(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
