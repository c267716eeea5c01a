//! `cahr predict`.

use crate::arguments::{RequestArguments, SelectionArguments, unused};
use crate::failure::{Failure, Result};
use crate::output::{self, note, row};
use cahr_design::{Design, Drive, Field, Request, Solution, Unit, field_caveats, plot};
use cahr_model::batch::{Job, Rows, predict_to_files};
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cahr predict --material N87 --sine --frequency 100k --peak 100m --temperature 25
  cahr predict --material N49 --triangle 0.3 --frequency 300k --peak 50mT --temperature 80 --bias 20
  cahr predict --material N87 --segments 4us:12V,6us:-8V --turns 8 --area 32.6mm2 --temperature 60 --json
  cahr predict --material 3C95 --converter full-bridge --vin 48 --frequency 150k --turns 8 --core etd34 \\
      --ambient 40 --thermal-resistance 18 --plot loop.svg
  cahr predict --material N27 --converter buck --vin 48 --vout 12 --frequency 200k --turns 12 --area 32.6mm2 \\
      --dc-current 1 --inductance 33uH --temperature 70
  cahr predict --material N87 --voltage buck.raw --column 'v(sw)-v(out)' --turns 10 --area 32.6mm2 --temperature 80
  cahr predict --material N87 --points points.csv --table losses.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    request: RequestArguments,

    /// Every row of a MagNet folder
    #[arg(long, value_name = "FOLDER", group = "rows", help_heading = "Many rows")]
    data: Option<PathBuf>,
    /// Every row of a CSV or .xlsx table of frequency, peak flux and temperature, and optionally duty and bias
    #[arg(long, value_name = "TABLE", group = "rows", help_heading = "Many rows")]
    points: Option<PathBuf>,
    #[command(flatten)]
    selection: SelectionArguments,

    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Write the loss in W/m³, one line for each row [default for many rows: standard output]
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Write many rows as CSV with a header: inputs, loss, both bands, evidence, refusal
    #[arg(long, value_name = "FILE", help_heading = "Output", requires = "rows")]
    table: Option<PathBuf>,
    /// Write H in A/m, one line for each row. H leaves out a DC bias and its effect
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    field_out: Option<PathBuf>,
    /// Draw B(t), H(t) and the loop, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Output", conflicts_with_all = ["data", "points"])]
    plot: Option<PathBuf>,
    /// Write a record's loss against time, as CSV with a header
    #[arg(long, value_name = "FILE", help_heading = "Output", conflicts_with_all = ["data", "points"])]
    time_table: Option<PathBuf>,
    /// Draw a record's loss against time, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Output", conflicts_with_all = ["data", "points"])]
    time_plot: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let (Arguments { data, points, .. }, request) = (arguments, &arguments.request.0);
    let inputs = request.files().chain(data).chain(points);
    output::require_distinct(
        inputs,
        &[
            &arguments.out,
            &arguments.table,
            &arguments.field_out,
            &arguments.plot,
            &arguments.time_table,
            &arguments.time_plot,
        ]
        .map(Option::as_ref),
    )?;
    let selection = arguments.selection.selection();
    let given = [("--ignore", !selection.ignore.is_empty()), ("--rows-of", selection.material.is_some())];
    unused(if points.is_none() { &given } else { &[] }, "needs --points")?;
    match data.as_deref().map(Rows::Folder).or(points.as_deref().map(|table| Rows::Points(table, &selection))) {
        Some(source) => many_rows(arguments, request, source, out),
        None => one_point(arguments, request, out),
    }
}

fn one_point(arguments: &Arguments, request: &Request, out: &mut impl Write) -> Result<()> {
    let plot_file = output::plot_file(arguments.plot.as_ref())?;
    let time_plot_file = output::plot_file(arguments.time_plot.as_ref())?;
    let design = Design::new(request)?;
    // What was read or worked out may be what needs changing.
    let drive = &design.case.drive;
    let worked_out = matches!(drive, Drive::Capture(_) | Drive::Converter { .. }).then(|| drive.to_string());
    let solution = design.solve().inspect_err(|_| worked_out.into_iter().for_each(note))?;

    if let Some(path) = &arguments.time_table {
        cahr_io::atomic::write(path, solution.history()?.to_csv())?;
    }
    if let Some(file) = time_plot_file {
        file.save(&plot::history(&solution)?)?;
    }
    if plot_file.is_some() || arguments.field_out.is_some() {
        solution.field_caveats().iter().for_each(|caveat| note(format_args!("note: {caveat}")));
    }
    if let Some(path) = &arguments.field_out {
        let samples: Vec<String> = solution.hysteresis_loop()?.field_a_per_m.iter().map(f32::to_string).collect();
        cahr_io::atomic::write(path, samples.join(",") + "\n")?;
    }
    if let Some(file) = plot_file {
        file.save(&plot::solution(&solution)?)?;
    }
    if let Some(path) = &arguments.out {
        cahr_io::atomic::write(path, format!("{}\n", solution.answer.prediction.loss_w_per_m3))?;
    }
    Ok(if arguments.json { output::json(out, &solution) } else { print(out, &solution) }?)
}

fn print(out: &mut impl Write, solution: &Solution) -> io::Result<()> {
    output::table(out, &solution.statements().into_iter().map(|(what, words)| row![what, words]).collect::<Vec<_>>())
}

fn many_rows(arguments: &Arguments, request: &Request, source: Rows, out: &mut impl Write) -> Result<()> {
    if let Some(field) = request.fields().find(|field| *field != Field::Bias && !Field::METHOD.contains(field)) {
        return Err(Failure::Usage(format!("{field} does not go with rows that bring their own operating points")));
    }
    request.require_single_numbers(&[])?;
    let model = &request.model()?;
    unused(
        &[("--json", arguments.json && arguments.out.is_none() && arguments.table.is_none())],
        "over many rows prints the counts, and needs --out or --table",
    )?;
    let bias_a_per_m = request.numbers(Field::Bias).first().map_or(0.0, |&bias| bias as f32);
    let (loss_out, field_out) = (arguments.out.as_deref(), arguments.field_out.as_deref());
    let job = Job {
        source,
        options: request.options()?,
        bias_a_per_m,
        loss_out,
        field_out,
        table_out: arguments.table.as_deref(),
    };
    let tally = predict_to_files(model, job)?;

    let bias = Unit::AmperePerMetre.format(bias_a_per_m);
    let extrapolated =
        if tally.extrapolated > 0 { format!("; {} extrapolated", tally.extrapolated) } else { String::new() };
    note(format_args!("{} rows, at a DC bias of {bias} where a row gives none{extrapolated}", tally.rows));
    if field_out.is_some() {
        let may_be_biased = match source {
            Rows::Folder(folder) => cahr_io::magnet::has_bias(folder),
            Rows::Points(..) => true,
        };
        let caveats = field_caveats(model, bias_a_per_m != 0.0 || may_be_biased && model.info().bias.is_some());
        caveats.iter().for_each(|caveat| note(format_args!("note: {caveat}")));
    }
    if arguments.json {
        output::json(out, &tally)?;
    }
    let causes: Vec<cahr_design::Error> = tally.refusals.iter().map(|refusal| refusal.cause.into()).collect();
    if causes.is_empty() { Ok(()) } else { Err(Failure::advised(tally.to_string(), &causes)) }
}
