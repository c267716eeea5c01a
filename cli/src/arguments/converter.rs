//! The converter shorthands.

use super::{first, needed, number, unused, values};
use crate::failure::Result;
use cahr_design::sweep::{Axis, Variable};
use cahr_design::{Converter, Topology, Unit};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    Buck,
    Boost,
    Flyback,
    Forward,
    FullBridge,
    Dab,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Converter (with --frequency, --turns and --area)")]
pub struct ConverterArguments {
    /// The winding voltage of a converter's inductor or primary
    #[arg(long, value_name = "KIND", group = "waveform", ignore_case = true)]
    converter: Option<Kind>,
    /// Input voltage
    #[arg(long, value_name = "VOLTS", value_parser = number(Unit::Volt))]
    vin: Option<f64>,
    /// Output voltage
    #[arg(long, value_name = "VOLTS", value_parser = number(Unit::Volt))]
    vout: Option<f64>,
    /// On share of the period; with --vout, a duty below the continuous one is discontinuous
    #[arg(long, value_parser = values(Variable::Duty))]
    pub duty: Option<Axis>,
    /// Turns of the winding that has --vout (flyback, dab)
    #[arg(long, value_name = "N", value_parser = number(Unit::Plain))]
    secondary_turns: Option<f64>,
    /// Turns of the reset winding (forward) [default: as the primary]
    #[arg(long, value_name = "N", value_parser = number(Unit::Plain))]
    reset_turns: Option<f64>,
    /// Phase shift between the bridges (dab) [default: 0]
    #[arg(long, value_name = "DEGREES", value_parser = number(Unit::Degree), allow_hyphen_values = true)]
    phase_shift: Option<f64>,
}

impl ConverterArguments {
    pub fn converter(&self, turns: Option<f64>) -> Result<Option<Converter>> {
        let is = |kind| self.converter == Some(kind);
        let isolated_output = (is(Kind::Flyback) || is(Kind::Dab)) && self.vout.is_some();
        let stray = [
            ("--reset-turns goes with --converter forward", self.reset_turns.is_some() && !is(Kind::Forward)),
            ("--phase-shift goes with --converter dab", self.phase_shift.is_some() && !is(Kind::Dab)),
            (
                "--secondary-turns goes with the --vout of a flyback or dab",
                self.secondary_turns.is_some() && !isolated_output,
            ),
        ];
        unused(&stray, "only")?;
        let Some(kind) = self.converter else {
            let given =
                [("--vin", self.vin.is_some()), ("--vout", self.vout.is_some()), ("--duty", self.duty.is_some())];
            return unused(&given, "goes with --converter only").map(|()| None);
        };
        let turns = needed(turns, "--turns", "--converter")?;
        let topology = match kind {
            Kind::Buck => Topology::Buck,
            Kind::Boost => Topology::Boost,
            Kind::Flyback => Topology::Flyback,
            Kind::Forward => Topology::Forward { reset_ratio: turns / self.reset_turns.unwrap_or(turns) },
            Kind::FullBridge => Topology::FullBridge,
            Kind::Dab => Topology::DualActiveBridge { phase_shift_deg: self.phase_shift.unwrap_or(0.0) },
        };
        let output_turns =
            if isolated_output { needed(self.secondary_turns, "--secondary-turns", "--vout")? } else { turns };
        Ok(Some(Converter {
            topology,
            input_v: needed(self.vin, "--vin", "--converter")?,
            output_v: self.vout.map(|volts| volts * (turns / output_turns)),
            duty: first(self.duty.as_ref()),
        }))
    }
}
