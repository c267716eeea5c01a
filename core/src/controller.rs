//! The loss of a running converter, from what its controller knows: switching intervals, or samples from an ADC.
//!
//! ```
//! use cahr_core::controller::{CompactEstimator, Core, CoreState, Segment};
//!
//! let estimator = CompactEstimator::new(cahr_core::materials::compact::N87, Core::new(8.0, 32.6e-6, 1.76e-6)?);
//! let estimate = estimator.segments(&[Segment::new(4e-6, 12.0), Segment::new(6e-6, -8.0)], CoreState::at(60.0))?;
//! assert!(estimate.loss_low_w < estimate.loss_w && estimate.loss_w < estimate.loss_high_w);
//! # Ok::<(), cahr_core::Error>(())
//! ```
//!
//! [`CompactEstimator`] suits a control loop. [`Estimator`] runs the network and takes samples too, in a workspace.

mod adc;
mod estimate;
mod estimator;
pub mod geometry;
mod guards;
mod sampled_flux;
mod state;
mod switching;
#[cfg(all(test, feature = "n87"))]
mod tests;
mod thermal;
mod winding;
mod wound_core;

pub use adc::{MAX_STEPS, MIN_ADC_SAMPLES, MIN_FLUX_RAMP_SAMPLES, MIN_PULSE_SAMPLES};
pub use estimate::Estimate;
pub use estimator::{CompactEstimator, Estimator};
pub use state::CoreState;
pub use thermal::{ThermalObserver, still_air_resistance_k_per_w};
pub use winding::{IMBALANCE_LIMIT, Segment, Segments, Steps, Winding, WindingFlux};
pub use wound_core::Core;
