//! Options that several commands share.

mod model;
mod request;
mod selection;
pub mod wildcards;

pub use model::{ModelArguments, material};
pub use request::{Every, RequestArguments, Scope};
pub use selection::SelectionArguments;

use crate::failure::{Failure, Result};

/// Refuses the first option that was given although it would be ignored. `reason` follows its name.
pub fn unused(options: &[(&str, bool)], reason: &str) -> Result<()> {
    let given = options.iter().find(|(_, given)| *given);
    given.map_or(Ok(()), |(option, _)| Err(Failure::Usage(format!("{option} {reason}"))))
}
