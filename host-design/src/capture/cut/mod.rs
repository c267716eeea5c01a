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
}

pub(super) fn find(trace: &mut Trace, frequency_hz: Option<f64>, span: Span) -> Result<Cut, String> {
    let mut switching = loops::find(trace);
    if switching.cycles.len() < MIN_COUNTED {
        if let Some(period_s) = short::repeating_period_s(trace) {
            switching.cycles = back_from_end(trace, period_s);
        } else if frequency_hz.is_none() && switching.cycles.is_empty() {
            let period_s = short::closing_period_s(trace);
            switching.cycles = period_s.map(|period_s| back_from_end(trace, period_s)).unwrap_or_default();
        }
    }
    let own = select(trace, &switching.cycles, span);
    let own_hz = own.as_ref().map(Cut::frequency_hz);
    let cut = match frequency_hz {
        Some(given_hz) if !own_hz.is_some_and(|own_hz| (own_hz / given_hz - 1.0).abs() <= NOMINAL) => {
            let cycles = at_frequency(trace, given_hz, own_hz)?;
            switching.slow_loops.retain(|(leg, _)| leg.duration_s() * given_hz > 1.0);
            select(trace, &cycles, span)
        }
        _ => own,
    };
    let cut = cut.ok_or(
        "the record holds less than one period: nothing in it repeats, and the flux does not return to its start; \
         record more, or give the frequency if this is one period with an offset",
    )?;
    let within = switching.slow_loops.iter().filter(|(leg, _)| leg.at(0.5) >= cut.window.start_s);
    if !cut.is_steady && within.map(|(_, share)| share).sum::<f64>() > MAX_SLOW_SHARE {
        return Err("the cycles are large minor loops on a slower swing of the flux, which is out of range; \
                    if that swing is a start-up, record until it has settled"
            .into());
    }
    Ok(cut)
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
fn at_frequency(trace: &mut Trace, given_hz: f64, own_hz: Option<f64>) -> Result<Vec<Window>, String> {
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
        let own = own_hz.map(|own_hz| format!(", but at {own_hz:.0} Hz")).unwrap_or_default();
        format!("the record does not repeat at the given {given_hz} Hz{own}")
    };
    if whole.duration_s() / period_s > 0.5 * trace.time_s.len() as f64 {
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
