//! What you do with a cahr model without training one: load it, predict many rows, score it, time it and export it.

#[doc(hidden)]
pub mod algebra;
pub mod baselines;
pub mod batch;
pub mod calibrate;
#[doc(hidden)]
pub mod coverage;
pub mod dataset;
mod error;
pub mod evaluate;
pub mod export;
pub mod latency;
pub mod statistics;
pub mod store;

pub use dataset::Dataset;
pub use error::{Error, Result};
pub use store::OwnedModel;
