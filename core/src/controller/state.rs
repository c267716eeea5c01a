//! What a waveform does not tell of a core.

/// The conditions that a period runs in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct CoreState {
    /// The core's temperature.
    pub temperature_c: f32,
    /// The DC field in the ferrite. Volts do not reveal it, so it is zero unless given.
    pub bias_a_per_m: f32,
    /// The mean magnetising current, in the turns of the [`Core`](super::Core). Its field adds to `bias_a_per_m`.
    pub current_a: f32,
    /// The share of the time in which the converter switches. It is below one in bursts and when pulses are skipped.
    pub running_share: f32,
}

impl CoreState {
    /// At a temperature, switching all the time, without DC bias.
    pub const fn at(temperature_c: f32) -> Self {
        Self { temperature_c, bias_a_per_m: 0.0, current_a: 0.0, running_share: 1.0 }
    }

    /// The same under a DC field.
    pub const fn with_bias(self, bias_a_per_m: f32) -> Self {
        Self { bias_a_per_m, ..self }
    }

    /// The same with a mean current in the winding. In a transformer, that is the magnetising current alone.
    pub const fn with_current(self, current_a: f32) -> Self {
        Self { current_a, ..self }
    }

    /// The same when the period repeats for a share of the time, from zero to one, and the flux rests in between.
    pub const fn in_bursts(self, running_share: f32) -> Self {
        Self { running_share, ..self }
    }
}
