//! Marks the switching cycles of a record, one instant in each.
//!
//! A record holds loops of many sizes: noise, ringing, switching, a line cycle. Switching is taken to be the size that
//! carries most of the loss.

use cahr_model::statistics::quantile;

use crate::capture::counter::{self, Closed};
use crate::capture::signal::bounds;
use crate::capture::trace::{Trace, Window};

/// A reversal smaller than this share of the typical swing stays inside its cycle.
const MAJOR: f64 = 0.6;
/// The quantile of the cycles' lengths that is typical. Every other cycle of a short burst holds a pause.
const TYPICAL_LENGTH: f64 = 0.3;
/// Loops are sorted into this many sizes for each doubling, down to 2⁻²⁰ of the whole swing.
const SIZES: [f64; 2] = [16.0, 20.0];

/// The cycles of a record that are about as large as its typical ones, or larger.
pub(super) struct Marks {
    pub(super) swing: f64,
    /// Each runs from one mark to the next, and so holds any pause or smaller cycles between them.
    pub(super) cycles: Vec<Window>,
}

impl Marks {
    /// Takes the typical swing from the loops in `sample`.
    pub(super) fn find(trace: &Trace, sample: Window) -> Self {
        let swing = typical_swing(trace, sample);
        let turns = turning_points(&trace.flux, MAJOR * swing);
        // The first and the last turn may only be where the record stops, unless their strokes are of full size.
        let is_whole = |&(at, &[from, to]): &(usize, &[usize; 2])| {
            let size = |at: usize| turns.get(at + 1).map(|&to| (trace.flux[to] - trace.flux[turns[at]]).abs());
            let other = if at == 0 { size(2) } else { size(at.saturating_sub(2)).filter(|_| at + 2 == turns.len()) };
            (from > 0 && to + 1 < trace.flux.len()) || other.is_some_and(|other| size(at) >= Some(WHOLE * other))
        };
        // The steeper of the two directions gives the sharper marks, and has no pause in its middle.
        let passes = [0, 1].map(|first| {
            let strokes = turns.array_windows().enumerate().skip(first).step_by(2).filter(is_whole);
            strokes.map(|(_, &stroke)| middle_third(trace, stroke)).collect::<Vec<_>>()
        });
        let slowness =
            |passes: &[Window]| passes.iter().map(|pass| pass.duration_s()).sum::<f64>() / passes.len() as f64;
        let marks = &passes[usize::from(passes[0].len() < 2 || slowness(&passes[1]) < slowness(&passes[0]))];
        let cycles = marks.array_windows().map(|[a, b]| Window { start_s: a.at(0.5), end_s: b.at(0.5) });
        Self { swing, cycles: cycles.filter(|cycle| cycle.duration_s() > 0.0).collect() }
    }

    pub(super) fn period_s(&self) -> Option<f64> {
        let lengths_s = self.cycles.iter().map(|cycle| cycle.duration_s());
        let count = self.cycles.len().checked_sub(1)?;
        // Rounding down picks a length that occurs.
        Some(quantile(lengths_s, (TYPICAL_LENGTH * count as f64).floor() / count.max(1) as f64))
    }
}

/// A stroke at an end of the record is whole if it is this share of the next one like it.
const WHOLE: f64 = 0.995;

/// The swing below which half of the loss lies. Loss goes roughly as the square of the swing, and grows with speed.
fn typical_swing(trace: &Trace, sample: Window) -> f64 {
    let (first, last) = (trace.index_at(sample.start_s), trace.index_at(sample.end_s) + 1);
    let (time_s, flux) = (&trace.time_s[first..=last], &trace.flux[first..=last]);
    let (low, high) = bounds(flux.iter().copied());
    let is_turn =
        |&at: &usize| at == 0 || at + 1 == flux.len() || (flux[at] > flux[at - 1]) != (flux[at + 1] > flux[at]);
    let turns = (0..flux.len()).filter(is_turn).map(|at| (time_s[at], flux[at] - low));
    let mut sizes = vec![(0.0, 0.0); (SIZES[0] * SIZES[1]) as usize];
    // Against so small a size of the cycles no loop is a pause to another, so each keeps its own time.
    let unit = (high - low) * libm::exp2(-SIZES[1]);
    counter::count(turns, &[], [unit, sample.duration_s()], &mut |Closed { stretch, reach, is_main, .. }| {
        let swing = f64::from(reach[1] - reach[0]);
        if swing > 1.0 && stretch.time > 0.0 {
            let weight = swing * swing / f64::from(libm::cbrtf(stretch.time)) * if is_main { 0.5 } else { 1.0 };
            let at = ((SIZES[0] * f64::from(libm::log2f(swing as f32))) as usize).min(sizes.len() - 1);
            sizes[at] = (sizes[at].0 + weight, sizes[at].1 + weight * swing);
        }
    });
    let mut rest = 0.5 * sizes.iter().map(|size| size.0).sum::<f64>();
    let median = sizes.iter().find(|size| {
        rest -= size.0;
        rest < 0.0
    });
    median.map_or(high - low, |(weight, moment)| unit * moment / weight)
}

/// The extremes from which the flux retreats by more than `threshold`, and the last one reached.
fn turning_points(flux: &[f64], threshold: f64) -> Vec<usize> {
    let (mut points, mut low, mut high, mut rising) = (Vec::new(), 0, 0, None);
    for (index, &here) in flux.iter().enumerate() {
        high = if here > flux[high] { index } else { high };
        low = if here < flux[low] { index } else { low };
        if rising != Some(true) && here - flux[low] > threshold {
            points.push(low);
            (rising, high) = (Some(true), index);
        } else if rising != Some(false) && flux[high] - here > threshold {
            points.push(high);
            (rising, low) = (Some(false), index);
        }
    }
    points.extend(rising.map(|rising| if rising { high } else { low }));
    points
}

/// When a stroke passes from a third of its way to two thirds. Its ends wander in a pause or with ringing.
fn middle_third(Trace { time_s, flux, .. }: &Trace, [from, to]: [usize; 2]) -> Window {
    let share = |index: usize| (flux[index] - flux[from]) / (flux[to] - flux[from]);
    let crossing_s = |before: usize, level: f64| {
        let part = (level - share(before)) / (share(before + 1) - share(before));
        time_s[before] + part * (time_s[before + 1] - time_s[before])
    };
    let late = (from..to).find(|&index| share(index + 1) >= 2.0 / 3.0).unwrap_or(from);
    let early = (from..=late).rfind(|&index| share(index) <= 1.0 / 3.0).unwrap_or(from);
    Window { start_s: crossing_s(early, 1.0 / 3.0), end_s: crossing_s(late, 2.0 / 3.0) }
}
