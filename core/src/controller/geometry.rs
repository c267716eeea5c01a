//! The sizes that a wound ferrite core can have. A number outside them is in another unit.

use crate::lanes::Lanes;
use crate::range::Interval;

/// A winding's turns. A share of a turn links one leg of a core.
pub const TURNS: Interval = Interval::new(0.1, 1e5);

/// The effective area, up to several of the largest standard cores side by side.
pub const AREA_M2: Interval = Interval::new(1e-8, 0.03);

/// The effective path, from a bead's to several times the largest ring's.
pub const PATH_M: Interval = Interval::new(1e-3, 5.0);

/// The effective volume, up to a quarter of a tonne of ferrite.
pub const VOLUME_M3: Interval = Interval::new(1e-11, 0.05);

/// The path over the square root of the area. The thinnest standard ring has 60.
const MAX_SLENDERNESS: f32 = 300.0;

/// The effective paths that go with an area.
pub fn path_m(area_m2: f32) -> Interval {
    Interval::new(PATH_M.min, (MAX_SLENDERNESS * area_m2.square_root()).lesser(PATH_M.max))
}

/// The effective volumes that go with an area.
pub fn volume_m3(area_m2: f32) -> Interval {
    let path_m = path_m(area_m2);
    Interval::new(area_m2 * path_m.min, (area_m2 * path_m.max).lesser(VOLUME_M3.max))
}
