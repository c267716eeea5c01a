//! Rebuilds the base and the built-in models from MagNet data, and prints the tables of `docs/accuracy.md`.
//!
//! ```text
//! cargo run --release -p cahr-train --example magnet -- DATA JOB...
//! ```
//!
//! `DATA` has a folder for each material, with `train/`, `check/`, `check-ideal/` and, where they exist, `full-rate/`,
//! `bias-train.csv` and `bias-check.csv`. The jobs run in the order given:
//!
//! - `rebuild` trains the base and the 15 models, and writes them into the source tree;
//! - `refine` trains those 15 for as long again, from where they are;
//! - `score` scores the models in the source tree;
//! - `default`, `paper` and `alpha-0` each train one recipe on the paper's five materials and score it;
//! - `equations` does the same for the Steinmetz equations;
//! - `gaps` leaves one temperature and one duty out of training, and scores the model there.

mod benchmark;
mod built_in;
mod data;

use data::Data;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> std::process::ExitCode {
    let outcome = run(&std::env::args().skip(1).collect::<Vec<_>>());
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(std::process::ExitCode::FAILURE, |()| 0.into())
}

fn run(arguments: &[String]) -> Result<()> {
    const USAGE: &str = "give a data folder, then any of: rebuild refine score default paper alpha-0 equations gaps";
    let (folder, jobs) = arguments.split_first().filter(|(_, jobs)| !jobs.is_empty()).ok_or(USAGE)?;
    let data = Data(folder.into());
    jobs.iter().try_for_each(|job| match job.as_str() {
        "rebuild" => built_in::rebuild(&data),
        "refine" => built_in::refine(&data),
        "score" => built_in::score(&data),
        "default" => benchmark::recipe(&data, cahr_train::Recipe::Default, None),
        "paper" => benchmark::recipe(&data, cahr_train::Recipe::Paper, None),
        "alpha-0" => benchmark::recipe(&data, cahr_train::Recipe::Paper, Some(0.0)),
        "equations" => benchmark::equations(&data),
        "gaps" => benchmark::gaps(&data),
        _ => Err(USAGE.into()),
    })
}

/// Prints a row of a Markdown table. A figure that does not apply is NaN.
fn print_row(label: &str, figures: impl IntoIterator<Item = f64>) {
    let cell = |figure: f64| if figure.is_nan() { " – |".to_owned() } else { format!(" {figure:.2} |") };
    println!("| {label} |{}", figures.into_iter().map(cell).collect::<String>());
}

/// Prints a table with a row for each material, and the columns' means.
fn print_table<const N: usize>(headings: [&str; N], rows: &[(&str, [f64; N])]) {
    println!("\n| Material | {} |\n|---|{}", headings.join(" | "), "---|".repeat(N));
    rows.iter().for_each(|(name, figures)| print_row(name, *figures));
    let column = |index: usize| rows.iter().map(move |(_, figures)| figures[index]).filter(|figure| !figure.is_nan());
    print_row("Mean", (0..N).map(|index| cahr_model::statistics::mean(column(index))));
}
