//! The loss against one quantity.

use crate::reply::{Form, Progress, Reply};
use cahr_design::sweep::TableFormat;
use cahr_design::{Error, Field, Request, Result, Sweep, Unit, plot};
use cahr_model::batch::Tally;
use serde::Deserialize;
use serde_json::json;

/// Enough for a smooth curve.
const USUAL_POINTS: f64 = 41.0;
/// The answers and their table are held in a tab's memory.
const MAX_POINTS: usize = 1_000_000;
/// The points between two reports of progress.
const RUN_POINTS: usize = 8;

/// The quantity, and its range as it was typed. What is empty is chosen around the design's value.
#[derive(Deserialize)]
pub struct Span {
    against: String,
    from: String,
    to: String,
    points: String,
}

pub fn reply(mut request: Request, span: &Span, form: Form, progress: Progress) -> Result<Reply> {
    let unknown = || Error::Usage(None, "choose a quantity for the curve".into());
    let (field, unit) =
        Field::from_key(&span.against).and_then(|field| Some((field, field.unit()?))).ok_or_else(unknown)?;
    request.require_single_numbers(&[])?;
    let (range, usual) = span.range(field, unit, request.numbers(field).first().copied().unwrap_or(0.0));
    // The range is not the design's, so its fault must not be shown beside the design's field.
    request.set(field, range.as_str()).map_err(|cause| Error::Usage(None, cause.to_string()))?;
    let sweep = Sweep::new(&request)?;
    let points = sweep.points();
    if points > MAX_POINTS {
        return Err(Error::Usage(None, format!("the page draws up to {MAX_POINTS} points, not {points}")));
    }
    if let Form::Csv | Form::Json = form {
        let format = if matches!(form, Form::Csv) { TableFormat::Csv } else { TableFormat::Json };
        let (mut table, mut done) = (Vec::new(), 0);
        let written = sweep.write_table(&mut table, format, |answers| {
            done += answers.len();
            progress(done, points);
        });
        return written.map(|_| Reply::file(table)).map_err(|cause| Error::Input(None, cause.to_string()));
    }

    let (mut answers, mut tally) = (Vec::with_capacity(points), Tally::default());
    for start in (0..points).step_by(RUN_POINTS) {
        progress(start, points);
        answers.extend(sweep.answers(start..points.min(start + RUN_POINTS)));
    }
    let Form::Shown(width) = form else { return Ok(Reply::file(plot::sweep(&sweep, &answers)?.to_svg())) };
    for (index, answer) in answers.iter().enumerate() {
        tally.count(answer.as_ref().map(|answer| &answer.prediction), || sweep.describe(index));
    }
    let figure = (tally.refused < points).then(|| plot::sweep_inset(&sweep, &answers, width)).transpose()?;
    let refusals: Vec<String> = tally.refusals.iter().map(ToString::to_string).collect();
    Ok(Reply::shown(
        json!({"figure": figure.map(|figure| figure.to_svg()), "range": range, "usual": usual, "refusals": refusals}),
    ))
}

impl Span {
    /// The range as `cahr sweep` takes it, and the start, end and count that stand for empty fields.
    fn range(&self, field: Field, unit: Unit, value: f64) -> (String, [String; 3]) {
        let is_whole = matches!(
            field,
            Field::Turns | Field::SecondaryTurns | Field::ResetTurns | Field::DcTurns | Field::Stack | Field::Valley
        );
        let [from, to] = match unit {
            _ if is_whole => [(0.5 * value).ceil(), (2.0 * value).ceil()],
            Unit::Celsius => [value.min(20.0), value.max(120.0)],
            Unit::Share => [0.1, 0.9],
            Unit::Degree => [0.0, 90.0],
            Unit::AmperePerMetre if value == 0.0 => [0.0, 60.0],
            Unit::AmperePerMetre | Unit::Ampere => [0.0, if value == 0.0 { 1.0 } else { 2.0 * value }],
            _ => [0.5 * value, 2.0 * value],
        };
        let typed = |text: &str, usual: f64| unit.parse(text).unwrap_or(usual);
        let (start, end) = (typed(&self.from, from), typed(&self.to, to));
        let whole_points = (end - start).abs().round() + 1.0;
        let count =
            if is_whole && (2.0..=10.0 * USUAL_POINTS).contains(&whole_points) { whole_points } else { USUAL_POINTS };
        let usual = [unit.format(from), unit.format(to), count.to_string()];
        let pick =
            |typed: &str, usual: &String| if typed.trim().is_empty() { plain(usual) } else { typed.trim().to_owned() };
        let is_log = matches!(unit, Unit::Hertz | Unit::Tesla) && start > 0.0 && end > 0.0;
        let parts = [pick(&self.from, &usual[0]), pick(&self.to, &usual[1]), pick(&self.points, &usual[2])];
        (parts.join(":") + if is_log { ":log" } else { "" }, usual)
    }
}

/// A printed number in the letters that every terminal has.
fn plain(number: &str) -> String {
    number.replace("°C", "").replace([' ', '°'], "").replace('µ', "u").replace('²', "2").replace('³', "3")
}
