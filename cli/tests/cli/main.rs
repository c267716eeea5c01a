//! The `cahr` binary, run as users run it.

mod documentation;
mod export;
mod many;
mod measure;
mod models;
mod paths;
mod predict;
mod training_page;

use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use tempfile::TempDir;

const SINE: &str = "--sine --frequency 100k --peak 100m --temperature 25";

/// An empty working folder, with spaces and accents in its name.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::with_prefix("cahr à l’essai ").unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cahr"));
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.0);
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "cahr {arguments}\n{}", text(&output.stderr));
        text(&output.stdout)
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// The standard output of a command that must fail, and say each of `words`.
    #[track_caller]
    fn fails(&self, arguments: &str, words: &[&str]) -> String {
        let output = self.run(arguments);
        let message = text(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)), "cahr {arguments}: {}\n{message}", output.status);
        assert!(words.iter().all(|word| message.contains(word)), "cahr {arguments}\n{message}");
        text(&output.stdout)
    }

    /// For a command that must also print no result.
    #[track_caller]
    fn refuses(&self, arguments: &str, words: &[&str]) {
        assert_eq!(self.fails(arguments, words), "");
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[track_caller]
fn number(json: &Value, key: &str) -> f64 {
    json[key].as_f64().unwrap_or_else(|| panic!("no number {key} in {json}"))
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value / expected - 1.0).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
