//! Models in the forms that other programs take.

pub mod onnx;
pub mod source;
