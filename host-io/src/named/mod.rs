//! Tables whose columns are found by their headings, in any order and in the units that they state.

mod header;
pub(crate) mod vocabulary;

pub(crate) use header::{Census, Header};
