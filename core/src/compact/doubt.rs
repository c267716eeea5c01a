//! How far a loop lies from what was measured, as a half-width of the fit band in ln P.
//!
//! Independent doubts add as squares. The rates were chosen by training without part of the data and scoring on that
//! part, so that about nineteen rows in twenty are covered; `docs/accuracy.md` has the trials.

use super::site::Site;
use super::table::{Coverage, Doubt, KNOWN_SHAPES, Span};
use crate::evidence::{Reason, Reasons};
use crate::lanes::{Lanes, keep_whole, rolled};
use crate::loops::Form;
use crate::math::exp;
use crate::rows::halve;

/// A [`Coverage`]'s rate is halved this far beyond the measurements. Their edge is where a rig is least sure, and further out the trend holds.
pub const BEYOND_KNEE: f32 = 1.7;

/// The half-width for each unit of ln slew beyond the measurements, where frequency and peak are both inside theirs.
pub const SLEW_RATE: f32 = 0.16;

/// In a gap, the half-width is this times the rate times the product of the distances to its two ends, to the power 1.5.
pub const GAP_RATE: f32 = 0.4;

/// A spike's loss rests on frequencies far above the measured ones, and two fits to the same rows differ on it by a third.
/// So the half-width grows by the second number for each unit of [`spikiness`] past the first, which measured rows reach.
pub const SPIKE: [f32; 2] = [0.25, 0.35];

/// A gap or a shape makes an answer estimated once it adds this half-width, about that of a well-measured material.
pub const NOTICEABLE: f32 = 0.035;

/// How much each of [`shape_coordinates`] counts, in rough proportion to how much it moves the loss.
pub const SHAPE_WEIGHTS: [f32; 5] = [0.6, 0.7, 0.5, 1.2, 0.4];

/// The half-width where data are dense is at most one: ln of that.
const LARGEST_LN_SCATTER: f32 = 0.0;

/// A form as a point in the space where shapes are compared. Shapes one unit apart say little of each other.
#[inline(always)]
pub fn shape_coordinates(form: &Form) -> [f32; 5] {
    let [first, dwell, asymmetry, unevenness, offset] = SHAPE_WEIGHTS;
    [
        first * form.first,
        dwell * form.dwell,
        asymmetry * form.asymmetry,
        unevenness * form.unevenness(),
        offset * form.offset,
    ]
}

/// How much steeper a part of a rise or a fall is than the rest. It is at most zero where each has one slope.
#[inline(always)]
pub fn spikiness(form: &Form) -> f32 {
    (form.second - 2.0 * form.first - form.asymmetry).lesser(2.0)
}

/// How alike two shapes are, from the square of their distance.
#[inline(always)]
pub fn likeness(square: f32) -> f32 {
    1.0 / (1.0 + square)
}

/// What the scatter depends on: the correction's inputs, then their magnitudes.
#[inline(always)]
pub fn scatter_inputs(inputs: &[f32; 9]) -> [f32; 18] {
    let mut both = [0.0; 18];
    for (index, input) in inputs.iter().enumerate() {
        (both[index], both[9 + index]) = (*input, input.abs());
    }
    both
}

impl Coverage {
    /// The square of the half-width at `value`, and whether that makes an answer estimated.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn variance(&self, value: f32) -> (f32, bool) {
        let (rate, excess) = (self.rate.get(), self.span.excess(value));
        let (beyond, mut in_gap) = (rate * BEYOND_KNEE * excess / (BEYOND_KNEE + excess), 0.0);
        for gap in rolled(&self.gaps[..]).iter().map(Span::get) {
            if gap.min < value && value < gap.max {
                let (after, before) = (value - gap.min, gap.max - value);
                let (product, one_sided) = (after * before, after.lesser(before));
                in_gap =
                    rate * rate * (GAP_RATE * GAP_RATE * product * product * product).lesser(one_sided * one_sided);
            }
        }
        (beyond * beyond + in_gap, beyond > 0.0 || in_gap > NOTICEABLE * NOTICEABLE)
    }
}

impl Doubt {
    /// The half-width where data are dense.
    #[inline(always)]
    pub fn scatter(&self, inputs: &[f32; 9]) -> f32 {
        exp(self.scatter.apply(&scatter_inputs(inputs))[0].lesser(LARGEST_LN_SCATTER))
    }

    /// From zero for a known shape to one for a shape like none of them. It is the variance that is left of a Gaussian
    /// process over shapes, so it is small between known shapes and grows quickly away from them.
    #[inline(always)]
    pub fn unfamiliarity(&self, form: &Form) -> f32 {
        let (own, mut likenesses) = (shape_coordinates(form), [1.0; KNOWN_SHAPES]);
        for (shape, slot) in rolled(&mut likenesses[..]).iter_mut().enumerate() {
            let mut square = 0.0;
            for (known, own) in self.shapes.iter().zip(&own) {
                let gap = known[shape % KNOWN_SHAPES].get() - own;
                square += gap * gap;
            }
            *slot = likeness(square);
        }
        keep_whole(&mut likenesses);
        let mut parts = self.whitening.apply(&likenesses);
        for part in &mut parts {
            *part *= *part;
        }
        keep_whole(&mut parts);
        1.0 - halve(&mut parts, |a, b| a + b)
    }

    /// The square of the half-width that distance from the measurements adds, and what is not measured.
    #[inline(always)]
    pub fn distance(&self, site: Site, form: &Form) -> (f32, Reasons) {
        let [pace, size, warmth] = &self.coverage;
        let (pace, size, warmth) = (pace.variance(site.pace), size.variance(site.size), warmth.variance(site.warmth));
        let slew = SLEW_RATE * self.slew.excess(site.pace + site.size + form.first);
        let spike = SPIKE[1] * (spikiness(form) - SPIKE[0]).greater(0.0);
        let strange = self.strange_variance.get() * (self.unfamiliarity(form) - self.familiar.get());
        let shape = strange.greater(spike * spike);
        let reasons = Reasons::when(self.from_datasheet.get() != 0.0, Reason::Material)
            | Reasons::when(pace.1, Reason::Frequency)
            | Reasons::when(size.1, Reason::PeakFlux)
            | Reasons::when(warmth.1, Reason::Temperature)
            | Reasons::when(slew > 0.0 && !pace.1 && !size.1, Reason::Slew)
            | Reasons::when(shape > NOTICEABLE * NOTICEABLE, Reason::Shape);
        // A frequency or a peak beyond the measurements takes the slew with it, which must not count twice.
        ((pace.0 + size.0).greater(slew * slew) + warmth.0 + shape, reasons)
    }
}
