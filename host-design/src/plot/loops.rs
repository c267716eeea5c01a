//! The picture of measured loops.

use super::axis::Axis;
use super::marks::{Figure, SERIES};
use super::panel::Panel;
use crate::measure::{Campaign, Measurement};
use crate::units::Unit;

/// More loops than this are a blur, so an evenly spread choice stands for them.
const MAX_LOOPS: usize = 60;

/// The B–H loops of a campaign, each at its bias, coloured by frequency.
pub fn measured_loops(campaign: &Campaign) -> Figure {
    let mut kept: Vec<&Measurement> = campaign.kept().map(|(_, measurement)| measurement).collect();
    kept.sort_by(|a, b| a.frequency_hz.total_cmp(&b.frequency_hz));
    let shown: Vec<&Measurement> = kept.iter().copied().step_by(kept.len().div_ceil(MAX_LOOPS).max(1)).collect();
    let subtitle = format!("{} of {} records are drawn", shown.len(), campaign.entries.len());
    let (mut figure, frame) = Figure::new("Measured loops", &subtitle, 600.0);
    let outline = |at: &Measurement| -> Vec<(f64, f64)> {
        let points = at.field_a_per_m.iter().zip(&at.flux_t).cycle().take(at.flux_t.len() + 1);
        points.map(|(&field, &flux)| (f64::from(field) + at.bias_a_per_m, f64::from(flux))).collect()
    };
    let x = Axis::linear("H", Unit::AmperePerMetre, shown.iter().flat_map(|at| outline(at)).map(|point| point.0));
    let y = Axis::linear("B", Unit::Tesla, shown.iter().flat_map(|at| outline(at)).map(|point| point.1));
    let mut panel = Panel::new(&mut figure, frame.part([0.0, 0.8], [0.0, 1.0]), x.padded(), y.padded());
    let mut legend = Vec::new();
    for (group, colour) in shown.chunks(shown.len().div_ceil(SERIES.len()).max(1)).zip(SERIES) {
        for at in group {
            let points = panel.trace(outline(at));
            panel.figure.line(points, colour, 1.0);
        }
        let [low, high] = [group[0], group[group.len() - 1]].map(|at| Unit::Hertz.format(at.frequency_hz));
        legend.push((if low == high { low } else { format!("{low} to {high}") }, colour));
    }
    panel.legend(legend);
    figure
}
