use std::fs;

use cahr_io::magnet::{self, Contents, Measurements, Reader};
use tempfile::TempDir;

use crate::spellings;

const FLUX: &str = "0.1,-0.2,0.3,-0.25\n0.4,-0.5,0.6,-0.75\n0.7,-0.8,0.9,-0.125\n";
const TEXTS: [&str; 5] = [FLUX, "1,-2.5\n3,-4\n5,-6\n", "5e4\n63010\n1e5\n", "25\n50\n90\n", "10.5\n20.25\n30\n"];
const NAMES: [&str; 5] = ["B_Field.csv", "H_Field.csv", "Frequency.csv", "Temperature.csv", "Volumetric_Loss.csv"];

fn folder(names: [&str; 5]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in names.iter().zip(TEXTS) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn read_with(name: &str, bytes: impl AsRef<[u8]>) -> cahr_io::Result<Measurements> {
    let folder = folder(NAMES);
    fs::write(folder.path().join(name), bytes).unwrap();
    magnet::read(&folder)
}

#[test]
fn each_published_name_is_read() {
    let expected = magnet::read(folder(NAMES)).unwrap();
    assert_eq!(expected.flux_row(1), [0.4, -0.5, 0.6, -0.75]);
    assert_eq!(expected.field_row(2), Some(&[5.0, -6.0][..]));
    assert_eq!(expected.frequency_hz, [5e4, 63010.0, 1e5]);
    assert_eq!(expected.temperature_c, [25.0, 50.0, 90.0]);
    assert_eq!(expected.loss_w_per_m3, Some(vec![10.5, 20.25, 30.0]));
    for names in [
        [
            "B_waveform[T].csv",
            "H_waveform[Am-1].csv",
            "Frequency[Hz].csv",
            "Temperature[C].csv",
            "Volumetric_losses[Wm-3].csv",
        ],
        ["b_waveform.CSV", "H_waveform.csv", "frequency.csv", "TEMPERATURE.csv", "Volumetric_losses.csv"],
    ] {
        assert_eq!(magnet::read(folder(names)).as_ref(), Ok(&expected));
    }
}

#[test]
fn every_spelling_of_every_file_gives_the_same_rows() {
    let expected = magnet::read(folder(NAMES));
    for (file, text) in NAMES.iter().zip(TEXTS) {
        for (name, bytes) in spellings(text) {
            assert_eq!(read_with(file, bytes), expected, "{file}: {name}");
        }
    }
}

#[test]
fn chunks_add_up_to_the_folder_and_skip_what_is_not_wanted() {
    let folder = folder(NAMES);
    fs::write(folder.path().join("H_Field.csv"), "broken").unwrap();
    let mut reader = Reader::open(&folder, Contents::WithLoss).unwrap();
    let first = reader.next_chunk(2).unwrap().unwrap();
    assert_eq!((first.len(), first.field_a_per_m), (2, None));
    let second = reader.next_chunk(2).unwrap().unwrap();
    assert_eq!((second.flux_t, second.loss_w_per_m3), (vec![0.7, -0.8, 0.9, -0.125], Some(vec![30.0])));
    assert_eq!(reader.next_chunk(2), Ok(None));
    assert!(!Reader::open(&folder, Contents::Inputs).unwrap().has_loss());
}

#[test]
fn faults_name_the_file_and_the_line() {
    for (file, text, message) in [
        ("Frequency.csv", "5e4\n6e4\n", "Frequency.csv, line 2: the file ends after 2 rows"),
        ("Temperature.csv", "25\n25\n25\n25\n", "B_Field.csv, line 3: the file ends after 3 rows"),
        ("Temperature.csv", "25\n25\t26\n25\n", "Temperature.csv, line 2: the row has 2 values"),
        ("B_Field.csv", &FLUX.replace("0.6", "inf"), "B_Field.csv, line 2: `inf` in column 3"),
        ("B_Field.csv", &FLUX.replace("0.1,", "NaN,"), "B_Field.csv, line 1: `NaN` in column 1"),
        ("B_Field.csv", &FLUX.replace(",-0.125", ""), "B_Field.csv, line 3: the row has 3 values"),
        ("B_Field.csv", &format!("0,1,2,3\n{FLUX}"), "line 1: the rows or columns are numbered"),
        ("B_waveform.csv", FLUX, "names the same quantity"),
    ] {
        let error = read_with(file, text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(magnet::read(TempDir::new().unwrap()).unwrap_err().cause.contains("no B_Field.csv"));
}

#[test]
fn what_is_written_is_read_back() {
    let (rows, out) = (magnet::read(folder(NAMES)).unwrap(), TempDir::new().unwrap());
    let biased = Measurements { bias_a_per_m: Some(vec![0.0, -15.5, 30.0]), ..rows.clone() };
    magnet::write(&out.path().join("new"), &biased).unwrap();
    assert_eq!(magnet::read(out.path().join("new")).as_ref(), Ok(&biased));
    // The old biases would be read with the new rows.
    assert!(magnet::write(&out.path().join("new"), &rows).unwrap_err().path.ends_with("H_Bias.csv"));
}

#[test]
fn a_huge_folder_is_refused_before_it_is_read() {
    let error = read_with("Frequency.csv", "1e5\n".repeat(magnet::MAX_MEASURED_ROWS + 1)).unwrap_err();
    assert!(error.cause.contains("limit of 250000 rows"), "{error}");
}
