//! Why a design question has no answer.

use crate::Unit;
use cahr_core::{Quantity, Slip, Violation};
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
    /// Whether the two differ at most in their numbers.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Model(own), Self::Model(other)) => own.is_like(other),
            _ => discriminant(self) == discriminant(other),
        }
    }

    /// Whether no other material would do better.
    pub(crate) fn is_about_the_question(&self) -> bool {
        use cahr_core::Error::{DcOffset, Flat, Imbalance, Invalid, NotFinite, UnitSlip};
        matches!(
            self,
            Self::Input(_)
                | Self::NeedsCurrent
                | Self::Model(DcOffset(_) | Flat | Imbalance(_) | Invalid(_) | NotFinite(_))
                | Self::Model(UnitSlip(_, Slip::Kelvin | Slip::Millitesla))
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
