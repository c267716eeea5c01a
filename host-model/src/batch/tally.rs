//! What became of many rows, in a size that does not grow with their number.

use super::Outcome;
use cahr_core::Error;
use serde::{Serialize, Serializer};
use std::fmt;

/// Counts of rows, and the reasons for refusals.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    /// All rows.
    pub rows: usize,
    /// Rows that were answered outside the valid range.
    pub extrapolated: usize,
    /// Rows without an answer.
    pub refused: usize,
    /// One entry for each kind of refusal, in order of first appearance.
    pub refusals: Vec<Refusal>,
}

/// Rows that were refused for the same reason.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Refusal {
    /// How many there are.
    pub rows: usize,
    /// Where the first of them is, such as `row 17`.
    pub first: String,
    /// Why the first was refused.
    #[serde(serialize_with = "as_text")]
    pub cause: Error,
}

impl Tally {
    /// Counts one more row. `place` is asked where it is only if it is the first refusal of its kind.
    pub fn add(&mut self, outcome: &Outcome, place: impl FnOnce() -> String) {
        self.rows += 1;
        match *outcome {
            Ok(prediction) => self.extrapolated += usize::from(prediction.extrapolated),
            Err(cause) => {
                self.refused += 1;
                match self.refusals.iter_mut().find(|refusal| refusal.cause.is_like(&cause)) {
                    Some(refusal) => refusal.rows += 1,
                    None => self.refusals.push(Refusal { rows: 1, first: place(), cause }),
                }
            }
        }
    }
}

fn as_text<S: Serializer>(cause: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(cause)
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rows {
            0 | 1 => write!(f, "{}: {}", self.first, self.cause),
            rows => write!(f, "{} and {} more like it: {}", self.first, rows - 1, self.cause),
        }
    }
}

/// The count of refused rows, then a line for each reason.
impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} rows were refused", self.refused, self.rows)?;
        self.refusals.iter().try_for_each(|refusal| write!(f, "\n  {refusal}"))
    }
}
