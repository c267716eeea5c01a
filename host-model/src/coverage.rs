//! Recording in a model where it was measured, so that its fit band grows elsewhere.

use crate::algebra::Cholesky;
use cahr_core::compact::doubt::{likeness, shape_coordinates};
use cahr_core::compact::site::{ORIGIN, Site, WARMTH_K};
use cahr_core::compact::table::{Coverage, Doubt, KNOWN_SHAPES, Span};
use cahr_core::loops::Form;
use cahr_core::range::{Interval, ValidRange};

/// How far past the last row a site still counts as measured: 6 % in frequency and peak, and 5 K. That is well under
/// the step of a usual grid. For the slew it is 20 %.
const MARGINS: [f32; 3] = [0.06, 0.06, 5.0 / WARMTH_K];
const SLEW_MARGIN: f32 = 0.18;

/// Added to each known shape's likeness to itself. It keeps the whitening small enough for `f32`.
const JITTER: f64 = 2e-4;

/// New known shapes are picked from this many rows.
const CANDIDATES: usize = 2000;

fn widened(values: impl Iterator<Item = f32>, margin: f32) -> Interval {
    let Interval { min, max } = Interval::spanning(values).unwrap_or(Interval::new(0.0, 0.0));
    Interval::new(min - margin, max + margin)
}

/// The span of sites along each coordinate, with the margins.
pub fn spans(sites: impl Iterator<Item = Site> + Clone) -> [Interval; 3] {
    std::array::from_fn(|axis| widened(sites.clone().map(|site| site.coordinates()[axis]), MARGINS[axis]))
}

/// Adds rows to what `doubt` counts as measured. It is all zeros if nothing is yet.
///
/// Where there are many, the rows' shapes are learnt from the first.
pub fn record(doubt: &mut Doubt, rows: &[(Site, Form)]) {
    let is_first = doubt.slew.get().width() == 0.0;
    let joined = |old: &Span, new: Interval| if is_first { new } else { new.joined(old.get()) };
    for (axis, span) in spans(rows.iter().map(|row| row.0)).into_iter().enumerate() {
        let old = doubt.coverage[axis];
        let points = rows.iter().map(|row| row.0.coordinates()[axis]).map(|value| Interval::new(value, value));
        let stretches = points.chain(if is_first { Vec::new() } else { measured_stretches(&old, MARGINS[axis]) });
        doubt.coverage[axis] =
            Coverage { span: joined(&old.span, span).into(), gaps: widest_gaps(stretches.collect()), ..old };
    }
    let slew = widened(rows.iter().map(|(site, form)| site.pace + site.size + form.first), SLEW_MARGIN);
    doubt.slew = joined(&doubt.slew, slew).into();
    learn_shapes(doubt, &rows[..rows.len().min(CANDIDATES)]);
}

/// What lies between the gaps, without the margins.
fn measured_stretches(coverage: &Coverage, margin: f32) -> Vec<Interval> {
    let gaps = coverage.gaps.iter().map(Span::get).filter(|gap| gap.width() > 0.0).flat_map(|gap| [gap.min, gap.max]);
    let mut ends: Vec<f32> = gaps.chain([coverage.span.get().min + margin, coverage.span.get().max - margin]).collect();
    ends.sort_by(f32::total_cmp);
    ends.as_chunks().0.iter().map(|&[min, max]| Interval::new(min, max)).collect()
}

fn widest_gaps(mut stretches: Vec<Interval>) -> [Span; 3] {
    stretches.sort_by(|a, b| a.min.total_cmp(&b.min));
    let (mut gaps, mut reached) = (Vec::new(), stretches.first().map_or(0.0, |first| first.max));
    for stretch in stretches {
        gaps.extend((stretch.min > reached).then_some(Interval::new(reached, stretch.min)));
        reached = reached.max(stretch.max);
    }
    gaps.sort_by(|a, b| b.width().total_cmp(&a.width()));
    std::array::from_fn(|index| gaps.get(index).copied().unwrap_or(Interval::new(0.0, 0.0)).into())
}

/// Fills the free places with shapes, each time with the one that is least familiar.
fn learn_shapes(doubt: &mut Doubt, rows: &[(Site, Form)]) {
    let count = (0..KNOWN_SHAPES).take_while(|&index| doubt.whitening.weights[index][index].get() != 0.0).count();
    let mut known: Vec<[f32; 5]> = (0..count).map(|index| doubt.shapes.map(|axis| axis[index].get())).collect();
    for index in count..KNOWN_SHAPES {
        let next = rows.iter().map(|(_, form)| (doubt.unfamiliarity(form), form)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, form)) = next.filter(|(unfamiliarity, _)| f64::from(*unfamiliarity) > 1.5 * JITTER) else { break };
        known.push(shape_coordinates(form));
        let square =
            |row: usize, column: usize| known[row].iter().zip(known[column]).map(|(a, b)| (a - b) * (a - b)).sum();
        let entry = |row, column| f64::from(likeness(square(row, column))) + f64::from(row == column) * JITTER;
        let Some(factor) = Cholesky::of(known.len(), entry) else { break };
        doubt.shapes.iter_mut().zip(known[index]).for_each(|(axis, value)| axis[index] = value.into());
        for (weights, column) in doubt.whitening.weights.iter_mut().zip(factor.inverse_columns()) {
            weights.iter_mut().zip(column).for_each(|(weight, value)| *weight = (value as f32).into());
        }
    }
}

/// What `doubt` counts as measured, in SI units. It does not keep the span of the `sharpness`.
pub fn measured_range(doubt: &Doubt, sharpness: Interval) -> ValidRange {
    // Platforms round their own exponentials differently, and a calibrated file must be the same on each.
    let exp = |value: f32| libm::exp(value.into()) as f32;
    let grown = |span: Interval, unit: f32| Interval::new(unit * exp(span.min), unit * exp(span.max));
    let [pace, size, warmth] = doubt.coverage.map(|coverage| coverage.span.get());
    // Rounded, since the way there and back would leave 20 °C a little off.
    let celsius = |warmth| (Site { warmth, ..Site::default() }.temperature_c() * 1e3).round() / 1e3;
    ValidRange {
        frequency_hz: grown(pace, ORIGIN[0]),
        temperature_c: Interval::new(celsius(warmth.min), celsius(warmth.max)),
        peak_flux_t: grown(size, ORIGIN[1]),
        slew_t_per_s: grown(doubt.slew.get(), 4.0 * ORIGIN[0] * ORIGIN[1]),
        sharpness,
    }
}
