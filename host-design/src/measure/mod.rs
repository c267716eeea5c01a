//! From two-winding oscilloscope records to a data set: B from the secondary's volts, H from the primary's current,
//! and the loss over whole periods.
//!
//! [`run`] measures the [`Input`]s of a [`Plan`] on all cores, and its [`Campaign`] is saved as a MagNet folder.

mod campaign;
mod delay;
mod fold;
mod loss;
mod periods;
mod plan;
mod record;

pub use cahr_io::listing::Conditions;
pub use campaign::{Campaign, Entry, REPORT_FILE};
pub use loss::Measurement;
pub use plan::{Plan, run};
pub use record::Input;
