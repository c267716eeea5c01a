//! The compact model: each loop's loss and doubt, and their sum over a period. It is `docs/compact.md` as code.

use super::period::Period;
use super::rainflow::{Loop, TINY};
use super::{Real, pairwise, series_exp as exp, series_ln as ln};
use cahr_core::compact::score::WIDEST;
use cahr_core::compact::site::{ORIGIN, WARMTH_K};
use cahr_core::compact::table::{BiasLaw, Calibration, Coverage, Doubt, Law, Span, Table};
use cahr_core::compact::{MINOR_LOOP_WIDTH, OFFSET_SHARES, SPLIT_TRAVEL, bias, calibration, doubt, law};
use cahr_core::perceptron::{Dense, Number, Perceptron};
use cahr_core::range::Interval;
use cahr_core::{Magnetisation, OperatingPoint, Reason, Reasons};

/// Pace, size and warmth: ln f, ln B̂ and T on common scales.
type Site = [Real; 3];

fn stored(number: &Number) -> Real {
    number.get() as Real
}

fn square(value: Real) -> Real {
    value * value
}

fn nearest(span: &Span, value: Real) -> Real {
    value.clamp(stored(&span.0[0]), stored(&span.0[1]))
}

fn excess(span: &Span, value: Real) -> Real {
    (value - nearest(span, value)).abs()
}

fn within(spans: &[Span; 3], site: Site) -> Site {
    std::array::from_fn(|axis| nearest(&spans[axis], site[axis]))
}

fn progress(Interval { min, max }: Interval, value: Real) -> Real {
    (value.clamp(min as Real, max as Real) - min as Real) / (max as Real - min as Real)
}

fn dense<const I: usize, const O: usize>(layer: &Dense<I, O>, inputs: [Real; I]) -> [Real; O] {
    std::array::from_fn(|o| {
        (0..I).fold(stored(&layer.biases[o]), |sum, i| sum + stored(&layer.weights[i][o]) * inputs[i])
    })
}

fn bend(x: Real) -> Real {
    x / (1.0 + square(x) / 4.0)
}

fn perceptron<const I: usize, const A: usize, const B: usize>(net: &Perceptron<I, A, B>, inputs: [Real; I]) -> Real {
    dense(&net.last, dense(&net.second, dense(&net.first, inputs).map(bend)).map(bend))[0]
}

/// The step of an even grid that holds `value`, or the nearest one, and how far along it `value` lies.
fn locate(value: Real, [first, step]: [f32; 2], points: usize) -> (usize, Real) {
    let position = (value - first as Real) * (1.0 / step as Real);
    let index = (position as usize).min(points - 2);
    (index, position - index as Real)
}

pub fn at_temperature(table: &[Number; 10], temperature_c: Real) -> Real {
    let (index, along) = locate(temperature_c, [-40.0, 20.0], 10);
    stored(&table[index]) + (stored(&table[index + 1]) - stored(&table[index])) * along
}

/// The trend for one kind of term: bilinear in size and temperature.
fn trend(law: &Law, [_, size, warmth]: Site, kind: usize) -> Real {
    let (index, along) = locate(size, law::TREND_GRID, law.trend.len());
    let at = |index: usize| at_temperature(&law.trend[index].map(|point| point[kind]), celsius(warmth));
    at(index) + (at(index + 1) - at(index)) * along
}

pub fn celsius(warmth: Real) -> Real {
    ORIGIN[2] as Real + warmth * WARMTH_K as Real
}

/// ln P without a bias, and the correction's inputs.
fn ln_unbiased(law: &Law, site: Site, one: &Loop) -> (Real, [Real; 9]) {
    let fitted @ [pace, size, warmth] = within(&law.fitted, site);
    let (steepest, resonance) = (site[0] + (one.second - one.first), stored(&law.sum.resonance));
    let steep = 0.5 * (steepest + resonance - (square(steepest - resonance) + 1.0).sqrt());
    let logs =
        [size, warmth, size * size, size * warmth, warmth * warmth, site[0], one.root, one.first, one.dwell, steep];
    let term =
        |k: usize| exp(dense(&law.sum.terms, logs)[k] + (trend(law, site, k % 4 / 2) - trend(law, fitted, k % 4 / 2)));
    let ln_sum = site[0] + 2.0 * site[1] + ln(pairwise(&(0..8).map(term).collect::<Vec<_>>()));
    let limited = |input: Real| input.clamp(-law::INPUT_LIMIT as Real, law::INPUT_LIMIT as Real);
    let inputs = [
        1.5 * pace,
        size,
        exp(size) - 1.3,
        warmth,
        limited(2.0 * one.first - 1.0),
        limited(8.0 * (one.first - 2.0 * one.root) - 0.5),
        limited(3.0 * one.dwell - 1.0),
        3.0 * one.asymmetry - 0.7,
        limited(3.0 * (one.second - one.first - 2.0 * one.root) - 0.5),
    ];
    (ln_sum + law::CORRECTION_LIMIT as Real * bend(perceptron(&law.correction, inputs).clamp(-2.0, 2.0)), inputs)
}

/// The square of the half-width for lying beyond the measurements or in a gap, and whether that is noticeable.
fn uncovered(coverage: &Coverage, value: Real) -> (Real, bool) {
    let (rate, gap_rate) = (stored(&coverage.rate), doubt::GAP_RATE as Real);
    let mut sides = coverage.gaps.iter().map(|gap| (value - stored(&gap.0[0]), stored(&gap.0[1]) - value));
    let in_gap = sides.rfind(|&(after, before)| after > 0.0 && before > 0.0).map_or(0.0, |(after, before)| {
        let product = after * before;
        square(rate) * (square(gap_rate) * product * product * product).min(square(after.min(before)))
    });
    let (knee, excess) = (doubt::BEYOND_KNEE as Real, excess(&coverage.span, value));
    let beyond = rate * knee * excess / (knee + excess);
    (square(beyond) + in_gap, beyond > 0.0 || in_gap > square(doubt::NOTICEABLE as Real))
}

/// The square of the half-width for all distance from the measurements, and what was not measured.
fn distance(doubt: &Doubt, site: Site, one: &Loop) -> (Real, Reasons) {
    let [pace, size, warmth] = [0, 1, 2].map(|axis| uncovered(&doubt.coverage[axis], site[axis]));
    let slew = doubt::SLEW_RATE as Real * excess(&doubt.slew, site[0] + site[1] + one.first);
    let own = [one.first, one.dwell, one.asymmetry, one.first - 2.0 * one.root, one.offset];
    let apart = |known: usize, j: usize| stored(&doubt.shapes[j][known]) - doubt::SHAPE_WEIGHTS[j] as Real * own[j];
    let likeness = std::array::from_fn(|known| 1.0 / (1.0 + (0..5).map(|j| square(apart(known, j))).sum::<Real>()));
    let unfamiliarity = 1.0 - pairwise(&dense(&doubt.whitening, likeness).map(square));
    let spike = ((one.second - 2.0 * one.first - one.asymmetry).min(2.0) - doubt::SPIKE[0] as Real).max(0.0);
    let strange = stored(&doubt.strange_variance) * (unfamiliarity - stored(&doubt.familiar));
    let shape = strange.max(square(doubt::SPIKE[1] as Real * spike));
    let reasons = Reasons::when(stored(&doubt.from_datasheet) != 0.0, Reason::Material)
        | Reasons::when(pace.1, Reason::Frequency)
        | Reasons::when(size.1, Reason::PeakFlux)
        | Reasons::when(warmth.1, Reason::Temperature)
        | Reasons::when(slew > 0.0 && !pace.1 && !size.1, Reason::Slew)
        | Reasons::when(shape > square(doubt::NOTICEABLE as Real), Reason::Shape);
    ((pace.0 + size.0).max(square(slew)) + warmth.0 + shape, reasons)
}

/// The DC curve at one temperature.
#[derive(Clone, Copy)]
struct Curve {
    permeability: Real,
    saturation_t: Real,
}

impl Curve {
    fn flux_t(self, field_a_per_m: Real) -> Real {
        let drive =
            (Magnetisation::MU_0 as Real * self.permeability * field_a_per_m / self.saturation_t).abs().min(1e6);
        self.saturation_t * drive / (1.0 + square(drive)).sqrt()
    }
}

fn strength(share: Real) -> Real {
    3.0 * share * share / (share + bias::KNEE as Real)
}

/// ln of a bias's factor, the square of the half-width that it adds, and whether it rests on other ferrites.
fn biased(bias: &BiasLaw, site: Site, one: &Loop, share: Real, curve: Curve) -> (Real, Real, bool) {
    let saturation_t = curve.saturation_t;
    let ([pace, size, warmth], limit) = (within(&bias.fitted, site), 0.7 * law::INPUT_LIMIT as Real);
    let inputs = [
        1.5 * pace,
        size,
        4.0 * (exp(size) * ORIGIN[1] as Real / saturation_t).min(0.75) - 1.0,
        warmth,
        (2.0 * one.first - 1.0).clamp(-limit, limit),
        (3.0 * one.dwell - 1.0).max(-1.0),
        3.0 * one.asymmetry.min(0.7) - 0.7,
        6.0 * share.min(bias::LARGEST_FITTED_SHARE as Real) - 2.0,
    ];
    let beyond = |index: usize, value| excess(&bias.measured[index], value);
    let shape = bias::UNMEASURED_SHAPE as Real * (4.0 * (beyond(2, one.first) + beyond(3, one.dwell))).min(1.0);
    let stronger =
        2.0 * (share - curve.flux_t(stored(&bias.largest_a_per_m)) / saturation_t).max(0.0) / share.max(TINY);
    let unmeasured = (shape + 0.5 * (beyond(0, site[0]) + beyond(1, site[2])) + stronger).min(1.0);
    let (strength, [at_once, rate]) = (strength(share), bias::UNMEASURED_WIDTH.map(|width| width as Real));
    let presence = strength / (strength + 0.05);
    let variance = square(stored(&bias.width) * presence) + square(unmeasured * (at_once * presence + rate * strength));
    (strength * perceptron(&bias.factor, inputs), variance, unmeasured > 0.1)
}

/// ln of a calibration's factor, and the square of the half-width that takes the place of the scatter.
fn calibrated(calibration: &Calibration, site: Site, one: &Loop, share: Real) -> (Real, Real) {
    let reach = calibration::REACH as Real;
    let [x, y, z] = site.map(|coordinate| coordinate.clamp(-reach, reach));
    let (first, dwell) = (one.first.min(reach) - 0.5, one.dwell - 0.3);
    let terms = [1.0, x, y, z, first, dwell, strength(share), x * x, x * y, y * y, z * z, x * first];
    let dot = |row: &[Number]| row.iter().zip(terms).fold(0.0, |sum, (entry, term)| sum + stored(entry) * term);
    let rows = (0..12).map(|row| &calibration.doubt[row * (row + 1) / 2..][..=row]);
    (dot(&calibration.coefficients), rows.fold(square(stored(&calibration.scatter)), |sum, row| sum + square(dot(row))))
}

/// What adds up over loops: the loss, the same without calibration, and the loss times its half-width.
#[derive(Clone, Copy, Default)]
pub struct Score {
    pub loss: Real,
    uncalibrated: Real,
    pub doubt: Real,
    pub estimated_because: Reasons,
}

impl Score {
    pub fn times(self, by: Real) -> Self {
        Self { loss: self.loss * by, uncalibrated: self.uncalibrated * by, doubt: self.doubt * by, ..self }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            loss: self.loss + other.loss,
            uncalibrated: self.uncalibrated + other.uncalibrated,
            doubt: self.doubt + other.doubt,
            estimated_because: self.estimated_because | other.estimated_because,
        }
    }

    /// The loss, the ends of the band and the ends of the fit band.
    pub fn losses(self, table: &Table) -> [Real; 5] {
        let factor = |spread: Real| exp((square(spread) + square(self.doubt / self.loss.max(TINY))).sqrt());
        let [below, above] = table.doubt.spread.map(|spread| factor(stored(&spread)));
        let (low, high) = (self.loss / factor(0.0), self.loss * factor(0.0));
        [self.loss, (self.uncalibrated / below).min(low), (self.uncalibrated * above).max(high), low, high]
    }
}

/// Where and how the network is compared with a loop.
pub struct Comparison {
    pub site: Site,
    pub fitted: Site,
    pub ln_additions: Real,
    pub distance: Real,
}

fn score_loop(table: &Table, one: &Loop, point: OperatingPoint, dc_t: Real, curve: Curve) -> (Score, Comparison) {
    let site = [
        ln(point.frequency_hz as Real / one.time * (1.0 / ORIGIN[0] as Real)),
        ln(one.peak * (1.0 / ORIGIN[1] as Real)),
        (point.temperature_c as Real - ORIGIN[2] as Real) * (1.0 / WARMTH_K as Real),
    ];
    let (ln_loss, inputs) = ln_unbiased(&table.law, site, one);
    let share = (dc_t.abs() / curve.saturation_t).min(1.0);
    let (ln_bias, bias_variance, is_borrowed) =
        if share > 0.0 { biased(&table.bias, site, one, share, curve) } else { (0.0, 0.0, false) };
    let (ln_calibration, variance) = if stored(&table.calibration.scatter) > 0.0 {
        calibrated(&table.calibration, site, one, share)
    } else {
        let both = std::array::from_fn(|index| if index < 9 { inputs[index] } else { inputs[index - 9].abs() });
        (0.0, square(exp(dense(&table.doubt.scatter, both)[0].min(0.0))))
    };
    let (distance, reasons) = distance(&table.doubt, site, one);
    let uncalibrated = exp(ln_loss + ln_bias) * one.time;
    let loss = uncalibrated * exp(ln_calibration);
    let doubt = loss * (variance + bias_variance + distance).sqrt().min(WIDEST as Real);
    let fitted = within(&table.law.fitted, site);
    let ln_additions = ln_loss + ln_bias + ln_calibration - ln_unbiased(&table.law, fitted, one).0;
    (
        Score { loss, uncalibrated, doubt, estimated_because: reasons | Reasons::when(is_borrowed, Reason::Bias) },
        Comparison { site, fitted, ln_additions, distance },
    )
}

/// The period's score, and how the network is compared with its main loop.
pub fn score_period(table: &Table, period: &Period, point: OperatingPoint) -> (Score, Comparison) {
    let (whole, temperature_c) = (&period.whole, point.temperature_c as Real);
    let permeability = at_temperature(&table.limits.permeability, temperature_c).max(10.0);
    let saturation_t = at_temperature(&table.limits.saturation_t, temperature_c).max(0.01);
    let curve = Curve { permeability, saturation_t };
    let stated_t = curve.flux_t(point.bias_a_per_m as Real);
    let own_share =
        if point.bias_a_per_m == 0.0 { progress(OFFSET_SHARES, whole.mean.abs() / whole.peak) } else { 0.0 };
    let own_t = whole.mean * own_share;
    let score = |one: &Loop, dc_t| score_loop(table, one, point, dc_t, curve);

    let (unsplit, split) = (score(whole, stated_t + own_t), progress(SPLIT_TRAVEL, period.minor_travel));
    if split == 0.0 {
        return unsplit;
    }
    let (main, minors) = period.split();
    let minors = minors.iter().fold(Score::default(), |sum, minor| {
        let (mut found, _) = score(minor, (square(stated_t) + square(own_t + (minor.mean - whole.mean))).sqrt());
        found.doubt += found.loss * MINOR_LOOP_WIDTH as Real * (1.0 - minor.peak / whole.peak).abs();
        sum.plus(Score { estimated_because: Reason::Shape.into(), ..found })
    });
    let (main, comparison) = score(&main, stated_t + own_t);
    let unsplit = if split < 1.0 { unsplit.0.times(1.0 - split) } else { Score::default() };
    (unsplit.plus(main.plus(minors).times(split)), comparison)
}
