//! What is kept of a record, so that scoring it again costs little however long it was.

use cahr_core::loops::{Form, Loop};
use cahr_model::statistics::mean;
use serde::{Deserialize, Serialize};

use super::cycle::Period;
use super::trace::Window;

/// Flux whose whole swing is this many times a cycle's runs a slow loop as well.
pub(super) const SLOW_LOOP: f64 = 1.3;

/// Flux is in units of `unit`, whatever the turns and the core.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Content {
    /// In the record's own unit.
    pub(super) unit: f64,
    /// Half the swing: the mean over steady periods, or that of the largest changing cycle.
    pub(super) peak: f64,
    pub(super) parts: Parts,
    /// When each part runs.
    pub(super) visits: Vec<Visit>,
    /// The time over which the loss is averaged, and into how many slices its history is cut.
    pub(super) window: Window,
    pub(super) slices: usize,
    pub(super) shown: Period,
    pub(super) dc: Dc,
    /// The half-width in ln P that the samples leave open.
    pub(super) doubt: f32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Parts {
    /// A few periods that stand for all of a steady record's.
    Periods(Vec<Period>),
    /// The closed loops of a changing record.
    Loops(Loops),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Loops {
    pub(super) each: Vec<Found>,
    /// The unit of their durations.
    pub(super) period_s: f64,
    /// The least and the greatest flux.
    pub(super) reach: [f32; 2],
    /// The mean flux over time.
    pub(super) mean: f32,
    /// The flux about which the cycles run: the loops' means, weighted by their rough loss.
    pub(super) centre: f32,
}

/// A closed loop of a changing record.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Found {
    #[serde(with = "SavedLoop")]
    pub(super) one: Loop,
    /// From zero for a loop as large as the cycles around it, to one for a tiny one.
    pub(super) smallness: f32,
    /// The mean slopes of its rise and of its fall, over the flux travelled.
    pub(super) slopes: [f32; 2],
}

/// One of the parts, run `count` times in a window.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Visit {
    pub(super) part: usize,
    pub(super) window: Window,
    pub(super) count: f64,
}

/// What a record shows of its DC flux.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Dc {
    /// Flux and current carry their own.
    Recorded,
    /// The voltage is its own negative half a period later, which is how a core without bias is driven.
    Symmetric,
    /// In each cycle the flux rests at this level, near one end of its swing.
    Rests(f32),
    /// It does so only when the switching stops, as at a line's zeros. The cycles may carry more DC than their volts show.
    Idles(f32),
    Unknown,
}

impl Content {
    /// The flux about which the cycles run. A voltage's periods have no mean of their own.
    pub(super) fn centre(&self) -> f32 {
        match &self.parts {
            Parts::Loops(loops) => loops.centre,
            Parts::Periods(_) if self.dc == Dc::Recorded => mean(self.shown.flux_t().into_iter().map(f64::from)) as f32,
            Parts::Periods(_) => 0.0,
        }
    }

    /// The least and the greatest flux.
    pub(super) fn reach(&self) -> [f32; 2] {
        match &self.parts {
            Parts::Loops(loops) => loops.reach,
            Parts::Periods(_) => self.shown.reach(),
        }
    }
}

/// Roughly in proportion to the energy that a loop of this swing and duration loses.
pub(super) fn rough_energy(swing: f64, duration: f64) -> f64 {
    swing * swing * (swing / duration).sqrt()
}

/// For each of `weights`, the place of the one that stands for it. At most `most` differ, and each of those stands for
/// a run of about equal weight.
pub(super) fn stand_ins(weights: &[f64], most: usize) -> Vec<usize> {
    if weights.len() <= most {
        return (0..weights.len()).collect();
    }
    let (total, mut sum) = (weights.iter().sum::<f64>(), 0.0);
    let place = |weight: &f64| {
        sum += weight;
        (sum - 0.5 * weight) / total * most as f64
    };
    let places: Vec<f64> = weights.iter().map(place).collect();
    let mut chosen = Vec::new();
    for run in places.chunk_by(|a, b| a.floor() == b.floor()) {
        let off_middle = |at: &usize| (run[*at].fract() - 0.5).abs();
        let middle = (0..run.len()).min_by(|a, b| off_middle(a).total_cmp(&off_middle(b))).unwrap_or(0);
        chosen.resize(chosen.len() + run.len(), chosen.len() + middle);
    }
    chosen
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Loop")]
struct SavedLoop {
    peak_t: f32,
    mean_t: f32,
    time: f32,
    #[serde(with = "SavedForm")]
    form: Form,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Form")]
struct SavedForm {
    root: f32,
    first: f32,
    second: f32,
    dwell: f32,
    asymmetry: f32,
    offset: f32,
}
