//! The transformer and the resonant inductor of an LLC converter with a half bridge.

use super::pattern::{Operation, Pattern};
use super::specification::{Load, Specification};
use super::tank::{FREQUENCIES, STEPS, State, Steady, Tank};
use crate::error::{Error, Result};
use crate::field::Field;
use crate::units::Unit;
use std::cell::Cell;
use std::f64::consts::{PI, TAU};

/// What is known beside the load, normalised as the tank is.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Frequency(f64),
    Gain(f64),
}

/// Solving takes far longer than a prediction, and a ranking asks for the same tank thousands of times.
fn steady_state(tank: Tank, known: Known) -> Option<Steady> {
    thread_local! {
        static LAST: Cell<Option<(Tank, Known, Option<Steady>)>> = const { Cell::new(None) };
    }
    let solve = || match known {
        Known::Frequency(frequency) => tank.at_frequency(frequency),
        Known::Gain(gain) => tank.at_gain(gain),
    };
    let steady = LAST.get().filter(|last| (last.0, last.1) == (tank, known)).map_or_else(solve, |last| last.2);
    LAST.set(Some((tank, known, steady)));
    steady
}

/// `linkage` gives the winding's normalised flux in a state of the tank.
fn winding(specification: &Specification, linkage: fn(&Tank, &State) -> f64) -> Result<Operation> {
    let bridge_v = 0.5 * specification.needed(Field::Vin)?;
    let (resonant_h, resonant_f) =
        (specification.needed(Field::ResonantInductance)?, specification.needed(Field::Capacitance)?);
    let (resonance_hz, unit_a) =
        (1.0 / (TAU * (resonant_h * resonant_f).sqrt()), bridge_v * (resonant_f / resonant_h).sqrt());
    let load = match specification.reflected_load()?.ok_or_else(Specification::missing_load)? {
        Load::Current { amps } => Load::Current { amps: amps / unit_a },
        Load::Power { watts } => Load::Power { watts: watts / (unit_a * bridge_v) },
    };
    if load.watts_at(1.0) == 0.0 {
        return Err(Error::input(Field::Load, "without a load nothing sets an LLC's output, so give a small one"));
    }
    let tank = Tank { inductance_ratio: specification.needed(Field::MagnetisingInductance)? / resonant_h, load };

    let neither = || Error::usage(Field::Vout, "this converter needs --vout or --frequency, and finds the other");
    let field = specification.inputs.one_of(&[Field::Vout, Field::Frequency])?.ok_or_else(neither)?;
    let known = match specification.reflected_v()? {
        Some(output_v) => Known::Gain(output_v / bridge_v),
        None => Known::Frequency(specification.needed(Field::Frequency)? / resonance_hz),
    };
    let is_searched = !matches!(known, Known::Frequency(at) if !(FREQUENCIES[0]..=FREQUENCIES[1]).contains(&at));
    let steady = is_searched.then(|| steady_state(tank, known)).flatten().ok_or_else(|| {
        let (noun, resonance) = (field.noun(), Unit::Hertz.format(resonance_hz));
        let given = field.unit().unwrap_or(Unit::Plain).format(specification.needed(field).unwrap_or(f64::NAN));
        let searched = Unit::Hertz.span(FREQUENCIES[0] * resonance_hz, FREQUENCIES[1] * resonance_hz);
        let cause = match known {
            Known::Frequency(_) if is_searched => "; come nearer to that, or lighten the load".to_owned(),
            _ => format!(", and is solved from {searched}"),
        };
        let message =
            format!("the tank cannot supply this load at this {noun}, {given}; it resonates at {resonance}{cause}");
        Error::input(field, message)
    })?;

    let step = PI / steady.frequency / STEPS as f64;
    let mut half: Vec<(f64, f64)> = Vec::with_capacity(STEPS);
    for pair in steady.states.windows(2) {
        let (share, volts) =
            (0.5 / STEPS as f64, bridge_v * (linkage(&tank, &pair[1]) - linkage(&tank, &pair[0])) / step);
        // While the rectifier conducts, the primary's voltage is one level.
        match half.last_mut().filter(|last| last.1 as f32 == volts as f32) {
            Some(last) => last.0 += share,
            None => half.push((share, volts)),
        }
    }
    Ok(Operation::Steady(Pattern::symmetric(&half, steady.frequency * resonance_hz)))
}

pub(super) fn transformer(specification: &Specification) -> Result<Operation> {
    winding(specification, |tank, state| tank.inductance_ratio * state.magnetising_current)
}

pub(super) fn inductor(specification: &Specification) -> Result<Operation> {
    specification.require_no_secondary_turns()?;
    winding(specification, |_, state| state.resonant_current)
}
