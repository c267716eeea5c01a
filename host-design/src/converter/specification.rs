//! The fields that several converters read in the same way.

use crate::bias::Circuit;
use crate::error::{Error, Result};
use crate::field::Field;
use crate::geometry::Geometry;
use crate::inputs::Inputs;

/// What a converter is worked out from. A field that it leaves unread is refused.
pub(crate) struct Specification<'a> {
    pub inputs: &'a Inputs<'a>,
    pub geometry: &'a Geometry,
    /// The ferrite's relative permeability, for an inductance that follows from a gap.
    pub permeability: &'a dyn Fn() -> Option<f64>,
}

/// What the output draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Load {
    Current { amps: f64 },
    Power { watts: f64 },
}

impl Load {
    pub fn watts_at(self, volts: f64) -> f64 {
        match self {
            Self::Current { amps } => amps * volts,
            Self::Power { watts } => watts,
        }
    }
}

impl Specification<'_> {
    pub(super) fn needed(&self, field: Field) -> Result<f64> {
        self.inputs.needed(field, "this converter")
    }

    pub(super) fn turns(&self) -> Result<f64> {
        self.geometry.needed_turns("--converter")
    }

    /// The primary's turns over another winding's, given as those turns or as the ratio.
    pub(super) fn ratio(&self, turns: Field, ratio: Field) -> Result<Option<f64>> {
        self.inputs.one_of(&[turns, ratio])?;
        match self.inputs.number(turns)? {
            Some(other_turns) => Ok(Some(self.turns()? / other_turns)),
            None => self.inputs.number(ratio),
        }
    }

    /// The primary's turns over the secondary's, which `user` cannot do without.
    pub(super) fn turns_ratio(&self, user: Field) -> Result<f64> {
        let missing =
            || Error::usage(Field::SecondaryTurns, format!("{user} needs --secondary-turns or --turns-ratio"));
        self.ratio(Field::SecondaryTurns, Field::TurnsRatio)?.ok_or_else(missing)
    }

    /// For an inductor beside a transformer, whose own turns say nothing of the ratio.
    pub(super) fn require_no_secondary_turns(&self) -> Result<()> {
        let message = "--turns is the inductor's here, so give the transformer's --turns-ratio";
        if self.inputs.has(Field::SecondaryTurns) { Err(Error::usage(Field::SecondaryTurns, message)) } else { Ok(()) }
    }

    /// The output voltage as the primary sees it.
    pub(super) fn reflected_v(&self) -> Result<Option<f64>> {
        self.inputs.number(Field::Vout)?.map(|volts| Ok(volts * self.turns_ratio(Field::Vout)?)).transpose()
    }

    pub(super) fn needed_reflected_v(&self) -> Result<f64> {
        Ok(self.needed(Field::Vout)? * self.turns_ratio(Field::Vout)?)
    }

    pub(super) fn load(&self) -> Result<Option<Load>> {
        self.inputs.one_of(&[Field::Load, Field::Power])?;
        let current = self.inputs.number(Field::Load)?.map(|amps| Load::Current { amps });
        Ok(current.or(self.inputs.number(Field::Power)?.map(|watts| Load::Power { watts })))
    }

    /// The load as the primary sees it.
    pub(super) fn reflected_load(&self) -> Result<Option<Load>> {
        Ok(match self.load()? {
            Some(Load::Current { amps }) => Some(Load::Current { amps: amps / self.turns_ratio(Field::Load)? }),
            other => other,
        })
    }

    pub(super) fn missing_load() -> Error {
        Error::usage(Field::Load, "this converter needs --load or --power")
    }

    /// The inductance of the winding.
    pub(super) fn inductance_h(&self) -> Result<f64> {
        Circuit::read(self.inputs, self.geometry, "this converter")?.inductance_h(self.geometry, self.permeability)
    }
}

/// Where `excess` falls through zero between `low` and `high`, by halving until `f64` can tell no more.
pub(super) fn root(mut low: f64, mut high: f64, excess: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = 0.5 * (low + high);
        *(if excess(middle) > 0.0 { &mut low } else { &mut high }) = middle;
    }
    high
}
