//! Tells a record that settles from one whose cycles keep changing.

use crate::capture::signal::{mean, median};
use crate::capture::trace::{Trace, Window};

/// The samples by which two cycles are compared.
const SHAPE_SAMPLES: usize = 32;
/// Cycles this close are the same, unless noise or coarse sampling hides more.
const SAME: f64 = 0.02;
const MOST_HIDDEN: f64 = 0.12;
/// Just under a quarter of a period at 60 Hz.
const QUARTER_LINE_CYCLE_S: f64 = 4e-3;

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
    let scatter = scatter(trace, cycles);
    let hidden = (3.0 * scatter.max(sampling)).min(MOST_HIDDEN);
    let same = SAME.max(hidden);

    // An edge that slips by a sample upsets a single cycle, which does not end a run.
    let is_unlike = |index: usize| {
        let near = &distances[index.saturating_sub(2)..distances.len().min(index + 3)];
        distances[index] > MOST_HIDDEN || distances[index] > same && near.iter().filter(|&&d| d > same).count() > 1
    };
    let unlike: Vec<bool> = (0..distances.len()).map(is_unlike).collect();
    let mut runs = unlike.split(|&unlike| unlike).map(<[bool]>::len);
    let tail = runs.next()?.max(1);
    let length_s = last.end_s - cycles[0].start_s;
    let share = (last.end_s - cycles[cycles.len() - tail].start_s) / length_s;

    // The crest of a line cycle is briefly steady too, but it has been there before, and it curves away at once.
    let recurs = runs.any(|run| 2 * run >= tail);
    let (latest, earlier) = distances[..2 * tail / 3].split_at(tail / 3);
    let allowed = 0.04 * same + scatter / (latest.len() as f64).sqrt();
    let is_flat = tail >= 6 && (mean(earlier) - mean(latest)).abs() < allowed && most(earlier) < hidden.max(0.2 * same);
    let is_settled = share >= 0.6 || !recurs && (share >= 0.3 || is_flat);
    (is_settled || dies_away(&distances, length_s)).then_some(tail)
}

/// Whether the changes are a transient that has nearly ended. `distances` run from the last cycle backwards.
fn dies_away(distances: &[f64], length_s: f64) -> bool {
    let quarter = |number: usize| most(&distances[number * distances.len() / 4..(number + 1) * distances.len() / 4]);
    let [last, third, second, first] = [0, 1, 2, 3].map(quarter);
    let is_over = last.max(third) < MOST_HIDDEN.min(0.1 * first.max(second));
    // From a zero crossing to a crest, a line cycle looks just the same, but takes longer.
    let is_fading = second < 0.9 * first && third < 0.9 * second && last < MOST_HIDDEN.min(0.2 * first);
    distances.len() >= 4 && (is_over || is_fading && length_s < QUARTER_LINE_CYCLE_S)
}

fn most(distances: &[f64]) -> f64 {
    distances.iter().copied().fold(0.0, f64::max)
}
