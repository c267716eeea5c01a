//! Why a design question has no answer, and which field is to blame.

use crate::capture;
use crate::field::Field;
use crate::units::Unit;
use cahr_core::{Quantity, Slip, Violation};
use cahr_model::batch::Cause;
use std::mem::discriminant;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a design question has no answer. Messages name fields as options, such as `--dc-current`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model refuses the operating point.
    #[error(transparent)]
    Model(#[from] cahr_core::Error),
    /// A file cannot be read or written.
    #[error(transparent)]
    File(Box<cahr_io::Error>),
    /// A field cannot be read, is missing, or does not go with the others.
    #[error("{1}")]
    Usage(Option<Field>, String),
    /// A field's value makes no sense for any material.
    #[error("{1}")]
    Input(Option<Field>, String),
    /// The design does not keep within the limit that this field sets.
    #[error("{1}")]
    Limit(Field, String),
    /// A converter in continuous conduction was given neither a current nor a bias.
    #[error("in continuous conduction the load sets the DC bias, so the DC current is needed")]
    NeedsCurrent,
    /// The bias depends on the permeability, and the model was trained without H.
    #[error("the DC bias depends on the permeability, which this model lacks because it was trained without H")]
    NeedsPermeability,
    /// DC and AC together take the flux density to saturation.
    #[error(
        "the core saturates: the flux density reaches {}{}, and at {} the valid range is 0 to {}",
        Unit::Tesla.format(*reach_t),
        if *at_least_area { " at its least area" } else { "" },
        Unit::Celsius.format(*temperature_c),
        Unit::Tesla.format(*saturation_t)
    )]
    Saturated {
        /// The largest flux density.
        reach_t: f32,
        /// The material's limit.
        saturation_t: f32,
        /// The temperature, which in a thermal balance the core has reached on its way.
        temperature_c: f32,
        /// Whether the section there is less than the effective area.
        at_least_area: bool,
    },
    /// The loss outgrows the cooling.
    #[error(
        "thermal runaway: at {}, where the search ends, the core is still heating, and each \
         kelvin adds {gain:.2} K more",
        Unit::Celsius.format(*limit_c)
    )]
    Runaway {
        /// The highest temperature that was tried.
        limit_c: f32,
        /// The rise of the loss with temperature there, times the thermal resistance. At least one.
        gain: f64,
    },
    /// There is no balance inside the temperatures that the model covers.
    #[error(
        "the core {} the valid range of temperature, {} to {}: the loss at that end would take it to {}",
        if .0.value > .0.max { "settles or runs away above" } else { "settles below" },
        Quantity::Temperature.display(.0.min),
        Quantity::Temperature.display(.0.max),
        Quantity::Temperature.display(.0.value)
    )]
    LeavesRange(Violation),
}

impl Error {
    pub(crate) fn usage(field: Field, message: impl Into<String>) -> Self {
        Self::Usage(Some(field), message.into())
    }

    pub(crate) fn input(field: Field, message: impl Into<String>) -> Self {
        Self::Input(Some(field), message.into())
    }

    /// What the user can do about it.
    pub fn advice(&self) -> Option<&'static str> {
        use cahr_core::Error::{Estimated, NoBiasData, OutOfRange};
        Some(match self {
            Self::Model(OutOfRange(_)) | Self::LeavesRange(_) => {
                "--extrapolate answers outside the valid range, and marks the result."
            }
            Self::Model(Estimated { .. }) => "Without --measured-only it is answered, with a wider band.",
            Self::Model(NoBiasData { .. }) => "--bias 0 gives the unbiased loss.",
            Self::NeedsCurrent => {
                "Give --load, --power or --dc-current, with --inductance, --inductance-factor or --gap; or give --bias \
                 in A/m. --bias 0 gives the unbiased loss."
            }
            Self::NeedsPermeability => "Give --permeability, or --bias in A/m.",
            _ => return None,
        })
    }

    /// The fields that may have caused it, the likeliest first.
    pub(crate) fn suspects(&self) -> &[Field] {
        use Field::*;
        use cahr_core::Error::{Estimated, Invalid, NoBiasData, NotFinite, OutOfRange, UnitSlip};
        const BIAS: &[Field] = &[Bias, DcCurrent, Load, Power];
        let quantity = match self {
            Self::Usage(field, _) | Self::Input(field, _) => return field.as_slice(),
            Self::Limit(field, _) => return std::slice::from_ref(field),
            Self::Saturated { .. } => return &[Peak, Flux, Turns],
            Self::Model(Estimated { .. }) => return &[MeasuredOnly],
            Self::File(_) => return &[],
            Self::NeedsCurrent => return &[DcCurrent],
            Self::NeedsPermeability => return &[Permeability],
            Self::Runaway { .. } | Self::LeavesRange(_) => return &[ThermalResistance, Ambient],
            Self::Model(NoBiasData { .. }) => return BIAS,
            Self::Model(Invalid(found) | OutOfRange(found) | UnitSlip(found, _)) => found.quantity,
            Self::Model(NotFinite(quantity)) => *quantity,
            Self::Model(_) => return &[],
        };
        match quantity {
            Quantity::Frequency | Quantity::FrequencyUnderBias | Quantity::Slew => &[Frequency],
            Quantity::Temperature | Quantity::TemperatureUnderBias | Quantity::TemperatureBelowCurie => {
                &[Temperature, Ambient]
            }
            Quantity::PeakFlux | Quantity::PeakFluxUnderBias => &[Peak, Flux, Turns],
            Quantity::Sharpness => &[Duty],
            Quantity::Bias => BIAS,
            _ => &[],
        }
    }

    /// Whether no other material would do better.
    pub(crate) fn is_about_the_question(&self) -> bool {
        use cahr_core::Error::{DcOffset, Flat, Imbalance, Invalid, NotFinite, UnitSlip};
        let is_curie =
            matches!(self, Self::Model(Invalid(Violation { quantity: Quantity::TemperatureBelowCurie, .. })));
        !is_curie
            && matches!(
                self,
                Self::Usage(..)
                    | Self::Input(..)
                    | Self::NeedsCurrent
                    | Self::Model(DcOffset(_) | Flat | Imbalance(_) | Invalid(_) | NotFinite(_))
                    | Self::Model(UnitSlip(_, Slip::Kelvin | Slip::Millitesla))
            )
    }
}

impl Cause for Error {
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Model(own), Self::Model(other)) => own.is_like(other),
            _ => discriminant(self) == discriminant(other) && self.suspects() == other.suspects(),
        }
    }
}

impl From<cahr_io::Error> for Error {
    fn from(error: cahr_io::Error) -> Self {
        Self::File(error.into())
    }
}

impl From<capture::Error> for Error {
    fn from(error: capture::Error) -> Self {
        match error {
            capture::Error::File(error) => error.into(),
            other => Self::Input(None, other.to_string()),
        }
    }
}
