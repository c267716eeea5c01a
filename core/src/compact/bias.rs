//! The factor by which a DC bias raises the loss, and the doubt that it adds.

use super::law::INPUT_LIMIT;
use super::site::{ORIGIN, Site};
use super::table::BiasLaw;
use crate::lanes::{Lanes, limited};
use crate::loops::Form;
use crate::magnetisation::Magnetisation;
use crate::math::exp;

/// The perceptron's input of DC flux stops at this share of saturation, about the largest that MagNet measured.
/// Beyond it ln of the factor goes on in proportion to the [`strength`].
pub const LARGEST_FITTED_SHARE: f32 = 0.65;

/// Below this share of saturation the effect of a bias is quadratic, as symmetry demands, and above it about linear.
pub const KNEE: f32 = 0.08;

/// The half-width in ln P for a bias that is estimated from other ferrites: a part that comes with any bias, and a part
/// for each unit of strength. They come from trials that leave one ferrite's bias out of the base.
pub const UNMEASURED_WIDTH: [f32; 2] = [0.21, 0.45];

/// How much of that width is left where only the shape was not measured under bias.
pub const UNMEASURED_SHAPE: f32 = 0.6;

/// A bias as a share of saturation, made even and smooth at zero. It is about one at 40 %.
#[inline(always)]
pub fn strength(share: f32) -> f32 {
    3.0 * share * share / (share + KNEE)
}

/// From zero without a bias to nearly one at the smallest that was measured.
#[inline(always)]
pub fn presence(strength: f32) -> f32 {
    strength / (strength + 0.05)
}

impl BiasLaw {
    /// The perceptron's inputs, for a DC flux density of this `share` of `saturation_t`.
    #[inline(always)]
    pub fn inputs(&self, site: Site, form: &Form, share: f32, saturation_t: f32) -> [f32; 8] {
        let site = site.within(&self.fitted);
        [
            1.5 * site.pace,
            site.size,
            4.0 * (exp(site.size) * ORIGIN[1] / saturation_t).lesser(0.75) - 1.0,
            site.warmth,
            limited(2.0 * form.first - 1.0, 0.7 * INPUT_LIMIT),
            (3.0 * form.dwell - 1.0).greater(-1.0),
            3.0 * form.asymmetry.lesser(0.7) - 0.7,
            6.0 * share.lesser(LARGEST_FITTED_SHARE) - 2.0,
        ]
    }

    /// ln of the factor on the loss.
    #[inline(always)]
    pub fn ln_factor(&self, site: Site, form: &Form, share: f32, saturation_t: f32) -> f32 {
        strength(share) * self.factor.forward(&self.inputs(site, form, share, saturation_t))
    }

    /// The largest measured DC flux density on a DC curve, as a share of saturation. A rig sets the field, so this is far
    /// less when the ferrite is cold.
    #[inline(always)]
    pub fn largest_share(&self, curve: Magnetisation) -> f32 {
        curve.flux_t(self.largest_a_per_m.get()) / curve.saturation_t
    }

    /// How much the factor rests on other ferrites: zero amid this one's measurements, and one far from them.
    #[inline(always)]
    pub fn unmeasured(&self, site: Site, form: &Form, share: f32, curve: Magnetisation) -> f32 {
        let [pace, warmth, first, dwell] = &self.measured;
        let shape = (4.0 * (first.excess(form.first) + dwell.excess(form.dwell))).lesser(1.0);
        let stronger = 2.0 * (share - self.largest_share(curve)).greater(0.0) / share.greater(f32::MIN_POSITIVE);
        (UNMEASURED_SHAPE * shape + 0.5 * (pace.excess(site.pace) + warmth.excess(site.warmth)) + stronger).lesser(1.0)
    }

    /// The square of what the bias adds to the fit band's half-width.
    #[inline(always)]
    pub fn variance(&self, share: f32, unmeasured: f32) -> f32 {
        let strength = strength(share);
        let measured = self.width.get() * presence(strength);
        let estimated = unmeasured * (UNMEASURED_WIDTH[0] * presence(strength) + UNMEASURED_WIDTH[1] * strength);
        measured * measured + estimated * estimated
    }
}
