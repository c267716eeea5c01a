//! Functions made of +, × and ÷ alone, so that every target rounds them alike.

use crate::lanes::Lanes;
use core::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// An odd rational function, `x·(z² + p₁z + p₀) / (q₂z² + q₁z + q₀)` with `z = x²`.
#[derive(Clone, Copy, Debug)]
pub struct OddRational {
    /// `[p₀, p₁]`.
    pub numerator: [f32; 2],
    /// `[q₀, q₁, q₂]`.
    pub denominator: [f32; 3],
}

/// tanh to within 6e-5, once its argument is limited to ±[`TANH_LIMIT`].
///
/// This and [`SATURATION`] are fits of their five coefficients for a small largest error over the stated range. They are
/// part of the model format, and the network is trained with them.
pub const TANH: OddRational =
    OddRational { numerator: [1584.8022, 159.90367], denominator: [1585.1929, 687.2029, 19.640709] };

/// Where [`TANH`] reaches one.
pub const TANH_LIMIT: f32 = 5.249;

/// `tan(0.9·tan b) / 6` to within 2e-5 for `|b| ≤ 1`.
pub const SATURATION: OddRational =
    OddRational { numerator: [15.859484, -10.860354], denominator: [105.7132, -136.02997, 36.46327] };

impl OddRational {
    #[inline(always)]
    pub(crate) fn at<L: Lanes>(&self, x: L) -> L {
        let ([p0, p1], [q0, q1, q2]) = (self.numerator, self.denominator);
        let z = x * x;
        x * ((z + p1) * z + p0) / ((z * q2 + q1) * z + q0)
    }
}

#[inline(always)]
pub(crate) fn tanh<L: Lanes>(x: L) -> L {
    TANH.at(x.limit(TANH_LIMIT))
}

/// The natural logarithm of a positive, normal `x`, to within 3e-7 of the larger of itself and one.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub fn ln(x: f32) -> f32 {
    // With x = 2ⁿ·m and m within √2 of one, the series for 2·artanh z needs four terms.
    let n = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let m = f32::from_bits(x.to_bits().wrapping_sub((n << 23).cast_unsigned()));
    let z = (m - 1.0) / (m + 1.0);
    let square = z * z;
    n as f32 * LN_2 + z * (2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0))))
}

/// eˣ to within a relative 2e-6 for `|x| ≤ 20`. The argument is limited to ±80, so the result is a normal number.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub fn exp(x: f32) -> f32 {
    /// Adding this rounds to a whole number, which then stands in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = x.limit(80.0);
    let rounded = x * LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * LN_2;
    let square = r * r;
    let tail = (1.0 / 24.0 + r * (1.0 / 120.0)) + square * (1.0 / 720.0);
    let series = (1.0 + r) + square * ((0.5 + r * (1.0 / 6.0)) + square * tail);
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// `sin(x·π/2)` for `|x| ≤ 1`, by its Taylor series, to within 3e-7.
pub(crate) fn quarter_sine(x: f32) -> f32 {
    let angle = x * core::f32::consts::FRAC_PI_2;
    let z = angle * angle;
    let terms = [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    angle * terms.iter().fold(-1.0 / 39_916_800.0, |sum, term| sum * z + term)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn largest_error(span: f32, ours: impl Fn(f32) -> f32, exact: impl Fn(f64) -> f64) -> f64 {
        let points = (-200_000..=200_000).map(|step| step as f32 / 200_000.0 * span);
        points.map(|x| (f64::from(ours(x)) - exact(f64::from(x))).abs()).fold(0.0, f64::max)
    }

    #[test]
    fn approximations_keep_their_stated_errors() {
        assert!(largest_error(12.0, tanh, libm::tanh) < 6e-5);
        assert!(largest_error(1.0, |b| SATURATION.at(b), |b| libm::tan(0.9 * libm::tan(b)) / 6.0) < 2e-5);
        assert!(largest_error(1.0, quarter_sine, |x| libm::sin(x * core::f64::consts::FRAC_PI_2)) < 3e-7);
        assert!(largest_error(20.0, |x| exp(x) / libm::expf(x), |_| 1.0) < 2e-6);
        assert!(largest_error(60.0, |x| (ln(libm::expf(x)) - x) / x.abs().max(1.0), |_| 0.0) < 3e-7);
    }
}
