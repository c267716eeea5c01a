//! What is known of each material, for a list of them.

use crate::error::Result;
use crate::request::Request;
use cahr_core::range::ValidRange;
use cahr_core::{Info, Origin, materials};
use cahr_model::OwnedModel;
use serde::Serialize;

/// A model's description. A list of them is the JSON of `cahr materials`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Description {
    /// The material.
    pub name: String,
    /// Who makes it, if it is built in.
    pub maker: Option<&'static str>,
    /// What the model was made from.
    pub source: &'static str,
    /// What is answered without extrapolating, estimates included.
    #[serde(flatten)]
    pub range: ValidRange,
    /// What was measured. A model from a datasheet has none.
    pub measured: Option<ValidRange>,
    /// The core that was measured, where that is known.
    pub measured_core: Option<&'static str>,
    /// The largest DC bias that was measured.
    pub max_bias_a_per_m: f32,
    /// The median relative amplitude permeability of the measurements, if they had H.
    pub permeability: Option<f32>,
    /// The median of the maker's loss over this model's, where both are known.
    pub maker_ratio: Option<f32>,
}

impl Description {
    /// Describes a model. A file that only shares a built-in material's name is not taken for it.
    pub fn of(model: &OwnedModel) -> Self {
        let Info { name, range, measured, permeability, bias, origin, maker_ratio, .. } = model.info();
        let built_in = materials::find(name).ok().filter(|material| material.file == model.as_bytes());
        Self {
            name: name.to_string(),
            maker: built_in.map(|material| material.maker),
            source: match origin {
                Origin::Measurements => "measurements",
                Origin::MeasurementsAndCurves => "measurements and datasheet",
                Origin::Datasheet => "datasheet",
            },
            range: *range,
            measured: (*origin != Origin::Datasheet).then_some(*measured),
            measured_core: built_in.and_then(|material| material.measured_core),
            max_bias_a_per_m: bias.map_or(0.0, |bias| bias.max_a_per_m),
            permeability: *permeability,
            maker_ratio: *maker_ratio,
        }
    }
}

/// Describes the request's models, or every built-in one if it has none.
pub fn describe(request: &Request) -> Result<Vec<Description>> {
    let has_own = request.files().next().is_some() || !request.models.is_empty();
    let default = if has_own { Vec::new() } else { vec!["all".to_owned()] };
    Ok(request.load_models(&default)?.iter().map(Description::of).collect())
}
