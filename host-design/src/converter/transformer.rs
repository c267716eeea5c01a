//! Converters whose transformer passes the power straight on: forward converters and bridges.

use super::pattern::{Mode, Operation, Pattern};
use super::specification::Specification;
use crate::error::{Error, Result};
use crate::field::Field;
use cahr_core::si::significant;

/// The duty as given, or that which averages pulses of `full_v` to the output voltage.
fn duty(specification: &Specification, full_v: f64, default: Option<f64>, max: f64, reason: &str) -> Result<f64> {
    let inputs = specification.inputs;
    let field = inputs.one_of(&[Field::Duty, Field::Vout])?.unwrap_or(Field::Duty);
    let duty = inputs.number(Field::Duty)?.or(specification.reflected_v()?.map(|volts| volts / full_v)).or(default);
    match duty.ok_or_else(|| Error::usage(field, "this converter needs --duty or --vout"))? {
        duty if duty <= max => Ok(duty),
        duty => {
            let (duty, max) = (significant(duty), significant(max));
            Err(Error::input(field, format!("the duty is {duty}, but must be at most {max} {reason}")))
        }
    }
}

fn reset_by(specification: &Specification, ratio: f64) -> Result<Operation> {
    let input_v = specification.needed(Field::Vin)?;
    let duty = duty(specification, input_v, None, ratio / (1.0 + ratio), "for the core to reset")?;
    Ok(Operation::Steady(Pattern::discontinuous(
        duty,
        [input_v, input_v * ratio],
        specification.needed(Field::Frequency)?,
    )))
}

pub(super) fn forward(specification: &Specification) -> Result<Operation> {
    reset_by(specification, specification.ratio(Field::ResetTurns, Field::ResetRatio)?.unwrap_or(1.0))
}

pub(super) fn two_switch_forward(specification: &Specification) -> Result<Operation> {
    reset_by(specification, 1.0)
}

/// The clamp's capacitor carries no DC, so the magnetising current swings evenly about zero.
pub(super) fn active_clamp_forward(specification: &Specification) -> Result<Operation> {
    /// The clamp then stands at twenty times the input.
    const MAX_DUTY: f64 = 0.95;
    let input_v = specification.needed(Field::Vin)?;
    let duty = duty(specification, input_v, None, MAX_DUTY, "for the core to reset")?;
    let levels = [input_v, input_v * duty / (1.0 - duty)];
    Ok(Operation::Steady(Pattern::continuous(levels, specification.needed(Field::Frequency)?, Mode::Symmetric)))
}

fn bridge(specification: &Specification, volts: f64) -> Result<Operation> {
    let on = duty(specification, 2.0 * volts, Some(0.5), 0.5, "since it is that of each polarity")?;
    Ok(Operation::Steady(Pattern::symmetric(&[(on, volts), (0.5 - on, 0.0)], specification.needed(Field::Frequency)?)))
}

/// Each half of a push-pull primary sees the same.
pub(super) fn full_bridge(specification: &Specification) -> Result<Operation> {
    bridge(specification, specification.needed(Field::Vin)?)
}

pub(super) fn half_bridge(specification: &Specification) -> Result<Operation> {
    bridge(specification, 0.5 * specification.needed(Field::Vin)?)
}

/// `mix` gives the winding's voltage from those of the two bridges.
fn two_bridges(specification: &Specification, shift_deg: f64, mix: fn(f64, f64) -> f64) -> Result<Operation> {
    if shift_deg.abs() >= 180.0 {
        let message = format!("the phase shift is {shift_deg}°, but must be within ±180°");
        return Err(Error::input(Field::PhaseShift, message));
    }
    let input_v = specification.needed(Field::Vin)?;
    let (lag, output_v) = (shift_deg.abs() / 360.0, specification.reflected_v()?.unwrap_or(input_v));
    let (opposed, agreed) = ((lag, mix(input_v, -output_v)), (0.5 - lag, mix(input_v, output_v)));
    // A second bridge that leads turns over before the first one's half period ends.
    let half = if shift_deg < 0.0 { [agreed, opposed] } else { [opposed, agreed] };
    Ok(Operation::Steady(Pattern::symmetric(&half, specification.needed(Field::Frequency)?)))
}

/// The series inductance is shared evenly by the two sides, so the core sees the mean of the bridges' voltages.
pub(super) fn dab(specification: &Specification) -> Result<Operation> {
    let shift_deg = specification.inputs.number(Field::PhaseShift)?.unwrap_or(0.0);
    two_bridges(specification, shift_deg, |first_v, second_v| 0.5 * (first_v + second_v))
}

pub(super) fn dab_inductor(specification: &Specification) -> Result<Operation> {
    specification.require_no_secondary_turns()?;
    two_bridges(specification, specification.needed(Field::PhaseShift)?, |first_v, second_v| first_v - second_v)
}
