//! Seeded families of the flux that converters make. Each period has a peak of one and a mean of zero.

use crate::synthetic::{log_uniform, uniform};
use cahr_core::range::Interval;
use fastrand::Rng;
use std::f32::consts::{PI, TAU};

/// The `(time, flux)` corners of one period.
pub type Outline = Vec<(f32, f32)>;

/// Curves are drawn with this many straight lines.
const LINES: usize = 512;

/// The flux for `(duration, volts)` levels in any units, less their mean.
pub fn integrate(levels: &[(f32, f32)]) -> Outline {
    let levels = || {
        levels.iter().filter(|level| level.0 > 1e-6).map(|&(duration, volts)| (f64::from(duration), f64::from(volts)))
    };
    let period: f64 = levels().map(|level| level.0).sum();
    let mean_volts = levels().map(|(duration, volts)| duration * volts).sum::<f64>() / period;
    let (mut time, mut flux) = (0.0, 0.0);
    let corners = levels().map(|(duration, volts)| {
        let corner = ((time / period) as f32, (flux / period) as f32);
        (time, flux) = (time + duration, flux + duration * (volts - mean_volts));
        corner
    });
    centred(&corners.collect::<Vec<_>>())
}

/// The flux for a voltage against the share of the period.
pub fn curve(volts: impl Fn(f32) -> f32) -> Outline {
    integrate(&(0..LINES).map(|line| (1.0, volts((line as f32 + 0.5) / LINES as f32))).collect::<Vec<_>>())
}

/// Each line's duration, and the flux at its two ends.
pub fn lines(outline: &[(f32, f32)]) -> impl Iterator<Item = [f32; 3]> {
    let ends = outline[1..].iter().copied().chain([(outline[0].0 + 1.0, outline[0].1)]);
    outline.iter().zip(ends).map(|(from, to)| [to.0 - from.0, from.1, to.1])
}

/// The same shape with a peak of one and a mean of zero.
pub fn centred(outline: &[(f32, f32)]) -> Outline {
    let mean: f32 = lines(outline).map(|[duration, from, to]| duration * (from + to) / 2.0).sum();
    let swing = Interval::spanning(outline.iter().map(|corner| corner.1)).map_or(1.0, Interval::width);
    outline.iter().map(|&(time, flux)| (time, 2.0 * (flux - mean) / swing)).collect()
}

/// The same shape at another peak.
pub fn scaled(outline: &[(f32, f32)], peak_t: f32) -> Outline {
    outline.iter().map(|&(time, flux)| (time, flux * peak_t)).collect()
}

/// Half a period of levels, followed by its negative.
pub fn mirrored(half: &[(f32, f32)]) -> Outline {
    integrate(&[half.to_vec(), half.iter().map(|&(duration, volts)| (duration, -volts)).collect()].concat())
}

/// The same for a voltage against the share of the half period.
pub fn mirrored_curve(half: impl Fn(f32) -> f32) -> Outline {
    curve(|time| if time < 0.5 { half(2.0 * time) } else { -half(2.0 * time - 1.0) })
}

/// A ringing of so many cycles in a unit of time, which starts at one.
pub fn ring(time: f32, cycles: f32, decay: f32) -> f32 {
    (-decay * time).exp() * (TAU * cycles * time).cos()
}

fn ratio(rng: &mut Rng, low: f32, high: f32) -> f32 {
    log_uniform(rng, Interval::new(low, high))
}

/// A family's name, and how to draw one of its shapes.
pub type Family = (&'static str, fn(&mut Rng) -> Outline);

/// Kinds that the network is also taught.
pub const TAUGHT: [Family; 7] = [
    ("narrow pulses", |rng| {
        let (rise, fall) = (ratio(rng, 0.02, 0.45), ratio(rng, 0.02, 0.5));
        let on_top = [0.0, 0.5][rng.usize(..2)] * (1.0 - rise - fall);
        integrate(&[(rise, 1.0 / rise), (on_top, 0.0), (fall, -1.0 / fall), (1.0 - rise - fall - on_top, 0.0)])
    }),
    ("two slopes", |rng| {
        let shift = ratio(rng, 0.02, 0.5);
        mirrored(&[(shift, 1.0), (1.0 - shift, uniform(rng, -0.2, 0.5))])
    }),
    ("multilevel", |rng| {
        let levels = rng.u32(2..6);
        let up: Vec<_> = (0..=levels).map(|level| (uniform(rng, 0.2, 1.0), level as f32)).collect();
        mirrored(&up.iter().chain(up.iter().rev()).copied().collect::<Vec<_>>())
    }),
    ("staircase", |rng| {
        let on = uniform(rng, 0.25, 0.9);
        mirrored(&[(on, 1.0), (1.0 - on, 0.0)].repeat(rng.usize(2..12)))
    }),
    ("resonant inductor", |rng| {
        let (resonance, start, rest) = (uniform(rng, 0.5, 1.3), uniform(rng, -0.6, 0.2), uniform(rng, -0.05, 0.2));
        mirrored_curve(|time| if time < resonance { (PI * time / resonance + start).cos() } else { rest })
    }),
    ("resonant reset", |rng| {
        let (on, reset) = (uniform(rng, 0.15, 0.6), uniform(rng, 0.15, 0.4));
        let back = |share: f32| if share < 1.0 { -PI / 2.0 * (PI * share).sin() / reset } else { 0.0 };
        curve(|time| if time < on { 1.0 / on } else { back((time - on) / reset) })
    }),
    ("ringing square", |rng| {
        let (size, cycles, decay) = (ratio(rng, 0.1, 3.0), ratio(rng, 3.0, 20.0), ratio(rng, 1.0, 15.0));
        mirrored_curve(|time| 1.0 + size * ring(time, cycles, decay))
    }),
];

/// Kinds that no training makes.
pub const UNTAUGHT: [Family; 8] = [
    ("flyback ringing when idle", |rng| {
        let (on, off) = (uniform(rng, 0.1, 0.4), uniform(rng, 0.15, 0.4));
        let (cycles, decay) = (ratio(rng, 4.0, 30.0), ratio(rng, 1.0, 10.0));
        let idle = |time: f32| if time < 0.0 { 1.0 } else { ring(time, cycles, decay) };
        curve(|time| if time < on { 1.0 / on } else { -idle(time - on - off) / off })
    }),
    ("class E", |rng| {
        let (off, skew) = (uniform(rng, 0.3, 0.7), uniform(rng, 0.6, 1.0));
        curve(|time| if time < off { (PI * (time / off).powf(skew)).sin().powi(2) } else { 0.0 })
    }),
    ("sine with a harmonic", |rng| {
        let (order, size, phase) = (rng.u32(2..8) as f32, ratio(rng, 0.1, 2.0), uniform(rng, 0.0, TAU));
        curve(|time| (TAU * time).cos() + size * (TAU * order * time + phase).cos())
    }),
    ("modulated pulses", |rng| {
        let (pulses, depth) = (rng.u32(5..22), uniform(rng, 0.4, 0.9));
        let pulse = |n: u32| {
            let duty = 0.5 + 0.5 * depth * (TAU * n as f32 / pulses as f32).sin();
            [(duty, 1.0), (1.0 - duty, -1.0)]
        };
        integrate(&(0..pulses).flat_map(pulse).collect::<Vec<_>>())
    }),
    ("phase-cut sine", |rng| {
        let firing = uniform(rng, 0.1, 0.8);
        mirrored_curve(|time| if time < firing { 0.0 } else { (PI * time).sin() })
    }),
    ("drooping square", |rng| {
        let (droop, edge) = (ratio(rng, 0.3, 12.0), ratio(rng, 0.005, 0.1));
        mirrored_curve(|time| (-droop * time).exp() * (1.0 - (-time / edge).exp()))
    }),
    ("burst", |rng| {
        let cycles = [(1.0, 1.0), (2.0, -1.0), (1.0, 1.0)].repeat(rng.usize(2..6));
        integrate(&[cycles, vec![(ratio(rng, 1.0, 30.0), 0.0)]].concat())
    }),
    ("random corners", |rng| {
        let steps: Vec<_> = (0..rng.usize(3..13)).map(|_| (ratio(rng, 0.05, 1.0), uniform(rng, -1.0, 1.0))).collect();
        through(&steps)
    }),
];

/// Straight lines through each `(duration, flux)` in turn, where the duration is that of the line that leaves it.
pub fn through(steps: &[(f32, f32)]) -> Outline {
    let (period, mut time) = (steps.iter().map(|step| step.0).sum::<f32>(), 0.0);
    let corners = steps.iter().map(|&(duration, flux)| {
        time += duration;
        ((time - duration) / period, flux)
    });
    centred(&corners.collect::<Vec<_>>())
}

/// Every family.
pub fn all() -> impl Iterator<Item = Family> {
    TAUGHT.into_iter().chain(UNTAUGHT)
}
