//! How to train.

use crate::base::Base;
use crate::catalogue::Properties;
use crate::network::recipe::Recipe;
use cahr_core::Name;
use cahr_model::{Dataset, Error, OwnedModel, Result, store};

/// How to train. The same settings and data give the same file, on any number of threads.
#[derive(Clone, Default)]
pub struct Settings {
    /// The material's name, of at most 48 bytes. If empty, that of [`Settings::from`] is kept.
    pub name: String,
    /// The network's recipe: the default one or the paper's.
    pub recipe: Recipe,
    /// FiLM's α, from 0 to 10. By default it is that of [`Settings::from`], or else the recipe's.
    pub alpha: Option<f32>,
    /// A model to start from, which fills the gaps in the rows. If all rows have a DC bias, only its effect is fitted.
    pub from: Option<OwnedModel>,
    /// How many times the network is shown the rows. Below 320, the compact model's fit is shortened too.
    pub epochs: Option<usize>,
    /// The seed of every random choice.
    pub seed: u64,
    /// Whether the rows were read off a datasheet, rather than measured.
    pub is_datasheet: bool,
    /// The maker's curves, whose trends carry measured rows further. Their level is not used.
    pub curves: Option<Dataset>,
    /// Saturation, permeability and Curie point, where they are known.
    pub properties: Properties,
    /// How far other cores lie below and above the measured one, in ln P at 95 %, where that is known.
    pub spread: Option<[f32; 2]>,
    /// A base other than the built-in one.
    pub base: Option<Base>,
    /// Whether to leave the network at its starting weights, with no say in the loss. Trials of the compact model do.
    pub skips_network: bool,
}

impl Settings {
    /// Checks the settings, and returns the model's name.
    pub(crate) fn checked_name(&self) -> Result<Name> {
        if let Some(alpha) = self.alpha.filter(|alpha| !(0.0..=10.0).contains(alpha)) {
            return Err(Error::Unusable(format!("alpha is {alpha}, outside the valid range 0 to 10")));
        } else if self.epochs == Some(0) {
            return Err(Error::Unusable("the number of epochs is 0, but must be at least 1".into()));
        } else if self.is_datasheet && (self.from.is_some() || self.curves.is_some()) {
            return Err(Error::Unusable(
                "a datasheet makes a model by itself, with no parent and no further curves".into(),
            ));
        }
        match &self.from {
            Some(from) if self.name.is_empty() => Ok(from.info().name.clone()),
            _ => store::checked_name(&self.name),
        }
    }
}
