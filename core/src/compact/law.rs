//! The loss of one loop without DC bias: a sum of positive terms, times a bounded correction.

use super::site::Site;
use super::table::{COLDEST_C, Law, STEP_K, Sum, TEMPERATURES, TREND_SIZES, locate};
use crate::lanes::{Lanes, expected, keep_whole, limited, rolled};
use crate::loops::Form;
use crate::math::{exp, ln};
use crate::perceptron::{BEND_PEAK, bend};

/// The most by which the correction moves ln P. The sum alone is within about 0.15 of nineteen measured rows in twenty.
pub const CORRECTION_LIMIT: f32 = 0.4;

/// The correction's inputs of shape stop here, a little beyond those of the sharpest measured shapes.
pub const INPUT_LIMIT: f32 = 3.5;

/// The [`Form::first`] of a sine.
pub const SINE_SHARPNESS: f32 = 0.21;

/// The trend's first size and the step to the next, from 4 to 400 mT.
pub const TREND_GRID: [f32; 2] = [-2.708, 0.921];

/// Zero for the terms that stand for hysteresis and excess loss, and one for eddy currents. Temperature acts differently
/// on the two.
#[inline(always)]
pub const fn kind(term: usize) -> usize {
    term / 2 % 2
}

/// The inputs of the correction. Each spans about ±1.5 over MagNet's data.
#[inline(always)]
pub fn correction_inputs(site: Site, form: &Form) -> [f32; 9] {
    [
        1.5 * site.pace,
        site.size,
        exp(site.size) - 1.3,
        site.warmth,
        limited(2.0 * form.first - 1.0, INPUT_LIMIT),
        limited(8.0 * form.unevenness() - 0.5, INPUT_LIMIT),
        limited(3.0 * form.dwell - 1.0, INPUT_LIMIT),
        3.0 * form.asymmetry - 0.7,
        limited(3.0 * (form.second - form.first - 2.0 * form.root) - 0.5, INPUT_LIMIT),
    ]
}

impl Sum {
    /// Five numbers that the terms' coefficients depend on, and the logarithms of five that the terms are powers of.
    ///
    /// The last is the pace of a triangle as steep as the slopes that lose most. It levels off at the resonance, above
    /// which a ferrite's loss goes with the square of the voltage. So a brief spike is not charged with the cube.
    #[inline(always)]
    pub fn inputs(&self, Site { pace, size, warmth }: Site, form: &Form) -> [f32; 10] {
        let (steepest, resonance) = (pace + (form.second - form.first), self.resonance.get());
        let steep =
            0.5 * (steepest + resonance - ((steepest - resonance) * (steepest - resonance) + 1.0).square_root());
        [size, warmth, size * size, size * warmth, warmth * warmth, pace, form.root, form.first, form.dwell, steep]
    }
}

impl Law {
    /// Each term's part in the loss, over the frequency and the square of the peak.
    #[inline(always)]
    pub fn terms(&self, site: Site, fitted: Site, form: &Form) -> [f32; 8] {
        let held = Site { pace: site.pace, ..fitted };
        let mut terms = self.sum.terms.apply(&self.sum.inputs(held, form));
        let mut trend = [0.0; 2];
        if held != site {
            let (there, here) = (self.trend_at(held), self.trend_at(site));
            trend = [here[0] - there[0], here[1] - there[1]];
        }
        for (index, term) in rolled(&mut terms[..]).iter_mut().enumerate() {
            *term = exp(*term + trend[kind(index)]);
        }
        keep_whole(&mut terms);
        terms
    }

    /// ln of the sum of positive terms, in W/m³. `fitted` is the nearest site inside [`Law::fitted`].
    #[inline(always)]
    pub fn ln_sum(&self, site: Site, fitted: Site, form: &Form) -> f32 {
        let [a, b, c, d, e, f, g, h] = self.terms(site, fitted, form);
        site.pace + 2.0 * site.size + ln(((a + e) + (c + g)) + ((b + f) + (d + h)))
    }

    /// The correction to ln P, from [`correction_inputs`].
    #[inline(always)]
    pub fn ln_correction(&self, inputs: &[f32; 9]) -> f32 {
        CORRECTION_LIMIT * bend(limited(self.correction.forward(inputs), BEND_PEAK))
    }

    /// ln P at any site, and the correction's inputs.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn ln_loss(&self, site: Site, form: &Form) -> (f32, [f32; 9]) {
        let fitted = site.within(&self.fitted);
        let inputs = correction_inputs(fitted, form);
        (self.ln_sum(site, fitted, form) + self.ln_correction(&inputs), inputs)
    }

    /// The trend at a site's size and warmth, along straight lines that go on past the table's ends.
    #[inline(never)]
    pub fn trend_at(&self, site: Site) -> [f32; 2] {
        let [(smaller, by_size), (cooler, by_warmth)] = trend_cell(site);
        let between = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let pair = |size: usize| expected(self.trend.get(size)?.get(cooler..)?.first_chunk::<2>());
        let mut values = [0.0; 2];
        if let (Some([a, b]), Some([c, d])) = (pair(smaller), pair(smaller + 1)) {
            for (kind, value) in rolled(&mut values[..]).iter_mut().enumerate() {
                let small = between(a[kind % 2].get(), b[kind % 2].get(), by_warmth);
                *value = between(small, between(c[kind % 2].get(), d[kind % 2].get(), by_warmth), by_size);
            }
        }
        values
    }
}

/// The step of the trend's table that holds a site, or the nearest, and how far along it lies: in size and in warmth.
#[inline(always)]
pub fn trend_cell(site: Site) -> [(usize, f32); 2] {
    [
        locate((site.size - TREND_GRID[0]) * (1.0 / TREND_GRID[1]), TREND_SIZES),
        locate((site.temperature_c() - COLDEST_C) * (1.0 / STEP_K), TEMPERATURES),
    ]
}
