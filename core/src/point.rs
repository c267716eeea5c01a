//! What a prediction is asked: the operating point, and how to answer.

/// Samples per period that the network sees, and the length of H on the full path.
pub const SAMPLES: usize = 1024;

/// The length of H on the fast path.
pub const FAST_SAMPLES: usize = SAMPLES / PHASES;

/// The dilations are such that H at every eighth sample can be computed without the samples between.
pub(crate) const PHASES: usize = 8;

/// Where the core operates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OperatingPoint {
    /// How often the period repeats.
    pub frequency_hz: f32,
    /// The core's temperature.
    pub temperature_c: f32,
    /// The DC field in the ferrite. Its sign does not matter. If it is zero, the waveform's own mean sets the bias.
    pub bias_a_per_m: f32,
}

impl OperatingPoint {
    /// A point without DC bias.
    pub const fn new(frequency_hz: f32, temperature_c: f32) -> Self {
        Self { frequency_hz, temperature_c, bias_a_per_m: 0.0 }
    }

    /// The same point under a DC field.
    pub const fn with_bias(self, bias_a_per_m: f32) -> Self {
        Self { bias_a_per_m, ..self }
    }
}

/// How the loss is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Path {
    /// The network, with H at 1024 samples.
    #[default]
    Full,
    /// The network, with H at every eighth sample, for about a sixth of the work.
    Fast,
    /// The compact model, which gives the loss without H.
    Compact,
}

impl Path {
    /// The length of H on this path.
    pub const fn field_samples(self) -> usize {
        match self {
            Self::Full => SAMPLES,
            Self::Fast => FAST_SAMPLES,
            Self::Compact => 0,
        }
    }

    /// The step between the samples of the signal that this path reads.
    pub(crate) const fn signal_step(self) -> usize {
        match self {
            Self::Full | Self::Compact => 1,
            Self::Fast => 4,
        }
    }
}

/// How to predict. The default is the full path, refusing what is out of range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Full, fast or compact.
    pub path: Path,
    /// Answer outside the valid range too, and mark the result.
    pub extrapolate: bool,
    /// Refuse an answer that would be estimated rather than measured.
    pub measured_only: bool,
}

impl Options {
    /// The fast path, refusing what is out of range.
    pub const FAST: Self = Self { path: Path::Fast, extrapolate: false, measured_only: false };

    /// The compact path, refusing what is out of range.
    pub const COMPACT: Self = Self { path: Path::Compact, ..Self::FAST };
}
