//! A first look at a data set: whether its rows make sense, which are held out, and its scales and valid range.

use crate::example::Example;
use crate::idealise::{carry_field, idealise};
use cahr_core::conditions::Scales;
use cahr_core::range::{Interval, ValidRange};
use cahr_core::signal::Summary;
use cahr_core::{Path, Quantity, Workspace};
use cahr_model::dataset::{Row, period};
use cahr_model::evaluate::loop_area;
use cahr_model::statistics::{mean, quantile};
use cahr_model::{Error, Result};
use rayon::prelude::*;

/// The permeability of free space, in T·m/A.
const MU_0: f32 = 4e-7 * std::f32::consts::PI;

/// One row in this many is kept out of training, to calibrate the error band.
const HELD_OUT_ONE_IN: usize = 10;

/// A checked row, as measured and as it was meant to be.
pub(crate) struct Surveyed {
    pub measured: Example,
    pub summary: Summary,
    pub ideal: Example,
    pub ideal_summary: Summary,
    pub held_out: bool,
}

/// What any ferrite's measurements lie within. A row outside is in other units, or is not one period.
const PLAUSIBLE: ValidRange = ValidRange {
    frequency_hz: Interval::new(2e3, 1e8),
    temperature_c: Interval::new(-200.0, 250.0),
    peak_flux_t: Interval::new(1e-5, 2.5),
    slew_t_per_s: Interval::new(0.0, 1e12),
    sharpness: Interval::new(0.0, 1e3),
};

/// Checks the rows, and returns them in an order that depends on their values alone.
///
/// The first tenth is held out. So the same rows are held out for every seed, and for a model and its fine-tuning.
pub(crate) fn survey<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Result<Vec<Surveyed>> {
    let rows: Vec<&Row> = rows.into_iter().collect();
    let checked = rows.par_iter().map_init(|| Box::new(Workspace::new()), |workspace, row| check(workspace, row));
    // In two steps, so that the error is the first row's at any thread count.
    let mut rows = checked.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    require_consistent_field(&rows)?;
    rows.sort_by_cached_key(|row| {
        let Example { point, ln_loss, .. } = row.measured;
        let values = [point.frequency_hz, point.temperature_c, ln_loss];
        values.into_iter().fold(0, |hash, value| fastrand::Rng::with_seed(hash ^ u64::from(value.to_bits())).u64(..))
    });
    let held_out = rows.len().div_ceil(HELD_OUT_ONE_IN);
    rows.iter_mut().take(held_out).for_each(|row| row.held_out = true);
    Ok(rows)
}

fn check(workspace: &mut Workspace, row: &Row) -> Result<Surveyed> {
    let checked = (|| {
        let summary = workspace.load(&row.flux, Path::Full)?;
        PLAUSIBLE.require_sense(&summary, row.point)?;
        PLAUSIBLE.check(&summary, row.point).map_err(cahr_core::Error::OutOfRange)?;
        Interval::new(-1e6, 1e6).require(Quantity::Bias, row.point.bias_a_per_m)?;
        let measured = Example::measured(row, summary.peak_t);
        let flux = idealise(&row.flux, summary.peak_t);
        let field_a_per_m = row.field_a_per_m.as_ref().and_then(|field| carry_field(field, &row.flux, &flux));
        let ideal = Example { flux, field_a_per_m, ..measured.clone() };
        let ideal_summary = workspace.load(&ideal.flux, Path::Full)?;
        Ok(Surveyed { measured, summary, ideal, ideal_summary, held_out: false })
    })();
    checked.map_err(|cause: cahr_core::Error| row.place.error(cause))
}

/// Refuses loops that do not enclose the losses, as when either is in other units or H is reversed.
fn require_consistent_field(rows: &[Surveyed]) -> Result<()> {
    let ratios = rows.iter().filter_map(|Surveyed { measured, .. }| {
        let (field, flux) = (measured.field_a_per_m.as_ref()?, period(&measured.flux).ok()?);
        Some(loop_area(&flux, &field[..]) * f64::from(measured.point.frequency_hz / measured.ln_loss.exp()))
    });
    match quantile(ratios, 0.5) {
        ratio if ratio.is_nan() || (0.5..=2.0).contains(&ratio) => Ok(()),
        ratio => Err(Error::Unusable(format!(
            "the B-H loop's area times the frequency is {ratio:.3} times the loss (median), outside the valid range 0.5 \
             to 2; check that H is in A/m and has B's polarity, and that the loss is in W/m³, or leave H out"
        ))),
    }
}

/// The span of one quantity over the rows, measured and ideal.
fn span(rows: &[Surveyed], value: impl Fn(&Example, &Summary) -> f32) -> Interval {
    let values =
        rows.iter().flat_map(|row| [value(&row.measured, &row.summary), value(&row.ideal, &row.ideal_summary)]);
    Interval::spanning(values).unwrap_or(Interval::new(1.0, 1.0))
}

/// The rows' span, with a margin that is well under the step of a usual measurement grid.
pub(crate) fn valid_range(rows: &[Surveyed]) -> ValidRange {
    let widened = |span: Interval, factor: f32| Interval::new(span.min / factor, span.max * factor);
    let temperature_c = span(rows, |row, _| row.point.temperature_c);
    ValidRange {
        frequency_hz: widened(span(rows, |row, _| row.point.frequency_hz), 1.06),
        temperature_c: Interval::new(temperature_c.min - 5.0, temperature_c.max + 5.0),
        peak_flux_t: widened(span(rows, |row, _| row.peak_t), 1.06),
        slew_t_per_s: widened(span(rows, |row, summary| summary.slew_t_per_s(row.point.frequency_hz)), 1.2),
        sharpness: widened(span(rows, |_, summary| summary.sharpness), 1.25),
    }
}

/// The peak H of each row that has H, and its peak B.
fn peak_fields(rows: &[Surveyed]) -> impl Iterator<Item = (f32, f32)> {
    let peaks = rows.iter().filter_map(|row| {
        let span = Interval::spanning(row.measured.field_a_per_m.as_ref()?.iter().copied())?;
        Some((span.width() / 2.0, row.measured.peak_t))
    });
    peaks.filter(|(field, _)| *field > 0.0)
}

/// The largest peak H.
pub(crate) fn largest_field_a_per_m(rows: &[Surveyed]) -> Option<f32> {
    peak_fields(rows).map(|(field, _)| field).reduce(f32::max)
}

/// The median relative amplitude permeability, if any row has H.
pub(crate) fn permeability(rows: &[Surveyed]) -> Option<f32> {
    let median = quantile(peak_fields(rows).map(|(field, flux)| f64::from(flux / (MU_0 * field))), 0.5);
    median.is_finite().then_some(median as f32)
}

/// Scales that put the middle of the rows at zero, and their H at about ±1.
pub(crate) fn scales(rows: &[Surveyed]) -> Scales {
    /// A usual area of the loop when both axes run from −1 to 1.
    const USUAL_AREA: f32 = 0.5;
    let typical = |value: fn(&Surveyed) -> f32| mean(rows.iter().map(|row| f64::from(value(row)).ln())).exp() as f32;
    let (flux_t, temperature_c) = (span(rows, |row, _| row.peak_t).max, span(rows, |row, _| row.point.temperature_c));
    let (frequency_hz, loss_w_per_m3) =
        (typical(|row| row.measured.point.frequency_hz), typical(|row| row.measured.ln_loss.exp()));
    let from_loss = loss_w_per_m3 / (frequency_hz * typical(|row| row.measured.peak_t).powi(2) * USUAL_AREA);
    Scales {
        frequency_hz,
        temperature_c: temperature_c.min + temperature_c.width() / 2.0,
        flux_t,
        field_a_per_m: flux_t * permeability(rows).map_or(from_loss, |permeability| 1.0 / (MU_0 * permeability)),
        slew_t_per_s: typical(|row| row.summary.slew_t_per_s(row.measured.point.frequency_hz)),
        loss_w_per_m3,
    }
}
