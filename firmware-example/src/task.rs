//! The task that follows the core's temperature and steers the switching frequency to the least total loss.

use crate::console;
use crate::converter::{self, Reading};
use cahr_core::controller::{CompactEstimator, Core, CoreState, Estimate, ThermalObserver};
use cahr_core::{Error, materials};

/// The time between two runs of the task. It is long here, so that the recording is short.
const TICK_S: f32 = 5.0;

/// The frequencies that the power stage allows, and the most by which one run changes it.
const SLOWEST_HZ: f32 = 50e3;
const FASTEST_HZ: f32 = 400e3;
const STEP: f32 = 1.05;

struct Controller {
    estimator: CompactEstimator<'static>,
    observer: ThermalObserver,
    frequency_hz: f32,
}

impl Controller {
    fn new(ambient_c: f32) -> Result<Self, Error> {
        let core = Core::new(converter::TURNS, converter::AREA_M2, converter::VOLUME_M3)?;
        // For your own material, use `Compact::from_words(&MODEL)?` on the array from `cahr export --compact`.
        let estimator = CompactEstimator::new(materials::compact::N87, core.with_inductance(converter::INDUCTANCE_H)?);
        let observer = ThermalObserver::new(converter::RESISTANCE_K_PER_W, converter::TIME_CONSTANT_S, ambient_c)?;
        Ok(Self { estimator, observer, frequency_hz: 200e3 })
    }

    fn core_loss(&self, reading: &Reading, frequency_hz: f32) -> Result<Estimate, Error> {
        let state = CoreState::at(self.observer.temperature_c()).with_current(reading.current_a);
        self.estimator.segments(&reading.segments(frequency_hz), state.in_bursts(reading.running_share))
    }

    /// A frequency that is refused, as when its ripple would saturate the core, is never the best.
    fn total_loss_w(&self, reading: &Reading, frequency_hz: f32) -> f32 {
        let core_w = self.core_loss(reading, frequency_hz).map_or(f32::INFINITY, |estimate| estimate.loss_w);
        core_w + reading.winding_loss_w(frequency_hz) + reading.switching_loss_w(frequency_hz)
    }

    /// Takes a step towards the best frequency, and heats the core with what runs at it.
    fn tick(&mut self, reading: &Reading) -> Result<Estimate, Error> {
        // The frequency is chosen for the steady period that a transient ends in.
        let steady = Reading { extra_duty: 0.0, ..*reading };
        let mut least_w = self.total_loss_w(&steady, self.frequency_hz);
        for frequency_hz in [self.frequency_hz / STEP, self.frequency_hz * STEP] {
            let total_w = self.total_loss_w(&steady, frequency_hz);
            if total_w < least_w && (SLOWEST_HZ..=FASTEST_HZ).contains(&frequency_hz) {
                (least_w, self.frequency_hz) = (total_w, frequency_hz);
            }
        }
        let estimate = self.core_loss(reading, self.frequency_hz)?;
        self.observer.update(estimate.loss_w + reading.winding_loss_w(self.frequency_hz), reading.ambient_c, TICK_S)?;
        Ok(estimate)
    }
}

/// Runs through the recording, and reports at the end of each phase.
pub fn run() -> Result<(), Error> {
    let mut controller = Controller::new(converter::RECORDING[0].reading.ambient_c)?;
    for phase in &converter::RECORDING {
        for tick in 1..=phase.ticks {
            let estimate = controller.tick(&phase.reading)?;
            if tick == phase.ticks {
                report(phase.name, &controller, &estimate);
            }
        }
    }
    Ok(())
}

fn report(name: &str, controller: &Controller, estimate: &Estimate) {
    let [loss, low, high] = [estimate.loss_w, estimate.loss_low_w, estimate.loss_high_w].map(|w| (w * 1e3) as i32);
    let (kilohertz, celsius) = ((controller.frequency_hz * 1e-3) as i32, controller.observer.temperature_c() as i32);
    [name, ", ", estimate.evidence().name()].iter().for_each(|text| console::write(text.as_bytes()));
    console::print(&[(": ", kilohertz), (" kHz, ", celsius), (" °C, ", loss), (" mW (", low), (" to ", high)], ")");
}
