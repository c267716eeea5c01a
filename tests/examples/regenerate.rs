//! Rewrites the committed vectors from the reference.

use cahr_tests::generate::{FOLDER, files};

fn main() -> std::io::Result<()> {
    files().into_iter().try_for_each(|(name, contents)| std::fs::write(format!("{FOLDER}/{name}"), contents))
}
