//! Whatever comes in, the answer is an error or usable cycles, and never a panic.

use cahr_core::Options;
use cahr_design::capture::{Capture, Error, Setup, Source, Span};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::formats::{exports, raw};
use crate::{FLUX, VOLTS, assert_refused, n87, read};

fn check(result: Result<Capture, Error>) {
    let Ok(capture) = result else { return };
    assert!(capture.report().frequency_hz > 0.0 && capture.report().peak_flux_t.is_finite());
    assert!(capture.representative().flux_t().iter().all(|value| value.is_finite()));
    assert!((0.0..=1.0).contains(&capture.report().idle_share));
    if let Ok(prediction) = capture.score(&n87(), 60.0, None, Options { extrapolate: true, ..Options::default() }) {
        assert!(prediction.losses().iter().all(|loss| loss.is_finite() && *loss >= 0.0), "{prediction:?}");
    }
}

fn setup() -> impl Strategy<Value = Setup> {
    let frequency_hz = select(vec![None, None, Some(1e5), Some(1e-300), Some(1e300)]);
    (select(vec![VOLTS.source, FLUX.source]), frequency_hz, select(vec![Span::Auto, Span::Last, Span::Whole]))
        .prop_map(|(source, frequency_hz, span)| Setup { source, frequency_hz, span, step: None })
}

fn files() -> impl Strategy<Value = (Vec<u8>, Option<&'static str>)> {
    let raws = [raw(false, "real", "Values"), raw(false, "real", "Binary"), raw(true, "fastaccess", "Binary")];
    let texts = exports().into_iter().map(|(_, text, column)| (text.into_bytes(), column));
    select(texts.chain(raws.map(|file| (file, Some("sw-x")))).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_files(
        (mut file, column) in files(),
        edits in prop::collection::vec((0..400usize, select(&b"09-.,;\n\t \"(e\0\xff"[..])), 0..6),
        cut: Option<Index>,
        setup in setup(),
    ) {
        edits.into_iter().for_each(|(at, byte)| file[at] = byte);
        file.truncate(cut.map_or(usize::MAX, |cut| cut.index(file.len())));
        check(read(file, column, &setup));
    }

    #[test]
    fn arbitrary_samples(
        samples in prop::collection::vec((select(vec![0.0, 1e-300, 1e-7, 1e-6, 1e-6, 1.0]), -9..9i8), 0..200),
        scale in select(vec![1e-320, 1.0, 1.0, 1e29]),
        timed: bool,
        setup in setup(),
    ) {
        let time_s: Vec<f64> = samples.iter().scan(0.0, |now, sample| { *now += sample.0; Some(*now) }).collect();
        let values: Vec<f64> = samples.iter().map(|sample| scale * f64::from(sample.1)).collect();
        check(Capture::from_samples(timed.then_some(&time_s), &values, &setup));
    }
}

#[test]
fn bad_arrays_and_settings_are_named() {
    assert_refused(Capture::from_samples(Some(&[0.0]), &[1.0, 2.0], &VOLTS), "1 times, but 2 values");
    assert_refused(Capture::from_samples(None, &[1.0, f64::NAN], &VOLTS), "sample 1: NaN");
    let no_turns = Setup::new(Source::Voltage { turns: 0.0, area_m2: 1e-4 });
    assert_refused(Capture::from_samples(None, &[1.0, 2.0], &no_turns), "turns must be above zero");
}
