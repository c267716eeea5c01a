//! The `cahr` command, for the script that the wheel installs.

use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs a command line, which starts with the program's name, and gives its exit status.
#[pyfunction]
pub fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| cahr_cli::main(arguments))
}
