//! Models in the forms that other programs take.

pub mod c99;
pub mod onnx;
pub mod source;
pub mod spice;
pub mod steinmetz;
mod subject;
