//! One operating point.

use crate::{Desk, SINE, assert_near, number, text};
use cahr_core::{OperatingPoint, Options, Shape, Workspace, materials};

const LOSS: &str = "loss_w_per_m3";
const COIL: &str = "--turns 8 --area 64mm2 --temperature 60";

#[test]
fn the_json_has_the_bits_of_the_core() {
    let (model, point) = (materials::N87.load().unwrap(), OperatingPoint::new(100e3, 25.0));
    for (flag, options) in [("", Options::default()), ("--fast", Options::FAST), ("--compact", Options::COMPACT)] {
        let expected = model.predict(&mut Workspace::new(), &Shape::Sine { peak_t: 0.1 }, point, options).unwrap();
        let json = Desk::new().json(&format!("predict --material n87 {SINE} --volume 2cm3 {flag}"));
        let keys = [LOSS, "loss_low_w_per_m3", "loss_high_w_per_m3", "frequency_hz", "peak_flux_t", "bias_a_per_m"];
        let values = [expected.loss_w_per_m3, expected.loss_low_w_per_m3, expected.loss_high_w_per_m3, 100e3, 0.1, 0.0];
        assert_eq!(keys.map(|key| number(&json, key) as f32), values);
        assert_near(number(&json, "loss_w"), number(&json, LOSS) * 2e-6, 1e-6);
        assert_eq!(json["extrapolated"], false);
    }
}

#[test]
fn every_way_to_give_one_triangle_agrees() {
    let desk = Desk::new();
    let peak_t = 36.0 * 1.25e-6 / (2.0 * 8.0 * 64e-6);
    let flux = |index: i32| peak_t * (f64::from(index) / 32.0 - 1.0).min(1.0 - f64::from(index - 64) / 96.0);
    desk.write("b.txt", (0..256).map(|index| format!("{}\n", flux(index))).collect::<String>());
    let corners = [(0.0, 36), (1.25, 36), (1.25, -12), (5.0, -12)];
    let period = |at: i32| corners.map(|(time, volts)| format!("{},{volts}\n", f64::from(5 * at) + time)).concat();
    desk.write("v.csv", format!("Time (us),Volts\n{}", (0..6).map(period).collect::<String>()));
    let loss = |waveform: &str| number(&desk.json(&format!("predict --material N87 {waveform} {COIL}")), LOSS);
    let expected = loss(&format!("--triangle 25% --frequency 200kHz --peak {peak_t}"));
    for waveform in [
        &format!("--trapezoid 0.25,0.75 --frequency 0.2M --peak {peak_t}"),
        "--segments 1.25us:36V,3.75us:-12V",
        "--converter buck --vin 48 --vout 12 --frequency 200k --bias 0",
        "--converter boost --vin 36 --duty 0.25 --frequency 200k --bias 0",
        "--converter flyback --vin 36 --vout 3 --secondary-turns 2 --frequency 200k --bias 0",
        "--flux b.txt --frequency 200k",
        "--voltage v.csv --column Volts",
    ] {
        assert_near(loss(waveform), expected, 0.005);
    }
}

#[test]
fn a_current_carries_its_dc_and_has_a_loss_against_time() {
    let desk = Desk::new();
    let rows: String = (0..=20).map(|n| format!("{},{}\n", 5 * n, 1 + n % 2)).collect();
    desk.write("i.csv", format!("Time (us),I(L1)\n{rows}"));
    let coil = "predict --material N87 --temperature 60 --turns 10 --area 50mm2 --volume 2cm3";
    let json = desk.json(&format!("{coil} --current i.csv --inductance 50uH --time-table t.csv --time-plot t.svg"));
    let volts = desk.json(&format!("{coil} --segments 5us:10V,5us:-10V --dc-current 1.5 --inductance 50uH"));
    assert_near(number(&json, "loss_w"), number(&volts, "loss_w"), 0.005);
    let table = desk.read("t.csv");
    assert!(table.starts_with("start_s,end_s,loss_w_per_m3,loss_w\n") && desk.read("t.svg").contains("against time"));
    assert_near(table.trim_end().rsplit(',').next().unwrap().parse().unwrap(), number(&json, "loss_w"), 0.001);
    desk.refuses(&format!("{coil} --current i.csv"), &["--inductance"]);
    desk.refuses(&format!("predict --material N87 {SINE} --time-table t.csv"), &["needs a record"]);
}

#[test]
fn refusals_name_the_cause() {
    let desk = Desk::new();
    let at = |point: &str| format!("predict --material N87 --sine {point}");
    desk.refuses(&at("--frequency 100 --peak 100m --temperature 25"), &["frequency is 100 Hz", "kHz"]);
    desk.refuses(&at("--frequency 100k --peak 100 --temperature 25"), &["millitesla"]);
    desk.refuses(&at("--frequency 100k --peak 100m --temperature 298"), &["kelvin"]);
    desk.refuses(&at("--frequency 100k --peak 100m --temperature -60"), &["-60 °C", "valid range", "--extrapolate"]);
    desk.refuses(&at("--frequency 100k --peak 100mV --temperature 25"), &["--peak", "80mT"]);
    desk.refuses(&at("--frequency 100k --peak 0,1 --temperature 25"), &["decimal point"]);
    desk.refuses(&at("--frequency 100k --peak 100m"), &["--temperature"]);
    desk.refuses(&format!("predict --material N99 {SINE}"), &["3C95", "N87", "datasheet"]);
    desk.refuses(&format!("predict --material N87 {SINE} --volume 1.76"), &["cm³"]);
    desk.refuses(&format!("predict --material N87 {SINE} --volume -1"), &["volume is -1 m³"]);
    desk.refuses(&format!("predict --material N87 {SINE} --plot loop.jpg"), &[".svg or .png"]);
    desk.refuses(&format!("predict --material N87 --segments 2us:12,3us:12 {COIL}"), &["imbalance"]);
    assert_eq!(desk.json(&at("--frequency 100k --peak 100m --temperature 150 --extrapolate"))["extrapolated"], true);
}

#[test]
fn an_estimate_says_why_and_can_be_refused() {
    let desk = Desk::new();
    let at =
        |celsius: u32| format!("predict --material N87 --sine --frequency 100k --peak 100m --temperature {celsius}");
    assert_eq!(desk.json(&format!("{} --measured-only", at(50)))["evidence"], "measured");
    let hot = desk.json(&at(120));
    assert_eq!((&hot["evidence"], &hot["estimated_because"]), (&"estimated".into(), &vec!["temperature"].into()));
    let keys = ["loss_low_w_per_m3", "fit_low_w_per_m3", LOSS, "fit_high_w_per_m3", "loss_high_w_per_m3"];
    assert!(keys.map(|key| number(&hot, key)).is_sorted());
    assert!(desk.ok(&at(120)).contains("estimated for temperature"));
    desk.refuses(&format!("{} --measured-only", at(120)), &["120 °C", "--measured-only"]);
    desk.refuses(&format!("{} --compact --plot loop.svg", at(50)), &["no H"]);
}

#[test]
fn no_option_is_ignored() {
    let desk = Desk::new();
    for option in
        ["--duty 0.3", "--vin 12", "--column 2", "--gap 1mm", "--inductance 1uH", "--ambient 40", "--phase-shift 9"]
    {
        desk.refuses(&format!("predict --material N87 {SINE} {option}"), &[option.split(' ').next().unwrap()]);
    }
    desk.refuses(
        &format!("predict --material N87 --segments 2us:12,2us:-12 --frequency 100k {COIL}"),
        &["--frequency"],
    );
    desk.refuses(&format!("predict --material N87 --segments 2us:12,2us:-12 --peak 0.1 {COIL}"), &["--peak"]);
    desk.refuses("predict --material N87 --points table.csv --temperature 25", &["--temperature"]);
}

#[test]
fn the_bias_is_asked_for_worked_out_and_stated() {
    let desk = Desk::new();
    let buck = format!("--converter buck --vin 48 --vout 12 --frequency 200k {COIL}");
    desk.refuses(&format!("predict --material N27 {buck}"), &["--dc-current", "--bias 0"]);
    assert!(number(&desk.json(&format!("predict --material N87 {buck} --duty 0.2")), "bias_a_per_m") > 1.0);
    for lengths in ["--path-length 40", "--path-length 40mm --gap 0.5"] {
        desk.refuses(&format!("predict --material N27 {buck} --dc-current 1 {lengths}"), &["looks like mm"]);
    }
    let bias = |how: &str| number(&desk.json(&format!("predict --material N27 {buck} {how}")), "bias_a_per_m");
    assert_near(bias("--dc-current -0.1 --path-length 40mm --synchronous"), -20.0, 1e-6);
    assert_near(bias("--dc-current 1 --path-length 40mm --gap 0.18mm --permeability 2000"), 20.0, 1e-6);
    assert_near(bias("--dc-current 1 --inductance 16uH"), bias("--dc-current 1 --inductance-factor 250nH"), 1e-6);

    let output = desk.run(&format!("predict --material N27 {buck} --bias 15 --field-out h.csv --out p.txt"));
    assert!(text(&output.stdout).contains("15 A/m") && text(&output.stderr).contains("H leaves out the DC bias"));
    assert_eq!(desk.read("h.csv").split(',').count(), 1024);
    assert!(desk.read("p.txt").trim().parse::<f32>().unwrap() > 0.0);
}

#[test]
fn the_steady_temperature_balances_the_loss() {
    let desk = Desk::new();
    let core = "predict --material N87 --sine --frequency 200k --peak 100m --volume 2cm3";
    let json = desk.json(&format!("{core} --ambient 10 --thermal-resistance 40 --other-loss 200mW"));
    assert_near(number(&json, "temperature_c"), 10.0 + 40.0 * (number(&json, "loss_w") + 0.2), 1e-4);
    assert_eq!(desk.json(&format!("{core} --temperature {}", json["temperature_c"]))[LOSS], json[LOSS]);
    desk.refuses(&format!("{core} --ambient 40 --thermal-resistance 5000"), &["run"]);
    desk.refuses(&format!("{core} --ambient -60 --thermal-resistance 1"), &["below the valid range"]);
    desk.refuses(&format!("{core} --ambient 313 --thermal-resistance 1"), &["kelvin"]);
}

#[test]
fn a_refusal_leaves_old_files_whole() {
    let desk = Desk::new();
    desk.write("old.svg", "old");
    desk.refuses(&format!("predict --material N87 {SINE} --bias 9k --plot old.svg"), &["saturates"]);
    desk.refuses("predict --material N87 --flux old.svg --temperature 25 --out ./old.svg", &["its own file"]);
    assert_eq!((desk.read("old.svg").as_str(), desk.0.path().read_dir().unwrap().count()), ("old", 1));
}
