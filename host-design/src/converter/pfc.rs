//! The inductor of a boost converter that draws a sine of current from a rectified line.

use super::inductor::discontinuous_duty;
use super::pattern::{Mode, Operation, Pattern};
use super::specification::Specification;
use crate::error::{Error, Result};
use crate::field::Field;
use std::f64::consts::{FRAC_PI_2, SQRT_2};

/// The periods that stand for a quarter of the line's cycle. The loss is smooth enough for a mean within 1 %.
const INSTANTS: u32 = 16;
const USUAL_LINE_HZ: f64 = 50.0;

/// `period` gives a pattern from the winding's two voltages and the flux that the mean current links.
fn over_the_line(specification: &Specification, period: impl Fn([f64; 2], f64) -> Pattern) -> Result<Operation> {
    let (crest_v, output_v) = (SQRT_2 * specification.needed(Field::Vin)?, specification.needed(Field::Vout)?);
    if output_v <= crest_v {
        let message = format!("the output is {output_v} V, but must be above the line's crest of {crest_v:.0} V");
        return Err(Error::input(Field::Vout, message));
    }
    let watts = specification.load()?.ok_or_else(Specification::missing_load)?.watts_at(output_v);
    let crest_v_s = specification.inductance_h()? * 2.0 * watts / crest_v;
    let at = |instant: u32| {
        let share = libm::sin(FRAC_PI_2 * (f64::from(instant) + 0.5) / f64::from(INSTANTS));
        period([share * crest_v, output_v - share * crest_v], share * crest_v_s)
    };
    let line_hz = specification.inputs.number(Field::LineFrequency)?.unwrap_or(USUAL_LINE_HZ);
    Ok(Operation::Line { patterns: (0..INSTANTS).map(at).collect(), frequency_hz: 2.0 * line_hz })
}

/// At a fixed frequency. Near the line's zeros, or at light load, the current stops in each period.
pub(super) fn continuous(specification: &Specification) -> Result<Operation> {
    let frequency_hz = specification.needed(Field::Frequency)?;
    over_the_line(specification, |levels, mean_v_s| match discontinuous_duty(levels, frequency_hz, mean_v_s) {
        Some(duty) => Pattern::discontinuous(duty, levels, frequency_hz),
        None => {
            let pattern = Pattern::continuous(levels, frequency_hz, Mode::Symmetric);
            Pattern { mode: Mode::Raised(mean_v_s - pattern.linkage().mean), ..pattern }
        }
    })
}

/// Each period starts as the current reaches zero, so the on time is fixed and the frequency moves.
pub(super) fn critical(specification: &Specification) -> Result<Operation> {
    if specification.load()?.is_some_and(|load| load.watts_at(1.0) == 0.0) {
        return Err(Error::input(Field::Load, "without a load, critical conduction has no frequency"));
    }
    over_the_line(specification, |levels @ [on_v, off_v], mean_v_s| {
        let period_s = 2.0 * mean_v_s * (1.0 / on_v + 1.0 / off_v);
        Pattern::continuous(levels, 1.0 / period_s, Mode::Discontinuous)
    })
}
