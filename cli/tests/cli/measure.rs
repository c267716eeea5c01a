//! `cahr measure`, and the options for tables.

use crate::{Desk, assert_near, number};
use std::f64::consts::TAU;

/// 10 V at 100 kHz across an inductance and 5 kΩ, with the current late by 8 ns and taken across 0.1 Ω.
fn record(reactive_a: f64, ohms: f64) -> String {
    let row = |n: i32| {
        let (angle, late) = (TAU * f64::from(n) / 500.0, TAU * (f64::from(n) - 0.4) / 500.0);
        let amperes = reactive_a * late.sin() + 10.0 * late.cos() / ohms;
        format!("{:e},{},{}\n", f64::from(n) * 2e-8, 10.0 * angle.cos(), 0.1 * amperes)
    };
    format!("TIME,CH1,CH2\n{}", (0..2200).map(row).collect::<String>())
}

#[test]
fn listed_records_become_a_folder_that_can_be_scored() {
    let desk = Desk::new();
    desk.write("a.csv", record(0.05, 5e3));
    desk.write("b.csv", record(-0.05, -5e3));
    desk.write("resistor.csv", record(0.0, 50.0));
    desk.write("list.csv", "file,Temperature (°C)\nb.csv,25\na.csv,70\n");
    let bench = "--voltage-column CH1 --current-column CH2 --shunt 100mohm --turns 10 --area 40mm2 --path-length 50mm";
    let found = desk.json(&format!("measure --list list.csv {bench} --delay-from resistor.csv --out set --plot l.svg"));
    assert_near(number(&found, "found_delay_s"), 8e-9, 0.01);
    assert_near(number(&found["rows"][0], "loss_w_per_m3"), 5000.0, 0.005);
    assert_eq!(found["left_out"][0]["file"], "b.csv");
    assert_eq!(desk.read("set/Temperature.csv"), "70.0\n");
    assert!(desk.read("l.svg").contains("100 kHz"));
    assert_eq!(desk.json("evaluate --material N87 set")["rows"], 1);

    assert!(desk.ok(&format!("measure a.csv {bench} --temperature 25 --delay 8ns")).contains("5 kW/m³"));
    if cfg!(windows) {
        let both = desk.json(&format!("measure ?.CSV {bench} --temperature 25 --delay 8ns"));
        assert_eq!([&both["rows"][0]["file"], &both["left_out"][0]["file"]], ["a.csv", "b.csv"]);
    }
    desk.refuses(&format!("measure a.csv {bench}"), &["--temperature is needed"]);
    desk.refuses(&format!("measure b.csv {bench} --temperature 25 --out none"), &["b.csv", "reversed polarity"]);
    assert!(!desk.path("none").exists());
    desk.write("Frequency.csv", record(0.05, 5e3));
    desk.refuses(&format!("measure Frequency.csv {bench} --temperature 25 --out ."), &["would be replaced"]);
}

#[test]
fn a_column_that_is_not_understood_must_be_named() {
    let desk = Desk::new();
    desk.write("points.csv", "material,f (kHz),B (mT),T,Pv (kW/m³),Idc\nN87,100,100,25,130,2\nN49,100,100,25,99,2\n");
    desk.refuses("predict --material N87 --points points.csv", &["`Idc` holds numbers", "--ignore"]);
    assert_eq!(desk.ok("predict --material N87 --points points.csv --ignore Idc --table out.csv"), "");
    assert!(desk.read("out.csv").lines().nth(1).unwrap().starts_with("N87,2,100000.0,0.1,25.0,,,0.0,130000.0,"));
    desk.refuses("predict --material N87 --points points.csv --ignore Idc --table points.csv", &["its own file"]);
    desk.refuses("train points.csv --ignore Idc --out m.cahr", &["several materials", "--rows-of"]);
    assert_eq!(desk.json("evaluate --material N87 points.csv --ignore Idc --rows-of N87")["rows"], 1);
}
