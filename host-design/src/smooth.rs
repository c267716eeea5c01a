//! Answers that change smoothly in `f64`, for optimisers that take gradients by tiny steps.
//!
//! The model works in `f32`, so a step of 1e-8 changes nothing and a slightly larger one measures rounding. Here the
//! answer is interpolated between points of a lattice that is coarse against that rounding and fine against the physics.

use crate::answer::{Answer, Column};
use crate::error::Result;
use crate::field::Field;
use crate::inputs::Inputs;
use crate::question::Question;
use crate::request::Request;
use crate::units::Unit;
use cahr_core::Workspace;

/// The lattice has this many steps in each doubling of a number. Interpolating then errs by about 1e-5.
const STEPS_PER_DOUBLING: f64 = 256.0;

/// The answer for one design, and each of its columns that has a value, interpolated.
pub fn predict_smoothly(request: &Request) -> Result<(Answer, Vec<(&'static str, f64)>)> {
    request.require_single_numbers(&[])?;
    let (model, question) = (request.model()?, Question::new(Inputs::new(request), request)?);
    let (core, mut inputs, mut workspace) = (question.single_core()?, question.inputs(), Workspace::new());
    let mut solve = |inputs: &Inputs| question.answer(inputs, core, &model, &mut workspace);
    let exact = solve(&inputs)?;

    // Each number as its share of the way from the lattice point below it to the one above.
    let mut between: Vec<(f64, Field, f64)> = Vec::new();
    for field in request.fields() {
        let (Some(unit), &[number]) = (field.unit(), request.numbers(field)) else { continue };
        let step = step(unit, number);
        let below = (number / step).floor() * step;
        if below != number {
            inputs.set(field, below);
            between.push(((number - below) / step, field, below + step));
        }
    }
    // Stepping up in order of those shares visits the corners of the simplex that holds the point.
    between.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut corners, mut weight_left) = (Vec::new(), 1.0);
    for &(share, field, above) in &between {
        corners.push(solve(&inputs).map(|answer| (weight_left - share, answer)));
        inputs.set(field, above);
        weight_left = share;
    }
    corners.push(solve(&inputs).map(|answer| (weight_left, answer)));

    // Within a step of the valid range's edge, a corner can lie outside it.
    let corners = corners.into_iter().collect::<Result<Vec<_>>>().unwrap_or(vec![(1.0, exact)]);
    let interpolated = |column: &Column| {
        let parts = corners.iter().map(|(weight, answer)| Some(weight * f64::from((column.of)(answer)?)));
        Some((column.name, parts.sum::<Option<f64>>()?))
    };
    Ok((exact, Column::all().filter_map(interpolated).collect()))
}

/// A power of two, so that round numbers lie on the lattice.
fn step(unit: Unit, number: f64) -> f64 {
    // Zero is an ordinary value of these, and ever finer steps towards it would measure rounding again.
    let least = match unit {
        Unit::Celsius | Unit::Degree | Unit::AmperePerMetre => 32.0,
        _ => f64::MIN_POSITIVE * STEPS_PER_DOUBLING,
    };
    libm::exp2(libm::ilogb(number.abs().max(least)).into()) / STEPS_PER_DOUBLING
}
