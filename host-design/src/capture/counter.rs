//! Rainflow counting over a stretch of a record, by the counter that a single period gets.

use cahr_core::loops::Stretch;
use cahr_core::rainflow::{OVERSHOOT, Rainflow};
use cahr_core::waveform::Line;

use super::trace::Window;

/// How many strokes may be open at once. Each cycle of a falling envelope leaves two.
const DEPTH: usize = 2048;
/// The size of the cycles around a loop is that of the largest recent stroke, which fades over this many periods.
const MEMORY_PERIODS: f64 = 4.0;
/// Below this share of the typical swing, nothing counts as switching.
const LEAST_CYCLE: f32 = 0.01;

/// A closed loop, with flux in units of a typical swing and time in typical periods.
pub(super) struct Closed<'a> {
    pub(super) stretch: &'a Stretch,
    pub(super) reach: [f32; 2],
    pub(super) start_s: f64,
    /// The swing of the cycles around it.
    pub(super) around: f64,
    /// Whether it is the largest, which closes last.
    pub(super) is_main: bool,
}

/// Where the flux turned.
#[derive(Clone, Copy)]
struct Turn {
    time_s: f64,
    flux: f32,
    around: f64,
}

/// Counts once around `corners`, from the highest. A line at a typical slope leads from their end to their start, and
/// the time in `idle` is left out.
pub(super) fn count(
    corners: impl Iterator<Item = (f64, f64)> + Clone,
    idle: &[Window],
    [unit, period_s]: [f64; 2],
    closed: &mut dyn FnMut(Closed),
) {
    let highest = corners.clone().enumerate().reduce(|best, other| if other.1.1 > best.1.1 { other } else { best });
    let Some((top, (top_s, high))) = highest else { return };
    let start = Turn { time_s: top_s, flux: (high / unit) as f32, around: 1.0 };
    let rainflow = Box::new(Rainflow::new(start.flux, 1.0));
    let mut counter = Counter { rainflow, turns: vec![start], now: start, latest_s: top_s, period_s, closed };
    let (mut pause, mut low) = (idle.partition_point(|idle| idle.end_s <= top_s), start.flux);
    for (time_s, flux) in corners.clone().skip(top + 1).chain(corners.take(top + 1)) {
        let wraps = time_s < counter.now.time_s;
        pause = if wraps { 0 } else { pause };
        while idle.get(pause).is_some_and(|idle| idle.end_s < time_s) {
            pause += 1;
        }
        let is_idle = idle.get(pause).is_some_and(|idle| idle.start_s < time_s);
        if wraps || !is_idle || time_s == idle[pause].end_s {
            counter.go_to(time_s, (flux / unit) as f32, is_idle || wraps);
            low = low.min(counter.now.flux);
        }
    }
    // Passing the start closes all but the main loop.
    counter.leap(start.flux + 2.0 * OVERSHOOT - counter.now.flux);
    let Counter { mut rainflow, mut turns, closed, .. } = counter;
    let main = rainflow.finish(&mut |stretch, low, high| closed(last_pair(&mut turns, false, stretch, [low, high])));
    closed(Closed { stretch: &main, reach: [low, start.flux], start_s: top_s, around: 1.0, is_main: true });
}

/// Rainflow counting that also knows when each loop ran, and among how large cycles.
struct Counter<'a> {
    rainflow: Box<Rainflow<DEPTH>>,
    /// Where each of its open strokes starts. Those at even places fall.
    turns: Vec<Turn>,
    now: Turn,
    /// When the flux last turned.
    latest_s: f64,
    period_s: f64,
    closed: &'a mut dyn FnMut(Closed),
}

impl Counter<'_> {
    fn direction(&self) -> f32 {
        if self.turns.len() % 2 == 1 { -1.0 } else { 1.0 }
    }

    /// Follows a line to this corner, in its own time or else at a typical slope.
    fn go_to(&mut self, time_s: f64, flux: f32, is_leap: bool) {
        if (flux - self.now.flux) * self.direction() < 0.0 {
            let since = (self.now.time_s - self.latest_s).max(0.0) / (MEMORY_PERIODS * self.period_s);
            let stroke = (self.now.flux - self.turns[self.turns.len() - 1].flux).abs().clamp(LEAST_CYCLE, 1.0);
            (self.now.around, self.latest_s) = ((self.now.around / (1.0 + since)).max(stroke.into()), self.now.time_s);
            self.rainflow.set_swing(self.now.around as f32);
            // Equal cycles never pass each other's tips, and would fill the counter.
            let margin = 2.0 * OVERSHOOT * self.now.around as f32;
            if self.turns.len() > DEPTH / 2 && (self.turns[self.turns.len() - 2].flux - self.now.flux).abs() < margin {
                self.leap(2.0 * margin * self.direction());
            }
        }
        let (duration, change_t) = (((time_s - self.now.time_s) / self.period_s) as f32, flux - self.now.flux);
        if is_leap {
            self.leap(change_t)
        } else {
            self.push(Line { duration, change_t })
        }
        self.now.time_s = time_s;
    }

    fn leap(&mut self, change_t: f32) {
        self.push(Line { duration: 0.5 * change_t.abs(), change_t });
    }

    fn push(&mut self, line: Line) {
        let turns_here = line.change_t * self.direction() < 0.0;
        let mut is_full = turns_here && self.turns.len() == DEPTH;
        let Self { rainflow, turns, closed, now, .. } = self;
        if turns_here && !is_full {
            turns.push(*now);
        }
        rainflow.push(line, &mut |stretch, low, high| {
            closed(last_pair(turns, std::mem::take(&mut is_full), stretch, [low, high]));
        });
        now.flux += line.change_t;
    }
}

/// Takes the strokes of a loop off `turns`. One that is closed early, for want of room, leaves its first stroke open.
fn last_pair<'a>(turns: &mut Vec<Turn>, is_early: bool, stretch: &'a Stretch, reach: [f32; 2]) -> Closed<'a> {
    let [out, back] = [2, 1].map(|from_end| turns[turns.len().saturating_sub(from_end)]);
    turns.truncate(turns.len().saturating_sub(if is_early { 1 } else { 2 }).max(1));
    let start_s = if is_early { back.time_s } else { out.time_s };
    Closed { stretch, reach, start_s, around: out.around.max(back.around), is_main: false }
}
