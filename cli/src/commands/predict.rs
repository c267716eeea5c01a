//! `cahr predict`.

use crate::arguments::{CaseArguments, MethodArguments, ModelArguments, unused};
use crate::failure::{Failure, Result};
use crate::output::{self, note, row};
use crate::record::{self, Record, span};
use cahr_core::{Info, Workspace};
use cahr_design::units::significant;
use cahr_design::{Answer, Case, Drive, Temperature, Unit, plot};
use cahr_model::OwnedModel;
use cahr_model::batch::{Job, Rows, predict_to_files};
use serde::Serialize;
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cahr predict --material N87 --sine --frequency 100k --peak 100m --temperature 25
  cahr predict --material N49 --triangle 0.3 --frequency 300k --peak 50mT --temperature 80 --bias 20
  cahr predict --material N87 --segments 4us:12V,6us:-8V --turns 8 --area 32.6mm2 --temperature 60 --json
  cahr predict --material 3C95 --converter full-bridge --vin 48 --frequency 150k --turns 8 --area 97mm2 \\
      --volume 7.6cm3 --ambient 40 --thermal-resistance 18 --plot loop.svg
  cahr predict --material N27 --converter buck --vin 48 --vout 12 --frequency 200k --turns 12 --area 32.6mm2 \\
      --dc-current 1 --inductance 33uH --temperature 70
  cahr predict --material N87 --voltage buck.raw --column 'v(sw)-v(out)' --turns 10 --area 32.6mm2 --temperature 80
  cahr predict --material N87 --points points.csv --out losses.txt";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    case: CaseArguments,
    #[command(flatten)]
    method: MethodArguments,

    /// Every row of a MagNet folder
    #[arg(long, value_name = "FOLDER", group = "waveform", help_heading = "Many rows")]
    #[arg(conflicts_with_all = CaseArguments::OF_ONE_POINT)]
    data: Option<PathBuf>,
    /// Every row of a table with frequency_hz, peak_flux_t, temperature_c, and optionally rise, fall, bias_a_per_m
    #[arg(long, value_name = "TABLE", group = "waveform", help_heading = "Many rows")]
    #[arg(conflicts_with_all = CaseArguments::OF_ONE_POINT)]
    points: Option<PathBuf>,

    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Write the loss in W/m³, one line for each row [default for many rows: standard output]
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Write H in A/m, one line for each row. H leaves out a DC bias and its effect
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    field_out: Option<PathBuf>,
    /// Draw B(t), H(t) and the loop, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Output", conflicts_with_all = ["data", "points"])]
    plot: Option<PathBuf>,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    record: Record<'a>,
    waveform: String,
    #[serde(flatten)]
    capture: Option<CaptureJson>,
    field_calibrated: bool,
}

#[derive(Serialize)]
struct CaptureJson {
    periods: usize,
    cycle_by_cycle: bool,
    swing_v_s: Option<f64>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let Arguments { case, data, points, .. } = arguments;
    case.require_one_point()?;
    let inputs = [arguments.model.model.as_ref(), case.file(), data.as_ref(), points.as_ref()].into_iter().flatten();
    output::require_distinct(inputs, &[&arguments.out, &arguments.field_out, &arguments.plot].map(Option::as_ref))?;
    let model = arguments.model.load()?;
    let selection = cahr_io::points::Selection::default();
    match data.as_deref().map(Rows::Folder).or(points.as_deref().map(|table| Rows::Points(table, &selection))) {
        Some(source) => many_rows(arguments, &model, source, out),
        None => one_point(arguments, &model, out),
    }
}

fn one_point(arguments: &Arguments, model: &OwnedModel, out: &mut impl Write) -> Result<()> {
    let (info, options) = (model.info(), arguments.method.options());
    let plot_file = output::plot_file(arguments.plot.as_ref())?;
    let case = arguments.case.case()?;
    let answer = case.solve(model, &mut Workspace::new(), options).inspect_err(|_| {
        // What was read or worked out may be what needs changing.
        if matches!(case.drive, Drive::Capture(_) | Drive::Converter { .. }) {
            note(record::waveform(&case.drive));
        }
    })?;

    if plot_file.is_some() || arguments.field_out.is_some() {
        // The answer has passed the range check, which for changing cycles is on the whole and not on this one.
        let options = cahr_core::Options { extrapolate: true, ..options };
        let period = case.drive.hysteresis_loop(model, answer.temperature_c, options)?;
        let caveats = field_caveats(info, answer.prediction.bias_a_per_m != 0.0);
        caveats.iter().for_each(|caveat| note(format_args!("note: {caveat}")));
        if let Some(path) = &arguments.field_out {
            let samples: Vec<String> = period.field_a_per_m.iter().map(f32::to_string).collect();
            cahr_io::atomic::write(path, samples.join(",") + "\n")?;
        }
        if let Some(file) = plot_file {
            let loss = Unit::WattPerCubicMetre.format(answer.prediction.loss_w_per_m3);
            let mark = if answer.prediction.extrapolated { " (extrapolated)" } else { "" };
            let title = format!("{}, {}: {loss}{mark}", info.name, record::kind(&case.drive));
            let point = format!("{}, {}", record::excitation(&answer), record::state(&answer));
            let subtitle = caveats.iter().fold(point, |text, caveat| format!("{text}; {caveat}"));
            file.save(&plot::hysteresis(&title, &subtitle, &period))?;
        }
    }
    if let Some(path) = &arguments.out {
        cahr_io::atomic::write(path, format!("{}\n", answer.prediction.loss_w_per_m3))?;
    }
    if !arguments.json {
        return Ok(print(out, info, &case, &answer)?);
    }
    let report = if let Drive::Capture(capture) = &case.drive { Some(capture.report()) } else { None };
    let json = Json {
        record: Record::new(&info.name, &answer),
        waveform: record::waveform(&case.drive),
        capture: report.map(|at| CaptureJson {
            periods: at.periods,
            cycle_by_cycle: at.cycle_by_cycle,
            swing_v_s: at.swing_v_s,
        }),
        field_calibrated: info.field_is_calibrated(),
    };
    Ok(output::json(out, &json)?)
}

const UNCALIBRATED: &str = "H is not calibrated, because the model was trained without it";

fn field_caveats(info: &Info, biased: bool) -> Vec<&'static str> {
    let caveats =
        [(biased, "H leaves out the DC bias and its effect on the loss"), (!info.field_is_calibrated(), UNCALIBRATED)];
    caveats.into_iter().filter_map(|(applies, caveat)| applies.then_some(caveat)).collect()
}

fn print(out: &mut impl Write, info: &Info, case: &Case, answer: &Answer) -> io::Result<()> {
    let at = answer.prediction;
    let banded = |unit: Unit, [loss, low, high]: [f64; 3]| {
        format!("{} (95 % band {})", unit.format(loss), span(unit, low, high))
    };
    let mut rows = vec![row!["loss", banded(Unit::WattPerCubicMetre, answer.watts_per_m3())]];
    if let Some((watts, volume_m3)) = answer.watts().zip(answer.volume_m3) {
        rows.push(row!["power", format!("{} in {}", banded(Unit::Watt, watts), Unit::CubicMetre.format(volume_m3))]);
    }
    let solved = match case.temperature {
        Temperature::Cooled(cooling) => {
            format!(", steady at an ambient of {}", Unit::Celsius.format(cooling.ambient_c))
        }
        Temperature::Core { .. } => String::new(),
    };
    let worked_out =
        answer.permeability.map(|relative| format!(", at a relative permeability of {}", significant(relative)));
    rows.extend([
        row!["material", info.name],
        row!["waveform", record::waveform(&case.drive)],
        row!["frequency", Unit::Hertz.format(at.frequency_hz)],
        row!["peak flux", Unit::Tesla.format(at.peak_flux_t)],
        row!["temperature", Unit::Celsius.format(answer.temperature_c) + &solved],
        row!["DC bias", Unit::AmperePerMetre.format(at.bias_a_per_m) + &worked_out.unwrap_or_default()],
    ]);
    if at.extrapolated {
        rows.push(row!["warning", "extrapolated outside the valid range, where the band does not hold"]);
    }
    if !info.field_is_calibrated() {
        rows.push(row!["note", UNCALIBRATED]);
    }
    output::table(out, &rows)
}

fn many_rows(arguments: &Arguments, model: &OwnedModel, source: Rows, out: &mut impl Write) -> Result<()> {
    unused(
        &[("--json", arguments.json && arguments.out.is_none())],
        "over many rows prints the counts, and needs --out",
    )?;
    let bias_a_per_m = arguments.case.bias_a_per_m().unwrap_or(0.0) as f32;
    let (loss_out, field_out) = (arguments.out.as_deref(), arguments.field_out.as_deref());
    let job = Job { source, options: arguments.method.options(), bias_a_per_m, loss_out, field_out, table_out: None };
    let tally = predict_to_files(model, job)?;

    let is_table = matches!(source, Rows::Points(..));
    let (bias, own) =
        (Unit::AmperePerMetre.format(bias_a_per_m), if is_table { " where a row gives none" } else { "" });
    let extrapolated =
        if tally.extrapolated > 0 { format!("; {} extrapolated", tally.extrapolated) } else { String::new() };
    note(format_args!("{} rows, at a DC bias of {bias}{own}{extrapolated}", tally.rows));
    if field_out.is_some() {
        let caveats = field_caveats(model.info(), bias_a_per_m != 0.0 || is_table && model.info().bias.is_some());
        caveats.iter().for_each(|caveat| note(format_args!("note: {caveat}")));
    }
    if arguments.json {
        output::json(out, &tally)?;
    }
    let causes: Vec<cahr_design::Error> = tally.refusals.iter().map(|refusal| refusal.cause.into()).collect();
    if causes.is_empty() { Ok(()) } else { Err(Failure::advised(tally.to_string(), &causes)) }
}
