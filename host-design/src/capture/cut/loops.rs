//! Finds the switching cycles of a long record from the rises and falls of its flux.
//!
//! A record holds loops of many sizes: noise, ringing, switching, a line cycle. Switching is taken to be the size that
//! carries most of the loss, and the threshold that detects it then follows its amplitude along the record.

use crate::capture::signal::{self, bounds, median, noise_rms};
use crate::capture::trace::{Trace, Window};

/// A reversal smaller than this share of the cycles around it is a minor loop within a cycle.
const MAJOR: f64 = 0.6;
/// How quickly the threshold may fall from one period to the next. Ringing after a burst dies sooner.
const DECAY: f64 = 0.8;
/// Below this share of the typical swing, nothing counts as switching.
const FLOOR: f64 = 0.005;
/// A cycle this many times as long as its neighbour may hold a pause in the switching.
const GAP: f64 = 1.7;
const MAX_BINS: f64 = 4e6;

/// A rise or a fall, as rainflow counting pairs them.
struct Loop {
    swing: f64,
    /// When the one rise or fall happens.
    leg: Window,
    /// 1 for a closed loop, and 0.5 for a leg that never returns.
    count: f32,
}

impl Loop {
    /// Loss goes roughly as the square of the swing, and grows with speed.
    fn weight(&self, speed: fn(f64) -> f64) -> f64 {
        let duration_s = self.leg.duration_s();
        if duration_s > 0.0 { f64::from(self.count) * self.swing * self.swing / speed(duration_s) } else { 0.0 }
    }
}

/// The cycles of a record.
#[derive(Default)]
pub(super) struct Switching {
    /// In order. Where one ends before the next starts, the winding is idle.
    pub(super) cycles: Vec<Window>,
    /// The rough share of the loss that lies in loops larger and slower than the cycles.
    pub(super) slow_share: f64,
    /// The swing from which a loop counts among those.
    pub(super) slow_swing: f64,
}

/// Flux less its drift over the record.
struct Level<'a> {
    trace: &'a Trace,
    drift: f64,
}

impl Level<'_> {
    fn at(&self, index: usize) -> f64 {
        self.trace.flux[index] - self.drift * (self.trace.time_s[index] - self.trace.time_s[0])
    }

    /// The extremes from which the flux retreats by more than `threshold` at that time, and the last one reached.
    fn turning_points(&self, threshold: impl Fn(f64) -> f64) -> Vec<usize> {
        let mut points = Vec::new();
        let (mut low, mut high) = ((0, self.at(0)), (0, self.at(0)));
        let mut rising = None;
        for index in 1..self.trace.flux.len() {
            let here = (index, self.at(index));
            if here.1 > high.1 {
                high = here;
            }
            if here.1 < low.1 {
                low = here;
            }
            let threshold = threshold(self.trace.time_s[index]);
            if rising != Some(true) && here.1 - low.1 > threshold {
                points.push(low.0);
                (rising, high) = (Some(true), here);
            } else if rising != Some(false) && high.1 - here.1 > threshold {
                points.push(high.0);
                (rising, low) = (Some(false), here);
            }
        }
        points.extend(rising.map(|rising| if rising { high.0 } else { low.0 }));
        points
    }

    fn rainflow(&self, points: &[usize]) -> Vec<Loop> {
        let swing = |from: usize, to: usize| (self.at(to) - self.at(from)).abs();
        let leg = |from: usize, to: usize, count| {
            let leg = Window { start_s: self.trace.time_s[from], end_s: self.trace.time_s[to] };
            Loop { swing: swing(from, to), leg, count }
        };
        let (mut loops, mut open) = (Vec::new(), Vec::new());
        for &point in points {
            open.push(point);
            while let [.., a, b, c, d] = open[..]
                && swing(b, c) <= swing(a, b).min(swing(c, d))
            {
                loops.push(leg(b, c, 1.0));
                open.drain(open.len() - 3..open.len() - 1);
            }
        }
        loops.extend(open.windows(2).map(|pair| leg(pair[0], pair[1], 0.5)));
        loops
    }

    /// When each rise starts, by a line through its quarter points. The lowest point itself wanders in a pause.
    fn rise_starts(&self, points: &[usize]) -> Vec<f64> {
        let time_s = &self.trace.time_s;
        let mut starts: Vec<f64> = Vec::new();
        // The last point may only be where the record stops, and the first where it starts.
        for (number, leg) in points[..points.len().saturating_sub(1)].windows(2).enumerate() {
            let (low, high) = (self.at(leg[0]), self.at(leg[1]));
            if high > low {
                // Ringing before or after the rise is no part of it. Summing the time spent below a level averages noise.
                let level = |share: f64| low + share * (high - low);
                let to = (leg[0] + 1..=leg[1]).find(|&index| self.at(index) >= level(0.88)).unwrap_or(leg[1]);
                let from = (leg[0]..to).rfind(|&index| self.at(index) <= level(0.12)).unwrap_or(leg[0]);
                let crossing_s = |level: f64| {
                    let below_s = |index: usize| {
                        let (least, most) = bounds([self.at(index), self.at(index + 1)]);
                        let share = if level >= most { 1.0 } else { ((level - least) / (most - least)).max(0.0) };
                        share * (time_s[index + 1] - time_s[index])
                    };
                    time_s[from] + (from..to).map(below_s).sum::<f64>()
                };
                let (early_s, late_s) = (crossing_s(level(0.25)), crossing_s(level(0.75)));
                // A burst may stop half-way up. The next one finishes the rise, at the pace of its top.
                let rise_s = (crossing_s(level(0.88)) - late_s) / (0.88 - 0.75);
                let fall_s = time_s[points[number + 2]] - time_s[leg[1]];
                let pauses = late_s - early_s > rise_s + fall_s;
                let start_s = if pauses { late_s - 0.75 * rise_s } else { early_s - 0.5 * (late_s - early_s) };
                let margin_s = if number == 0 { late_s - early_s } else { 0.0 };
                if start_s > starts.last().unwrap_or(&time_s[0]) + margin_s {
                    starts.push(start_s);
                }
            }
        }
        starts
    }
}

/// Takes no loop smaller than `least_swing` for a typical cycle.
pub(super) fn find(trace: &Trace, least_swing: f64) -> Switching {
    let whole = trace.whole();
    let level = Level { trace, drift: if trace.volts.is_some() { trace.drift(whole) } else { 0.0 } };
    let (low, high) = bounds((0..trace.flux.len()).map(|index| level.at(index)));
    let noise = flux_noise(trace).min(0.25 * (high - low)).max(1e-5 * (high - low));
    let mut loops = level.rainflow(&level.turning_points(|_| noise));

    loops.retain(|each| each.swing >= least_swing);
    loops.sort_unstable_by(|a, b| a.swing.total_cmp(&b.swing));
    let mut rest = 0.5 * loops.iter().map(|each| each.weight(f64::cbrt)).sum::<f64>();
    let typical = loops.iter().find(|each| {
        rest -= each.weight(f64::cbrt);
        rest <= 0.0
    });
    let Some(swing) = typical.map(|typical| typical.swing) else { return Switching::default() };
    let starts = level.rise_starts(&level.turning_points(|_| MAJOR * swing));
    let Some(period_s) = median(starts.windows(2).map(|pair| pair[1] - pair[0])) else { return Switching::default() };

    let bin_s = period_s.max(whole.duration_s() / MAX_BINS.min(64.0 * trace.flux.len() as f64));
    let bin = |time_s: f64| ((time_s - whole.start_s) / bin_s) as usize;
    let mut envelope = vec![0.0; bin(whole.end_s) + 2];
    for each in loops.iter().filter(|each| each.leg.duration_s() <= 2.0 * period_s) {
        let around = bin(each.leg.start_s).saturating_sub(1)..=bin(each.leg.end_s) + 1;
        envelope[around].iter_mut().for_each(|size| *size = each.swing.min(swing).max(*size));
    }
    for index in 1..envelope.len() {
        envelope[index] = envelope[index].max(DECAY * envelope[index - 1]);
    }
    for index in (1..envelope.len()).rev() {
        envelope[index - 1] = envelope[index - 1].max(DECAY * envelope[index]);
    }
    let floor = wander(trace, period_s).min(0.25 * swing).max(FLOOR * swing).max(noise);
    let starts = level.rise_starts(&level.turning_points(|time_s| floor.max(MAJOR * envelope[bin(time_s)])));
    let mut cycles = cycles(trace, &starts, swing);
    cycles.retain(|&cycle| signal::swing(&trace.period(cycle, 16)) > 0.5 * floor);

    let slow_swing = 1.5 * swing;
    let weight = |each: &Loop| each.weight(f64::sqrt);
    let slow = loops.iter().filter(|each| each.swing > slow_swing && each.leg.duration_s() > period_s);
    Switching { cycles, slow_share: slow.map(weight).sum::<f64>() / loops.iter().map(weight).sum::<f64>(), slow_swing }
}

/// From each start to the next, except that a cycle before a pause is only as long as its neighbours.
fn cycles(trace: &Trace, starts: &[f64], swing: f64) -> Vec<Window> {
    let end_s = trace.whole().end_s;
    let spacing_s = |index: usize| Some(starts.get(index.checked_add(1)?)? - starts[index]);
    let cycle = |(index, &start_s): (usize, &f64)| {
        let next_s = starts.get(index + 1).copied();
        let neighbours = [index.wrapping_sub(1), index + 1].into_iter().filter_map(spacing_s);
        let usual_s = neighbours.reduce(f64::min).unwrap_or(f64::INFINITY);
        let rest = Window { start_s: start_s + usual_s, end_s: next_s.unwrap_or(end_s) };
        let pauses =
            rest.duration_s() > (GAP - 1.0) * usual_s && signal::swing(&trace.period(rest, 64)) < MAJOR * swing;
        Some(Window { start_s, end_s: if pauses { rest.start_s } else { next_s? } })
    };
    starts.iter().enumerate().filter_map(cycle).collect()
}

/// The largest reversal that noise or a converter's last bit could make in a sampled flux record.
fn flux_noise(trace: &Trace) -> f64 {
    if trace.volts.is_some() || trace.step_s.is_none() {
        return 0.0;
    }
    let steps = trace.flux.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    (10.0 * noise_rms(&trace.flux)).max(3.5 * steps.filter(|&step| step > 0.0).reduce(f64::min).unwrap_or(0.0))
}

/// How far the integral of a sampled voltage's noise can wander within a period.
fn wander(trace: &Trace, period_s: f64) -> f64 {
    trace
        .volts
        .as_ref()
        .zip(trace.step_s)
        .map_or(0.0, |(volts, step_s)| 6.0 * noise_rms(volts) * (step_s * period_s).sqrt())
}
