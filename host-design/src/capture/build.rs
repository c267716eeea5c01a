//! From a signal to a [`Capture`], with the checks that do not depend on a model.

use cahr_core::controller::MIN_ADC_SAMPLES;

use super::signal::{self, Signal};
use super::trace::{self, Trace};
use super::{Capture, Cycle, MAX_CYCLES, Report, Setup, bare, cut};

const CYCLE_SAMPLES: usize = 1024;
/// Evenly sampled voltages with fewer samples to a period miss the edges.
const MIN_VOLTAGE_SAMPLES: usize = 10;
/// With fewer samples to a period, straight lines between voltages would round the flux's tips and lower the loss.
const HOLD_BELOW_SAMPLES: f64 = 48.0;
/// The largest probe offset, as a share of the mean size of the rest. A one-sided pulse train has at least 0.5.
const MAX_OFFSET: f64 = 0.45;

impl Capture {
    pub(super) fn new(signal: Signal, setup: &Setup) -> Result<Self, String> {
        match signal::bounds(signal.values.iter().copied()) {
            (low, high) if low > high => return Err("the record holds no samples".into()),
            (low, high) if low == high => return Err(format!("the signal stays at {low}, so it has no period")),
            _ => {}
        }
        let build = if signal.time_s.is_empty() { Self::of_period } else { Self::of_record };
        let capture = build(signal, setup)?;
        let is_finite = |cycle: &Cycle| cycle.flux_t.iter().all(|value| value.is_finite());
        if !capture.report.frequency_hz.is_normal() || !capture.cycles.iter().all(is_finite) {
            return Err("the flux density or the frequency overflows; check the units".into());
        }
        if let Some(offset_v) = capture.report.offset_v
            && offset_v.abs() * setup.scale() > MAX_OFFSET * capture.mean_slew_t_per_s()
        {
            return Err(format!(
                "the mean voltage is {offset_v:.3} V, too much for a probe offset. A winding's voltage averages zero; \
                 if this is a node's voltage, give the difference of the winding's two ends"
            ));
        }
        Ok(capture)
    }

    fn of_period(signal: Signal, setup: &Setup) -> Result<Self, String> {
        let frequency_hz = setup.frequency_hz.ok_or("the samples have no times, so give the frequency")?;
        let duration_s = 1.0 / frequency_hz;
        let (flux, offset_v) = bare::period(signal.values, setup.is_voltage(), duration_s)?;
        let cycle = Cycle { flux_t: in_tesla(&flux, setup), duration_s, time_share: 1.0 };
        let window = trace::Window { start_s: 0.0, end_s: duration_s };
        let cut = cut::Cut { cycles: vec![window], window, is_steady: true };
        Ok(Self::assemble(vec![cycle], &cut, offset_v, setup))
    }

    fn of_record(signal: Signal, setup: &Setup) -> Result<Self, String> {
        let mut trace = Trace::new(signal, setup.is_voltage()).ok_or("no time passes in the record")?;
        let cut = cut::find(&mut trace, setup.frequency_hz, setup.span)?;
        // A short list of evenly spaced corners is a drawing rather than a sampling.
        if let Some(samples) = trace.step_s.filter(|_| trace.flux.len() > 32).map(|s| 1.0 / (s * cut.frequency_hz())) {
            let least = if setup.is_voltage() { MIN_VOLTAGE_SAMPLES } else { MIN_ADC_SAMPLES };
            if samples < least as f64 - 0.5 {
                return Err(format!(
                    "the record has {samples:.1} samples to a period, and needs {least}; is it only noise?"
                ));
            }
            trace.holds = samples < HOLD_BELOW_SAMPLES;
        }
        let frequency_hz = setup.frequency_hz.unwrap_or(cut.frequency_hz());
        let group_size = cut.cycles.len().div_ceil(MAX_CYCLES);
        let cycles = cut.cycles.chunks(group_size).enumerate().map(|(number, group)| {
            // Golden-ratio steps keep the picks from locking to a pattern in the cycles.
            let pick = ((number as f64 * 0.618_033_988_749_895).fract() * group.len() as f64) as usize;
            let window = cut.stand_in(&trace, number * group_size + pick);
            let periods = if cut.is_steady { 1.0 } else { window.duration_s() * cut.frequency_hz() };
            Cycle {
                flux_t: in_tesla(&trace.period(window, CYCLE_SAMPLES), setup),
                duration_s: periods / frequency_hz,
                time_share: group.iter().map(|cycle| cycle.duration_s()).sum::<f64>() / cut.window.duration_s(),
            }
        });
        Ok(Self::assemble(cycles.collect(), &cut, trace.drift(cut.window), setup))
    }

    fn assemble(cycles: Vec<Cycle>, cut: &cut::Cut, offset_v: f64, setup: &Setup) -> Self {
        let peaks_t: Vec<f64> = cycles.iter().map(Cycle::peak_flux_t).collect();
        let peak_flux_t = if cut.is_steady { signal::mean(&peaks_t) } else { signal::bounds(peaks_t).1 };
        let report = Report {
            signal: None,
            frequency_hz: setup.frequency_hz.unwrap_or(cut.frequency_hz()),
            periods: cut.cycles.len(),
            peak_flux_t,
            swing_v_s: setup.is_voltage().then(|| 2.0 * peak_flux_t / setup.scale()),
            offset_v: setup.is_voltage().then_some(offset_v),
            cycle_by_cycle: !cut.is_steady,
            start_s: cut.window.start_s,
            end_s: cut.window.end_s,
            idle_share: (1.0 - cycles.iter().map(|cycle| cycle.time_share).sum::<f64>()).max(0.0),
        };
        Self { cycles, report }
    }

    /// The mean of |dB/dt| while switching.
    fn mean_slew_t_per_s(&self) -> f64 {
        let travel_t = |cycle: &Cycle| -> f64 { cycle.flux_t.windows(2).map(|b| f64::from((b[1] - b[0]).abs())).sum() };
        let slew: f64 = self.cycles.iter().map(|cycle| cycle.time_share * travel_t(cycle) / cycle.duration_s).sum();
        slew / (1.0 - self.report.idle_share)
    }
}

fn in_tesla(flux: &[f64], setup: &Setup) -> Vec<f32> {
    flux.iter().map(|value| (value * setup.scale()) as f32).collect()
}
