//! Cuts a record into the cycles that are scored.

mod changing;
mod loops;
mod repeat;
mod short;
mod steady;

use super::trace::{Trace, Window};
use super::{Span, signal};

/// With fewer cycles than this, comparing the record with itself gives a better period than counting.
const MIN_COUNTED: usize = 4;
/// Enough steady periods to average out noise and the sampling of edges.
const MAX_STEADY: usize = 32;
/// How far a given frequency may be from the record's own, to be taken as its nominal value.
const NOMINAL: f64 = 0.03;
/// The largest share of the loss that scoring cycle by cycle may leave out.
const MAX_SLOW_SHARE: f64 = 0.15;
/// A cycle whose ends lie further apart than this share of its swing is not whole.
const BROKEN: f64 = 0.25;
/// How many sizes of loop are tried as the cycle.
const MAX_SIZES: usize = 4;

/// The part of a record that is scored.
pub(super) struct Cut {
    /// At least one.
    pub(super) cycles: Vec<Window>,
    /// The time over which their loss is averaged, pauses included.
    pub(super) window: Window,
    pub(super) is_steady: bool,
}

impl Cut {
    /// Cycles over the time spent switching.
    pub(super) fn frequency_hz(&self) -> f64 {
        self.cycles.len() as f64 / self.cycles.iter().map(|cycle| cycle.duration_s()).sum::<f64>()
    }

    /// The cycle to score for that at `index`. A pause in mid-swing breaks a cycle in two, so its neighbour stands in.
    pub(super) fn stand_in(&self, trace: &Trace, index: usize) -> Window {
        let cycle = self.cycles[index];
        let before = index.checked_sub(1).map(|index| self.cycles[index]).filter(|other| other.end_s == cycle.start_s);
        let after = self.cycles.get(index + 1).copied().filter(|other| other.start_s == cycle.end_s);
        let is_broken = |cycle: Window| {
            let gap = (trace.drift(cycle) - trace.drift(self.window)) * cycle.duration_s();
            gap.abs() > BROKEN * signal::swing(&trace.period(cycle, 64))
        };
        before.xor(after).filter(|&other| is_broken(cycle) && !is_broken(other)).unwrap_or(cycle)
    }
}

pub(super) fn find(trace: &mut Trace, frequency_hz: Option<f64>, span: Span) -> Result<Cut, String> {
    let own = own_cut(trace, span);
    let cut = match (frequency_hz, own) {
        (Some(given_hz), Some(own)) if (own.frequency_hz() / given_hz - 1.0).abs() <= NOMINAL => Some(own),
        (Some(given_hz), own) => {
            let cycles = at_frequency(trace, given_hz, own.as_ref())?;
            select(trace, &cycles, span)
        }
        (None, Some(own)) => Some(own),
        (None, None) => {
            short::closing_period_s(trace).and_then(|period_s| select(trace, &back_from_end(trace, period_s), span))
        }
    };
    cut.ok_or_else(|| {
        "the record holds less than one period, or too little more to show its length; \
         record more, or give the frequency"
            .into()
    })
}

/// The cut that the record itself shows, by repeating.
fn own_cut(trace: &Trace, span: Span) -> Option<Cut> {
    let mut least_swing = 0.0;
    for _ in 0..MAX_SIZES {
        let switching = loops::find(trace, least_swing);
        if switching.cycles.len() < MIN_COUNTED
            && let Some(period_s) = short::repeating_period_s(trace)
        {
            return select(trace, &back_from_end(trace, period_s), span);
        }
        let cut = select(trace, &switching.cycles, span)?;
        // Large loops before a steady state are its start-up. Otherwise they are the cycles, and these their minor loops.
        if switching.slow_share <= MAX_SLOW_SHARE || steady::settled_cycles(trace, &switching.cycles).is_some() {
            return Some(cut);
        }
        least_swing = switching.slow_swing;
    }
    None
}

fn select(trace: &Trace, cycles: &[Window], span: Span) -> Option<Cut> {
    let last = cycles.last()?;
    let settled = match span {
        Span::Auto => steady::settled_cycles(trace, cycles),
        Span::Last => Some(1),
        Span::Whole => None,
    };
    if let Some(settled) = settled {
        // After a start-up, the first settled cycles are only just settled.
        let count = if settled == cycles.len() && settled <= MAX_STEADY { settled } else { settled.div_ceil(2) };
        let cycles = cycles[cycles.len() - count.min(MAX_STEADY)..].to_vec();
        return Some(Cut { window: Window { start_s: cycles[0].start_s, end_s: last.end_s }, cycles, is_steady: true });
    }
    let extent = changing::extent(trace, cycles);
    let repeats = (span == Span::Auto).then(|| changing::whole_repeats(trace, cycles, extent)).flatten();
    let window = repeats.filter(|window| window.start_s <= last.start_s).unwrap_or(extent);
    let cycles = cycles[cycles.partition_point(|cycle| cycle.start_s < window.start_s)..].to_vec();
    Some(Cut { cycles, window, is_steady: false })
}

/// As many whole periods as fit, up to the end of the record.
fn back_from_end(trace: &Trace, period_s: f64) -> Vec<Window> {
    let whole = trace.whole();
    let edge_s = |periods: usize| (whole.end_s - periods as f64 * period_s).max(whole.start_s);
    let count = (whole.duration_s() / period_s + 1e-3) as usize;
    let windows = (0..count).rev().map(|back| Window { start_s: edge_s(back + 1), end_s: edge_s(back) });
    windows.filter(|window| window.duration_s() > 0.0).collect()
}

/// Cuts at a frequency that the record did not suggest, and checks that the record does not contradict it.
fn at_frequency(trace: &mut Trace, given_hz: f64, own: Option<&Cut>) -> Result<Vec<Window>, String> {
    let mut period_s = 1.0 / given_hz;
    let missing_s = period_s - trace.whole().duration_s();
    if missing_s > trace.step_s.unwrap_or(0.0) + 0.005 * period_s {
        let share = 100.0 * (1.0 - missing_s / period_s);
        return Err(format!("the record holds less than one period: {share:.1} % of one at {given_hz} Hz"));
    }
    if let Some(step_s) = trace.step_s.filter(|step_s| missing_s > 0.5 * step_s) {
        trace.wrap_around(step_s);
    }
    let whole = trace.whole();
    period_s = period_s.min(whole.duration_s());
    let contradiction = || {
        let own = own.map(|own| format!(", but at {:.0} Hz", own.frequency_hz())).unwrap_or_default();
        format!("the record does not repeat at the given {given_hz} Hz{own}")
    };
    // Pieces of a ramp are all alike, so a frequency above the record's own would pass the test below.
    let is_above = own.is_some_and(|own| own.is_steady && given_hz > own.frequency_hz());
    if is_above || whole.duration_s() / period_s > 0.5 * trace.time_s.len() as f64 {
        return Err(contradiction());
    }
    let cycles = back_from_end(trace, period_s);
    let repeats = match cycles[..] {
        [] => false,
        [only] => {
            let lag = (period_s / whole.duration_s() * repeat::STEPS as f64).round() as usize;
            let gap = (trace.drift(only) * period_s).abs() / signal::swing(&trace.period(only, 256));
            let allowed = if trace.volts.is_some() { 0.3 } else { 0.1 };
            gap <= allowed && !repeat::differs(&trace.resample(whole, repeat::STEPS), lag)
        }
        _ => steady::scatter(trace, &cycles) < 0.1,
    };
    if repeats { Ok(cycles) } else { Err(contradiction()) }
}
