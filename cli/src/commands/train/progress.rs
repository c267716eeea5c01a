//! The progress bar.

use crate::output::note;
use cahr_train::{Progress, Stage};
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// The bar's length in characters, and how often a terminal's is redrawn.
const WIDTH: usize = 20;
const REDRAW: Duration = Duration::from_millis(100);

/// One line that is redrawn on a terminal, and in a log a line for each stage and each tenth.
pub struct ProgressBar {
    start: Instant,
    on_terminal: bool,
    shown: Option<(Instant, Stage, usize)>,
}

impl ProgressBar {
    pub fn new() -> Self {
        Self { start: Instant::now(), on_terminal: io::stderr().is_terminal(), shown: None }
    }

    pub fn show(&mut self, Progress { step, steps, objective, stage }: Progress) {
        let done = step as f64 / steps.max(1) as f64;
        let tenths = (10.0 * done) as usize;
        let is_due = |(at, shown_stage, shown_tenths): (Instant, Stage, usize)| {
            (shown_stage, shown_tenths) != (stage, tenths) || self.on_terminal && at.elapsed() > REDRAW
        };
        if !self.shown.is_none_or(is_due) {
            return;
        }
        self.shown = Some((Instant::now(), stage, tenths));
        let spent_s = self.start.elapsed().as_secs_f64();
        let left = if tenths > 0 { format!(", ETA {}", clock(spent_s * (1.0 - done) / done)) } else { String::new() };
        let objective = if objective.is_finite() { format!("  objective {objective:.2e}") } else { String::new() };
        let bar = "#".repeat((done * WIDTH as f64) as usize);
        let line =
            format!("[{bar:-<WIDTH$}] {:3.0} %  {}{left}  {}{objective}", 100.0 * done, clock(spent_s), stage.name());
        let _ = if self.on_terminal { write!(io::stderr(), "{line:79}\r") } else { writeln!(io::stderr(), "{line}") };
    }

    pub fn finish(self) {
        if self.on_terminal && self.shown.is_some() {
            note("");
        }
    }
}

fn clock(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
