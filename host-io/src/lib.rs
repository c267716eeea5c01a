//! File reading and writing for cahr.
//!
//! [`table`] is the one reader of delimited numeric text. [`magnet`] and [`points`] give its cells a meaning, and
//! [`atomic`] writes files so that a failed run leaves the old one whole.

pub mod atomic;
mod error;
pub mod magnet;
pub mod points;
pub mod table;

pub use error::{Error, Result, excerpt};
