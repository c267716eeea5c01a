//! The commands in the docs and in `--help` run, and show what the text says.

use crate::{Desk, assert_near, number};
use std::fs;
use std::path::Path;

fn page(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(name)).unwrap()
}

/// The arguments of each line that starts with `cahr`, with continued lines joined.
fn commands(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace("\\\n", " ");
    text.lines().filter_map(|line| line.trim_start().strip_prefix("cahr ")).map(str::to_owned).collect()
}

#[test]
fn the_worked_design_runs_and_picks_its_material() {
    let desk = Desk::new();
    desk.write("buck.txt", page("example/buck.txt"));
    let commands = commands(&page("design-example.md"));
    let results: Vec<_> = commands.iter().map(|command| desk.json(command)).collect();
    let [read, ranking, loads, frequencies] = &results[..] else { panic!("{commands:?}") };
    assert_near(number(read, "frequency_hz"), 200e3, 0.005);
    assert_near(number(read, "peak_flux_t"), 0.044, 0.02);
    let (best, next) = (&ranking["ranked"][0], &ranking["ranked"][1]);
    assert_eq!(best["material"], "N49");
    assert!(number(best, "loss_high_w") < number(next, "loss_low_w"));
    assert!(number(&loads[3], "loss_w") > number(&loads[0], "loss_w"));
    assert_near(number(&frequencies[1], "loss_w"), number(best, "loss_w"), 0.05);
    assert!(desk.read("rank.svg").contains("N49"));
}

#[test]
fn the_examples_that_need_no_files_run() {
    let desk = Desk::new();
    let help =
        ["", "predict", "sweep", "rank", "materials", "export"].map(|command| desk.ok(&format!("{command} --help")));
    let mut examples = commands(&(help.concat() + &page("cli.md")));
    let needs_more = ["--model ", "--voltage", "--flux", "--points", "--data", "train", "evaluate", "bench", " > "];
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
