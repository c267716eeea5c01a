//! `cahr measure`.

use crate::failure::Result;
use crate::output::{self, note, row};
use cahr_design::measure::{self, Campaign, Conditions, Input, Plan};
use cahr_design::{Unit, plot};
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Records that are clipped, unsettled, of negative loss or of reversed polarity are named and left out.

Examples:
  cahr measure scope/*.csv --voltage-column CH1 --current-column CH2 --turns 10 --secondary-turns 10 \\
      --area 32.6mm2 --path-length 54.2mm --temperature 25 --out bench
  cahr measure --list records.csv --voltage-column CH1 --current-column CH2 --shunt 0.1 --delay-from resistor.csv \\
      --turns 8 --core etd34 --out bench --plot loops.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Records of the secondary's voltage and the primary's current, in any layout that --voltage reads
    #[arg(value_name = "FILE", required_unless_present = "list")]
    files: Vec<PathBuf>,
    /// A table with a column `file`, whose other columns overrule the options of the same name
    #[arg(long, value_name = "TABLE")]
    list: Option<PathBuf>,
    /// Pass over this column of the list; may be repeated
    #[arg(long, value_name = "COLUMN", requires = "list")]
    ignore: Vec<String>,

    /// The secondary's voltage: a name, a number from 1, or a difference A-B
    #[arg(long, value_name = "NAME", help_heading = "Records")]
    voltage_column: Option<String>,
    /// The primary's current
    #[arg(long, value_name = "NAME", help_heading = "Records")]
    current_column: Option<String>,
    /// The volts for each ampere, if the current was recorded in volts
    #[arg(long, value_name = "OHMS", value_parser = number(Unit::Ohm), help_heading = "Records")]
    shunt: Option<f64>,
    /// How much later the current reaches the scope than the voltage, such as 3.5ns
    #[arg(long, value_name = "TIME", value_parser = number(Unit::Second), allow_hyphen_values = true)]
    #[arg(help_heading = "Records")]
    delay: Option<f64>,
    /// Find that delay from a record of a resistor in the core's place
    #[arg(long, value_name = "FILE", conflicts_with = "delay", help_heading = "Records")]
    delay_from: Option<PathBuf>,
    /// What the current reads when none flows; the rest of its mean is bias [default: a small mean is all offset]
    #[arg(long, value_name = "AMPS", value_parser = number(Unit::Ampere), allow_hyphen_values = true)]
    #[arg(help_heading = "Records")]
    current_offset: Option<f64>,
    /// The frequency, for records too short to show it
    #[arg(long, value_name = "HZ", value_parser = number(Unit::Hertz), help_heading = "Records")]
    frequency: Option<f64>,
    /// Which run of a stepped simulation to read, counted from 1
    #[arg(long, value_name = "N", help_heading = "Records")]
    step: Option<usize>,

    /// Turns of the primary, which carries the current
    #[arg(long, value_name = "N", value_parser = number(Unit::Plain), help_heading = "Core")]
    turns: Option<f64>,
    /// Turns of the secondary [default: as the primary]
    #[arg(long, value_name = "N", value_parser = number(Unit::Plain), help_heading = "Core")]
    secondary_turns: Option<f64>,
    /// A core from `cahr cores`, for its area and path length
    #[arg(long, value_name = "NAME", help_heading = "Core")]
    core: Option<String>,
    /// Effective area, such as 32.6mm2
    #[arg(long, value_name = "AREA", value_parser = number(Unit::SquareMetre), help_heading = "Core")]
    area: Option<f64>,
    /// Effective magnetic path length, such as 54.2mm
    #[arg(long, value_name = "LENGTH", value_parser = number(Unit::Metre), help_heading = "Core")]
    path_length: Option<f64>,
    /// Core temperature in °C
    #[arg(long, value_name = "CELSIUS", value_parser = number(Unit::Celsius), allow_hyphen_values = true)]
    #[arg(help_heading = "Core")]
    temperature: Option<f64>,

    /// The MagNet folder to write, with one row for each record that is kept
    #[arg(long, value_name = "FOLDER", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Draw the loops, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,
}

fn number(unit: Unit) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| unit.parse(text)
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let plot_file = output::plot_file(arguments.plot.as_ref())?;
    let plan = Plan {
        records: crate::arguments::wildcards::expand(&arguments.files).into_iter().map(Input::File).collect(),
        list: arguments.list.clone(),
        ignore: arguments.ignore.clone(),
        core: arguments.core.clone(),
        resistor: arguments.delay_from.clone().map(Input::File),
        conditions: Conditions {
            voltage_column: arguments.voltage_column.clone(),
            current_column: arguments.current_column.clone(),
            temperature_c: arguments.temperature,
            frequency_hz: arguments.frequency,
            turns: arguments.turns,
            secondary_turns: arguments.secondary_turns,
            area_m2: arguments.area,
            path_length_m: arguments.path_length,
            shunt_ohm: arguments.shunt,
            delay_s: arguments.delay,
            current_offset_a: arguments.current_offset,
            step: arguments.step,
        },
    };
    let campaign = measure::run(plan)?;
    campaign
        .left_out()
        .for_each(|(name, cause)| note(format_args!("left out: {}: {cause}", name.replace(char::is_control, " "))));
    campaign.require_any()?;
    arguments.out.iter().try_for_each(|folder| campaign.save(folder))?;
    plot_file.into_iter().try_for_each(|file| file.save(&plot::measured_loops(&campaign)))?;
    if let Some(delay_s) = campaign.found_delay_s {
        note(format_args!("the resistor shows a delay of {}, which is corrected", Unit::Second.format(delay_s)));
    }
    let place = arguments.out.as_ref().map_or("; --out saves them".into(), |out| format!(" in {}", out.display()));
    note(format_args!("{} of {} records kept{place}", campaign.kept().count(), campaign.entries.len()));
    Ok(if arguments.json { output::json(out, &campaign) } else { print(out, &campaign) }?)
}

fn print(out: &mut impl Write, campaign: &Campaign) -> io::Result<()> {
    let mut rows = vec![row!["file", "frequency", "peak flux", "temperature", "DC bias", "loss", "1 ns of skew"]];
    rows.extend(campaign.kept().map(|(name, at)| {
        row![
            name,
            Unit::Hertz.format(at.frequency_hz),
            Unit::Tesla.format(at.peak_flux_t),
            Unit::Celsius.format(at.temperature_c),
            Unit::AmperePerMetre.format(at.bias_a_per_m),
            Unit::WattPerCubicMetre.format(at.loss_w_per_m3),
            format!("{:+.2} %", at.skew_percent_per_ns),
        ]
    }));
    output::table(out, &rows)
}
