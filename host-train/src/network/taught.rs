//! Model-labelled examples: shapes and operating points that were not measured, with the compact model's loss.

use super::example::{Example, gaussian};
use crate::compact::sites::{ln_unbiased, random_site};
use crate::loop_shape::LoopShape;
use crate::progress::Monitor;
use crate::shapes::{self, between};
use crate::survey::Surveyed;
use cahr_core::compact::site::{ORIGIN, Site};
use cahr_core::polarity::LEVEL_WEIGHT;
use cahr_core::{Compact, Corners, OperatingPoint, Options, Waveform};
use cahr_model::Result;
use cahr_model::dataset::{Flux, period};
use fastrand::Rng;
use rayon::prelude::*;

/// Enough examples that the network cannot learn them one by one, and how many are made between chances to stop.
const MOST_EXAMPLES: usize = 20_000;
const EXAMPLES_PER_POLL: usize = 2000;

/// Each example is shown about this many times at least.
const DRAWS_EACH: usize = 16;

/// Of ten examples, so many are textbook shapes, and one leans neither way. The rest are converters' shapes.
const TEXTBOOK_TENTHS: usize = 4;

/// What the error on a converter's shape counts for. Its label is an estimate, and must not cost accuracy where there
/// are measurements.
const CONVERTER_WEIGHT: f32 = 0.15;

/// Most examples lie near a measured row, with this standard deviation in pace and size.
const NEAR_SHARE: f32 = 0.6;
const NEAR: f32 = 0.2;

/// An example takes the shape of its loop from the nearest of this many rows.
const NEIGHBOURS: usize = 24;

/// Model-labelled examples where the compact model was fitted.
#[derive(Default)]
pub(crate) struct Taught {
    /// Of every kind.
    pub general: Vec<Example>,
    /// With flat pauses, and so near to leaning neither way that core may show the network either polarity.
    pub upright: Vec<Example>,
}

impl Taught {
    /// Examples for a run of `draws` draws.
    pub fn new(compact: Compact, rows: &[Surveyed], draws: usize, seed: u64, monitor: &mut Monitor) -> Result<Self> {
        let (mut taught, count) = (Self::default(), (draws / DRAWS_EACH).min(MOST_EXAMPLES));
        for first in (0..count).step_by(EXAMPLES_PER_POLL) {
            monitor.poll()?;
            let made = (first..count.min(first + EXAMPLES_PER_POLL)).into_par_iter().filter_map(|index| {
                let (random, kind) = (&mut Rng::with_seed(seed ^ index as u64).fork(), index % 10);
                Some((kind, example(compact, rows, kind, random)?))
            });
            for (kind, example) in made.collect::<Vec<_>>() {
                if kind == TEXTBOOK_TENTHS { &mut taught.upright } else { &mut taught.general }.push(example);
            }
        }
        Ok(taught)
    }
}

/// Two ramps with flat pauses whose lean is zero: their mean makes up for the difference of their slopes.
fn upright(random: &mut Rng) -> shapes::Outline {
    let (half, on_top) = (between(random, 0.1, 0.5), (3.0 * random.f32()).min(1.0));
    let shift = half * LEVEL_WEIGHT * (2.0 * on_top - 1.0) * (1.0 - 2.0 * half);
    shapes::paused(half + shift, half - shift, on_top)
}

fn example(compact: Compact, rows: &[Surveyed], kind: usize, random: &mut Rng) -> Option<Example> {
    let law = &compact.table().law;
    let (mut site, near) = (random_site(random, &law.fitted), random.choice(rows)?.ideal.site);
    if random.f32() < NEAR_SHARE {
        site = Site { pace: near.pace + NEAR * gaussian(random), size: near.size + NEAR * gaussian(random), ..site }
            .within(&law.fitted);
    }
    let peak_t = ORIGIN[1] * site.size.exp();
    let shape = shapes::textbook(random, peak_t);
    let outline = if kind == TEXTBOOK_TENTHS { upright(random) } else { shapes::converter(random) };
    let corners: Vec<_> = outline.into_iter().map(|(time, flux)| (time, flux * peak_t)).collect();
    let waveform: &dyn Waveform = if kind < TEXTBOOK_TENTHS { &shape } else { &Corners(&corners) };

    // Core runs the network where the main loop is inside the fitted spans, and takes the trend out before comparing.
    let whole = cahr_core::period::Period::in_closed_form(waveform).ok()?.ok()?.whole;
    let point = OperatingPoint::new(ORIGIN[0] * site.pace.exp() * whole.time, site.temperature_c());
    let loss_w_per_m3 = match compact.predict(waveform, point, Options { extrapolate: true, ..Options::COMPACT }) {
        Ok(found) => found.loss_w_per_m3,
        // Near saturation only the shapes without minor loops are needed.
        Err(_) => Some(ln_unbiased(compact, site, &whole.form).exp()).filter(|_| kind < TEXTBOOK_TENTHS)?,
    };

    let distance = |row: &&Surveyed| {
        row.ideal.site.coordinates().iter().zip(site.coordinates()).map(|(a, b)| (a - b) * (a - b)).sum::<f32>()
    };
    let neighbours = (0..NEIGHBOURS).filter_map(|_| random.choice(rows)).filter(|row| row.loop_shape.is_some());
    let nearest = neighbours.min_by(|a, b| distance(a).total_cmp(&distance(b))).and_then(|row| row.loop_shape);
    let loop_shape = nearest.unwrap_or(LoopShape::usual(compact.magnetisation(point.temperature_c).permeability));
    let samples = period(waveform).ok()?;
    let field_a_per_m = loop_shape.draw(&samples, loss_w_per_m3 / point.frequency_hz);
    let (flux, weight) =
        if kind < TEXTBOOK_TENTHS { (Flux::Shape(shape), 1.0) } else { (Flux::Samples(samples), CONVERTER_WEIGHT) };
    Some(Example { flux, is_ideal: true, peak_t, field_a_per_m, point, ln_loss: loss_w_per_m3.ln(), weight })
}
