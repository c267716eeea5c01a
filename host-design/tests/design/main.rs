//! Units, converters, bias, the thermal balance, sweeps and plots.

mod circuits;
#[cfg(feature = "plot")]
mod plots;
mod thermal;
mod units;

#[track_caller]
fn assert_close(value: f64, expected: f64) {
    assert!((value - expected).abs() <= 1e-4 * expected.abs(), "{value} is not {expected}");
}

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
