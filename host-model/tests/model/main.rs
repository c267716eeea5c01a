//! Tests of cahr-model through its public interface.

mod batch;
mod evaluate;
