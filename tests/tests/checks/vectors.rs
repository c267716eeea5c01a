//! The committed vectors are current, and every back end reproduces them.

use crate::PATHS;
use cahr_core::{Backend, Workspace};
use cahr_tests::{generate, vectors};

#[test]
fn are_not_stale() {
    for (name, contents) in generate::files() {
        let committed = std::fs::read(format!("{}/{name}", generate::FOLDER)).unwrap();
        assert!(
            committed == contents,
            "{name} is stale: cargo run -p cahr-tests --no-default-features --example regenerate"
        );
    }
}

#[test]
fn replay_on_every_back_end() {
    assert!(!vectors::CASES.is_empty());
    for backend in Backend::available() {
        let mut workspace = Workspace::with_backend(backend);
        for (case, path) in vectors::CASES.iter().flat_map(|case| PATHS.map(|path| (case, path))) {
            let found = case.replay(&mut workspace, path, &mut [0.0; 1024]);
            assert_eq!(found, Some(case.expected(path)), "{}, {path:?}, {backend:?}", case.name);
        }
    }
}
