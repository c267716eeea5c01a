//! The loss of one loop without DC bias: a sum of positive terms, a bounded correction, and a trend beyond the data.

use super::site::Site;
use super::table::{Law, TREND_POINTS, at_temperature, locate};
use crate::lanes::{Lanes, limited, rolled};
use crate::loops::Form;
use crate::math::{exp, ln};
use crate::perceptron::{Dense, linear_block, squash};

/// The powers to which each term of the energy per cycle raises the frequency, and the moments `root`, `first`,
/// `second` and `dwell` of the [`Form`].
///
/// The first four terms are integrals of the slope to the powers 0, ½, 1 and 2 over the flux: hysteresis, excess loss,
/// and eddy currents below and near resonance. The others stand in for sums over harmonics, and give the relaxation that
/// a pause adds. No power is negative, so no term falls when the frequency rises or a slope steepens.
pub const POWERS: [[f32; 8]; 5] = [
    [0.0, 0.5, 1.0, 2.0, 0.0, 0.0, 1.0, 2.0],
    [0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0],
    [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0],
    [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0],
];

/// The most by which the correction moves ln P. The sum alone is within about 0.15 of nineteen measured rows in twenty.
pub const CORRECTION_LIMIT: f32 = 0.4;

/// The correction's inputs of shape stop here, a little beyond those of the sharpest measured shapes.
pub const INPUT_LIMIT: f32 = 3.5;

/// The [`Form::first`] of a sine.
pub const SINE_SHARPNESS: f32 = 0.21;

/// The first point of the trend and the step to the next: in pace from 10 kHz to 3 MHz, and in size from 4 to 400 mT.
pub const TREND_GRID: [[f32; 2]; 2] = [[-2.708, 0.951], [-2.708, 0.921]];

/// What the coefficients of the sum depend on.
#[inline(always)]
pub fn sum_inputs(Site { size, warmth, .. }: Site) -> [f32; 5] {
    [size, warmth, size * size, size * warmth, warmth * warmth]
}

/// Each term's part in the loss, over the frequency and the square of the peak.
#[inline(always)]
pub fn terms(sum: &Dense<5, 8>, site: Site, form: &Form) -> [f32; 8] {
    let logs = [site.pace, form.root, form.first, form.second, form.dwell];
    let mut terms = [0.0; 8];
    linear_block::<8, 1>(&sum.apply(&sum_inputs(site)), &logs, (POWERS.as_chunks().0, 0), &mut terms);
    for term in rolled(&mut terms[..]) {
        *term = exp(*term);
    }
    terms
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

impl Law {
    /// The site nearest to `site` at which the sum and the correction were fitted, for a loop of this form.
    #[inline(always)]
    pub fn nearest_fitted(&self, site: Site, form: &Form) -> Site {
        Site { pace: site.pace.lesser(self.fastest.get() - form.first), ..site }.within(&self.fitted)
    }

    /// ln of the sum of positive terms, in W/m³.
    #[inline(always)]
    pub fn ln_sum(&self, site: Site, form: &Form) -> f32 {
        let [a, b, c, d, e, f, g, h] = terms(&self.sum, site, form);
        site.pace + 2.0 * site.size + ln(((a + e) + (c + g)) + ((b + f) + (d + h)))
    }

    /// The correction to ln P, from [`correction_inputs`].
    #[inline(always)]
    pub fn ln_correction(&self, inputs: &[f32; 9]) -> f32 {
        CORRECTION_LIMIT * squash([self.correction.forward(inputs).2])[0]
    }

    /// The trend's ln P for a sine that is as steep as a loop of this form.
    #[inline(never)]
    pub fn ln_trend(&self, site: Site, form: &Form) -> f32 {
        let [[first_pace, pace_step], [first_size, size_step]] = TREND_GRID;
        let pace = site.pace + (form.first - SINE_SHARPNESS);
        let (slower, along_pace) = locate((pace - first_pace) * (1.0 / pace_step), TREND_POINTS[0]);
        let (smaller, along_size) = locate((site.size - first_size) * (1.0 / size_step), TREND_POINTS[1]);
        let (celsius, slow, fast) = (site.temperature_c(), &self.trend[slower], &self.trend[slower + 1]);
        let (corner, faster) = (at_temperature(&slow[smaller], celsius), at_temperature(&fast[smaller], celsius));
        let larger = at_temperature(&slow[smaller + 1], celsius);
        let twist = at_temperature(&fast[smaller + 1], celsius) - faster - larger + corner;
        // Past the grid the slopes are those at its edge. Letting them twist on would turn them negative in the end.
        let [inner_pace, inner_size] = [along_pace.greater(0.0).lesser(1.0), along_size.greater(0.0).lesser(1.0)];
        let twisted = along_pace * inner_size + inner_pace * (along_size - inner_size);
        corner + (faster - corner) * along_pace + (larger - corner) * along_size + twist * twisted
    }
}
