//! Predictions for many rows, on all cores.

mod files;
mod parallel;
mod table;
mod tally;

pub use files::{Job, Rows, predict_to_files};
pub use parallel::{Outcome, PARALLEL_ROWS, predict, predict_row};
pub use tally::{Cause, Refusal, Tally};
