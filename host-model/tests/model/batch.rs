use cahr_core::{OperatingPoint, Options, Shape};
use cahr_io::points::Selection;
use cahr_model::batch::{Job, Rows, Tally, predict_row, predict_to_files};
use cahr_model::{Result, store};
use std::f32::consts::TAU;
use std::fs;
use std::path::Path;

fn run(source: Rows, folder: &Path) -> Result<Tally> {
    let [loss, field, table] = ["loss.txt", "h.csv", "table.csv"].map(|name| folder.join(name));
    let job = Job {
        source,
        options: Options::default(),
        bias_a_per_m: 0.0,
        loss_out: Some(&loss),
        field_out: Some(&field),
        table_out: Some(&table),
    };
    predict_to_files(&store::built_in("N87").unwrap(), job)
}

fn numbers(file: impl AsRef<Path>) -> Vec<Vec<f32>> {
    let text = fs::read_to_string(file).unwrap();
    text.lines().map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

fn sine(row: usize) -> Vec<f32> {
    (0..64).map(|sample| (0.05 + 0.01 * row as f32) * (TAU * sample as f32 / 64.0).sin()).collect()
}

fn write_folder(folder: &Path, temperatures: &str) {
    let line = |row| sine(row).iter().map(f32::to_string).collect::<Vec<_>>().join(",") + "\n";
    fs::write(folder.join("B_Field.csv"), (0..5).map(line).collect::<String>()).unwrap();
    fs::write(folder.join("Frequency.csv"), "100000\n".repeat(5)).unwrap();
    fs::write(folder.join("Temperature.csv"), temperatures).unwrap();
}

#[test]
fn a_folder_gives_single_calls_bits_with_refused_rows_in_place() {
    let directory = tempfile::tempdir().unwrap();
    let folder = directory.path();
    write_folder(folder, "25\n150\n25\n160\n298\n");
    let tally = run(Rows::Folder(folder), folder).unwrap();
    assert_eq!((tally.rows, tally.refused, tally.refusals.len()), (5, 3, 2));
    assert!(tally.to_string().contains("row 2 and 1 more like it: temperature is 150 °C"), "{tally}");

    let (losses, fields) = (numbers(folder.join("loss.txt")), numbers(folder.join("h.csv")));
    assert_eq!(fs::read_to_string(folder.join("loss.txt")).unwrap().lines().nth(1), Some("nan"));
    assert!(fields[3].len() == 64 && fields[3].iter().all(|h| h.is_nan()));
    for row in [0, 2] {
        let (model, point, mut field) = (store::built_in("N87").unwrap(), OperatingPoint::new(1e5, 25.0), [0.0; 64]);
        let single = predict_row(&model, sine(row).as_slice(), point, Options::default(), &mut field).unwrap();
        assert_eq!((losses[row][0], fields[row].as_slice()), (single.loss_w_per_m3, field.as_slice()));
    }
}

#[test]
fn a_failed_run_leaves_the_old_files() {
    let directory = tempfile::tempdir().unwrap();
    let folder = directory.path();
    write_folder(folder, "25\n25\n25\n");
    fs::write(folder.join("loss.txt"), "old").unwrap();
    assert!(run(Rows::Folder(folder), folder).unwrap_err().to_string().contains("ends after 3 rows"));
    assert_eq!(fs::read_to_string(folder.join("loss.txt")).unwrap(), "old");
    assert!(!folder.join("h.csv").exists());
}

#[test]
fn a_table_keeps_its_order_across_chunks() {
    let directory = tempfile::tempdir().unwrap();
    let table = directory.path().join("points.csv");
    let rows: String = (0..600).map(|row| format!("{},0.1,25,0.3,0.7\n", 100_000 + 100 * row)).collect();
    fs::write(&table, format!("frequency_hz,peak_flux_t,temperature_c,rise,fall\n{rows}100,0.1,25,,\n")).unwrap();
    let tally = run(Rows::Points(&table, &Selection::default()), directory.path()).unwrap();
    assert_eq!((tally.rows, tally.refusals[0].first.as_str()), (601, "line 602"));
    let (model, shape) = (store::built_in("N87").unwrap(), Shape::from_ramps(0.1, Some((0.3, 0.7))));
    let last = predict_row(&model, &shape, OperatingPoint::new(159_900.0, 25.0), Options::default(), &mut []);
    assert_eq!(numbers(directory.path().join("loss.txt"))[599], [last.unwrap().loss_w_per_m3]);
}

/// The cells of the written table under `heading`. Only its last column may hold commas.
fn column(folder: &Path, heading: &str) -> Vec<String> {
    let text = fs::read_to_string(folder.join("table.csv")).unwrap();
    let header: Vec<&str> = text.lines().next().unwrap().split(',').collect();
    let place = header.iter().position(|name| *name == heading).unwrap();
    text.lines().skip(1).map(|line| line.splitn(header.len(), ',').nth(place).unwrap().to_owned()).collect()
}

#[test]
fn a_table_of_answers_has_inputs_notes_and_refusals() {
    let directory = tempfile::tempdir().unwrap();
    let (folder, table) = (directory.path(), directory.path().join("points.csv"));
    let rows = "note;f (kHz);B (mT);T;D;Pv (kW/m3);gap\n=1+2;100;100;25;0,25;150;-0,5\nhot;100;100;900;;;1\n";
    fs::write(&table, rows).unwrap();
    run(Rows::Points(&table, &Selection { ignore: vec!["gap".into()], material: None }), folder).unwrap();
    for (heading, cells) in [
        ("note", ["\"'=1+2\"", "hot"]),
        ("gap", ["-0.5", "1"]),
        ("frequency_hz", ["100000.0"; 2]),
        ("peak_flux_t", ["0.1"; 2]),
        ("fall", ["0.75", ""]),
        ("measured_loss_w_per_m3", ["150000.0", ""]),
        ("evidence", ["measured", ""]),
    ] {
        assert_eq!(column(folder, heading), cells, "{heading}");
    }
    let first = |heading| column(folder, heading)[0].parse::<f32>().unwrap();
    assert_eq!(first("loss_w_per_m3"), numbers(folder.join("loss.txt"))[0][0]);
    assert!(
        ["loss_low_w_per_m3", "fit_low_w_per_m3", "loss_w_per_m3", "fit_high_w_per_m3", "loss_high_w_per_m3"]
            .map(first)
            .is_sorted()
    );
    assert_eq!(column(folder, "loss_w_per_m3")[1], "");
    assert!(column(folder, "refusal")[1].contains("is 900 °C"));
}

#[test]
fn a_folders_own_bias_reaches_predictions_and_data_sets() {
    let directory = tempfile::tempdir().unwrap();
    let folder = directory.path();
    write_folder(folder, &"25\n".repeat(5));
    fs::write(folder.join("H_Bias.csv"), "0\n0\n15\n0\n0\n").unwrap();
    fs::write(folder.join("Volumetric_Loss.csv"), "1e4\n".repeat(5)).unwrap();
    run(Rows::Folder(folder), folder).unwrap();
    assert_eq!(column(folder, "bias_a_per_m")[2], "15.0");
    assert_eq!(column(folder, "peak_flux_t")[0], "0.05");
    assert_eq!(cahr_model::Dataset::read([folder]).unwrap().rows[2].point.bias_a_per_m, 15.0);
}
