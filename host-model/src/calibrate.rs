//! Moves a model to another core, from a few measured points.

use cahr_core::Compact;
use cahr_core::compact::score::Surroundings;
use cahr_core::compact::site::{ORIGIN, Site};
use cahr_core::loops::{Form, Loop};

/// The compact model's ln P for a loop without DC bias.
#[doc(hidden)]
pub fn ln_unbiased(compact: Compact, site: Site, form: &Form) -> f32 {
    let one = Loop { peak_t: ORIGIN[1] * site.size.exp(), mean_t: 0.0, time: 1.0, form: *form };
    let (frequency_hz, temperature_c) = (ORIGIN[0] * site.pace.exp(), site.temperature_c());
    let around = Surroundings { frequency_hz, temperature_c, saturation_t: 1.0, dc_flux_t: 0.0 };
    compact.score(&one, &around).score.loss_w_per_m3.ln()
}
