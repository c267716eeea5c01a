//! Training, evaluating, exporting and timing.

use crate::{Desk, SINE, assert_near, number};
use std::fs;

/// A desk with `rows.csv`: a hundred sines that follow a Steinmetz law.
fn desk_with_rows() -> Desk {
    let row = |index: i32| {
        let (frequency_hz, peak_t) = (60e3 + 20e3 * f64::from(index % 10), 0.03 + 0.01 * f64::from(index / 10));
        format!("{frequency_hz},{peak_t},25,{}\n", 2.0 * frequency_hz.powf(1.5) * peak_t.powf(2.6))
    };
    let desk = Desk::new();
    desk.write(
        "rows.csv",
        format!("frequency_hz,peak_flux_t,temperature_c,loss_w_per_m3\n{}", (0..100).map(row).collect::<String>()),
    );
    desk
}

#[test]
fn a_trained_model_predicts_and_is_evaluated() {
    let desk = desk_with_rows();
    let said =
        desk.ok("train rows.csv --recipe paper --from n87 --epochs 5 --name 'a<b>&' --out m.cahr --plot curve.svg");
    assert!(said.contains("measured"), "{said}");
    assert!(desk.read("curve.svg").contains("a&lt;b&gt;&amp;"));
    assert_eq!(desk.json(&format!("predict --model m.cahr {SINE}"))["field_calibrated"], true);
    assert_eq!(desk.json(&format!("predict --material N97 {SINE}"))["field_calibrated"], false);

    let json = desk.json("evaluate --model m.cahr rows.csv --baselines --plot errors.png");
    assert_eq!(json["rows"], 100);
    assert!(["mean_percent", "p95_percent", "max_percent"].map(|key| number(&json, key)).is_sorted());
    assert_near(number(&json["baselines"]["equations"][0], "beta"), 2.6, 1e-3);
    assert!(fs::read(desk.path("errors.png")).unwrap().starts_with(b"\x89PNG"));
    assert!(desk.ok("evaluate --material N87 rows.csv --baselines").contains("iGSE"));
}

#[test]
fn training_checks_its_outputs_first() {
    let desk = desk_with_rows();
    desk.refuses("train absent.csv --out nowhere/m.cahr", &["nowhere"]);
    desk.refuses("train absent.csv --out m.cahr --plot curve.pdf", &[".svg or .png"]);
    desk.refuses("train rows.csv --out rows.csv", &["its own file"]);
    assert_eq!(desk.0.path().read_dir().unwrap().count(), 1);
}

/// Interrupts a long training once it has said `word`, and returns whether it then said `answer`.
#[cfg(unix)]
fn interrupt(desk: &Desk, word: &str, answer: &str) -> bool {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let mut train = desk.command("train rows.csv --epochs 100000 --out m.cahr");
    let mut child = train.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains(word)));
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    let said: String = lines.collect();
    assert_eq!(child.wait().unwrap().code(), Some(130), "{said}");
    said.contains(answer)
}

#[test]
#[cfg(unix)]
fn ctrl_c_never_replaces_a_model() {
    let desk = desk_with_rows();
    desk.write("m.cahr", "a good model");
    assert!(!interrupt(&desk, "training on", "stopped early"));
    assert_eq!(desk.0.path().read_dir().unwrap().count(), 2);

    assert!(interrupt(&desk, "network", "stopped early"));
    assert_eq!(desk.read("m.cahr"), "a good model");
    let loss = number(&desk.json(&format!("predict --model m.stopped-1.cahr {SINE}")), "loss_w_per_m3");
    assert_near(loss, 2.0 * 100e3_f64.powf(1.5) * 0.1_f64.powf(2.6), 0.05);
}

#[test]
fn a_datasheet_gives_a_model_for_every_shape() {
    let desk = Desk::new();
    let equation = "k=0.002,alpha=1.5,beta=2.6,unit=kW/m3,frequency=50k:300k,peak=30m:200m,temperature=25";
    desk.ok(&format!("train --steinmetz {equation} --saturation 300mT@25 --epochs 20 --out m.cahr"));
    let sine = desk.json(&format!("predict --model m.cahr {SINE}"));
    assert_near(number(&sine, "loss_w_per_m3"), 2.0 * 100e3_f64.powf(1.5) * 0.1_f64.powf(2.6), 0.1);
    assert_eq!(sine["evidence"], "estimated");
    let triangle = "predict --model m.cahr --triangle 0.1 --frequency 100k --temperature 25 --peak";
    assert!(number(&desk.json(&format!("{triangle} 100m")), "loss_w_per_m3") > number(&sine, "loss_w_per_m3"));
    desk.refuses(&format!("{triangle} 320m"), &["satur"]);
    desk.refuses("train --steinmetz k=2,alpha=1.5 --out n.cahr", &["beta"]);
}

#[test]
fn one_point_moves_the_level_and_a_slip_of_units_is_refused() {
    let desk = Desk::new();
    let loss = |model: &str| number(&desk.json(&format!("predict {model} {SINE}")), "loss_w_per_m3");
    let measured = 0.8 * loss("--material N87");
    desk.write("kw.csv", format!("f (kHz),Bpk (mT),T (°C),Pv (kW/m³)\n100,100,25,{}\n", measured / 1e3));
    desk.write("w.csv", desk.read("kw.csv").replace("kW/", "W/"));
    desk.refuses("calibrate --material N87 w.csv --out m.cahr", &["W/m³"]);
    assert_near(number(&desk.json("calibrate --material N87 kw.csv --out m.cahr"), "ratio"), 0.8, 0.02);
    assert_near(loss("--model m.cahr"), measured, 0.03);
}

#[test]
fn an_exported_model_file_predicts_the_same() {
    let desk = Desk::new();
    let loss = |model: &str| number(&desk.json(&format!("predict {model} {SINE}")), "loss_w_per_m3");
    desk.ok("export --material N87 --format postcard --out full.cahr");
    desk.ok("export --model full.cahr --format postcard --precision f16 --out half.cahr");
    assert_eq!(loss("--model full.cahr"), loss("--material N87"));
    assert_near(loss("--model half.cahr"), loss("--material N87"), 0.01);
    let bytes = fs::metadata(desk.path("half.cahr")).unwrap().len();
    assert!(
        desk.ok("export --material N87 --format c --precision f16 --symbol MINE").contains(&format!("MINE[{bytes}]"))
    );
    desk.write("cut.cahr", &fs::read(desk.path("full.cahr")).unwrap()[..100]);
    desk.refuses(&format!("predict --model cut.cahr {SINE}"), &["cut.cahr"]);
}

#[test]
fn bench_times_every_path() {
    let json = Desk::new().json("bench");
    assert!(["full_us", "fast_us", "compact_us"].iter().all(|key| number(&json, key) > 0.0));
}
