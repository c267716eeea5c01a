//! The loss over a grid of numbers, cores and materials.

mod grid;
mod table;

pub use crate::value::MAX_POINTS;
pub use grid::{Axis, Sweep};
pub use table::TableFormat;
