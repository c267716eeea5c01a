//! What `cahr-core` is checked against: two forward passes that share no code with it, and seeded models and inputs.

// `formulas.rs` is compiled once in each precision.
#![allow(clippy::duplicate_mod)]

pub mod exact;
pub mod generate;
pub mod reference;
pub mod synthetic;
#[path = "../vectors/mod.rs"]
pub mod vectors;

/// The result of a reference pass.
#[derive(Clone, Debug)]
pub struct Answer<Real> {
    /// The loss.
    pub loss_w_per_m3: Real,
    /// The lower end of the error band.
    pub loss_low_w_per_m3: Real,
    /// The upper end of the error band.
    pub loss_high_w_per_m3: Real,
    /// H at 1024 samples on the full path and 128 on the fast one.
    pub field_a_per_m: Vec<Real>,
}

/// Sample `n` of a periodic sequence.
fn at<T: Copy>(period: &[T], n: isize) -> T {
    period[n.rem_euclid(period.len() as isize) as usize]
}
