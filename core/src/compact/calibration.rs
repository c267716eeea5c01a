//! The smooth factor that moves a model from the measured core to another.

use super::site::Site;
use super::table::{CALIBRATION_TERMS, Calibration};
use crate::lanes::{Lanes, limited, rolled};
use crate::loops::Form;

/// The terms stop growing this far from the origin of a site's coordinates, so the factor is bounded.
pub const REACH: f32 = 2.5;

/// A plane in the site and the form, a few curvatures, and the `strength` of the DC bias.
#[inline(always)]
pub fn terms(site: Site, form: &Form, strength: f32) -> [f32; CALIBRATION_TERMS] {
    let (pace, size, warmth) = (limited(site.pace, REACH), limited(site.size, REACH), limited(site.warmth, REACH));
    let (first, dwell) = (form.first.lesser(REACH) - 0.5, form.dwell - 0.3);
    [
        1.0,
        pace,
        size,
        warmth,
        first,
        dwell,
        strength,
        pace * pace,
        pace * size,
        size * size,
        warmth * warmth,
        pace * first,
    ]
}

impl Calibration {
    /// Whether there was a calibration.
    #[inline(always)]
    pub fn is_present(&self) -> bool {
        self.scatter.get() > 0.0
    }

    /// ln of the factor, and the square of the fit band's half-width for the calibrated core where data are dense.
    #[inline(never)]
    pub fn apply(&self, terms: &[f32; CALIBRATION_TERMS]) -> (f32, f32) {
        let terms = rolled(&terms[..]);
        let (mut entries, mut variance) = (self.doubt.iter(), self.scatter.get() * self.scatter.get());
        for row in 1..terms.len() + 1 {
            let part =
                terms.iter().take(row).zip(&mut entries).fold(0.0, |sum, (term, entry)| sum + entry.get() * term);
            variance += part * part;
        }
        (terms.iter().zip(&self.coefficients).fold(0.0, |sum, (term, weight)| sum + weight.get() * term), variance)
    }
}
