use cahr_design::Unit::{self, *};
use cahr_design::{Field, Request};
use proptest::prelude::*;

const UNITS: [Unit; 11] =
    [Plain, Share, Hertz, Tesla, Celsius, Second, AmperePerMetre, Henry, SquareMetre, CubicMetre, Watt];

#[test]
fn spellings_give_the_same_bits() {
    let cases: [(Unit, f64, &[&str]); 9] = [
        (Hertz, 1e5, &["100000", "1e5", "100k", "100K", "100kHz", "100 khz", "0.1M", "0.1MHz", "0.1meg", "1E2k"]),
        (Tesla, 0.08, &["0.08", ".08T", "80m", "80mT", "+80000µT"]),
        (SquareMetre, 32.6e-6, &["32.6mm2", "32.6mm²", "32.6 mm^2", "0.326cm2", "32.6u", "32.6e-6m2"]),
        (CubicMetre, 1.76e-6, &["1.76cm3", "1760mm3", "1.76e-6"]),
        (Metre, 0.054, &["54mm", "5.4cm", "0.054", "54000um"]),
        (Celsius, -10.0, &["-10", "-10C", "-10°C"]),
        (Celsius, 0.0, &["273.15K"]),
        (Share, 0.3, &["0.3", "30%"]),
        (KelvinPerWatt, 40.0, &["40K/W", "40°C/W", "40c/w"]),
    ];
    for (unit, value, spellings) in cases {
        spellings.iter().for_each(|text| assert_eq!(unit.parse(text), Ok(value), "{text}"));
    }
}

#[test]
fn what_is_unclear_is_refused() {
    let others = [
        (Tesla, "80mV"),
        (Tesla, "80G"),
        (SquareMetre, "32mm"),
        (CubicMetre, "2cm2"),
        (Metre, "54m"),
        (CubicMetre, "1.76c"),
        (SquareMetre, "32.6m"),
    ];
    let hertz = ["", "k", "nan", "inf", "1e999", "1e", "1,5k", "1k5", "1.2.3", "5%"].map(|text| (Hertz, text));
    others.into_iter().chain(hertz).for_each(|(unit, text)| assert!(unit.parse(text).is_err(), "{text}"));
}

#[test]
fn ranges_include_both_ends() {
    let values = |text| {
        let mut request = Request::default();
        request.set(Field::Frequency, text).map(|()| request.numbers(Field::Frequency).to_vec())
    };
    assert_eq!(values("100k:300k:3"), Ok(vec![1e5, 2e5, 3e5]));
    assert_eq!(values("400k:100k:3:log"), Ok(vec![4e5, 2e5, 1e5]));
    assert_eq!(values("1k,5k"), Ok(vec![1e3, 5e3]));
    for text in ["1:2", "1:2:1", "1:2:2.5", "0:2:3:log", "1:2:1e12", "1,"] {
        assert!(values(text).is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn what_is_printed_reads_back(unit in prop::sample::select(&UNITS[..]), decades in -9.0..9.0_f64) {
        let value = 10_f64.powf(decades);
        prop_assert!((unit.parse(&unit.format(value)).unwrap() / value - 1.0).abs() < 5.1e-4);
    }

    #[test]
    fn any_text_is_finite_or_refused(
        unit in prop::sample::select(&UNITS[..]),
        text in "[-+0-9.eE]{0,14}[kµ°mCT²2 ]{0,3}",
    ) {
        prop_assert!(unit.parse(&text).map_or(true, f64::is_finite));
    }
}
