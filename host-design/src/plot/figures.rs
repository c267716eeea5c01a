//! The pictures of a loop, a ranking, an evaluation and a training run.

use super::axis::Axis;
use super::marks::{Anchor, Figure, Frame, GREY, HEADING, INK, SERIES, faded};
use super::panel::{LABEL_SIZE, Panel};
use crate::drive::Loop;
use crate::rank::Ranking;
use crate::units::Unit;
use cahr_core::Evidence;
use cahr_core::si::{self, significant};

const ALL: [f32; 2] = [0.0, 1.0];
/// In a narrower figure, two panels side by side have no room for their labels.
const SIDE_BY_SIDE_WIDTH: f32 = 600.0;

/// B(t), H(t) and the loop that they make.
pub fn hysteresis(title: &str, subtitle: &str, period: &Loop) -> Figure {
    draw_hysteresis(Figure::new(title, subtitle, 480.0), period)
}

/// [`hysteresis`] without a heading, this many pixels wide.
pub fn hysteresis_inset(period: &Loop, width: f32) -> Figure {
    draw_hysteresis(Figure::untitled(width, if width < SIDE_BY_SIDE_WIDTH { 620.0 } else { 340.0 }), period)
}

fn draw_hysteresis((mut figure, frame): (Figure, Frame), period: &Loop) -> Figure {
    let (times, beside) = match figure.width < SIDE_BY_SIDE_WIDTH {
        true => (frame.part(ALL, [0.0, 0.54]), frame.part(ALL, [0.54, 1.0])),
        false => (frame.part([0.0, 0.5], ALL), frame.part([0.5, 1.0], ALL)),
    };
    let closed = |samples: &[f32]| samples.iter().chain(samples.first()).map(|&at| f64::from(at)).collect::<Vec<_>>();
    let (flux_t, field) = (closed(&period.flux_t), closed(&period.field_a_per_m));
    let step_s = 1.0 / (f64::from(period.frequency_hz) * period.flux_t.len() as f64);
    let time_s: Vec<f64> = (0..flux_t.len()).map(|index| index as f64 * step_s).collect();
    let time_axis = Axis::linear("time", Unit::Second, time_s.iter().copied());
    let flux_axis = Axis::linear("B", Unit::Tesla, flux_t.iter().copied()).padded();
    let field_axis = Axis::linear("H", Unit::AmperePerMetre, field.iter().copied()).padded();
    let pairs = |x: &[f64], y: &[f64]| x.iter().copied().zip(y.iter().copied()).collect::<Vec<_>>();

    Panel::new(&mut figure, times.part(ALL, [0.0, 0.5]), time_axis.clone(), flux_axis.clone())
        .curve(&pairs(&time_s, &flux_t), SERIES[0]);
    Panel::new(&mut figure, times.part(ALL, [0.5, 1.0]), time_axis, field_axis.clone())
        .curve(&pairs(&time_s, &field), SERIES[1]);
    let mut panel = Panel::new(&mut figure, beside, field_axis, flux_axis);
    let outline = pairs(&field, &flux_t);
    panel.figure.area(panel.trace(outline.iter().copied()), faded(SERIES[2], 40));
    panel.curve(&outline, SERIES[2]);
    figure
}

/// A bar and a band for each of the best entries. The refused ones are named underneath.
pub fn ranking(ranking: &Ranking) -> Figure {
    const MAX_BARS: usize = 40;
    /// As many as fit on a line.
    const MAX_NAMES: usize = 18;
    let shown = &ranking.ranked[..ranking.ranked.len().min(MAX_BARS)];
    let (title, subtitle) = (format!("Materials for a {}", ranking.kind), ranking.conditions());
    let note_height = if ranking.refused.is_empty() { 0.0 } else { 24.0 };
    let height = HEADING + 70.0 + 27.0 * shown.len() as f32 + note_height;
    let (mut figure, mut frame) = Figure::new(&title, &subtitle, height);
    frame.bottom -= note_height;
    // The best is drawn last, at the top.
    let rows = || {
        shown.iter().rev().map(|entry| {
            (format!("{}{} {}", entry.place, if entry.tied { "=" } else { "" }, entry.choice), &entry.answer)
        })
    };
    let unit = rows().next().map_or(Unit::WattPerCubicMetre, |(_, answer)| answer.loss().0);
    let room_for_labels = rows().map(|(_, answer)| 1.4 * answer.loss().1[2]);
    let x = Axis::linear("core loss with its 95 % band", unit, room_for_labels.chain([0.0]));
    let y = Axis::named("", rows().map(|(name, _)| name).collect());
    let longest = rows().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    frame.left += 7.5 * longest.saturating_sub(8) as f32;
    let mut panel = Panel::new(&mut figure, frame, x, y);
    for (row, (_, answer)) in rows().enumerate() {
        let (row, [loss, low, high]) = (row as f64, answer.loss().1);
        let (opacity, note) = match answer.prediction.evidence() {
            Evidence::Measured => (200, ""),
            Evidence::Estimated => (130, ", estimated"),
            Evidence::Extrapolated => (60, ", extrapolated"),
        };
        panel.bar((0.0, row - 0.32), (loss, row + 0.32), faded(SERIES[0], opacity));
        let whisker = [(low, -0.15), (low, 0.15), (low, 0.0), (high, 0.0), (high, 0.15), (high, -0.15)];
        panel.figure.line(whisker.map(|(x, y)| panel.at((x, row + y))), INK, 1.2);
        let (x, y) = panel.at((high, row));
        panel.figure.text((x + 8.0, y), &format!("{}{note}", unit.format(loss)), LABEL_SIZE, Anchor::Start, INK);
    }
    if !ranking.refused.is_empty() {
        let names = match &ranking.refused[..] {
            few if few.len() <= MAX_NAMES => few.iter().map(|entry| entry.choice.to_string()).collect(),
            many => vec![format!("{} others", many.len())],
        };
        figure.text(
            (18.0, height - 16.0),
            &format!("No answer: {}", names.join(", ")),
            LABEL_SIZE,
            Anchor::Start,
            GREY,
        );
    }
    figure
}

/// The error in parts of a data set that is divided by one quantity.
#[derive(Clone, Debug, PartialEq)]
pub struct Slices {
    /// The quantity.
    pub name: String,
    /// Its unit.
    pub unit: Unit,
    /// For each part: its least and greatest value, and its mean and p95 error in per cent.
    pub parts: Vec<([f64; 2], [f64; 2])>,
}

/// The distribution of signed errors, and the error in slices of the data.
pub fn errors(title: &str, subtitle: &str, errors_percent: &[f64], slices: &[Slices]) -> Figure {
    const BINS: usize = 61;
    let rows = 1 + slices.len().div_ceil(2);
    let (mut figure, frame) = Figure::new(title, subtitle, HEADING + 225.0 * rows as f32);
    let row = |index: usize| [index as f32 / rows as f32, (index + 1) as f32 / rows as f32];

    // A few outliers would squeeze all the rest into one bar, so the two end bars gather them.
    let percent = || errors_percent.iter().filter(|error| error.is_finite()).copied();
    let mut sizes: Vec<f64> = percent().map(f64::abs).collect();
    let rank = sizes.len() * 995 / 1000;
    let reach = if sizes.is_empty() { 1.0 } else { sizes.select_nth_unstable_by(rank, f64::total_cmp).1.max(0.1) };
    let width = 2.0 * reach / BINS as f64;
    let mut counts = [0.0; BINS];
    percent().for_each(|error| counts[(((error + reach) / width) as usize).min(BINS - 1)] += 1.0);
    let x = Axis::linear(
        "predicted over measured loss, less one (%); the end bars hold all beyond",
        Unit::Plain,
        [-reach, reach],
    );
    let y = Axis::linear("rows", Unit::Plain, counts.into_iter().chain([0.0])).padded();
    let mut panel = Panel::new(&mut figure, frame.part(ALL, row(0)), x, y);
    for (bin, count) in counts.into_iter().enumerate() {
        let left = bin as f64 * width - reach;
        panel.bar((left + 0.05 * width, 0.0), (left + 0.95 * width, count), SERIES[0]);
    }

    let worst = slices.iter().flat_map(|slices| &slices.parts).map(|(_, [mean, p95])| mean.max(*p95));
    let y = Axis::linear("error (%)", Unit::Plain, worst.chain([0.0])).padded();
    for (index, Slices { name, unit, parts }) in slices.iter().enumerate() {
        let (scale, prefix) = si::prefix(unit.symbol(), parts.last().map_or(0.0, |(span, _)| span[0]));
        let name_of = |(span, _): &([f64; 2], _)| match span.map(|end| rounded(end / scale)) {
            [low, high] if low == high => low,
            [low, high] => format!("{low}–{high}"),
        };
        let x = Axis::named(&format!("{name} ({prefix}{})", unit.symbol()), parts.iter().map(name_of).collect());
        let across = if index % 2 == 0 { [0.0, 0.46] } else { [0.46, 0.92] };
        let mut panel = Panel::new(&mut figure, frame.part(across, row(1 + index / 2)), x, y.clone());
        for (place, (_, [mean, p95])) in parts.iter().enumerate() {
            panel.bar((place as f64 - 0.34, 0.0), (place as f64 - 0.02, *mean), SERIES[0]);
            panel.bar((place as f64 + 0.02, 0.0), (place as f64 + 0.34, *p95), SERIES[1]);
        }
        if index == 1.min(slices.len() - 1) {
            panel.legend([("mean".to_owned(), SERIES[0]), ("p95".to_owned(), SERIES[1])]);
        }
    }
    figure
}

/// Short enough for a label under a bar.
fn rounded(value: f64) -> String {
    significant(if value.abs() >= 10.0 { value.round() } else { format!("{value:.1e}").parse().unwrap_or(value) })
        .to_string()
}

/// Named curves of (step, objective).
pub fn learning_curve(title: &str, subtitle: &str, curves: &[(&str, Vec<(f64, f64)>)]) -> Figure {
    let (mut figure, frame) = Figure::new(title, subtitle, 460.0);
    let points = || curves.iter().flat_map(|(_, points)| points);
    let x = Axis::linear("step", Unit::Plain, points().map(|point| point.0).chain([0.0]));
    let y = Axis::linear("objective on the training rows", Unit::Plain, points().map(|point| point.1));
    let mut panel = Panel::new(&mut figure, frame.part([0.0, 0.87], ALL), x, y.log_beyond(4.0).padded());
    curves.iter().zip(SERIES).for_each(|((_, points), colour)| panel.curve(points, colour));
    panel.legend(curves.iter().map(|(name, _)| (*name).to_owned()).zip(SERIES));
    figure
}
