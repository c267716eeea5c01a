//! Fitting the sum of positive terms.

use super::marquardt::{Fit, from_numbers, numbers};
use crate::survey::{Sample, Weighted};
use cahr_core::compact::site::Site;
use cahr_core::compact::table::Sum;
use cahr_core::loops::Form;
use cahr_model::Result;

const TERMS: usize = 8;

/// The powers to which each term of the energy per cycle raises the last five of [`Sum::inputs`]: the frequency, the
/// form's `root`, `first` and `dwell`, and the pace of the steepest slopes.
///
/// The first four terms are integrals of the slope to the powers 0, ½, 1 and 2 over the flux: hysteresis, excess loss,
/// and eddy currents below and near resonance. The others stand in for sums over harmonics with the same four powers of
/// frequency. The powers of `root` and `dwell` in the fifth and sixth are least-squares fits of those sums, over 4000
/// random piecewise-linear loops. No power is negative, so no term falls when the frequency rises.
const POWERS: [[f32; TERMS]; 5] = [
    [0.0, 0.5, 1.0, 1.0, 0.0, 0.5, 1.0, 1.0],
    [0.0, 1.0, 0.0, 0.0, 0.5, 1.3, 0.0, 0.0],
    [0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0],
    [0.0, 0.0, 0.0, 0.0, 0.7, 0.3, 1.0, 0.0],
    [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
];

/// The pace of a usual ferrite's resonance, 1.8 MHz.
const USUAL_RESONANCE: f32 = 2.5;

/// The fit has converged by then, and is as good on this many rows as on more.
const STEPS: usize = 20;
const MOST_ROWS: usize = 3000;

/// Errors of ln P beyond this count in proportion, not as their square.
const KNEE: f32 = 0.1;

/// How firmly a coefficient is held to the typical ferrite's, in units of one row's squared error: for all terms
/// together, for each term against the others, and against the other of the same power of frequency. Sines cannot tell
/// the last apart, so their shares stay the typical ones unless other shapes were measured.
const PULLS: [f64; 3] = [1e-3, 1e-2, 0.1];

/// The same for each row of the layer, over that of a slope: two slopes, three curvatures, the powers and the level.
const ROW_PULLS: [f64; 11] = [1.0, 1.0, 4.0, 4.0, 4.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.1];

/// The same for the resonance, which only the steepest rows tell.
const RESONANCE_PULL: f64 = 0.02;

/// Equal terms that come to about `ln_loss` at the origin.
pub(crate) fn even(ln_loss: f32) -> Sum {
    let level = ln_loss - (TERMS as f32).ln();
    from_numbers(
        [[[0.0; TERMS]; 5], POWERS].into_iter().flatten().flatten().chain([level; TERMS]).chain([USUAL_RESONANCE]),
    )
}

/// Each term's share of the sum, and ln P, with no limit on the site.
pub(crate) fn shares(sum: &Sum, site: Site, form: &Form) -> ([f32; TERMS], f32) {
    let terms = sum.terms.apply(&sum.inputs(site, form)).map(cahr_core::math::exp);
    let total: f32 = terms.iter().sum();
    (terms.map(|term| term / total), site.pace + 2.0 * site.size + total.ln())
}

/// The second of those.
pub(crate) fn ln_loss(sum: &Sum, site: Site, form: &Form) -> f32 {
    shares(sum, site, form).1
}

/// At most [`MOST_ROWS`] of the rows.
pub(crate) fn thinned(rows: &[Weighted]) -> Vec<Weighted> {
    rows.iter().step_by(rows.len().div_ceil(MOST_ROWS).max(1)).copied().collect()
}

/// Fits the coefficients and the resonance, held to those that `sum` has.
pub(crate) fn fit(sum: &mut Sum, rows: &[Weighted]) -> Result<()> {
    let error = |sum: &Sum, (Sample { site, form, ln_loss }, weight): &Weighted, derivatives: &mut [f32]| {
        let (shares, ln_sum) = shares(sum, *site, form);
        if let ([a, b, c, d, e, powers @ .., levels], [resonance]) = derivatives.as_chunks_mut::<TERMS>() {
            for (row, input) in [a, b, c, d, e].into_iter().zip(sum.inputs(*site, form)) {
                *row = shares.map(|share| share * input);
            }
            powers.fill([0.0; TERMS]);
            let beyond = site.pace + form.second - form.first - sum.resonance.get();
            (*levels, *resonance) = (shares, (shares[3] + shares[7]) * 0.5 * (1.0 + beyond / beyond.hypot(1.0)));
        }
        (ln_sum - ln_loss, *weight)
    };
    let penalty = |row: usize, column: usize| {
        let same = f64::from(row == column);
        let alike = f64::from(row % 4 == column % 4) / 2.0;
        let pull = PULLS[0] * same + PULLS[1] * (same - 1.0 / TERMS as f64) + PULLS[2] * (same - alike);
        if row / TERMS == column / TERMS {
            ROW_PULLS.get(row / TERMS).map_or(RESONANCE_PULL, |of_row| pull * of_row)
        } else {
            0.0
        }
    };
    *sum = Fit { rows, error, knee: KNEE, penalty, centre: &numbers(sum) }.run(*sum, STEPS, |_| Ok(()))?;
    Ok(())
}
