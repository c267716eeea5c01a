//! The `cahr` command: arguments in, text out. The work is done by the library crates.

mod arguments;
mod commands;
mod failure;
mod output;

use clap::{CommandFactory, Parser};
use commands::{bench, calibrate, cores, elements, evaluate, export, materials, measure, predict, rank, sweep, train};
use failure::{Failure, Result};
use std::ffi::OsString;
use std::io::Write;

const EXAMPLES: &str = "\
Examples:
  cahr predict --material N87 --sine --frequency 100k --peak 100m --temperature 25
  cahr sweep --material N87 --sine --frequency 60k:400k:20:log --peak 50m,100m --temperature 80
  cahr rank --triangle 0.3 --frequency 200k --peak 80mT --temperature 80
  cahr materials

Numbers take SI prefixes and units (100k, 100kHz, 80mT, 32.6mm2). Bare numbers are SI and °C.
`cahr COMMAND --help` has more examples.";

/// Ferrite core loss from a flux or voltage waveform, with CAHR-Net.
#[derive(Parser)]
#[command(name = "cahr", bin_name = "cahr", version, after_help = EXAMPLES)]
enum Command {
    /// Predict the loss at one operating point, or for many rows
    Predict(predict::Arguments),
    /// Predict over a grid of any numbers, cores or materials
    Sweep(sweep::Arguments),
    /// Order materials and cores by their loss, or find the fewest turns for each
    Rank(rank::Arguments),
    /// Sum the loss over the elements of a field solver's mesh
    Elements(elements::Arguments),
    /// List the built-in materials with their makers, sources and ranges
    Materials(materials::Arguments),
    /// Search the catalogue of standard cores
    Cores(cores::Arguments),
    /// Turn two-winding oscilloscope records into a data set
    Measure(measure::Arguments),
    /// Fit a model to a few measured points of your own core
    Calibrate(calibrate::Arguments),
    /// Train a model on measurements or on a datasheet
    Train(train::Arguments),
    /// Score a model against measurements
    Evaluate(evaluate::Arguments),
    /// Write a model as Rust or C source, as a model file, or as an ONNX graph
    Export(export::Arguments),
    /// Time single predictions on this machine
    Bench(bench::Arguments),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  cahr completions bash > ~/.local/share/bash-completion/completions/cahr")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn run(command: Command, out: &mut impl Write) -> Result<()> {
    match command {
        Command::Predict(arguments) => predict::run(&arguments, out),
        Command::Sweep(arguments) => sweep::run(&arguments, out),
        Command::Rank(arguments) => rank::run(&arguments, out),
        Command::Materials(arguments) => materials::run(&arguments, out),
        Command::Elements(arguments) => elements::run(&arguments, out),
        Command::Cores(arguments) => cores::run(&arguments, out),
        Command::Measure(arguments) => measure::run(&arguments, out),
        Command::Calibrate(arguments) => calibrate::run(&arguments, out),
        Command::Train(arguments) => train::run(&arguments, out),
        Command::Evaluate(arguments) => evaluate::run(&arguments, out),
        Command::Export(arguments) => export::run(&arguments, out),
        Command::Bench(arguments) => bench::run(&arguments, out),
        Command::Completions { shell } => {
            // The generator panics on a closed pipe, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "cahr", &mut script);
            Ok(out.write_all(&script)?)
        }
    }
}

/// Runs a command line, which starts with the program's name, and gives its exit status.
///
/// This is the whole of the `cahr` program, so that the Python package can hold the command too.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Command::try_parse_from(arguments) {
        Ok(command) => command,
        Err(message) => {
            // The help and the version arrive here too. If the output is closed there is nowhere to complain.
            let _ = message.print();
            return message.exit_code() as u8;
        }
    };
    let mut out = std::io::BufWriter::with_capacity(1 << 16, std::io::stdout());
    let result = run(command, &mut out);
    let flushed = out.flush().map_err(Failure::from);
    flushed.and(result).map_or_else(Failure::report, |()| 0)
}
