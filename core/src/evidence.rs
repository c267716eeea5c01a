//! What an answer rests on.

use core::fmt;
use core::ops::{BitOr, BitOrAssign};

/// How well an answer is supported, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Evidence {
    /// Data like this were measured.
    Measured,
    /// It rests on a maker's curves, a physical rule or other ferrites. Its bands allow for that.
    Estimated,
    /// It lies beyond all of those, and was given on request.
    Extrapolated,
}

impl Evidence {
    /// Its name in tables and JSON.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Measured => "measured",
            Self::Estimated => "estimated",
            Self::Extrapolated => "extrapolated",
        }
    }
}

macro_rules! reasons {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        /// A quantity for which an answer is estimated rather than measured.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Reason {
            $($(#[$doc])* $variant,)*
        }

        impl Reason {
            /// Every reason, in the order of their bits.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in tables and JSON.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

reasons! {
    /// The material is known from its datasheet alone.
    Material "material",
    /// The frequency is beyond the measurements, or in a wide gap between them.
    Frequency "frequency",
    /// The same for the peak flux density.
    PeakFlux "peak_flux",
    /// The same for the temperature.
    Temperature "temperature",
    /// The frequency and the peak were each measured, but not so steep or so slow a slope.
    Slew "slew",
    /// No such shape was measured. Minor loops count as that.
    Shape "shape",
    /// No such DC bias was measured, or the bias is not known.
    Bias "bias",
    /// The flux density rotates.
    Rotation "rotation",
    /// The core is much larger than the one that was measured.
    CoreSize "core_size",
    /// The temperature rests on an estimate of the thermal resistance.
    ThermalResistance "thermal_resistance",
}

/// A set of [`Reason`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reasons(u16);

impl Reasons {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// `reason` alone if `applies`, and otherwise none.
    pub const fn when(applies: bool, reason: Reason) -> Self {
        Self((applies as u16) << reason as u16)
    }

    /// Whether there is no reason.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether `reason` is among them.
    pub const fn contains(self, reason: Reason) -> bool {
        self.0 >> reason as u16 & 1 == 1
    }

    /// One bit for each of [`Reason::ALL`], from the lowest.
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// Each reason in the set.
    pub fn iter(self) -> impl Iterator<Item = Reason> {
        Reason::ALL.iter().copied().filter(move |&reason| self.contains(reason))
    }
}

impl From<Reason> for Reasons {
    fn from(reason: Reason) -> Self {
        Self::when(true, reason)
    }
}

impl<T: Into<Self>> BitOr<T> for Reasons {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Self>> BitOrAssign<T> for Reasons {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Reasons {
    fn format(&self, f: defmt::Formatter) {
        defmt::write!(f, "[");
        for (index, reason) in self.iter().enumerate() {
            defmt::write!(f, "{=str}{}", if index == 0 { "" } else { ", " }, reason);
        }
        defmt::write!(f, "]");
    }
}

/// The reasons in words, such as `peak flux, temperature and bias`.
impl fmt::Display for Reasons {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last = self.0.count_ones().saturating_sub(1);
        for (index, reason) in (0..).zip(self.iter()) {
            if index > 0 {
                f.write_str(if index == last { " and " } else { ", " })?;
            }
            let mut letters = reason.name().chars().map(|letter| if letter == '_' { ' ' } else { letter });
            letters.try_for_each(|letter| fmt::Write::write_char(f, letter))?;
        }
        Ok(())
    }
}
