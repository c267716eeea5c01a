//! Chooses what to average over in a record whose cycles keep changing.

use super::repeat::{self, STEPS};
use crate::capture::signal::swing;
use crate::capture::trace::{Trace, Window};

/// A pattern of fewer cycles is averaged well enough as it stands.
const MIN_PATTERN_CYCLES: f64 = 4.0;

/// All the cycles, with the idle time around them. The broken cycles at the two ends are left out.
pub(super) fn extent(trace: &Trace, cycles: &[Window]) -> Window {
    let (whole, first, last) = (trace.whole(), cycles[0], cycles[cycles.len() - 1]);
    let is_idle = |gap_s: f64, cycle: Window| gap_s > 2.0 * cycle.duration_s();
    Window {
        start_s: if is_idle(first.start_s - whole.start_s, first) { whole.start_s } else { first.start_s },
        end_s: if is_idle(whole.end_s - last.end_s, last) { whole.end_s } else { last.end_s },
    }
}

/// The last whole repeats of the pattern in which the swing changes, such as line cycles or bursts. That leaves out a
/// start-up and an unfinished repeat, either of which would tilt the mean. `None` if no pattern shows twice.
pub(super) fn whole_repeats(trace: &Trace, cycles: &[Window], extent: Window) -> Option<Window> {
    let cycle_at = |time_s: f64| {
        cycles.get(cycles.partition_point(|cycle| cycle.end_s < time_s)).filter(|cycle| cycle.start_s <= time_s)
    };
    let swing_at = |step| cycle_at(extent.at(step as f64 / STEPS as f64)).map(|&cycle| swing(&trace.period(cycle, 64)));
    let swings: Vec<f64> = (0..=STEPS).map(|step| swing_at(step).unwrap_or(0.0)).collect();
    let lag = repeat::find(&swings).filter(|&lag| lag < 0.75 * STEPS as f64)?;
    if lag / STEPS as f64 * extent.duration_s() < MIN_PATTERN_CYCLES * cycles[cycles.len() - 1].duration_s() {
        return None;
    }

    let energy = |repeat: usize| -> f64 {
        let step = |repeats: usize| STEPS.saturating_sub((repeats as f64 * lag).round() as usize);
        swings[step(repeat + 1)..step(repeat)].iter().map(|swing| swing * swing).sum()
    };
    let matching = |&repeat: &usize| (energy(repeat) / energy(0) - 1.0).abs() < 0.03 + 4.0 / lag;
    let repeats = (0..(STEPS as f64 / lag + 0.01) as usize).take_while(matching).count().max(1);
    let start_s = extent.at((1.0 - repeats as f64 * lag / STEPS as f64).max(0.0));
    let nearest_edge = |cycle: &Window| if start_s < cycle.at(0.5) { cycle.start_s } else { cycle.end_s };
    Some(Window { start_s: cycle_at(start_s).map_or(start_s, nearest_edge), ..extent })
}
