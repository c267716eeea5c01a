//! A recording of a phase-shifted full bridge through a load step. Replace it with reads of your timers and ADC.

use cahr_core::controller::{Segment, Segments};

const PERIOD_S: f32 = 5e-6;

/// What the control loop knows of one switching period.
#[derive(Clone, Copy)]
pub struct Reading {
    pub input_v: f32,
    /// How long the primary is driven positive, then negative.
    pub on_times_s: [f32; 2],
    pub temperature_c: f32,
}

impl Reading {
    /// The primary's voltage: each pulse is followed by freewheeling until the half period ends.
    pub fn segments(&self) -> Segments {
        let [positive_s, negative_s] = self.on_times_s;
        Segments::from_array([
            Segment::new(positive_s, self.input_v),
            Segment::new(PERIOD_S / 2.0 - positive_s, 0.0),
            Segment::new(negative_s, -self.input_v),
            Segment::new(PERIOD_S / 2.0 - negative_s, 0.0),
        ])
    }
}

/// One reading for each run of the background task.
pub fn readings() -> impl Iterator<Item = Reading> {
    static RECORDING: [Reading; 6] = [
        // Light load.
        Reading { input_v: 48.0, on_times_s: [1.00e-6, 1.00e-6], temperature_c: 45.0 },
        // The load steps up in the middle of a period.
        Reading { input_v: 47.5, on_times_s: [1.00e-6, 1.90e-6], temperature_c: 45.0 },
        // The loop overshoots, then settles.
        Reading { input_v: 46.0, on_times_s: [2.10e-6, 2.08e-6], temperature_c: 46.0 },
        Reading { input_v: 47.0, on_times_s: [1.80e-6, 1.80e-6], temperature_c: 55.0 },
        // The thermistor's lead comes loose for a moment.
        Reading { input_v: 47.0, on_times_s: [1.80e-6, 1.80e-6], temperature_c: -55.0 },
        Reading { input_v: 47.0, on_times_s: [1.80e-6, 1.80e-6], temperature_c: 80.0 },
    ];
    RECORDING.iter().copied()
}
