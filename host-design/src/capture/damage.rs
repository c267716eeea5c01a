//! Holes in time, clipping and bare noise: what a record must be free of.

use std::ops::Range;

use cahr_core::si::display;
use cahr_model::statistics::quantile;

use super::quality::noise;
use super::signal::{self, Signal};

/// Steps within this share of each other are even. The allowance is for times that were printed with few digits.
const EVEN: f64 = 0.25;
/// An instrument's steps are even but for its holes. A simulator's are uneven more often than this.
const MAX_HOLE_SHARE: f64 = 0.1;
/// A straight line bridges a hole of this many samples, or of this share of the time from one extreme to the other.
const MAX_BRIDGED: [f64; 2] = [2.0, 0.02];
/// Fewer evenly spaced values than the first are a drawing of corners, and so are fewer than the second if they jump about.
const MIN_SAMPLED: [usize; 2] = [17, 33];
/// How far the variance of a period beyond a hole may be from that of the part used, as a ratio.
const MAX_VARIANCE_RATIO: f64 = 1.5;
/// A rail that holds no more of the samples than this has cut only the tip of a spike.
const MAX_CLIPPED: f64 = 0.01;
/// Instruments have more noise than this share of the swing, and simulators less.
const LEAST_NOISE: f64 = 1e-4;
/// A third difference above this share of the swing comes from corners, and not from noise.
const MAX_NOISE: f64 = 0.12;
/// Neighbouring samples of noise are unrelated. Those of a pulse two samples wide have a correlation near 0.4.
const LEAST_CORRELATION: f64 = 0.2;

/// The step of a signal that was sampled evenly, with or without holes.
pub(super) fn usual_step_s(Signal { time_s, values }: &Signal, is_voltage: bool) -> Option<f64> {
    /// The median is taken over about this many steps.
    const PROBES: usize = 1 << 12;
    let steps_s = || time_s.array_windows().map(|[from_s, to_s]| to_s - from_s);
    let usual_s = quantile(steps_s().step_by((time_s.len() / PROBES) | 1), 0.5);
    let (mut even_s, mut even, mut holes) = (0.0, 0.0, 0.0);
    for (index, step_s) in steps_s().enumerate() {
        if (step_s - usual_s).abs() < EVEN * usual_s {
            (even_s, even) = (even_s + step_s, even + 1.0);
        } else if step_s > 2.0 * (1.0 - EVEN) * usual_s {
            holes += 1.0;
        } else if index + 2 < time_s.len() || holes == 0.0 {
            return None;
        }
    }
    let is_drawing = values.len() < MIN_SAMPLED[0]
        || values.len() < MIN_SAMPLED[1] && jumps_about(values)
        || !is_voltage && values.array_windows().all(|[a, b, c]| (b - a) * (c - b) < 0.0);
    let is_sampled = !is_drawing && holes <= MAX_HOLE_SHARE * even;
    Some(even_s / even).filter(|step_s| is_sampled && step_s.is_normal())
}

/// The parts of a record that were set aside, because holes part them from the longest.
pub(super) struct Holes {
    /// Where the longest hole is, in words.
    longest: String,
    others: Vec<Vec<f64>>,
    variance: f64,
}

impl Holes {
    /// Bridges the smallest holes, and cuts the signal down to its longest unbroken part if others remain.
    pub(super) fn cut_out(signal: &mut Signal, step_s: f64) -> Option<Self> {
        let missing = |pair: &[f64]| ((pair[1] - pair[0]) / step_s).round() - 1.0;
        let is_hole = |pair: &[f64]| pair[1] - pair[0] > (1.0 + EVEN) * step_s && missing(pair) > 0.0;
        let holes: Vec<usize> = (1..signal.time_s.len()).filter(|&at| is_hole(&signal.time_s[at - 1..=at])).collect();
        if holes.is_empty() {
            return None;
        }
        let size = |at: usize| missing(&signal.time_s[at - 1..=at]);
        let travel: f64 = signal.values.array_windows().map(|[a, b]| (b - a).abs()).sum();
        let stroke = signal.values.len() as f64 * signal::swing(&signal.values) / travel;
        let most = MAX_BRIDGED[0].max(MAX_BRIDGED[1] * stroke).min((signal.values.len() / holes.len()) as f64);
        let (small, large): (Vec<usize>, Vec<usize>) = holes.iter().partition(|&&at| size(at) <= most);
        let borders = [&[0], &large[..], &[signal.values.len()]].concat();
        let mut parts: Vec<Range<usize>> = borders.array_windows().map(|&[start, end]| start..end).collect();
        parts.sort_by_key(Range::len);
        let kept = parts.pop()?;
        let found = large.iter().max_by(|&&a, &&b| size(a).total_cmp(&size(b))).map(|&at| {
            let [from, to] = [at - 1, at].map(|at| display("s", signal.time_s[at]));
            let others = parts.into_iter().map(|part| signal.values[part].to_vec()).collect();
            Self { longest: format!("from {from} to {to}"), others, variance: variance(&signal.values[kept.clone()]) }
        });

        // Samples move up from the end, so that the record is not held twice.
        let small = small.into_iter().filter(|at| kept.contains(at));
        let bridges: Vec<(usize, usize)> = small.map(|at| (at - kept.start, size(at) as usize)).collect();
        let total: usize = bridges.iter().map(|bridge| bridge.1).sum();
        for column in [&mut signal.time_s, &mut signal.values] {
            column.truncate(kept.end);
            column.drain(..kept.start);
            let mut end = column.len();
            column.resize(end + total, 0.0);
            let mut added = total;
            for &(at, count) in bridges.iter().rev() {
                let (from, to) = (column[at - 1], column[at]);
                column.copy_within(at..end, at + added);
                (added, end) = (added - count, at);
                for new in 0..count {
                    column[at + added + new] = from + (to - from) * (new + 1) as f64 / (count + 1) as f64;
                }
            }
        }
        found
    }

    /// Whether each period of this many samples beyond the holes is about as large as those that were kept.
    pub(super) fn hide_nothing(&self, period_samples: usize) -> bool {
        let is_alike = |period: &[f64]| {
            (1.0 / MAX_VARIANCE_RATIO..MAX_VARIANCE_RATIO).contains(&(variance(period) / self.variance))
        };
        self.others.iter().all(|part| part.chunks_exact(period_samples.max(1)).all(is_alike))
    }

    pub(super) fn refusal(&self) -> String {
        format!("samples are missing {}, and the rest does not show steady periods to stand for them", self.longest)
    }
}

fn variance(values: &[f64]) -> f64 {
    let mean = signal::mean(values);
    values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / values.len() as f64
}

fn jumps_about(values: &[f64]) -> bool {
    let changes: f64 = values.array_windows().map(|[a, b]| (b - a) * (b - a)).sum();
    1.0 - 0.5 * changes / (values.len() as f64 * variance(values)) < LEAST_CORRELATION
}

/// Refuses even samples that lie on an instrument's rails, or that hold nothing but noise.
pub(super) fn check(values: &[f64], is_voltage: bool) -> Result<(), String> {
    if jumps_about(values) {
        return Err("each sample is unrelated to the next: the record is only noise, or is sampled too slowly".into());
    }
    match clipped_share(values, is_voltage) {
        share if share > MAX_CLIPPED => Err(format!(
            "the signal is clipped: {:.0} % of it lies on the instrument's rails; widen its range",
            100.0 * share
        )),
        _ => Ok(()),
    }
}

/// The share of the samples that stand still on an extreme, if that is no ideal source's level.
fn clipped_share(values: &[f64], is_voltage: bool) -> f64 {
    /// A rail holds runs of samples, where noise touches its extreme code singly: this share of them have a like follower.
    const MIN_FOLLOWED: f64 = 0.45;
    /// A curve that is cut at ten samples a period moves by half its swing in a step. An edge moves by more.
    const MAX_CURVE_STEP: f64 = 0.6;
    /// A rail holds this many times the samples of the next code, or more.
    const MIN_PILE_UP: f64 = 2.0;
    /// The top code of a sine holds up to this share of it. Cutting off as much would cost about 1 % of the loss.
    const CREST: f64 = 0.15;
    /// A square wave spends this share of its time on its two levels.
    const SQUARE: f64 = 0.85;
    /// Pulses of exactly opposite levels may differ in length by this share, and by a sample.
    const MAX_IMBALANCE: f64 = 0.05;
    let (low, high) = signal::bounds(values.iter().copied());
    let between = Between { values, low, high };
    let (next_low, next_high) = signal::bounds(values.iter().copied().filter(|&value| between.holds(value)));
    let runs = || values.chunk_by(|a, b| a == b);
    let tally = |runs: &mut dyn Iterator<Item = &[f64]>, level: f64| {
        let at_level = runs.filter(|run| run[0] == level);
        at_level.fold((0.0, 0.0), |(samples, runs), run| (samples + run.len() as f64, runs + 1.0))
    };
    let on_rail = |(rail, next): (f64, f64)| {
        let (samples, runs) = tally(&mut runs(), rail);
        let piles_up = || samples > MIN_PILE_UP * values.iter().filter(|&&value| value == next).count() as f64;
        if samples - runs >= MIN_FOLLOWED * samples && piles_up() { samples } else { 0.0 }
    };
    let share = (on_rail((low, next_low)) + on_rail((high, next_high))) / values.len() as f64;
    let is_cut_curve = || {
        values.array_windows().all(|[a, b]| (b - a).abs() < MAX_CURVE_STEP * (high - low))
            && signal::clipped_share(values, |_| true) > CREST
            && !between.is_smooth()
    };
    // Both levels of a square wave on the rails hide all noise, but rails are symmetric and its duty may not be.
    let is_cut_square = || {
        let whole_runs = |rail| tally(&mut runs().take(runs().count() - 1).skip(1), rail);
        let [one, other] = [low, high].map(whole_runs).map(|(samples, runs)| samples / runs);
        (one - other).abs() > 1.0 + MAX_IMBALANCE * one.max(other)
    };
    let is_clipped = share > MAX_CLIPPED
        && (between.is_noisy(is_voltage)
            || is_voltage && (share > SQUARE && low == -high && is_cut_square() || is_cut_curve()));
    if is_clipped { share } else { 0.0 }
}

/// The samples between the extremes. An ideal source holds its extremes exactly too, but is clean between them.
struct Between<'a> {
    values: &'a [f64],
    low: f64,
    high: f64,
}

impl Between<'_> {
    /// Enough runs of samples to judge by, and the most that are looked at.
    const RUNS: [usize; 2] = [6, 1 << 14];

    fn holds(&self, value: f64) -> bool {
        self.low < value && value < self.high
    }

    /// The median size of a difference with these weights, or NaN if too few runs are long enough.
    fn difference(&self, weights: &[f64]) -> f64 {
        let runs = self.values.windows(weights.len()).filter(|near| near.iter().all(|&value| self.holds(value)));
        let size = |near: &[f64]| near.iter().zip(weights).map(|(x, weight)| x * weight).sum::<f64>().abs();
        let sizes: Vec<f64> = runs.take(Self::RUNS[1]).map(size).collect();
        if sizes.len() < Self::RUNS[0] { f64::NAN } else { quantile(sizes, 0.5) }
    }

    /// Whether it is straight or curved, with neither noise nor rounding. Each further difference shrinks a curve.
    fn is_smooth(&self) -> bool {
        let is_straight = !self.difference(&[1.0, -2.0, 1.0]).is_nan()
            && noise(self.values, |value| self.holds(value)) < LEAST_NOISE * (self.high - self.low);
        is_straight
            || self.difference(&[1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0])
                < self.difference(&[1.0, -4.0, 6.0, -4.0, 1.0])
    }

    /// Whether it has more noise than the rounding to a converter's codes, so that no true level would stand still.
    fn is_noisy(&self, is_voltage: bool) -> bool {
        /// The third difference of a rounded ramp stays within two codes.
        const CODES: f64 = 2.5;
        /// Fewer of the samples than this are only the edges of a square wave.
        const LEAST_SHARE: f64 = 0.05;
        /// On a noisy level, at least this share of the steps flicker. Rounding alone never turns back.
        const FLICKERING: f64 = 0.3;
        let swing = self.high - self.low;
        let some = &self.values[..self.values.len().min(Self::RUNS[1] * Self::RUNS[0])];
        let inside = |length| some.windows(length).filter(|near| near.iter().all(|&value| self.holds(value)));
        let is_noise = |change: f64| (LEAST_NOISE * swing..MAX_NOISE * swing).contains(&change.abs());
        if (inside(2).count() as f64) < (LEAST_SHARE * some.len() as f64).max(Self::RUNS[0] as f64) || self.is_smooth()
        {
            return false;
        }
        let third = self.difference(&[1.0, -3.0, 3.0, -1.0]);
        if third.is_nan() {
            // A voltage's pause of two or three samples shows its noise only in their difference.
            let moving = inside(2).filter(|pair| is_noise(pair[1] - pair[0])).count();
            return is_voltage && moving as f64 > FLICKERING * inside(2).count() as f64;
        }
        let turns_back = |near: &&[f64]| {
            let (least, most) = signal::bounds(near.array_windows().map(|[a, b]| b - a));
            least < 0.0 && most > 0.0 && is_noise(least) && is_noise(most)
        };
        let mut sorted: Vec<f64> = inside(1).map(|one| one[0]).collect();
        sorted.sort_by(f64::total_cmp);
        let code = sorted.array_windows().map(|[a, b]| b - a).filter(|gap| *gap > LEAST_NOISE * LEAST_NOISE * swing);
        let is_rough = third > CODES * code.fold(f64::INFINITY, f64::min) && third > self.difference(&[1.0, -2.0, 1.0]);
        is_rough && is_noise(third)
            || inside(4).filter(turns_back).count() as f64 > FLICKERING * inside(4).count() as f64
    }
}
