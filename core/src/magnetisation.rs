//! How DC flux density and DC field go together.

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
    pub fn flux_t(self, field_a_per_m: f32) -> f32 {
        // The limit keeps the square finite, and is far past where the result stops changing.
        let drive = (MU_0 * self.permeability * field_a_per_m / self.saturation_t).limit(1e6);
        self.saturation_t * drive / (1.0 + drive * drive).square_root()
    }

    /// The DC field for a DC flux density. At saturation and beyond, it is over a thousand times the unsaturated one.
    pub fn field_a_per_m(self, flux_t: f32) -> f32 {
        let share = flux_t / self.saturation_t;
        flux_t / (MU_0 * self.permeability * (1.0 - share * share).greater(f32::EPSILON).square_root())
    }
}
