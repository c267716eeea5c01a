use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{open, spellings};

fn rows(bytes: impl Into<Vec<u8>>) -> cahr_io::Result<Vec<Vec<f32>>> {
    let mut table = open(bytes)?;
    table.first_row()?;
    let mut rows = Vec::new();
    loop {
        let runs = table.next_batch(|run: &mut Vec<Vec<f32>>, row| {
            let mut values = Vec::new();
            row.append_f32(&mut values)?;
            run.push(values);
            Ok(())
        })?;
        if runs.is_empty() {
            return Ok(rows);
        }
        rows.extend(runs.into_iter().flatten());
    }
}

#[test]
fn every_spelling_gives_the_same_numbers() {
    for (name, bytes) in spellings("a,b,c\n0.5,-1.25e-3,3\n1.125,2,-0.75\n") {
        assert_eq!(rows(bytes), Ok(vec![vec![0.5, -1.25e-3, 3.0], vec![1.125, 2.0, -0.75]]), "{name}");
    }
    assert_eq!(rows("1.5e-8;2,25\n".repeat(3)), Ok(vec![vec![1.5e-8, 2.25]; 3]));
    assert_eq!(rows("  0,5   1,25 \n 2\t -3,5\n"), Ok(vec![vec![0.5, 1.25], vec![2.0, -3.5]]));
}

#[test]
fn a_lone_comma_is_a_decimal_mark_unless_the_rows_are_counted() {
    assert_eq!(rows("3035,41\n5903,7\n12\n"), Ok(vec![vec![3035.41], vec![5903.7], vec![12.0]]));
    assert_eq!(rows("0,48\n1,48\n2,12\n"), Ok(vec![vec![0.0, 48.0], vec![1.0, 48.0], vec![2.0, 12.0]]));
}

#[test]
fn thousands_are_read_only_where_they_are_certain() {
    assert_eq!(rows("\"50,030\",0.5\n\"1,200.5\",0.25\n"), Ok(vec![vec![50030.0, 0.5], vec![1200.5, 0.25]]));
    assert_eq!(rows("1.200,5;0,5\n"), Ok(vec![vec![1200.5, 0.5]]));
    for text in ["50,030\n63,010\n", "1\t50,030\n", "0,5;50.030\n"] {
        assert!(rows(text).unwrap_err().to_string().contains("decimals or thousands"), "{text}");
    }
}

#[test]
fn faults_name_the_line_and_the_cause() {
    for (text, message) in [
        ("a,b\n1.5,2\n\n3,x\n", "t.csv, line 4: `x` in column 2 is not a number"),
        ("1.5,nan\n", "t.csv, line 1: `nan` in column 2 is not a finite number"),
        ("#DIV/0!\n1.5\n", "t.csv, line 1: `#DIV/0!` in column 1 is not a number"),
        ("1.5,1e99\n", "t.csv, line 1: `1e99` in column 2 is too large"),
        ("1.5,,2\n", "t.csv, line 1: column 2 is empty"),
        ("1,5;2,5\n0.25;1,5\n", "t.csv, line 2: `0.25` in column 1 has a decimal point, in a file of decimal commas"),
        ("\n,,\n", "t.csv: the file is empty"),
        ("\x7fELF\0\0", "t.csv: this is not a text file; save it as CSV, in UTF-8"),
    ] {
        assert_eq!(rows(text).unwrap_err().to_string(), message);
    }
}

#[test]
fn lines_are_counted_across_blocks() {
    // Seven bytes to a line put a block's edge at every place in it, between CR and LF too.
    let good = "1.5,2\r\n".repeat(300_000);
    assert_eq!(rows(format!("{good}3,oops\r\n{good}4,later\r\n")).unwrap_err().line, Some(300_001));
}

#[test]
fn an_endless_line_is_refused() {
    let table = cahr_io::table::Table::from_reader("t.csv".as_ref(), std::io::repeat(b'1'));
    assert!(table.err().unwrap().cause.contains("longer than the limit"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn numbers_round_through_f64(values in prop::collection::vec(-1e6..1e6f64, 2..20)) {
        let line = values.iter().map(|value| format!("{value:e}")).collect::<Vec<_>>().join(",");
        let expected: Vec<f32> = values.iter().map(|&value| value as f32).collect();
        prop_assert_eq!(rows(line.replace(',', ";").replace('.', ",")), Ok(vec![expected.clone()]));
        prop_assert_eq!(rows(line), Ok(vec![expected]));
    }

    #[test]
    fn any_input_gives_finite_numbers_or_an_error(
        bytes in prop_oneof![any::<Vec<u8>>(), "[-0-9.,;eE\"\t\r\n (naif−]{0,200}".prop_map(String::into_bytes)]
    ) {
        prop_assert!(rows(bytes).unwrap_or_default().iter().flatten().all(|value| value.is_finite()));
    }
}

#[test]
fn a_halfway_case_rounds_twice_as_numpy_does() {
    let text = "1.0000000596046447753906251";
    assert_ne!(text.parse::<f32>().unwrap(), 1.0);
    assert_eq!(rows(text), Ok(vec![vec![1.0]]));
}
