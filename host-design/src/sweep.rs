//! The loss over a grid of operating points.

use crate::{Answer, Bias, Case, Drive, Error, Result, Temperature, Unit};
use cahr_core::{Model, Options, Shape, Workspace};
use rayon::prelude::*;

/// The most points in a sweep.
pub const MAX_POINTS: usize = 20_000_000;

/// A quantity that a sweep varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    /// The frequency of a shape, or of a converter at the same volts.
    Frequency,
    /// The peak flux density of a shape.
    Peak,
    /// The duty of a triangle or a converter.
    Duty,
    /// The core temperature.
    Temperature,
    /// The DC field.
    Bias,
    /// The DC current of a [`Bias::Current`].
    Current,
}

impl Variable {
    /// Its name in a table, its name for people, and its unit.
    pub const fn notation(self) -> (&'static str, &'static str, Unit) {
        match self {
            Self::Frequency => ("frequency_hz", "frequency", Unit::Hertz),
            Self::Peak => ("peak_flux_t", "peak flux density", Unit::Tesla),
            Self::Duty => ("duty", "duty", Unit::Share),
            Self::Temperature => ("temperature_c", "temperature", Unit::Celsius),
            Self::Bias => ("bias_a_per_m", "DC bias", Unit::AmperePerMetre),
            Self::Current => ("dc_current_a", "DC current", Unit::Ampere),
        }
    }

    /// Gives it a value in `case`, unless the case has no such input.
    fn set(self, case: &mut Case, value: f64) -> Result<()> {
        use Shape::{Sine, Trapezoid, Triangle};
        match (self, &mut case.drive, &mut case.bias) {
            (Self::Frequency, Drive::Shape { frequency_hz, .. }, _) => *frequency_hz = value as f32,
            (Self::Frequency, Drive::Converter { frequency_hz, .. }, _) => *frequency_hz = value,
            (Self::Peak, Drive::Shape { shape, .. }, _) => {
                let (Sine { peak_t } | Triangle { peak_t, .. } | Trapezoid { peak_t, .. }) = shape;
                *peak_t = value as f32;
            }
            (Self::Duty, Drive::Shape { shape: Triangle { duty, .. }, .. }, _) => *duty = value as f32,
            (Self::Duty, Drive::Converter { converter, .. }, _) => converter.duty = Some(value),
            (Self::Temperature, ..) => case.temperature = Temperature::Core { celsius: value as f32 },
            (Self::Bias, _, bias) => *bias = Some(Bias::Field { a_per_m: value }),
            (Self::Current, _, Some(Bias::Current { current_a, .. })) => *current_a = value,
            _ => return Err(Error::Input(format!("the {} of this waveform cannot be swept", self.notation().1))),
        }
        Ok(())
    }
}

/// The values that one variable takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// What varies.
    pub variable: Variable,
    /// Its values, in SI units or °C.
    pub values: Vec<f64>,
}

impl Axis {
    /// Reads one value, a list `25,60,90`, or a range `FROM:TO:COUNT` with `:log` after it for even ratios.
    pub fn parse(variable: Variable, text: &str) -> Result<Self> {
        let value = |text: &str| variable.notation().2.parse(text);
        let range = |from, to, count: &str, log| {
            let count = Unit::Plain.parse(count)?;
            if count.fract() != 0.0 || !(2.0..=MAX_POINTS as f64).contains(&count) {
                return Err(Error::Input(format!("a range has a whole count from 2 to {MAX_POINTS}, not {count}")));
            }
            spaced(value(from)?, value(to)?, count as usize, log)
        };
        let values = match text.split(':').collect::<Vec<_>>()[..] {
            [list] => list.split(',').map(value).collect(),
            [from, to, count] => range(from, to, count, false),
            [from, to, count, "log"] => range(from, to, count, true),
            _ => Err(Error::Input("a range is FROM:TO:COUNT or FROM:TO:COUNT:log".into())),
        };
        Ok(Self { variable, values: values? })
    }
}

fn spaced(from: f64, to: f64, count: usize, log: bool) -> Result<Vec<f64>> {
    if log && (from <= 0.0 || to <= 0.0) {
        return Err(Error::Input("both ends of a log range must be above zero".into()));
    }
    let at = |share: f64| if log { from * (to / from).powf(share) } else { from * (1.0 - share) + to * share };
    Ok((0..count).map(|index| at(index as f64 / (count - 1) as f64)).collect())
}

/// The answers over a grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// The grid's axes.
    pub axes: Vec<Axis>,
    /// One for each point, with the last axis varying fastest. A refused point keeps its place.
    pub answers: Vec<Result<Answer>>,
}

/// Points of a sweep that were refused for the same kind of reason.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Refusal<'a> {
    /// How many there are.
    pub points: usize,
    /// The index of the first.
    pub first: usize,
    /// Why the first was refused.
    pub cause: &'a Error,
}

impl Sweep {
    /// One entry for each kind of refusal, in order of first appearance.
    pub fn refusals(&self) -> Vec<Refusal<'_>> {
        let mut refusals: Vec<Refusal> = Vec::new();
        for (first, answer) in self.answers.iter().enumerate() {
            let Err(cause) = answer else { continue };
            match refusals.iter_mut().find(|refusal| refusal.cause.is_like(cause)) {
                Some(refusal) => refusal.points += 1,
                None => refusals.push(Refusal { points: 1, first, cause }),
            }
        }
        refusals
    }

    /// The value of each axis at the point of this index.
    pub fn coordinates(&self, index: usize) -> impl Iterator<Item = (Variable, f64)> {
        coordinates(&self.axes, index)
    }
}

fn coordinates(axes: &[Axis], index: usize) -> impl Iterator<Item = (Variable, f64)> {
    axes.iter().enumerate().map(move |(position, axis)| {
        let stride: usize = axes[position + 1..].iter().map(|later| later.values.len()).product();
        (axis.variable, axis.values[index / stride % axis.values.len()])
    })
}

/// Solves `case` at every combination of the axes' values, on all cores.
///
/// A case that makes no sense at any point is an error, not a grid of refusals.
pub fn sweep<B: AsRef<[u8]> + Sync>(model: &Model<B>, case: &Case, axes: Vec<Axis>, options: Options) -> Result<Sweep> {
    let mut points = 1_usize;
    for (position, axis) in axes.iter().enumerate() {
        let name = axis.variable.notation().1;
        if axes[..position].iter().any(|earlier| earlier.variable == axis.variable) {
            return Err(Error::Input(format!("the {name} is swept twice")));
        }
        let first = axis.values.first().ok_or_else(|| Error::Input(format!("the {name} has no values")))?;
        axis.variable.set(&mut case.clone(), *first)?;
        points = points.saturating_mul(axis.values.len());
    }
    if points > MAX_POINTS {
        return Err(Error::Input(format!("the sweep has {points} points, but the limit is {MAX_POINTS}")));
    }
    let solve = |(case, workspace): &mut (Case, Box<Workspace>), index| {
        coordinates(&axes, index).try_for_each(|(variable, value)| variable.set(case, value))?;
        case.solve(model, workspace, options)
    };
    let answers: Vec<_> = (0..points).into_par_iter().map_init(|| (case.clone(), Box::default()), solve).collect();
    match &answers[0] {
        Err(first) if first.is_about_the_question() && answers.iter().all(|answer| *answer == answers[0]) => {
            Err(first.clone())
        }
        _ => Ok(Sweep { axes, answers }),
    }
}
