//! The flyback converter that turns on in a valley of the drain's ringing.

use super::pattern::{Mode, Operation, Pattern};
use super::specification::{Specification, root};
use crate::error::{Error, Result};
use crate::field::Field;
use crate::units::Unit;
use libm::{acos, atan2, hypot, sin};
use std::f64::consts::{PI, TAU};

/// Ringing is drawn in steps of at most this angle, which keeps its mean square slew within 0.6 %.
const STEP_RAD: f64 = PI / 12.0;
/// The longest time in which the core is searched to empty. No ferrite converter switches this slowly.
const MAX_FALL_S: f64 = 1e-2;

struct Circuit {
    input_v: f64,
    reflected_v: f64,
    /// √(L·C), the time for one radian of ringing. Zero without a capacitance.
    radian_s: f64,
    valley: f64,
}

/// Each stretch of a period, as the winding's voltage over it.
enum Stretch {
    Level {
        duration_s: f64,
        volts: f64,
    },
    /// amplitude · cos(angle), between two angles.
    Arc {
        amplitude_v: f64,
        from: f64,
        to: f64,
    },
}

impl Circuit {
    /// The period, from zero flux, in which the secondary takes over at this flux. The ringing is undamped.
    fn stretches(&self, handed_v_s: f64) -> [Stretch; 6] {
        let Self { input_v, reflected_v, radian_s, valley } = *self;
        // While the drain rises, the energy in the inductance and the capacitance together stays the same.
        let radius_v_s = hypot(handed_v_s, reflected_v * radian_s);
        let turn_off_v_s = (radius_v_s.powi(2) - (input_v * radian_s).powi(2)).max(0.0).sqrt();
        let (from, to) = (atan2(turn_off_v_s, input_v * radian_s), atan2(handed_v_s, -reflected_v * radian_s));
        // A drain that would ring below zero is held there by the switch's diode, until the flux is back at zero.
        let ringing_v = reflected_v.min(input_v);
        let short_of_valley = acos(ringing_v / reflected_v);
        [
            Stretch::Level { duration_s: turn_off_v_s / input_v, volts: input_v },
            Stretch::Arc { amplitude_v: radius_v_s / radian_s, from, to },
            Stretch::Level { duration_s: handed_v_s / reflected_v, volts: -reflected_v },
            Stretch::Arc { amplitude_v: reflected_v, from: PI, to: TAU - short_of_valley },
            Stretch::Level { duration_s: reflected_v * radian_s * sin(short_of_valley) / input_v, volts: input_v },
            Stretch::Arc { amplitude_v: ringing_v, from: 0.0, to: TAU * (valley - 1.0) },
        ]
    }

    fn period_s(&self, handed_v_s: f64) -> f64 {
        let duration_s = |stretch| match stretch {
            Stretch::Level { duration_s, .. } => duration_s,
            Stretch::Arc { from, to, .. } => (to - from) * self.radian_s,
        };
        self.stretches(handed_v_s).into_iter().map(duration_s).sum()
    }

    /// The flux that the secondary takes over if the switch is never on, from the charge of the capacitance alone.
    fn least_v_s(&self) -> f64 {
        self.radian_s * (self.input_v.powi(2) - self.reflected_v.powi(2)).max(0.0).sqrt()
    }

    fn pattern(&self, handed_v_s: f64) -> Pattern {
        let (frequency_hz, mut levels) = (1.0 / self.period_s(handed_v_s), Vec::new());
        for stretch in self.stretches(handed_v_s) {
            match stretch {
                Stretch::Level { duration_s, volts } => levels.push((duration_s * frequency_hz, volts)),
                Stretch::Arc { amplitude_v, from, to } => {
                    let steps = ((to - from) / STEP_RAD).ceil();
                    let step = (to - from) / steps;
                    levels.extend((0..steps as u32).map(|index| from + step * f64::from(index)).map(|angle| {
                        (step * self.radian_s * frequency_hz, amplitude_v * (sin(angle + step) - sin(angle)) / step)
                    }));
                }
            }
        }
        Pattern::new(levels, frequency_hz, Mode::Discontinuous)
    }
}

pub(super) fn flyback(specification: &Specification) -> Result<Operation> {
    let inputs = specification.inputs;
    let (input_v, reflected_v) = (specification.needed(Field::Vin)?, specification.needed_reflected_v()?);
    let mut circuit = Circuit { input_v, reflected_v, radian_s: 0.0, valley: 1.0 };
    if let Some(capacitance_f) = inputs.number(Field::Capacitance)? {
        circuit.radian_s = (specification.inductance_h()? * capacitance_f).sqrt();
        circuit.valley = inputs.number(Field::Valley)?.unwrap_or(1.0);
    }
    let neither = || Error::usage(Field::Load, "this converter needs --load or --power, or else --frequency");
    let field = inputs.one_of(&[Field::Frequency, Field::Load, Field::Power])?.ok_or_else(neither)?;
    // The period is either given, or that in which the stored energy, flux² / 2·L, supplies the load.
    let (given_s, per_square) = match specification.reflected_load()? {
        Some(load) => (0.0, 0.5 / (specification.inductance_h()? * load.watts_at(reflected_v))),
        None => (1.0 / specification.needed(Field::Frequency)?, 0.0),
    };
    let excess_s = |handed_v_s: f64| {
        let due_s = given_s + per_square * handed_v_s * handed_v_s;
        (circuit.period_s(handed_v_s) - due_s) * if given_s > 0.0 { -1.0 } else { 1.0 }
    };
    let (least_v_s, most_v_s) = (circuit.least_v_s().max(1e-12), MAX_FALL_S * reflected_v);
    if !(excess_s(least_v_s) > 0.0 && excess_s(most_v_s) < 0.0) {
        let value_at = |handed_v_s: f64| match inputs.number(field) {
            Ok(Some(given)) if given_s == 0.0 => {
                given * per_square * handed_v_s * handed_v_s / circuit.period_s(handed_v_s)
            }
            _ => 1.0 / circuit.period_s(handed_v_s),
        };
        let (unit, [a, b]) = (field.unit().unwrap_or(Unit::Plain), [least_v_s, most_v_s].map(value_at));
        let (given, valid) = (unit.format(specification.needed(field)?), unit.span(a.min(b), a.max(b)));
        let message = format!("the {} is {given}, but in that valley the on time gives {valid}", field.noun());
        return Err(Error::input(field, message));
    }
    Ok(Operation::Steady(circuit.pattern(root(least_v_s, most_v_s, excess_s))))
}
