//! Recorded waveforms: from a simulator's or an oscilloscope's file to the loops of flux that a model scores.
//!
//! A signal is checked for `damage` and becomes a `trace` of flux. The trace is `cut` to the part that stands for the
//! whole. That is kept as steady periods or as the closed `loops` of a changing record, which `score` gives to a model.

mod build;
mod content;
mod counter;
mod cut;
mod cycle;
mod damage;
mod history;
pub(crate) mod integrate;
mod loops;
mod quality;
pub(crate) mod read;
mod record;
mod report;
mod rest;
mod ringing;
mod score;
mod setup;
pub(crate) mod signal;
mod straighten;
mod trace;

pub use cycle::Period;
pub use history::{History, Slice};
pub use record::{Capture, Error};
pub use report::Report;
pub use setup::{Setup, Source, Span};
pub use signal::MAX_SAMPLES;
