//! A core with its winding, and the DC field that a current in that winding sets up.

use super::geometry;
use super::winding::Winding;
use crate::error::{Error, Quantity};
use crate::interval::{Interval, finite};
use crate::magnetisation::Magnetisation;

/// The effective permeabilities that an inductance may imply: from below air's to above any ferrite's. An inductance
/// outside them is in µH or mH.
const EFFECTIVE_PERMEABILITY: Interval = Interval::new(0.5, 5e4);

/// What ties the DC flux to the current.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Circuit {
    Gap { gap_m: f32 },
    Inductance { inductance_h: f32 },
}

/// A wound core.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Core {
    pub(super) winding: Winding,
    pub(super) volume_m3: f32,
    turns: f32,
    area_m2: f32,
    circuit: Circuit,
}

impl Core {
    /// Takes the turns of the winding whose voltage is known, and the data sheet's effective area and volume.
    ///
    /// They must lie within the limits in [`geometry`], which catch a size given in mm², mm³ or cm³. The core has no
    /// gap until it is given one or an inductance, which matters only for the bias of a current.
    pub fn new(turns: f32, area_m2: f32, volume_m3: f32) -> Result<Self, Error> {
        let winding = Winding::new(turns, area_m2)?;
        geometry::volume_m3(area_m2).require(Quantity::Volume, volume_m3)?;
        Ok(Self { winding, volume_m3, turns, area_m2, circuit: Circuit::Gap { gap_m: 0.0 } })
    }

    /// The same core, gapped so that the winding has this inductance. Unlike a gap's length, it includes fringing.
    pub fn with_inductance(self, inductance_h: f32) -> Result<Self, Error> {
        let in_air_h = Magnetisation::MU_0 * self.turns * self.turns * self.area_m2 / self.path_m();
        let Interval { min, max } = EFFECTIVE_PERMEABILITY;
        Interval::new(min * in_air_h, max * in_air_h).require(Quantity::Inductance, inductance_h)?;
        Ok(Self { circuit: Circuit::Inductance { inductance_h }, ..self })
    }

    /// The same core with this total length of gap in its path.
    pub fn with_gap(self, gap_m: f32) -> Result<Self, Error> {
        Interval::new(0.0, self.path_m()).require(Quantity::Gap, gap_m)?;
        Ok(Self { circuit: Circuit::Gap { gap_m }, ..self })
    }

    fn path_m(&self) -> f32 {
        self.volume_m3 / self.area_m2
    }

    /// The DC field in the ferrite for a mean current in the winding. A current that saturates the core is refused.
    pub fn bias_a_per_m(&self, current_a: f32, curve: Magnetisation) -> Result<f32, Error> {
        finite(Quantity::Current, current_a)?;
        match self.circuit {
            Circuit::Gap { gap_m } => Ok(curve.field_beside_gap_a_per_m(self.turns * current_a, self.path_m(), gap_m)),
            Circuit::Inductance { inductance_h } => {
                let flux_t = inductance_h * current_a / (self.turns * self.area_m2);
                curve.require_unsaturated(flux_t.abs())?;
                Ok(curve.field_a_per_m(flux_t))
            }
        }
    }
}
