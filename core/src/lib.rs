//! Ferrite core-loss prediction without an allocator.
#![no_std]
