//! The network's input channels, at the samples that one phase reads.

use crate::lanes::Lanes;
use crate::math::SATURATION;
use crate::rows::{PaddedRow, ahead, columns, wrap};
use crate::signal::SLOPE_SCALE;

/// Two groups of four channels of four rows: the signal b, its slope, its curvature, and tan(0.9·tan b)/6.
///
/// The first group is at the phase's own samples, where the encoder's even taps fall. The second is four samples
/// earlier, for the odd taps. The fifth channel, B over the material's largest B, is a multiple of the first and is
/// folded into the first's weights.
pub type Features = [PaddedRow; 32];

/// The slope channel is `s / (SLOPE_KNEE + |s|) · SLOPE_BOUND`, so that brief, steep ramps do not swamp slow ones.
pub const SLOPE_KNEE: f32 = 3.0;
/// See [`SLOPE_KNEE`].
pub const SLOPE_BOUND: f32 = 3.0;
/// The curvature channel is the signal's second difference over steps of four samples, times this.
pub const CURVATURE_SCALE: f32 = 32.0;

#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(super) fn compute<L: Lanes>(zero: L, signal: &[PaddedRow; 32], phase: usize, features: &mut Features) {
    for point in 0..8 {
        let (first, row) = (phase % crate::point::PHASES + 4 * point, point / 2 + 16 * (1 - point % 2));
        for column in columns(L::WIDTH) {
            let before = ahead(zero, signal, first, column);
            let b = ahead(zero, signal, first + 4, column);
            let after = ahead(zero, signal, first + 8, column);
            let slope = (after - before) * SLOPE_SCALE;
            let channels = [
                b,
                slope * SLOPE_BOUND / (slope.abs() + SLOPE_KNEE),
                ((after - b) - (b - before)) * CURVATURE_SCALE,
                SATURATION.at(b),
            ];
            for (channel, value) in channels.into_iter().enumerate() {
                value.store(&mut features[(row + 4 * channel) % 32], column);
            }
        }
    }
    features.iter_mut().for_each(wrap::<1>);
}
