//! Tables of points, sweeps and rankings.

use crate::{Desk, SINE, assert_near, number, text};
use serde_json::Value;
use std::f64::consts::TAU;
use std::io::Read;
use std::process::Stdio;

const LOSS: &str = "loss_w_per_m3";

#[test]
fn a_refused_row_keeps_its_place() {
    let desk = Desk::new();
    desk.write("p.csv", "frequency_hz,peak_flux_t,temperature_c\n100000,0.1,160\n100000,0.1,25\n");
    desk.refuses("predict --material N87 --points p.csv --out p.txt", &["1 of 2", "line 2", "160 °C", "DC bias of 0"]);
    let single = &desk.json(&format!("predict --material N87 {SINE}"))[LOSS];
    assert_eq!(desk.read("p.txt"), format!("nan\n{single}\n"));
    assert!(!desk.ok("predict --material N87 --points p.csv --extrapolate").contains("nan"));
}

#[test]
fn an_output_cannot_replace_a_folders_measurements() {
    let desk = Desk::new();
    let flux: Vec<String> = (0..64).map(|n| (0.1 * (f64::from(n) * TAU / 64.0).sin()).to_string()).collect();
    desk.write("B_Field.csv", flux.join(","));
    desk.write("Frequency.csv", "100000");
    desk.write("Temperature.csv", "25");
    desk.write("Volumetric_Loss.csv", "160000");
    let predict = "predict --material N87 --data .";
    desk.refuses(&format!("{predict} --out Volumetric_Loss.csv"), &["its own file"]);
    desk.refuses(&format!("{predict} --field-out B_Field.csv"), &["its own file"]);
    desk.refuses("train . --out Frequency.csv", &["its own file"]);
    desk.write("predicted.csv", "old");
    desk.ok(&format!("{predict} --out predicted.csv"));
    assert_eq!(desk.read("Volumetric_Loss.csv"), "160000");
}

#[test]
fn a_sweep_is_its_points_in_order() {
    let desk = Desk::new();
    let sweep = "sweep --material N87 --triangle 0.3:0.5:2 --frequency 100k --peak 80mT --temperature 30,160";
    let csv = desk.fails(sweep, &["2 of 4", "160 °C"]);
    desk.refuses(&format!("{sweep} --out s.json"), &["2 of 4"]);
    let json: Vec<Value> = serde_json::from_str(&desk.read("s.json")).unwrap();
    let mut lines = csv.lines().map(|line| line.split(','));
    let header = lines.next().unwrap();
    assert_eq!((json.len(), lines.clone().count()), (4, 4));
    for ((cells, object), (duty, celsius)) in
        lines.zip(&json).zip([(0.3, 30.0), (0.3, 160.0), (0.5, 30.0), (0.5, 160.0)])
    {
        assert_eq!((number(object, "duty"), number(object, "temperature_c")), (duty, celsius));
        for (name, cell) in header.clone().zip(cells).filter(|(name, _)| !["extrapolated", "estimated"].contains(name))
        {
            assert_eq!(object[name].as_f64(), Some(cell.parse().unwrap()).filter(|_| cell != "nan"), "{name}");
        }
        if celsius == 30.0 {
            let point =
                format!("predict --material N87 --triangle {duty} --frequency 100k --peak 80mT --temperature 30");
            let point = desk.json(&point);
            for key in [LOSS, "fit_low_w_per_m3", "saturation_margin", "evidence", "estimated_because"] {
                assert_eq!(object[key], point[key], "{key}");
            }
        } else {
            assert!(object[LOSS].is_null() && object["error"].is_string());
        }
    }
    assert_eq!(desk.json(&format!("{sweep} --extrapolate"))[1]["extrapolated"], true);
}

#[test]
fn a_sweep_past_its_limit_is_refused() {
    let sweep = "sweep --material N87 --sine --frequency 60k:400k:10k --peak 20m:100m:10k --temperature 25";
    Desk::new().refuses(sweep, &["100000000 points", "limit"]);
}

#[test]
fn a_ranking_accounts_for_every_material() {
    let desk = Desk::new();
    let json = desk.json(&format!("rank {SINE} --bias 10 --measured-only"));
    let (ranked, refused) = (json["ranked"].as_array().unwrap(), json["refused"].as_array().unwrap());
    assert_eq!(ranked.len() + refused.len(), desk.json("materials").as_array().unwrap().len());
    assert!(ranked.len() > 1 && ranked.is_sorted_by_key(|entry| number(entry, LOSS)));
    assert!(
        refused.iter().any(|entry| entry["material"] == "N97") && refused.iter().all(|entry| entry[LOSS].is_null())
    );
    let best = desk.json(&format!("predict --material {} {SINE} --bias 10", ranked[0]["material"]));
    assert_eq!(best[LOSS], ranked[0][LOSS]);
    desk.fails("rank --sine --frequency 20M --peak 10m --temperature 25", &["no material", "--extrapolate"]);
    desk.refuses("rank --sine --frequency 100k --peak 100m --temperature 298", &["kelvin"]);
}

#[test]
fn a_mesh_loses_what_its_elements_do() {
    let desk = Desk::new();
    let sample = |peak_t: f64, n: i32| format!(",{},0", peak_t * (f64::from(n) * TAU / 64.0).sin());
    let row = |peak_t| format!("1e-6,25{}\n", (0..64).map(|n| sample(peak_t, n)).collect::<String>());
    desk.write("mesh.csv", [0.1, 0.0, 0.1].map(row).concat());
    let elements = "elements mesh.csv --material N87 --frequency 100k --components 2 --out each.txt";
    let single_w = number(&desk.json(&format!("predict --material N87 {SINE}")), LOSS) * 1e-6;
    assert_near(number(&desk.json(elements), "loss_w"), 2.0 * single_w, 0.02);
    assert_eq!(desk.read("each.txt").lines().nth(1), Some("0.0"));
    desk.write("mesh.csv", [0.1, 0.9].map(row).concat());
    desk.refuses(elements, &["line 2", "900 mT"]);
    desk.write("mesh.csv", row(0.1) + "1e-6,25,0,0\n");
    desk.refuses(elements, &["line 2", "as many samples"]);
}

#[test]
fn materials_say_where_they_come_from() {
    let list = Desk::new().json("materials --material N87,N97");
    assert_eq!((&list[0]["maker"], &list[1]["source"]), (&"TDK".into(), &"datasheet".into()));
    assert!(
        list[0]["measured_core"].is_string() && number(&list[0], "maker_ratio") < 1.0 && list[1]["measured"].is_null()
    );
    assert!(number(&list[0]["measured"]["temperature_c"], "max") < number(&list[0]["temperature_c"], "max"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    desk.write("p.csv", format!("frequency_hz,peak_flux_t,temperature_c\n{}", "100000,0.1,25\n".repeat(30_000)));
    for arguments in [
        "sweep --material N87 --sine --frequency 100k --peak 80m --temperature 25:90:5000 --fast",
        "predict --material N87 --points p.csv --fast",
    ] {
        let mut child = desk.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 8]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), text(&output.stderr).as_str()), (Some(0), ""));
    }
}
