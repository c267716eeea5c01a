//! What physics demands of a loss that nobody measured, and searches for where a fit falls short of it.
//!
//! Each demand allows a span and costs nothing inside it. So it tames a perceptron without bending it where there are data.

use super::rules::{Anchors, LOOPS, PACES};
use super::sites::{ln_loss, random_site, site_with_margin};
use crate::idealise::blurred;
use crate::shapes::{self, between};
use crate::survey::Sample;
use cahr_core::compact::SPLIT_TRAVEL;
use cahr_core::compact::site::Site;
use cahr_core::compact::table::{Law, Span};
use cahr_core::loops::{Form, Loop};
use cahr_core::range::Interval;
use cahr_core::{Corners, Path, Shape, Waveform, Workspace};
use fastrand::Rng;
use rayon::prelude::*;
use std::sync::LazyLock;

/// The least exponents of frequency and peak that the fit allows. No ferrite is below 1 and 2 but by its scatter, which
/// a perceptron would follow where rows are few.
const LEAST_EXPONENTS: [f32; 2] = [0.85, 1.7];

/// They are demanded over steps of this length, and a shortfall counts for this many measured rows.
const STEP: f32 = 0.05;
const RISE_WEIGHT: f32 = 5.0;

/// The sizes and the warmths of steps that lie far from the data, from 1 to 500 mT and −60 to 180 °C. The perceptrons
/// have their slopes at the edge there, while the sum may be flatter, so only this share of the rise is demanded.
const FAR: [Interval; 2] = [Interval::new(-4.1, 2.1), Interval::new(-3.9, 4.1)];
const FAR_SHARE: f32 = 0.5;

/// A search for falls tries so many steps, and keeps the worst so many.
const TRIED: u64 = 60_000;
const KEPT: usize = 600;

/// A fit is mended while a search finds a rise below this share of the least, so many times at most. Each time the
/// shortfalls count this many times more, and the fit takes so many steps.
pub(crate) const SAFE_RISE: f32 = 0.3;
pub(crate) const MOST_MENDINGS: usize = 6;
pub(crate) const STRICTER: f32 = 2.5;
pub(crate) const MENDING_STEPS: usize = 4;

/// For the rules, ripple, poor samples and single pauses: how many demands there are, and what they count for together, as
/// a share of the rows. The shares were raised until the checks in `docs/compact.md` held on the fast grades.
const KINDS: [(usize, f32); 4] = [(8000, 0.05), (6000, 0.2), (3000, 1.5), (2000, 0.2)];

/// How many shapes are drawn with each kind of disturbance.
const DISTURBED: usize = 3000;

/// What ln P of a loop may be, or how far it may exceed that of another.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    pub of: (Site, Form),
    pub less: Option<(Site, Form)>,
    pub allowed: Interval,
    /// How many measured rows it counts for.
    pub weight: f32,
}

impl Demand {
    pub fn value(&self, law: &Law) -> f32 {
        let at = |(site, form)| ln_loss(law, site, &form);
        at(self.of) - self.less.map_or(0.0, at)
    }
}

/// Of many draws, which come with a margin, the least margin and those with the least.
pub(crate) fn worst<T: Send>(random: &mut Rng, draw: impl Fn(&mut Rng) -> Option<(f32, T)> + Sync) -> (f32, Vec<T>) {
    let seed = random.u64(..);
    let mut found: Vec<_> =
        (0..TRIED).into_par_iter().filter_map(|index| draw(&mut Rng::with_seed(seed ^ index).fork())).collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    (found.first().map_or(f32::MAX, |first| first.0), found.into_iter().take(KEPT).map(|found| found.1).collect())
}

/// A step in pace or in size, over which the loss must rise. Every site beyond the spans is read at their ends, so many
/// steps lie there.
pub(crate) fn rise(spans: &[Span; 3], may_be_far: bool, random: &mut Rng) -> Demand {
    let (mut site, axis) = (site_with_margin(random, spans, 0.2), random.usize(..2));
    let is_far = may_be_far && random.u8(..3) == 0;
    if is_far {
        let [pace, size, warmth] = [PACES, FAR[0], FAR[1]].map(|span| between(random, span.min, span.max));
        site = if axis == 0 { Site { size, warmth, ..site } } else { Site { pace, warmth, ..site } };
    }
    let form = match random.u8(..3) {
        0 => LOOPS[random.usize(..LOOPS.len())].form,
        _ => shapes::form_of(shapes::textbook(random, 1.0)),
    };
    let [of, less] = [0.5 * STEP, -0.5 * STEP].map(|by| {
        (if axis == 0 { Site { pace: site.pace + by, ..site } } else { Site { size: site.size + by, ..site } }, form)
    });
    let least = LEAST_EXPONENTS[axis] * STEP * if is_far { FAR_SHARE } else { 1.0 };
    Demand { of, less: Some(less), allowed: Interval::new(least, f32::MAX), weight: RISE_WEIGHT }
}

/// The flattest steps, and their least rise as a share of that demanded.
pub(crate) fn falls(law: &Law, random: &mut Rng) -> (f32, Vec<Demand>) {
    worst(random, |random| {
        let step = rise(&law.fitted, true, random);
        Some((step.value(law) / step.allowed.min, step))
    })
}

/// A disturbed shape and the clean one, at a peak of one, and by how much ln P may differ.
type Disturbed = ([Loop; 2], Interval);

/// Like [`LOOPS`], these are made on one thread.
fn disturbed(draw: impl Fn(Shape, &mut Workspace, &mut Rng) -> Option<(Loop, Interval)>) -> Vec<Disturbed> {
    let workspace = &mut Box::<Workspace>::default();
    let pairs = (0..DISTURBED as u64).filter_map(|index| {
        let random = &mut Rng::with_seed(index).fork();
        let shape = shapes::textbook(random, 1.0);
        let (one, allowed) = draw(shape, workspace, random)?;
        Some(([one, shapes::period_of(&shape)?.whole], allowed))
    });
    pairs.collect()
}

/// Coarse or noisy samples, which blunt the corners.
static BLURRED: LazyLock<Vec<Disturbed>> = LazyLock::new(|| {
    /// What every eighth sample, or noise of 1 % of the peak, may change ln P by.
    const COARSE: f32 = 0.02;
    const NOISY: f32 = 0.03;
    disturbed(|shape, workspace, random| {
        let percent = (random.u8(..3) > 0).then(|| 1.2 * random.f32());
        let samples = blurred(&shape, percent.map(|percent| percent / 100.0), random).ok()?;
        let allowed = percent.map_or(COARSE, |percent| NOISY * percent);
        Some((workspace.load_period(&samples, Path::Compact).ok()?.period.whole, Interval::new(-allowed, allowed)))
    })
});

/// Ripple or ringing, of which the main loop is kept.
static RIPPLED: LazyLock<Vec<Disturbed>> = LazyLock::new(|| {
    /// The most by which that may lower ln P, even at the same swing.
    const LOWER: f32 = 0.03;
    disturbed(|shape, _, random| {
        let outline = shapes::rippled(shape, random);
        let period = shapes::period_of(&Corners(&outline))?;
        let main = period.split(&|line| _ = Corners(&outline).outline(line), &mut |_| ());
        let is_whole = period.minor_travel < between(random, SPLIT_TRAVEL.min, SPLIT_TRAVEL.max);
        Some((if is_whole { period.whole } else { main }, Interval::new(-LOWER, f32::MAX)))
    })
});

fn at_random_site(law: &Law, (loops, allowed): &Disturbed, weight: f32, random: &mut Rng) -> Demand {
    let (site, cut) = (random_site(random, &law.fitted), (loops[1].time / loops[0].time).ln());
    let [of, less] = loops
        .map(|one| (Site { pace: site.pace - one.time.ln(), size: site.size + one.peak_t.ln(), ..site }, one.form));
    Demand { of, less: Some(less), allowed: Interval::new(allowed.min + cut, allowed.max + cut), weight }
}

/// A loop of any shape, whose loss lies near that of the rules.
fn near_the_rules(law: &Law, anchors: &Anchors, weight: f32, random: &mut Rng) -> Demand {
    /// How near in ln P, where the rules are not needed and where they are. Nearly all measured rows lie within the first.
    const REACH: [f32; 2] = [0.25, 0.05];
    let (Sample { site, form, ln_loss: label }, need) = anchors.draw(|site, form| ln_loss(law, site, form), random);
    let reach = REACH[0] + (REACH[1] - REACH[0]) * need;
    Demand { of: (site, form), less: None, allowed: Interval::new(label - reach, label + reach), weight }
}

/// A shape with one pause, as in discontinuous mode. Its energy lies between those with none and with two, at the same
/// ramp times, and away from both.
fn single_pause(law: &Law, weight: f32, random: &mut Rng) -> Option<Demand> {
    /// The share of the way from one to the other that is allowed, about the middle, and what is allowed besides.
    const SHARE: f32 = 0.6;
    const BESIDES: f32 = 0.02;
    let (rise, fall, site) =
        (between(random, 0.08, 0.48), between(random, 0.08, 0.48), random_site(random, &law.fitted));
    let ramps = rise + fall;
    let paused = |on_top| Some(shapes::period_of(&Corners(&shapes::paused(rise, fall, on_top)))?.whole.form);
    let triangle = shapes::form_of(Shape::Triangle { peak_t: 1.0, duty: rise / ramps });
    let none = ln_loss(law, Site { pace: site.pace - ramps.ln(), ..site }, &triangle) + ramps.ln();
    let two = ln_loss(law, site, &paused(0.5)?);
    let (middle, reach) = ((none + two) / 2.0, SHARE * (two - none).abs() / 2.0 + BESIDES);
    Some(Demand {
        of: (site, paused(0.0)?),
        less: None,
        allowed: Interval::new(middle - reach, middle + reach),
        weight,
    })
}

/// The demands on shapes that were not measured, for a fit to so many `rows`. They are at the same places each time.
pub(crate) fn on_other_shapes(law: &Law, anchors: &Anchors, rows: f32) -> Vec<Demand> {
    type Draw<'a> = &'a (dyn Fn(usize, f32, &mut Rng) -> Option<Demand> + Sync);
    let draws: [Draw; 4] = [
        &|_, weight, random| Some(near_the_rules(law, anchors, weight, random)),
        &|index, weight, random| Some(at_random_site(law, &RIPPLED[index % RIPPLED.len()], weight, random)),
        &|index, weight, random| Some(at_random_site(law, &BLURRED[index % BLURRED.len()], weight, random)),
        &|_, weight, random| single_pause(law, weight, random),
    ];
    let of_kind = |((count, share), draw): ((usize, f32), Draw)| {
        let demand =
            |index| draw(index, share * rows / count as f32, &mut Rng::with_seed((count + index) as u64).fork());
        (0..count).into_par_iter().filter_map(demand).collect::<Vec<_>>()
    };
    KINDS.into_iter().zip(draws).flat_map(of_kind).collect()
}
