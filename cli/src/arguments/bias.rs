//! The ways to give a DC bias.

use super::{first, needed, number, unused, values};
use crate::failure::Result;
use cahr_design::sweep::{Axis, Variable};
use cahr_design::{Bias, Circuit, Unit};

#[derive(clap::Args)]
#[command(next_help_heading = "DC bias")]
pub struct BiasArguments {
    /// DC field in the ferrite [default: 0, or what a converter's circuit fixes]
    #[arg(long, value_name = "A_PER_M", value_parser = values(Variable::Bias), allow_hyphen_values = true)]
    pub bias: Option<Axis>,
    /// Mean current in the winding of --turns, with one of the next three options
    #[arg(long, value_name = "AMPS", value_parser = values(Variable::Current), allow_hyphen_values = true)]
    #[arg(conflicts_with = "bias")]
    pub dc_current: Option<Axis>,
    /// Inductance of that winding, with --area
    #[arg(long, value_name = "HENRIES", value_parser = number(Unit::Henry), group = "circuit")]
    inductance: Option<f64>,
    /// Inductance factor A_L, with --area
    #[arg(long, value_name = "HENRIES", value_parser = number(Unit::Henry), group = "circuit")]
    inductance_factor: Option<f64>,
    /// Effective magnetic path length, such as 54mm
    #[arg(long, value_name = "LENGTH", value_parser = number(Unit::Metre), group = "circuit")]
    path_length: Option<f64>,
    /// Total air gap in that path [default: none]
    #[arg(long, value_name = "LENGTH", value_parser = number(Unit::Metre))]
    gap: Option<f64>,
    /// Relative permeability for working out the bias [default: the material's]
    #[arg(long, value_name = "MU_R", value_parser = number(Unit::Plain))]
    pub permeability: Option<f64>,
}

impl BiasArguments {
    pub fn bias(&self, turns: Option<f64>, area_m2: Option<f64>) -> Result<Option<Bias>> {
        unused(&[("--gap", self.gap.is_some() && self.path_length.is_none())], "needs --path-length")?;
        let Some(current_a) = first(self.dc_current.as_ref()) else {
            let circuit = [
                ("--inductance", self.inductance.is_some()),
                ("--inductance-factor", self.inductance_factor.is_some()),
                ("--path-length", self.path_length.is_some()),
            ];
            unused(&circuit, "needs --dc-current")?;
            return Ok(first(self.bias.as_ref()).map(|a_per_m| Bias::Field { a_per_m }));
        };
        let turns = needed(turns, "--turns", "--dc-current")?;
        let circuit = match self.inductance_factor.or(self.inductance.map(|henries| henries / (turns * turns))) {
            Some(henries) => {
                Circuit::InductanceFactor { henries, area_m2: needed(area_m2, "--area", "an inductance")? }
            }
            None => {
                let choices = "--inductance, --inductance-factor, or --path-length with any --gap";
                Circuit::Lengths {
                    path_m: needed(self.path_length, choices, "--dc-current")?,
                    gap_m: self.gap.unwrap_or(0.0),
                }
            }
        };
        Ok(Some(Bias::Current { current_a, turns, circuit }))
    }
}
