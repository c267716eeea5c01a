//! The mean loss of a capture's cycles.

use cahr_core::{Error, Model, OperatingPoint, Options, Prediction, Slip, Workspace};
use rayon::prelude::*;

use super::{Capture, Cycle};

/// Near its zero crossings a line cycle always has cycles too small or too quick for the model. They are
/// extrapolated as long as they carry at most this share of the loss, which is less than the model's error.
pub const MAX_OUTSIDE_SHARE: f64 = 0.05;
/// The share of the loss that may be in cycles for which the model has no number at all.
const MAX_UNANSWERED_SHARE: f64 = 0.005;
/// The cycles that one core scores at a time.
const RUN: usize = 64;

/// The loss of a capture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    /// The loss and its band averaged over time, with the frequency and the peak of the [`Report`](super::Report).
    pub prediction: Prediction,
    /// The share of the loss from cycles outside the valid range. The band is wider by as much.
    pub outside_share: f64,
}

impl Capture {
    /// Predicts the loss of each cycle, and averages it over time. A refusal is that of the weightiest refused cycle.
    pub fn score<B: AsRef<[u8]> + Sync>(
        &self,
        model: &Model<B>,
        temperature_c: f32,
        bias_a_per_m: f32,
        options: Options,
    ) -> Result<Score, Error> {
        let predict = |workspace: &mut Workspace, cycle: &Cycle, extrapolate| {
            let point = cycle.operating_point(temperature_c, bias_a_per_m);
            model.predict(workspace, &cycle.flux_t[..], point, Options { extrapolate, ..options })
        };
        let predict_run = |run: &[Cycle]| -> Vec<Result<Prediction, Error>> {
            let mut workspace = Workspace::new();
            run.iter().map(|cycle| predict(&mut workspace, cycle, true)).collect()
        };
        let answers = match self.cycles.len() {
            ..=RUN => predict_run(&self.cycles),
            _ => self.cycles.par_chunks(RUN).flat_map_iter(predict_run).collect(),
        };
        let scored = || self.cycles.iter().zip(&answers);
        let mean = |of: fn(&Prediction) -> f32| -> f64 {
            scored().map(|(cycle, answer)| answer.as_ref().map_or(0.0, |p| cycle.time_share * f64::from(of(p)))).sum()
        };
        let loss_w_per_m3 = mean(|p| p.loss_w_per_m3);

        // An extrapolation cannot vouch for its own smallness, so a plain estimate has to agree.
        let total_weight: f64 = self.cycles.iter().map(Cycle::rough_weight).sum();
        let unanswered = || scored().filter(|(_, answer)| answer.is_err()).map(|(cycle, _)| cycle);
        let outside = || scored().filter(|(_, answer)| !answer.is_ok_and(|p| !p.extrapolated)).map(|(cycle, _)| cycle);
        let unanswered_share = unanswered().map(Cycle::rough_weight).sum::<f64>() / total_weight;
        let outside_share = (mean(|p| if p.extrapolated { p.loss_w_per_m3 } else { 0.0 }) / loss_w_per_m3)
            .max(outside().map(Cycle::rough_weight).sum::<f64>() / total_weight);

        let by_weight = |a: &&Cycle, b: &&Cycle| a.rough_weight().total_cmp(&b.rough_weight());
        let extrapolated = outside_share > MAX_OUTSIDE_SHARE || loss_w_per_m3 == 0.0;
        let refused = if extrapolated && !options.extrapolate {
            outside().max_by(by_weight)
        } else {
            unanswered().max_by(by_weight).filter(|_| unanswered_share > MAX_UNANSWERED_SHARE || loss_w_per_m3 == 0.0)
        };
        if let Some(cycle) = refused {
            predict(&mut Workspace::new(), cycle, options.extrapolate).map_err(|error| match error {
                // Flux from volts was never given in any unit: the turns or the area are wrong.
                Error::UnitSlip(violation, Slip::Millitesla) if self.report.swing_v_s.is_some() => {
                    Error::Invalid(violation)
                }
                error => error,
            })?;
        }
        let widening = 1.0 + outside_share.min(MAX_OUTSIDE_SHARE);
        let prediction = Prediction {
            loss_w_per_m3: loss_w_per_m3 as f32,
            loss_low_w_per_m3: (mean(|p| p.loss_low_w_per_m3) / widening) as f32,
            loss_high_w_per_m3: (mean(|p| p.loss_high_w_per_m3) * widening) as f32,
            peak_flux_t: self.report.peak_flux_t as f32,
            frequency_hz: self.report.frequency_hz as f32,
            fit_low_w_per_m3: (mean(|p| p.fit_low_w_per_m3) / widening) as f32,
            fit_high_w_per_m3: (mean(|p| p.fit_high_w_per_m3) * widening) as f32,
            bias_a_per_m,
            saturation_margin: answers.iter().flatten().filter_map(|p| p.saturation_margin).reduce(f32::min),
            estimated_because: answers.iter().flatten().fold(Default::default(), |all, p| all | p.estimated_because),
            extrapolated,
        };
        Ok(Score { prediction, outside_share })
    }
}

impl Cycle {
    /// The point at which this cycle is scored.
    pub fn operating_point(&self, temperature_c: f32, bias_a_per_m: f32) -> OperatingPoint {
        OperatingPoint { frequency_hz: (1.0 / self.duration_s) as f32, temperature_c, bias_a_per_m }
    }

    /// Proportional to the cycle's part in the loss, were that to go as f·B².
    fn rough_weight(&self) -> f64 {
        self.time_share * self.peak_flux_t().powi(2) / self.duration_s
    }
}
