//! `cahr export`.

use crate::arguments::{ModelArguments, unused};
use crate::failure::Result;
use crate::output;
use cahr_core::Precision;
use cahr_core::range::Interval;
use cahr_design::Unit;
use cahr_model::export::steinmetz::{self, Region};
use cahr_model::export::{c99, onnx, source, spice};
use cahr_model::store;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cahr export --material N87 --format rust --out model.rs
  cahr export --model mine.cahr --format c --precision f16 --symbol FERRITE --out model.h
  cahr export --model mine.cahr --format c --compact --out compact.h
  cahr export --material 3C95 --format postcard --precision f16 --out small.cahr
  cahr export --material N49 --format onnx --out n49.onnx
  cahr export --material N87 --format c99 --out cahr_n87.h
  cahr export --material 3C95 --format spice --out cahr_3c95.lib
  cahr export --material N87 --format steinmetz --frequency 80k:200k --peak 50m:200m --temperature 60:110";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The model file as an array, for the cahr-core crate
    Rust,
    /// The model file as an array, for the C library
    C,
    /// A model file
    Postcard,
    /// The network as an ONNX graph
    Onnx,
    /// The compact model as one header, which needs no library
    C99,
    /// A subcircuit that draws the loss from a winding, for ngspice and LTspice
    Spice,
    /// k, alpha, beta and temperature terms, fitted to sines
    Steinmetz,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PrecisionName {
    F32,
    F16,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// What to write
    #[arg(long, ignore_case = true)]
    format: Format,
    /// How the weights are stored; for ONNX, how they are rounded [default: as in the model]
    #[arg(long, ignore_case = true)]
    precision: Option<PrecisionName>,
    /// The name of the array, the subcircuit, or the start of the C99 function's [default: such as CAHR_MODEL_N87 or cahr_n87]
    #[arg(long, value_name = "NAME")]
    symbol: Option<String>,
    /// Write the compact model alone, as Rust or C
    #[arg(long)]
    compact: bool,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// The frequencies to fit over, such as 80k:200k [default: those measured]
    #[arg(long, value_name = "LOW:HIGH", value_parser = span(Unit::Hertz), help_heading = "Steinmetz")]
    frequency: Option<Interval>,
    /// The peak flux densities, such as 50m:200m [default: those measured]
    #[arg(long, value_name = "LOW:HIGH", value_parser = span(Unit::Tesla), help_heading = "Steinmetz")]
    peak: Option<Interval>,
    /// The temperatures in °C, such as 60:110, or only one [default: those measured]
    #[arg(long, value_name = "LOW:HIGH", value_parser = span(Unit::Celsius), allow_hyphen_values = true)]
    #[arg(help_heading = "Steinmetz")]
    temperature: Option<Interval>,
    /// Write JSON
    #[arg(long, help_heading = "Steinmetz")]
    json: bool,

    #[command(flatten)]
    model: ModelArguments,
}

fn span(unit: Unit) -> impl Fn(&str) -> Result<Interval, String> + Clone {
    move |text| match text.split(':').collect::<Vec<_>>()[..] {
        [low, high] | [low @ high] => Ok(Interval::new(unit.parse(low)? as f32, unit.parse(high)? as f32)),
        _ => Err("give the two ends alone, as LOW:HIGH".into()),
    }
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let (symbol, is_binary) =
        (arguments.symbol.as_deref(), matches!(arguments.format, Format::Postcard | Format::Onnx));
    let is_fit = matches!(arguments.format, Format::Steinmetz);
    unused(
        &[("--symbol", (is_binary || is_fit) && symbol.is_some())],
        "goes with --format rust, c, c99 or spice only",
    )?;
    let has_no_weights = is_fit || matches!(arguments.format, Format::C99 | Format::Spice);
    let is_rounded = arguments.precision.is_some();
    unused(&[("--precision", has_no_weights && is_rounded)], "goes with --format rust, c, postcard or onnx only")?;
    let is_array = matches!(arguments.format, Format::Rust | Format::C);
    unused(&[("--compact", arguments.compact && !is_array)], "goes with --format rust or c only")?;
    unused(&[("--precision", arguments.compact && is_rounded)], "does not go with --compact, which is always f32")?;
    let region =
        Region { frequency_hz: arguments.frequency, peak_flux_t: arguments.peak, temperature_c: arguments.temperature };
    let of_fit = [
        ("--frequency", region.frequency_hz.is_some()),
        ("--peak", region.peak_flux_t.is_some()),
        ("--temperature", region.temperature_c.is_some()),
        ("--json", arguments.json),
    ];
    unused(&of_fit.map(|(option, is_given)| (option, is_given && !is_fit)), "goes with --format steinmetz only")?;
    let on_terminal = arguments.out.is_none() && io::stdout().is_terminal();
    unused(&[("this --format", is_binary && on_terminal)], "is binary, and needs --out")?;
    output::require_distinct(&arguments.model.model, &[arguments.out.as_ref()])?;
    let model = arguments.model.load()?;
    let model = match arguments.precision {
        Some(PrecisionName::F32) => store::with_precision(&model, Precision::F32)?,
        Some(PrecisionName::F16) => store::with_precision(&model, Precision::F16)?,
        None => model,
    };
    let bytes = match arguments.format {
        Format::Rust if arguments.compact => source::compact_rust(&model, symbol)?.into_bytes(),
        Format::C if arguments.compact => source::compact_c(&model, symbol)?.into_bytes(),
        Format::Rust => source::rust(&model, symbol)?.into_bytes(),
        Format::C => source::c(&model, symbol)?.into_bytes(),
        Format::Postcard => model.as_bytes().to_vec(),
        Format::Onnx => onnx::encode(&model),
        Format::C99 => c99::header(&model, symbol)?.into_bytes(),
        Format::Spice => spice::subcircuit(&model, symbol)?.into_bytes(),
        Format::Steinmetz if arguments.json => {
            let mut bytes = Vec::new();
            output::json(&mut bytes, &steinmetz::fit(&model, region)?)?;
            bytes
        }
        Format::Steinmetz => steinmetz::fit(&model, region)?.to_string().into_bytes(),
    };
    match &arguments.out {
        Some(path) => Ok(cahr_io::atomic::write(path, bytes)?),
        None => Ok(out.write_all(&bytes)?),
    }
}
