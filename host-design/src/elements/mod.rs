//! The loss in the elements of a field solver's mesh.

mod axes;
mod loss;
mod table;

pub use loss::{Element, Total, predict};
pub use table::{Mesh, read};
