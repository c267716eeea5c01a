//! The answer for one design, and its loop.

use crate::reply::{Form, Reply};
use cahr_design::{Answer, Loop, Request, Result, Solution, Unit, plot};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown<'a> {
    exact: &'a Solution,
    /// In watts if the volume is known, and then per volume.
    losses: Vec<Loss>,
    statements: Vec<(&'static str, String)>,
    figure: Option<String>,
    /// What to bear in mind about the figure, or why there is none.
    caveats: Vec<String>,
}

#[derive(Serialize)]
struct Loss {
    best: String,
    band: String,
}

pub fn reply(request: &Request, form: Form) -> Result<Reply> {
    let solution = cahr_design::predict(request)?;
    Ok(match form {
        Form::Shown(width) => {
            let (figure, caveats) = match solution.hysteresis_loop() {
                Ok(period) => (
                    Some(plot::hysteresis_inset(&period, width).to_svg()),
                    solution.field_caveats().into_iter().map(String::from).collect(),
                ),
                Err(cause) => (None, vec![cause.to_string()]),
            };
            let (losses, statements) = (losses(&solution.answer), solution.statements());
            Reply::shown(Shown { exact: &solution, losses, statements, figure, caveats })
        }
        Form::Csv => Reply::file(table(&solution.hysteresis_loop()?)),
        Form::Svg => Reply::file(plot::solution(&solution)?.to_svg()),
        Form::Json => Reply::json_file(&solution),
    })
}

fn losses(answer: &Answer) -> Vec<Loss> {
    let words = |unit: Unit, [best, low, high]: [f64; 3]| Loss { best: unit.format(best), band: unit.span(low, high) };
    let watts = answer.watts().map(|watts| words(Unit::Watt, watts));
    watts.into_iter().chain([words(Unit::WattPerCubicMetre, answer.watts_per_m3())]).collect()
}

fn table(Loop { flux_t, field_a_per_m, frequency_hz, .. }: &Loop) -> Vec<u8> {
    let step_s = 1.0 / (f64::from(*frequency_hz) * flux_t.len() as f64);
    let rows = (0..).zip(flux_t).zip(field_a_per_m).flat_map(|((at, &b), &h)| [(f64::from(at) * step_s) as f32, b, h]);
    [&b"time_s,flux_t,field_a_per_m\n"[..], &cahr_io::csv::lines(&rows.collect::<Vec<_>>(), 3)].concat()
}
