use crate::assert_close;
use cahr_design::converter::Mode::{self, Continuous, Discontinuous, Symmetric};
use cahr_design::{Bias, Circuit, Coil, Converter, Drive, Error, Topology, Topology::*};
use proptest::prelude::*;

const MU_0: f64 = 1.256_637e-6;

fn from_48_v(topology: Topology, output_v: Option<f64>, duty: Option<f64>) -> Converter {
    Converter { topology, input_v: 48.0, output_v, duty }
}

#[test]
fn converters_have_their_textbook_voltages() {
    let check = |converter: Converter, mode: Mode, levels: &[(f64, f64)]| {
        let pattern = converter.pattern().unwrap();
        assert_eq!((pattern.mode, pattern.levels.len()), (mode, levels.len()), "{pattern}");
        for (found, expected) in pattern.levels.iter().zip(levels) {
            assert_close(found.0, expected.0);
            assert_close(found.1, expected.1);
        }
    };
    check(from_48_v(Buck, Some(12.0), None), Continuous, &[(0.25, 36.0), (0.75, -12.0)]);
    check(from_48_v(Buck, Some(12.0), Some(0.25)), Continuous, &[(0.25, 36.0), (0.75, -12.0)]);
    check(from_48_v(Buck, Some(12.0), Some(0.2)), Discontinuous, &[(0.2, 36.0), (0.6, -12.0), (0.2, 0.0)]);
    check(from_48_v(Boost, Some(120.0), None), Continuous, &[(0.6, 48.0), (0.4, -72.0)]);
    check(from_48_v(Flyback, None, Some(0.4)), Continuous, &[(0.4, 48.0), (0.6, -32.0)]);
    check(from_48_v(Flyback, Some(96.0), Some(0.4)), Discontinuous, &[(0.4, 48.0), (0.2, -96.0), (0.4, 0.0)]);
    check(
        from_48_v(Forward { reset_ratio: 2.0 }, None, Some(0.6)),
        Discontinuous,
        &[(0.6, 48.0), (0.3, -96.0), (0.1, 0.0)],
    );
    check(from_48_v(FullBridge, None, None), Symmetric, &[(0.5, 48.0), (0.5, -48.0)]);
    check(from_48_v(FullBridge, None, Some(0.4)), Symmetric, &[(0.4, 48.0), (0.1, 0.0), (0.4, -48.0), (0.1, 0.0)]);
    let dab = from_48_v(DualActiveBridge { phase_shift_deg: -36.0 }, Some(40.0), None);
    check(dab, Symmetric, &[(0.1, 4.0), (0.4, 44.0), (0.1, -4.0), (0.4, -44.0)]);
}

#[test]
fn impossible_converters_are_refused() {
    for converter in [
        from_48_v(Buck, Some(60.0), None),
        from_48_v(Buck, Some(12.0), Some(0.4)),
        from_48_v(Buck, None, None),
        from_48_v(Boost, Some(12.0), None),
        from_48_v(Flyback, None, Some(1.0)),
        from_48_v(Forward { reset_ratio: 1.0 }, None, Some(0.6)),
        from_48_v(FullBridge, None, Some(0.8)),
        from_48_v(DualActiveBridge { phase_shift_deg: f64::NAN }, None, None),
    ] {
        assert!(matches!(converter.pattern(), Err(Error::Input(_))), "{converter:?}");
    }
}

#[test]
fn discontinuous_conduction_fixes_the_bias() {
    let coil = Coil { turns: 10.0, area_m2: 1e-4 };
    let bias = |converter| Drive::Converter { converter, frequency_hz: 1e5, coil }.inherent_bias();
    // A triangle of 192 mT that fills 0.6 of the period.
    let flyback = bias(from_48_v(Flyback, Some(96.0), Some(0.4))).unwrap();
    assert_close(flyback.field_a_per_m(Some(2000.0)).unwrap().0, 0.192 * 0.6 / 2.0 / (MU_0 * 2000.0));
    assert_eq!(flyback.field_a_per_m(None), Err(Error::NeedsPermeability));
    assert_eq!(bias(from_48_v(Flyback, Some(96.0), None)), Err(Error::NeedsCurrent));
    assert_eq!(bias(from_48_v(FullBridge, None, None)), Ok(Bias::ZERO));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_gap_and_its_inductance_factor_agree(gap_m in 0.0..2e-3, path_m in 0.01..0.3, relative in 500.0..1e4) {
        let bias = |circuit| Bias::Current { current_a: 2.0, turns: 15.0, circuit };
        let field = |circuit| bias(circuit).field_a_per_m(Some(relative)).unwrap().0;
        let factor = Circuit::InductanceFactor { henries: MU_0 * 1e-4 / (gap_m + path_m / relative), area_m2: 1e-4 };
        assert_close(field(Circuit::Lengths { path_m, gap_m }), field(factor));
    }

    #[test]
    fn volt_seconds_balance_over_a_whole_period(
        topology in prop::sample::select(&[Buck, Boost, Flyback, FullBridge, Forward { reset_ratio: 1.5 }][..]),
        output_v in prop::option::of(1.0..200.0),
        duty in prop::option::of(0.01..0.99),
    ) {
        if let Ok(pattern) = from_48_v(topology, output_v, duty).pattern() {
            assert_close(pattern.levels.iter().map(|level| level.0).sum(), 1.0);
            prop_assert!(pattern.levels.iter().map(|(share, volts)| share * volts).sum::<f64>().abs() < 1e-6);
        }
    }
}
