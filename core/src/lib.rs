#![doc = include_str!("../README.md")]
#![no_std]
#![deny(unsafe_code)]

pub mod controller;
pub mod materials;
pub mod range;
pub mod waveform;

// What training, export and the tests reach into. It may change in any release.
#[doc(hidden)]
pub mod compact;
#[doc(hidden)]
pub mod conditions;
#[doc(hidden)]
pub mod field;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod loops;
#[doc(hidden)]
pub mod math;
#[doc(hidden)]
pub mod network;
#[doc(hidden)]
pub mod noise;
#[doc(hidden)]
pub mod perceptron;
#[doc(hidden)]
pub mod period;
#[doc(hidden)]
pub mod polarity;
#[doc(hidden)]
pub mod rainflow;
#[doc(hidden)]
pub mod rows;
#[doc(hidden)]
pub mod si;
#[doc(hidden)]
pub mod signal;
#[doc(hidden)]
pub mod version_1;
#[doc(hidden)]
pub mod weights;

mod error;
mod evidence;
mod frame;
mod info;
mod interval;
mod lanes;
mod load;
mod magnetisation;
#[doc(hidden)]
pub mod model;
mod point;
mod prediction;
mod workspace;

pub use compact::Compact;
pub use error::{Error, Quantity, Slip, Violation};
pub use evidence::{Evidence, Reason, Reasons};
pub use format::FormatError;
pub use info::{BiasRange, Info, Name, Origin};
#[doc(hidden)]
pub use lanes::Backend;
pub use magnetisation::Magnetisation;
pub use model::Model;
pub use point::{FAST_SAMPLES, OperatingPoint, Options, Path, SAMPLES};
pub use prediction::Prediction;
pub use waveform::{Corners, Shape, Waveform};
pub use weights::Precision;
pub use workspace::Workspace;
