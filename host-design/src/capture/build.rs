//! From a signal to what is kept of it, with the checks that do not depend on a model.

use cahr_core::controller::MIN_ADC_SAMPLES;

use super::content::{Content, Dc, Parts, Visit, rough_energy, stand_ins};
use super::cut::{self, Changing, Cut};
use super::cycle::Period;
use super::damage::{self, Holes};
use super::history::MAX_SLICES;
use super::quality::{Quality, correlated_samples};
use super::report::Report;
use super::setup::{Setup, Source};
use super::signal::{self, Signal};
use super::trace::{Trace, Window, mean_flux};
use super::{integrate, loops, rest, ringing, straighten};

/// The slopes of a shorter record or cycle could overflow.
const SHORTEST_S: f64 = 1e-15;
/// With fewer even samples to a period, whole pulses fall between them.
const MIN_PERIOD_SAMPLES: f64 = 8.0;
/// The largest probe offset, as a share of the mean size of the rest. A one-sided pulse train has at least 0.5.
const MAX_OFFSET: f64 = 0.45;
/// The same for a period without times, where a wrong length shows only as an offset. Half a period more gives 0.375.
const MAX_BARE_OFFSET: f64 = 0.15;
/// From this many samples on, the model itself takes the noise out of a period of flux.
const DENSE_PERIOD: usize = 64;
/// From this many on, the tips that they miss cost less than the model's error.
const EXACT_PERIOD: usize = 256;
/// Flux is followed to this share of its swing at best.
const FINEST: f64 = 2e-5;
/// A voltage with more noise than this share of its swing came through a probe.
const PROBE_NOISE: f64 = 1e-3;
/// Of a steady record's periods, one is scored for each such share by which their energies differ, up to the second.
const PERIODS_SCORED: (f64, usize) = (0.01, 8);
/// The samples on which a period's rest and symmetry are judged.
const REST_SAMPLES: usize = 1024;
/// The half-width in ln P where a noisy record shows no second period, so that its length and offset are less sure.
const LONE_PERIOD_WIDTH: f64 = 0.05;

pub(super) fn build(mut signal: Signal, setup: &Setup) -> Result<(Content, Report), String> {
    match signal::bounds(signal.values.iter().copied()) {
        (low, high) if low > high => return Err("the record holds no samples".into()),
        (low, high) if low == high => return Err(format!("the signal stays at {low}, so it has no period")),
        _ => {}
    }
    if signal.time_s.is_empty() {
        return bare_period(signal.values, setup);
    }
    let step_s = damage::usual_step_s(&signal, setup.source.is_voltage());
    let holes = step_s.and_then(|step_s| Holes::cut_out(&mut signal, step_s));
    let built = record(signal, step_s, setup);
    let Some((holes, step_s)) = holes.zip(step_s) else { return built };
    let stands_for_all = |(content, report): &(Content, Report)| {
        // One period alone could be any stretch that happens to close.
        !report.cycle_by_cycle
            && report.periods > 1
            && holes.hide_nothing((content.shown.duration_s / step_s).round() as usize)
    };
    let (content, report) = built.ok().filter(stands_for_all).ok_or_else(|| holes.refusal())?;
    Ok((content, Report { has_holes: true, ..report }))
}

/// The flux of a signal, and what its samples hide.
fn trace(signal: Signal, step_s: Option<f64>, source: Source) -> Result<(Trace, Quality), String> {
    let is_voltage = source.is_voltage();
    if signal.time_s[signal.time_s.len() - 1] - signal.time_s[0] < SHORTEST_S {
        return Err("no time passes in the record".into());
    }
    let (quality, swing) = (Quality::of(&signal, step_s, is_voltage), signal::swing(&signal.values));
    let ends_on_its_start = step_s.is_some() && signal::ends_on_its_start(&signal.values, is_voltage);
    let is_noisy = step_s.is_some() && signal::noise_rms(&signal.values) > PROBE_NOISE * swing;
    let mut corners = match (step_s, is_voltage) {
        (Some(step_s), true) => integrate::held(signal, step_s),
        (None, true) => integrate::joined(signal),
        (Some(step_s), false) => {
            straighten::corners(&signal.values, signal.time_s, step_s, quality.noise.max(FINEST * swing))
        }
        (None, false) => signal,
    };
    if matches!(source, Source::Current { .. }) {
        ringing::remove(&mut corners);
    }
    let Signal { time_s, values: flux } = corners;
    Ok((Trace { time_s, flux, is_voltage, step_s, ends_on_its_start, is_noisy, tilt: 0.0 }, quality))
}

fn record(mut signal: Signal, mut step_s: Option<f64>, setup: &Setup) -> Result<(Content, Report), String> {
    if let Some(step_s) = &mut step_s {
        damage::check(&signal.values, setup.source.is_voltage())?;
        let count = if setup.source.is_voltage() { 1 } else { correlated_samples(&signal.values) };
        if count > 1 {
            straighten::average(&mut signal, count);
            *step_s *= count as f64;
        }
    }
    let (mut trace, quality) = trace(signal, step_s, setup.source)?;
    let (cut, slack) = cut::find(&mut trace, &quality, setup.frequency_hz, setup.span)?;
    let cut_hz = cut.frequency_hz();
    let (content, report) = match cut {
        Cut::Steady(cycles) => steady(&trace, &cycles, setup.frequency_hz, &quality, slack),
        Cut::Changing(cut) => changing(&trace, &cut, setup.frequency_hz, &quality, slack),
    };
    if content.visits.is_empty() || report.idle_share >= 1.0 || content.shown.duration_s < SHORTEST_S {
        return Err("the flux runs no loop, so the record holds less than one period".into());
    }
    let samples = steps(&trace, 1.0 / cut_hz);
    if samples < MIN_PERIOD_SAMPLES {
        return Err(format!("the record has {samples:.1} samples to a period, and needs {MIN_PERIOD_SAMPLES}"));
    }
    let switching_s = (1.0 - report.idle_share) * content.window.duration_s();
    match report.offset_v {
        Some(offset_v) if offset_v.abs() > MAX_OFFSET * trace.travel(content.window) / switching_s => Err(format!(
            "the mean voltage is {offset_v:.3} V, too much for a probe offset. A winding's voltage averages zero; \
             if this is a node's voltage, give the difference of the winding's two ends"
        )),
        _ => Ok((content, report)),
    }
}

/// One period of evenly spaced samples, with no times.
fn bare_period(mut values: Vec<f64>, setup: &Setup) -> Result<(Content, Report), String> {
    let period_s = 1.0 / setup.frequency_hz.ok_or("the samples have no times, so give the frequency")?;
    let is_voltage = setup.source.is_voltage();
    if signal::ends_on_its_start(&values, is_voltage) {
        values.pop();
    }
    let count = values.len();
    if count < MIN_ADC_SAMPLES {
        return Err(format!("a period without times needs at least {MIN_ADC_SAMPLES} samples, and this has {count}"));
    }
    if is_voltage {
        damage::check(&values, true)?;
        let offset_v = signal::mean(&values);
        if offset_v.abs() * count as f64 > MAX_BARE_OFFSET * values.iter().map(|v| (v - offset_v).abs()).sum::<f64>() {
            return Err(format!(
                "the mean voltage is {offset_v:.3} V, too much for a probe offset, so this is not one whole period \
                 of a winding's voltage"
            ));
        }
    } else {
        let steepest = values.array_windows().map(|[a, b]| (b - a).abs()).fold(0.0, f64::max);
        if (values[count - 1] - values[0]).abs() > 2.0 * steepest + cut::CLOSED * signal::swing(&values) {
            return Err("the flux does not return to its start, so this is not one whole period".into());
        }
    }

    // Half a period more on each side lets an edge at the very start be seen from both.
    let (step_s, margin) = (period_s / count as f64, (count / 2).min(DENSE_PERIOD));
    let first_s = if is_voltage { 0.5 * step_s } else { 0.0 } - margin as f64 * step_s;
    let sample = |at: usize| (first_s + at as f64 * step_s, values[(at + count - margin) % count]);
    let (time_s, around) = (0..=count + 2 * margin).map(sample).unzip();
    let (mut trace, quality) = trace(Signal { time_s, values: around }, Some(step_s), setup.source)?;
    let window = Window { start_s: 0.0, end_s: period_s };
    trace.set_tilt(if is_voltage { trace.drift(window) } else { 0.0 });
    let slack = quality.slack(trace.travel(trace.whole()), trace.swing(window));
    let (mut content, report) = steady(&trace, &[window], setup.frequency_hz, &quality, slack);
    if !is_voltage && count >= DENSE_PERIOD {
        let shown = Period::of_samples(&values, period_s);
        let parts = Parts::Periods(vec![shown.clone()]);
        let doubt = if count < EXACT_PERIOD { content.doubt } else { 0.0 };
        content = Content { unit: 1.0, peak: 0.5 * signal::swing(&values), parts, shown, doubt, ..content };
    }
    Ok((content, report))
}

/// The largest gap between the phases at which cycles are sampled, as a share of a step, with the scatter of so few.
fn alike(cycles: usize, period_s: f64, step_s: Option<f64>) -> f64 {
    /// Edges that are spread over all phases still blunt the tips.
    const LEAST: f64 = 0.35;
    let Some(step_s) = step_s else { return 1.0 };
    let mut phases: Vec<f64> = (0..cycles).map(|cycle| (cycle as f64 * period_s / step_s).fract()).collect();
    phases.sort_by(f64::total_cmp);
    phases.push(phases[0] + 1.0);
    phases.array_windows().map(|[a, b]| b - a).fold(LEAST, f64::max)
}

/// The even samples in a time. A simulator's corners count as infinitely many.
fn steps(trace: &Trace, duration_s: f64) -> f64 {
    trace.step_s.map_or(f64::INFINITY, |step_s| duration_s / step_s)
}

fn report(trace: &Trace, content: &Content, frequency_hz: f64, periods: usize) -> Report {
    Report {
        frequency_hz,
        periods,
        swing_v_s: trace.is_voltage.then_some(2.0 * content.peak * content.unit),
        offset_v: trace.is_voltage.then(|| trace.tilt + trace.drift(content.window)),
        start_s: content.window.start_s,
        end_s: content.window.end_s,
        starts_from_zero: matches!(content.dc, Dc::Rests(_) | Dc::Idles(_)),
        ..Report::default()
    }
}

fn dc_of_cycle(trace: &Trace, cycle: Window, unit: f64, slack: f64) -> Dc {
    let flux = || trace.period(cycle, REST_SAMPLES).into_iter().map(|flux| flux / unit).collect::<Vec<_>>();
    if trace.is_voltage { rest::of_period(&flux(), slack) } else { Dc::Recorded }
}

fn steady(trace: &Trace, cycles: &[Window], given_hz: Option<f64>, quality: &Quality, slack: f64) -> (Content, Report) {
    let (count, last) = (cycles.len(), cycles[cycles.len() - 1]);
    let window = Window { start_s: cycles[0].start_s, end_s: last.end_s };
    let own_s = window.duration_s() / count as f64;
    let period_s = given_hz.map_or(own_s, f64::recip);
    let swings: Vec<f64> = cycles.iter().map(|&cycle| trace.swing(cycle)).collect();
    let unit = signal::mean(&swings);

    let energy = |at: usize| rough_energy(swings[at] / unit, cycles[at].duration_s() / own_s);
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| energy(a).total_cmp(&energy(b)));
    let energies: Vec<f64> = order.iter().map(|&at| energy(at)).collect();
    let scored = ((energies[count - 1] - energies[0]) / PERIODS_SCORED.0) as usize;
    let (mut periods, mut visits, mut latest) = (Vec::new(), Vec::new(), None);
    let period = |cycle: Window| Period::of_window(trace, cycle, cycle.duration_s() * period_s / own_s, unit);
    for (&at, chosen) in order.iter().zip(stand_ins(&energies, scored.clamp(1, PERIODS_SCORED.1))) {
        if latest.replace(chosen) != Some(chosen) {
            periods.push(period(cycles[order[chosen]]));
        }
        // A frequency that was given is used as it stands.
        let count = energy(at) / energies[chosen] * own_s / period_s;
        visits.push(Visit { part: periods.len() - 1, window: cycles[at], count });
    }
    let lone = if count == 1 && given_hz.is_none() && trace.is_noisy { LONE_PERIOD_WIDTH } else { 0.0 };
    let content = Content {
        unit,
        peak: 0.5,
        parts: Parts::Periods(periods),
        visits,
        window,
        slices: count.min(MAX_SLICES),
        shown: period(last),
        dc: dc_of_cycle(trace, cycles[order[count / 2]], unit, slack),
        doubt: (quality.doubt(slack, unit, alike(count, own_s, trace.step_s), steps(trace, own_s)) + lone) as f32,
    };
    let report = report(trace, &content, given_hz.unwrap_or(1.0 / own_s), count);
    (content, report)
}

fn changing(trace: &Trace, cut: &Changing, given_hz: Option<f64>, quality: &Quality, slack: f64) -> (Content, Report) {
    let &Changing { window, ref idle, largest, swing: unit, period_s } = cut;
    let slices = ((window.duration_s() / period_s).round() as usize).clamp(1, MAX_SLICES);
    let (loops, visits, cycles) = loops::extract(trace, window, idle, [unit, period_s], slices);
    let idle_s: f64 = idle.iter().map(|idle| idle.duration_s()).sum();

    let dc = match dc_of_cycle(trace, largest, unit, slack) {
        Dc::Recorded => Dc::Recorded,
        own => {
            let level = |window: Window| mean_flux(trace.corners(window)) / unit;
            let idle_level = idle.iter().map(|&pause| level(pause) * pause.duration_s()).sum::<f64>() / idle_s;
            rest::of_changing(&loops, own, [level(largest), trace.swing(largest) / unit], idle_level)
        }
    };
    let content = Content {
        unit,
        peak: 0.5 * trace.swing(largest) / unit,
        parts: Parts::Loops(loops),
        visits,
        window,
        slices,
        shown: Period::of_window(trace, largest, largest.duration_s(), unit),
        dc,
        doubt: quality.doubt(slack, unit, 1.0, steps(trace, period_s)) as f32,
    };
    let own_hz = cycles.max(1) as f64 / (window.duration_s() - idle_s);
    let report = report(trace, &content, given_hz.unwrap_or(own_hz), cycles.max(1));
    (content, Report { cycle_by_cycle: true, idle_share: idle_s / window.duration_s(), ..report })
}
