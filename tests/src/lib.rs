//! What `cahr-core` is checked against: two passes that share no arithmetic with it, and seeded models and inputs.

// `formulas/` is compiled once in each precision.
#![allow(clippy::duplicate_mod)]

pub mod converters;
pub mod estimate;
pub mod exact;
pub mod generate;
pub mod reference;
pub mod seeded_model;
pub mod synthetic;
#[path = "../vectors/mod.rs"]
pub mod vectors;

/// The result of a reference pass.
#[derive(Clone, Debug)]
pub struct Answer<Real> {
    /// The loss, the ends of the band and the ends of the fit band.
    pub losses: [Real; 5],
    /// What was not measured.
    pub estimated_because: cahr_core::Reasons,
    /// H at 1024 samples on the full path and 128 on the fast one. The compact path has none.
    pub field_a_per_m: Vec<Real>,
}

/// Sample `n` of a periodic sequence.
fn at<T: Copy>(period: &[T], n: isize) -> T {
    period[n.rem_euclid(period.len() as isize) as usize]
}
