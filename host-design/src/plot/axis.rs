//! Scales, and their ticks.

use crate::units::Unit;
use cahr_core::si;

/// The most intervals between ticks.
const TICKS: f64 = 7.0;

/// A scale in SI units, labelled with a prefix that suits it.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub title: String,
    /// The ends, after the logarithm if there is one.
    ends: [f64; 2],
    log: bool,
    /// What one of the labelled units is worth.
    scale: f64,
    /// Names for 0, 1, 2 and so on, in place of numbers.
    names: Vec<String>,
}

impl Axis {
    /// A linear axis over the finite ones of `values`.
    pub fn linear(name: &str, unit: Unit, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let ends = match high - low {
            ..0.0 => [0.0, 1.0],
            width if width > 1e-9 * high.abs() => [low, high],
            _ if high == 0.0 => [-1.0, 1.0],
            _ => [high - 0.1 * high.abs(), high + 0.1 * high.abs()],
        };
        // A range that ends at 1 MHz reads best in kHz.
        let (scale, prefix) = si::prefix(unit.symbol(), 0.4 * ends[0].abs().max(ends[1].abs()));
        let title =
            if unit.symbol().is_empty() { name.to_owned() } else { format!("{name} ({prefix}{})", unit.symbol()) };
        Self { title, ends, log: false, scale, names: Vec::new() }
    }

    /// One place for each name.
    pub fn named(name: &str, names: Vec<String>) -> Self {
        Self { title: name.to_owned(), ends: [-0.6, names.len() as f64 - 0.4], log: false, scale: 1.0, names }
    }

    /// Logarithmic, if the values are positive and span at least this ratio.
    pub fn log_beyond(self, ratio: f64) -> Self {
        let log = self.ends[0] > 0.0 && self.ends[1] / self.ends[0] >= ratio;
        if log { Self { ends: self.ends.map(f64::log10), log, ..self } } else { self }
    }

    /// With room at both ends, though none below a start at zero.
    pub fn padded(self) -> Self {
        let [low, high] = self.ends;
        let room = 0.06 * (high - low);
        Self { ends: [if low == 0.0 && !self.log { low } else { low - room }, high + room], ..self }
    }

    /// How far along `value` lies, from zero to one.
    pub fn share(&self, value: f64) -> f32 {
        let value = if self.log { value.log10() } else { value };
        ((value - self.ends[0]) / (self.ends[1] - self.ends[0])).clamp(0.0, 1.0) as f32
    }

    /// Each tick's share and label.
    pub fn ticks(&self) -> Vec<(f32, String)> {
        if !self.names.is_empty() {
            return (0..).zip(&self.names).map(|(index, name)| (self.share(f64::from(index)), name.clone())).collect();
        }
        let [low, high] = self.ends.map(|end| if self.log { 10_f64.powf(end) } else { end } / self.scale);
        let values = if self.log && high / low >= 8.0 { log_ticks(low, high) } else { even_ticks(low, high) };
        let inside = |value: &f64| (low - 1e-6 * low.abs()..=high + 1e-6 * high.abs()).contains(value);
        values.into_iter().filter(inside).map(|value| (self.share(value * self.scale), label(value))).collect()
    }
}

fn even_ticks(low: f64, high: f64) -> Vec<f64> {
    let least = (high - low) / TICKS;
    let decade = 10_f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().map(|times| times * decade).find(|&step| step >= least);
    let step = step.unwrap_or(10.0 * decade);
    (0..=TICKS as u8 + 1).map(|index| ((low / step).floor() + f64::from(index)) * step).collect()
}

fn log_ticks(low: f64, high: f64) -> Vec<f64> {
    let decades = high.log10() - low.log10();
    let times: &[f64] = match decades {
        ..1.5 => &[1.0, 2.0, 3.0, 5.0, 7.0],
        ..3.0 => &[1.0, 2.0, 5.0],
        _ => &[1.0],
    };
    let powers = (low.log10().floor() as i32..=high.log10().ceil() as i32).step_by((decades / TICKS).ceil() as usize);
    powers.flat_map(|power| times.iter().map(move |times| times * 10_f64.powi(power))).collect()
}

/// `f32` prints without the dust that the steps leave.
fn label(value: f64) -> String {
    let value = value as f32 + 0.0;
    let text =
        if value == 0.0 || (1e-3..1e6).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") };
    text.replace('-', "−")
}
