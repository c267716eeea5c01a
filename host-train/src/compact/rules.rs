//! Model-labelled rows for shapes that nobody measured, from a ferrite's own triangles and sines.
//!
//! Two textbook rules give any shape's loss from those. The composite-waveform rule charges each slope as a symmetric
//! triangle's, and misses the relaxation after it. The sum over harmonics takes the ferrite as linear, and overstates that.

use super::sites::random_site;
use crate::shapes::{self, Outline, between};
use crate::survey::{Sample, Weighted};
use cahr_core::compact::law::correction_inputs;
use cahr_core::compact::site::Site;
use cahr_core::compact::table::Span;
use cahr_core::loops::Form;
use cahr_core::range::Interval;
use cahr_core::{Corners, Waveform};
use fastrand::Rng;
use rayon::prelude::*;
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// How many shapes there are to choose from, and how many harmonics of each are summed.
const SHAPES: usize = 8000;
const HARMONICS: usize = 400;

/// Slopes or harmonics within this step of ln frequency are charged together.
const BAND: f32 = 0.3;

/// Slopes are drawn between those of triangles at these paces: 10 kHz and 8 MHz.
pub(crate) const PACES: Interval = Interval::new(-2.7, 4.0);

/// The rules are half needed at this distance from the nearest known form, in the correction's inputs,
/// and at this much more than the steepest measured ln slew.
const NEAR: [f32; 2] = [0.5, 1.4];

/// This many forms of one kind are enough to stand for all.
pub(crate) const KNOWN_FORMS: usize = 300;

/// The nearest known form is sought with the sharpness counting this little, since a change of frequency makes up for it.
const SHARPNESS_WEIGHT: f32 = 0.3;

/// One loop, taken apart for both rules.
pub(crate) struct Parted {
    pub form: Form,
    /// ln of a triangle's or a sine's frequency over the loop's, and how much of that one's loss the loop has.
    parts: [Vec<(f32, f32)>; 2],
}

/// Joins parts whose frequencies are close, at the mean that suits a loss that goes with the square of the frequency.
fn banded(mut parts: Vec<(f32, f32)>, time: f32) -> Vec<(f32, f32)> {
    parts.retain(|&(ratio, share)| share * ratio * ratio > 1e-9);
    parts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let bands = parts.chunk_by(|a, b| (a.0.ln() / BAND).floor() == (b.0.ln() / BAND).floor()).map(|band| {
        let moment = |power| band.iter().map(|(ratio, share)| share * ratio.powi(power)).sum::<f32>();
        ((moment(2) / moment(1) * time).ln(), moment(1) * moment(1) / moment(2) / time)
    });
    bands.collect()
}

impl Parted {
    fn new(outline: &Outline) -> Option<Self> {
        let whole = shapes::period_of(&Corners(outline)).filter(|period| period.minor_travel < 0.01)?.whole;
        let mut lines = Vec::new();
        Corners(outline).outline(&mut |line| lines.extend((line.duration > 1e-6).then_some(line))).ok()?;
        let slopes = lines.iter().map(|line| (line.change_t.abs() / line.duration / 4.0, line.duration));

        // The Fourier series of straight lines follows from the steps in their slope.
        let (mut sums, mut time) = (vec![(0.0, 0.0); HARMONICS], 0.0);
        for (line, next) in lines.iter().zip(lines.iter().cycle().skip(1)) {
            time += f64::from(line.duration);
            let (sin, cos) = (TAU * time).sin_cos();
            let mut step = (f64::from(next.change_t / next.duration - line.change_t / line.duration), 0.0);
            for sum in &mut sums {
                step = (step.0 * cos - step.1 * sin, step.0 * sin + step.1 * cos);
                *sum = (sum.0 + step.0, sum.1 + step.1);
            }
        }
        let square = |n: f64, (re, im): (f64, f64)| 4.0 * (re * re + im * im) / (TAU * n).powi(4);
        let harmonics = sums.into_iter().zip(1..).map(|(sum, n)| (n as f32, square(n.into(), sum) as f32));
        Some(Self {
            form: whole.form,
            parts: [banded(slopes.collect(), whole.time), banded(harmonics.collect(), whole.time)],
        })
    }

    /// ln of the geometric mean of the two rules.
    fn ln_loss(&self, site: Site, ln_loss: impl Fn(Site, &Form) -> f32) -> f32 {
        let by_rule = self.parts.iter().zip([Form::default(), shapes::sine()]).map(|(parts, form)| {
            let part =
                |&(faster, share): &(f32, f32)| share * ln_loss(Site { pace: site.pace + faster, ..site }, &form).exp();
            parts.iter().map(part).sum::<f32>().ln()
        });
        by_rule.sum::<f32>() / 2.0
    }
}

/// Loops of every kind, without minor loops of their own. One thread makes them: a pool's threads may be waiting for them.
pub(crate) static LOOPS: LazyLock<Vec<Parted>> = LazyLock::new(|| {
    let draw = |index: usize| {
        let random = &mut Rng::with_seed(index as u64).fork();
        let outline = match index % 8 {
            0 => shapes::paused(between(random, 0.05, 0.5), between(random, 0.05, 0.5), 0.5),
            1..3 => shapes::converter(random),
            _ => shapes::uneven(random),
        };
        Parted::new(&outline)
    };
    (0..SHAPES).filter_map(draw).collect()
});

/// Tells how much the rules are needed: not at all where there are measurements of a like shape and slew.
pub(crate) struct Anchors {
    spans: [Span; 3],
    steepest: f32,
    /// For each of the [`LOOPS`], the square of its distance from the nearest known form.
    strangeness: Vec<f32>,
}

impl Anchors {
    pub fn new(spans: [Span; 3], known: &[Form], steepest: f32) -> Self {
        let place = |form: &Form| {
            let [.., first, unevenness, dwell, asymmetry, second] = correction_inputs(Site::default(), form);
            [SHARPNESS_WEIGHT * first, unevenness, dwell, asymmetry, second]
        };
        let places: Vec<_> = known.iter().map(place).collect();
        let strangeness = LOOPS.iter().map(|one| {
            let own = place(&one.form);
            let square = |other: &[f32; 5]| other.iter().zip(own).map(|(a, b)| (a - b) * (a - b)).sum::<f32>();
            places.iter().map(square).fold(f32::MAX, f32::min) / NEAR[0].powi(2)
        });
        Self { spans, steepest, strangeness: strangeness.collect() }
    }

    /// A loop at a random site, labelled from `ln_loss`, and how much that label is needed, from zero to one.
    pub fn draw(&self, ln_loss: impl Fn(Site, &Form) -> f32, random: &mut Rng) -> Weighted {
        let (index, mut site) = (random.usize(..LOOPS.len()), random_site(random, &self.spans));
        let form = LOOPS[index].form;
        if random.bool() {
            site.pace = (between(random, PACES.min, PACES.max) - (form.second - form.first)).max(PACES.min);
        }
        let beyond = (site.pace + site.size + form.first - self.steepest).max(0.0);
        let apart = self.strangeness[index] + (beyond / NEAR[1]).powi(2);
        (Sample { site, form, ln_loss: LOOPS[index].ln_loss(site, ln_loss) }, apart / (1.0 + apart))
    }

    /// So many of those, which together count for `rows` measured rows at most.
    pub fn rows(&self, count: usize, rows: f32, ln_loss: impl Fn(Site, &Form) -> f32 + Sync) -> Vec<Weighted> {
        let draw = |index: u64| {
            let (sample, need) = self.draw(&ln_loss, &mut Rng::with_seed(!index).fork());
            (sample, need * rows / count as f32)
        };
        (0..count as u64).into_par_iter().map(draw).collect()
    }
}
