//! Data sets, training, evaluation and export for cahr's core-loss models.

pub mod baselines;
pub mod batch;
pub mod dataset;
mod error;
pub mod evaluate;
pub mod export;
pub mod statistics;
pub mod store;
pub mod training;

pub use dataset::Dataset;
pub use error::{Error, Result};
pub use store::OwnedModel;
pub use training::{Progress, Recipe, Settings, Trained, train};
