//! Data sets, training, evaluation and export for cahr's core-loss models.

pub mod dataset;
mod error;
pub mod statistics;
pub mod store;

pub use dataset::Dataset;
pub use error::{Error, Result};
pub use store::OwnedModel;
