//! Random sites to label or to check, and a model's loss at one.

use crate::shapes::between;
use cahr_core::Compact;
use cahr_core::compact::score::Surroundings;
use cahr_core::compact::site::{ORIGIN, Site};
use cahr_core::compact::table::{Law, Span};
use cahr_core::loops::{Form, Loop};
use fastrand::Rng;

/// A site anywhere in the spans, and often at their ends, where a model goes wrong first.
pub(crate) fn random_site(random: &mut Rng, spans: &[Span; 3]) -> Site {
    site_with_margin(random, spans, 0.05)
}

/// The same for a site that is drawn this share of each span beyond its ends, and moved back to them.
pub(crate) fn site_with_margin(random: &mut Rng, spans: &[Span; 3], margin: f32) -> Site {
    let [pace, size, warmth] = spans.each_ref().map(|span| {
        let span = span.get();
        span.nearest(between(random, span.min - margin * span.width(), span.max + margin * span.width()))
    });
    Site { pace, size, warmth }
}

/// ln P at any site.
pub(crate) fn ln_loss(law: &Law, site: Site, form: &Form) -> f32 {
    law.ln_loss(site, form).0
}

/// A compact model's ln P at any site, without DC bias.
pub(crate) fn ln_unbiased(compact: Compact, site: Site, form: &Form) -> f32 {
    let one = Loop { peak_t: ORIGIN[1] * site.size.exp(), mean_t: 0.0, time: 1.0, form: *form };
    let (frequency_hz, temperature_c) = (ORIGIN[0] * site.pace.exp(), site.temperature_c());
    let around =
        Surroundings { frequency_hz, temperature_c, curve: compact.magnetisation(temperature_c), dc_flux_t: 0.0 };
    compact.score(&one, &around).score.loss_w_per_m3.ln()
}
