//! Fitting the bias section to what the unbiased network leaves unexplained.

use crate::optimiser::{Gradient, Schedule, minimise, random_weights};
use crate::perceptron::{Regression, backward, forward, huber};
use crate::survey::{Surveyed, valid_range};
use crate::{Monitor, calibrate};
use cahr_core::band::{Band, TERMS};
use cahr_core::bias::{BiasInfo, CEILING_POINTS, LAYERS, PARAMETERS};
use cahr_core::conditions::CONDITIONS;
use cahr_core::{Info, Options, Workspace};
use cahr_model::{Error, OwnedModel, Result, store};
use rayon::prelude::*;

/// How many steps the fit takes for a number of rows, unless the epochs are given.
pub(crate) fn steps(rows: usize, epochs: Option<usize>) -> usize {
    epochs.map_or((rows * 4).clamp(2000, 20_000), |epochs| epochs.saturating_mul(rows).div_ceil(256))
}

/// `model` with a bias section for `rows`, all of which have a bias. Its network is untouched.
pub(crate) fn fit(
    model: &OwnedModel,
    rows: &[Surveyed],
    steps: usize,
    seed: u64,
    monitor: &mut Monitor,
) -> Result<OwnedModel> {
    let mut section = describe(model.info(), rows);
    let options = Options { extrapolate: true, ..Options::default() };
    let targets = rows.par_iter().filter(|row| !row.held_out).map_init(
        || Box::new(Workspace::new()),
        |workspace, Surveyed { measured, summary, .. }| {
            let unbiased = model.predict(workspace, &measured.flux, measured.point.with_bias(0.0), options).ok()?;
            let mut inputs = [section.input(measured.point.bias_a_per_m); CONDITIONS + 1];
            inputs[..CONDITIONS].copy_from_slice(&model.info().scales.conditions(summary, measured.point));
            Some((inputs, measured.ln_loss - unbiased.loss_w_per_m3.ln()))
        },
    );
    let targets: Vec<_> = targets.flatten().collect();
    if targets.is_empty() {
        return Err(Error::Unusable("the unbiased model answers none of the rows that have a DC bias".into()));
    }

    let add_row = |&(mut inputs, ln_factor): &([f32; CONDITIONS + 1], f32), weights: &[f32], sum: &mut Gradient| {
        let biased = forward(&LAYERS, weights, &inputs);
        inputs[CONDITIONS] = 0.0;
        let unbiased = forward(&LAYERS, weights, &inputs);
        let (value, slope) = huber(biased[LAYERS.len()][0] - unbiased[LAYERS.len()][0] - ln_factor, 0.08);
        sum.value += value;
        backward(&LAYERS, weights, &biased, (0, slope), &mut sum.slopes);
        backward(&LAYERS, weights, &unbiased, (0, -slope), &mut sum.slopes);
    };
    let mut random = fastrand::Rng::with_seed(seed);
    let weights = random_weights(&LAYERS, &mut random);
    let schedule = Schedule { steps, rate: 1e-2, decay: 0.02, rotate: true };
    let mut problem = Regression { rows: &targets, random, add_row };
    let weights =
        minimise::<PARAMETERS>(&mut problem, &LAYERS, weights, schedule, |objective| monitor.step(objective))?;

    let assemble = |section| {
        store::assemble(&Info { bias: Some(section), ..model.info().clone() }, &model.weights(), Some(&weights))
    };
    section.band = calibrate::band(&assemble(section)?, rows);
    assemble(section)
}

/// The valid range under bias, with a band still to be calibrated.
fn describe(info: &Info, rows: &[Surveyed]) -> BiasInfo {
    const MARGIN: f32 = 1.06;
    let bias = |row: &Surveyed| row.measured.point.bias_a_per_m.abs();
    let max_a_per_m = rows.iter().map(bias).fold(0.0, f32::max);
    let step = max_a_per_m / (CEILING_POINTS - 1) as f32;
    // A peak that was measured at some bias is valid at any smaller one. Reaching one step further keeps the straight
    // line between two points above the rows between them.
    let mut ceiling_t = std::array::from_fn(|point| {
        let reached = rows.iter().filter(|row| bias(row) > (point as f32 - 1.0) * step);
        MARGIN * reached.map(|row| row.measured.peak_t).fold(0.0, f32::max)
    });
    // A bias too small to matter must not shrink the range.
    ceiling_t[0] = f32::max(ceiling_t[0], MARGIN * info.range.peak_flux_t.max);
    let range = valid_range(rows);
    let (frequency_hz, temperature_c) = (range.frequency_hz, range.temperature_c);
    BiasInfo { max_a_per_m, frequency_hz, temperature_c, ceiling_t, band: Band([0.0; TERMS]) }
}
