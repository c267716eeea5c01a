//! `*` and `?` in file names, which the shells of Windows leave to the program.

use std::path::{Path, PathBuf};

/// The files that these names stand for. A name that matches none stays, to be refused when it is opened.
pub fn expand(names: &[PathBuf]) -> Vec<PathBuf> {
    let matches = |name: &PathBuf| Some(matching(name)).filter(|found| !found.is_empty());
    names.iter().flat_map(|name| matches(name).unwrap_or_else(|| vec![name.clone()])).collect()
}

#[cfg(windows)]
fn matching(name: &Path) -> Vec<PathBuf> {
    // Windows allows neither wildcard in a name, but it does allow brackets.
    let pattern = name.to_str().filter(|name| name.contains(['*', '?'])).map(|name| name.replace('[', "[[]"));
    let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    pattern.and_then(|pattern| glob::glob_with(&pattern, options).ok()).into_iter().flatten().flatten().collect()
}

#[cfg(not(windows))]
fn matching(_: &Path) -> Vec<PathBuf> {
    Vec::new()
}
