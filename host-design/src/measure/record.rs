//! One record's voltage and current, from a file or from memory.

use std::fs::File;
use std::path::PathBuf;

use cahr_io::listing::Conditions;

use crate::capture::read::{self, Quantity, Wanted};
use crate::capture::signal::{self, Signal};
use crate::error::{Error, Result};
use crate::units::Unit;

/// A larger share of the samples on a scope's rail cuts more than the tips of spikes.
const MAX_CLIPPED_SHARE: f64 = 0.005;
/// Below this share of its swing the voltage rests, and so may the current.
const RESTING_VOLTAGE: f64 = 0.03;

/// A step this many times the usual one is a hole, if at least this share of the steps are usual, as a scope's are.
const HOLE_STEPS: f64 = 1.5;
const MIN_USUAL_SHARE: f64 = 0.99;
/// The steps from which the usual one is taken.
const USUAL_STEPS: usize = 1000;
/// Noise turns a signal round at more than this share of its samples, and no waveform does.
const NOISY_TURNS: f64 = 0.15;
/// A voltage that spends more than this share of its time at two exact values is a square wave.
const SQUARE_SHARE: f64 = 0.5;

/// Where a record is.
#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    /// A file in any layout that a [`Capture`](crate::capture::Capture) reads.
    File(PathBuf),
    /// Samples in memory.
    Samples {
        /// What the record is called in reports.
        name: String,
        /// The time of each sample.
        time_s: Vec<f64>,
        /// The secondary's voltage.
        volts: Vec<f64>,
        /// The primary's current in amperes, or in volts if there is a shunt.
        current: Vec<f64>,
    },
}

impl Input {
    pub(super) fn path(&self) -> Option<&PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// The path or the name.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Samples { name, .. } => name.clone(),
        }
    }
}

/// Volts and amperes, each with its times and at least two samples.
pub(super) struct Record {
    pub(super) voltage: Signal,
    pub(super) current: Signal,
}

impl Record {
    pub(super) fn read(input: &Input, conditions: &Conditions) -> Result<Self> {
        let [mut voltage, mut current] = match input {
            Input::File(path) => {
                let quantity = if conditions.shunt_ohm.is_some() { Quantity::ShuntVoltage } else { Quantity::Current };
                let wanted = [
                    Wanted { column: conditions.voltage_column.as_deref(), quantity: Quantity::Voltage },
                    Wanted { column: conditions.current_column.as_deref(), quantity },
                ];
                let file = File::open(path).map_err(|error| cahr_io::Error::io(path, &error))?;
                read::read(path, file, wanted, conditions.step)?.map(|channel| channel.signal)
            }
            Input::Samples { time_s, volts, current, .. } => {
                let signal =
                    |values| Signal::from_samples(Some(time_s), values).map_err(|cause| Error::Input(None, cause));
                [signal(volts)?, signal(current)?]
            }
        };
        for (name, signal) in [("voltage", &mut voltage), ("current", &mut current)] {
            if signal.values.is_empty() || signal::swing(&signal.values) == 0.0 {
                return Err(Error::Input(None, format!("the {name} never changes")));
            }
            if signal.time_s.is_empty() {
                let needed = || {
                    Error::Input(None, "the samples have no times, so give the frequency of their one period".into())
                };
                let step_s = 1.0 / (conditions.frequency_hz.ok_or_else(needed)? * signal.values.len() as f64);
                signal.time_s = (0..signal.values.len()).map(|index| index as f64 * step_s).collect();
            }
        }
        if let Some(shunt_ohm) = conditions.shunt_ohm {
            current.values.iter_mut().for_each(|value| *value /= shunt_ohm);
        }
        let record = Self { voltage, current };
        record.check_holes().and_then(|()| record.check_clipping()).map(|()| record)
    }

    fn check_holes(&self) -> Result<()> {
        let time_s = &self.voltage.time_s;
        let steps_s = || time_s.windows(2).map(|pair| pair[1] - pair[0]);
        let usual_s = cahr_model::statistics::quantile(steps_s().take(USUAL_STEPS), 0.5).max(0.0);
        let Some(at) = steps_s().position(|step_s| step_s > HOLE_STEPS * usual_s) else { return Ok(()) };
        let usual = steps_s().filter(|step_s| (step_s - usual_s).abs() < (HOLE_STEPS - 1.0) * usual_s).count();
        if (usual as f64) < MIN_USUAL_SHARE * time_s.len() as f64 {
            return Ok(());
        }
        Err(Error::Input(None, format!("samples are missing after {}", Unit::Second.format(time_s[at]))))
    }

    fn check_clipping(&self) -> Result<()> {
        // A simulator has no rails, and its sources hold exact levels.
        if self.voltage.even_step_s().is_none() {
            return Ok(());
        }
        let volts = &self.voltage.values;
        let (mean_v, resting_v) = (signal::mean(volts), RESTING_VOLTAGE * signal::swing(volts));
        let is_driven = |index: usize| volts.get(index).is_none_or(|value| (value - mean_v).abs() > resting_v);
        // A square wave that is cut at both levels keeps none of its noise, but the current still shows a scope's.
        let (low, high) = signal::bounds(volts.iter().copied());
        let flat = volts.iter().filter(|&&value| value == low || value == high).count() as f64 / volts.len() as f64;
        let is_cut_square = flat > SQUARE_SHARE && is_noisy(&self.current.values);
        let shares = [
            if is_cut_square { flat } else { signal::clipped_share(volts, |_| true) },
            signal::clipped_share(&self.current.values, is_driven),
        ];
        match ["voltage", "current"].into_iter().zip(shares).find(|(_, share)| *share > MAX_CLIPPED_SHARE) {
            Some((name, share)) => Err(Error::Input(
                None,
                format!("clipped: {:.1} % of the {name}'s samples lie on the edge of the scope's range", 100.0 * share),
            )),
            None => Ok(()),
        }
    }
}

fn is_noisy(values: &[f64]) -> bool {
    let rises: Vec<bool> = values.windows(2).filter(|pair| pair[0] != pair[1]).map(|pair| pair[1] > pair[0]).collect();
    rises.windows(2).filter(|pair| pair[0] != pair[1]).count() as f64 > NOISY_TURNS * values.len() as f64
}
