//! The picture of a sweep: curves, or a map.

use super::axis::Axis;
use super::marks::{Anchor, Colour, Figure, Frame, GREY, INK, SERIES, faded};
use super::panel::{LABEL_SIZE, Panel, TITLE_SIZE};
use crate::answer::Answer;
use crate::error::{Error, Result};
use crate::field::Field;
use crate::sweep::{self, Sweep};
use crate::units::Unit;
use cahr_core::Evidence;
use cahr_core::range::Interval;

/// The most cells of a map along either axis.
const MAX_CELLS: usize = 240;
/// A map's colours, which read as contours. Neighbours of one colour are drawn as one block.
const LEVELS: usize = 24;
/// Light for little loss and dark for much, with lightness falling evenly.
const RAMP: [[f32; 3]; 5] =
    [[252.0, 240.0, 160.0], [246.0, 170.0, 80.0], [218.0, 88.0, 82.0], [135.0, 44.0, 122.0], [40.0, 22.0, 84.0]];
/// The opacity of what is measured, estimated and extrapolated.
const OPACITY: [u8; 3] = [255, 150, 70];

/// One axis of a sweep, in rising order.
struct Side<'a> {
    axis: Axis,
    swept: &'a sweep::Axis,
    /// Each value, and its part in the index of an answer.
    places: Vec<(f64, usize)>,
}

impl<'a> Side<'a> {
    fn new(swept: &'a sweep::Axis) -> Self {
        let (values, name) = (&swept.values, swept.field.noun());
        let mut places: Vec<_> =
            values.iter().enumerate().map(|(index, &value)| (value, index * swept.stride)).collect();
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(unit) = swept.field.unit() else {
            return Self { axis: Axis::named(name, swept.names.clone()), swept, places };
        };
        let axis = Axis::linear(name, unit, values.iter().copied());
        let same_ratio = |three: &[f64]| (three[0] * three[2] / (three[1] * three[1]) - 1.0).abs() < 1e-12;
        let geometric = values.len() > 2 && values.windows(3).all(same_ratio);
        Self { axis: if geometric { axis.log_beyond(2.0) } else { axis }, swept, places }
    }

    /// A map's cells: the shares of the axis at which each starts and ends, and its part in an answer's index.
    fn cells(&self) -> Vec<([f32; 2], usize)> {
        let count = self.places.len().min(MAX_CELLS);
        let place = |cell: usize| self.places[cell * (self.places.len() - 1) / (count - 1)];
        let edge = |a: usize, b: usize| 0.5 * (self.axis.share(place(a).0) + self.axis.share(place(b).0));
        let span = |cell: usize| [edge(cell.saturating_sub(1), cell), edge(cell, (cell + 1).min(count - 1))];
        (0..count).map(|cell| (span(cell), place(cell).1)).collect()
    }
}

/// Curves with their bands, or a map if both axes have many values. Refused points are blank, and unmeasured ones pale.
///
/// `outcomes` are those of all the sweep's points.
pub fn sweep(sweep: &Sweep, outcomes: &[Result<Answer>]) -> Result<Figure> {
    draw(sweep, outcomes, |subtitle| Figure::new(&sweep.title(), subtitle, 540.0))
}

/// [`sweep()`] without a heading, this many pixels wide.
pub fn sweep_inset(sweep: &Sweep, outcomes: &[Result<Answer>], width: f32) -> Result<Figure> {
    draw(sweep, outcomes, |_| Figure::untitled(width, 320.0))
}

fn draw(sweep: &Sweep, outcomes: &[Result<Answer>], start: impl Fn(&str) -> (Figure, Frame)) -> Result<Figure> {
    let sides: Vec<Side> = sweep.varying().map(Side::new).collect();
    let answers = || outcomes.iter().flatten();
    let unit = answers().next().map_or(Unit::WattPerCubicMetre, |answer| answer.loss().0);
    let loss_axis = |ends: [usize; 2]| {
        let losses = answers().flat_map(|answer| ends.map(|end| answer.loss().1[end]));
        Axis::linear("core loss", unit, losses).log_beyond(8.0)
    };
    let notes = [
        (outcomes.iter().any(Result::is_err), "; blank: out of range"),
        (answers().any(|answer| answer.prediction.evidence() == Evidence::Estimated), "; pale: estimated"),
        (answers().any(|answer| answer.prediction.extrapolated), "; palest: extrapolated"),
    ];
    let notes: String = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
    let (mut figure, frame) = start(&(fixed_inputs(sweep, outcomes) + &notes));
    let beside_key = frame.part([0.0, 0.87], [0.0, 1.0]);
    let answer = |index: usize| outcomes.get(index)?.as_ref().ok();
    match &sides[..] {
        [along] => {
            let mut panel = Panel::new(&mut figure, frame, along.axis.clone(), loss_axis([1, 2]).padded());
            curve(&mut panel, along, answer, SERIES[0]);
        }
        [x, y] if x.places.len().min(y.places.len()) > SERIES.len() => {
            map(
                &mut Panel::new(&mut figure, beside_key, x.axis.clone(), y.axis.clone()),
                x,
                y,
                answer,
                &loss_axis([0, 0]),
            );
        }
        [first, second] => {
            // Names make a poor axis for a curve, so they go in the legend while it has room.
            let merit =
                |side: &Side| (side.places.len() > SERIES.len(), side.swept.names.is_empty(), side.places.len());
            let (along, apart) = if merit(first) >= merit(second) { (first, second) } else { (second, first) };
            let mut panel = Panel::new(&mut figure, beside_key, along.axis.clone(), loss_axis([1, 2]).padded());
            for (&(_, offset), colour) in apart.places.iter().zip(SERIES) {
                curve(&mut panel, along, |index| answer(index + offset), colour);
            }
            let is_bare = apart.swept.field.unit().is_some_and(|unit| unit.symbol().is_empty());
            let label = |value| if is_bare { apart.swept.describe(value) } else { apart.swept.label(value) };
            panel.legend(apart.places.iter().map(|&(value, _)| label(value)).zip(SERIES));
        }
        _ => return Err(Error::Usage(None, format!("a plot shows one or two swept quantities, not {}", sides.len()))),
    }
    Ok(figure)
}

/// The line under the title.
fn fixed_inputs(sweep: &Sweep, outcomes: &[Result<Answer>]) -> String {
    let fixed = sweep.axes().iter().filter(|axis| axis.values.len() == 1 && axis.field != Field::Bias);
    let mut parts: Vec<String> = fixed.map(|axis| axis.describe(axis.values[0])).collect();
    let biases = Interval::spanning(outcomes.iter().flatten().map(|answer| answer.prediction.bias_a_per_m));
    parts.extend(biases.map(|at| format!("DC bias {}", Unit::AmperePerMetre.span(at.min, at.max))));
    parts.join(", ")
}

fn curve<'a>(panel: &mut Panel, along: &Side, answer: impl Fn(usize) -> Option<&'a Answer>, colour: Colour) {
    let line = |part: usize, worst: Evidence| -> Vec<(f64, f64)> {
        let shown = |index| answer(index).filter(|answer| answer.prediction.evidence() <= worst);
        along.places.iter().map(|&(x, index)| (x, shown(index).map_or(f64::NAN, |at| at.loss().1[part]))).collect()
    };
    let (low, high) = (line(1, Evidence::Estimated), line(2, Evidence::Estimated));
    let is_gap = |point: &(f64, f64)| point.1.is_nan();
    for (low, high) in low.split(is_gap).zip(high.split(is_gap)).filter(|(low, _)| low.len() > 1) {
        panel.figure.area(panel.trace(low.iter().chain(high.iter().rev()).copied()), faded(colour, 36));
    }
    for worst in [Evidence::Extrapolated, Evidence::Estimated, Evidence::Measured] {
        panel.curve(&line(0, worst), faded(colour, OPACITY[worst as usize]));
    }
}

fn map<'a>(panel: &mut Panel, x: &Side, y: &Side, answer: impl Fn(usize) -> Option<&'a Answer>, loss: &Axis) {
    let columns = x.cells();
    for ([bottom, top], offset) in y.cells() {
        let colour_at = |index: usize| {
            let answer = answer(index + offset)?;
            let colour = shade((loss.share(answer.loss().1[0]) * LEVELS as f32) as usize);
            Some(faded(colour, OPACITY[answer.prediction.evidence() as usize]))
        };
        let row: Vec<_> = columns.iter().map(|&(span, index)| (span, colour_at(index))).collect();
        for run in row.chunk_by(|a, b| a.1 == b.1) {
            let (([left, _], Some(colour)), ([_, right], _)) = (run[0], run[run.len() - 1]) else { continue };
            panel.figure.block(Frame::between(panel.at_shares(left, bottom), panel.at_shares(right, top)), colour);
        }
    }
    let left = panel.frame.right + 22.0;
    let height_at = |panel: &Panel, share: f32| panel.at_shares(1.0, share).1;
    for level in 0..LEVELS {
        let [bottom, top] = [level, level + 1].map(|edge| height_at(panel, edge as f32 / LEVELS as f32));
        panel.figure.block(Frame { left, top, right: left + 18.0, bottom }, shade(level));
    }
    for (share, label) in loss.ticks() {
        panel.figure.text((left + 25.0, height_at(panel, share)), &label, LABEL_SIZE, Anchor::Start, GREY);
    }
    panel.figure.text((left + 88.0, height_at(panel, 0.5)), &loss.title, TITLE_SIZE, Anchor::Upwards, INK);
}

fn shade(level: usize) -> Colour {
    let position = (level.min(LEVELS - 1) as f32 + 0.5) / LEVELS as f32 * (RAMP.len() - 1) as f32;
    let (from, to) = (RAMP[position as usize], RAMP[position as usize + 1]);
    let [red, green, blue] = [0, 1, 2].map(|part| (from[part] + (to[part] - from[part]) * position.fract()) as u8);
    [red, green, blue, u8::MAX]
}
