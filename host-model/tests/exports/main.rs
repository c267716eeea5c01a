//! The C99, SPICE and Steinmetz exports. Tests that need a C compiler or ngspice are ignored; `.ci/c99-and-spice` runs
//! them.

mod c99;
mod spice;
mod steinmetz;

use cahr_core::range::Interval;
use cahr_core::{Info, materials};
use cahr_model::{OwnedModel, export, store};
use fastrand::Rng;
use std::process::Command;

fn built_in() -> impl Iterator<Item = OwnedModel> {
    materials::ALL.iter().map(|material| store::built_in(material.name).unwrap())
}

/// N87 under another name, with a calibration in which every term counts.
fn calibrated(name: &str) -> OwnedModel {
    let model = store::built_in("N87").unwrap();
    let (mut table, mut random) = (*model.compact().unwrap().table(), Rng::with_seed(1));
    table.calibration.scatter = 0.05.into();
    table.calibration.coefficients.fill_with(|| (0.05 + 0.1 * random.f32()).into());
    let info = Info { name: name.try_into().unwrap(), ..model.info().clone() };
    store::assemble(&info, &table, &model.weights()).unwrap()
}

fn version_1() -> OwnedModel {
    store::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/vectors/version-1.cahr")).unwrap()
}

fn evenly(random: &mut Rng, span: Interval) -> f32 {
    span.min + span.width() * random.f32()
}

fn by_ratio(random: &mut Rng, span: Interval) -> f32 {
    span.min * (span.max / span.min).powf(random.f32())
}

/// The standard output of a command that must succeed.
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

const HOSTILE_NAME: &str = "µ */ int $; /*\n.end \\\r??/\u{202e}";

#[test]
fn a_name_stays_in_its_comment() {
    for write in [export::c99::header, export::spice::subcircuit] {
        let (text, plain) = (write(&calibrated(HOSTILE_NAME), None), write(&calibrated("int end"), None));
        let (text, plain) = (text.unwrap(), plain.unwrap());
        assert!(text.is_ascii() && text.lines().next().unwrap().contains("\"_ __ int __ ___.end ______\""));
        assert!(text.lines().skip(1).eq(plain.lines().skip(1)) && text.contains("cahr_int_end"));
        assert!(write(&calibrated("铁氧体"), None).unwrap().contains("cahr_ferrite"));
    }
}

#[test]
fn a_symbol_is_an_identifier() {
    for write in [export::c99::header, export::spice::subcircuit] {
        let text = write(&calibrated("N87"), Some("my_core")).unwrap();
        assert!(text.contains("my_core") && !text.contains("cahr_n87"));
        for symbol in ["", "3c90", "_a", "a b", "a;b", "a\n.end", "a$", &"a".repeat(43)] {
            assert!(write(&calibrated("N87"), Some(symbol)).is_err(), "{symbol}");
        }
    }
}

#[test]
fn a_version_1_file_needs_retraining() {
    for write in [export::c99::header, export::spice::subcircuit] {
        assert_eq!(write(&version_1(), None).unwrap_err().to_string(), cahr_core::Error::NeedsRetraining.to_string());
    }
}
