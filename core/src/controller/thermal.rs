//! A core's temperature, followed from its loss.

use super::geometry::VOLUME_M3;
use crate::error::{Error, Quantity};
use crate::interval::Interval;
use crate::math::{exp, ln};
use crate::range::ABSOLUTE_ZERO_C;

/// From a large core on a cold plate to a bead in a vacuum.
const RESISTANCE_K_PER_W: Interval = Interval::new(1e-3, 1e4);

/// From a bead's time constant to a day.
const TIME_CONSTANT_S: Interval = Interval::new(1e-3, 86_400.0);

/// No sensor on a converter reads above this, so an ambient in kelvin is refused.
const SENSED_C: Interval = Interval::new(ABSOLUTE_ZERO_C, 200.0);

/// A thousand times what the largest core could shed.
const HEAT_W: Interval = Interval::new(0.0, 1e6);

/// Below this many time constants, 1 − e⁻ˣ would lose its digits to rounding, and three terms of its series are exact.
const SHORT_STEP: f32 = 0.02;

/// The thermal resistance of a wound core in still air, by the rule of thumb 53 K/W · (volume / cm³)^−0.54.
pub fn still_air_resistance_k_per_w(volume_m3: f32) -> f32 {
    53.0 * exp(-0.54 * ln(VOLUME_M3.nearest(volume_m3) * 1e6))
}

/// A first-order thermal model: τ · dT/dt = ambient + resistance · loss − T.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ThermalObserver {
    resistance_k_per_w: f32,
    time_constant_s: f32,
    temperature_c: f32,
    /// What rounding has left out of the temperature. In a fast loop, each step is smaller than its last digit.
    carry_k: f32,
}

impl ThermalObserver {
    /// Starts at `temperature_c`, which after a long rest is the ambient. The resistance is from the core to the ambient.
    pub fn new(resistance_k_per_w: f32, time_constant_s: f32, temperature_c: f32) -> Result<Self, Error> {
        RESISTANCE_K_PER_W.require(Quantity::ThermalResistance, resistance_k_per_w)?;
        TIME_CONSTANT_S.require(Quantity::TimeConstant, time_constant_s)?;
        SENSED_C.require(Quantity::Temperature, temperature_c)?;
        Ok(Self { resistance_k_per_w, time_constant_s, temperature_c, carry_k: 0.0 })
    }

    /// The core's temperature.
    pub const fn temperature_c(&self) -> f32 {
        self.temperature_c
    }

    /// Advances by `elapsed_s`, and returns the new temperature. A refused input leaves the observer as it was.
    ///
    /// `loss_w` is the core's loss plus any other that heats it, such as the winding's. A step of any length is exact
    /// if the loss and the ambient were constant during it.
    pub fn update(&mut self, loss_w: f32, ambient_c: f32, elapsed_s: f32) -> Result<f32, Error> {
        HEAT_W.require(Quantity::Loss, loss_w)?;
        SENSED_C.require(Quantity::Temperature, ambient_c)?;
        Interval::new(0.0, f32::MAX).require(Quantity::ElapsedTime, elapsed_s)?;
        let step = elapsed_s / self.time_constant_s;
        let share = if step < SHORT_STEP { step * (1.0 - step * (0.5 - step * (1.0 / 6.0))) } else { 1.0 - exp(-step) };
        let before_c = self.temperature_c;
        let rise_k = (ambient_c + self.resistance_k_per_w * loss_w - before_c) * share + self.carry_k;
        self.temperature_c += rise_k;
        self.carry_k = rise_k - (self.temperature_c - before_c);
        Ok(self.temperature_c)
    }
}
