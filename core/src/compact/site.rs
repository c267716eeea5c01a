//! An operating point on scales that are the same for every material.

use super::table::Span;
use crate::math::ln;

/// The frequency, the peak and the temperature at which a site's coordinates are zero: the middle of MagNet's data.
pub const ORIGIN: [f32; 3] = [150e3, 0.06, 57.0];

/// The temperature step that changes a loss about as much as a factor of e in frequency changes the energy per cycle.
pub const WARMTH_K: f32 = 30.0;

/// An operating point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Site {
    /// ln of the frequency over 150 kHz.
    pub pace: f32,
    /// ln of the peak flux density over 60 mT.
    pub size: f32,
    /// The temperature above 57 °C, over 30 K.
    pub warmth: f32,
}

impl Site {
    /// The site of an operating point. The frequency and the peak must be positive.
    #[inline(always)]
    pub fn new(frequency_hz: f32, peak_t: f32, temperature_c: f32) -> Self {
        Self {
            pace: ln(frequency_hz * (1.0 / ORIGIN[0])),
            size: ln(peak_t * (1.0 / ORIGIN[1])),
            warmth: (temperature_c - ORIGIN[2]) * (1.0 / WARMTH_K),
        }
    }

    /// Its pace, size and warmth.
    #[inline(always)]
    pub fn coordinates(self) -> [f32; 3] {
        [self.pace, self.size, self.warmth]
    }

    /// The temperature.
    #[inline(always)]
    pub fn temperature_c(self) -> f32 {
        ORIGIN[2] + self.warmth * WARMTH_K
    }

    /// The nearest site inside a span for each coordinate.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn within(self, [pace, size, warmth]: &[Span; 3]) -> Self {
        Self {
            pace: pace.get().nearest(self.pace),
            size: size.get().nearest(self.size),
            warmth: warmth.get().nearest(self.warmth),
        }
    }
}
