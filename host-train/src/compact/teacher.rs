//! A Gaussian process that fills the gaps in a data set.
//!
//! A few hundred rows leave a perceptron free to do anything between them. The process interpolates ln P smoothly, around
//! the base materials' mean or around a parent model, and so can label what was not measured. It expects a ferrite to
//! differ from that as the base materials do from each other, as a change in each physical term would make it, and
//! smoothly besides.

use super::prior::{BASE_MATERIALS, Prior};
use super::sites::ln_unbiased;
use super::sum;
use crate::progress::Monitor;
use crate::survey::Sample;
use cahr_core::Compact;
use cahr_core::compact::site::Site;
use cahr_core::compact::table::Law;
use cahr_core::loops::Form;
use cahr_model::algebra::{Cholesky, dot};
use cahr_model::{Error, Result};
use rayon::prelude::*;

/// A solve takes the cube of its rows, so the tuning uses a few hundred and the fit some more. A larger data set needs
/// the teacher only in its empty corners.
const TUNING_ROWS: usize = 300;
pub(crate) const FITTING_ROWS: usize = 1500;

/// The base materials are tuned on this many rows each, which is where the tuning matters most.
const BASE_TUNING_ROWS: usize = 150;

/// Each number of a [`Tuning`] is tried this much higher and lower, in turn: for one material, and for the base's.
const STEPS: [f64; 3] = [0.8, 0.6, 0.3];
const BASE_STEPS: [f64; 4] = [0.8, 0.8, 0.4, 0.2];

/// What a [`Tuning`] pays for the square of its distance from the usual one, in units of ln likelihood.
const UNUSUAL_COST: f64 = 1.0;

/// A parent is much nearer the truth than the base materials are: ln of how much less is expected to differ.
const NEARER_PARENT: f64 = -1.7;

/// ln P of a typical ferrite at the origin of a site's coordinates.
const LN_TYPICAL_LOSS: f64 = 11.0;

/// How much a term's two slopes and three curvatures differ between ferrites, over how much its level does.
const KIND_SPREADS: [f32; 6] = [0.5, 0.5, 0.2, 0.2, 0.2, 1.0];
const SENSITIVITIES: usize = 8 * KIND_SPREADS.len();

/// A form is a sine's if its dwell less its `first` is this, give or take the second number. Rigs make sines with
/// another amplifier, so their errors say little of other shapes.
const SINE: [f32; 2] = [0.195, 0.04];

/// The broad part's length scales, over its tuned one, along all eight axes.
const BROAD_LENGTHS: [f64; 8] = [1.0, 0.6, 1.0, 1.7, 1.4, 0.8, 1.0, 0.3];

/// The numbers that shape the covariance, at the places named below. Sizes and lengths are logarithms.
pub(crate) type Tuning = [f64; 23];
/// The sizes of: the mix of base materials, the changes of physical terms, and the four smooth parts, and how far the
/// mix changes from site to site.
const MIX: usize = 0;
const PHYSICAL: usize = 1;
const LOCAL: usize = 2;
const SHAPELESS: usize = 3;
const OF_SINES: usize = 4;
const BROAD: usize = 5;
const MOVING_MIX: usize = 21;
/// The noise, and how its logarithm changes over four units of ln P.
const NOISE: usize = 6;
const NOISE_TREND: usize = 7;
/// How the local part's logarithm changes over four units of ln P, and three each of pace and of ln sharpness.
const LOCAL_TRENDS: usize = 8;
/// The lengths of the local part along the site, ln sharpness and dwell; of the shapeless one along the site; and of the
/// other three.
const LOCAL_LENGTHS: usize = 11;
const SHAPELESS_LENGTHS: usize = 16;
const SINE_LENGTH: usize = 19;
const BROAD_LENGTH: usize = 20;
const MOVING_MIX_LENGTH: usize = 22;

/// The numbers that one material's rows may change. Those of the local part stay the base's: rows of a few shapes would
/// make it follow their rig, and it would then mislead on the other shapes.
const OWN: [usize; 13] = [
    MIX,
    PHYSICAL,
    SHAPELESS,
    OF_SINES,
    BROAD,
    MOVING_MIX,
    NOISE,
    NOISE_TREND,
    SHAPELESS_LENGTHS,
    SHAPELESS_LENGTHS + 1,
    SHAPELESS_LENGTHS + 2,
    SINE_LENGTH,
    MOVING_MIX_LENGTH,
];

/// A sharper shape differs between ferrites as a triangle does at its frequency times this power of its sharpness.
const SHARPNESS_POWER: f32 = 0.6;

/// Where the search for the base materials' tuning starts: parts of 5 to 30 %, smooth over a few units.
const FIRST_GUESS: Tuning = [
    -1.1, -1.2, -2.5, -2.4, -3.2, -2.6, -4.3, -1.0, -1.0, 0.5, -1.0, 0.0, 0.3, 1.2, 0.4, 0.0, 1.4, 1.0, 0.3, 0.0, 1.7,
    -2.5, 1.0,
];

/// What is expected before any row is seen.
#[derive(Clone, Copy)]
pub(crate) struct Expectation<'a> {
    pub prior: &'a Prior,
    /// A typical ferrite's law.
    pub typical: &'a Law,
    pub parent: Option<Compact<'a>>,
}

/// A site and a form, with what is expected there.
struct Point {
    /// The site, the base materials' mean ln P, and four numbers of the form. A sine's dwell counts as none.
    axes: [f64; 8],
    /// One for a sine, and nearly zero for any other measured shape.
    sine: f64,
    /// How each base material differs from their mean.
    differences: [f64; BASE_MATERIALS],
    /// How ln P changes with each coefficient of the typical sum, times how much that differs between ferrites.
    sensitivities: [f64; SENSITIVITIES],
    expected: f64,
}

impl Expectation<'_> {
    fn at(self, site: Site, form: &Form) -> Point {
        let ln_losses = self.prior.ln_losses(site, form).map(f64::from);
        let mean = cahr_model::statistics::mean(ln_losses);
        let level = (mean - LN_TYPICAL_LOSS) as f32;
        let sine = (-((form.dwell - form.first - SINE[0]) / SINE[1]).powi(2)).exp();
        let (pace, dwell) = (site.pace + SHARPNESS_POWER * form.first, form.dwell * (1.0 - sine));
        let axes = [pace, site.size, site.warmth, level, form.first, dwell, form.asymmetry, form.unevenness()];
        let ((shares, _), inputs) = (sum::shares(&self.typical.sum, site, form), self.typical.sum.inputs(site, form));
        let sensitivity =
            |index: usize| shares[index % 8] * inputs[..5].get(index / 8).unwrap_or(&1.0) * KIND_SPREADS[index / 8];
        Point {
            axes: axes.map(f64::from),
            sine: sine.into(),
            differences: ln_losses.map(|ln_loss| ln_loss - mean),
            sensitivities: std::array::from_fn(|index| sensitivity(index).into()),
            expected: self.parent.map_or(mean, |parent| ln_unbiased(parent, site, form).into()),
        }
    }

    /// Each sample's point, and how far its ln P lies from what is expected.
    fn rows(self, samples: &[Sample]) -> Vec<(Point, f64)> {
        let row = |sample: &Sample| {
            let point = self.at(sample.site, &sample.form);
            let gap = f64::from(sample.ln_loss) - point.expected;
            (point, gap)
        };
        samples.iter().take(FITTING_ROWS).map(row).collect()
    }
}

impl Point {
    fn scaled(&self, tuning: &Tuning) -> Scaled {
        let [pace, size, warmth, level, first, dwell, ..] = self.axes;
        let size_of = |index: usize| tuning[index].exp();
        let part = |size: f64, axes: &[f64], length: &dyn Fn(usize) -> f64| {
            (size, std::array::from_fn(|axis| axes.get(axis).map_or(0.0, |value| value * 5f64.sqrt() / length(axis))))
        };
        let modulation = dot(&tuning[LOCAL_TRENDS..][..3], &[level / 4.0, pace / 3.0, first / 3.0]).exp();
        let mut linear = [0.0; 64];
        // The level is all but free.
        let features = [1.0].into_iter().chain(self.differences.map(|difference| difference * size_of(MIX)));
        let features = features.chain(self.sensitivities.map(|sensitivity| sensitivity * size_of(PHYSICAL)));
        linear.iter_mut().zip(features).for_each(|(slot, value)| *slot = value);
        let smooth = [
            part(size_of(LOCAL) * modulation, &[pace, size, warmth, first, dwell], &|axis| {
                size_of(LOCAL_LENGTHS + axis)
            }),
            part(size_of(SHAPELESS), &[pace, size, warmth], &|axis| size_of(SHAPELESS_LENGTHS + axis)),
            part(size_of(OF_SINES) * self.sine, &[pace, size, warmth], &|_| size_of(SINE_LENGTH)),
            part(size_of(BROAD), &self.axes, &|axis| size_of(BROAD_LENGTH) * BROAD_LENGTHS[axis]),
            part(size_of(MOVING_MIX), &[pace, size, warmth], &|_| size_of(MOVING_MIX_LENGTH)),
        ];
        Scaled { smooth, differences: self.differences, linear }
    }
}

/// A point in the units of the covariance.
struct Scaled {
    /// Each smooth part's size here, and the point's place in that part's lengths.
    smooth: [(f64, [f64; 8]); 5],
    /// What the last of them multiplies.
    differences: [f64; BASE_MATERIALS],
    linear: [f64; 64],
}

impl Scaled {
    /// Matérn's 5/2 covariance for each smooth part, plus the linear one.
    fn covariance(&self, other: &Self) -> f64 {
        let smooth = self.smooth.iter().zip(&other.smooth).map(|((size, axes), (other_size, other_axes))| {
            let square: f64 = axes.iter().zip(other_axes).map(|(a, b)| (a - b) * (a - b)).sum();
            let distance = square.sqrt();
            size * other_size * (1.0 + distance + square * (1.0 / 3.0)) * (-distance).exp()
        });
        let factors = [1.0, 1.0, 1.0, 1.0, dot(&self.differences, &other.differences)];
        smooth.zip(factors).map(|(part, factor)| part * factor).sum::<f64>() + dot(&self.linear, &other.linear)
    }
}

/// The process, conditioned on some rows.
struct Conditioned {
    tuning: Tuning,
    points: Vec<Scaled>,
    factor: Cholesky,
    coefficients: Vec<f64>,
    /// The negative logarithm of the rows' likelihood.
    cost: f64,
}

impl Conditioned {
    fn new(rows: &[(Point, f64)], tuning: Tuning) -> Option<Self> {
        /// Keeps the covariance definite if the noise is tuned down to nothing.
        const LEAST_NOISE: f64 = 1e-6;
        let points: Vec<Scaled> = rows.iter().map(|(point, _)| point.scaled(&tuning)).collect();
        let lower = (0..rows.len()).into_par_iter().map(|index| {
            let mut row: Vec<f64> = points[..=index].iter().map(|other| points[index].covariance(other)).collect();
            row[index] +=
                (2.0 * (tuning[NOISE] + tuning[NOISE_TREND] / 4.0 * rows[index].0.axes[3])).exp() + LEAST_NOISE;
            row
        });
        let factor = Cholesky::new(lower.collect())?;
        let gaps: Vec<f64> = rows.iter().map(|row| row.1).collect();
        let coefficients = factor.solve(&gaps);
        let cost = dot(&gaps, &coefficients) / 2.0 + factor.ln_determinant();
        Some(Self { tuning, points, factor, coefficients, cost })
    }
}

/// The tuning near `usual` that makes the sets of rows most likely.
fn tune(
    sets: &[Vec<(Point, f64)>],
    usual: Tuning,
    steps: &[f64],
    free: &[usize],
    monitor: &mut Monitor,
) -> Result<Tuning> {
    let cost = |tuning: Tuning| {
        let of_set = |rows: &Vec<_>| {
            Conditioned::new(&rows[..rows.len().min(TUNING_ROWS)], tuning).map_or(f64::INFINITY, |fit| fit.cost)
        };
        let unusual: f64 = tuning.iter().zip(usual).map(|(own, usual)| (own - usual) * (own - usual)).sum();
        (sets.iter().map(of_set).sum::<f64>() + UNUSUAL_COST * unusual, tuning)
    };
    let mut best = cost(usual);
    for (step, index) in steps.iter().flat_map(|&step| free.iter().map(move |&index| (step, index))) {
        monitor.poll()?;
        let trial = |step: f64| cost(std::array::from_fn(|at| best.1[at] + if at == index { step } else { 0.0 }));
        let (up, down) = rayon::join(|| trial(step), || trial(-step));
        best = [up, down].into_iter().fold(best, |best, trial| if trial.0 < best.0 { trial } else { best });
    }
    Ok(best.1)
}

/// The tuning that makes the base materials most likely, each around the nine others' mix.
pub(crate) fn usual_tuning(prior: &Prior, typical: &Law, materials: &[Vec<Sample>]) -> Result<Tuning> {
    let sets = materials.iter().enumerate().map(|(material, samples)| {
        let mut rows =
            Expectation { prior, typical, parent: None }.rows(&samples[..samples.len().min(BASE_TUNING_ROWS)]);
        for (point, gap) in &mut rows {
            let shift = std::mem::take(&mut point.differences[material]) / (BASE_MATERIALS - 1) as f64;
            *gap += shift;
            point
                .differences
                .iter_mut()
                .enumerate()
                .filter(|(other, _)| *other != material)
                .for_each(|(_, other)| *other += shift);
        }
        rows
    });
    tune(
        &sets.collect::<Vec<_>>(),
        FIRST_GUESS,
        &BASE_STEPS,
        &Vec::from_iter(0..FIRST_GUESS.len()),
        &mut Monitor::silent(),
    )
}

/// Labels any site and form with a loss.
pub(crate) struct Teacher<'a> {
    expectation: Expectation<'a>,
    process: Conditioned,
}

impl<'a> Teacher<'a> {
    /// Fits samples, which must come in random order.
    pub fn fit(
        expectation: Expectation<'a>,
        mut usual: Tuning,
        samples: &[Sample],
        monitor: &mut Monitor,
    ) -> Result<Self> {
        if expectation.parent.is_some() {
            [MIX, PHYSICAL, LOCAL, SHAPELESS, OF_SINES, BROAD, MOVING_MIX]
                .into_iter()
                .for_each(|index| usual[index] += NEARER_PARENT);
        }
        let rows = [expectation.rows(samples)];
        let process = Conditioned::new(&rows[0], tune(&rows, usual, &STEPS, &OWN, monitor)?);
        let singular = || Error::Unusable("the rows are too far from any ferrite's to be interpolated".into());
        Ok(Self { expectation, process: process.ok_or_else(singular)? })
    }

    pub fn ln_loss(&self, site: Site, form: &Form) -> f32 {
        let point = self.expectation.at(site, form);
        let scaled = point.scaled(&self.process.tuning);
        let terms = self.process.points.iter().zip(&self.process.coefficients);
        (point.expected + terms.map(|(other, coefficient)| coefficient * scaled.covariance(other)).sum::<f64>()) as f32
    }

    /// The error of ln P at each of the first `count` samples, had that one been left out.
    pub fn left_out_errors(&self, count: usize) -> Vec<f32> {
        let Conditioned { factor, coefficients, .. } = &self.process;
        let error = |index: usize| {
            let unit: Vec<f64> = (0..coefficients.len()).map(|at| f64::from(at == index)).collect();
            (-coefficients[index] / factor.solve(&unit)[index]) as f32
        };
        (0..count.min(coefficients.len())).into_par_iter().map(error).collect()
    }
}
