//! File reading and writing for cahr.
//!
//! [`table`] is the one reader of delimited numeric text and of workbooks. [`magnet`], [`points`] and [`listing`] give
//! its cells a meaning. [`csv`] writes cells, and [`atomic`] writes files so that a failed run leaves the old one whole.

pub mod atomic;
pub mod csv;
mod error;
pub mod listing;
pub mod magnet;
mod named;
pub mod points;
pub mod table;

pub use error::{Error, Result, excerpt};
