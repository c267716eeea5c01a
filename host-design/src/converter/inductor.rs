//! Converters that store energy in the core: buck, boost and flyback.

use super::pattern::{Mode, Operation, Pattern};
use super::specification::{Specification, root};
use crate::bias::ampere_turns;
use crate::error::{Error, Result};
use crate::field::Field;
use crate::units::Unit;
use cahr_core::si::significant;

/// A duty this close to the continuous one, relatively, is that duty rounded or corrected for voltage drops.
const DUTY_TOLERANCE: f64 = 0.03;
/// At a fixed duty a light load raises the output. Past this multiple of the input, nothing would survive it.
const MAX_GAIN: f64 = 100.0;

/// How a circuit's input and output voltages bear on its inductor.
struct Topology {
    is_isolated: bool,
    /// The output over the input in continuous conduction, from the duty.
    gain: fn(f64) -> f64,
    /// The magnitudes of the winding's voltage with the switch on and off.
    levels: fn(f64, f64) -> [f64; 2],
    /// The inductor's mean current for each watt that passes, in either mode.
    amps_per_watt: fn(f64, f64) -> f64,
}

pub(super) fn buck(specification: &Specification) -> Result<Operation> {
    let topology = Topology {
        is_isolated: false,
        gain: |duty| duty,
        levels: |input_v, output_v| [input_v - output_v, output_v],
        amps_per_watt: |_, output_v| 1.0 / output_v,
    };
    topology.pattern(specification).map(Operation::Steady)
}

pub(super) fn boost(specification: &Specification) -> Result<Operation> {
    let topology = Topology {
        is_isolated: false,
        gain: |duty| 1.0 / (1.0 - duty),
        levels: |input_v, output_v| [input_v, output_v - input_v],
        amps_per_watt: |input_v, _| 1.0 / input_v,
    };
    topology.pattern(specification).map(Operation::Steady)
}

pub(super) fn flyback(specification: &Specification) -> Result<Operation> {
    let topology = Topology {
        is_isolated: true,
        gain: |duty| duty / (1.0 - duty),
        levels: |input_v, output_v| [input_v, output_v],
        amps_per_watt: |input_v, output_v| 1.0 / input_v + 1.0 / output_v,
    };
    topology.pattern(specification).map(Operation::Steady)
}

/// The duty at which a current that starts from zero has this mean. `None` if it would not be back at zero in time.
///
/// The current is given as the flux that it links, L·I.
pub(super) fn discontinuous_duty([on_v, off_v]: [f64; 2], frequency_hz: f64, mean_v_s: f64) -> Option<f64> {
    let full = off_v / (on_v + off_v);
    let boundary_v_s = 0.5 * on_v * full / frequency_hz;
    (mean_v_s < boundary_v_s).then(|| full * (mean_v_s / boundary_v_s).sqrt())
}

impl Topology {
    fn pattern(&self, specification: &Specification) -> Result<Pattern> {
        let inputs = specification.inputs;
        let (input_v, frequency_hz) = (specification.needed(Field::Vin)?, specification.needed(Field::Frequency)?);
        let duty = inputs.number(Field::Duty)?;
        if let Some(duty) = duty.filter(|&duty| duty >= 1.0) {
            return Err(Error::input(Field::Duty, format!("the duty is {duty}, but must be between 0 and 1")));
        }
        let (given_v, load) = match self.is_isolated {
            true => (specification.reflected_v()?, specification.reflected_load()?),
            false => (inputs.number(Field::Vout)?, specification.load()?),
        };
        let output_v = given_v.or(duty.map(|duty| input_v * (self.gain)(duty)));
        let output_v = output_v.ok_or_else(|| Error::usage(Field::Vout, "this converter needs --vout or --duty"))?;
        let levels = (self.levels)(input_v, output_v);
        if levels.iter().any(|&volts| volts <= 0.0) {
            return Err(Error::input(Field::Vout, format!("this converter cannot turn {input_v} V into {output_v} V")));
        }

        let (turns, full) = (specification.turns()?, levels[1] / (levels[0] + levels[1]));
        match duty {
            Some(duty) if duty < full * (1.0 - DUTY_TOLERANCE) => {
                if load.is_some() {
                    let message =
                        "in discontinuous conduction --duty and --vout fix the load, so give two of the three";
                    return Err(Error::usage(Field::Duty, message));
                }
                return Ok(Pattern::discontinuous(duty, levels, frequency_hz));
            }
            Some(duty) if duty > full * (1.0 + DUTY_TOLERANCE) => {
                let message = format!(
                    "the duty is {duty}, but these voltages allow at most {}; for continuous conduction give the \
                     output voltage or the duty, not both",
                    significant(full)
                );
                return Err(Error::input(Field::Duty, message));
            }
            _ if inputs.one_of(&[Field::DcCurrent, Field::Load, Field::Power])?.is_none() => {
                return Ok(Pattern::continuous(levels, frequency_hz, Mode::Continuous(None)));
            }
            _ => {}
        }

        let given_a = ampere_turns(inputs, specification.geometry)?.map_or(0.0, |found| found.abs() / turns);
        let mean_a =
            |output_v| load.map_or(given_a, |load| load.watts_at(output_v) * (self.amps_per_watt)(input_v, output_v));
        let continuous = || Pattern::continuous(levels, frequency_hz, Mode::Continuous(Some(mean_a(output_v) * turns)));
        if inputs.flag(Field::Synchronous) {
            return Ok(continuous());
        }
        let inductance_h = specification.inductance_h()?;
        let duty_for = |output_v| {
            discontinuous_duty((self.levels)(input_v, output_v), frequency_hz, inductance_h * mean_a(output_v))
        };
        match (duty_for(output_v), duty.filter(|_| given_v.is_none())) {
            (None, _) => Ok(continuous()),
            (Some(regulated), None) => Ok(Pattern::discontinuous(regulated, levels, frequency_hz)),
            (Some(_), Some(fixed)) => {
                let spare_duty = |output_v| duty_for(output_v).map_or(-1.0, |needed| fixed - needed);
                let most_v = input_v * (self.gain)(1.0).min(MAX_GAIN);
                if spare_duty(most_v) > 0.0 {
                    let on_v_s = (self.levels)(input_v, most_v)[0] * fixed / frequency_hz;
                    let stored_w = 0.5 * on_v_s * on_v_s / inductance_h * frequency_hz;
                    let message = format!(
                        "a duty of {fixed} passes at least {}, more than the load takes, so nothing holds the output \
                         down; give --vout instead",
                        Unit::Watt.format(stored_w)
                    );
                    return Err(Error::input(Field::Duty, message));
                }
                let levels = (self.levels)(input_v, root(output_v, most_v, spare_duty));
                Ok(Pattern::discontinuous(fixed, levels, frequency_hz))
            }
        }
    }
}
