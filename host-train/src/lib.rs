//! Training a cahr model on measurements or on a datasheet.
//!
//! The compact model is fitted first, with its trend, its bias and its bands. It then labels a wide family of shapes, and
//! the network is trained on those and on the rows.

mod advice;
mod base;
mod base_training;
mod catalogue;
mod compact;
mod idealise;
mod loop_shape;
mod network;
mod outliers;
mod progress;
mod settings;
mod shapes;
mod steinmetz;
mod survey;
mod table;
mod train;
mod upgrade;

pub use advice::Advice;
pub use base::Base;
pub use catalogue::Properties;
pub use compact::prior::BASE_MATERIALS;
pub use network::recipe::Recipe;
pub use outliers::Outlier;
pub use progress::{Progress, Stage};
pub use settings::Settings;
pub use steinmetz::Steinmetz;
pub use table::MIN_ROWS;
pub use train::{Trained, train};
