//! The trend of a sine's loss over the whole range: what is known, and physical rules beyond that.

use super::marquardt::from_numbers;
use crate::catalogue::temperatures_c;
use cahr_core::compact::law::TREND_GRID;
use cahr_core::compact::site::{ORIGIN, Site, WARMTH_K};
use cahr_core::compact::table::{TEMPERATURES, TREND_POINTS};
use cahr_core::perceptron::Number;
use cahr_core::range::Interval;

/// The exponents of the frequency and of the peak that ferrites stay within. Holding the table to them makes the loss
/// rise with both, everywhere.
const FREQUENCY_EXPONENTS: Interval = Interval::new(1.0, 3.0);
const PEAK_EXPONENTS: Interval = Interval::new(1.9, 3.6);

/// Past the fast edge eddy currents take over, so the loss grows at least as the square of the frequency.
const FAST_EXPONENTS: Interval = Interval::new(2.0, 2.8);

/// At small peaks a ferrite turns linear, so the exponent of the peak stays near two.
const SMALL_PEAK_EXPONENTS: Interval = Interval::new(2.0, 2.5);

/// Towards zero frequency the energy per cycle levels off. It loses at most this share of its value at the edge, with at
/// least this power of the frequency.
const MOST_DYNAMIC_SHARE: f32 = 0.75;
const LEAST_DYNAMIC_POWER: f32 = 0.6;

/// The curvature of ln P against warmth past the hot edge. With the slope at 90 °C, it puts a usual ferrite's minimum
/// near 100 °C and its loss at 140 °C a third above that, as makers' curves do.
const HOT_CURVATURE: f32 = 0.16;

/// The slopes of ln P against warmth that are carried past the hot and the cold edge. Loss rises in the cold, as the
/// anisotropy does, even where eddy currents make it fall down to room temperature.
const HOT_SLOPES: Interval = Interval::new(-0.25, 0.6);
const COLD_SLOPES: Interval = Interval::new(-0.35, -0.03);

/// The stretch inside an edge over which its slope is taken, in units of a site's coordinates.
const EDGE: f32 = 0.4;

/// Carries `value` past the ends of `span`. The two rules take the slope at that end and the distance beyond it.
fn extend(span: Interval, at: f32, value: impl Fn(f32) -> f32, rules: [fn(f32, f32) -> f32; 2]) -> f32 {
    let edge = span.nearest(at);
    if at == edge {
        return value(at);
    }
    let inner = span.nearest(edge + EDGE.copysign(edge - at));
    let slope = if inner == edge { f32::NAN } else { (value(edge) - value(inner)) / (edge - inner) };
    value(edge) + rules[usize::from(at > edge)](slope, at - edge)
}

fn slower(slope: f32, beyond: f32) -> f32 {
    let dynamic = FREQUENCY_EXPONENTS.nearest(slope) - 1.0;
    let power = (dynamic / MOST_DYNAMIC_SHARE).max(LEAST_DYNAMIC_POWER);
    beyond + (dynamic / power * (power * beyond).exp_m1()).ln_1p()
}

/// ln P of a sine at any site, from `ln_loss`, which is asked only inside `spans`.
fn extended(ln_loss: &impl Fn(Site) -> f32, spans: [Interval; 3], Site { pace, size, warmth }: Site) -> f32 {
    let by_pace: [fn(f32, f32) -> f32; 2] = [slower, |slope, beyond| FAST_EXPONENTS.nearest(slope) * beyond];
    let by_size: [fn(f32, f32) -> f32; 2] = [
        |slope, beyond| SMALL_PEAK_EXPONENTS.nearest(slope) * beyond,
        |slope, beyond| PEAK_EXPONENTS.nearest(slope) * beyond,
    ];
    let by_warmth: [fn(f32, f32) -> f32; 2] = [
        |slope, beyond| COLD_SLOPES.nearest(slope) * beyond,
        |slope, beyond| (HOT_SLOPES.nearest(slope) + HOT_CURVATURE * beyond) * beyond,
    ];
    let at_size = |warmth, size| extend(spans[0], pace, |pace| ln_loss(Site { pace, size, warmth }), by_pace);
    extend(spans[2], warmth, |warmth| extend(spans[1], size, |size| at_size(warmth, size), by_size), by_warmth)
}

/// Holds each step along a line of the table to `exponents`, outwards from the point `middle`.
fn hold(line: &mut [f32], middle: usize, step: f32, exponents: Interval) {
    let rises: Vec<f32> =
        line.array_windows().map(|[low, high]| step * exponents.nearest((high - low) / step)).collect();
    (middle + 1..line.len()).for_each(|at| line[at] = line[at - 1] + rises[at - 1]);
    (0..middle).rev().for_each(|at| line[at] = line[at + 1] - rises[at]);
}

/// The table for a sine whose ln P is known inside `spans`.
pub(crate) fn tabulate(
    ln_loss: impl Fn(Site) -> f32,
    spans: [Interval; 3],
) -> [[[Number; TEMPERATURES]; TREND_POINTS[1]]; TREND_POINTS[0]] {
    /// Holding the slopes along one axis disturbs those along the other a little, so both are held in turn.
    const ROUNDS: usize = 8;
    let [[first_pace, pace_step], [first_size, size_step]] = TREND_GRID;
    let middle = |axis: usize| {
        let position = ((spans[axis].min + spans[axis].max) / 2.0 - TREND_GRID[axis][0]) / TREND_GRID[axis][1];
        (position.round() as usize).min(TREND_POINTS[axis] - 1)
    };
    let sheets = temperatures_c().map(|celsius| {
        let mut sheet: [[f32; TREND_POINTS[1]]; TREND_POINTS[0]] = std::array::from_fn(|pace| {
            std::array::from_fn(|size| {
                let (pace, size) = (first_pace + pace_step * pace as f32, first_size + size_step * size as f32);
                extended(&ln_loss, spans, Site { pace, size, warmth: (celsius - ORIGIN[2]) / WARMTH_K })
            })
        });
        for _ in 0..ROUNDS {
            sheet.iter_mut().for_each(|line| hold(line, middle(1), size_step, PEAK_EXPONENTS));
            for size in 0..TREND_POINTS[1] {
                let mut line = sheet.map(|line| line[size]);
                hold(&mut line, middle(0), pace_step, FREQUENCY_EXPONENTS);
                sheet.iter_mut().zip(line).for_each(|(line, value)| line[size] = value);
            }
        }
        sheet
    });
    let places = (0..TREND_POINTS[0]).flat_map(|pace| (0..TREND_POINTS[1]).map(move |size| (pace, size)));
    from_numbers(places.flat_map(|(pace, size)| sheets.iter().map(move |sheet| sheet[pace][size])))
}
