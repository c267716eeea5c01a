//! The trend of a sine's loss over the whole range: what is known, and physical rules beyond that.

use super::marquardt::{Fit, from_numbers, numbers};
use super::rules::PACES;
use super::sites::random_site;
use crate::catalogue::temperatures_c;
use crate::shapes::{self, between};
use crate::survey::{Sample, Weighted};
use cahr_core::Compact;
use cahr_core::compact::law::{TREND_GRID, kind, trend_cell};
use cahr_core::compact::site::{ORIGIN, Site, WARMTH_K};
use cahr_core::compact::table::{Law, Span, TEMPERATURES, TREND_SIZES};
use cahr_core::range::Interval;
use cahr_model::Result;
use fastrand::Rng;
use rayon::prelude::*;
use zerocopy::FromZeros;

/// The exponents of the frequency and of the peak that ferrites stay within.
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

/// The paces at which each kind of term has most of a usual ferrite's loss: 35 and 600 kHz.
const OWN_PACES: [f32; 2] = [-1.45, 1.4];

/// The table starts from the trend at those. It is then fitted at so many sites, in so many steps, with this pull back.
const TABLE_FIT: (usize, usize, f64) = (3000, 4, 0.5);

/// How many sines beyond the measured frequencies the sum is fitted to, and how far past those known they go in pace.
const BEYOND: (usize, f32) = (600, 0.7);

/// What is known of a sine's loss: `ln_loss` is asked only inside the `known` spans.
#[derive(Clone, Copy)]
pub(crate) struct Trend<'a> {
    pub ln_loss: &'a (dyn Fn(Site) -> f32 + Sync),
    pub known: [Interval; 3],
}

/// ln P of a sine by a finished model, and the spans in which that is to be taken as it is.
pub(crate) fn of_model(model: Compact) -> (impl Fn(Site) -> f32, [Interval; 3]) {
    let (sine, everywhere) = (shapes::sine(), Interval::new(f32::MIN, f32::MAX));
    let paces = Interval::new(PACES.min, (model.range().frequency_hz.max / ORIGIN[0]).ln());
    (move |site| model.table().law.ln_loss(site, &sine).0, [paces, everywhere, everywhere])
}

impl<'a> Trend<'a> {
    pub fn of((ln_loss, known): &'a (impl Fn(Site) -> f32 + Sync, [Interval; 3])) -> Self {
        Self { ln_loss, known: *known }
    }

    /// ln P of a sine at any site.
    fn at(&self, Site { pace, size, warmth }: Site) -> f32 {
        let by_pace: [fn(f32, f32) -> f32; 2] = [slower, |slope, beyond| FAST_EXPONENTS.nearest(slope) * beyond];
        let by_size: [fn(f32, f32) -> f32; 2] = [
            |slope, beyond| SMALL_PEAK_EXPONENTS.nearest(slope) * beyond,
            |slope, beyond| PEAK_EXPONENTS.nearest(slope) * beyond,
        ];
        let by_warmth: [fn(f32, f32) -> f32; 2] = [
            |slope, beyond| COLD_SLOPES.nearest(slope) * beyond,
            |slope, beyond| (HOT_SLOPES.nearest(slope) + HOT_CURVATURE * beyond) * beyond,
        ];
        let Self { ln_loss, known: [paces, sizes, warmths] } = *self;
        let at_size = |warmth, size| extend(paces, pace, |pace| ln_loss(Site { pace, size, warmth }), by_pace);
        extend(warmths, warmth, |warmth| extend(sizes, size, |size| at_size(warmth, size), by_size), by_warmth)
    }

    /// The paces that are answered.
    fn paces(&self, fitted: &[Span; 3]) -> Interval {
        Interval::new(PACES.min, self.known[0].max.max(fitted[0].get().max + BEYOND.1))
    }

    /// Model-labelled sines below and above the `fitted` frequencies: the loss `at_edge` of those, times the trend's
    /// ratio from there. Together they count for `rows` measured rows at most.
    pub fn beyond_in_pace(
        &self,
        fitted: &[Span; 3],
        at_edge: impl Fn(Site) -> f32 + Sync,
        rows: f32,
        random: &mut Rng,
    ) -> Vec<Weighted> {
        let paces = self.paces(fitted);
        let draw = |_| Site { pace: between(random, paces.min, paces.max), ..random_site(random, fitted) };
        let sites: Vec<Site> = (0..BEYOND.0).map(draw).filter(|site| site.within(fitted) != *site).collect();
        let label = |site: Site| {
            let edge = site.within(fitted);
            let rise = FREQUENCY_EXPONENTS.nearest((self.at(site) - self.at(edge)) / (site.pace - edge.pace));
            let ln_loss = at_edge(edge) + rise * (site.pace - edge.pace);
            (Sample { site, form: shapes::sine(), ln_loss }, rows / BEYOND.0 as f32)
        };
        sites.into_par_iter().map(label).collect()
    }

    /// Fills in `law`'s table, so that its sum follows the trend beyond the fitted peaks and temperatures.
    pub fn tabulate(&self, law: &mut Law, random: &mut Rng) -> Result<()> {
        let sizes: [f32; TREND_SIZES] = std::array::from_fn(|index| TREND_GRID[0] + TREND_GRID[1] * index as f32);
        let warmths = temperatures_c().map(|celsius| (celsius - ORIGIN[2]) / WARMTH_K);
        let over_square = |site: Site| self.at(site) - 2.0 * site.size;
        let points = sizes.into_iter().flat_map(|size| warmths.map(|warmth| (size, warmth)));
        law.trend = from_numbers(
            points.flat_map(|(size, warmth)| OWN_PACES.map(|pace| over_square(Site { pace, size, warmth }))),
        );

        let (paces, (count, steps, pull), sine) = (self.paces(&law.fitted), TABLE_FIT, shapes::sine());
        let all = [
            paces,
            Interval::new(sizes[0], sizes[TREND_SIZES - 1]),
            Interval::new(warmths[0], warmths[TEMPERATURES - 1]),
        ];
        let sites: Vec<Site> = (0..count).map(|_| random_site(random, &all.map(Span::from))).collect();
        let rows = sites.into_par_iter().filter_map(|site| {
            let held = Site { pace: site.pace, ..site.within(&law.fitted) };
            let ln_loss = (held != site).then(|| law.ln_sum(held, held, &sine) + self.at(site) - self.at(held))?;
            Some((site, held, ln_loss))
        });
        let error = |trend: &_, &(site, held, ln_loss): &(Site, Site, f32), derivatives: &mut [f32]| {
            let law = Law { trend: *trend, sum: law.sum, ..Law::new_zeroed() };
            let terms = law.terms(site, held, &sine);
            let total: f32 = terms.iter().sum();
            derivatives.fill(0.0);
            for (site, sign) in [(site, 1.0), (held, -1.0)].into_iter().take(derivatives.len()) {
                let [sizes, warmths] =
                    trend_cell(site).map(|(first, along)| [(first, 1.0 - along), (first + 1, along)]);
                for ((size, by_size), (warmth, by_warmth)) in
                    sizes.into_iter().flat_map(|size| warmths.map(|warmth| (size, warmth)))
                {
                    for (index, term) in terms.iter().enumerate() {
                        derivatives[2 * (size * TEMPERATURES + warmth) + kind(index)] +=
                            sign * by_size * by_warmth * term / total;
                    }
                }
            }
            (site.pace + 2.0 * site.size + total.ln() - ln_loss, 1.0)
        };
        let (rows, centre) = (rows.collect::<Vec<_>>(), numbers(&law.trend));
        let penalty = |row, column| if row == column { pull } else { 0.0 };
        law.trend =
            Fit { rows: &rows, error, knee: 1.0, penalty, centre: &centre }.run(law.trend, steps, |_| Ok(()))?;
        hold_exponents(law);
        Ok(())
    }
}

/// Holds each step of the table along the peak to [`PEAK_EXPONENTS`], outwards from the middle of the fitted peaks.
fn hold_exponents(law: &mut Law) {
    let sizes = law.fitted[1].get();
    let [(middle, _), _] = trend_cell(Site { size: sizes.min + sizes.width() / 2.0, ..Site::default() });
    for (warmth, kind) in (0..TEMPERATURES).flat_map(|warmth| (0..2).map(move |kind| (warmth, kind))) {
        let mut line = law.trend.map(|row| row[warmth][kind].get());
        let held =
            |[low, high]: &[f32; 2]| TREND_GRID[1] * (PEAK_EXPONENTS.nearest(2.0 + (high - low) / TREND_GRID[1]) - 2.0);
        let rises: Vec<f32> = line.array_windows().map(held).collect();
        (middle + 1..line.len()).for_each(|at| line[at] = line[at - 1] + rises[at - 1]);
        (0..middle).rev().for_each(|at| line[at] = line[at + 1] - rises[at]);
        law.trend.iter_mut().zip(line).for_each(|(row, value)| row[warmth][kind] = value.into());
    }
}
