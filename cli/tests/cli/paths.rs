//! Files with the names that people give them.

use crate::{Desk, SINE, number};
use std::fs;

#[test]
fn names_may_have_spaces_and_accents() {
    let desk = Desk::new();
    let folder = desk.path("Mes données, été µ");
    fs::create_dir(&folder).unwrap();
    let full = |name: &str| shlex::try_quote(folder.join(name).to_str().unwrap()).unwrap().into_owned();
    let (model, table, plot) = (full("modèle n° 1.cahr"), full("Verluste für Ø 34.csv"), full("磁滞 回线.svg"));
    desk.ok(&format!("export --material N87 --format postcard --out {model}"));
    let loss = |model: &str| number(&desk.json(&format!("predict {model} {SINE} --plot {plot}")), "loss_w_per_m3");
    // The second run replaces the first one's plot.
    assert_eq!(loss(&format!("--model {model}")), loss("--material N87"));
    assert!(fs::read_to_string(folder.join("磁滞 回线.svg")).unwrap().contains("kW/m³"));

    fs::write(folder.join("Verluste für Ø 34.csv"), "f (kHz);B (mT);T (°C)\r\n100;100;25\r\n").unwrap();
    let predicted = desk.ok(&format!("predict --material N87 --points {table}"));
    assert_eq!(predicted.trim().parse::<f32>().unwrap(), loss("--material N87") as f32);
    desk.refuses(&format!("predict --material N87 --points {table} --out {table}"), &["für Ø 34", "its own file"]);
    desk.refuses(&format!("predict --model {} {SINE}", full("introuvé.cahr")), &["introuvé.cahr"]);
    assert_eq!(folder.read_dir().unwrap().count(), 3);
}

#[test]
#[cfg(windows)]
fn windows_ignores_letter_case_and_has_its_own_null_device() {
    let desk = Desk::new();
    desk.write("Points.csv", "f (kHz),B (mT),T\n100,100,25\n");
    desk.refuses("predict --material N87 --points Points.csv --out POINTS.CSV", &["its own file"]);
    desk.refuses("predict --material N87 --points Points.csv --out a.csv --table A.csv", &["its own file"]);
    assert_eq!(desk.ok("predict --material N87 --points Points.csv --out NUL"), "");
    assert_eq!(desk.0.path().read_dir().unwrap().count(), 1);
}
