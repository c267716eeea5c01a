//! A model for other programs, and a model moved to the user's core.

use crate::reply::Reply;
use cahr_design::{Error, Request, Result};
use cahr_io::points::{self, Selection};
use cahr_io::table::Table;
use cahr_model::export::{c99, onnx, source, spice, steinmetz};
use cahr_model::{Dataset, OwnedModel};
use serde::Serialize;
use std::path::Path;

/// What pasted points are called in messages.
const PASTED: &str = "the points";

/// A value of `cahr export --format`.
#[derive(Serialize)]
pub struct Format {
    name: &'static str,
    title: &'static str,
    extension: &'static str,
    #[serde(skip)]
    write: Write,
}

type Write = fn(&OwnedModel) -> cahr_model::Result<Vec<u8>>;

const fn format(name: &'static str, title: &'static str, extension: &'static str, write: Write) -> Format {
    Format { name, title, extension, write }
}

pub const FORMATS: &[Format] = &[
    format("spice", "SPICE subcircuit", "lib", |model| Ok(spice::subcircuit(model, None)?.into())),
    format("steinmetz", "Steinmetz coefficients", "txt", |model| {
        Ok(steinmetz::fit(model, Default::default())?.to_string().into())
    }),
    format("c99", "C99 header that needs no library", "h", |model| Ok(c99::header(model, None)?.into())),
    format("postcard", "Model file", "cahr", |model| Ok(model.as_bytes().into())),
    format("c", "Array for the C library", "h", |model| Ok(source::c(model, None)?.into())),
    format("rust", "Array for the Rust crate", "rs", |model| Ok(source::rust(model, None)?.into())),
    format("onnx", "ONNX graph", "onnx", |model| Ok(onnx::encode(model))),
];

fn refuse(cause: impl ToString) -> Error {
    Error::Input(None, cause.to_string())
}

pub fn export(request: &Request, name: &str) -> Result<Reply> {
    let format = FORMATS.iter().find(|format| format.name == name).ok_or_else(|| refuse("choose a format"))?;
    (format.write)(&request.model()?).map(Reply::file).map_err(refuse)
}

/// The errors before and after, and the new model as a file.
pub fn calibrate(request: &Request, table: String, file_name: &str) -> Result<Reply> {
    let rows = Table::from_bytes(Path::new(PASTED), table)
        .and_then(|table| points::read_measured(table, &Selection::default()));
    let mut dataset = Dataset::default();
    dataset.push_points(PASTED, &rows.map_err(refuse)?).map_err(refuse)?;
    let name = cahr_model::store::name_of(Path::new(file_name));
    let calibrated = cahr_model::calibrate::calibrate(&request.model()?, &dataset, &name).map_err(refuse)?;
    Ok(Reply::shown(&calibrated).with_file(calibrated.model.as_bytes()))
}
