//! A designer's questions, answered with a cahr model.
//!
//! A [`Case`] is a core in operation: a [`Drive`], a [`Temperature`] and a [`Bias`]. Solve it for one material,
//! [`sweep`](sweep::sweep) it over a grid, or [`rank`](rank::rank) materials by it.
//!
//! ```
//! use cahr_core::{Options, Shape, Workspace, materials};
//! use cahr_design::{Case, Drive};
//!
//! let case = Case::new(Drive::Shape { shape: Shape::Sine { peak_t: 0.1 }, frequency_hz: 100e3 }, 25.0);
//! let answer = case.solve(&materials::N87.load()?, &mut Workspace::new(), Options::default())?;
//! assert!(answer.prediction.loss_w_per_m3 > 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod bias;
pub mod capture;
mod case;
pub mod converter;
mod drive;
mod error;
#[cfg(feature = "plot")]
pub mod plot;
pub mod rank;
pub mod sweep;
mod thermal;
pub mod units;

pub use bias::{Bias, Circuit};
pub use case::{Answer, Case, Temperature};
pub use converter::{Converter, Topology};
pub use drive::{Coil, Drive, Loop};
pub use error::{Error, Result};
pub use thermal::Cooling;
pub use units::Unit;
