//! Gathers one signal from the rows of a file, and keeps only the chosen run of a stepped simulation.

use std::path::Path;

use cahr_io::Error;

use super::compression;
use crate::capture::signal::{MAX_SAMPLES, Signal};

/// Time that falls back to within this share of its run's length from the start begins another run.
const RESTART_SHARE: f64 = 0.01;

/// A signal, and the column or the difference that it was read from.
#[derive(Debug)]
pub(crate) struct Channel {
    pub(crate) signal: Signal,
    pub(crate) name: String,
}

pub(super) struct Track {
    pub(super) name: String,
    signal: Signal,
    /// This signal's part of the limit on samples.
    max_samples: usize,
    step: Option<usize>,
    /// The runs that have begun.
    runs: usize,
    /// The first and the latest time of the current run.
    times_s: Option<(f64, f64)>,
    second_run_line: Option<u64>,
    /// The samples that LTspice marked as lying on a curve.
    on_curve: Vec<usize>,
}

impl Track {
    /// One of `tracks` that are read together.
    pub(super) fn new(name: String, step: Option<usize>, tracks: usize) -> Self {
        let (signal, max_samples) = (Signal::default(), MAX_SAMPLES / tracks);
        Self { name, signal, max_samples, step, runs: 1, times_s: None, second_run_line: None, on_curve: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.signal.values.len()
    }

    pub(super) fn start_run(&mut self, line: Option<u64>) {
        self.runs += 1;
        self.times_s = None;
        self.second_run_line = self.second_run_line.or(line);
    }

    #[inline]
    pub(super) fn push(&mut self, time_s: Option<f64>, value: f64, line: Option<u64>) -> Result<(), String> {
        if let Some(time_s) = time_s {
            if let Some((first_s, latest_s)) = self.times_s
                && latest_s > first_s
                && time_s <= first_s + RESTART_SHARE * (latest_s - first_s)
            {
                self.start_run(line);
            }
            self.times_s = Some((self.times_s.map_or(time_s, |times_s| times_s.0), time_s));
        }
        if !self.is_in_chosen_run() {
            return Ok(());
        }
        if self.len() == self.max_samples {
            return Err(format!("more samples than the limit of {}", self.max_samples));
        }
        self.signal.push(time_s, value)
    }

    /// Notes that the sample just pushed lies on a curve through its two neighbours.
    pub(super) fn mark_on_curve(&mut self) {
        if self.is_in_chosen_run() {
            self.on_curve.push(self.len() - 1);
        }
    }

    fn is_in_chosen_run(&self) -> bool {
        self.runs == self.step.unwrap_or(1)
    }

    /// Refuses a file of several runs if none was chosen, and a choice of a run that is not there.
    pub(super) fn check_runs(&self, path: &Path) -> Result<(), Error> {
        match (self.step, self.runs) {
            (None, 1) => Ok(()),
            (Some(step), runs) if (1..=runs).contains(&step) => Ok(()),
            (Some(step), 1) => Err(Error::in_file(path, format!("there is no step {step}; the file holds one run"))),
            (Some(step), runs) => {
                Err(Error::in_file(path, format!("there is no step {step}; the file holds steps 1 to {runs}")))
            }
            (None, runs) => {
                let cause = format!(
                    "time goes back to its start, so the file holds {runs} runs; choose one with --step, from 1 to {runs}"
                );
                Err(Error { line: self.second_run_line, ..Error::in_file(path, cause) })
            }
        }
    }

    pub(super) fn finish(self) -> Channel {
        let mut signal = compression::restore_curves(self.signal, &self.on_curve, self.max_samples);
        signal.respace_rounded_times();
        Channel { signal, name: self.name }
    }
}
