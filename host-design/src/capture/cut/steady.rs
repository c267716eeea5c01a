//! Tells a record that settles from one whose cycles keep changing.

use crate::capture::signal::{mean, median};
use crate::capture::trace::{Trace, Window};

/// The samples by which two cycles are compared.
const SHAPE_SAMPLES: usize = 32;
/// Cycles this close are the same, unless noise or coarse sampling hides more.
const SAME: f64 = 0.02;
const MOST_HIDDEN: f64 = 0.12;

struct Shape {
    flux: Vec<f64>,
    duration_s: f64,
}

impl Shape {
    fn new(trace: &Trace, cycle: Window) -> Self {
        let mut flux = trace.period(cycle, SHAPE_SAMPLES);
        let mean = mean(&flux);
        flux.iter_mut().for_each(|value| *value -= mean);
        Self { flux, duration_s: cycle.duration_s() }
    }

    /// The RMS difference in flux or the difference in length, whichever is more, as a share of this cycle's.
    fn distance(&self, other: &Self) -> f64 {
        let apart: f64 = self.flux.iter().zip(&other.flux).map(|(own, other)| (own - other).powi(2)).sum();
        let size: f64 = self.flux.iter().map(|own| own * own).sum();
        (apart / size).sqrt().max((other.duration_s / self.duration_s - 1.0).abs())
    }
}

/// The usual distance between neighbours among the last cycles.
pub(super) fn scatter(trace: &Trace, cycles: &[Window]) -> f64 {
    let shapes: Vec<Shape> = cycles.iter().rev().take(64).map(|&cycle| Shape::new(trace, cycle)).collect();
    median(shapes.windows(2).map(|pair| pair[0].distance(&pair[1]))).unwrap_or(0.0)
}

/// How many cycles at the end are in the steady state, or `None` if the record does not reach one.
pub(super) fn settled_cycles(trace: &Trace, cycles: &[Window]) -> Option<usize> {
    let last = *cycles.last()?;
    if trace.whole().end_s - last.end_s > 3.0 * last.duration_s() {
        return None;
    }
    let reference = Shape::new(trace, last);
    // From the last cycle backwards. A pause after a cycle makes it unlike any other.
    let mut next_s = last.end_s;
    let distance = |&cycle: &Window| {
        let pauses = std::mem::replace(&mut next_s, cycle.start_s) - cycle.end_s > 0.5 * cycle.duration_s();
        if pauses { f64::INFINITY } else { reference.distance(&Shape::new(trace, cycle)) }
    };
    let distances: Vec<f64> = cycles.iter().rev().map(distance).collect();
    let sampling = trace.step_s.map_or(0.0, |step_s| step_s / last.duration_s());
    let hidden = (3.0 * scatter(trace, cycles).max(sampling)).min(MOST_HIDDEN);
    let same = SAME.max(hidden);

    let mut runs = distances.split(|&distance| distance > same).map(<[f64]>::len);
    let tail = runs.next()?.max(1);
    let share = (last.end_s - cycles[cycles.len() - tail].start_s) / (last.end_s - cycles[0].start_s);
    let most = |distances: &[f64]| distances.iter().copied().fold(0.0, f64::max);

    // The crest of a line cycle is briefly steady too, but it has been there before, and it curves away at once.
    let recurs = runs.any(|run| 2 * run >= tail);
    let (latest, earlier) = distances[..2 * tail / 3].split_at(tail / 3);
    let is_flat =
        tail >= 6 && (mean(earlier) - mean(latest)).abs() < 0.04 * same && most(earlier) < hidden.max(0.2 * same);
    let late = most(&distances[..distances.len() / 2]);
    let dies_away = late < MOST_HIDDEN && late < 0.1 * most(&distances).min(2.0);
    (share >= 0.6 || dies_away || !recurs && (share >= 0.3 || is_flat)).then_some(tail)
}
