//! What the shape of a voltage's flux says about its DC. Volts themselves do not reveal it.

use super::content::{Dc, Loops, SLOW_LOOP};
use super::signal::{bounds, mean};

/// The flux of a symmetric drive differs from its negative half a period later by less than this RMS share of the swing.
/// A triangle does so with a duty of 0.493.
const SYMMETRIC: f64 = 0.008;
/// The levels through which the strokes are followed, as shares of the swing. Ringing at the rest stays below them.
const LEVELS: [f64; 3] = [0.9, 0.675, 0.45];
/// How far the middle level may be passed from half-way between the others. A parabola gives 0.043.
const STRAIGHT: f64 = 0.03;
/// The shortest rest, as a share of the period. Slow edges round a tip for less than this.
const LEAST_REST: f64 = 0.05;
/// The same for a rest that is flat, which a rounded tip is not.
const LEAST_FLAT_REST: f64 = 0.015;
/// In a flat rest the flux moves at less than this share of its mean slope. A rounded tip has a quarter.
const FLAT: f64 = 0.08;
/// A bridge rests at both ends, for times that differ by less than this factor.
const UNEQUAL_RESTS: f64 = 3.0;
/// A level within this share of the swing from one end lies at that end. Ringing about it takes up to a quarter.
const END_ZONE: f64 = 0.25;
/// Cycles below this share of the largest have faded, as they do at a line's zeros.
const FADED: f64 = 0.15;
/// A loop that is less small than this against its neighbours is a cycle, and not ringing.
const CYCLE_SMALLNESS: f32 = 0.5;

/// For one period of even samples about zero. `slack` is what the sampling hides of the swing, as a share.
pub(super) fn of_period(flux: &[f64], slack: f64) -> Dc {
    let (low, high) = bounds(flux.iter().copied());
    let (first, second) = flux.split_at(flux.len() / 2);
    let sums: Vec<f64> = first.iter().zip(second).map(|(a, b)| (a + b) * (a + b)).collect();
    let is_symmetric = mean(&sums).sqrt() < (SYMMETRIC + 0.5 * slack) * (high - low);
    let negated: Vec<f64> = flux.iter().map(|flux| -flux).collect();
    // An edge that slips by a sample makes a short rest of its own.
    let [least, least_flat] = [LEAST_REST, LEAST_FLAT_REST].map(|least| least + 0.25 * slack);
    let level_of = |rest: Option<Rest>, other: Option<Rest>| {
        let Rest { share, level, share_at_end, is_flat } = rest?;
        let is_long = share > least && !is_symmetric && other.is_none_or(|other| other.share <= least);
        let is_alone = other.is_some_and(|other| UNEQUAL_RESTS * other.share_at_end < share_at_end.min(least));
        (is_long || is_flat && share_at_end > least_flat && is_alone).then_some(level as f32)
    };
    let [at_low, at_high] = [flux, &negated].map(low_rest);
    match (level_of(at_low, at_high), level_of(at_high, at_low)) {
        (Some(level), _) => Dc::Rests(level),
        (_, Some(level)) => Dc::Rests(-level),
        _ if is_symmetric => Dc::Symmetric,
        _ => Dc::Unknown,
    }
}

/// For a changing record, from what its largest cycle shows, that cycle's mean and swing, and the mean flux in the
/// pauses, which is NaN if there are none.
pub(super) fn of_changing(loops: &Loops, largest: Dc, [level, swing]: [f64; 2], idle_level: f64) -> Dc {
    let [low, high] = loops.reach.map(f64::from);
    let faded =
        loops.each.iter().filter(|it| it.smallness < CYCLE_SMALLNESS && f64::from(2.0 * it.one.peak_t) < FADED * swing);
    let (faded_low, faded_high) = bounds(faded.map(|it| it.one.mean_t.into()));
    let (zone, has_slow_loop) = (END_ZONE * (high - low), high - low > SLOW_LOOP * swing);
    match largest {
        Dc::Rests(rest) if !has_slow_loop => Dc::Rests(rest + level as f32),
        _ if (idle_level - low).min(high - idle_level) < zone => Dc::Idles(idle_level as f32),
        _ if (low..low + zone).contains(&faded_high) => Dc::Idles(faded_low as f32),
        _ if (high - zone..=high).contains(&faded_low) => Dc::Idles(faded_high as f32),
        Dc::Symmetric if !has_slow_loop => Dc::Symmetric,
        _ => Dc::Unknown,
    }
}

/// The time between the end of the straight fall and the start of the straight rise.
#[derive(Clone, Copy)]
struct Rest {
    /// Its share of the period.
    share: f64,
    /// The mean flux in it, about which ringing goes.
    level: f64,
    /// The share that is left when the strokes are followed to the lowest flux, which is none at a sharp tip.
    share_at_end: f64,
    /// Whether the flux stands still in that.
    is_flat: bool,
}

fn low_rest(flux: &[f64]) -> Option<Rest> {
    let (count, (low, high)) = (flux.len(), bounds(flux.iter().copied()));
    let top = flux.iter().position(|&flux| flux == high)?;
    let from_top = |steps: usize, forward: bool| flux[(top + if forward { steps } else { count - steps }) % count];
    // How many steps a stroke takes from the top to any level, by a line through two of them.
    let stroke = |forward: bool| {
        let [upper, middle, lower] = LEVELS.map(|share| {
            let level = low + share * (high - low);
            let steps = (1..count).find(|&steps| from_top(steps, forward) < level)?;
            let (above, below) = (from_top(steps - 1, forward), from_top(steps, forward));
            Some((steps as f64 - (level - below) / (above - below), level))
        });
        let (upper, middle, lower) = (upper?, middle?, lower?);
        let is_straight = (middle.0 - 0.5 * (upper.0 + lower.0)).abs() < STRAIGHT * (lower.0 - upper.0);
        is_straight.then_some(move |level: f64| upper.0 + (lower.0 - upper.0) * (upper.1 - level) / (upper.1 - lower.1))
    };
    let (fall, rise) = (stroke(true)?, stroke(false)?);
    let between = |level: f64| -> Vec<f64> {
        (fall(level) as usize..count.saturating_sub(rise(level) as usize)).map(|steps| from_top(steps, true)).collect()
    };
    let level = mean(&between(mean(&between(low + 0.5 * END_ZONE * (high - low)))));
    let [share, share_at_end] = [level, low].map(|level| between(level).len() as f64 / count as f64);
    let is_flat = bounds(between(low)).1 - low < FLAT * share_at_end * 2.0 * (high - low);
    (level < low + END_ZONE * (high - low)).then_some(Rest { share, level, share_at_end, is_flat })
}
