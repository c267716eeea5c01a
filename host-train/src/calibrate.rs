//! Fitting the 95 % error band.

use crate::OwnedModel;
use crate::algebra::{Cholesky, dot};
use crate::survey::Surveyed;
use cahr_core::band::{Band, TERMS};
use cahr_core::{Options, Workspace};
use cahr_model::statistics::{mean, quantile};
use rayon::prelude::*;

const COVERAGE: f64 = 0.95;

/// The pull of each term's weight towards zero, in rows.
const RIDGE: f64 = 30.0;

struct Miss {
    terms: [f64; TERMS],
    /// The magnitude of the error in ln P.
    size: f64,
    held_out: bool,
}

/// The band for `model` on `rows`, measured and ideal.
///
/// All rows show where the model is better or worse. Only those held out of training set how wide the band is.
pub(crate) fn band(model: &OwnedModel, rows: &[Surveyed]) -> Band {
    let misses = misses(model, rows);
    let normal = (0..TERMS).map(|row| {
        let entry = |column| misses.iter().map(|miss| miss.terms[row] * miss.terms[column]).sum::<f64>();
        (0..=row).map(|column| entry(column) + if column == row && row > 0 { RIDGE } else { 0.0 }).collect()
    });
    let mut weights = [0.0; TERMS];
    weights[0] = mean(misses.iter().map(|miss| miss.size)).ln();
    let relative = |miss: &Miss, weights: &[f64]| miss.size * (-dot(&miss.terms, weights)).exp();

    // Fisher scoring for sizes that are exponentially distributed about exp(weights · terms).
    if let Some(normal) = Cholesky::new(normal.collect()) {
        for _ in 0..20 {
            let mut score = weights.map(|weight| -RIDGE * weight);
            score[0] = 0.0;
            for miss in &misses {
                let excess = relative(miss, &weights).min(10.0) - 1.0;
                score.iter_mut().zip(miss.terms).for_each(|(sum, term)| *sum += excess * term);
            }
            weights.iter_mut().zip(normal.solve(&score)).for_each(|(weight, step)| *weight += step);
        }
    }

    // The 95th percentile of the held-out rows would cover a little less than 95 % of new ones.
    let count = rows.iter().filter(|row| row.held_out).count() as f64;
    let share = COVERAGE * (count + 1.0) / count;
    let held_out = misses.iter().filter(|miss| miss.held_out).map(|miss| relative(miss, &weights));
    // With fewer than 19 rows even the largest falls short, so the width comes from the exponential distribution.
    let from_mean = || mean(held_out.clone()) * count * ((1.0 - COVERAGE).powf(-1.0 / count) - 1.0);
    let width = if share <= 1.0 { quantile(held_out.clone(), share) } else { from_mean() };
    weights[0] += width.ln();
    Band(weights.map(|weight| weight as f32))
}

fn misses(model: &OwnedModel, rows: &[Surveyed]) -> Vec<Miss> {
    let (info, options) = (model.info(), Options { extrapolate: true, ..Options::default() });
    let both = rows.par_iter().map_init(
        || Box::new(Workspace::new()),
        |workspace, row| {
            [(&row.measured, &row.summary), (&row.ideal, &row.ideal_summary)].map(|(example, summary)| {
                let predicted = model.predict(workspace, &example.flux, example.point, options);
                let size = predicted.map_or(1.0, |predicted| (predicted.loss_w_per_m3.ln() - example.ln_loss).abs());
                let bias_input = info.bias.map_or(0.0, |bias| bias.input(example.point.bias_a_per_m));
                let terms = Band::terms(&info.scales.conditions(summary, example.point), bias_input);
                Miss { terms: terms.map(f64::from), size: f64::from(size).max(1e-6), held_out: row.held_out }
            })
        },
    );
    both.flatten_iter().collect()
}
