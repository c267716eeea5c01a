//! A range of values, and the refusal of what lies outside it.

use crate::error::{Error, Quantity, Violation};
use crate::lanes::Lanes;
use serde::{Deserialize, Serialize};

/// No magnetic material reaches this flux density, so a larger number is in millitesla.
pub(crate) const FERRITE_LIMIT_T: f32 = 2.5;

/// A closed interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The least value inside it.
    pub min: f32,
    /// The greatest value inside it.
    pub max: f32,
}

impl Interval {
    /// From `min` to `max`.
    pub const fn new(min: f32, max: f32) -> Self {
        Self { min, max }
    }

    /// The smallest interval that holds all the values, if there are any.
    pub fn spanning(values: impl IntoIterator<Item = f32>) -> Option<Self> {
        let points = values.into_iter().map(|value| Self::new(value, value));
        points.reduce(|a, b| Self::new(a.min.min(b.min), a.max.max(b.max)))
    }

    /// The smallest interval that holds this one and `value`.
    pub(crate) fn including(self, value: f32) -> Self {
        Self::new(value.lesser(self.min), value.greater(self.max))
    }

    /// The smallest interval that holds this one and `other`.
    pub fn joined(self, other: Self) -> Self {
        self.including(other.min).including(other.max)
    }

    /// `max − min`.
    pub fn width(self) -> f32 {
        self.max - self.min
    }

    /// Whether `value` is inside. NaN is not.
    pub fn contains(self, value: f32) -> bool {
        self.min <= value && value <= self.max
    }

    /// The value inside that is nearest to `value`.
    #[inline(always)]
    pub fn nearest(self, value: f32) -> f32 {
        value.greater(self.min).lesser(self.max)
    }

    /// Describes `value` if it is outside.
    pub fn check(self, quantity: Quantity, value: f32) -> Result<(), Violation> {
        if self.contains(value) { Ok(()) } else { Err(Violation { quantity, value, min: self.min, max: self.max }) }
    }

    /// Refuses a `value` outside, as input that makes no sense.
    #[cfg_attr(target_pointer_width = "64", inline)]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn require(self, quantity: Quantity, value: f32) -> Result<(), Error> {
        // What lies strictly inside is finite.
        if self.min < value && value < self.max {
            return Ok(());
        }
        self.check(quantity, finite(quantity, value)?).map_err(Error::Invalid)
    }
}

pub(crate) fn finite(quantity: Quantity, value: f32) -> Result<f32, Error> {
    if value.is_finite() { Ok(value) } else { Err(Error::NotFinite(quantity)) }
}
