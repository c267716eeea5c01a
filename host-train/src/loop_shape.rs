//! The shape of a hysteresis loop without a rig's ringing.
//!
//! Measured H spikes and rings after each corner. Fitted by a few smooth terms, it can be drawn for any other flux, which
//! gives ideal and model-labelled waveforms an H that a designer would recognise.

use cahr_core::field::{BUFFER, Enclosure, enclose};
use cahr_core::range::Interval;
use cahr_core::{Magnetisation, SAMPLES};
use cahr_model::algebra::{Cholesky, add_scaled, dot, vectorised};
use cahr_model::dataset::Period;

const TERMS: usize = 7;

/// The slope is the mean over twice this many samples of the change across as many, about what the network's window lets through.
const BLUR: usize = 8;

/// The time constant of the relaxation term, in samples.
const RELAXATION: f32 = 64.0;

/// The pull of each coefficient towards zero, as a share of its term's square. On a sine, three terms are nearly alike.
const RIDGE: f64 = 1e-3;

/// The coefficients of H, in A/m for each tesla of peak.
#[derive(Clone, Copy)]
pub(crate) struct LoopShape([f32; TERMS]);

/// Three odd powers of b, for the magnetisation curve; a coercive field, and its narrowing towards the tips; a viscous
/// field; and the same with a lag.
fn terms(flux_t: &[f32; SAMPLES], span_t: Interval) -> Box<[[f32; SAMPLES]; TERMS]> {
    let b = flux_t.map(|flux_t| 2.0 * (flux_t - span_t.min) / span_t.width() - 1.0);
    let change = |at: usize| b[(at + BLUR) % SAMPLES] - b[(at + SAMPLES - BLUR) % SAMPLES];
    let mut window: f32 = (SAMPLES - BLUR..SAMPLES + BLUR).map(change).sum();
    let viscous: [f32; SAMPLES] = std::array::from_fn(|at| {
        window += change(at + BLUR) - change(at + SAMPLES - BLUR);
        // One on a symmetric triangle.
        let slope = window * (SAMPLES as f32 / (16 * BLUR * BLUR) as f32);
        3.0 * slope / (3.0 + slope.abs())
    });
    let lag = |lagging: f32, slope: &f32| lagging + (slope - lagging) / RELAXATION;
    let mut lagging = viscous.iter().fold(0.0, lag);
    let mut terms = Box::new([b; TERMS]);
    for (at, (&b, slope)) in b.iter().zip(&viscous).enumerate() {
        lagging = lag(lagging, slope);
        let (square, coercive) = (b * b, slope / (slope.abs() + 0.2));
        let values = [b, b * square, b * square * square, coercive, coercive * square, *slope, lagging];
        terms.iter_mut().zip(values).for_each(|(term, value)| term[at] = value);
    }
    terms
}

impl LoopShape {
    /// A loop of this relative permeability, with a usual curvature.
    pub fn usual(permeability: f32) -> Self {
        Self([0.9, 0.1, 0.0, 0.0, 0.0, 0.0, 0.0].map(|share| share / (Magnetisation::MU_0 * permeability)))
    }

    /// The least-squares fit to a measured loop.
    pub fn fit(flux_t: &[f32; SAMPLES], field_a_per_m: &[f32; SAMPLES]) -> Option<Self> {
        let span_t = Interval::spanning(*flux_t)?;
        let mut terms = terms(flux_t, span_t);
        terms.iter_mut().for_each(cahr_core::waveform::remove_mean);
        let product = |left: &[f32], right: &[f32]| f64::from(vectorised(|| dot(left, right)));
        let entry = |row: usize, column: usize| {
            product(&terms[row][..], &terms[column][..]) * if row == column { 1.0 + RIDGE } else { 1.0 }
        };
        let solve = |count: usize| {
            let products: Vec<f64> = terms[..count].iter().map(|term| product(term, field_a_per_m)).collect();
            Some(Cholesky::of(count, entry)?.solve(&products))
        };
        // Relaxation only adds to the field. With the other sign the last term would copy the rig's spike.
        let solved = solve(TERMS).filter(|solved| solved[TERMS - 1] >= 0.0).or_else(|| solve(TERMS - 1))?;
        Some(Self(std::array::from_fn(|term| {
            solved.get(term).map_or(0.0, |&weight| weight as f32 * 2.0 / span_t.width())
        })))
    }

    /// H for a flux, with a loop that encloses `energy_j_per_m3`.
    pub fn draw(&self, flux_t: &[f32; SAMPLES], energy_j_per_m3: f32) -> Option<Period> {
        let (span_t, mut field) = (Interval::spanning(*flux_t)?, [0.0; SAMPLES]);
        let peak_t = span_t.width() / 2.0;
        terms(flux_t, span_t)
            .iter()
            .zip(self.0)
            .for_each(|(term, weight)| add_scaled(&mut field, weight * peak_t, term));
        let enclosure = Enclosure { middle_t: span_t.min + peak_t, peak_t, gain: 1.0, energy_j_per_m3 };
        enclose(flux_t, &mut field, enclosure, [&mut [0.0; BUFFER], &mut [0.0; BUFFER]])?;
        cahr_core::waveform::remove_mean(&mut field);
        Some(field.into())
    }
}
