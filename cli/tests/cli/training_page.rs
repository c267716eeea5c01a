//! The walk in `docs/training.md`, from oscilloscope records to a model for firmware.

use crate::documentation::{commands, page};
use crate::{Desk, assert_near, number};
use std::f64::consts::TAU;

/// The page's core, in turns, m² and m.
const CORE: [f64; 3] = [10.0, 32.6e-6, 54.2e-3];

/// The measured core's loss over the built-in N87's.
const RATIO: f64 = 0.8;

/// Four periods of a sine across a core of this loss, whose permeability is 3000.
fn record(frequency_hz: f64, peak_t: f64, loss_w_per_m3: f64) -> String {
    let [turns, area, length] = CORE;
    let volts = TAU * frequency_hz * turns * area * peak_t;
    let (lossy_a, reactive_a) = (2.0 * loss_w_per_m3 * area * length / volts, peak_t * length / (3.77e-3 * turns));
    let row = |n: i32| {
        let (time, (sine, cosine)) = (f64::from(n) / 500.0 / frequency_hz, (TAU * f64::from(n) / 500.0).sin_cos());
        format!("{time:e},{},{}\n", volts * cosine, lossy_a * cosine + reactive_a * sine)
    };
    format!("TIME,CH1,CH2\n{}", (0..2100).map(row).collect::<String>())
}

#[test]
fn records_become_a_calibrated_model_for_firmware() {
    let desk = Desk::new();
    let mut list = String::from("file,temperature\n");
    for index in 0..10 {
        let (frequency_hz, peak_t) = ([80e3, 160e3, 300e3][index % 3], [0.04, 0.11][index % 2]);
        let celsius = [30, 80][index / 5];
        let sine = format!("--sine --frequency {frequency_hz} --peak {peak_t} --temperature {celsius}");
        let loss = number(&desk.json(&format!("predict --material N87 {sine}")), "loss_w_per_m3");
        desk.write(&format!("{index}.csv"), record(frequency_hz, peak_t, RATIO * loss));
        list += &format!("{index}.csv,{celsius}\n");
    }
    desk.write("records.csv", list);

    let commands = commands(&page("training.md"));
    let [measure, calibrate, predict, export, ..] = &commands[..] else { panic!("{commands:?}") };
    desk.ok(measure);
    assert!(desk.ok(calibrate).contains("each point left out"));
    let [ours, built_in] =
        [predict.clone(), predict.replace("--model mine.cahr", "--material N87")].map(|command| desk.json(&command));
    assert_near(number(&ours, "loss_w_per_m3"), RATIO * number(&built_in, "loss_w_per_m3"), 0.04);
    desk.ok(export);
    let bytes = std::fs::metadata(desk.path("mine.cahr")).unwrap().len();
    assert!(desk.read("mine.h").contains(&format!("MINE[{bytes}]")));
}
