//! `cargo run -p cahr-c-header` rewrites `include/cahr.h`.

use std::path::{Path, PathBuf};

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn header() -> String {
    let config = cbindgen::Config::from_file(path("cbindgen.toml")).expect("valid settings");
    let sources = ["../api/src/lib.rs", "../../../core/src/error.rs", "../../../core/src/evidence.rs"];
    let builder = sources.map(path).into_iter().fold(cbindgen::Builder::new(), cbindgen::Builder::with_src);
    let mut text = Vec::new();
    builder.with_config(config).generate().expect("valid Rust").write(&mut text);
    String::from_utf8(text).expect("UTF-8")
}

fn main() -> std::io::Result<()> {
    std::fs::write(path("../include/cahr.h"), header())
}

#[test]
fn the_committed_header_is_fresh() {
    let committed = std::fs::read_to_string(path("../include/cahr.h")).unwrap();
    assert!(committed.lines().eq(header().lines()), "cahr.h is stale; run `cargo run -p cahr-c-header`");
}
