//! Models on the host: built in, or in files.

use crate::{Error, Result};
use cahr_core::compact::table::Table;
use cahr_core::format::{self, MAX_FILE_BYTES};
use cahr_core::network::PARAMETERS;
use cahr_core::{Info, Model, Name, Precision, materials};
use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A model that is built in, or owns its bytes.
pub type OwnedModel = Model<Cow<'static, [u8]>>;

/// The built-in material of this name, in any letter case.
pub fn built_in(name: &str) -> Result<OwnedModel> {
    let material = materials::find(name).map_err(|_| Error::UnknownMaterial(name.to_owned()))?;
    Ok(material.load()?.into_storage())
}

/// Reads a model file.
pub fn load(path: impl AsRef<Path>) -> Result<OwnedModel> {
    let path = path.as_ref();
    let mut bytes = Vec::new();
    // One byte more than any model is enough to tell what a large file is not.
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::Open { path: path.to_owned(), cause })?;
    Model::from_bytes(bytes.into()).map_err(|cause| Error::ModelFile { path: path.to_owned(), cause })
}

/// Writes a model file atomically.
pub fn save(model: &OwnedModel, path: impl AsRef<Path>) -> Result<()> {
    Ok(cahr_io::atomic::write(path, model.as_bytes())?)
}

/// The same model with its weights stored at `precision`.
pub fn with_precision(model: &OwnedModel, precision: Precision) -> Result<OwnedModel> {
    Ok(Model::from_bytes(model.encode(precision, &mut [0; MAX_FILE_BYTES])?.to_vec().into())?)
}

/// `name`, if it is short enough for a model.
pub fn checked_name(name: &str) -> Result<Name> {
    let too_long = |_| format!("the name has {} bytes, but at most {} fit", name.len(), Name::new().capacity());
    name.try_into().map_err(too_long).map_err(Error::Unusable)
}

/// The name for a model that is saved as `file`: the file's own without its extension, cut to fit.
pub fn name_of(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    stem[..stem.floor_char_boundary(Name::new().capacity())].to_owned()
}

/// Makes a model from its parts.
pub fn assemble(info: &Info, table: &Table, weights: &[f32; PARAMETERS]) -> Result<OwnedModel> {
    let file = format::encode(info, table, weights, &mut [0; MAX_FILE_BYTES])?.to_vec();
    Ok(Model::from_bytes(file.into())?)
}
