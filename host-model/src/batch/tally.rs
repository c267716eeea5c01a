//! What became of many rows, in a size that does not grow with their number.

use cahr_core::{Error, Prediction};
use serde::{Serialize, Serializer};
use std::fmt;

/// A reason for a refusal.
pub trait Cause: Clone + fmt::Display {
    /// Whether the two differ at most in their numbers, so that one message can stand for both.
    fn is_like(&self, other: &Self) -> bool;
}

impl Cause for Error {
    fn is_like(&self, other: &Self) -> bool {
        Error::is_like(self, other)
    }
}

/// Counts of rows, and the reasons for refusals.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(bound = "")]
pub struct Tally<E: Cause = Error> {
    /// All rows.
    pub rows: usize,
    /// Rows that were answered outside the valid range.
    pub extrapolated: usize,
    /// Rows without an answer.
    pub refused: usize,
    /// One entry for each kind of refusal, in order of first appearance.
    pub refusals: Vec<Refusal<E>>,
}

/// Rows that were refused for the same reason.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(bound = "")]
pub struct Refusal<E: Cause = Error> {
    /// How many there are.
    pub rows: usize,
    /// Where the first of them is, such as `row 17`.
    pub first: String,
    /// Why the first was refused.
    #[serde(serialize_with = "as_text")]
    pub cause: E,
}

impl<E: Cause> Default for Tally<E> {
    fn default() -> Self {
        Self { rows: 0, extrapolated: 0, refused: 0, refusals: Vec::new() }
    }
}

impl Tally {
    /// Counts one more prediction, as [`count`](Self::count) does.
    pub fn add(&mut self, outcome: &Result<Prediction, Error>, place: impl FnOnce() -> String) {
        self.count(outcome.as_ref(), place);
    }
}

impl<E: Cause> Tally<E> {
    /// Counts one more row. `place` is asked where it is only if it is the first refusal of its kind.
    pub fn count(&mut self, outcome: Result<&Prediction, &E>, place: impl FnOnce() -> String) {
        self.rows += 1;
        match outcome {
            Ok(prediction) => self.extrapolated += usize::from(prediction.extrapolated),
            Err(cause) => {
                self.refused += 1;
                match self.refusals.iter_mut().find(|refusal| refusal.cause.is_like(cause)) {
                    Some(refusal) => refusal.rows += 1,
                    None => self.refusals.push(Refusal { rows: 1, first: place(), cause: cause.clone() }),
                }
            }
        }
    }
}

fn as_text<S: Serializer>(cause: &impl Cause, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(cause)
}

impl<E: Cause> fmt::Display for Refusal<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rows {
            0 | 1 => write!(f, "{}: {}", self.first, self.cause),
            rows => write!(f, "{} and {} more like it: {}", self.first, rows - 1, self.cause),
        }
    }
}

/// The count of refused rows, then a line for each reason.
impl<E: Cause> fmt::Display for Tally<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} rows were refused", self.refused, self.rows)?;
        self.refusals.iter().try_for_each(|refusal| write!(f, "\n  {refusal}"))
    }
}
