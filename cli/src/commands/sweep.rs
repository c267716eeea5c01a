//! `cahr sweep`.

use crate::arguments::{CaseArguments, MethodArguments, ModelArguments};
use crate::failure::{Failure, Result};
use crate::output::{self, note};
use crate::record;
use cahr_design::sweep::{Sweep, Variable, sweep};
use cahr_design::{Answer, Case, Drive, plot};
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
--frequency, --peak, --triangle, --duty, --temperature, --bias and --dc-current each take a list (25,60,90) or a
range (FROM:TO:COUNT, or FROM:TO:COUNT:log for even ratios). Every combination gets a row.

Examples:
  cahr sweep --material N87 --sine --frequency 60k:400k:20:log --peak 50m,100m --temperature 80
  cahr sweep --material N87 --triangle 0.2:0.8:25 --frequency 100k --peak 80mT --temperature 25:90:27 \\
      --out map.csv --plot map.png
  cahr sweep --material 3C95 --converter full-bridge --vin 48 --turns 8 --area 97mm2 --frequency 100k:300k:9 \\
      --volume 7.6cm3 --ambient 40 --thermal-resistance 12 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    case: CaseArguments,
    #[command(flatten)]
    method: MethodArguments,
    /// Write JSON in place of CSV, as a file name that ends in .json does too
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Write the table here [default: standard output]
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Draw curves or a map of one or two swept quantities, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,
}

/// A column's name, and its value in an answer.
type Column = (&'static str, fn(&Answer) -> f32);

/// These have a column of their own only where they are not given, but worked out.
const POINT: [Column; 4] = [
    ("frequency_hz", |answer| answer.prediction.frequency_hz),
    ("peak_flux_t", |answer| answer.prediction.peak_flux_t),
    ("temperature_c", |answer| answer.temperature_c),
    ("bias_a_per_m", |answer| answer.prediction.bias_a_per_m),
];
const LOSS: [Column; 3] = [
    ("loss_w_per_m3", |answer| answer.prediction.loss_w_per_m3),
    ("loss_low_w_per_m3", |answer| answer.prediction.loss_low_w_per_m3),
    ("loss_high_w_per_m3", |answer| answer.prediction.loss_high_w_per_m3),
];
const WATTS: [Column; 3] = [("loss_w", watts::<0>), ("loss_low_w", watts::<1>), ("loss_high_w", watts::<2>)];

fn watts<const PART: usize>(answer: &Answer) -> f32 {
    answer.watts().map_or(f32::NAN, |watts| watts[PART] as f32)
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let inputs = [arguments.model.model.as_ref(), arguments.case.file()].into_iter().flatten();
    output::require_distinct(inputs, &[arguments.out.as_ref(), arguments.plot.as_ref()])?;
    let swept = arguments.case.axes().filter(|axis| axis.values.len() > 1).count();
    if arguments.plot.is_some() && !(1..=2).contains(&swept) {
        return Err(Failure::Usage(format!("--plot shows one or two swept quantities, not {swept}")));
    }
    let model = arguments.model.load()?;
    let plot_file = output::plot_file(arguments.plot.as_ref())?;
    let table_file = arguments.out.as_ref().map(cahr_io::atomic::Writer::create).transpose()?;
    let case = arguments.case.case()?;
    if let Drive::Capture(capture) = &case.drive {
        note(capture.report());
    }
    let sweep = sweep(&model, &case, arguments.case.axes().cloned().collect(), arguments.method.options())?;

    if let Some(file) = plot_file {
        let title = format!("{}, {}", model.info().name, record::kind(&case.drive));
        file.save(&plot::sweep(&title, &fixed_inputs(&sweep), &sweep)?)?;
    }
    let extension = arguments.out.as_ref().and_then(|path| path.extension());
    let as_json = arguments.json || extension.is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let write = if as_json { write_json } else { write_csv };
    match table_file {
        Some(mut file) => {
            write(&mut file, &sweep, &columns(&sweep, &case))?;
            file.commit()?;
        }
        None => write(out, &sweep, &columns(&sweep, &case))?,
    }
    report_refusals(&sweep)
}

fn columns(sweep: &Sweep, case: &Case) -> Vec<Column> {
    let worked_out =
        POINT.into_iter().filter(|column| sweep.axes.iter().all(|axis| axis.variable.notation().0 != column.0));
    worked_out.chain(LOSS).chain(case.volume_m3.into_iter().flat_map(|_| WATTS)).collect()
}

fn write_csv(out: &mut dyn Write, sweep: &Sweep, columns: &[Column]) -> io::Result<()> {
    let names = sweep.axes.iter().map(|axis| axis.variable.notation().0).chain(columns.iter().map(|column| column.0));
    writeln!(out, "{},extrapolated", names.collect::<Vec<_>>().join(","))?;
    for (index, answer) in sweep.answers.iter().enumerate() {
        sweep.coordinates(index).try_for_each(|(_, value)| write!(out, "{},", value as f32))?;
        match answer {
            Ok(answer) => {
                columns.iter().try_for_each(|(_, value)| write!(out, "{},", value(answer)))?;
                writeln!(out, "{}", u8::from(answer.prediction.extrapolated))?;
            }
            Err(_) => writeln!(out, "{}0", "nan,".repeat(columns.len()))?,
        }
    }
    Ok(())
}

/// A list with one object a line.
fn write_json(out: &mut dyn Write, sweep: &Sweep, columns: &[Column]) -> io::Result<()> {
    for (index, answer) in sweep.answers.iter().enumerate() {
        out.write_all(if index == 0 { b"[\n{" } else { b",\n{" })?;
        let given = sweep.coordinates(index).map(|(variable, value)| (variable.notation().0, value as f32));
        for (name, value) in given.chain(columns.iter().map(|(name, of)| (*name, answer.as_ref().map_or(f32::NAN, of))))
        {
            write!(out, "\"{name}\":")?;
            serde_json::to_writer(&mut *out, &value)?;
            out.write_all(b",")?;
        }
        match answer {
            Ok(answer) => write!(out, "\"extrapolated\":{}}}", answer.prediction.extrapolated)?,
            Err(error) => {
                write!(out, "\"extrapolated\":false,\"error\":{}}}", serde_json::to_string(&error.to_string())?)?
            }
        }
    }
    writeln!(out, "\n]")
}

fn describe((variable, value): (Variable, f64)) -> String {
    let (_, name, unit) = variable.notation();
    format!("{name} {}", unit.format(value))
}

/// The line under a plot's title.
fn fixed_inputs(sweep: &Sweep) -> String {
    let fixed = sweep.axes.iter().filter(|axis| axis.values.len() == 1 && axis.variable != Variable::Bias);
    let mut parts: Vec<String> = fixed.map(|axis| describe((axis.variable, axis.values[0]))).collect();
    let biases = sweep.answers.iter().flatten().map(|answer| answer.prediction.bias_a_per_m);
    let biases = cahr_core::range::Interval::spanning(biases);
    parts.extend(biases.map(|at| format!("DC bias {}", record::span(Variable::Bias.notation().2, at.min, at.max))));
    parts.join(", ")
}

fn report_refusals(sweep: &Sweep) -> Result<()> {
    let refusals = sweep.refusals();
    let refused: usize = refusals.iter().map(|refusal| refusal.points).sum();
    let mut message = format!("{refused} of {} points were refused", sweep.answers.len());
    for refusal in &refusals {
        let swept = sweep.coordinates(refusal.first).zip(&sweep.axes).filter(|(_, axis)| axis.values.len() > 1);
        let place: Vec<String> = swept.map(|(coordinate, _)| describe(coordinate)).collect();
        message +=
            &format!("\n  {} from row {} ({}): {}", refusal.points, refusal.first + 1, place.join(", "), refusal.cause);
    }
    if refused == 0 { Ok(()) } else { Err(Failure::advised(message, refusals.iter().map(|refusal| refusal.cause))) }
}
