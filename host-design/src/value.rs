//! The value of a field, from text as it is typed or from JSON.

use crate::capture::Capture;
use crate::field::{Field, Kind};
use crate::units::Unit;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;

/// The most points in a sweep, and so the most values in a range.
pub const MAX_POINTS: usize = 20_000_000;

/// The value of a field. Text can stand for any other kind, written as on the command line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a flag, a number, text, a list or a record")]
pub enum Value {
    /// Whether a flag is set.
    Flag(bool),
    /// In SI units or °C.
    Number(f64),
    /// The values to sweep.
    Numbers(Vec<f64>),
    /// Segments, or a trapezoid's rise and fall.
    Pairs(Vec<[f64; 2]>),
    /// A word, or anything else as it is typed.
    Text(String),
    /// Names of materials or cores.
    Names(Vec<String>),
    /// Files, whose names need not be Unicode.
    #[serde(skip_deserializing)]
    Files(Vec<PathBuf>),
    /// A recorded waveform.
    Record(Record),
}

/// Where a recorded waveform is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Record {
    /// In a file.
    File(PathBuf),
    /// In samples. Without times they are one evenly spaced period.
    Samples {
        /// When each was taken.
        time_s: Option<Vec<f64>>,
        /// In SI units.
        values: Vec<f64>,
    },
    /// In the content of a file, which goes by this name in messages.
    #[serde(skip)]
    Bytes(PathBuf, Arc<[u8]>),
    /// Already read by [`read_record`](crate::read_record), so that many requests can share the work.
    #[serde(skip)]
    Read(Recording),
}

/// A record that has been read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// Its loops.
    pub capture: Arc<Capture>,
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(is_set: bool) -> Self {
        Self::Flag(is_set)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl Value {
    /// The value in the one form that `field` keeps, or why it does not suit.
    pub(crate) fn read_as(self, field: Field) -> Result<Self, String> {
        let value = match (field.kind(), self) {
            (Kind::Number(unit, ..), Self::Text(text)) => numbers(unit, &text)?,
            (Kind::Number(unit, ..), Self::Names(texts)) => {
                Self::Numbers(texts.iter().map(|text| unit.parse(text)).collect::<Result<_, _>>()?)
            }
            (Kind::Pairs(units, between), Self::Text(text)) => pairs(field, units, between, &text)?,
            (Kind::Pairs(..), Self::Numbers(pair)) if pair.len() == 2 => Self::Pairs(vec![[pair[0], pair[1]]]),
            (Kind::Text, Self::Number(number)) => Self::Text(number.to_string()),
            (Kind::Names, Self::Text(text)) => Self::Names(text.split(',').map(|name| name.trim().into()).collect()),
            (Kind::Files, Self::Text(path)) => Self::Files(vec![path.into()]),
            (Kind::Files, Self::Names(paths)) => Self::Files(paths.into_iter().map(PathBuf::from).collect()),
            (Kind::Record, Self::Text(path)) => Self::Record(Record::File(path.into())),
            (Kind::Record, Self::Files(mut paths)) if paths.len() == 1 => Self::Record(Record::File(paths.remove(0))),
            (Kind::Flag, value @ Self::Flag(_))
            | (Kind::Number(..), value @ (Self::Number(_) | Self::Numbers(_)))
            | (Kind::Pairs(..), value @ Self::Pairs(_))
            | (Kind::Text, value @ Self::Text(_))
            | (Kind::Names, value @ Self::Names(_))
            | (Kind::Files, value @ Self::Files(_))
            | (Kind::Record, value @ Self::Record(_)) => value,
            (Kind::Flag, _) => return Err("it takes true or false".into()),
            _ => return Err(format!("it takes {}", field.placeholder())),
        };
        match &value {
            Self::Numbers(numbers) if numbers.is_empty() => Err("the list is empty".into()),
            Self::Names(names) if names.is_empty() => Err("the list is empty".into()),
            _ => Ok(value),
        }
    }
}

/// Reads one value, a list `25,60,90`, or a range `FROM:TO:COUNT` with `:log` after it for even ratios.
fn numbers(unit: Unit, text: &str) -> Result<Value, String> {
    let range = |from, to, count: &str, log| {
        let count = Unit::Plain.parse(count)?;
        if count.fract() != 0.0 || !(2.0..=MAX_POINTS as f64).contains(&count) {
            return Err(format!("a range has a whole count from 2 to {MAX_POINTS}, not {count}"));
        }
        spaced(unit.parse(from)?, unit.parse(to)?, count as usize, log)
    };
    let values = match text.split(':').collect::<Vec<_>>()[..] {
        [one] if !one.contains(',') => return unit.parse(one).map(Value::Number),
        [list] => list.split(',').map(|text| unit.parse(text)).collect(),
        [from, to, count] => range(from, to, count, false),
        [from, to, count, "log"] => range(from, to, count, true),
        _ => Err("a range is FROM:TO:COUNT or FROM:TO:COUNT:log".into()),
    };
    values.map(Value::Numbers)
}

fn spaced(from: f64, to: f64, count: usize, log: bool) -> Result<Vec<f64>, String> {
    if log && (from <= 0.0 || to <= 0.0) {
        return Err("both ends of a log range must be above zero".into());
    }
    let last = (count - 1) as f64;
    // Dividing last keeps whole numbers whole, as turns must be.
    let at =
        |index: f64| if log { from * libm::pow(to / from, index / last) } else { from + (to - from) * index / last };
    Ok((0..count - 1).map(|index| at(index as f64)).chain([to]).collect())
}

fn pairs(field: Field, [first, second]: [Unit; 2], between: char, text: &str) -> Result<Value, String> {
    let pair = |text: &str| {
        let (left, right) = text.split_once(between).ok_or_else(|| format!("it takes {}", field.placeholder()))?;
        Ok([first.parse(left)?, second.parse(right)?])
    };
    text.split(|c| c == ',' && between != ',').map(pair).collect::<Result<_, _>>().map(Value::Pairs)
}
