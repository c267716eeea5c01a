//! A synchronous buck from 48 V to 12 V, and a recording of what happens to it. Put your own converter here, and replace
//! the recording with reads of your timers and ADC.

use cahr_core::controller::Segment;

const INPUT_V: f32 = 48.0;
const OUTPUT_V: f32 = 12.0;

/// The inductor is a gapped E 25/13/7.
pub const TURNS: f32 = 16.0;
pub const AREA_M2: f32 = 52.5e-6;
pub const VOLUME_M3: f32 = 3.02e-6;
pub const INDUCTANCE_H: f32 = 33e-6;
pub const RESISTANCE_K_PER_W: f32 = 40.0;
pub const TIME_CONSTANT_S: f32 = 120.0;

/// The winding's resistance to DC, and to the ripple.
const WINDING_OHM: [f32; 2] = [0.012, 0.06];

/// The energy that the switches lose in each period: a fixed part, and a part for each ampere.
const SWITCHING_J: [f32; 2] = [0.6e-6, 0.3e-6];

/// What the control loop knows.
#[derive(Clone, Copy)]
pub struct Reading {
    pub ambient_c: f32,
    /// The inductor's mean current while the converter switches.
    pub current_a: f32,
    /// What the loop adds to the steady duty, to move the current.
    pub extra_duty: f32,
    /// The share of the time in which the converter switches.
    pub running_share: f32,
}

impl Reading {
    /// The inductor's voltage over one period.
    pub fn segments(&self, frequency_hz: f32) -> [Segment; 2] {
        let duty = OUTPUT_V / INPUT_V + self.extra_duty;
        [Segment::new(duty / frequency_hz, INPUT_V - OUTPUT_V), Segment::new((1.0 - duty) / frequency_hz, -OUTPUT_V)]
    }

    /// The loss in the winding, which heats the core too.
    pub fn winding_loss_w(&self, frequency_hz: f32) -> f32 {
        let ripple_a = OUTPUT_V * (1.0 - OUTPUT_V / INPUT_V) / (frequency_hz * INDUCTANCE_H);
        let [dc_ohm, ac_ohm] = WINDING_OHM;
        (self.current_a * self.current_a * dc_ohm + ripple_a * ripple_a / 12.0 * ac_ohm) * self.running_share
    }

    /// The loss in the switches that depends on the frequency.
    pub fn switching_loss_w(&self, frequency_hz: f32) -> f32 {
        (SWITCHING_J[0] + SWITCHING_J[1] * self.current_a) * frequency_hz * self.running_share
    }
}

/// A stretch of the recording in which the reading stays the same.
pub struct Phase {
    pub name: &'static str,
    /// How many times the task runs in it.
    pub ticks: u32,
    pub reading: Reading,
}

const fn phase(name: &'static str, ticks: u32, [ambient_c, current_a, extra_duty, running_share]: [f32; 4]) -> Phase {
    Phase { name, ticks, reading: Reading { ambient_c, current_a, extra_duty, running_share } }
}

pub static RECORDING: [Phase; 7] = [
    phase("idle", 1, [-30.0, 0.0, 0.0, 0.0]),
    phase("cold start", 20, [-30.0, 1.0, 0.0, 1.0]),
    phase("warmed up", 60, [40.0, 1.0, 0.0, 1.0]),
    phase("load step", 1, [40.0, 3.0, 0.2, 1.0]),
    phase("full load", 60, [70.0, 6.0, 0.0, 1.0]),
    phase("load dump", 1, [70.0, 3.0, -0.2, 1.0]),
    phase("bursts", 60, [70.0, 1.0, 0.0, 0.1]),
];
