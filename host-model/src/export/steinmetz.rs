//! The Steinmetz equation with the makers' usual temperature factor, fitted to a model's sines.

use crate::algebra::{Cholesky, dot};
use crate::evaluate::{Errors, error_percent};
use crate::{Error, OwnedModel, Result};
use cahr_core::compact::law::SINE_SHARPNESS;
use cahr_core::range::Interval;
use cahr_core::si::{display, significant};
use cahr_core::{OperatingPoint, Options, Quantity, Shape, Workspace};
use libm::{exp, expf, log, pow};
use serde::Serialize;
use std::fmt;

const EQUATION: &str = "P = k * f^alpha * B^beta * (ct0 - ct1*T + ct2*T^2)";
const UNITS: &str =
    "P in W/m^3, f in Hz, B in T (the peak of a sine without DC bias: half its swing), T in degrees Celsius";

/// The points along each quantity to which the equation is fitted, and those on which its error is then found.
const FITTED_POINTS: usize = 8;
const CHECKED_POINTS: usize = 11;

/// An exponent needs a span, so a single frequency or peak is widened by this factor each way.
const LEAST_REACH: f32 = 1.05;

/// Peaks that the user did not choose stop at this share of saturation.
const SATURATION_SHARE: f32 = 0.9;

/// Peaks that the user did not choose stay inside the measured slews by this factor, to be clear of rounding.
const SLEW_MARGIN: f32 = 1.02;

/// Over a narrower span of temperature the factor is one, since a parabola would follow rounding errors.
const LEAST_SPAN_K: f32 = 1.0;

/// Where to fit. What is left out is the span that was measured.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Region {
    /// The frequencies.
    pub frequency_hz: Option<Interval>,
    /// The peak flux densities. If they are left out, each frequency takes those whose dB/dt was measured.
    pub peak_flux_t: Option<Interval>,
    /// The temperatures.
    pub temperature_c: Option<Interval>,
}

/// `P = k · f^α · B^β · (ct0 − ct1·T + ct2·T²)`, in W/m³, Hz, T and °C. It displays as a page of text.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fit {
    /// The material's name.
    pub material: String,
    /// The equation, as text.
    pub equation: &'static str,
    /// Its units, as text.
    pub units: &'static str,
    /// The factor in front.
    pub k: f64,
    /// The exponent of frequency.
    pub alpha: f64,
    /// The exponent of peak flux density.
    pub beta: f64,
    /// The temperature factor's constant.
    pub ct0: f64,
    /// What it loses for each °C.
    pub ct1: f64,
    /// What it gains for each °C².
    pub ct2: f64,
    /// The temperature at which that factor is one: the middle of the span.
    pub reference_c: f32,
    /// The frequencies that it was fitted over.
    pub frequency_hz: Interval,
    /// The peaks.
    pub peak_flux_t: Interval,
    /// The products of the two. They span less than the corners do if the peaks were left out.
    pub frequency_times_peak_hz_t: Interval,
    /// The temperatures.
    pub temperature_c: Interval,
    /// The equation's error against the model, on a finer grid than the fit's. The model's own error comes on top.
    pub errors: Errors,
    /// The share of that grid at which the model's answer is estimated rather than measured.
    pub estimated_percent: f64,
}

struct Sine {
    frequency_hz: f32,
    peak_t: f32,
    temperature_c: f32,
    loss_w_per_m3: f32,
    is_estimated: bool,
}

/// Fits the equation to the model's loss for sines, by least squares on ln P.
pub fn fit(model: &OwnedModel, region: Region) -> Result<Fit> {
    let grid = Grid::new(model, region)?;
    let (fitted, checked) = (grid.sines(FITTED_POINTS)?, grid.sines(CHECKED_POINTS)?);
    let reference_c = grid.temperature_c.min.midpoint(grid.temperature_c.max);
    let unknowns = if grid.temperature_c.width() < LEAST_SPAN_K { 3 } else { 5 };
    let [ln_k, alpha, beta, slope, curvature] = solve(&fitted, reference_c, unknowns)
        .ok_or_else(|| Error::Unusable("the Steinmetz equation cannot be fitted over this range".into()))?;
    let span = |of: fn(&Sine) -> f32| Interval::spanning(checked.iter().map(of)).unwrap_or(Interval::new(0.0, 0.0));
    let middle = f64::from(reference_c);
    let fit = Fit {
        material: model.info().name.to_string(),
        equation: EQUATION,
        units: UNITS,
        k: exp(ln_k),
        alpha,
        beta,
        ct0: 1.0 - slope * middle + curvature * middle * middle,
        ct1: 2.0 * curvature * middle - slope,
        ct2: curvature,
        reference_c,
        frequency_hz: grid.frequency_hz,
        peak_flux_t: span(|sine| sine.peak_t),
        frequency_times_peak_hz_t: span(|sine| sine.frequency_hz * sine.peak_t),
        temperature_c: grid.temperature_c,
        errors: Errors::of([]),
        estimated_percent: 100.0 * checked.iter().filter(|sine| sine.is_estimated).count() as f64
            / checked.len() as f64,
    };
    let errors = Errors::of(checked.iter().map(|sine| {
        let loss = fit.loss_w_per_m3(sine.frequency_hz.into(), sine.peak_t.into(), sine.temperature_c.into());
        error_percent(loss, sine.loss_w_per_m3)
    }));
    Ok(Fit { errors, ..fit })
}

impl Fit {
    /// The equation's value.
    pub fn loss_w_per_m3(&self, frequency_hz: f64, peak_t: f64, temperature_c: f64) -> f64 {
        let factor = self.ct0 - self.ct1 * temperature_c + self.ct2 * temperature_c * temperature_c;
        self.k * pow(frequency_hz, self.alpha) * pow(peak_t, self.beta) * factor
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let span =
            |unit, Interval { min, max }| format!("{} to {}", display(unit, min.into()), display(unit, max.into()));
        // A model's name comes from its file, and must not steer the terminal.
        writeln!(f, "Steinmetz coefficients of {}\n", self.material.replace(char::is_control, " "))?;
        writeln!(f, "{}\n{}\n", self.equation, self.units)?;
        let Self { k, alpha, beta, ct0, ct1, ct2, .. } = *self;
        writeln!(f, "k      {k:.6e}\nalpha  {alpha:.6}\nbeta   {beta:.6}")?;
        writeln!(f, "ct0    {ct0:.6e}\nct1    {ct1:.6e}\nct2    {ct2:.6e}\n")?;
        writeln!(f, "Frequency    {}", span("Hz", self.frequency_hz))?;
        writeln!(f, "Peak         {}", span("T", self.peak_flux_t))?;
        let Interval { min, max } = self.frequency_times_peak_hz_t;
        writeln!(f, "f * B        {} to {} Hz*T", significant(min.into()), significant(max.into()))?;
        let reference = display("°C", self.reference_c.into());
        writeln!(f, "Temperature  {}; its factor is 1 at {reference}", span("°C", self.temperature_c))?;
        let Errors { mean_percent: mean, p95_percent: p95, max_percent: max, .. } = self.errors;
        writeln!(
            f,
            "Error        mean {mean:.1} %, 95th percentile {p95:.1} %, largest {max:.1} %, against the model"
        )?;
        writeln!(f, "Estimated    {:.0} % of the range lies beyond the measurements", self.estimated_percent)
    }
}

/// A region with nothing left out.
struct Grid<'a> {
    model: &'a OwnedModel,
    frequency_hz: Interval,
    peak_t: Interval,
    /// The slews that limit the peaks at each frequency.
    slew_t_per_s: Option<Interval>,
    temperature_c: Interval,
}

fn refusal(cause: cahr_core::Error) -> Error {
    Error::Unusable(format!("the range of the fit: {cause}"))
}

impl<'a> Grid<'a> {
    fn new(model: &'a OwnedModel, region: Region) -> Result<Self> {
        let (measured, valid) = (model.info().measured, model.info().range);
        let chosen = |given: Option<Interval>, quantity, measured: Interval, valid: Interval| {
            let Some(Interval { min, max }) = given else {
                return Ok(Interval::new(valid.nearest(measured.min), valid.nearest(measured.max)));
            };
            [min, max].into_iter().try_for_each(|end| valid.require(quantity, end)).map_err(refusal)?;
            Ok::<_, Error>(Interval::new(min.min(max), min.max(max)))
        };
        let temperature_c =
            chosen(region.temperature_c, Quantity::Temperature, measured.temperature_c, valid.temperature_c)?;
        let frequency_hz = chosen(region.frequency_hz, Quantity::Frequency, measured.frequency_hz, valid.frequency_hz)?;
        let mut peak_t = chosen(region.peak_flux_t, Quantity::PeakFlux, measured.peak_flux_t, valid.peak_flux_t)?;
        if peak_t.min <= 0.0 {
            return Err(Error::Unusable("the range of the fit: the least peak flux density must be above 0 T".into()));
        }
        if let (None, Some(compact)) = (region.peak_flux_t, model.compact()) {
            peak_t.max = peak_t.max.min(SATURATION_SHARE * compact.magnetisation(temperature_c.max).saturation_t);
            peak_t.min = peak_t.min.min(peak_t.max);
        }
        Ok(Self {
            model,
            frequency_hz: widened(frequency_hz, valid.frequency_hz),
            peak_t: widened(peak_t, valid.peak_flux_t),
            slew_t_per_s: region.peak_flux_t.is_none().then_some(measured.slew_t_per_s),
            temperature_c,
        })
    }

    fn peaks_t(&self, frequency_hz: f32) -> Interval {
        let Some(slew) = self.slew_t_per_s else { return self.peak_t };
        let peak_t = |slew: f32| self.peak_t.nearest(slew / (4.0 * frequency_hz * expf(SINE_SHARPNESS)));
        widened(Interval::new(peak_t(slew.min * SLEW_MARGIN), peak_t(slew.max / SLEW_MARGIN)), self.peak_t)
    }

    /// The model's sines at so many points along each quantity, with both ends.
    fn sines(&self, points: usize) -> Result<Vec<Sine>> {
        let shares = || (0..points).map(move |index| index as f64 / (points - 1) as f64);
        let by_ratio = |span: Interval| {
            let (min, max) = (f64::from(span.min), f64::from(span.max));
            shares().map(move |share| (min * pow(max / min, share)) as f32)
        };
        let (mut workspace, mut sines, span_c) = (Box::new(Workspace::new()), Vec::new(), self.temperature_c);
        // The hottest and largest come first, so that a refusal names the corner that saturates.
        for temperature_c in shares().map(|share| span_c.nearest(span_c.max - share as f32 * span_c.width())) {
            for frequency_hz in by_ratio(self.frequency_hz) {
                for peak_t in by_ratio(self.peaks_t(frequency_hz)).rev() {
                    let point = OperatingPoint::new(frequency_hz, temperature_c);
                    let answer = self.model.predict(&mut workspace, &Shape::Sine { peak_t }, point, Options::default());
                    let answer = answer.map_err(refusal)?;
                    let (loss_w_per_m3, is_estimated) = (answer.loss_w_per_m3, !answer.estimated_because.is_empty());
                    sines.push(Sine { frequency_hz, peak_t, temperature_c, loss_w_per_m3, is_estimated });
                }
            }
        }
        Ok(sines)
    }
}

fn widened(span: Interval, valid: Interval) -> Interval {
    let middle = (span.min * span.max).sqrt();
    Interval::new(span.min.min(middle / LEAST_REACH).max(valid.min), span.max.max(middle * LEAST_REACH).min(valid.max))
}

/// ln k, α, β, and the slope and curvature of the temperature factor about `reference_c`, by Gauss–Newton steps on the
/// first `unknowns` of them.
fn solve(sines: &[Sine], reference_c: f32, unknowns: usize) -> Option<[f64; 5]> {
    const MOST_STEPS: usize = 100;
    /// The fit has settled when a step moves no ln P by more than this.
    const SETTLED: f64 = 1e-7;
    /// A step moves the temperature factor by at most this share of itself, which keeps it positive.
    const LONGEST_STEP: f64 = 0.5;
    let mut found = [0.0; 5];
    for _ in 0..MOST_STEPS {
        let linearised = sines.iter().map(|sine| {
            let [ln_f, ln_b, ln_loss] = [sine.frequency_hz, sine.peak_t, sine.loss_w_per_m3].map(|x| log(x.into()));
            let rise = f64::from(sine.temperature_c - reference_c);
            let factor = 1.0 + found[3] * rise + found[4] * rise * rise;
            let gradient = [1.0, ln_f, ln_b, rise / factor, rise * rise / factor];
            (gradient, ln_loss - dot(&found[..3], &gradient) - log(factor))
        });
        let (gradients, residuals): (Vec<[f64; 5]>, Vec<f64>) = linearised.unzip();
        let columns: Vec<Vec<f64>> =
            (0..unknowns).map(|index| gradients.iter().map(|row| row[index]).collect()).collect();
        let normal = (0..unknowns).map(|row| columns[..=row].iter().map(|column| dot(column, &columns[row])).collect());
        let pulls: Vec<f64> = columns.iter().map(|column| dot(column, &residuals)).collect();
        let step = Cholesky::new(normal.collect())?.solve(&pulls);
        let moved =
            |from: usize| gradients.iter().map(|row| dot(&row[from..], &step[from..]).abs()).fold(0.0, f64::max);
        let share = (LONGEST_STEP / moved(3)).min(1.0);
        found.iter_mut().zip(&step).for_each(|(value, step)| *value += share * step);
        if moved(0) < SETTLED {
            return found.iter().all(|value| value.is_finite()).then_some(found);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_coefficients_are_found_again() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..20 {
            let known = [random.f64(), 1.0 + random.f64(), 2.0 + random.f64(), -0.02 * random.f64(), 4e-4];
            let sine = |_| {
                let (frequency_hz, peak_t) = (5e4 + 4e5 * random.f32(), 0.02 + 0.2 * random.f32());
                let rise = 120.0 * random.f64() - 60.0;
                let loss = known[0].exp() * f64::from(frequency_hz).powf(known[1]) * f64::from(peak_t).powf(known[2]);
                let loss_w_per_m3 = (loss * (1.0 + known[3] * rise + known[4] * rise * rise)) as f32;
                Sine { frequency_hz, peak_t, temperature_c: 70.0 + rise as f32, loss_w_per_m3, is_estimated: false }
            };
            let found = solve(&(0..50).map(sine).collect::<Vec<_>>(), 70.0, 5).unwrap();
            assert!(found.iter().zip(known).all(|(found, known)| (found - known).abs() < 1e-3 * known.abs()));
        }
    }
}
