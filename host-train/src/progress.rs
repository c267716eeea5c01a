//! Reports to the caller while training runs.

use std::ops::ControlFlow;

/// How far training has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The steps that are done.
    pub step: usize,
    /// The steps in all: the network's, then the bias section's.
    pub steps: usize,
    /// The mean objective on the training batches since the last report.
    pub objective: f32,
    /// Whether the bias section is being fitted.
    pub fitting_bias: bool,
}

/// Gathers steps into reports, and remembers a request to stop.
pub(crate) struct Monitor<'a> {
    report: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    network_steps: usize,
    steps: usize,
    step: usize,
    recent: Vec<f32>,
    curve: Vec<Progress>,
    flow: ControlFlow<()>,
}

impl<'a> Monitor<'a> {
    pub fn new(
        network_steps: usize,
        bias_steps: usize,
        report: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Self {
        let (steps, flow) = (network_steps.saturating_add(bias_steps), ControlFlow::Continue(()));
        Self { report, network_steps, steps, step: 0, recent: Vec::new(), curve: Vec::new(), flow }
    }

    pub fn step(&mut self, objective: f32) -> ControlFlow<()> {
        self.step += 1;
        self.recent.push(objective);
        let Self { step, steps, network_steps, .. } = *self;
        if self.flow.is_break() {
            return self.flow;
        } else if self.recent.len() >= (steps / 200).clamp(1, 50) || step == network_steps || step == steps {
            let objective = cahr_model::statistics::mean(self.recent.drain(..).map(f64::from)) as f32;
            let progress = Progress { step, steps, objective, fitting_bias: step > network_steps };
            self.curve.push(progress);
            let flow = (self.report)(progress);
            self.flow = if step < steps { flow } else { self.flow };
        }
        self.flow
    }

    pub fn interrupted(&self) -> bool {
        self.flow.is_break()
    }

    pub fn into_curve(self) -> Vec<Progress> {
        self.curve
    }
}
