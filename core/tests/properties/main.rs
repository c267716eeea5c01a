//! Seeded properties of the parts of `cahr-core` that need no model. Those that do are in the `cahr-tests` crate.

mod waveform;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
