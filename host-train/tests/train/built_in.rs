//! The shipped models are those that the manifest records, and each has its pinned loss.

use cahr_core::{OperatingPoint, Shape, materials};
use sha2::{Digest, Sha256};
use std::path::Path;

fn read(file: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(file)).unwrap()
}

fn manifest() -> String {
    String::from_utf8(read("core/models/manifest.txt")).unwrap()
}

#[test]
fn the_files_are_those_of_the_last_rebuild() {
    let manifest = manifest();
    let files = manifest
        .lines()
        .filter_map(|line| line.split_once("  "))
        .filter(|(_, file)| file.ends_with(".cahr") || file.ends_with(".bin"));
    let checked =
        files.inspect(|(hash, file)| assert_eq!(format!("{:x}", Sha256::digest(read(file))), *hash, "{file}"));
    assert_eq!(checked.count(), materials::ALL.len() + 1);
}

/// The files alone do not show a change in the code that reads them.
#[test]
fn each_gives_the_loss_that_it_gave_then() {
    let manifest = manifest();
    for material in materials::ALL {
        let model = material.load().unwrap().into_storage();
        let found = crate::ferrite::predict(
            &model,
            Shape::Triangle { peak_t: 0.05, duty: 0.3 },
            OperatingPoint::new(200e3, 80.0),
        );
        let line = format!("{} W/m3 in {}", found.loss_w_per_m3, material.name);
        assert!(manifest.lines().any(|pinned| pinned == line), "{line}");
    }
}
