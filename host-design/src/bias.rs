//! The DC field in the ferrite, from what a designer knows of the winding and the core.

use crate::error::{not_negative, positive};
use crate::{Error, Result};
use cahr_core::materials;

const MU_0_H_PER_M: f64 = 4e-7 * std::f64::consts::PI;

/// Several times the path of the largest cores. A larger number is in another unit.
const MAX_PATH_M: f64 = 5.0;

/// What sets the DC field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bias {
    /// The field itself.
    Field {
        /// The field in the ferrite.
        a_per_m: f64,
    },
    /// A mean flux density, of which the field is B / µ.
    Flux {
        /// The mean flux density.
        mean_t: f64,
    },
    /// A DC current in a winding.
    Current {
        /// The mean current.
        current_a: f64,
        /// The turns that carry it.
        turns: f64,
        /// The path that its flux takes.
        circuit: Circuit,
    },
}

/// A magnetic circuit. A gap takes most of N·I, and only the rest is field in the ferrite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Circuit {
    /// H = N·I / (l + µr·g). This leaves out fringing, which makes a long gap act shorter.
    Lengths {
        /// The effective path length l.
        path_m: f64,
        /// The total gap g, or zero.
        gap_m: f64,
    },
    /// H = A_L·N·I / (µ·A). This includes fringing.
    InductanceFactor {
        /// A_L, the inductance over the square of the turns.
        henries: f64,
        /// The effective area A.
        area_m2: f64,
    },
}

impl Bias {
    /// No bias.
    pub const ZERO: Self = Self::Field { a_per_m: 0.0 };

    /// The field in a ferrite of this relative permeability, and the permeability if the field depends on it.
    pub fn field_a_per_m(self, permeability: Option<f64>) -> Result<(f64, Option<f64>)> {
        let relative = || positive("permeability", permeability.ok_or(Error::NeedsPermeability)?);
        match self {
            Self::Field { a_per_m } => Ok((a_per_m, None)),
            Self::Flux { mean_t: 0.0 } | Self::Current { current_a: 0.0, .. } => Ok((0.0, None)),
            Self::Flux { mean_t } => Ok((mean_t / (MU_0_H_PER_M * relative()?), permeability)),
            Self::Current { current_a, turns, circuit } => {
                let ampere_turns = current_a * positive("number of turns", turns)?;
                match circuit {
                    Circuit::Lengths { path_m, gap_m } => {
                        at_most("path length", positive("path length", path_m)?, MAX_PATH_M)?;
                        at_most("gap", not_negative("gap", gap_m)?, path_m)?;
                        if gap_m == 0.0 {
                            return Ok((ampere_turns / path_m, None));
                        }
                        Ok((ampere_turns / (path_m + relative()? * gap_m), permeability))
                    }
                    Circuit::InductanceFactor { henries, area_m2 } => {
                        let flux_wb = positive("inductance factor", henries)? * ampere_turns;
                        Self::Flux { mean_t: flux_wb / positive("area", area_m2)? }.field_a_per_m(permeability)
                    }
                }
            }
        }
    }
}

/// Millimetres taken for metres would make the bias vanish, and so give a plausible loss.
fn at_most(name: &str, length_m: f64, max_m: f64) -> Result<()> {
    if length_m > max_m {
        return Err(Error::Input(format!(
            "the {name} is {length_m} m, but can be at most {max_m} m; it looks like mm"
        )));
    }
    Ok(())
}

/// The names of the built-in materials that were measured under DC bias.
pub fn materials_with_data() -> Vec<&'static str> {
    let has_data = |material: &&materials::Material| material.load().is_ok_and(|model| model.info().bias.is_some());
    materials::ALL.iter().filter(has_data).map(|material| material.name).collect()
}
