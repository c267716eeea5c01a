//! The delay between the two probes, from a record of a resistor.

use cahr_io::listing::Conditions;

use super::periods::Periods;
use super::record::{Input, Record};
use crate::capture::signal::mean;
use crate::error::{Error, Result};
use crate::units::Unit;

/// Newton's method doubles its digits with each of these.
const STEPS: usize = 8;
/// A current that lags by more than this share of a period flows in an inductor. No probe is that slow.
const MAX_DELAY_SHARE: f64 = 0.1;
/// How closely a resistor's current follows its voltage, noise and ringing included.
const MIN_CORRELATION: f64 = 0.95;

/// How much later the current reaches the scope than the voltage, in seconds, from a record of a resistor.
///
/// A resistor stores no energy, so the right delay is the one that leaves no current in phase with the voltage's integral.
pub(super) fn find_delay(resistor: &Input, conditions: &Conditions) -> Result<f64> {
    let named = |error| match error {
        Error::Input(None, cause) => Error::Input(None, format!("{}: {cause}", resistor.name())),
        other => other,
    };
    let mut record = Record::read(resistor, conditions).map_err(named)?;
    // Unlike a winding, a resistor can hold a mean voltage.
    let mean_v = mean(&record.voltage.values);
    record.voltage.values.iter_mut().for_each(|value| *value -= mean_v);
    let periods = Periods::find(&record.voltage, &record.current, None).map_err(named)?;
    let volts = periods.of(&record.voltage.values);
    let flux = periods.integral(&record.voltage.time_s, volts);
    let limit_s = MAX_DELAY_SHARE * periods.period_s;
    let (mut delay_s, mut correlation) = (0.0, 0.0);
    for _ in 0..STEPS {
        let amperes = periods.aligned(&record.voltage, &record.current, delay_s);
        correlation = periods.correlation(volts, &amperes).abs();
        delay_s += periods.covariance(&flux, &amperes) / periods.covariance(volts, &amperes);
        if delay_s.is_nan() || delay_s.abs() > limit_s {
            break;
        }
    }
    if delay_s.abs() <= limit_s && correlation >= MIN_CORRELATION {
        return Ok(delay_s);
    }
    let limit = Unit::Second.format(limit_s);
    Err(named(Error::Input(
        None,
        format!("this is not a resistor: no delay up to {limit} makes the current follow the voltage"),
    )))
}
