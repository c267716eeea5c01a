//! Why a design question has no answer.

use crate::Unit;
use cahr_core::{Quantity, Violation};
use std::mem::discriminant;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a design question has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model refuses the operating point.
    #[error(transparent)]
    Model(#[from] cahr_core::Error),
    /// A file cannot be written.
    #[error(transparent)]
    File(#[from] cahr_io::Error),
    /// The question makes no sense for any material.
    #[error("{0}")]
    Input(String),
    /// A converter in continuous conduction was given neither a DC current nor a bias.
    #[error("in continuous conduction the load sets the DC bias, so the DC current is needed")]
    NeedsCurrent,
    /// The bias depends on the permeability, and the model was trained without H.
    #[error("the DC bias depends on the permeability, which this model lacks because it was trained without H")]
    NeedsPermeability,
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
    /// Equal for errors that differ only in their numbers.
    pub(crate) fn kind(&self) -> impl PartialEq + use<> {
        let of_model = match self {
            Self::Model(error @ cahr_core::Error::OutOfRange(found)) => {
                Some((discriminant(error), Some(found.quantity)))
            }
            Self::Model(error) => Some((discriminant(error), None)),
            _ => None,
        };
        (discriminant(self), of_model)
    }

    /// Whether no other material would do better.
    pub(crate) fn is_about_the_question(&self) -> bool {
        use cahr_core::Error::{DcOffset, Flat, Imbalance, Invalid, NotFinite};
        matches!(
            self,
            Self::Input(_)
                | Self::NeedsCurrent
                | Self::Model(DcOffset(_) | Flat | Imbalance(_) | Invalid(_) | NotFinite(_))
        )
    }
}

/// Refuses a `value` that is not finite and above zero.
pub(crate) fn positive(name: &str, value: f64) -> Result<f64> {
    let valid = value > 0.0 && value.is_finite();
    valid.then_some(value).ok_or_else(|| Error::Input(format!("the {name} is {value}, but must be above zero")))
}

/// Refuses a `value` that is not finite and at least zero.
pub(crate) fn not_negative(name: &str, value: f64) -> Result<f64> {
    let valid = value >= 0.0 && value.is_finite();
    valid.then_some(value).ok_or_else(|| Error::Input(format!("the {name} is {value}, but must be zero or more")))
}
