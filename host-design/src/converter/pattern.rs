//! What a converter does to its winding.

use crate::units::Unit;
use cahr_core::controller::Segment;
use cahr_core::si::significant;
use std::fmt;

/// A level shorter than this share of the period is what rounding left of one that is not there.
const SHORTEST_SHARE: f64 = 1e-9;
/// A pattern with more levels is a curve, and is not listed.
const MAX_LISTED: usize = 4;

/// How the flux lies about zero, which decides the DC bias.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// The current never stops. The load sets its mean, which is known here as ampere-turns or not at all.
    Continuous(Option<f64>),
    /// The flux starts each period from zero.
    Discontinuous,
    /// The flux starts each period from this many volt-seconds.
    Raised(f64),
    /// The mean flux is zero.
    Symmetric,
}

/// One period of a winding's voltage.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// The levels, in order.
    pub segments: Vec<Segment>,
    /// How often it repeats.
    pub frequency_hz: f64,
    /// How the flux lies about zero.
    pub mode: Mode,
}

/// The integral of a pattern's voltage from the start of its period, in volt-seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Linkage {
    /// Its least value.
    pub low: f64,
    /// Its mean.
    pub mean: f64,
    /// Its greatest value.
    pub high: f64,
}

impl Pattern {
    /// From levels given as (share of the period, volts).
    pub(super) fn new(levels: impl IntoIterator<Item = (f64, f64)>, frequency_hz: f64, mode: Mode) -> Self {
        let period_s = 1.0 / frequency_hz;
        let levels = levels.into_iter().filter(|&(share, _)| share > SHORTEST_SHARE);
        let segments = levels.map(|(share, volts)| Segment::new((share * period_s) as f32, volts as f32)).collect();
        Self { segments, frequency_hz, mode }
    }

    /// A rise from zero flux, a fall back to it, and a pause.
    pub(super) fn discontinuous(duty: f64, [on_v, off_v]: [f64; 2], frequency_hz: f64) -> Self {
        let fall = duty * on_v / off_v;
        Self::new([(duty, on_v), (fall, -off_v), (1.0 - duty - fall, 0.0)], frequency_hz, Mode::Discontinuous)
    }

    /// A rise and a fall that fill the period.
    pub(crate) fn continuous([on_v, off_v]: [f64; 2], frequency_hz: f64, mode: Mode) -> Self {
        let duty = off_v / (on_v + off_v);
        Self::new([(duty, on_v), (1.0 - duty, -off_v)], frequency_hz, mode)
    }

    /// The levels of half a period, and then their negatives.
    pub(super) fn symmetric(half: &[(f64, f64)], frequency_hz: f64) -> Self {
        // Subtracting from zero keeps a pause from being shown as -0 V.
        let negated = half.iter().map(|&(share, volts)| (share, 0.0 - volts));
        Self::new(half.iter().copied().chain(negated), frequency_hz, Mode::Symmetric)
    }

    /// The flux that it links, counted from none, if the circuit takes it there from a known start.
    pub fn linkage_from_zero(&self) -> Option<Linkage> {
        let start = match self.mode {
            Mode::Discontinuous => 0.0,
            Mode::Raised(start) => start,
            Mode::Continuous(_) | Mode::Symmetric => return None,
        };
        let Linkage { low, mean, high } = self.linkage();
        Some(Linkage { low: start + low, mean: start + mean, high: start + high })
    }

    /// The flux that it links, from the start of the period.
    pub fn linkage(&self) -> Linkage {
        let (mut linkage, mut level) = (Linkage::default(), 0.0);
        for segment in &self.segments {
            let (duration_s, volts) = (f64::from(segment.duration_s), f64::from(segment.volts));
            linkage.mean += duration_s * self.frequency_hz * (level + 0.5 * duration_s * volts);
            level += duration_s * volts;
            (linkage.low, linkage.high) = (linkage.low.min(level), linkage.high.max(level));
        }
        linkage
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = |segment: &Segment| {
            let percent = f64::from(segment.duration_s) * self.frequency_hz * 100.0;
            format!("{} V for {} %", significant(segment.volts.into()), significant(percent))
        };
        if self.segments.len() <= MAX_LISTED {
            f.write_str(&self.segments.iter().map(level).collect::<Vec<_>>().join(", "))?;
        } else {
            let Linkage { low, high, .. } = self.linkage();
            write!(
                f,
                "a swing of {} V·µs at {}",
                significant((high - low) * 1e6),
                Unit::Hertz.format(self.frequency_hz)
            )?;
        }
        f.write_str(match self.mode {
            Mode::Continuous(_) | Mode::Raised(_) => " (continuous)",
            Mode::Discontinuous => " (discontinuous)",
            Mode::Symmetric => "",
        })
    }
}

/// A converter's winding over time.
#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    /// Every period is the same.
    Steady(Pattern),
    /// The periods follow a rectified line.
    Line {
        /// Periods at evenly spaced instants from a zero of the line to its crest.
        patterns: Vec<Pattern>,
        /// How often the current rises and falls, which is twice the line's frequency.
        frequency_hz: f64,
    },
}

impl Operation {
    /// The period with the largest swing.
    pub fn largest(&self) -> &Pattern {
        match self {
            Self::Steady(pattern) => pattern,
            Self::Line { patterns, .. } => {
                let by_swing = |a: &&Pattern, b: &&Pattern| a.linkage().high.total_cmp(&b.linkage().high);
                patterns.iter().max_by(by_swing).unwrap_or(&patterns[0])
            }
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steady(pattern) => pattern.fmt(f),
            Self::Line { patterns, .. } => {
                f.write_str("averaged over the line; at its crest ")?;
                patterns.last().map_or(Ok(()), |crest| crest.fmt(f))
            }
        }
    }
}
