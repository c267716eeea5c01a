//! `cahr cores`.

use crate::failure::{Failure, Result};
use crate::output::{self, row};
use cahr_design::{Unit, cores};
use std::io::Write;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cahr cores etd\n  cahr cores 'pq 32' --json")]
pub struct Arguments {
    /// A family, or the start of a name [default: every core]
    pattern: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let found = cores::search(&arguments.pattern.concat());
    if found.is_empty() {
        let mut families: Vec<&str> = cores::all().iter().map(|core| core.family).collect();
        families.dedup();
        return Err(Failure::Refused(format!("no core matches; the families are {}", families.join(", "))));
    }
    if arguments.json {
        return Ok(output::json(out, &found)?);
    }
    let mut rows = vec![row!["core", "area", "least area", "path", "volume", "window", "also known as"]];
    rows.extend(found.iter().map(|core| {
        let [area, least, window] =
            [core.area_m2, core.least_area_m2, core.window_area_m2].map(|at| Unit::SquareMetre.format(at));
        let (path, volume) = (Unit::Metre.format(core.path_length_m), Unit::CubicMetre.format(core.volume_m3));
        row![core.name, area, least, path, volume, window, core.aliases.join(", ")]
    }));
    Ok(output::table(out, &rows)?)
}
