//! One module for each command: its options, and how its result is printed.

pub mod bench;
pub mod calibrate;
pub mod cores;
pub mod elements;
pub mod evaluate;
pub mod export;
pub mod materials;
pub mod measure;
pub mod predict;
pub mod rank;
pub mod sweep;
pub mod train;
