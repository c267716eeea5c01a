//! Why a prediction is refused.

use crate::evidence::Reasons;
use crate::frame::FormatError;
use core::fmt;
use core::mem::discriminant;

/// A quantity that a refusal names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Quantity {
    /// The repetition frequency, in Hz.
    Frequency,
    /// The core temperature, in °C.
    Temperature,
    /// A sample of the flux density, in T.
    Flux,
    /// Half the swing of the flux density, in T.
    PeakFlux,
    /// The mean of the flux density, in T.
    MeanFlux,
    /// |dB/dt| averaged over the flux travelled, in T/s.
    Slew,
    /// The slew over that of a symmetric triangle of the same peak and frequency.
    Sharpness,
    /// The minor loops' swings over the main loop's, as a root sum of squares.
    MinorLoops,
    /// The share of the peak that lies in spikes, noise or ripple too brief for the network to see.
    Ripple,
    /// The share of the period in which the flux rises.
    Rise,
    /// The share of the period in which the flux falls.
    Fall,
    /// A corner's time, as a share of the period.
    CornerTime,
    /// The number of samples in a period.
    Samples,
    /// The length of the buffer for H.
    FieldSamples,
    /// The magnitude of the DC field, in A/m.
    Bias,
    /// Half the swing of the flux density, in T, as limited by saturation under the DC field.
    PeakFluxUnderBias,
    /// The frequency, in Hz, as limited by the measurements under bias.
    FrequencyUnderBias,
    /// The temperature, in °C, as limited by the measurements under bias.
    TemperatureUnderBias,
    /// A winding's number of turns.
    Turns,
    /// A core's effective area, in m².
    Area,
    /// A core's effective volume, in m³.
    Volume,
    /// The number of segments in a period.
    Segments,
    /// A segment's duration, in s.
    Duration,
    /// The voltage across a winding, in V.
    Voltage,
    /// A period's net volt-seconds, over the mean of the positive and the negative ones.
    Imbalance,
    /// The largest flux density in the period, DC and AC together, in T.
    TotalFlux,
    /// The core temperature, in °C, as limited by the Curie point.
    TemperatureBelowCurie,
    /// The mean current in a winding, in A.
    Current,
    /// A winding's inductance, in H.
    Inductance,
    /// The total length of a core's gaps, in m.
    Gap,
    /// The share of the time in which a converter switches.
    RunningShare,
    /// The thermal resistance from a core to its surroundings, in K/W.
    ThermalResistance,
    /// A core's thermal time constant, in s.
    TimeConstant,
    /// The loss that heats a core, in W.
    Loss,
    /// The time since a thermal observer's last update, in s.
    ElapsedTime,
}

impl Quantity {
    /// Its name in a message, and its unit.
    pub const fn name_and_unit(self) -> (&'static str, &'static str) {
        match self {
            Self::Frequency => ("frequency", "Hz"),
            Self::Temperature => ("temperature", "°C"),
            Self::Flux => ("flux density", "T"),
            Self::PeakFlux => ("peak flux density", "T"),
            Self::MeanFlux => ("DC offset (mean flux density)", "T"),
            Self::Slew => ("slew rate (mean |dB/dt|)", "T/s"),
            Self::Sharpness => ("sharpness (slew rate over a symmetric triangle's)", ""),
            Self::MinorLoops => ("minor loop swing (as a share of the main loop's)", ""),
            Self::Ripple => ("share of the peak in spikes, noise or ripple", ""),
            Self::Rise => ("duty (rise share of the period)", ""),
            Self::Fall => ("fall share of the period", ""),
            Self::CornerTime => ("corner time (share of the period)", ""),
            Self::Samples => ("number of samples per period", ""),
            Self::FieldSamples => ("length of the buffer for H", ""),
            Self::Bias => ("DC bias", "A/m"),
            Self::PeakFluxUnderBias => ("peak flux density under this DC bias (the two saturate together)", "T"),
            Self::FrequencyUnderBias => ("frequency under DC bias", "Hz"),
            Self::TemperatureUnderBias => ("temperature under DC bias", "°C"),
            Self::TotalFlux => ("largest flux density (DC plus AC)", "T"),
            Self::TemperatureBelowCurie => ("temperature (a ferrite is magnetic below its Curie point)", "°C"),
            Self::Turns => ("number of turns", ""),
            Self::Area => ("core area", "m²"),
            Self::Volume => ("core volume", "m³"),
            Self::Segments => ("number of segments", ""),
            Self::Duration => ("duration of a segment", "s"),
            Self::Current => ("winding current", "A"),
            Self::Inductance => ("inductance", "H"),
            Self::Gap => ("gap length", "m"),
            Self::RunningShare => ("share of the time spent switching", ""),
            Self::ThermalResistance => ("thermal resistance", "K/W"),
            Self::TimeConstant => ("thermal time constant", "s"),
            Self::Loss => ("loss", "W"),
            Self::ElapsedTime => ("elapsed time", "s"),
            Self::Voltage => ("winding voltage", "V"),
            Self::Imbalance => ("volt-second imbalance (as a share of the volt-seconds each way)", ""),
        }
    }

    /// `value` for a message: four significant digits and the unit, with an SI prefix where one helps.
    pub fn display(self, value: f32) -> impl fmt::Display {
        crate::si::display(self.name_and_unit().1, value.into())
    }
}

/// A value, and the range that it should have been in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Violation {
    /// What was wrong.
    pub quantity: Quantity,
    /// Its value, in SI units or °C.
    pub value: f32,
    /// The least valid value.
    pub min: f32,
    /// The greatest valid value.
    pub max: f32,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [value, min, max] = [self.value, self.min, self.max].map(|value| self.quantity.display(value));
        write!(f, "{} is {value}, outside the valid range {min} to {max}", self.quantity.name_and_unit().0)
    }
}

/// A mistake of units that would explain a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Slip {
    /// Kelvin given for °C.
    Kelvin,
    /// Millitesla given for tesla.
    Millitesla,
    /// Kilohertz given for hertz.
    Kilohertz,
}

/// Why a prediction is refused. Only [`Error::OutOfRange`] can be overridden, by extrapolating.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
// With a tag of a whole word, a microcontroller copies it without an unaligned `memcpy`.
#[repr(u32)]
pub enum Error {
    /// An input is NaN or infinite.
    NotFinite(Quantity),
    /// There is no period, or a version 1 model was given a flux density that does not change.
    Flat,
    /// A version 1 model was given a mean flux density of more than 5 % of half the swing.
    DcOffset(Violation),
    /// A winding's volt-seconds are too far from cancelling over the period for the flux to repeat.
    Imbalance(Violation),
    /// An input makes no sense for any model, such as a duty above one.
    Invalid(Violation),
    /// An input lies beyond both the measurements and what can be estimated from them.
    OutOfRange(Violation),
    /// An input is so far out of range that it must be in another unit.
    UnitSlip(Violation, Slip),
    /// A DC bias was given to a version 1 model that has no measurements under bias.
    NoBiasData {
        /// The bias that was asked for.
        bias_a_per_m: f32,
    },
    /// The model gives no loop of positive, finite area, as can happen far outside the valid range.
    NoLoop,
    /// The flux density reaches the material's saturation at this temperature.
    Saturated(Violation),
    /// The answer would be estimated, and only a measured one was asked for.
    Estimated {
        /// What was not measured.
        because: Reasons,
        /// The first quantity that lies beyond its measured range, if one does.
        beyond: Option<Violation>,
    },
    /// A version 1 model was given a shape that it cannot answer, or was asked for the compact path.
    NeedsRetraining,
    /// A state that the design rules out: a bug, or a model's bytes changed after they were checked.
    Internal,
    /// A model could not be loaded. With this, one `?` serves both loading and predicting.
    Format(FormatError),
    /// No built-in material has the name that was looked for.
    UnknownMaterial,
}

impl From<FormatError> for Error {
    fn from(error: FormatError) -> Self {
        Self::Format(error)
    }
}

impl Error {
    /// Whether the two differ at most in their numbers, so that one message can stand for both.
    pub fn is_like(&self, other: &Self) -> bool {
        let quantity = |error: &Self| match *error {
            Self::NotFinite(quantity) => Some(quantity),
            Self::Invalid(found) | Self::OutOfRange(found) | Self::UnitSlip(found, _) => Some(found.quantity),
            _ => None,
        };
        discriminant(self) == discriminant(other) && quantity(self) == quantity(other)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFinite(quantity) => write!(f, "{} is not a finite number", quantity.name_and_unit().0),
            Self::Flat => f.write_str("flux density is flat: its swing is 0 T and must be above 0 T"),
            Self::DcOffset(violation) => write!(f, "{violation}; remove the mean, and give DC as a bias in A/m"),
            Self::Imbalance(violation) => write!(f, "{violation}; the waveform must cover one whole, steady period"),
            Self::Invalid(violation) | Self::OutOfRange(violation) => violation.fmt(f),
            Self::UnitSlip(violation, slip) => {
                let (given, wanted) = match slip {
                    Slip::Kelvin => ("kelvin", "°C"),
                    Slip::Millitesla => ("mT (millitesla)", "T"),
                    Slip::Kilohertz => ("kHz", "Hz"),
                };
                write!(f, "{violation}; it looks like {given}, but the unit is {wanted}")
            }
            Self::NoBiasData { bias_a_per_m } => {
                let bias = Quantity::Bias.display(*bias_a_per_m);
                write!(f, "DC bias is {bias}, but this model has no bias data, so only 0 A/m is valid")
            }
            Self::NoLoop => f.write_str("the model gives no hysteresis loop this far from what it was trained on"),
            Self::Saturated(violation) => write!(f, "{violation}; the core saturates at this temperature"),
            Self::Estimated { because, beyond } => {
                write!(f, "the answer would be estimated, not measured, because of the {because}")?;
                beyond.map_or(Ok(()), |beyond| write!(f, ": {beyond} of the measurements"))
            }
            Self::NeedsRetraining => f.write_str(
                "this model file is of version 1, which answers only sines, triangles and trapezoids, and has no \
                 compact path; retrain it with `cahr train`, on its data or with only --from this file",
            ),
            Self::Format(error) => error.fmt(f),
            Self::UnknownMaterial => f.write_str("no built-in material has this name"),
            Self::Internal => f.write_str("internal error: the model's bytes have changed, or this is a bug in cahr"),
        }
    }
}

impl core::error::Error for Error {}
