//! Training CAHR-Net: the examples, the objective with its gradient, and the optimiser.

mod backward;
pub(crate) mod dense;
pub(crate) mod example;
#[cfg(test)]
mod gradient_tests;
pub(crate) mod objective;
pub(crate) mod optimiser;
mod pass;
pub(crate) mod recipe;
mod rotation;
pub(crate) mod taught;
pub(crate) mod together;
