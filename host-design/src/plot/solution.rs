//! The picture of one design's loop.

use super::figures::hysteresis;
use super::marks::Figure;
use crate::error::Result;
use crate::solution::Solution;
use crate::units::Unit;

/// B(t), H(t) and the loop, under the loss and the point that it is for.
pub fn solution(solution: &Solution) -> Result<Figure> {
    let Solution { design, answer } = solution;
    let loss = Unit::WattPerCubicMetre.format(answer.prediction.loss_w_per_m3);
    let [_, low, high] = answer.watts_per_m3();
    let mark = format!(" (95 % band {})", Unit::WattPerCubicMetre.span(low, high));
    let title = format!("{}, {}: {loss}{mark}", design.model.info().name, design.case.drive.kind());
    let point = format!("{}, {}; {}", answer.excitation(), answer.state(), answer.evidence());
    let subtitle = solution.field_caveats().iter().fold(point, |text, caveat| format!("{text}; {caveat}"));
    Ok(hysteresis(&title, &subtitle, &solution.hysteresis_loop()?))
}
