//! The picture of a record's loss against time.

use super::axis::Axis;
use super::marks::{Figure, GREY, SERIES};
use super::panel::Panel;
use crate::capture::Slice;
use crate::error::Result;
use crate::solution::Solution;
use crate::units::Unit;

/// The loss in each slice of a record and its mean, in watts if the volume is known.
pub fn history(solution: &Solution) -> Result<Figure> {
    let (Solution { design, answer }, history) = (solution, solution.history()?);
    let ((unit, [mean, low, high]), per_w_per_m3) = (answer.loss(), history.volume_m3.unwrap_or(1.0));
    let (name, band) = (&design.model.info().name, unit.span(low, high));
    let title = format!("{name}, loss against time: a mean of {} (95 % band {band})", unit.format(mean));
    let subtitle = format!("{}, {}; {}", answer.excitation(), answer.state(), answer.evidence());
    let (mut figure, frame) = Figure::new(&title, &subtitle, 420.0);
    let step = |slice: &Slice| {
        [slice.start_s, slice.end_s].map(|time_s| (time_s, f64::from(slice.loss_w_per_m3) * per_w_per_m3))
    };
    let steps: Vec<(f64, f64)> = history.slices.iter().flat_map(step).collect();
    let x = Axis::linear("time", Unit::Second, steps.iter().map(|point| point.0));
    let y = Axis::linear("core loss", unit, steps.iter().map(|point| point.1).chain([0.0])).padded();
    let mut panel = Panel::new(&mut figure, frame.part([0.0, 0.9], [0.0, 1.0]), x, y);
    panel.curve(&[(steps[0].0, mean), (steps[steps.len() - 1].0, mean)], GREY);
    panel.curve(&steps, SERIES[0]);
    panel.legend([("loss".to_owned(), SERIES[0]), ("mean".to_owned(), GREY)]);
    Ok(figure)
}
