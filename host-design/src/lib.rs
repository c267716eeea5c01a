//! A designer's questions, answered with a cahr model.
//!
//! A [`Request`] holds one value for each [`Field`] that was given. [`predict`] answers it at one point, a [`Sweep`]
//! over a grid, and [`rank`] for many materials and cores. The command line, Python and the web page only fill in a
//! request and show the [`Answer`]; a request also reads from JSON.
//!
//! ```
//! let request = cahr_design::Request::from_json(
//!     r#"{"material": "N87", "sine": true, "frequency": "100k", "peak": 0.1, "temperature": 25, "core": "etd34"}"#,
//! )?;
//! let solution = cahr_design::predict(&request)?;
//! assert!(solution.answer.watts().is_some());
//! # Ok::<(), cahr_design::Error>(())
//! ```

mod answer;
mod bias;
pub mod capture;
mod case;
pub mod converter;
pub mod cores;
mod drive;
pub mod elements;
mod error;
mod field;
mod geometry;
mod inputs;
mod line;
pub mod materials;
pub mod measure;
#[cfg(feature = "plot")]
pub mod plot;
mod question;
mod rank;
mod record;
mod request;
mod smooth;
mod solution;
pub mod sweep;
mod thermal;
mod turns;
mod units;
mod value;
mod words;

pub use answer::{Answer, Column};
pub use capture::read::signal_names;
pub use case::{Case, Temperature};
pub use drive::{Drive, Loop};
pub use error::{Error, Result};
pub use field::{Field, Kind};
pub use question::choices;
pub use rank::{Choice, Ranked, Ranking, Unranked, rank, rank_with_progress};
pub use record::read_record;
pub use request::{Explanation, Request};
pub use smooth::predict_smoothly;
pub use solution::{Design, Solution, field_caveats, predict};
pub use sweep::Sweep;
pub use thermal::Cooling;
pub use units::Unit;
pub use value::{Record, Recording, Value};
