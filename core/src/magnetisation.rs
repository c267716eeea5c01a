//! How DC flux density and DC field go together.

use crate::error::{Error, Quantity};
use crate::interval::Interval;
use crate::lanes::Lanes;

/// The permeability of free space, in T·m/A.
const MU_0: f32 = 4e-7 * core::f32::consts::PI;

/// A material's DC curve at one temperature: B = µH / √(1 + (µH / Bₛ)²).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Magnetisation {
    /// The relative initial permeability, µ over that of free space.
    pub permeability: f32,
    /// The saturation flux density Bₛ.
    pub saturation_t: f32,
}

impl Magnetisation {
    /// The permeability of free space, in T·m/A.
    pub const MU_0: f32 = MU_0;

    /// The DC flux density under a DC field.
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn flux_t(self, field_a_per_m: f32) -> f32 {
        // The limit keeps the square finite, and is far past where the result stops changing.
        let drive = (MU_0 * self.permeability * field_a_per_m / self.saturation_t).limit(1e6);
        self.saturation_t * drive / (1.0 + drive * drive).square_root()
    }

    /// The DC field for a DC flux density. At saturation and beyond, it is over a thousand times the unsaturated one.
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn field_a_per_m(self, flux_t: f32) -> f32 {
        let share = flux_t / self.saturation_t;
        flux_t / (MU_0 * self.permeability * (1.0 - share * share).greater(f32::EPSILON).square_root())
    }

    /// The DC field in a ferrite path that has a gap in series: the H that solves N·I = H·l + B(H)·g / µ₀.
    pub fn field_beside_gap_a_per_m(self, ampere_turns: f32, path_m: f32, gap_m: f32) -> f32 {
        /// The curve bends one way, so Newton's method climbs to the root from zero and never passes it. It takes three
        /// or four steps, and this many only at the edge of saturation.
        const MAX_STEPS: usize = 30;
        /// A few roundings of the ampere-turns.
        const TOLERANCE: f32 = 1e-6;
        let (mut field_a_per_m, mut flux_t) = (0.0, 0.0);
        for _ in 0..MAX_STEPS {
            let missing = ampere_turns - field_a_per_m * path_m - flux_t * gap_m * (1.0 / MU_0);
            if missing.abs() <= TOLERANCE * ampere_turns.abs() {
                break;
            }
            let share = flux_t / self.saturation_t;
            let room = (1.0 - share * share).greater(0.0);
            field_a_per_m += missing / (path_m + gap_m * self.permeability * room * room.square_root());
            flux_t = self.flux_t(field_a_per_m);
        }
        field_a_per_m
    }

    /// Refuses a largest flux density, DC and AC together, that is beyond saturation.
    pub(crate) fn require_unsaturated(self, reach_t: f32) -> Result<(), Error> {
        Interval::new(0.0, self.saturation_t).check(Quantity::TotalFlux, reach_t).map_err(Error::Saturated)
    }
}
