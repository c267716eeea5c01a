//! The background task. It prints whole numbers, because formatting floats would take more flash than the model.

use crate::converter;
use cahr_core::controller::{Core, CoreState, Estimate, Estimator};
use cahr_core::{Error, Quantity, Violation, Workspace, materials};
use semihosting::println;

/// An E 25/13/7 core with eight primary turns.
const TURNS: f32 = 8.0;
const AREA_M2: f32 = 52.5e-6;
const VOLUME_M3: f32 = 3.02e-6;

/// The model or the core's constants are unusable, so there will be no estimates.
pub struct SetUpFailed;

/// Loads the model once, then estimates the loss for each reading.
pub fn run(workspace: &mut Workspace) -> Result<(), SetUpFailed> {
    // For your own material, use `Model::from_bytes(&MODEL)` on the array from `cahr export --format rust`.
    let model = materials::N87.load().map_err(|_| SetUpFailed)?;
    let core = Core::new(TURNS, AREA_M2, VOLUME_M3).map_err(|_| SetUpFailed)?;
    let estimator = Estimator::new(model, core);

    for reading in converter::readings() {
        match estimator.segments(workspace, &reading.segments(), CoreState::at(reading.temperature_c)) {
            Ok(estimate) => report(&estimate),
            // During a transient the flux does not repeat. The next steady period will do.
            Err(Error::Imbalance(_)) => println!("transient: keeping the last estimate"),
            Err(Error::OutOfRange(Violation { quantity: Quantity::Temperature, value, min, max })) => {
                println!("check the sensor: {} °C is outside {} to {}", value as i32, min as i32, max as i32);
            }
            Err(Error::OutOfRange(_)) => println!("no estimate: the material was not measured here"),
            Err(_) => println!("no estimate: the reading makes no sense"),
        }
    }
    Ok(())
}

fn report(estimate: &Estimate) {
    let [loss, low, high] = [estimate.loss_w, estimate.loss_low_w, estimate.loss_high_w].map(thousandths);
    println!("{loss} mW ({low} to {high}) at {} mT", thousandths(estimate.prediction.peak_flux_t));
}

fn thousandths(value: f32) -> i32 {
    (value * 1e3 + 0.5) as i32
}
