#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

pub mod band;
pub mod bias;
pub mod conditions;
pub mod controller;
mod error;
pub mod format;
mod lanes;
pub mod materials;
pub mod math;
mod model;
pub mod network;
pub mod polarity;
pub mod range;
pub mod rows;
pub mod si;
pub mod signal;
pub mod waveform;
pub mod weights;
mod workspace;

pub use error::{Error, Quantity, Slip, Violation};
pub use format::{FormatError, Info};
pub use lanes::Backend;
pub use model::{Model, OperatingPoint, Options, Path, Prediction};
pub use waveform::{Corners, Shape, Waveform};
pub use weights::Precision;
pub use workspace::Workspace;

/// Samples per period that the network sees, and the length of H on the full path.
pub const SAMPLES: usize = 1024;

/// The length of H on the fast path.
pub const FAST_SAMPLES: usize = SAMPLES / PHASES;

/// The dilations are such that H at every eighth sample can be computed without the samples between.
const PHASES: usize = 8;
