//! A designer's questions, answered with a cahr model.

pub mod capture;
pub mod latency;
