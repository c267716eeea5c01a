//! The choice of a model, for commands that put no design question.

use super::request::Words;
use crate::failure::Result;
use cahr_design::Field;
use cahr_model::{OwnedModel, store};
use std::path::PathBuf;

/// Which model to use.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
#[command(next_help_heading = "Model")]
pub struct ModelArguments {
    /// A built-in material
    #[arg(long, value_name = "NAME", value_parser = material())]
    material: Option<String>,
    /// A model file from `cahr train`
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
}

impl ModelArguments {
    pub fn load(&self) -> Result<OwnedModel> {
        let built_in = || store::built_in(self.material.as_deref().unwrap_or_default());
        Ok(self.model.as_ref().map_or_else(built_in, store::load)?)
    }
}

/// The built-in names, so that help and completions list them.
pub fn material() -> Words {
    Words(Field::Material)
}
