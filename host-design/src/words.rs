//! Results in words, as the command line and the page show them.

use crate::case::Temperature;
use crate::rank::{Ranked, Ranking};
use crate::solution::{Solution, field_caveats};
use crate::units::Unit;
use cahr_core::si::significant;

fn percent(share: f32) -> String {
    format!("{:.0} %", share * 100.0)
}

impl Solution {
    /// Each thing that it says, after a word or two for what that is about.
    pub fn statements(&self) -> Vec<(&'static str, String)> {
        let Self { design, answer } = self;
        let at = answer.prediction;
        let banded = |unit: Unit, [loss, low, high]: [f64; 3]| {
            format!("{} (95 % band {})", unit.format(loss), unit.span(low, high))
        };
        let mut rows = vec![("loss", banded(Unit::WattPerCubicMetre, answer.watts_per_m3()))];
        if let Some((watts, volume_m3)) = answer.watts().zip(answer.volume_m3) {
            rows.push(("power", format!("{} in {}", banded(Unit::Watt, watts), Unit::CubicMetre.format(volume_m3))));
        }
        let solved = match design.case.temperature {
            Temperature::Cooled(cooling, _) => {
                format!(", steady at an ambient of {}", Unit::Celsius.format(cooling.ambient_c))
            }
            Temperature::Core { .. } => String::new(),
        };
        let guessed = answer
            .estimated_resistance_k_per_w
            .map(|k_per_w| format!(" with {}, estimated from the core's size", Unit::KelvinPerWatt.format(k_per_w)));
        let worked_out = answer
            .permeability
            .map(|relative| format!(", at a relative permeability of {}", significant(relative.into())));
        let fit_band = Unit::WattPerCubicMetre.span(at.fit_low_w_per_m3, at.fit_high_w_per_m3);
        rows.push(("fit band", format!("{fit_band}, for the very core that the model was made from")));
        rows.push(("evidence", answer.evidence()));
        rows.push(("material", design.model.info().name.to_string()));
        rows.extend(design.core().map(|core| ("core", core.to_owned())));
        rows.extend([
            ("waveform", design.case.drive.to_string()),
            ("frequency", Unit::Hertz.format(at.frequency_hz)),
            ("peak flux", Unit::Tesla.format(at.peak_flux_t)),
            ("temperature", Unit::Celsius.format(answer.temperature_c) + &solved + &guessed.unwrap_or_default()),
            ("DC bias", Unit::AmperePerMetre.format(at.bias_a_per_m) + &worked_out.unwrap_or_default()),
        ]);
        rows.extend(
            at.saturation_margin
                .map(|margin| ("margin", format!("{} of the saturation flux density", percent(margin)))),
        );
        if at.extrapolated {
            rows.push(("warning", "extrapolated outside the valid range, where the band does not hold".to_owned()));
        }
        if answer.may_overheat {
            rows.push((
                "warning",
                "a core at the top of the band would overheat, and find no steady temperature".to_owned(),
            ));
        }
        rows.extend(field_caveats(&design.model, false).into_iter().map(|caveat| ("note", caveat.to_owned())));
        rows
    }
}

impl Ranking {
    /// The headings, and then a row for each entry that has an answer.
    pub fn table(&self, is_cooled: bool) -> Vec<Vec<String>> {
        let Some(best) = self.ranked.first() else { return Vec::new() };
        let has_cores = best.choice.core.is_some();
        let cells = |Ranked { place, tied, choice, answer }: &Ranked| {
            let ((unit, [loss, low, high]), at) = (answer.loss(), answer.prediction);
            let cells = [
                Some(("", format!("{place}{}", if *tied { "=" } else { "" }))),
                Some(("material", choice.material.clone())),
                choice.core.map(|core| ("core", core.to_owned())),
                choice.turns.map(|turns| ("turns", turns.to_string())),
                Some(("loss", unit.format(loss))),
                Some(("95 % band", unit.span(low, high))),
                (has_cores || choice.turns.is_some()).then(|| ("peak flux", Unit::Tesla.format(at.peak_flux_t))),
                Some((
                    if is_cooled { "steady at" } else { "temperature" },
                    Unit::Celsius.format(answer.temperature_c)
                        + if answer.may_overheat { ", may overheat" } else { "" },
                )),
                Some(("DC bias", Unit::AmperePerMetre.format(at.bias_a_per_m))),
                Some(("margin", at.saturation_margin.map_or(String::new(), percent))),
                Some(("evidence", answer.evidence())),
            ];
            cells.into_iter().flatten()
        };
        let mut rows: Vec<Vec<String>> = vec![cells(best).map(|(heading, _)| heading.to_owned()).collect()];
        rows.extend(self.ranked.iter().map(|entry| cells(entry).map(|(_, cell)| cell).collect()));
        rows
    }
}
