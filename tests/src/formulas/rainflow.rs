//! Integrals over straight lines, the loop that they describe, and rainflow counting.

use super::{Real, series_exp, series_ln};
use cahr_core::loops::LONGEST_PAUSES;
use cahr_core::period::OPEN_STROKES;

/// Stands in for a divisor of zero.
pub const TINY: Real = f32::MIN_POSITIVE as Real;

/// A straight line's duration in periods, and its change of flux density.
pub type Line = (Real, Real);

/// Integrals over part of a waveform whose slope is s.
#[derive(Clone, Copy, Default)]
pub struct Stretch {
    pub time: Real,
    pub mean: Real,
    /// ∫ (B − mean)² dt.
    pub scatter: Real,
    /// ∫ √|s| |dB|, ∫ |s| |dB|, ∫ s² |dB| and ∫ s |dB|.
    pub slopes: [Real; 4],
}

impl Stretch {
    pub fn of_line(from: Real, (time, change): Line) -> Self {
        let s = change / time.max(1e-9);
        let slopes = [s.abs().sqrt(), s.abs(), s * s, s].map(|power| power * change.abs());
        Self { time, mean: from + 0.5 * change, scatter: time * change * change * (1.0 / 12.0), slopes }
    }

    pub fn and(self, other: Self) -> Self {
        let (time, gap) = (self.time + other.time, other.mean - self.mean);
        let share = other.time / time.max(TINY);
        let scatter = self.scatter + (other.scatter + gap * gap * self.time * share);
        let slopes = std::array::from_fn(|k| self.slopes[k] + other.slopes[k]);
        Self { time, mean: self.mean + gap * share, scatter, slopes }
    }

    fn part(self, share: Real) -> Self {
        Self { time: self.time * share, scatter: self.scatter * share, slopes: self.slopes.map(|s| s * share), ..self }
    }
}

/// A closed loop's size and form. `docs/compact.md` defines each number.
#[derive(Clone, Copy)]
pub struct Loop {
    pub peak: Real,
    pub mean: Real,
    pub time: Real,
    pub root: Real,
    pub first: Real,
    pub second: Real,
    pub dwell: Real,
    pub asymmetry: Real,
    pub offset: Real,
}

impl Loop {
    pub fn new(Stretch { time, mean, scatter, slopes }: Stretch, [low, high]: [Real; 2]) -> Self {
        let (peak, time) = (0.5 * (high - low), time.max(1e-9));
        let per_peak = 1.0 / peak;
        let (per_travel, per_slope) = (0.25 * per_peak, time * (0.25 * per_peak));
        let offset = ((mean - (low + peak)) * per_peak).abs().min(1.0);
        let [root, first, second, dwell] = [
            slopes[0] * per_travel * per_slope.sqrt(),
            slopes[1] * per_travel * per_slope,
            slopes[2] * per_travel * per_slope * per_slope,
            3.0 * (scatter * per_peak * per_peak / time + 0.5 * offset * offset).min(1.0),
        ]
        .map(|moment| series_ln(moment.max(0.25)));
        let cut = (root - LONGEST_PAUSES as Real).max(0.0);
        let (root, first, lean) = (root - cut, first - 2.0 * cut, slopes[3] / slopes[1].max(TINY));
        let second = second - 4.0 * cut;
        Self {
            peak,
            mean,
            time: time * series_exp(-2.0 * cut),
            root,
            first,
            second,
            dwell,
            asymmetry: lean * lean,
            offset,
        }
    }
}

/// The rises and falls that are not yet part of a closed loop, each with its start, and the loops that have closed.
struct Count {
    open: Vec<(Real, Stretch)>,
    closed: Vec<(Stretch, [Real; 2])>,
    flux: Real,
    swing: Real,
}

impl Count {
    /// The first stroke falls.
    fn direction(&self) -> Real {
        [1.0, -1.0][self.open.len() % 2]
    }

    fn add_to_last(&mut self, more: Stretch) {
        let last = self.open.len() - 1;
        self.open[last].1 = self.open[last].1.and(more);
    }

    fn follow(&mut self, line: Line) {
        self.add_to_last(Stretch::of_line(self.flux, line));
        self.flux += line.1;
    }

    /// Makes a loop of the last stroke and as much of the one before as it undoes, and returns the rest of that one.
    fn close(&mut self) -> (Real, Stretch) {
        let [(start, out), (turn, back)] = self.open.split_off(self.open.len() - 2)[..] else { unreachable!() };
        let (low, high) = (self.flux.min(turn), self.flux.max(turn));
        let share = ((high - low) / (start - turn).abs()).min(1.0);
        let stretch = out.part(share).and(back);
        self.closed.push((stretch, [low, high]));
        // The smaller a loop is, the more of its time is a pause to its parent.
        self.add_to_last(Stretch { slopes: [0.0; 4], ..stretch.part((1.0 - (high - low) / self.swing).max(0.0)) });
        (start, out.part(1.0 - share))
    }
}

/// The main loop's integrals, and each minor loop's with its span, for lines that start at their highest point, zero.
pub fn count(lines: &[Line], swing: Real) -> (Stretch, Vec<(Stretch, [Real; 2])>) {
    let mut count = Count { open: vec![(0.0, Stretch::default())], closed: Vec::new(), flux: 0.0, swing };
    for &(mut time, mut change) in lines {
        if change * count.direction() < 0.0 {
            let stroke =
                if count.open.len() == OPEN_STROKES { count.close() } else { (count.flux, Stretch::default()) };
            count.open.push(stroke);
        }
        while let [_, .., (start, _), _] = count.open[..]
            && (change - (start - count.flux)) * count.direction() > 1e-4 * swing
        {
            let share = ((start - count.flux) / change).clamp(0.0, 1.0);
            count.follow((time * share, change * share));
            let (_, rest) = count.close();
            count.add_to_last(rest);
            (time, change) = (time - time * share, change - change * share);
        }
        count.follow((time, change));
    }
    // The lines end at their top, so a last fall is rounding.
    if count.open.len() > 2 && count.direction() < 0.0 {
        let (_, speck) = count.open.remove(count.open.len() - 1);
        count.add_to_last(speck);
    }
    while count.open.len() > 2 {
        let (_, rest) = count.close();
        count.add_to_last(rest);
    }
    (count.open[1..].iter().fold(count.open[0].1, |main, stroke| main.and(stroke.1)), count.closed)
}
