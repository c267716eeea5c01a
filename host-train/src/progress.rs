//! Reports to the caller while training runs.

use cahr_model::{Error, Result};
use std::ops::ControlFlow;

/// What is being fitted, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The rows are checked, and a teacher learns to fill the gaps between them.
    Preparing,
    /// The compact model.
    Compact,
    /// The effect of a DC bias.
    Bias,
    /// The network.
    Network,
}

impl Stage {
    /// Its name for people.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Preparing => "preparing",
            Self::Compact => "compact model",
            Self::Bias => "DC bias",
            Self::Network => "network",
        }
    }
}

/// How far training has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The steps that are done. One step of an earlier stage counts for as many of the network's as take as long.
    pub step: usize,
    /// The steps in all.
    pub steps: usize,
    /// The mean objective since the last report, or NaN while there is none.
    pub objective: f32,
    /// What is being fitted.
    pub stage: Stage,
}

/// Passes progress on, and remembers a request to stop.
pub(crate) struct Monitor<'a> {
    report: Option<&'a mut dyn FnMut(Progress) -> ControlFlow<()>>,
    now: Progress,
    /// The step that the stage may reach.
    stage_end: usize,
    curve: Vec<Progress>,
    is_stopped: bool,
}

impl<'a> Monitor<'a> {
    pub fn new(steps: usize, report: &'a mut dyn FnMut(Progress) -> ControlFlow<()>) -> Self {
        let silent = Self::silent();
        Self { report: Some(report), now: Progress { steps, ..silent.now }, ..silent }
    }

    /// One that reports to nobody.
    pub fn silent() -> Self {
        let now = Progress { step: 0, steps: 0, objective: f32::NAN, stage: Stage::Preparing };
        Self { report: None, now, stage_end: 0, curve: Vec::new(), is_stopped: false }
    }

    /// Starts a stage that counts for `steps`.
    pub fn begin(&mut self, stage: Stage, steps: usize) {
        (self.now.stage, self.now.step) = (stage, self.stage_end);
        self.stage_end = self.stage_end.saturating_add(steps);
    }

    /// Reports that `steps` more are done. It fails once the caller has asked to stop, unless all is done.
    pub fn advance(&mut self, steps: usize, objective: f32) -> Result<()> {
        self.now = Progress { step: (self.now.step + steps).min(self.stage_end), objective, ..self.now };
        if let Some(report) = self.report.as_mut().filter(|_| !self.is_stopped) {
            self.curve.extend(objective.is_finite().then_some(self.now));
            self.is_stopped = report(self.now).is_break() && self.now.step < self.now.steps;
        }
        if self.is_stopped { Err(Error::Stopped) } else { Ok(()) }
    }

    /// Gives the caller a chance to stop.
    pub fn poll(&mut self) -> Result<()> {
        self.advance(0, f32::NAN)
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    pub fn into_curve(self) -> Vec<Progress> {
        self.curve
    }
}
