use cahr_io::points::{self, PointRow, Points, Selection};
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
    Ok(points::read_measured(open(bytes)?, &Selection::default())?
        .into_iter()
        .map(|row| PointRow { line: 0, ..row })
        .collect())
}

fn lines(text: String) -> Vec<u64> {
    Points::read(open(text).unwrap(), &Selection::default(), true).unwrap().rows().map(|(row, _)| row.line).collect()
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
    assert_eq!(lines(format!("Title\n\n{text}")), [4]);
}

#[test]
fn unclear_tables_are_refused() {
    let short = "frequency_hz,peak_flux_t,temperature_c";
    for (text, cause) in [
        ("1e5,0.05,25\n".to_owned(), "found no header"),
        ("f,B (V),T\n1e5,50,25\n".into(), "line 1: the header has no column peak_flux_t; not understood: `B (V)`"),
        (format!("{short},Idc\n1e5,0.05,25,3\n"), "line 1: the column `Idc` holds numbers"),
        (format!("{short},Idc\n1e5,0.05,25,3 A\n1e5,0.05,25,-\n1e5,0.05,25,n/a\n"), "`Idc` holds numbers"),
        (format!("{short},x\n{}1e5,0.05,25,3\n", "1e5,0.05,25,\n".repeat(300_000)), "`x` holds numbers"),
        (format!("{short},H_bias (A)\n1e5,0.05,25,3\n"), "`H_bias (A)` holds numbers"),
        (format!("{short},Loss (W)\n1e5,0.05,25,3\n"), "`Loss (W)` holds numbers"),
        (format!("{short},bias\n1e5,0.05,25,30\n"), "`bias` needs its unit, as in bias_a_per_m"),
        (format!("{short},D\n1e5,0.05,25,30\n"), "line 2: duty is 30, but must be from 0 to 1"),
        (format!("{short},rise,fall,D\n1e5,0.05,25,0.2,0.8,0.3\n"), "duty is 0.3, but rise is 0.2"),
        (format!("{short},Shape\n1e5,0.05,25,square\n"), "the shape `square` needs rise and fall"),
        (format!("{short},Shape,D\n1e5,0.05,25,sine,0.3\n"), "has no duty"),
        (format!("{short},rise,Rise\n"), "rise twice"),
        (format!("{short}\nkHz,T,C\n100,0.05,25\n"), "line 2: `kHz` is not the unit that the heading"),
        ("f,B,T\nkHz,V,C\n100,0.05,25\n".into(), "line 2: `V` is not a unit of `B`"),
        (format!("{short},material\n1e5,0.05,25,N87\n1e5,0.05,25,77\n"), "several materials: `N87`, `77`"),
        (format!("{short}\n"), "no rows"),
        (format!("{short}\n1e5,0.05,25\n1e5,0,05,25\n"), "line 3: the row has 4 cells"),
        (format!("{HEADER}1e5,0.05,25,0.3,,,\n"), "line 2: give both rise and fall"),
        (format!("{HEADER}1e5,,25,,,,\n"), "line 2: peak_flux_t is empty"),
    ] {
        let message = read(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn units_come_from_headings_or_from_a_row() {
    let full = PointRow { bias_a_per_m: Some(79.577_47), loss_w_per_m3: Some(2e4), ..SINE };
    for text in [
        "Frequency (kHz),Bpk [mT],Temperature (°C),H_bias (Oe),Pv (mW/cm³)\n100,50,25,1,20\n".as_bytes(),
        "f / MHz;Bm (T);T in K;H0;Pcv [kW/m^3]\n0,1;0,05;298,15;79,57747;20\n".as_bytes(),
        "fsw,B̂,Temp,DC bias,Core loss\n[kHz],(G),°F,A/cm,W/cm³\n100,500,77,0.7957747,0.02\n".as_bytes(),
        b"Frequency (K Hz),B (M T),T,Hdc,Pv (K W/M3)\n-,-,-,-,-\n100,50,25,79.57747,20\n",
        b"FrequencyHz,Bpp_mT,T (\xb0C),Hdc,Loss (W/m\xb3)\n1e5,100,25,79.57747,2e4\n",
        b"f (kHz)  B (mT)  T (C)  Hdc (A/m)  Pv (kW/m3)\n100 50 25 79.57747 20\n",
    ] {
        assert_eq!(read(text), Ok(vec![full]), "{}", text.escape_ascii());
    }
}

#[test]
fn a_duty_or_a_shape_makes_a_triangle() {
    for (columns, cells, rise_fall) in [
        ("D", "0.25", Some((0.25, 0.75))),
        ("Duty cycle (%)", "25", Some((0.25, 0.75))),
        ("duty", "25 %", Some((0.25, 0.75))),
        ("rise,fall,duty", ",,0.25", Some((0.25, 0.75))),
        ("Waveform", "Triangular", Some((0.5, 0.5))),
        ("shape,D", "sine,0.5", None),
    ] {
        assert_eq!(read(format!("f,B,T,{columns}\n1e5,0.05,25,{cells}\n")), Ok(vec![PointRow { rise_fall, ..SINE }]));
    }
}

#[test]
fn a_selection_leaves_out_columns_and_other_materials() {
    let text = ",material,f,B,T,gap (mm),who\n0,N87,1e5,0.05,25,1,Ann\n1,77,2e5,0.05,25,2,Bo\n";
    let rows = |ignore: &[&str], material: Option<&str>| {
        let selection =
            Selection { ignore: ignore.iter().map(|&name| name.into()).collect(), material: material.map(Into::into) };
        points::read_measured(open(text).unwrap(), &selection).map_err(|error| error.cause)
    };
    assert_eq!(rows(&["Gap"], Some("n87")), Ok(vec![PointRow { line: 2, ..SINE }]));
    assert_eq!(rows(&["6", "material"], None).unwrap().len(), 2);
    assert!(rows(&["gap"], Some("N49")).unwrap_err().contains("the table holds `N87`, `77`"));
}

#[test]
fn a_quoted_line_break_stays_in_its_cell() {
    // Enough rows to put a block's edge inside a note.
    let rows = "\"one, \"\"two\"\"\r\n\nthree\",1e5,0.05,25,\"a\nb\"\n".repeat(30_000);
    let lines_read = lines(format!("note,\"Frequency\n(Hz)\",B,T,comment\n{rows}"));
    assert!(lines_read.into_iter().eq((0..30_000).map(|row| 3 + 4 * row)));
    // Inches and ditto marks are not quotes.
    let stray = "f,B,T,note\n1e5,0.05,25,5\" lead\n1e5,0.05,25,\"\n1e5,0.05,25,\"\n1e5,0.05,25,\"x\"\n";
    assert_eq!(lines(stray.into()), [2, 3, 4, 5]);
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
