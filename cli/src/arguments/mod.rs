//! Options that several commands share.

mod bias;
mod case;
mod converter;

pub use case::CaseArguments;

use crate::failure::{Failure, Result};
use cahr_core::{Options, Path, materials};
use cahr_design::Unit;
use cahr_design::sweep::{Axis, Variable};
use cahr_model::{OwnedModel, store};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;

/// Which model to use.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
#[command(next_help_heading = "Model")]
pub struct ModelArguments {
    /// A built-in material
    #[arg(long, value_name = "NAME", value_parser = material(), ignore_case = true)]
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

/// How to predict.
#[derive(clap::Args)]
#[command(next_help_heading = "Method")]
pub struct MethodArguments {
    /// Compute H at 128 samples in place of 1024, as on a microcontroller
    #[arg(long)]
    fast: bool,
    /// Answer outside the valid range too, and mark the result
    #[arg(long)]
    extrapolate: bool,
}

impl MethodArguments {
    pub fn options(&self) -> Options {
        Options { path: if self.fast { Path::Fast } else { Path::Full }, extrapolate: self.extrapolate }
    }
}

/// The built-in names, so that help and completions list them.
pub fn material() -> impl TypedValueParser<Value = String> {
    PossibleValuesParser::new(materials::ALL.iter().map(|material| material.name))
}

fn number(unit: Unit) -> impl Fn(&str) -> cahr_design::Result<f64> + Clone {
    move |text| unit.parse(text)
}

fn values(variable: Variable) -> impl Fn(&str) -> cahr_design::Result<Axis> + Clone {
    move |text| Axis::parse(variable, text)
}

/// The value of an option that `user` cannot do without.
fn needed<T>(value: Option<T>, option: &str, user: &str) -> Result<T> {
    value.ok_or_else(|| Failure::Usage(format!("{user} needs {option}")))
}

/// Refuses the first option that was given although it would be ignored. `reason` follows its name.
pub fn unused(options: &[(&str, bool)], reason: &str) -> Result<()> {
    let given = options.iter().find(|(_, given)| *given);
    given.map_or(Ok(()), |(option, _)| Err(Failure::Usage(format!("{option} {reason}"))))
}

/// The first value. A sweep replaces it at each point.
fn first(axis: Option<&Axis>) -> Option<f64> {
    axis?.values.first().copied()
}
