//! What can go wrong in this crate.

use cahr_core::FormatError;
use cahr_core::materials::UnknownMaterial;
use std::path::PathBuf;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a data set cannot be read, or a model cannot be made, loaded or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A data file cannot be read, or an output cannot be written.
    #[error(transparent)]
    File(#[from] cahr_io::Error),
    /// A model file cannot be opened.
    #[error("{}: {cause}", path.display())]
    Open {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// A file is not a sound model.
    #[error("{}: {cause}", path.display())]
    ModelFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: FormatError,
    },
    /// A model in memory is not sound.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// No built-in material has this name.
    #[error("{0:?}: {UnknownMaterial}. For any other ferrite, `cahr train` makes a model from its datasheet's curves")]
    UnknownMaterial(String),
    /// One row of a data set cannot be used.
    #[error("{place}: {cause}")]
    Row {
        /// Its source, and its row or line there.
        place: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The data or the settings do not allow what was asked.
    #[error("{0}")]
    Unusable(String),
    /// The caller stopped a training before there was a model.
    #[error("training was stopped before there was anything to save")]
    Stopped,
}
