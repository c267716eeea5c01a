//! How to read a record.

/// What the recorded signal is.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Source {
    /// Flux density. Its mean is a DC bias.
    Flux,
    /// The voltage across a winding. Its mean is removed as probe offset.
    Voltage {
        /// The turns of that winding.
        turns: f64,
        /// The effective area of the core.
        area_m2: f64,
    },
    /// The current in an inductor, which carries its own DC.
    Current {
        /// The inductance.
        inductance_h: f64,
        /// The turns of the winding.
        turns: f64,
        /// The effective area of the core.
        area_m2: f64,
    },
}

impl Source {
    pub(super) fn is_voltage(self) -> bool {
        matches!(self, Self::Voltage { .. })
    }

    /// Tesla for each tesla, volt-second or ampere of the record.
    pub(super) fn scale(self) -> f64 {
        match self {
            Self::Flux => 1.0,
            Self::Voltage { turns, area_m2 } => 1.0 / (turns * area_m2),
            Self::Current { inductance_h, turns, area_m2 } => inductance_h / (turns * area_m2),
        }
    }
}

/// Which cycles of a record are scored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Span {
    /// The steady state if the record reaches one, and otherwise the mean over its changing cycles.
    #[default]
    Auto,
    /// The last whole cycle.
    Last,
    /// The mean over every cycle, start-up included.
    Whole,
}

/// How to read a record.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Setup {
    /// What the signal is.
    pub source: Source,
    /// The frequency, if it is known. A period without times needs it.
    pub frequency_hz: Option<f64>,
    /// Which cycles are scored.
    pub span: Span,
    /// The run to read from a stepped simulation, counted from 1.
    pub step: Option<usize>,
}

impl Setup {
    /// Finds the frequency and the span from the record.
    pub fn new(source: Source) -> Self {
        Self { source, frequency_hz: None, span: Span::Auto, step: None }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let mut numbers = match self.source {
            Source::Flux => vec![],
            Source::Voltage { turns, area_m2 } => vec![("turns", turns), ("area", area_m2)],
            Source::Current { inductance_h, turns, area_m2 } => {
                vec![("inductance", inductance_h), ("turns", turns), ("area", area_m2)]
            }
        };
        numbers.extend(self.frequency_hz.map(|frequency_hz| ("frequency", frequency_hz)));
        match numbers.into_iter().find(|(_, value)| !value.is_normal() || *value < 0.0) {
            Some((name, value)) => Err(format!("the {name} must be above zero and finite, not {value}")),
            None => Ok(()),
        }
    }
}
