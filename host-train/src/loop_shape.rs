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

/// A fit may make H travel this many times twice its swing, which it travels if it rises once and falls once.
const MOST_TRAVEL: f32 = 1.02;

/// The most needed first: b and a viscous field; a bend of the magnetisation curve; a coercive field; the viscous one
/// with a lag; the coercive one's narrowing towards the tips; and a sharper bend.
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
        let values = [b, *slope, b * square, coercive, lagging, coercive * square, b * square * square];
        terms.iter_mut().zip(values).for_each(|(term, value)| term[at] = value);
    }
    terms
}

impl LoopShape {
    /// A loop of this relative permeability, with a usual curvature.
    pub fn usual(permeability: f32) -> Self {
        Self([0.9, 0.0, 0.1, 0.0, 0.0, 0.0, 0.0].map(|share| share / (Magnetisation::MU_0 * permeability)))
    }

    /// The least-squares fit to a measured loop, with as many terms as draw the `ideal` flux's H without a spike.
    pub fn fit(flux_t: &[f32; SAMPLES], field_a_per_m: &[f32; SAMPLES], ideal_t: &[f32; SAMPLES]) -> Option<Self> {
        let ideal_terms = terms(ideal_t, Interval::spanning(*ideal_t)?);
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
        let is_clean = |solved: &Vec<f64>| {
            let mut field = [0.0; SAMPLES];
            ideal_terms.iter().zip(solved).for_each(|(term, &weight)| add_scaled(&mut field, weight as f32, term));
            let travel: f32 = field.iter().zip(field.iter().cycle().skip(1)).map(|(from, to)| (to - from).abs()).sum();
            Interval::spanning(field).is_some_and(|span| travel <= MOST_TRAVEL * 2.0 * span.width())
        };
        let solved = (2..=TERMS).rev().filter_map(solve).find(is_clean).filter(|solved| solved[0] > 0.0)?;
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
