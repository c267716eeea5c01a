//! Tells a record that settles from one whose cycles keep changing.

use cahr_model::statistics::quantile;

use crate::capture::content::SLOW_LOOP;
use crate::capture::signal::{bounds, mean};
use crate::capture::trace::{Trace, Window, mean_flux};

/// The samples by which two cycles are compared.
const SHAPE_SAMPLES: usize = 32;
/// Of more cycles, an evenly spread choice is compared.
const MAX_COMPARED: usize = 4096;
/// The scatter between neighbours is taken over this many of the last cycles.
const SCATTER_CYCLES: usize = 64;
/// Cycles this close are the same, unless noise or coarse sampling hides more.
const SAME: f64 = 0.02;
/// Jitter and noise hide three times their usual scatter, but no more than this.
const MOST_HIDDEN: f64 = 0.12;
/// A record is steady if this share of it is alike, or the second share if nothing like that came before.
const SETTLED_SHARES: [f64; 2] = [0.6, 0.3];
/// A shorter tail is steady too if it has this many cycles, and tilts by less than this share of what is the same.
const FLAT_TAIL: (usize, f64) = (6, 0.04);
/// A transient is over once it has shrunk to the first share, and is nearly so at the second if it shrinks steadily.
const FADED: [f64; 2] = [0.1, 0.2];
/// Just under a quarter of a period at 60 Hz.
const QUARTER_LINE_CYCLE_S: f64 = 4e-3;

struct Shape {
    flux: Vec<f64>,
    duration_s: f64,
}

impl Shape {
    fn new(trace: &Trace, cycle: Window) -> Self {
        Self { flux: trace.period(cycle, SHAPE_SAMPLES), duration_s: cycle.duration_s() }
    }

    /// The RMS difference in flux or the difference in length, whichever is more, as a share of this cycle's.
    fn distance(&self, other: &Self) -> f64 {
        let apart: f64 = self.flux.iter().zip(&other.flux).map(|(own, other)| (own - other) * (own - other)).sum();
        let size: f64 = self.flux.iter().map(|own| own * own).sum();
        (apart / size).sqrt().max((other.duration_s / self.duration_s - 1.0).abs())
    }
}

/// The usual distance between neighbours among the last cycles.
pub(super) fn scatter(trace: &Trace, cycles: &[Window]) -> f64 {
    let shapes: Vec<Shape> = cycles.iter().rev().take(SCATTER_CYCLES).map(|&cycle| Shape::new(trace, cycle)).collect();
    quantile(shapes.array_windows().map(|[a, b]| a.distance(b)), 0.5).max(0.0)
}

/// How many cycles at the end are in the steady state, or `None` if the record does not reach one. `slack` is what the
/// sampling hides of a cycle's swing, as a share.
pub(super) fn settled_cycles(trace: &Trace, cycles: &[Window], slack: f64) -> Option<usize> {
    /// A stroke at the record's end is not marked, and nor may the one before it be.
    const UNMARKED_PERIODS: f64 = 3.0;
    let last = *cycles.last()?;
    if trace.whole().end_s - last.end_s > UNMARKED_PERIODS * last.duration_s() {
        return None;
    }
    // From the last cycle backwards.
    let (reference, stride) = (Shape::new(trace, last), cycles.len().div_ceil(MAX_COMPARED));
    let distance = |&cycle: &Window| reference.distance(&Shape::new(trace, cycle));
    let distances: Vec<f64> = cycles.iter().rev().step_by(stride).map(distance).collect();
    let scatter = scatter(trace, cycles);
    let hidden = (3.0 * scatter).min(MOST_HIDDEN).max(slack);
    let same = SAME.max(hidden);

    // One odd cycle does not end a run, unless it is far off.
    let is_unlike = |index: usize| {
        let near = &distances[index.saturating_sub(2)..distances.len().min(index + 3)];
        distances[index] > MOST_HIDDEN + slack
            || distances[index] > same && near.iter().filter(|&&d| d > same).count() > 1
    };
    let unlike: Vec<bool> = (0..distances.len()).map(is_unlike).collect();
    let mut runs = unlike.split(|&unlike| unlike).map(<[bool]>::len);
    let tail = runs.next()?.max(1);
    let settled = &cycles[cycles.len().saturating_sub(tail * stride)..];
    let length_s = last.end_s - cycles[0].start_s;
    let share = (last.end_s - settled[0].start_s) / length_s;

    // The crest of a line cycle is briefly steady too, but it has been there before, and it curves away at once.
    let recurs = runs.any(|run| 2 * run >= tail);
    let (latest, earlier) = distances[..2 * tail / 3].split_at(tail / 3);
    let allowed = FLAT_TAIL.1 * same + scatter / (latest.len() as f64).sqrt();
    let is_flat = tail >= FLAT_TAIL.0
        && (mean(earlier) - mean(latest)).abs() < allowed
        && most(earlier) < hidden.max(FADED[1] * same);
    // Two cycles can be alike by chance, and cycles that scatter widely show no start-up.
    let follows_start_up = !recurs && scatter < MOST_HIDDEN.min(SAME + slack);
    let is_settled = share >= SETTLED_SHARES[0]
        || follows_start_up && (share >= SETTLED_SHARES[1] || is_flat)
        || !recurs && dies_away(&distances, length_s);
    (is_settled && !runs_slow_loop(trace, settled, slack)).then_some(settled.len())
}

/// Whether the changes are a transient that has nearly ended. `distances` run from the last cycle backwards.
fn dies_away(distances: &[f64], length_s: f64) -> bool {
    /// Each quarter of a fading transient is at most this share of the one before.
    const SHRINKS: f64 = 0.9;
    let quarter = |number: usize| most(&distances[number * distances.len() / 4..(number + 1) * distances.len() / 4]);
    let [last, third, second, first] = [0, 1, 2, 3].map(quarter);
    let is_over = last.max(third) < MOST_HIDDEN.min(FADED[0] * first.max(second));
    // From a zero crossing to a crest, a line cycle looks just the same, but takes longer.
    let is_fading = second < SHRINKS * first && third < SHRINKS * second && last < MOST_HIDDEN.min(FADED[1] * first);
    distances.len() >= 2 * 4 && (is_over || is_fading && length_s < QUARTER_LINE_CYCLE_S)
}

/// Whether equal cycles ride on a slow swing that does not die away.
fn runs_slow_loop(trace: &Trace, cycles: &[Window], slack: f64) -> bool {
    /// Edges that slip one way for half of the cycles, and back for the rest, move the flux by this much slack for each.
    const BEAT: f64 = 0.25;
    let level = |&cycle: &Window| (cycle.at(0.5), mean_flux(trace.corners(cycle)));
    let levels: Vec<(f64, f64)> = cycles.iter().step_by(cycles.len().div_ceil(MAX_COMPARED)).map(level).collect();
    let wander = |levels: &[(f64, f64)]| {
        let [first, .., last] = *levels else { return 0.0 };
        let drift = (last.1 - first.1) / (last.0 - first.0);
        let (low, high) = bounds(levels.iter().map(|(time_s, flux)| flux - drift * (time_s - first.0)));
        high - low
    };
    let (earlier, later) = levels.split_at(levels.len() / 2);
    let explained = if trace.is_voltage { slack * (1.0 + BEAT * cycles.len() as f64) } else { 0.0 };
    wander(&levels) > (SLOW_LOOP - 1.0 + explained) * trace.swing(cycles[cycles.len() - 1])
        && wander(later) > 0.5 * wander(earlier)
}

fn most(distances: &[f64]) -> f64 {
    distances.iter().copied().fold(0.0, f64::max)
}
