use cahr_io::points::{self, PointRow};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{open, spellings};

const HEADER: &str = "frequency_hz,peak_flux_t,temperature_c,rise,fall,bias_a_per_m,loss_w_per_m3\n";
const SINE: PointRow = PointRow {
    line: 0,
    frequency_hz: 1e5,
    peak_flux_t: 0.05,
    temperature_c: 25.0,
    rise_fall: None,
    bias_a_per_m: None,
    loss_w_per_m3: None,
};

fn read(bytes: impl Into<Vec<u8>>) -> cahr_io::Result<Vec<PointRow>> {
    Ok(points::from_table(open(bytes)?)?.into_iter().map(|row| PointRow { line: 0, ..row }).collect())
}

#[test]
fn every_spelling_gives_the_same_points() {
    let full = PointRow { rise_fall: Some((0.3, 0.1)), bias_a_per_m: Some(-15.0), loss_w_per_m3: Some(8867.5), ..SINE };
    for (name, bytes) in spellings(&format!("{HEADER}100000,0.05,25,,,,\n1e5,0.05,25,0.3,0.1,-15,8867.5\n")) {
        assert_eq!(read(bytes), Ok(vec![SINE, full]), "{name}");
    }
}

#[test]
fn columns_are_found_by_name() {
    let text = "Note,Temperature (°C),PEAK_FLUX_T,Frequency [Hz]\n\"light load, cold\",25,0.05,100000\n";
    assert_eq!(read(text), Ok(vec![SINE]));
    assert_eq!(points::from_table(open(format!("Title\n\n{text}")).unwrap()).unwrap()[0].line, 4);
}

#[test]
fn unclear_tables_are_refused() {
    let short = "frequency_hz,peak_flux_t,temperature_c";
    for (text, cause) in [
        ("1e5,0.05,25\n".to_owned(), "found no header"),
        ("frequency_hz,peak_flux_mt,temperature_c\n1e5,50,25\n".into(), "line 1: the header has no column peak_flux_t"),
        (format!("{short},duty\n1e5,0.05,25,0.3\n"), "`duty` is not known; give it as rise and fall"),
        (format!("{short},Shape\n1e5,0.05,25,triangle\n"), "give it as rise and fall"),
        (format!("{short},bias\n1e5,0.05,25,30\n"), "give it as bias_a_per_m"),
        (format!("{short},rise,Rise\n"), "rise twice"),
        (format!("{short}\n"), "no rows"),
        (format!("{short}\n1e5,0.05,25\n1e5,0,05,25\n"), "line 3: the row has 4 cells"),
        (format!("{HEADER}1e5,0.05,25,0.3,,,\n"), "line 2: give both rise and fall"),
        (format!("{HEADER}1e5,,25,,,,\n"), "line 2: peak_flux_t is empty"),
    ] {
        let message = read(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_body_gives_points_or_an_error(body in "(([-0-9.e\" ]{0,3}[,;]){5,8}\n){0,3}") {
        match read(format!("{HEADER}{body}")) {
            Ok(rows) => prop_assert!((1..=3).contains(&rows.len())),
            Err(error) => prop_assert!(error.line.is_none_or(|line| line <= 4)),
        }
    }
}
