//! One record's loss, bias and loop, with the checks that it is fit to be trained on.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use cahr_io::listing::Conditions;

use super::fold::Fold;
use super::periods::Periods;
use super::record::Record;
use crate::capture::signal::{mean, swing};
use crate::error::{Error, Result};
use crate::field::Field;
use crate::units::Unit;

const VACUUM_H_PER_M: f64 = 4e-7 * PI;
/// The skew whose effect on the loss is reported.
const SKEW_S: f64 = 1e-9;
/// A delay beyond this share of a period is a slip of units.
const MAX_DELAY_SHARE: f64 = 0.25;
/// Outside these, a number was given in the wrong unit.
const TEMPERATURES_C: RangeInclusive<f64> = -200.0..=250.0;
const PEAKS_T: RangeInclusive<f64> = 1e-5..=2.5;
const PERMEABILITIES: RangeInclusive<f64> = 1.0..=1e6;
/// H follows B at least this closely even where the loss is five times the stored energy.
const MIN_CORRELATION: f64 = 0.2;
/// A scope's offset is a share of its range. A mean current below the first share of the amplitude is taken for it. So
/// is one below the second, the most that MagNet's unbiased records show with half again, if its field is weak too.
const OFFSET_SHARES: (f64, f64) = (0.05, 0.15);
const WEAK_FIELD_A_PER_M: f64 = 3.0;

/// What one record measured.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Measurement {
    /// The frequency.
    pub frequency_hz: f64,
    /// Half the swing of the flux density.
    pub peak_flux_t: f64,
    /// The core's temperature, as given.
    pub temperature_c: f64,
    /// The field of the DC current.
    pub bias_a_per_m: f64,
    /// The loss.
    pub loss_w_per_m3: f64,
    /// How far the loss would rise if the delay were one nanosecond more.
    pub skew_percent_per_ns: f64,
    /// The whole periods that were used.
    pub periods: usize,
    /// The mean voltage that was taken out.
    pub voltage_offset_v: f64,
    /// The part of the mean current that was taken out as the probe's.
    pub current_offset_a: f64,
    /// The mean period of B, in 1024 samples.
    #[serde(skip)]
    pub flux_t: Vec<f32>,
    /// The mean period of H, without the bias.
    #[serde(skip)]
    pub field_a_per_m: Vec<f32>,
}

/// The checked conditions of a record, as the factors that they give.
pub(super) struct Bench {
    temperature_c: f64,
    tesla_per_volt_second: f64,
    field_per_ampere: f64,
    delay_s: f64,
    current_offset_a: Option<f64>,
    frequency_hz: Option<f64>,
}

impl Bench {
    pub(super) fn new(conditions: &Conditions) -> Result<Self> {
        let given = |field: Field, value: Option<f64>| {
            let missing = || format!("{field} is needed, or a column for it in the list");
            value.ok_or_else(|| Error::Input(Some(field), missing()))
        };
        let size = |field: Field, value: Option<f64>| positive(field.noun(), given(field, value)?);
        let turns = size(Field::Turns, conditions.turns)?;
        let secondary_turns = size(Field::SecondaryTurns, conditions.secondary_turns.or(Some(turns)))?;
        conditions.shunt_ohm.map(|ohm| positive("shunt's resistance", ohm)).transpose()?;
        let temperature_c = given(Field::Temperature, conditions.temperature_c)?;
        if [conditions.delay_s, conditions.current_offset_a].iter().flatten().any(|value| !value.is_finite()) {
            return Err(Error::Input(None, "the delay and the current's offset must be finite".into()));
        }
        Ok(Self {
            temperature_c: within("temperature", Unit::Celsius, temperature_c, TEMPERATURES_C, "it is in °C")?,
            tesla_per_volt_second: 1.0 / (secondary_turns * size(Field::Area, conditions.area_m2)?),
            field_per_ampere: turns / size(Field::PathLength, conditions.path_length_m)?,
            delay_s: conditions.delay_s.unwrap_or(0.0),
            current_offset_a: conditions.current_offset_a,
            frequency_hz: conditions.frequency_hz.map(|hz| positive("frequency", hz)).transpose()?,
        })
    }

    pub(super) fn measure(&self, Record { voltage, current }: &Record) -> Result<Measurement> {
        let periods = Periods::find(voltage, current, self.frequency_hz)?;
        let most_s = MAX_DELAY_SHARE * periods.period_s;
        within("delay", Unit::Second, self.delay_s, -most_s..=most_s, "check its unit")?;
        let (time_s, volts) = (periods.of(&voltage.time_s), periods.of(&voltage.values));
        let amperes = periods.aligned(voltage, current, self.delay_s);
        let fold = Fold::new(&periods, time_s, volts, &amperes)?;

        let correlation = periods.correlation(&periods.integral(&voltage.time_s, volts), &amperes);
        if correlation <= -MIN_CORRELATION {
            let cause = "reversed polarity: H falls as B rises; turn one probe round, or check which column is which";
            return Err(Error::Input(None, cause.into()));
        } else if correlation.is_nan() || correlation < MIN_CORRELATION {
            return Err(Error::Input(None, "the current does not follow the flux, so it is not this core's".into()));
        }
        let loss_of =
            |amperes: &[f64]| periods.covariance(volts, amperes) * self.tesla_per_volt_second * self.field_per_ampere;
        let loss_w_per_m3 = loss_of(&amperes);
        let [earlier, later] =
            [-SKEW_S, SKEW_S].map(|skew_s| loss_of(&periods.aligned(voltage, current, self.delay_s + skew_s)));
        if loss_w_per_m3 <= 0.0 {
            let loss = Unit::WattPerCubicMetre.format(loss_w_per_m3);
            return Err(Error::Input(
                None,
                format!("negative loss: {loss}; the delay between the probes needs correcting"),
            ));
        }

        let peak_flux_t = 0.5 * swing(&fold.flux_v_s) * self.tesla_per_volt_second;
        within("peak flux density", Unit::Tesla, peak_flux_t, PEAKS_T, "check the area, the turns and the probe")?;
        let amplitude_a = 0.5 * swing(&fold.amperes);
        let permeability = peak_flux_t / (VACUUM_H_PER_M * amplitude_a * self.field_per_ampere);
        within("permeability", Unit::Plain, permeability, PERMEABILITIES, "check the path length and the shunt")?;
        let mean_a = periods.mean(&amperes);
        let current_offset_a = self.current_offset_a.unwrap_or_else(|| {
            let weak_a = WEAK_FIELD_A_PER_M / self.field_per_ampere;
            if mean_a.abs() <= weak_a.clamp(OFFSET_SHARES.0 * amplitude_a, OFFSET_SHARES.1 * amplitude_a) {
                mean_a
            } else {
                0.0
            }
        });
        Ok(Measurement {
            frequency_hz: 1.0 / periods.period_s,
            peak_flux_t,
            temperature_c: self.temperature_c,
            bias_a_per_m: (mean_a - current_offset_a) * self.field_per_ampere,
            loss_w_per_m3,
            skew_percent_per_ns: 50.0 * (later - earlier) / loss_w_per_m3,
            periods: periods.count(),
            voltage_offset_v: periods.mean(volts),
            current_offset_a,
            flux_t: centred(&fold.flux_v_s, self.tesla_per_volt_second),
            field_a_per_m: centred(&fold.amperes, self.field_per_ampere),
        })
    }
}

fn positive(name: &str, value: f64) -> Result<f64> {
    let refusal = || Error::Input(None, format!("the {name} must be above zero, not {value}"));
    (value > 0.0 && value.is_finite()).then_some(value).ok_or_else(refusal)
}

fn within(name: &str, unit: Unit, value: f64, range: RangeInclusive<f64>, advice: &str) -> Result<f64> {
    let [shown, low, high] = [value, *range.start(), *range.end()].map(|value| unit.format(value));
    let outside = || Error::Input(None, format!("the {name} is {shown}, outside {low} to {high}; {advice}"));
    range.contains(&value).then_some(value).ok_or_else(outside)
}

fn centred(values: &[f64], factor: f64) -> Vec<f32> {
    let mean = mean(values);
    values.iter().map(|value| ((value - mean) * factor) as f32).collect()
}
