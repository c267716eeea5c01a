//! The shape that a measured waveform was meant to have.
//!
//! A rig's waveforms droop and ring, and users supply textbook ones. A model must give both the same loss.

use crate::network::example::gaussian;
use cahr_core::waveform::remove_mean;
use cahr_core::{Corners, SAMPLES, Shape, Waveform};
use cahr_model::algebra::{dot, vectorised};
use cahr_model::dataset::{Flux, period};
use fastrand::Rng;
use std::f32::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

const HARMONICS: usize = 16;

/// The magnitudes of the slope's harmonics, scaled to unit length. They ignore the start and the polarity, and droop,
/// which mostly turns phases, hardly moves them.
type Spectrum = [f32; HARMONICS];

/// A trapezoid's rise and fall, or `None` for a sine.
type Ramps = Option<(f32, f32)>;

/// Spectra that are less alike than this belong to different shapes.
const LEAST_LIKENESS: f32 = 0.984;

/// A trapezoid must be this much more alike than a triangle, since slow edges make a triangle look like one.
const TRIANGLE_PREFERENCE: f32 = 0.001;

/// Ramps that are not whole tenths of the period must be this much more alike than those that are. Rigs are set to round
/// duties, which dead time then moves by a hundredth or two, and it is the round one that a designer supplies.
const ROUND_PREFERENCE: f32 = 0.006;

/// A waveform with no textbook match is drawn with straight lines that stay within this share of its peak.
const LINE_TOLERANCE: f32 = 0.04;

/// A sine, and every trapezoid and triangle with ramps in whole hundredths of the period.
static TEXTBOOK: LazyLock<Vec<(Ramps, Spectrum)>> = LazyLock::new(|| {
    let ramps =
        (2..=50).flat_map(|rise| (rise..=100 - rise).map(move |fall| (rise as f32 / 100.0, fall as f32 / 100.0)));
    // The drive is two pulses, half a period apart.
    let trapezoids = ramps.map(|(rise, fall)| {
        let harmonic = |k: f32| ((PI * k * rise).sin() - (PI * k).cos() * (PI * k * fall).sin()).abs() / k;
        let weight = if rise + fall > 0.999 { 1.0 } else { 1.0 - TRIANGLE_PREFERENCE };
        let is_round = |ramp: f32| ((10.0 * ramp).round() - 10.0 * ramp).abs() < 0.01;
        let weight = if is_round(rise) && is_round(fall) { weight } else { weight - ROUND_PREFERENCE };
        (Some((rise, fall)), unit(|k| harmonic(k as f32)).map(|value| value * weight))
    });
    trapezoids.chain([(None, unit(|k| f32::from(k == 1)))]).collect()
});

static COSINES_AND_SINES: LazyLock<Vec<[[f32; SAMPLES]; 2]>> = LazyLock::new(|| {
    let wave =
        |k: usize, lag: f32| std::array::from_fn(|n| (TAU * (k * n % SAMPLES) as f32 / SAMPLES as f32 - lag).cos());
    (1..=HARMONICS).map(|k| [wave(k, 0.0), wave(k, PI / 2.0)]).collect()
});

fn unit(harmonic: impl Fn(usize) -> f32) -> Spectrum {
    let spectrum: Spectrum = std::array::from_fn(|index| harmonic(index + 1));
    let length = dot(&spectrum, &spectrum).sqrt();
    spectrum.map(|value| value / length)
}

/// The cosine and sine parts of each harmonic, times its number.
fn slope_harmonics(samples: &[f32; SAMPLES]) -> [[f32; 2]; HARMONICS] {
    std::array::from_fn(|index| {
        COSINES_AND_SINES[index].each_ref().map(|wave| (index + 1) as f32 * vectorised(|| dot(samples, wave)))
    })
}

/// The nearest sine, triangle or trapezoid of the same swing, or else the waveform's outline in a few straight lines.
pub(crate) fn idealise(flux: &Flux, peak_t: f32) -> Flux {
    let Flux::Samples(samples) = flux else { return flux.clone() };
    let harmonics = slope_harmonics(samples);
    let spectrum = unit(|k| harmonics[k - 1][0].hypot(harmonics[k - 1][1]));
    let matches = TEXTBOOK.iter().map(|(ramps, textbook)| (dot(textbook, &spectrum), ramps));
    match matches.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, ramps)) if likeness >= LEAST_LIKENESS => Flux::Shape(Shape::from_ramps(peak_t, *ramps)),
        _ => outline(samples, LINE_TOLERANCE * peak_t).unwrap_or_else(|| flux.clone()),
    }
}

/// A shape as a user might have sampled it badly: with noise of this RMS, or else at every eighth sample.
pub(crate) fn blurred(shape: &Shape, noise_t: Option<f32>, random: &mut Rng) -> Result<Flux, cahr_core::Error> {
    let clean = period(shape)?;
    Ok(Flux::Samples(match noise_t {
        Some(noise_t) => Arc::new(clean.map(|flux_t| flux_t + noise_t * gaussian(random))),
        None => period(&clean.iter().skip(random.usize(..8)).step_by(8).copied().collect::<Vec<_>>()[..])?,
    }))
}

/// Douglas and Peucker's simplification, from the lowest sample to the highest and back.
fn outline(samples: &[f32; SAMPLES], tolerance_t: f32) -> Option<Flux> {
    let at = |index: usize| samples[index % SAMPLES];
    let lowest = (0..SAMPLES).min_by(|&a, &b| at(a).total_cmp(&at(b)))?;
    let highest = (lowest..lowest + SAMPLES).max_by(|&a, &b| at(a).total_cmp(&at(b)))?;
    let (mut corners, mut start, mut ends) = (Vec::new(), lowest, vec![lowest + SAMPLES, highest]);
    while let Some(&end) = ends.last() {
        let line = |index: usize| at(start) + (at(end) - at(start)) * (index - start) as f32 / (end - start) as f32;
        let gaps = (start + 1..end).map(|index| ((at(index) - line(index)).abs(), index));
        match gaps.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((gap, index)) if gap > tolerance_t => ends.push(index),
            _ => {
                corners.push(((start - lowest) as f32 / SAMPLES as f32, at(start)));
                start = ends.pop()?;
            }
        }
    }
    through_corners(&corners)
}

/// The piecewise-linear period through `(time, flux_t)` corners, less its mean.
fn through_corners(corners: &[(f32, f32)]) -> Option<Flux> {
    let mut flux_t = [0.0; SAMPLES];
    Corners(corners).render(&mut flux_t).ok()?;
    remove_mean(&mut flux_t);
    Some(Flux::Samples(Arc::new(flux_t)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shifted_inverted_drooping_shape_is_recognised() {
        let mut random = fastrand::Rng::with_seed(1);
        for ramps in [None, Some((0.1, 0.9)), Some((0.5, 0.5)), Some((0.2, 0.4)), Some((0.13, 0.13))] {
            let shape = Shape::from_ramps(0.1, ramps);
            let (ideal, lag) = (period(&shape).unwrap(), random.usize(..SAMPLES));
            let mut leaked = 0.0;
            let mut flux_t = std::array::from_fn(|at| {
                leaked += ideal[(at + lag) % SAMPLES] * 2e-4;
                leaked - ideal[(at + lag) % SAMPLES]
            });
            remove_mean(&mut flux_t);
            let measured = Flux::Samples(Arc::new(flux_t));
            let found = idealise(&measured, 0.1);
            assert!(matches!(found, Flux::Shape(found) if found == shape), "{found:?} for {shape:?}");
        }
    }

    #[test]
    fn a_shape_with_one_pause_keeps_it_and_loses_its_ripple() {
        let clean = period(&through_corners(&[(0.0, -0.1), (0.2, 0.1), (0.5, -0.1), (0.99, -0.1)]).unwrap()).unwrap();
        let rippled = std::array::from_fn(|at| clean[at] + 0.001 * (at as f32 * 0.3).sin());
        let found = period(&idealise(&Flux::Samples(Arc::new(rippled)), 0.1)).unwrap();
        let bends = found.array_windows().filter(|[a, b, c]| (a - 2.0 * b + c).abs() > 1e-6).count();
        let spread = |flux_t: &[f32; SAMPLES]| dot(flux_t, flux_t).sqrt();
        assert!(bends <= 6 && (spread(&found) / spread(&clean) - 1.0).abs() < 0.02, "{bends} bends");
    }
}
