//! The steady temperature of a core that heats itself.

use crate::error::{Error, Result};
use cahr_core::range::Interval;
use cahr_core::{Quantity, Violation};

/// Loss changes over tens of kelvin, so steps within these sizes do not pass over a balance. The larger is taken
/// while the core is far from one.
const STEP_K: [f64; 2] = [4.0, 12.0];
const TOLERANCE_K: f64 = 1e-4;
const MAX_REFINEMENTS: usize = 20;

/// How a core sheds its heat: T = ambient + resistance · (core loss + other loss).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cooling {
    /// The temperature of the surroundings.
    pub ambient_c: f64,
    /// From the core to the surroundings.
    pub resistance_k_per_w: f64,
    /// Whether that resistance is [`cahr_core::controller::still_air_resistance_k_per_w`].
    pub is_estimated: bool,
    /// Heat that takes the same way out, such as the winding's.
    pub other_loss_w: f64,
}

impl Cooling {
    /// The temperature at which a core that starts at ambient stops heating. That is the lowest balance, which is stable.
    ///
    /// `loss_w` gives the core loss at a temperature. It is asked only inside `valid_c`, or at an ambient above it.
    pub fn steady_temperature_c(self, valid_c: Interval, mut loss_w: impl FnMut(f32) -> Result<f64>) -> Result<f32> {
        let resistance = self.resistance_k_per_w;
        let floor_c = self.ambient_c + resistance * self.other_loss_w;
        Interval::new(-273.15, f32::MAX).require(Quantity::Temperature, self.ambient_c as f32)?;
        // How much hotter than `at_c` the loss at `at_c` would make the core.
        let mut excess_k = |at_c: f64| Ok::<_, Error>(floor_c + resistance * loss_w(at_c as f32)? - at_c);
        let outside = |at_c: f64| {
            let Interval { min, max } = valid_c;
            Error::LeavesRange(Violation { quantity: Quantity::Temperature, value: at_c as f32, min, max })
        };

        let max_c = f64::from(valid_c.max);
        let mut cool_c = self.ambient_c.max(valid_c.min.into());
        let mut cool_k = excess_k(cool_c)?;
        if cool_k < 0.0 {
            return Err(outside(cool_c + cool_k));
        }
        let (mut hot_c, mut hot_k) = loop {
            if cool_c >= max_c {
                let gain = 1.0 + cool_k - excess_k(cool_c - 1.0)?;
                let runaway = Error::Runaway { limit_c: valid_c.max, gain };
                return Err(if gain >= 1.0 { runaway } else { outside(cool_c + cool_k) });
            }
            let next_c = (cool_c + cool_k.clamp(STEP_K[0], STEP_K[1])).min(max_c);
            match excess_k(next_c)? {
                next_k if next_k < 0.0 => break (next_c, next_k),
                next_k => (cool_c, cool_k) = (next_c, next_k),
            }
        };
        let mut at_c = cool_c;
        for _ in 0..MAX_REFINEMENTS {
            at_c = cool_c + (hot_c - cool_c) * cool_k / (cool_k - hot_k);
            match excess_k(at_c)? {
                at_k if at_k.abs() < TOLERANCE_K => break,
                at_k if at_k > 0.0 => (cool_c, cool_k) = (at_c, at_k),
                at_k => (hot_c, hot_k) = (at_c, at_k),
            }
        }
        Ok(at_c as f32)
    }
}
