//! Rows that stand for a model of format version 1, so that it can be a parent.

use crate::shapes::{between, textbook};
use cahr_core::range::Interval;
use cahr_core::{OperatingPoint, Options, Workspace};
use cahr_model::dataset::{Flux, Place, Row};
use cahr_model::{Dataset, OwnedModel};
use fastrand::Rng;

/// How many points are tried, without a bias and with one. Most are inside the valid range.
const TRIES: usize = 4000;

/// Textbook shapes across the model's valid range, labelled by it, and the median half-width of its fit band in ln P.
pub(crate) fn rows(model: &OwnedModel) -> (Dataset, f32) {
    let (info, random, workspace) = (model.info(), &mut Rng::with_seed(0), &mut Workspace::new());
    let (mut rows, mut widths) = (Vec::new(), Vec::new());
    for (index, bias) in [None].into_iter().chain(info.bias.map(Some)).flat_map(|bias| vec![bias; TRIES]).enumerate() {
        let mut log_uniform = |span: Interval| between(random, span.min.ln(), span.max.ln()).exp();
        let (frequency_hz, peak_t) = (log_uniform(info.range.frequency_hz), log_uniform(info.range.peak_flux_t));
        let point = OperatingPoint::new(
            frequency_hz,
            between(random, info.range.temperature_c.min, info.range.temperature_c.max),
        );
        let point = point.with_bias(bias.map_or(0.0, |bias| bias.max_a_per_m * between(random, 0.1, 1.0)));
        let shape = textbook(random, peak_t);
        if let Ok(found) = model.predict(workspace, &shape, point, Options::FAST) {
            let (flux, place) = (Flux::Shape(shape), Place::in_arrays(index));
            rows.push(Row { flux, field_a_per_m: None, point, loss_w_per_m3: found.loss_w_per_m3, place });
            widths.extend(bias.is_none().then(|| f64::from(found.fit_high_w_per_m3 / found.loss_w_per_m3).ln()));
        }
    }
    (Dataset { rows }, cahr_model::statistics::quantile(widths, 0.5) as f32)
}
