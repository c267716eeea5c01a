//! The winding voltage of common converters, with ideal switches.

use crate::error::positive;
use crate::units::significant;
use crate::{Error, Result};
use std::fmt;

/// A duty this close to the continuous one, relatively, is that duty rounded or corrected for voltage drops.
const DUTY_TOLERANCE: f64 = 0.03;

/// A converter's circuit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topology {
    /// The inductor of a buck converter.
    Buck,
    /// The inductor of a boost converter.
    Boost,
    /// The primary of a flyback transformer. The output voltage is the reflected one.
    Flyback,
    /// The primary of a forward transformer.
    Forward {
        /// The primary's turns over the reset winding's. One for a two-switch converter.
        reset_ratio: f64,
    },
    /// The primary of a full-bridge transformer. The duty is that of each polarity, and 0.5 unless given.
    FullBridge,
    /// A dual active bridge whose series inductance is shared evenly by the two sides, so that the core sees the mean
    /// of the two bridges' voltages. The output voltage is the reflected one, and equals the input unless given.
    DualActiveBridge {
        /// How far the second bridge lags the first.
        phase_shift_deg: f64,
    },
}

impl Topology {
    /// Its name for people.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Buck => "buck converter",
            Self::Boost => "boost converter",
            Self::Flyback => "flyback converter",
            Self::Forward { .. } => "forward converter",
            Self::FullBridge => "full bridge",
            Self::DualActiveBridge { .. } => "dual active bridge",
        }
    }
}

/// A converter's operating point.
///
/// A buck, boost or flyback conducts continuously given the output voltage or the duty. Given both, it conducts
/// discontinuously if the duty is below the continuous one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Converter {
    /// The circuit.
    pub topology: Topology,
    /// The input voltage.
    pub input_v: f64,
    /// The output voltage, referred to the primary.
    pub output_v: Option<f64>,
    /// The share of the period for which the switch is on.
    pub duty: Option<f64>,
}

/// How the flux lies about zero, which decides the DC bias.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The current never stops, and the load sets its mean.
    Continuous,
    /// The flux starts each period from zero.
    Discontinuous,
    /// The flux swings evenly about zero.
    Symmetric,
}

/// One period of a converter's winding voltage.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// Each level as (share of the period, volts).
    pub levels: Vec<(f64, f64)>,
    /// How the flux lies about zero.
    pub mode: Mode,
}

impl Pattern {
    fn new(levels: &[(f64, f64)], mode: Mode) -> Self {
        Self { levels: levels.iter().copied().filter(|&(share, _)| share > 1e-9).collect(), mode }
    }

    /// A rise from zero flux, a fall back to it, and a pause.
    fn discontinuous(duty: f64, on_v: f64, off_v: f64) -> Self {
        let fall = duty * on_v / off_v;
        Self::new(&[(duty, on_v), (fall, -off_v), (1.0 - duty - fall, 0.0)], Mode::Discontinuous)
    }

    /// The mean of the integral of the voltage from the start of the period, in volt-periods.
    pub(crate) fn mean_integral(&self) -> f64 {
        let step = |(mean, level), &(share, volts): &(f64, f64)| {
            (mean + share * (level + 0.5 * share * volts), level + share * volts)
        };
        self.levels.iter().fold((0.0, 0.0), step).0
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level =
            |&(share, volts): &(f64, f64)| format!("{} V for {} %", significant(volts), significant(share * 100.0));
        f.write_str(&self.levels.iter().map(level).collect::<Vec<_>>().join(", "))?;
        f.write_str(match self.mode {
            Mode::Continuous => " (continuous)",
            Mode::Discontinuous => " (discontinuous)",
            Mode::Symmetric => "",
        })
    }
}

impl Converter {
    /// The winding voltage over one period.
    pub fn pattern(self) -> Result<Pattern> {
        let input_v = positive("input voltage", self.input_v)?;
        let output_v = self.output_v.map(|volts| positive("output voltage", volts)).transpose()?;
        let unused = |given: Option<f64>, name: &str| match given {
            Some(_) => Err(Error::Input(format!("the {name} does not set this converter's flux, so leave it out"))),
            None => Ok(()),
        };
        match self.topology {
            Topology::Buck => self.inductor(output_v, |duty| input_v * duty, |out_v| (input_v - out_v, out_v)),
            Topology::Boost => {
                self.inductor(output_v, |duty| input_v / (1.0 - duty), |out_v| (input_v, out_v - input_v))
            }
            Topology::Flyback => {
                self.inductor(output_v, |duty| input_v * duty / (1.0 - duty), |out_v| (input_v, out_v))
            }
            Topology::Forward { reset_ratio } => {
                unused(output_v, "output voltage")?;
                let reset_v = input_v * positive("reset winding's turns ratio", reset_ratio)?;
                let duty = self.duty.ok_or_else(|| Error::Input("a forward converter needs a duty".into()))?;
                let duty = duty_up_to(duty, reset_v / (input_v + reset_v), "for the core to reset")?;
                Ok(Pattern::discontinuous(duty, input_v, reset_v))
            }
            Topology::FullBridge => {
                unused(output_v, "output voltage")?;
                let on = duty_up_to(self.duty.unwrap_or(0.5), 0.5, "since it is that of each polarity")?;
                Ok(Pattern::new(&[(on, input_v), (0.5 - on, 0.0), (on, -input_v), (0.5 - on, 0.0)], Mode::Symmetric))
            }
            Topology::DualActiveBridge { phase_shift_deg } => {
                unused(self.duty, "duty")?;
                if !(0.0..180.0).contains(&phase_shift_deg.abs()) {
                    return Err(Error::Input(format!(
                        "the phase shift is {phase_shift_deg}°, but must be within ±180°"
                    )));
                }
                let (lag, output_v) = (phase_shift_deg.abs() / 360.0, output_v.unwrap_or(input_v));
                let (opposed_v, agreed_v) = (0.5 * (input_v - output_v), 0.5 * (input_v + output_v));
                let levels = [(lag, opposed_v), (0.5 - lag, agreed_v), (lag, -opposed_v), (0.5 - lag, -agreed_v)];
                Ok(Pattern::new(&levels, Mode::Symmetric))
            }
        }
    }

    /// `output_at` gives the output voltage of a continuous duty, and `levels` the magnitudes of the winding voltage
    /// with the switch on and off.
    fn inductor(
        self,
        output_v: Option<f64>,
        output_at: impl Fn(f64) -> f64,
        levels: impl Fn(f64) -> (f64, f64),
    ) -> Result<Pattern> {
        if let Some(duty) = self.duty.filter(|&duty| !(duty > 0.0 && duty < 1.0)) {
            return Err(Error::Input(format!("the duty is {duty}, but must be between 0 and 1")));
        }
        let output_v = output_v.or(self.duty.map(output_at));
        let output_v =
            output_v.ok_or_else(|| Error::Input("this converter needs an output voltage or a duty".into()))?;
        let (on_v, off_v) = levels(output_v);
        if on_v <= 0.0 || off_v <= 0.0 {
            return Err(Error::Input(format!("this converter cannot turn {} V into {output_v} V", self.input_v)));
        }
        let full = off_v / (on_v + off_v);
        match self.duty {
            Some(duty) if duty < full * (1.0 - DUTY_TOLERANCE) => Ok(Pattern::discontinuous(duty, on_v, off_v)),
            Some(duty) if duty > full * (1.0 + DUTY_TOLERANCE) => Err(Error::Input(format!(
                "the duty is {duty}, but these voltages allow at most {}; for continuous conduction give the output \
                 voltage or the duty, not both",
                significant(full)
            ))),
            _ => Ok(Pattern::new(&[(full, on_v), (1.0 - full, -off_v)], Mode::Continuous)),
        }
    }
}

fn duty_up_to(duty: f64, max: f64, reason: &str) -> Result<f64> {
    if positive("duty", duty)? > max {
        return Err(Error::Input(format!("the duty is {duty}, but must be at most {} {reason}", significant(max))));
    }
    Ok(duty)
}
