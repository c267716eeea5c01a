//! The crates' errors as Python's: `OSError` where the system refused, and otherwise `ValueError`.

use cahr_design::{Error, Field};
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

pub fn from_design(error: Error) -> PyErr {
    match error {
        Error::File(cause) => of_kind(cause.io_kind, cause),
        other => invalid(explain(&other)),
    }
}

/// The message of a refusal, with what a Python caller can do about it.
pub fn explain(error: &Error) -> String {
    let advice = match error {
        Error::Model(cahr_core::Error::OutOfRange(_)) => {
            Some("out_of_range=\"nan\" or \"extrapolate\" carries on instead")
        }
        _ => error.advice(),
    };
    with_keywords(&advice.map_or_else(|| error.to_string(), |advice| format!("{error}. {advice}")))
}

/// Spells each option in a message as its keyword: `--dc-current` as `dc_current=`.
pub fn with_keywords(message: &str) -> String {
    let mut parts = message.split("--");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let (option, rest) =
            part.split_at(part.find(|c: char| !c.is_ascii_lowercase() && c != '-').unwrap_or(part.len()));
        match Field::from_key(&option.replace('-', "_")) {
            Some(field) => format!("{text}{}={}", field.key(), rest.strip_prefix(" 0").map_or(rest, |_| &rest[1..])),
            None => format!("{text}--{part}"),
        }
    })
}
