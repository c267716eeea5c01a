//! Requests, units, converters, the thermal balance and plots.

mod converters;
mod elements;
mod everyday;
#[cfg(feature = "plot")]
mod plots;
mod requests;
mod saturation;
mod thermal;
mod units;

/// A request from options as on the command line. A later one replaces an earlier.
#[track_caller]
fn request(options: &str) -> cahr_design::Request {
    let mut request = cahr_design::Request::default();
    for option in options.split("--").skip(1).map(str::trim) {
        let (key, value) =
            option.split_once(' ').map_or((option, true.into()), |(key, text)| (key, cahr_design::Value::from(text)));
        request.set_key(&key.replace('-', "_"), value).unwrap();
    }
    request
}

#[track_caller]
fn assert_close(value: f64, expected: f64) {
    assert!((value - expected).abs() <= 1e-4 * expected.abs(), "{value} is not {expected}");
}

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
