//! Rebuilds the base and the built-in models, and prints the tables of `docs/accuracy.md`.
//!
//! ```text
//! cargo run --release -p cahr-train --example magnet -- DATA JOB...
//! ```
//!
//! `docs/training.md` has the layout of `DATA`. The jobs run in the order given. `JOB:N87,3C95` takes other materials
//! than the job's usual ones.
//!
//! - `rebuild` is `base`, `measured` and `from-datasheets`, which write into the source tree, and then the manifest;
//! - `score` scores the models in the source tree;
//! - `default`, `paper` and `alpha-0` each train one recipe on the paper's five materials and score it;
//! - `equations` does the same for the Steinmetz equations;
//! - `gaps`, `bias` and `datasheets` leave data out of training, and score the bands on it;
//! - `calibration` moves the built-in models to the cores of the earlier campaign.

mod built_in;
mod data;
mod paper;
mod report;
mod score;
mod trials;

use cahr_train::Recipe;
use data::{Data, FROM_DATASHEETS, PAPER};
use report::Result;

const USAGE: &str =
    "give a data folder, then any of: rebuild score default paper alpha-0 equations gaps bias datasheets calibration";

fn main() -> std::process::ExitCode {
    let outcome = run(&std::env::args().skip(1).collect::<Vec<_>>());
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(std::process::ExitCode::FAILURE, |()| 0.into())
}

fn run(arguments: &[String]) -> Result<()> {
    let (folder, jobs) = arguments.split_first().filter(|(_, jobs)| !jobs.is_empty()).ok_or(USAGE)?;
    jobs.iter().try_for_each(|job| run_job(&Data(folder.into()), job))
}

fn run_job(data: &Data, job: &str) -> Result<()> {
    let (job, names) = job.split_once(':').unwrap_or((job, ""));
    let measured = data::measured();
    let named: Vec<_> = measured
        .iter()
        .copied()
        .chain(FROM_DATASHEETS)
        .filter(|known| names.split(',').any(|name| name == *known))
        .collect();
    let or = |usual: &[&'static str]| if names.is_empty() { usual.to_vec() } else { named.clone() };
    match job {
        "rebuild" => {
            ["base", "measured", "from-datasheets", "manifest"].into_iter().try_for_each(|job| run_job(data, job))
        }
        "base" => built_in::base(data),
        "measured" => built_in::measured(data, &or(&measured)),
        "from-datasheets" => built_in::from_datasheets(data, &or(&FROM_DATASHEETS)),
        "manifest" => built_in::write_manifest(data),
        "score" => score::score(data, &or(&measured)),
        "default" => paper::recipe(data, &or(&PAPER), Recipe::Default, None),
        "paper" => paper::recipe(data, &or(&PAPER), Recipe::Paper, None),
        "alpha-0" => paper::recipe(data, &or(&PAPER), Recipe::Paper, Some(0.0)),
        "equations" => paper::equations(data),
        "gaps" => trials::gaps(data, &or(&PAPER)),
        "bias" => trials::bias(data, &or(&trials::FULLY_BIASED)),
        "datasheets" => trials::datasheets(data, &or(&measured)),
        "calibration" => trials::calibration(data, &or(&data::OTHERS)),
        _ => Err(USAGE.into()),
    }
}
