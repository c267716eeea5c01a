//! A first look at a data set: whether its rows make sense, and what each one is to the models.

use crate::idealise::idealise;
use crate::loop_shape::LoopShape;
use crate::progress::Monitor;
use cahr_core::compact::site::Site;
use cahr_core::loops::{Form, Loop};
use cahr_core::range::{Interval, ValidRange};
use cahr_core::signal::Summary;
use cahr_core::{Magnetisation, OperatingPoint, Path, Quantity, Waveform, Workspace};
use cahr_model::dataset::{Flux, Row, period};
use cahr_model::evaluate::loop_area;
use cahr_model::statistics::quantile;
use cahr_model::{Error, Result};
use rayon::prelude::*;

/// Minor loops up to this share of the swing add less loss than a model's error: about its square, 4 %.
const MINOR_LOOP_LIMIT: f32 = 0.2;

/// The largest mean of a row's flux, and the most noise on it, as shares of its peak.
const OFFSET_LIMIT: f32 = cahr_core::compact::OFFSET_SHARES.min;
const NOISE_LIMIT: f32 = cahr_core::signal::NOISE_LIMIT;

/// Rows are checked this many at a time, between which the caller can stop.
const ROWS_PER_POLL: usize = 2048;

/// What any ferrite's measurements lie within. A row outside is in other units.
const PLAUSIBLE: ValidRange = ValidRange {
    frequency_hz: Interval::new(1e3, 1e8),
    temperature_c: Interval::new(-200.0, 250.0),
    peak_flux_t: Interval::new(1e-5, 2.5),
    slew_t_per_s: Interval::new(0.0, 1e12),
    sharpness: Interval::new(0.0, 1e3),
};

/// One loop and its loss, as the compact model sees them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub site: Site,
    pub form: Form,
    /// ln of the loss in W/m³, with long pauses cut as the form's are.
    pub ln_loss: f32,
}

/// A sample, and how many measured rows it counts for.
pub(crate) type Weighted = (Sample, f32);

impl Sample {
    pub fn new(one: &Loop, point: OperatingPoint, loss_w_per_m3: f32) -> Self {
        let site = Site::new(point.frequency_hz / one.time, one.peak_t, point.temperature_c);
        Self { site, form: one.form, ln_loss: (loss_w_per_m3 / one.time).ln() }
    }
}

/// A checked row, as measured and as it was meant to be.
pub(crate) struct Surveyed<'a> {
    pub row: &'a Row,
    pub summary: Summary,
    /// The nearest textbook shape, or an outline in straight lines.
    pub ideal_flux: Flux,
    pub measured: Sample,
    pub ideal: Sample,
    /// The ideal shape from samples, whose slopes are a little rounded at the corners.
    pub sampled: Sample,
    /// The smooth fit to its H.
    pub loop_shape: Option<LoopShape>,
}

/// Checks the rows, and returns them in a random order that depends on their values alone.
///
/// So the same rows come first, and are held out, for every seed and every order in the files.
pub(crate) fn survey<'a>(rows: impl IntoIterator<Item = &'a Row>, monitor: &mut Monitor) -> Result<Vec<Surveyed<'a>>> {
    let mut surveyed = Vec::new();
    for rows in rows.into_iter().collect::<Vec<_>>().chunks(ROWS_PER_POLL) {
        monitor.poll()?;
        let checked = rows.par_iter().map_init(Box::<Workspace>::default, |workspace, row| {
            check(workspace, row).map_err(|cause| row.place.error(cause))
        });
        // In two steps, so that the error is the first row's at any thread count.
        surveyed.extend(checked.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?);
    }
    require_consistent_field(&surveyed)?;
    surveyed.sort_by_cached_key(|Surveyed { row, .. }| {
        let values = [row.point.frequency_hz, row.point.temperature_c, row.loss_w_per_m3];
        values.into_iter().fold(0, |hash, value| fastrand::Rng::with_seed(hash ^ u64::from(value.to_bits())).u64(..))
    });
    Ok(surveyed)
}

/// A waveform as one loop, if it is one period without a DC offset or large minor loops.
fn one_loop(workspace: &mut Workspace, flux: &Flux) -> Result<(Loop, Summary), cahr_core::Error> {
    let loaded = workspace.load_period(flux, Path::Full)?;
    let (period, summary) = (loaded.period, loaded.summary.ok_or(cahr_core::Error::Flat)?);
    let offsets = Interval::new(-OFFSET_LIMIT * summary.peak_t, OFFSET_LIMIT * summary.peak_t);
    offsets.check(Quantity::MeanFlux, summary.mean_t).map_err(cahr_core::Error::DcOffset)?;
    Interval::new(0.0, NOISE_LIMIT).require(Quantity::Ripple, period.noise.abs())?;
    if let Some(haste) = loaded.haste.filter(|_| period.minor_travel > MINOR_LOOP_LIMIT) {
        let mut squares = 0.0;
        period.split(&workspace.sampled_lines(&summary, haste)?, &mut |minor| {
            squares += (minor.peak_t / summary.peak_t).powi(2)
        });
        Interval::new(0.0, MINOR_LOOP_LIMIT).require(Quantity::MinorLoops, f32::sqrt(squares))?;
    }
    Ok((period.whole, summary))
}

fn check<'a>(workspace: &mut Workspace, row: &'a Row) -> Result<Surveyed<'a>, cahr_core::Error> {
    let (measured, summary) = one_loop(workspace, &row.flux)?;
    PLAUSIBLE.require_sense(summary.peak_t, row.point)?;
    PLAUSIBLE.frequency_hz.require(Quantity::Frequency, row.point.frequency_hz)?;
    PLAUSIBLE.temperature_c.require(Quantity::Temperature, row.point.temperature_c)?;
    PLAUSIBLE.peak_flux_t.require(Quantity::PeakFlux, summary.peak_t)?;
    PLAUSIBLE.sharpness.require(Quantity::Sharpness, summary.sharpness)?;
    Interval::new(-1e6, 1e6).require(Quantity::Bias, row.point.bias_a_per_m)?;
    let ideal_flux = idealise(&row.flux, measured.peak_t);
    let ideal = if row.flux.peak_t().is_some() { measured } else { one_loop(workspace, &ideal_flux)?.0 };
    let ideal_samples = period(&ideal_flux)?;
    let fit = |field: &_| LoopShape::fit(&*period(&row.flux).ok()?, field, &ideal_samples);
    let loop_shape = row.field_a_per_m.as_deref().and_then(fit);
    let sampled = one_loop(workspace, &Flux::Samples(ideal_samples)).map_or(ideal, |found| found.0);
    let [measured, ideal, sampled] =
        [measured, ideal, sampled].map(|one| Sample::new(&one, row.point, row.loss_w_per_m3));
    Ok(Surveyed { row, summary, ideal_flux, measured, ideal, sampled, loop_shape })
}

/// Refuses loops that do not enclose the losses, as when either is in other units or H is reversed.
fn require_consistent_field(rows: &[Surveyed]) -> Result<()> {
    let ratios = rows.iter().filter_map(|Surveyed { row, .. }| {
        let (field, flux) = (row.field_a_per_m.as_ref()?, period(&row.flux).ok()?);
        Some(loop_area(&flux, &field[..]) * f64::from(row.point.frequency_hz / row.loss_w_per_m3))
    });
    match quantile(ratios, 0.5) {
        ratio if ratio.is_nan() || (0.5..=2.0).contains(&ratio) => Ok(()),
        ratio => Err(Error::Unusable(format!(
            "the B-H loop's area times the frequency is {ratio:.3} times the loss (median), outside the valid range 0.5 \
             to 2; check that H is in A/m and has B's polarity, and that the loss is in W/m³, or leave H out"
        ))),
    }
}

/// The span of one quantity over the rows.
pub(crate) fn span<T>(rows: &[T], value: impl Fn(&T) -> f32) -> Interval {
    Interval::spanning(rows.iter().map(value)).unwrap_or(Interval::new(0.0, 0.0))
}

/// The peak H of each row that has H, and its peak B.
pub(crate) fn peak_fields(rows: &[Surveyed]) -> impl Iterator<Item = (f32, f32)> {
    let peaks = rows.iter().filter_map(|Surveyed { row, summary, .. }| {
        Some((Interval::spanning(row.field_a_per_m.as_ref()?.iter().copied())?.width() / 2.0, summary.peak_t))
    });
    peaks.filter(|(field, _)| *field > 0.0)
}

/// The median relative amplitude permeability, if any row has H.
pub(crate) fn permeability(rows: &[Surveyed]) -> Option<f32> {
    let median = quantile(peak_fields(rows).map(|(field, flux)| f64::from(flux / (Magnetisation::MU_0 * field))), 0.5);
    median.is_finite().then_some(median as f32)
}
