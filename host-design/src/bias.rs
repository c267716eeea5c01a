//! The DC field in the ferrite, from what a designer knows of the winding and the core.

use crate::error::{Error, Result};
use crate::field::Field;
use crate::geometry::Geometry;
use crate::inputs::{Inputs, within};
use crate::units::Unit;
use cahr_core::Magnetisation;
use cahr_core::range::Interval;

pub(crate) const MU_0_H_PER_M: f64 = 4e-7 * std::f64::consts::PI;

/// A gap longer than this share of the path is a slip of units. Real ones stay below half of it.
const LONGEST_GAP_SHARE: f64 = 0.2;

/// What sets the DC field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bias {
    /// The field in the ferrite.
    Field { a_per_m: f64 },
    /// A mean flux density.
    Flux { mean_t: f64 },
    /// N·I across the ferrite's path and a gap, which takes most of it.
    Gapped { ampere_turns: f64, path_m: f64, gap_m: f64 },
}

/// A bias in a material at one temperature.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Dc {
    pub field_a_per_m: f32,
    /// The flux density, where the circuit fixes it.
    pub flux_t: Option<f32>,
    /// That over the field and µ₀.
    pub permeability: Option<f32>,
}

/// The path that a winding's flux takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Circuit {
    /// The effective path and the total gap. This leaves out fringing, which makes a long gap act shorter.
    Lengths { path_m: f64, gap_m: f64 },
    /// A_L, the inductance over the square of the turns. This includes fringing.
    InductanceFactor { henries: f64 },
}

impl Circuit {
    /// The circuit, which `user` cannot do without.
    pub fn read(inputs: &Inputs, geometry: &Geometry, user: &str) -> Result<Self> {
        let path_m = geometry.path_m(inputs)?;
        match inputs.one_of(&[Field::Inductance, Field::InductanceFactor, Field::Gap])? {
            Some(Field::Inductance) => {
                let turns = geometry.needed_turns("--inductance")?;
                Ok(Self::InductanceFactor { henries: inputs.needed(Field::Inductance, user)? / (turns * turns) })
            }
            Some(Field::InductanceFactor) => {
                Ok(Self::InductanceFactor { henries: inputs.needed(Field::InductanceFactor, user)? })
            }
            _ => {
                let choices = "--inductance, --inductance-factor, or --core or --path-length with any --gap";
                let path_m =
                    path_m.ok_or_else(|| Error::usage(Field::Inductance, format!("{user} needs {choices}")))?;
                let gap_m = inputs.number(Field::Gap)?.unwrap_or(0.0);
                within(Field::Gap, gap_m, Interval::new(0.0, (LONGEST_GAP_SHARE * path_m) as f32), " for this path")?;
                Ok(Self::Lengths { path_m, gap_m })
            }
        }
    }

    /// The inductance of the winding.
    pub fn inductance_h(self, geometry: &Geometry, permeability: &dyn Fn() -> Option<f64>) -> Result<f64> {
        let factor_h = match self {
            Self::InductanceFactor { henries } => henries,
            Self::Lengths { path_m, gap_m } => {
                let as_air_m = gap_m + path_m / permeability().ok_or(Error::NeedsPermeability)?;
                MU_0_H_PER_M * geometry.needed_area_m2("an inductance")? / as_air_m
            }
        };
        Ok(factor_h * geometry.needed_turns("an inductance")?.powi(2))
    }

    /// The bias of a DC current.
    pub fn bias(self, ampere_turns: f64, geometry: &Geometry) -> Result<Bias> {
        Ok(match self {
            Self::Lengths { path_m, gap_m: 0.0 } => Bias::Field { a_per_m: ampere_turns / path_m },
            Self::Lengths { path_m, gap_m } => Bias::Gapped { ampere_turns, path_m, gap_m },
            Self::InductanceFactor { henries } => {
                Bias::Flux { mean_t: henries * ampere_turns / geometry.needed_area_m2("an inductance")? }
            }
        })
    }
}

/// Refuses an inductance that a catalogue core does not reach at these turns even without a gap, or that air would exceed.
pub(crate) fn require_reachable(
    inputs: &Inputs,
    geometry: &Geometry,
    permeability: &dyn Fn() -> Option<f64>,
) -> Result<()> {
    /// Data sheets allow an ungapped core's inductance this far above the nominal one.
    const TOLERANCE: f64 = 1.3;
    let Some(field) = inputs.one_of(&[Field::Inductance, Field::InductanceFactor])? else { return Ok(()) };
    let (Some(core), Some(turns), Some(given_h)) = (geometry.core, geometry.turns, inputs.number(field)?) else {
        return Ok(());
    };
    let (per_given, whose) = if field == Field::Inductance {
        (1.0, format!("{turns} turns give"))
    } else {
        (turns * turns, "this core has".into())
    };
    let ungapped = Circuit::Lengths { path_m: core.path_length_m, gap_m: 0.0 };
    let refusal = |limit_h: f64, how: &str| {
        let [given, limit] = [given_h, limit_h / per_given].map(|at| Unit::Henry.format(at));
        Err(Error::Limit(field, format!("the {} is {given}, but {whose} about {limit} {how}", field.noun())))
    };
    match (ungapped.inductance_h(geometry, &|| Some(1.0)), ungapped.inductance_h(geometry, permeability)) {
        (Ok(least_h), _) if given_h * per_given < least_h => refusal(least_h, "even with air in place of the ferrite"),
        (_, Ok(most_h)) if given_h * per_given > TOLERANCE * most_h => refusal(most_h, "without any gap"),
        _ => Ok(()),
    }
}

/// N·I of `--dc-current`, if it was given.
pub(crate) fn ampere_turns(inputs: &Inputs, geometry: &Geometry) -> Result<Option<f64>> {
    let Some(current_a) = inputs.number(Field::DcCurrent)? else { return Ok(None) };
    let turns = inputs.number(Field::DcTurns)?.map_or_else(|| geometry.needed_turns("--dc-current"), Ok)?;
    Ok(Some(current_a * turns))
}

impl Bias {
    pub const ZERO: Self = Self::Field { a_per_m: 0.0 };

    /// The bias that the request gives, as a field or as a current.
    pub fn read(inputs: &Inputs, geometry: &Geometry) -> Result<Option<Self>> {
        inputs.one_of(&[Field::Bias, Field::DcCurrent])?;
        match ampere_turns(inputs, geometry)? {
            Some(ampere_turns) => {
                Circuit::read(inputs, geometry, "--dc-current")?.bias(ampere_turns, geometry).map(Some)
            }
            None => Ok(inputs.number(Field::Bias)?.map(|a_per_m| Self::Field { a_per_m })),
        }
    }

    /// The bias in a ferrite of a fixed relative permeability, or else on a DC curve.
    pub fn in_ferrite(self, curve: Option<Magnetisation>, permeability: Option<f64>) -> Result<Dc> {
        let (field_a_per_m, flux_t) = match (self, permeability, curve) {
            (Self::Field { a_per_m }, ..) => return Ok(Dc { field_a_per_m: a_per_m as f32, ..Dc::default() }),
            (Self::Flux { mean_t: 0.0 } | Self::Gapped { ampere_turns: 0.0, .. }, ..) => return Ok(Dc::default()),
            (Self::Flux { mean_t }, Some(relative), _) => (mean_t / (MU_0_H_PER_M * relative), mean_t),
            (Self::Flux { mean_t }, None, Some(curve)) => (curve.field_a_per_m(mean_t as f32).into(), mean_t),
            (Self::Gapped { ampere_turns, path_m, gap_m }, Some(relative), _) => {
                let field_a_per_m = ampere_turns / (path_m + relative * gap_m);
                (field_a_per_m, MU_0_H_PER_M * relative * field_a_per_m)
            }
            (Self::Gapped { ampere_turns, path_m, gap_m }, None, Some(curve)) => {
                let field_a_per_m = curve.field_beside_gap_a_per_m(ampere_turns as f32, path_m as f32, gap_m as f32);
                (field_a_per_m.into(), curve.flux_t(field_a_per_m).into())
            }
            (_, None, None) => return Err(Error::NeedsPermeability),
        };
        let permeability =
            Some((flux_t / (MU_0_H_PER_M * field_a_per_m)) as f32).filter(|relative| relative.is_finite());
        Ok(Dc { field_a_per_m: field_a_per_m as f32, flux_t: Some(flux_t as f32), permeability })
    }
}
