//! The commands in the docs and in `--help` run, and show what the text says.

use crate::{Desk, assert_near, number};
use std::fs;
use std::path::Path;

pub fn page(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(name)).unwrap()
}

/// The arguments of each line that starts with `cahr`, with continued lines joined.
pub fn commands(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace("\\\n", " ");
    text.lines().filter_map(|line| line.trim_start().strip_prefix("cahr ")).map(str::to_owned).collect()
}

#[test]
fn the_worked_design_runs_and_picks_its_material() {
    let desk = Desk::new();
    desk.write("buck.txt", page("example/buck.txt"));
    let commands = commands(&page("design-example.md"));
    let results: Vec<_> = commands.iter().map(|command| desk.json(command)).collect();
    let [ranking, corners, steady, read] = &results[..] else { panic!("{commands:?}") };
    let is_chosen = |entry: &&serde_json::Value| entry["core"] == "ETD 24/15/9" && entry["material"] == "3C90";
    assert_eq!(ranking["ranked"][0]["core"], "ETD 24/15/9");
    let chosen = ranking["ranked"].as_array().unwrap().iter().find(is_chosen).unwrap();
    assert!((45.0..=50.0).contains(&number(chosen, "turns")), "{chosen}");
    for corner in corners.as_array().unwrap() {
        assert!(number(corner, "loss_w") < 1.0 && number(corner, "saturation_margin") > 0.25, "{corner}");
    }
    assert!((80.0..110.0).contains(&number(steady, "temperature_c")), "{steady}");
    assert_near(number(read, "frequency_hz"), 200e3, 0.005);
    assert_near(number(read, "peak_flux_t"), 0.044, 0.02);
}

#[test]
fn the_examples_that_need_no_files_run() {
    let desk = Desk::new();
    let help = ["", "predict", "sweep", "rank", "materials", "cores", "export"]
        .map(|command| desk.ok(&format!("{command} --help")));
    let mut examples = commands(&(help.concat() + &page("cli.md") + &page("converters.md")));
    let needs_more = [
        "--model ",
        "--voltage",
        "--flux",
        "--points",
        "--data",
        "train",
        "calibrate",
        "elements",
        "measure ",
        "evaluate",
        "bench",
        " > ",
    ];
    examples.retain(|example| !needs_more.iter().any(|word| example.contains(word)));
    assert!(examples.len() >= 20, "{examples:?}");
    examples.iter().for_each(|example| drop(desk.ok(example)));
}

#[test]
fn completions_know_the_options_and_the_materials() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Desk::new().ok(&format!("completions {shell}"));
        assert!(script.contains("thermal-resistance") && script.contains("ML95S"), "{shell}");
    }
}
