//! What is known of each material, for a list of them.

use crate::error::Result;
use crate::request::Request;
use cahr_core::range::ValidRange;
use cahr_core::{Info, Origin, materials};
use cahr_model::OwnedModel;
use serde::Serialize;

/// The cores that MagNet measured. It does not name those of its five further materials.
const MEASURED_CORES: [(&str, &str); 10] = [
    ("3C90", "TX25/15/10"),
    ("3C94", "TX20/10/7"),
    ("3E6", "TX22/14/6.4"),
    ("3F4", "E32/6/20"),
    ("77", "5977001401"),
    ("78", "5978007601"),
    ("N27", "R20/10/7"),
    ("N30", "R22.1/13.7/6.35"),
    ("N49", "R16/9.6/6.3"),
    ("N87", "R34/20.5/12.5"),
];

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
        let core = MEASURED_CORES.iter().find(|(material, _)| built_in.is_some_and(|found| found.name == *material));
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
            measured_core: core.map(|(_, core)| *core),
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
