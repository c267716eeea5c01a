//! Limits on a design, and the fewest turns that keep within them.

use crate::answer::Answer;
use crate::cores::StandardCore;
use crate::error::{Error, Result};
use crate::field::Field;
use crate::inputs::Inputs;
use crate::units::Unit;
use cahr_core::si::significant;

/// More than a ferrite power core is wound with.
const MAX_TURNS: u32 = 1000;
/// The share of a window that round wire on a bobbin usually fills.
const USUAL_FILL: f64 = 0.4;
/// The search takes steps of a quarter, which is less than the span of flux that any model answers for.
const STEP_DIVISOR: u32 = 4;

/// What a design must keep within.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    loss_w: Option<f64>,
    temperature_c: Option<f64>,
    margin: Option<f64>,
    /// The window that each turn takes up.
    window_per_turn_m2: Option<f64>,
}

impl Limits {
    /// The request's limits, if it has any.
    pub fn read(inputs: &Inputs) -> Result<Option<Self>> {
        let needs = |limit: Field, others: &[Field], what: &str| match inputs.has(limit) {
            true if !others.iter().any(|&other| inputs.has(other)) => {
                Err(Error::usage(limit, format!("{limit} needs {what}")))
            }
            _ => Ok(()),
        };
        needs(Field::MaxLoss, &[Field::Core, Field::Volume], "--core or --volume")?;
        needs(Field::MaxTemperature, &[Field::Ambient], "--ambient")?;
        needs(Field::WireArea, &[Field::Core], "--core")?;
        needs(Field::Fill, &[Field::WireArea], "--wire-area")?;
        let fill = inputs.number(Field::Fill)?.unwrap_or(USUAL_FILL);
        let limits = Self {
            loss_w: inputs.number(Field::MaxLoss)?,
            temperature_c: inputs.number(Field::MaxTemperature)?,
            margin: inputs.number(Field::MinMargin)?,
            window_per_turn_m2: inputs.number(Field::WireArea)?.map(|area_m2| area_m2 / fill),
        };
        Ok(Field::LIMITS.iter().any(|&limit| inputs.has(limit)).then_some(limits))
    }

    /// The most turns that fit a core's window.
    pub fn most_turns(&self, core: Option<&StandardCore>) -> f64 {
        let fitting = core.zip(self.window_per_turn_m2).map(|(core, each_m2)| core.window_area_m2 / each_m2);
        fitting.unwrap_or(f64::INFINITY)
    }

    /// The answer, unless it breaks a limit.
    pub fn check(&self, answer: Answer) -> Result<Answer> {
        let beyond = |field: Field, noun, unit: Unit, found: f64, limit: f64| {
            Err(Error::Limit(
                field,
                format!("the {noun} is {}, beyond the limit of {}", unit.format(found), unit.format(limit)),
            ))
        };
        let (loss_w, at_c) = (answer.loss().1[0], f64::from(answer.temperature_c));
        let percent = |share: f64| significant(share * 100.0);
        let margin = answer.prediction.saturation_margin.map_or(f64::NAN, f64::from);
        match *self {
            Self { margin: Some(_), .. } if margin.is_nan() => Err(cahr_core::Error::NeedsRetraining.into()),
            Self { margin: Some(least), .. } if margin < least => Err(Error::Limit(
                Field::MinMargin,
                format!("the saturation margin is {} %, below the limit of {} %", percent(margin), percent(least)),
            )),
            Self { loss_w: Some(most), .. } if loss_w > most => {
                beyond(Field::MaxLoss, "loss", Unit::Watt, loss_w, most)
            }
            Self { temperature_c: Some(most), .. } if at_c > most => {
                beyond(Field::MaxTemperature, "temperature", Unit::Celsius, at_c, most)
            }
            _ => Ok(answer),
        }
    }
}

/// The refusal of a winding that is larger than the window.
pub(crate) fn does_not_fit(most_turns: f64) -> Error {
    Error::Limit(Field::WireArea, format!("the window holds only {} turns", most_turns.floor()))
}

/// The fewest whole turns up to `most` that `attempt` accepts, or else why it refuses the likeliest of them.
///
/// Unless `tries_each`, more turns must only ever help, until the flux is too small for the model.
pub(crate) fn fewest(
    most: f64,
    tries_each: bool,
    mut attempt: impl FnMut(f64) -> Result<Answer>,
) -> Result<(f64, Answer)> {
    let (last, mut refused, mut refusal) = ((most as u32).min(MAX_TURNS), 0, does_not_fit(most));
    let mut enough = loop {
        if refused >= last {
            let is_full = (1..MAX_TURNS).contains(&last) && !refusal.is_about_the_question();
            return Err(if is_full {
                Error::Limit(Field::WireArea, format!("{}; {refusal}", does_not_fit(most)))
            } else {
                refusal
            });
        }
        let turns = last.min(refused + if tries_each { 1 } else { 1 + refused / STEP_DIVISOR });
        match attempt(turns.into()) {
            Ok(answer) => break (turns, answer),
            Err(error @ (Error::Usage(..) | Error::NeedsCurrent)) => return Err(error),
            // A broken limit says more than a model's refusal of the tiny flux at yet more turns.
            Err(Error::Model(_)) if refused > 0 && matches!(refusal, Error::Limit(..)) => {}
            Err(error) => refusal = error,
        }
        refused = turns;
    };
    while refused + 1 < enough.0 {
        let turns = refused.midpoint(enough.0);
        match attempt(turns.into()) {
            Ok(answer) => enough = (turns, answer),
            Err(_) => refused = turns,
        }
    }
    Ok((enough.0.into(), enough.1))
}
