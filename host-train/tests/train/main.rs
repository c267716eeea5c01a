//! Training from end to end, on a made-up ferrite.

mod bands;
mod built_in;
mod datasheet;
mod ferrite;
mod guards;
mod recipes;
