//! Model-labelled examples: shapes and operating points that were not measured, with the teacher's loss.

use crate::example::{Example, gaussian};
use crate::idealise::through_corners;
use crate::prior::{Prior, Site};
use crate::survey::Surveyed;
use crate::teacher::Teacher;
use cahr_core::polarity::LEVEL_WEIGHT;
use cahr_core::range::{Interval, ValidRange};
use cahr_core::{OperatingPoint, Path, Shape, Workspace};
use cahr_model::dataset::Flux;
use cahr_model::{Error, Result};
use fastrand::Rng;
use rayon::prelude::*;
use std::ops::Range;

/// The shortest ramp that is tried, as a share of the period. The valid range's sharpness decides which are kept.
const SHORTEST_RAMP: f32 = 0.04;

/// Enough examples that the network cannot learn them one by one.
const MOST_EXAMPLES: usize = 40_000;

/// Model-labelled examples inside a valid range.
#[derive(Default)]
pub(crate) struct Taught {
    /// Of every kind.
    pub general: Vec<Example>,
    /// With flat pauses, and so near to leaning neither way that core may show the network either polarity.
    pub upright: Vec<Example>,
}

impl Taught {
    /// Fits a teacher to `rows`, and has it label examples for a run of `draws` draws.
    pub fn new(prior: &Prior, rows: &[Surveyed], range: &ValidRange, draws: usize, seed: u64) -> Result<Self> {
        // The teacher labels ideal shapes, so it learns from them.
        let sites = rows.iter().map(|row| (Site::new(&row.ideal_summary, row.ideal.point), row.ideal.ln_loss));
        let teacher = &Teacher::fit(prior, sites)
            .ok_or_else(|| Error::Unusable("the rows are too far from any ferrite's to be interpolated".into()))?;
        let make = |indices: Range<usize>, upright: bool| {
            let made = indices.into_par_iter().map_init(
                || Box::new(Workspace::new()),
                |workspace, index| {
                    let random = Rng::with_seed(seed ^ index as u64).fork();
                    let mut maker = Maker { teacher, range, workspace, random };
                    (0..20).find_map(|_| maker.example(rows, upright))
                },
            );
            made.flatten().collect()
        };
        let count = (draws / 8).min(MOST_EXAMPLES);
        Ok(Self { general: make(0..count * 9 / 10, false), upright: make(count * 9 / 10..count, true) })
    }
}

struct Maker<'a> {
    teacher: &'a Teacher<'a>,
    range: &'a ValidRange,
    workspace: &'a mut Workspace,
    random: Rng,
}

impl Maker<'_> {
    /// A random example, mostly near one of the measured `rows`, unless it falls outside the range.
    fn example(&mut self, rows: &[Surveyed], upright: bool) -> Option<Example> {
        let near = &rows[self.random.usize(..rows.len())];
        let anywhere = self.random.u8(..5) < 2;
        let frequency_hz = self.spread(near.measured.point.frequency_hz, self.range.frequency_hz, anywhere);
        let peak_t = self.spread(near.measured.peak_t, self.range.peak_flux_t, anywhere);
        let point = OperatingPoint::new(
            frequency_hz,
            self.range.temperature_c.min + self.range.temperature_c.width() * self.share(),
        );

        let ramps = Interval::new(SHORTEST_RAMP, 1.0 - SHORTEST_RAMP);
        let (rise, fall) = (self.between(ramps), self.between(ramps));
        let (rise, fall) = if rise + fall > 1.0 { (1.0 - rise, 1.0 - fall) } else { (rise, fall) };
        let example = |flux: Flux, gain| Example { flux, gain, peak_t, field_a_per_m: None, point, ln_loss: 0.0 };
        let shape = match self.random.u8(if upright { 85..100 } else { 0..100 }) {
            0..6 => Shape::Sine { peak_t },
            6..26 => Shape::Triangle { peak_t, duty: self.between(ramps) },
            26..36 => Shape::Trapezoid { peak_t, rise: (rise + fall) / 2.0, fall: (rise + fall) / 2.0 },
            36..68 => Shape::Trapezoid { peak_t, rise, fall },
            68..85 => {
                // A measured shape, moved to another point, takes the label of its ideal twin there.
                let moved = example(near.measured.flux.clone(), peak_t / near.measured.peak_t);
                let [measured, ideal] = [near.summary, near.ideal_summary].map(|mut summary| {
                    (summary.peak_t, summary.smooth_peak_t) = (peak_t, summary.smooth_peak_t * moved.gain);
                    summary
                });
                self.range.check(&measured, point).ok()?;
                return Some(Example { ln_loss: self.teacher.ln_loss(&Site::new(&ideal, point)), ..moved });
            }
            _ => {
                // The share of the flat time that is spent at the top: mostly all of it, as in discontinuous mode.
                let on_top = (3.0 * self.random.f32()).min(1.0);
                // These shapes' mean is their flat time at the top less that at the bottom, and their slopes lean by
                // (fall − rise) / (fall + rise).
                let half = (rise + fall) / 2.0;
                let shift = half * LEVEL_WEIGHT * (2.0 * on_top - 1.0) * (1.0 - rise - fall);
                let (rise, fall) = if upright { (half + shift, half - shift) } else { (rise, fall) };
                let top_end = rise + on_top * (1.0 - rise - fall);
                let corners = [(0.0, -peak_t), (rise, peak_t), (top_end, peak_t), ((top_end + fall).min(1.0), -peak_t)];
                let paused = example(through_corners(&corners)?, 1.0);
                self.admit(&paused)?;
                return Some(Example { ln_loss: self.paused_ln_loss(peak_t, point, rise, fall, on_top)?, ..paused });
            }
        };
        let textbook = example(Flux::Shape(shape), 1.0);
        self.admit(&textbook)?;
        Some(Example { ln_loss: self.ln_loss(shape, point)?, ..textbook })
    }

    /// The loss with flat pauses of any lengths, which the teacher has never seen.
    ///
    /// Two equal pauses add some energy to a triangle's with the same ramps. One pause is taken to add half as much in
    /// the logarithm, and unequal ramps to cost what they do in a triangle.
    fn paused_ln_loss(&mut self, peak_t: f32, point: OperatingPoint, rise: f32, fall: f32, on_top: f32) -> Option<f32> {
        let ramping = rise + fall;
        let two_pauses = Shape::Trapezoid { peak_t, rise: ramping / 2.0, fall: ramping / 2.0 };
        // The triangle repeats faster. Where that is past the range, the comparison is made at a slower pace.
        let triangle_hz = (point.frequency_hz / ramping).min(self.range.frequency_hz.max);
        let [fast, slow] =
            [triangle_hz, triangle_hz * ramping].map(|frequency_hz| OperatingPoint { frequency_hz, ..point });
        let even = self.ln_loss(Shape::Triangle { peak_t, duty: 0.5 }, fast)?;
        let uneven = self.ln_loss(Shape::Triangle { peak_t, duty: rise / ramping }, fast)?;
        let relaxation = self.ln_loss(two_pauses, slow)? - ramping.ln() - even;
        let missing = (2.0 * on_top - 1.0).powi(2) / 2.0;
        Some(self.ln_loss(two_pauses, point)? + uneven - even - missing * relaxation)
    }

    fn admit(&mut self, example: &Example) -> Option<()> {
        self.range.check(&self.workspace.load(&example.flux, Path::Fast).ok()?, example.point).ok()
    }

    fn ln_loss(&mut self, shape: Shape, point: OperatingPoint) -> Option<f32> {
        Some(self.teacher.ln_loss(&Site::new(&self.workspace.load(&shape, Path::Fast).ok()?, point)))
    }

    fn between(&mut self, interval: Interval) -> f32 {
        interval.min + interval.width() * self.random.f32()
    }

    /// From zero to one, and often at either: the range's corners are where a model goes wrong.
    fn share(&mut self) -> f32 {
        (1.2 * self.random.f32() - 0.1).clamp(0.0, 0.9999)
    }

    /// A value near `value`, or anywhere in `interval` on a logarithmic scale.
    fn spread(&mut self, value: f32, interval: Interval, anywhere: bool) -> f32 {
        if anywhere {
            interval.min * (interval.max / interval.min).powf(self.share())
        } else {
            (value * (0.2 * gaussian(&mut self.random)).exp()).clamp(interval.min, interval.max)
        }
    }
}
