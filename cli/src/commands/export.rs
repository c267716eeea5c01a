//! `cahr export`.

use crate::arguments::{ModelArguments, unused};
use crate::failure::Result;
use crate::output;
use cahr_core::Precision;
use cahr_model::export::{onnx, source};
use cahr_model::store;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cahr export --material N87 --format rust --out model.rs
  cahr export --model mine.cahr --format c --precision f16 --symbol FERRITE --out model.h
  cahr export --material 3C95 --format postcard --precision f16 --out small.cahr
  cahr export --material N49 --format onnx --out n49.onnx";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Rust,
    C,
    Postcard,
    Onnx,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PrecisionName {
    F32,
    F16,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Rust source, a C header, a model file, or an ONNX graph
    #[arg(long, ignore_case = true)]
    format: Format,
    /// How the weights are stored; for ONNX, how they are rounded [default: as in the model]
    #[arg(long, ignore_case = true)]
    precision: Option<PrecisionName>,
    /// The name of the array in Rust or C [default: such as CAHR_MODEL_N87]
    #[arg(long, value_name = "NAME")]
    symbol: Option<String>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArguments,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let (symbol, is_binary) =
        (arguments.symbol.as_deref(), matches!(arguments.format, Format::Postcard | Format::Onnx));
    unused(&[("--symbol", is_binary && symbol.is_some())], "goes with --format rust or c only")?;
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
        Format::Rust => source::rust(&model, symbol)?.into_bytes(),
        Format::C => source::c(&model, symbol)?.into_bytes(),
        Format::Postcard => model.as_bytes().to_vec(),
        Format::Onnx => onnx::encode(&model),
    };
    match &arguments.out {
        Some(path) => Ok(cahr_io::atomic::write(path, bytes)?),
        None => Ok(out.write_all(&bytes)?),
    }
}
