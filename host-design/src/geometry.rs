//! The turns and the size of a core, from the catalogue or from numbers, checked against each other.

use crate::cores::StandardCore;
use crate::error::{Error, Result};
use crate::field::Field;
use crate::inputs::{Inputs, within};
use cahr_core::controller::{Winding, geometry};
use cahr_core::range::Interval;

/// The effective volume is the area times the path. Data sheets round each, but not by this factor.
const VOLUME_SLACK: f64 = 2.0;

/// What is known of a wound core.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Geometry {
    pub turns: Option<f64>,
    pub area_m2: Option<f64>,
    pub volume_m3: Option<f64>,
    pub core: Option<&'static StandardCore>,
}

impl Geometry {
    pub fn read(inputs: &Inputs, core: Option<&'static StandardCore>) -> Result<Self> {
        let turns = inputs.number(Field::Turns)?;
        if let Some(StandardCore { area_m2, volume_m3, .. }) = core {
            for size in [Field::Area, Field::Volume, Field::PathLength] {
                inputs.one_of(&[Field::Core, size])?;
            }
            let stack = inputs.number(Field::Stack)?.unwrap_or(1.0);
            return Ok(Self { turns, area_m2: Some(stack * area_m2), volume_m3: Some(stack * volume_m3), core });
        }
        let (area_m2, volume_m3) = (inputs.number(Field::Area)?, inputs.number(Field::Volume)?);
        if let Some((area_m2, volume_m3)) = area_m2.zip(volume_m3) {
            within(Field::Volume, volume_m3, geometry::volume_m3(area_m2 as f32), " for this area")?;
        }
        Ok(Self { turns, area_m2, volume_m3, core })
    }

    /// The effective path, which only some questions use.
    pub fn path_m(&self, inputs: &Inputs) -> Result<Option<f64>> {
        let Some(path_m) = inputs.number(Field::PathLength)? else {
            return Ok(self.core.map(|core| core.path_length_m));
        };
        if let Some(area_m2) = self.area_m2 {
            within(Field::PathLength, path_m, geometry::path_m(area_m2 as f32), " for this area")?;
        }
        if let Some(implied_m) = self.volume_m3.zip(self.area_m2).map(|(volume_m3, area_m2)| volume_m3 / area_m2) {
            let valid = Interval::new((implied_m / VOLUME_SLACK) as f32, (implied_m * VOLUME_SLACK) as f32);
            within(Field::PathLength, path_m, valid, " for this area and volume")?;
        }
        Ok(Some(path_m))
    }

    pub fn needed_turns(&self, user: &str) -> Result<f64> {
        self.turns.ok_or_else(|| Error::usage(Field::Turns, format!("{user} needs --turns")))
    }

    pub fn needed_area_m2(&self, user: &str) -> Result<f64> {
        self.area_m2.ok_or_else(|| Error::usage(Field::Area, format!("{user} needs --core or --area")))
    }

    pub fn needed_volume_m3(&self, user: &str) -> Result<f64> {
        self.volume_m3.ok_or_else(|| Error::usage(Field::Volume, format!("{user} needs --core or --volume")))
    }

    /// The turns times the area, which turns volt-seconds into flux density.
    pub fn turns_area_m2(&self, user: &str) -> Result<f64> {
        Ok(self.needed_turns(user)? * self.needed_area_m2(user)?)
    }

    pub fn winding(&self, user: &str) -> Result<Winding> {
        Ok(Winding::new(self.needed_turns(user)? as f32, self.needed_area_m2(user)? as f32)?)
    }
}
