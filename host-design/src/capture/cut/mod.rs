//! Finds the part of a record that stands for the whole: its steady periods, or whole repeats of its pattern.

mod changing;
mod idle;
mod marks;
mod repeat;
mod short;
mod steady;

use super::content::SLOW_LOOP;
use super::quality::Quality;
use super::setup::Span;
use super::trace::{Trace, Window};
pub(super) use changing::Changing;
use marks::Marks;
pub(super) use short::CLOSED;

/// With fewer cycles than this, comparing the record with itself gives a better period than counting.
const MIN_COUNTED: usize = 4;
/// Enough steady periods to average out noise, and enough for edges that are sampled coarsely.
const MAX_STEADY: [usize; 2] = [32, 256];
/// Sampling is coarse if it hides more than this share of a cycle's swing.
const COARSE: f64 = 0.02;
/// How far a given frequency may be from that of steady periods, and of changing cycles, to be their nominal value.
const NOMINAL: [f64; 2] = [0.03, 0.2];
/// Cycles that a start-up dwarfs are looked for in this share of the record, at its end.
const TAIL: f64 = 0.3;
/// They must be at least this many, and move the flux at this share of the record's mean pace, unlike ringing or noise.
const LEAST_TAIL: (usize, f64) = (8, 0.1);
/// Periods at a given frequency may scatter this much, and a lone one of flux or of volts may miss its start by these.
const AT_GIVEN: (f64, [f64; 2]) = (0.1, [0.1, 0.3]);
/// A record that is short of whole periods by less than this share of one still holds them.
const SHORTFALL: f64 = 0.005;

/// The part of a record that is scored.
pub(super) enum Cut {
    /// At least one period, with no time between them.
    Steady(Vec<Window>),
    Changing(Changing),
}

impl Cut {
    pub(super) fn frequency_hz(&self) -> f64 {
        match self {
            Self::Steady(cycles) => cycles.len() as f64 / cycles.iter().map(|cycle| cycle.duration_s()).sum::<f64>(),
            Self::Changing(changing) => 1.0 / changing.period_s,
        }
    }
}

/// The cut, and what the sampling hides of a cycle's swing, as a share.
pub(super) fn find(
    trace: &mut Trace,
    quality: &Quality,
    given_hz: Option<f64>,
    span: Span,
) -> Result<(Cut, f64), String> {
    let whole = trace.whole();
    trace.set_tilt(if trace.is_voltage { trace.drift(whole) } else { 0.0 });
    let marks = Marks::find(trace, whole);
    let slack = quality.slack(trace.travel(whole), marks.swing);
    let own = own_cut(trace, &marks, slack, span);
    let is_nominal = |own: &Cut| {
        let allowed = NOMINAL[usize::from(matches!(own, Cut::Changing(_)))];
        given_hz.is_none_or(|given_hz| (own.frequency_hz() / given_hz - 1.0).abs() <= allowed)
    };
    let own = match own {
        Some(own) if is_nominal(&own) => return Ok((own, slack)),
        other => other,
    };

    // Only the flux's own gap can show the end of a lone period.
    trace.set_tilt(0.0);
    let cycles = match given_hz {
        Some(given_hz) => at_frequency(trace, given_hz, own.as_ref(), slack)?,
        None => short::closing_period_s(trace).map_or_else(Vec::new, |period_s| back_from_end(trace, period_s)),
    };
    match last_settled(trace, &cycles, slack, span) {
        Some(cut) => Ok((cut, slack)),
        None if span == Span::Whole || !cycles.is_empty() => {
            let marks = Marks { cycles: if cycles.is_empty() { marks.cycles } else { cycles }, ..marks };
            Ok((Cut::Changing(changing::cut(trace, &marks, &[], slack, span == Span::Whole)), slack))
        }
        None => Err("the record holds less than one period, or too little more to show its length; \
                     record more, or give the frequency"
            .into()),
    }
}

/// The cut that the record itself shows, by repeating.
fn own_cut(trace: &mut Trace, marks: &Marks, slack: f64, span: Span) -> Option<Cut> {
    let whole = trace.whole();
    let idle = marks.period_s().map_or_else(Vec::new, |period_s| idle::find(trace, marks.swing, period_s, slack));
    // A pause before the first cycle is part of the start-up. Any other makes bursts, unless it is long past.
    let has_bursts = idle.iter().any(|pause| pause.start_s > whole.start_s && pause.end_s > whole.at(TAIL / 2.0));
    if span == Span::Last || !has_bursts {
        let few = marks.cycles.len() < MIN_COUNTED;
        let period_s = few.then(|| short::repeating_period_s(trace)).flatten();
        let repeats = period_s.map(|period_s| back_from_end(trace, period_s));
        let cycles = repeats.as_ref().unwrap_or(&marks.cycles);
        // One marked cycle is a period only if nothing else in the record is as large.
        let is_shown = repeats.is_some() || !few || span != Span::Whole && cycles.len() > 1;
        if let Some(cut) = last_settled(trace, cycles, slack, span).filter(|_| is_shown) {
            return Some(cut);
        }
    }
    if span != Span::Whole {
        let tail = Window { start_s: whole.at(1.0 - TAIL), ..whole };
        let small = (trace.travel(tail) > LEAST_TAIL.1 * TAIL * trace.travel(whole)).then(|| Marks::find(trace, tail));
        let small = small.filter(|small| small.swing * SLOW_LOOP < marks.swing);
        let fills_tail = |cycles: &[Window]| {
            let settled = steady::settled_cycles(trace, cycles, slack).filter(|&count| count >= LEAST_TAIL.0);
            settled.is_some_and(|count| cycles[cycles.len() - count].start_s < tail.start_s)
        };
        if let Some(small) = small.filter(|small| fills_tail(&small.cycles)) {
            return last_settled(trace, &small.cycles, slack, span);
        }
    }
    let is_changing = marks.cycles.len() > 1 || !marks.cycles.is_empty() && has_bursts;
    is_changing.then(|| Cut::Changing(changing::cut(trace, marks, &idle, slack, span == Span::Whole)))
}

/// The last of the cycles that have settled, if they do and `span` lets the others go.
fn last_settled(trace: &Trace, cycles: &[Window], slack: f64, span: Span) -> Option<Cut> {
    let settled =
        if span == Span::Last { cycles.last().map(|_| 1) } else { steady::settled_cycles(trace, cycles, slack) }?;
    let most = MAX_STEADY[usize::from(slack > COARSE)];
    let count = match span {
        Span::Whole if settled < cycles.len() || cycles.len() > MAX_STEADY[0] => return None,
        // After a start-up, the first settled cycles are only just settled.
        _ if settled < cycles.len() || settled > most => settled.div_ceil(2).min(most),
        _ => settled,
    };
    // A pause before them counts too, if all of the record is asked for.
    let unmarked_s = cycles[0].start_s - trace.whole().start_s;
    let is_all = span != Span::Whole || unmarked_s < 2.0 * cycles[0].duration_s();
    is_all.then(|| Cut::Steady(cycles[cycles.len() - count..].to_vec()))
}

/// As many whole periods as fit, up to the end of the record.
fn back_from_end(trace: &Trace, period_s: f64) -> Vec<Window> {
    let whole = trace.whole();
    let edge_s = |periods: usize| (whole.end_s - periods as f64 * period_s).max(whole.start_s);
    let count = (whole.duration_s() / period_s + SHORTFALL / 5.0) as usize;
    let windows = (0..count).rev().map(|back| Window { start_s: edge_s(back + 1), end_s: edge_s(back) });
    windows.filter(|window| window.duration_s() > 0.0).collect()
}

/// Cuts at a frequency that the record did not suggest, and checks that the record does not contradict it.
fn at_frequency(trace: &mut Trace, given_hz: f64, own: Option<&Cut>, slack: f64) -> Result<Vec<Window>, String> {
    let mut period_s = 1.0 / given_hz;
    let missing_s = period_s - trace.whole().duration_s();
    if missing_s > trace.step_s.unwrap_or(0.0) + SHORTFALL * period_s {
        let share = 100.0 * (1.0 - missing_s / period_s);
        return Err(format!("the record holds less than one period: {share:.1} % of one at {given_hz} Hz"));
    }
    if let Some(step_s) = trace.step_s.filter(|step_s| !trace.is_voltage && missing_s > 0.5 * step_s) {
        trace.wrap_around(trace.whole().end_s + step_s);
    }
    let whole = trace.whole();
    period_s = period_s.min(whole.duration_s());
    let contradiction = || {
        let own = own.map(|own| format!(", but at {:.0} Hz", own.frequency_hz())).unwrap_or_default();
        format!("the record does not repeat at the given {given_hz} Hz{own}")
    };
    // Pieces of a ramp are all alike, so a frequency above the record's own would pass the test below.
    let is_above = own.is_some_and(|own| matches!(own, Cut::Steady(_)) && given_hz > own.frequency_hz());
    if is_above || whole.duration_s() / period_s > 0.5 * trace.time_s.len() as f64 {
        return Err(contradiction());
    }
    let cycles = back_from_end(trace, period_s);
    let repeats = match cycles[..] {
        [] => false,
        [only] => {
            let lag = (period_s / whole.duration_s() * repeat::STEPS as f64).round() as usize;
            let gap = (trace.drift(only) * period_s).abs() / trace.swing(only);
            gap <= AT_GIVEN.1[usize::from(trace.is_voltage)]
                && !repeat::differs(&trace.resample(whole, repeat::STEPS), lag)
        }
        _ => steady::scatter(trace, &cycles) < AT_GIVEN.0 + slack,
    };
    if repeats { Ok(cycles) } else { Err(contradiction()) }
}
