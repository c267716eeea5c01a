//! The crates' errors as Python's: `OSError` where the system refused, and otherwise `ValueError`.

use cahr_design::capture;
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;
use std::io;

pub fn invalid(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

fn of_kind(kind: Option<io::ErrorKind>, cause: impl ToString) -> PyErr {
    match kind {
        Some(kind) => io::Error::new(kind, cause.to_string()).into(),
        None => invalid(cause),
    }
}

pub fn from_model(error: cahr_model::Error) -> PyErr {
    match &error {
        cahr_model::Error::File(cause) => of_kind(cause.io_kind, &error),
        cahr_model::Error::Open { cause, .. } => of_kind(Some(cause.kind()), &error),
        _ => invalid(error),
    }
}

pub fn from_capture(error: capture::Error) -> PyErr {
    match error {
        capture::Error::File(cause) => of_kind(cause.io_kind, cause),
        other => invalid(other),
    }
}

/// The message of a refusal, with what a Python caller can do about it.
pub fn explain(error: &cahr_design::Error) -> String {
    use cahr_design::Error::{Model, NeedsCurrent};
    match error {
        Model(cahr_core::Error::NoBiasData { .. }) => {
            let names = cahr_design::bias::materials_with_data().join(", ");
            format!("{error}; bias=0 gives the unbiased loss, and these materials have bias data: {names}")
        }
        Model(cahr_core::Error::OutOfRange(_)) => {
            format!("{error}; out_of_range=\"nan\" or \"extrapolate\" carries on instead")
        }
        NeedsCurrent => format!("{error}; give bias=cahr.Current(...), or bias=0 for the unbiased loss"),
        _ => error.to_string(),
    }
}
