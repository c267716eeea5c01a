//! Chooses what to average over in a record whose cycles keep changing.

use super::marks::Marks;
use super::repeat::{self, STEPS};
use super::short::CLOSED;
use crate::capture::trace::{Trace, Window};

/// A pattern of fewer cycles is averaged well enough as it stands.
const MIN_PATTERN_CYCLES: f64 = 4.0;
/// A pattern has shown itself again if this share of the record repeats it.
const MIN_OVERLAP: f64 = 0.25;
/// Repeats whose energies differ by less than this share are alike. The first ones of a start-up are not.
const SAME_ENERGY: f64 = 0.03;
/// A cycle longer than this many typical ones holds a pause or smaller cycles. So near, a mark lies beside a pause.
const NEAR_PERIODS: f64 = 2.5;

/// The part of a changing record that is scored.
pub(in crate::capture) struct Changing {
    pub(in crate::capture) window: Window,
    /// The pauses in it.
    pub(in crate::capture) idle: Vec<Window>,
    /// The cycle of the largest swing.
    pub(in crate::capture) largest: Window,
    /// The swing and the length of a typical cycle.
    pub(in crate::capture) swing: f64,
    pub(in crate::capture) period_s: f64,
}

/// Takes the whole record if `is_forced`, and otherwise whole repeats of its pattern. A voltage loses its offset.
pub(super) fn cut(trace: &mut Trace, marks: &Marks, idle: &[Window], slack: f64, is_forced: bool) -> Changing {
    let (whole, swing) = (trace.whole(), marks.swing);
    let period_s = marks.period_s().unwrap_or(whole.duration_s());
    // A line cycle fades in and out of its pauses, and a burst starts or stops at once.
    let is_beside_mark = |time_s: f64| {
        let cycle =
            marks.cycles.get(marks.cycles.partition_point(|cycle| cycle.end_s < time_s)).or(marks.cycles.last());
        cycle.is_some_and(|it| (it.start_s - time_s).abs().min((it.end_s - time_s).abs()) < NEAR_PERIODS * period_s)
    };
    let has_bursts = idle.iter().any(|pause| is_beside_mark(pause.start_s) || is_beside_mark(pause.end_s));
    let window = match (is_forced, has_bursts) {
        (true, _) => whole,
        (false, true) => whole_bursts(whole, idle),
        (false, false) => {
            let extent = extent(trace, marks, period_s);
            whole_repeats(trace, extent, period_s).unwrap_or(extent)
        }
    };
    let within =
        |pause: &Window| Window { start_s: pause.start_s.max(window.start_s), end_s: pause.end_s.min(window.end_s) };
    let idle: Vec<Window> = idle.iter().map(within).filter(|pause| pause.duration_s() > 0.0).collect();
    if trace.is_voltage {
        trace.set_tilt(trace.tilt + trace.drift(window));
        if has_bursts {
            close_bursts(trace, window, &idle, |duration_s| swing * (CLOSED + slack * (1.0 + duration_s / period_s)));
        }
    }

    let is_inside = |cycle: &&Window| window.start_s <= cycle.start_s && cycle.end_s <= window.end_s;
    let cycles = marks.cycles.iter().filter(is_inside).filter(|cycle| cycle.duration_s() < NEAR_PERIODS * period_s);
    let largest = cycles.map(|&cycle| (trace.swing(cycle), cycle)).max_by(|a, b| a.0.total_cmp(&b.0));
    Changing { window, idle, largest: largest.map_or(window, |(_, cycle)| cycle), swing, period_s }
}

/// From the first burst's start to the last one's, or else from end to end.
fn whole_bursts(whole: Window, idle: &[Window]) -> Window {
    let starts_s: Vec<f64> = idle.iter().map(|pause| pause.end_s).filter(|&at_s| at_s < whole.end_s).collect();
    let ends_s: Vec<f64> = idle.iter().map(|pause| pause.start_s).filter(|&at_s| at_s > whole.start_s).collect();
    let repeats = [&starts_s, &ends_s].map(|at_s| Some(Window { start_s: *at_s.first()?, end_s: *at_s.last()? }));
    let longest = repeats.into_iter().flatten().max_by(|a, b| a.duration_s().total_cmp(&b.duration_s()));
    match (longest.filter(|window| window.duration_s() > 0.0), idle) {
        (Some(window), _) => window,
        // Of two bursts that the record's ends may have cut, the longer is nearer to whole.
        (None, [pause]) if starts_s.len() == 1 && ends_s.len() == 1 => {
            if pause.start_s - whole.start_s >= whole.end_s - pause.end_s {
                Window { end_s: pause.end_s, ..whole }
            } else {
                Window { start_s: pause.start_s, ..whole }
            }
        }
        _ => whole,
    }
}

/// Makes each pause flat, and each burst end where it started if its gap is within `explained` for its length.
fn close_bursts(trace: &mut Trace, window: Window, idle: &[Window], explained: impl Fn(f64) -> f64) {
    let idle_s: f64 = idle.iter().map(|pause| pause.duration_s()).sum();
    let offset = idle.iter().map(|&pause| trace.drift(pause) * pause.duration_s()).sum::<f64>() / idle_s;
    if !offset.is_finite() {
        return;
    }
    // A voltage that stands still is the probe's offset itself.
    trace.set_tilt(trace.tilt + offset);
    let mut borders_s = vec![window.start_s];
    borders_s.extend(idle.iter().flat_map(|pause| [pause.start_s, pause.end_s]).chain([window.end_s]));
    let gap = |(at, &[start_s, end_s]): (usize, &[f64; 2])| {
        let gap = trace.at(end_s) - trace.at(start_s);
        if at % 2 == 1 || gap.abs() < explained(end_s - start_s) { gap } else { 0.0 }
    };
    let gaps: Vec<f64> = borders_s.array_windows().enumerate().map(gap).collect();
    let (mut part, mut removed) = (0, 0.0);
    for (&time_s, flux) in trace.time_s.iter().zip(&mut trace.flux).filter(|(time_s, _)| **time_s > window.start_s) {
        while part < gaps.len() && borders_s[part + 1] <= time_s {
            (removed, part) = (removed + gaps[part], part + 1);
        }
        let share = || (time_s - borders_s[part]) / (borders_s[part + 1] - borders_s[part]);
        *flux -= removed + gaps.get(part).map_or(0.0, |gap| gap * share());
    }
}

/// The whole record if it closes, and otherwise without the broken cycles at its two ends.
fn extent(trace: &Trace, marks: &Marks, period_s: f64) -> Window {
    let whole = trace.whole();
    let closes = ((trace.drift(whole) + trace.tilt) * whole.duration_s()).abs() < CLOSED * marks.swing;
    let Some((first, last)) = marks.cycles.first().zip(marks.cycles.last()).filter(|_| !closes) else { return whole };
    let end_s = |mark_s: f64, own_s: f64| if (mark_s - own_s).abs() < NEAR_PERIODS * period_s { mark_s } else { own_s };
    Window { start_s: end_s(first.start_s, whole.start_s), end_s: end_s(last.end_s, whole.end_s) }
}

/// The last whole repeats of the pattern in which the swing changes, such as line cycles. That leaves out a start-up
/// and an unfinished repeat, either of which would tilt the mean. `None` if no pattern shows twice.
fn whole_repeats(trace: &Trace, extent: Window, period_s: f64) -> Option<Window> {
    let length_s = (NEAR_PERIODS * period_s).min(extent.duration_s());
    let swing_at = |step: usize| {
        let start_s = (extent.at(step as f64 / STEPS as f64) - 0.5 * length_s).min(extent.end_s - length_s);
        let start_s = start_s.max(extent.start_s);
        trace.swing(Window { start_s, end_s: start_s + length_s })
    };
    if extent.duration_s() < MIN_PATTERN_CYCLES * period_s {
        return None;
    }
    let swings: Vec<f64> = (0..=STEPS).map(swing_at).collect();
    let lag = repeat::find(&swings).filter(|&lag| lag < (1.0 - MIN_OVERLAP) * STEPS as f64)?;
    if lag / STEPS as f64 * extent.duration_s() < MIN_PATTERN_CYCLES * period_s {
        return None;
    }
    let energy = |repeat: usize| -> f64 {
        let step = |repeats: usize| STEPS.saturating_sub((repeats as f64 * lag).round() as usize);
        swings[step(repeat + 1)..step(repeat)].iter().map(|swing| swing * swing).sum()
    };
    // Rounding a repeat's ends to whole steps moves its energy by a few steps' worth.
    let matching = |&repeat: &usize| (energy(repeat) / energy(0) - 1.0).abs() < SAME_ENERGY + 4.0 / lag;
    let repeats = (0..((STEPS + 1) as f64 / lag) as usize).take_while(matching).count().max(1);
    let start_s = extent.at((1.0 - repeats as f64 * lag / STEPS as f64).max(0.0));

    // A start at the level of the end leaves no broken cycle, and no gap to be taken for an offset.
    let level = trace.at(extent.end_s);
    let near = Window { start_s: (start_s - period_s).max(extent.start_s), end_s: start_s + period_s };
    let lines = trace.corners(near).zip(trace.corners(near).skip(1));
    let crossings_s = lines
        .filter(|(a, b)| (a.1 < level) != (b.1 < level))
        .map(|(a, b)| a.0 + (b.0 - a.0) * (level - a.1) / (b.1 - a.1));
    let nearest_s = crossings_s.min_by(|a, b| (a - start_s).abs().total_cmp(&(b - start_s).abs()));
    // A level at the tips is touched rather than crossed.
    let closest = || trace.corners(near).min_by(|a, b| (a.1 - level).abs().total_cmp(&(b.1 - level).abs()));
    Some(Window { start_s: nearest_s.or_else(|| Some(closest()?.0))?, ..extent })
}
