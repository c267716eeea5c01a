//! The closed loops of a changing record, thinned to a number that is quick to score.

use cahr_core::loops::Loop;
use cahr_core::period::NEGLIGIBLE;

use super::content::{Found, Loops, Visit, rough_energy, stand_ins};
use super::counter::{Closed, count};
use super::signal::bounds;
use super::trace::{Trace, Window, mean_flux};

/// A loop of this share of the cycles around it is a cycle itself. Ringing stays below a third.
const CYCLE_SHARE: f64 = 0.4;
/// It must also last this share of a typical period, unlike noise. Critical conduction spans about five to one.
const SHORTEST_CYCLE: f32 = 0.1;
/// Of the brief loops in a slice of the history, this many are kept to stand for all.
const LOOPS_PER_SLICE: usize = 12;
/// A slice's loops are thinned whenever there are this many, which bounds the memory.
const MAX_GATHERED: usize = 64 * LOOPS_PER_SLICE;

/// A loop, with when and how often it runs.
#[derive(Clone, Copy)]
struct Run {
    found: Found,
    window: Window,
    count: f64,
}

impl Run {
    fn energy(&self) -> f64 {
        self.count * rough_energy(self.found.one.peak_t.into(), self.found.one.time.into())
    }
}

/// Leaves `most` of a slice's loops, with the rough energy of all.
fn thin(runs: &mut Vec<Run>, most: usize, slice: Window) {
    if runs.len() > most {
        let size = |run: &Run| run.energy() / run.count;
        runs.sort_by(|a, b| size(a).total_cmp(&size(b)));
        let energies: Vec<f64> = runs.iter().map(Run::energy).collect();
        let chosen: Vec<(usize, f64)> = stand_ins(&energies, most).into_iter().zip(energies).collect();
        let merged = |group: &[(usize, f64)]| {
            let run = runs[group[0].0];
            Run { count: group.iter().map(|each| each.1).sum::<f64>() / size(&run), window: slice, ..run }
        };
        *runs = chosen.chunk_by(|a, b| a.0 == b.0).map(merged).collect();
    }
}

/// The loops of a window, when they run, and how many of them are switching cycles.
pub(super) fn extract(
    trace: &Trace,
    window: Window,
    idle: &[Window],
    scales @ [unit, period_s]: [f64; 2],
    slices: usize,
) -> (Loops, Vec<Visit>, usize) {
    let slice_s = window.duration_s() / slices as f64;
    let slice = |at: usize| Window {
        start_s: window.at(at as f64 / slices as f64),
        end_s: window.at((at + 1) as f64 / slices as f64),
    };
    let gap = (trace.at(window.end_s) - trace.at(window.start_s)) / unit;
    let (mut brief, mut runs, mut cycles) = (vec![Vec::new(); slices], Vec::new(), 0);
    count(trace.corners(window), idle, scales, &mut |Closed {
                                                         stretch,
                                                         reach: [low, high],
                                                         start_s,
                                                         around,
                                                         is_main,
                                                     }| {
        let swing = f64::from(high - low);
        let [least_swing, least_slope] = NEGLIGIBLE.map(f64::from);
        // A triangle's integral of the slope is four times the square of its swing.
        let counts = swing > least_swing * around || f64::from(stretch.slopes[1]) > least_slope * 4.0 * around * around;
        let one = Loop::new(stretch, low, high);
        if !counts || !rough_energy(swing, one.time.into()).is_normal() {
            return;
        }
        cycles += usize::from(swing > CYCLE_SHARE * around && stretch.time > SHORTEST_CYCLE);
        let duration_s = (f64::from(stretch.time) * period_s).min(window.duration_s());
        let start_s = start_s.min(window.end_s - duration_s);
        let [_, first, _, signed] = stretch.slopes;
        let slopes = [first + signed, first - signed].map(|sum| 0.5 * sum / (high - low));
        let run = Run {
            found: Found { one, smallness: (1.0 - swing / around).max(0.0) as f32, slopes },
            window: Window { start_s, end_s: start_s + duration_s },
            // Flux that never returns to its start has run only half of its largest loop.
            count: if is_main { 1.0 - 0.5 * (gap * gap / (swing * swing)).min(1.0) } else { 1.0 },
        };
        if duration_s > slice_s {
            return runs.push(run);
        }
        let at = (((run.window.at(0.5) - window.start_s) / slice_s) as usize).min(slices - 1);
        brief[at].push(run);
        if brief[at].len() == MAX_GATHERED {
            thin(&mut brief[at], MAX_GATHERED / 8, slice(at));
        }
    });
    for (at, mut gathered) in brief.into_iter().enumerate() {
        thin(&mut gathered, LOOPS_PER_SLICE, slice(at));
        runs.append(&mut gathered);
    }

    let (low, high) = bounds(trace.corners(window).map(|(_, flux)| flux / unit));
    let moment: f64 = runs.iter().map(|run| run.energy() * f64::from(run.found.one.mean_t)).sum();
    let loops = Loops {
        each: runs.iter().map(|run| run.found).collect(),
        period_s,
        reach: [low as f32, high as f32],
        mean: (mean_flux(trace.corners(window)) / unit) as f32,
        centre: (moment / runs.iter().map(Run::energy).sum::<f64>()) as f32,
    };
    let visit = |(part, &Run { window, count, .. }): (usize, &Run)| Visit { part, window, count };
    (loops, runs.iter().enumerate().map(visit).collect(), cycles)
}
