use crate::{assert_close, request};
use cahr_design::converter::{self, Mode, Operation, Pattern};
use cahr_design::{Design, Drive, Error, Result};
use proptest::prelude::*;

fn operation(options: &str) -> Result<Operation> {
    let design = Design::new(&request(&format!(
        "--material N87 --turns 10 --area 100mm2 --temperature 60 --converter {options}"
    )))?;
    let Drive::Converter { operation, .. } = design.case.drive else { unreachable!() };
    Ok(operation)
}

fn from_48_v(options: &str) -> Result<Pattern> {
    Ok(operation(&format!("{options} --vin 48 --frequency 100k"))?.largest().clone())
}

#[track_caller]
fn check(options: &str, levels: &[(f64, f64)]) -> Mode {
    let pattern = from_48_v(options).unwrap();
    assert_eq!(pattern.segments.len(), levels.len(), "{pattern}");
    for (found, expected) in pattern.segments.iter().zip(levels) {
        assert_close(f64::from(found.duration_s) * 1e5, expected.0);
        assert_close(found.volts.into(), expected.1);
    }
    pattern.mode
}

#[test]
fn converters_have_their_textbook_voltages() {
    check("buck --vout 12 --bias 0", &[(0.25, 36.0), (0.75, -12.0)]);
    check("buck --vout 12 --duty 0.25 --bias 0", &[(0.25, 36.0), (0.75, -12.0)]);
    check("buck --vout 12 --duty 0.2", &[(0.2, 36.0), (0.6, -12.0), (0.2, 0.0)]);
    check("boost --vout 120 --bias 0", &[(0.6, 48.0), (0.4, -72.0)]);
    check("flyback --duty 0.4 --bias 0", &[(0.4, 48.0), (0.6, -32.0)]);
    check("flyback --vout 48 --secondary-turns 5 --duty 0.4", &[(0.4, 48.0), (0.2, -96.0), (0.4, 0.0)]);
    check("qr-flyback --vout 48 --turns-ratio 3", &[(0.75, 48.0), (0.25, -144.0)]);
    check("forward --reset-turns 5 --duty 0.6", &[(0.6, 48.0), (0.3, -96.0), (0.1, 0.0)]);
    check("two-switch-forward --vout 6 --turns-ratio 2", &[(0.25, 48.0), (0.25, -48.0), (0.5, 0.0)]);
    assert_eq!(check("active-clamp-forward --duty 0.6", &[(0.6, 48.0), (0.4, -72.0)]), Mode::Symmetric);
    check("full-bridge", &[(0.5, 48.0), (0.5, -48.0)]);
    check("push-pull --duty 0.4", &[(0.4, 48.0), (0.1, 0.0), (0.4, -48.0), (0.1, 0.0)]);
    check("half-bridge --vout 9.6 --turns-ratio 2", &[(0.4, 24.0), (0.1, 0.0), (0.4, -24.0), (0.1, 0.0)]);
}

#[test]
fn a_negative_phase_shift_reverses_the_levels() {
    let output = "--vout 40 --turns-ratio 1 --phase-shift";
    check(&format!("dab {output} 36"), &[(0.1, 4.0), (0.4, 44.0), (0.1, -4.0), (0.4, -44.0)]);
    check(&format!("dab {output} -36"), &[(0.4, 44.0), (0.1, 4.0), (0.4, -44.0), (0.1, -4.0)]);
    check(&format!("dab-inductor {output} -36"), &[(0.4, 8.0), (0.1, 88.0), (0.4, -8.0), (0.1, -88.0)]);
}

#[test]
fn a_light_load_stops_a_diode_but_not_a_switch() {
    // The ripple is 9 A, so conduction is continuous from 4.5 A. A quarter of that halves the on time.
    let buck = "buck --vout 12 --inductance 10uH";
    for light in ["--dc-current 1.125", "--load 1.125", "--power 13.5"] {
        assert_eq!(
            check(&format!("{buck} {light}"), &[(0.125, 36.0), (0.375, -12.0), (0.5, 0.0)]),
            Mode::Discontinuous
        );
        check(&format!("{buck} {light} --synchronous"), &[(0.25, 36.0), (0.75, -12.0)]);
    }
    assert_eq!(check(&format!("{buck} --load 4.6"), &[(0.25, 36.0), (0.75, -12.0)]), Mode::Continuous(Some(46.0)));
    // At a fixed duty the output rises instead, here to the 12 V of the first case.
    check("buck --duty 0.125 --inductance 10uH --load 1.125", &[(0.125, 36.0), (0.375, -12.0), (0.5, 0.0)]);
    // ½·L·I²·f, with I = 48 V · 2 µs / 100 µH.
    let flyback = "flyback --vout 12 --turns-ratio 4 --inductance 100uH --power 4.608";
    check(flyback, &[(0.2, 48.0), (0.2, -48.0), (0.6, 0.0)]);
}

#[test]
fn impossible_converters_are_refused() {
    for options in [
        "buck --vout 60",
        "buck --vout 12 --duty 0.4",
        "boost --vout 12",
        "boost --duty 0.5 --inductance 10uH --load 1uA",
        "flyback --duty 1",
        "forward --duty 0.6",
        "two-switch-forward --vout 30 --turns-ratio 1",
        "full-bridge --duty 0.8",
        "dab --phase-shift 180",
        "pfc-ccm --vout 60 --power 10 --inductance 1mH",
        "qr-flyback --vout 12 --turns-ratio 4 --inductance 1mH --capacitance 100nF",
    ] {
        assert!(matches!(from_48_v(options), Err(Error::Input(Some(_), _))), "{options}");
    }
    assert_eq!(from_48_v("buck --vout 12"), Err(Error::NeedsCurrent));
}

const TANK: &str = "--vin 400 --resonant-inductance 60uH --capacitance 27nF --turns-ratio 16";

#[test]
fn an_llc_at_resonance_has_a_gain_of_one() {
    let found = operation(&format!("llc {TANK} --magnetising-inductance 300uH --vout 12.5 --load 25")).unwrap();
    assert_close(found.largest().frequency_hz, 1.0 / (std::f64::consts::TAU * (60e-6_f64 * 27e-9).sqrt()));
    found.largest().segments.iter().for_each(|segment| assert_close(segment.volts.abs().into(), 200.0));
    assert!(operation(&format!("llc {TANK} --magnetising-inductance 300uH --vout 20 --load 250")).is_err());
}

fn assert_balanced(pattern: &Pattern) {
    let segments = || pattern.segments.iter().map(|at| (f64::from(at.duration_s), f64::from(at.volts)));
    assert_close(segments().map(|at| at.0).sum::<f64>() * pattern.frequency_hz, 1.0);
    let (net, both_ways) = segments().fold((0.0, 0.0), |sums, (s, v)| (sums.0 + s * v, sums.1 + s * v.abs()));
    assert!(net.abs() <= 1e-5 * both_ways, "{pattern:?}");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn volt_seconds_balance_over_a_whole_period(
        name in prop::sample::select(converter::ALL.iter().map(|converter| converter.name).collect::<Vec<_>>()),
        output_v in 1.0..200.0,
        duty in 0.01..0.99,
        watts in 0.1..300.0,
    ) {
        let (output, ratio) = (format!("--vout {output_v}"), "--turns-ratio 2");
        for options in [
            format!("--duty {duty} --bias 0"),
            format!("{output} --power {watts} --inductance 30uH"),
            format!("{output} --power {watts} --inductance 30uH {ratio}"),
            format!("{output} {ratio} --phase-shift {}", duty * 300.0 - 150.0),
        ] {
            from_48_v(&format!("{name} {options}")).iter().for_each(assert_balanced);
        }
    }

    #[test]
    fn a_valley_is_found_whether_or_not_the_drain_reaches_zero(input_v in 60.0..400.0, watts in 5.0..100.0, valley in 1..5) {
        let circuit = "--vout 20 --turns-ratio 6 --inductance 400uH --capacitance 150pF";
        assert_balanced(operation(&format!("qr-flyback {circuit} --vin {input_v} --power {watts} --valley {valley}")).unwrap().largest());
    }

    #[test]
    fn an_llc_settles_from_light_to_full_load(khz in 70.0..300.0, amps in 0.2..20.0, henries in 180e-6..500e-6) {
        let found = operation(&format!("llc-inductor {TANK} --magnetising-inductance {henries} --frequency {khz}k --load {amps}"));
        assert_balanced(found.unwrap().largest());
    }
}
