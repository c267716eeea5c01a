//! Tests of cahr-train through its public interface.

mod batch;
mod evaluate;
mod training;
