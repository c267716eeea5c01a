//! `cahr bench`.

use crate::arguments::material;
use crate::failure::Result;
use crate::output::{self, row};
use cahr_core::{Path, Workspace};
use cahr_model::latency::{CALLS, PAPER_US, measure};
use cahr_model::store;
use std::io::Write;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cahr bench\n  cahr bench --json")]
pub struct Arguments {
    /// The built-in material to time
    #[arg(long, value_name = "NAME", value_parser = material(), default_value = "N87")]
    material: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let model = store::built_in(&arguments.material)?;
    let time = |path| measure(&model, &mut Workspace::new(), path).map_err(cahr_design::Error::from);
    let (full, fast) = (time(Path::Full)?, time(Path::Fast)?);
    let compact = time(Path::Compact)?;
    if arguments.json {
        let json = serde_json::json!({
            "full_us": full.median_us,
            "full_p99_us": full.p99_us,
            "fast_us": fast.median_us,
            "fast_p99_us": fast.p99_us,
            "compact_us": compact.median_us,
            "compact_p99_us": compact.p99_us,
            "paper_us": PAPER_US,
        });
        return Ok(output::json(out, &json)?);
    }
    writeln!(
        out,
        "{CALLS} single calls on one thread, from 1024 samples of B, or for the compact model from four segments\n"
    )?;
    let micros = |time_us: f64| format!("{time_us:.2} µs");
    let rows = [
        row!["path", "median", "p99"],
        row!["full", micros(full.median_us), micros(full.p99_us)],
        row!["fast", micros(fast.median_us), micros(fast.p99_us)],
        row!["compact", micros(compact.median_us), micros(compact.p99_us)],
    ];
    output::table(out, &rows)?;
    Ok(writeln!(out, "\nThe paper reports {PAPER_US} µs for the network alone, under ONNX Runtime on a Xeon.")?)
}
