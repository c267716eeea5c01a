//! Cargo wants a target. The work of this package is in `build.rs`, and the library's code is in `api`.

#![no_std]
